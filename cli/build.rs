//! Finds the commit that goes into result files.

use std::path::Path;
use std::process::Command;

/// What the binary is built from, as patterns for git.
const SOURCES: [&str; 7] = [
    ":/*/src/*",
    ":/*/build.rs",
    ":/*Cargo.toml",
    ":/Cargo.lock",
    ":/kernels/hls",
    ":/kernels/pe",
    ":/kernels/rtl",
];

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").arg("--no-optional-locks").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// What git prints for `arguments` and the sources.
fn of_sources(arguments: &[&str]) -> String {
    git(&[arguments, &["--"], &SOURCES].concat()).unwrap_or_default()
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A package that is unpacked inside somebody else's checkout must not take that one's commit.
    let commit = git(&["ls-files", "--error-unmatch", "build.rs"]).and(git(&["rev-parse", "HEAD"]));
    let Some(commit) = commit else { return };
    let is_edited = !of_sources(&["status", "--porcelain"]).is_empty();
    println!("cargo::rustc-env=PQCHA_COMMIT={commit}{}", if is_edited { "-dirty" } else { "" });

    let heads = ["HEAD", "logs/HEAD"].map(|file| git(&["rev-parse", "--git-path", file]));
    let sources = of_sources(&["ls-files"]);
    let watched = heads.iter().flatten().map(String::as_str).chain(sources.lines());
    for file in watched.filter(|file| Path::new(file).exists()) {
        println!("cargo::rerun-if-changed={file}");
    }
}
