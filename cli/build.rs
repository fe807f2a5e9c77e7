//! Finds the commit that goes into result files.

use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A package that is unpacked inside somebody else's checkout must not take that one's commit.
    let commit = git(&["ls-files", "--error-unmatch", "build.rs"]).and(git(&["rev-parse", "HEAD"]));
    if let Some(commit) = commit {
        println!("cargo::rustc-env=PQCHA_COMMIT={commit}");
        let moved = ["HEAD", "logs/HEAD"].map(|file| git(&["rev-parse", "--git-path", file]));
        for file in moved.iter().flatten().filter(|file| std::path::Path::new(file).exists()) {
            println!("cargo::rerun-if-changed={file}");
        }
    }
}
