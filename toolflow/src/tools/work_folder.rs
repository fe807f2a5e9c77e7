//! What is the same for every HLS compiler and for Yosys: finding it, running it, and reading its complaints.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use pqcha_devices::cores::BuildError;
use pqcha_runtime::Cancel;
use pqcha_system::{FileError, cannot_write, printable};
use wait_timeout::ChildExt;

use crate::digest::sha256;
use crate::sweep::schedule::{end_marked, mark};

/// What a program prints, in the folder where it works.
pub(crate) const LOG: &str = "log";

/// Why a synthesis has given no result.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// The sources, or the folder for the result, cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The program refuses the sources.
    #[error("{0}")]
    Sources(String),
    /// The program is missing, or has failed.
    #[error("{0}")]
    Tool(String),
    /// A signal has come.
    #[error("interrupted")]
    Interrupted,
}

impl From<BuildError> for ToolError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::File(error) => Self::File(error),
            BuildError::Sources(said) => Self::Sources(said),
            BuildError::Tool(said) => Self::Tool(said),
        }
    }
}

/// A program on the PATH.
pub(crate) struct Program {
    pub path: PathBuf,
    pub version: String,
}

impl Program {
    pub fn find(name: &str, asking: &str) -> Option<Self> {
        let path = std::path::absolute(which::which(name).ok()?).ok()?;
        // Caches go by the version, so a program that tells none is known by its content.
        let by_content = || {
            let content = sha256(&fs::read(&path).unwrap_or_default());
            format!("{name}, version unknown (SHA-256 {})", &content[..12])
        };
        let version = crate::tools::installed::version(&path, asking).unwrap_or_else(by_content);
        Some(Self { path, version })
    }
}

/// Runs `command` in `folder`. `doing` hears how long it has taken and what it has last said.
pub(crate) fn run(
    mut command: Command,
    folder: &Path,
    cancel: &Cancel,
    doing: &dyn Fn(&str),
) -> Result<(), ToolError> {
    let (path, program) = (
        folder.join(LOG),
        Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string(),
    );
    let unwritable = |error| cannot_write(&path, &error);
    let log = File::create(&path).map_err(unwritable)?;
    mark(&mut command, folder);
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(log.try_clone().map_err(unwritable)?)
        .stderr(log);
    let failed = |error| ToolError::Tool(format!("{program} cannot be run: {error}"));
    let (mut child, began) = (command.spawn().map_err(failed)?, Instant::now());
    let status = loop {
        let status = child.wait_timeout(Duration::from_millis(500)).map_err(failed)?;
        if cancel.is_cancelled() {
            end_marked(folder);
            child.kill().and(child.wait()).map_err(failed)?;
            return Err(ToolError::Interrupted);
        } else if let Some(status) = status {
            break status;
        }
        let said = read_log(folder);
        let last: String = said
            .lines()
            .rfind(|it| it.contains(char::is_alphabetic))
            .unwrap_or_default()
            .trim()
            .chars()
            .take(60)
            .collect();
        doing(&format!("{} s: {}", began.elapsed().as_secs(), printable(&last)));
    };
    if status.success() {
        Ok(())
    } else {
        Err(complaint(folder, &format!("{program} has failed ({status})")))
    }
}

pub(crate) fn read_log(folder: &Path) -> String {
    String::from_utf8_lossy(&fs::read(folder.join(LOG)).unwrap_or_default()).into_owned()
}

/// `what`, and the first error in the log, from which the later ones follow; or else its last line.
pub(crate) fn complaint(folder: &Path, what: &str) -> ToolError {
    let log = read_log(folder);
    let lines = || (1..).zip(log.lines().map(str::trim)).filter(|it| !it.1.is_empty());
    // Yosys's summary of a front end's errors can overtake them.
    let is_error = |(_, line): &(u32, &str)| {
        ["error:", "error ->", "ERROR:"].iter().any(|mark| line.contains(mark))
            && !line.contains("see full log")
    };
    let (number, line) =
        lines().find(is_error).or(lines().last()).unwrap_or((1, "it printed nothing"));
    ToolError::Tool(format!(
        "{what}\n  {}:{number}: {}",
        folder.join(LOG).display(),
        printable(line)
    ))
}
