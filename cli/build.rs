//! Finds the commit that pqcha is built from, which goes into result files as `PQCHA_COMMIT`.

use std::path::Path;
use std::process::Command;

/// The files that the binary is built from, as patterns for git.
const SOURCES: [&str; 7] = [
    ":/*/src/*",
    ":/*/build.rs",
    ":/*Cargo.toml",
    ":/Cargo.lock",
    ":/kernels/hls",
    ":/kernels/pe",
    ":/kernels/rtl",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A package that is unpacked inside somebody else's checkout must not take that one's commit.
    let is_tracked = git(&["ls-files", "--error-unmatch", "build.rs"]).is_some();
    if !is_tracked {
        return;
    }
    let Some(commit) = git(&["rev-parse", "HEAD"]) else { return };
    let is_edited = !git_on_sources(&["status", "--porcelain"]).is_empty();
    let suffix = if is_edited { "-dirty" } else { "" };
    println!("cargo::rustc-env=PQCHA_COMMIT={commit}{suffix}");

    // A checkout changes the first of these files, and a commit the second.
    for name in ["HEAD", "logs/HEAD"] {
        if let Some(file) = git(&["rev-parse", "--git-path", name]) {
            rerun_if_changed(&file);
        }
    }
    for file in git_on_sources(&["ls-files"]).lines() {
        rerun_if_changed(file);
    }
}

/// Tells Cargo to watch `file` if it exists. A missing file would make Cargo rerun this at every build.
fn rerun_if_changed(file: &str) {
    if Path::new(file).exists() {
        println!("cargo::rerun-if-changed={file}");
    }
}

/// Returns what git prints, or `None` if git is missing or fails.
fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").arg("--no-optional-locks").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Returns what git prints when the command is limited to the [`SOURCES`].
fn git_on_sources(arguments: &[&str]) -> String {
    git(&[arguments, &["--"], &SOURCES].concat()).unwrap_or_default()
}
