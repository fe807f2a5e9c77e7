//! The outside tools of a post-quantum hardware project: which are installed, and their versions.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use wait_timeout::ChildExt;

/// Each program, and the argument that makes it print its version. TaPaSCo has none.
const TOOLS: [(&str, Option<&str>); 9] = [
    ("cc", Some("--version")),
    ("tapasco", None),
    ("vivado", Some("-version")),
    ("vitis_hls", Some("-version")),
    ("vitis-run", Some("--version")),
    ("bambu", Some("--version")),
    ("verilator", Some("--version")),
    ("yosys", Some("-V")),
    ("sbatch", Some("--version")),
];

/// Vivado takes several seconds, and longer from a network drive.
const PATIENCE: Duration = Duration::from_secs(20);

/// One outside program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tool {
    /// The command.
    pub name: &'static str,
    /// Where it is on the PATH, if it is.
    pub path: Option<PathBuf>,
    /// The line in which it states its version, if it does.
    pub version: Option<String>,
}

/// Looks for every tool, all at once.
pub fn tools() -> Vec<Tool> {
    let find = |(name, argument): (&'static str, Option<&str>)| {
        let path = which::which(name).ok();
        let version = path.as_ref().and_then(|path| match argument {
            Some(argument) => version(path, argument),
            None => tapasco_version(),
        });
        Tool { name, path, version }
    };
    thread::scope(|scope| {
        let start = |tool| (tool, thread::Builder::new().spawn_scoped(scope, move || find(tool)));
        let finish =
            |(tool, search): (_, io::Result<thread::ScopedJoinHandle<'_, Tool>>)| match search {
                Ok(search) => search.join().ok(),
                // The host has no thread left for it, so it takes its turn on this one.
                Err(_) => Some(find(tool)),
            };
        TOOLS.map(start).into_iter().filter_map(finish).collect()
    })
}

/// The folder of the common Tcl scripts of the TaPaSCo that the environment names.
pub(crate) fn tapasco_scripts() -> Option<PathBuf> {
    Some(Path::new(&env::var_os("TAPASCO_HOME_TCL")?).join("common"))
}

/// What its `get_tapasco_version` returns, such as `2025.12`.
pub(crate) fn tapasco_version() -> Option<String> {
    let script = fs::read_to_string(tapasco_scripts()?.join("common.tcl")).ok()?;
    let (_, body) = script.split_once("proc get_tapasco_version")?;
    body.split('"').nth(1).map(String::from)
}

/// The line in which `program` states its version when it is given `argument`.
pub(crate) fn version(program: &Path, argument: &str) -> Option<String> {
    version_line(&ask(program, argument).ok()?)
}

/// What `program` prints. It runs in a folder of its own, because vendor tools leave logs behind.
fn ask(program: &Path, argument: &str) -> io::Result<String> {
    // A file, and not a pipe, which a child of the program could hold open.
    let (folder, mut said): (_, File) = (tempfile::tempdir()?, tempfile::tempfile()?);
    let mut command = Command::new(std::path::absolute(program)?);
    command
        .arg(argument)
        .current_dir(folder.path())
        .stdin(Stdio::null())
        .stdout(said.try_clone()?)
        .stderr(said.try_clone()?);
    let mut child = command.spawn()?;
    match child.wait_timeout(PATIENCE)? {
        Some(status) if status.success() => {}
        Some(status) => return Err(io::Error::other(status.to_string())),
        None => return child.kill().and(child.wait()).and(Err(io::ErrorKind::TimedOut.into())),
    }
    let mut bytes = Vec::new();
    said.rewind().and_then(|()| said.take(1 << 16).read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The first line with a number like 5.052, without the stars of a banner.
fn version_line(said: &str) -> Option<String> {
    let has_number = |line: &&str| {
        line.as_bytes()
            .windows(3)
            .any(|w| w[0].is_ascii_digit() && w[1] == b'.' && w[2].is_ascii_digit())
    };
    said.lines()
        .find(has_number)
        .map(|line| line.trim_matches([' ', '\t', '*']).chars().take(100).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_below_a_banner() {
        let said =
            "\n****** Vitis HLS - High-Level Synthesis v2022.2 (64-bit)\n  **** SW Build 3670227\n";
        assert_eq!(
            version_line(said).as_deref(),
            Some("Vitis HLS - High-Level Synthesis v2022.2 (64-bit)")
        );
        assert_eq!(version_line("usage: tool 1 2"), None);
    }
}
