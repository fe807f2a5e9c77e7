//! Outside programs: started without a shell, and ended with all that they have started.
//!
//! A process group would not do. TaPaSCo runs HLS under `timeout`, which makes its own, and a group's
//! number means nothing to the run that follows a killed one. So each program inherits a mark in its
//! environment, by which its descendants are found.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use pqcha_system::shell_word;

const MARK: &str = "PQCHA_SWEEP_TASK";

/// A program with its arguments, folder and environment.
pub(crate) struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub environment: Vec<(&'static str, PathBuf)>,
}

impl Invocation {
    pub fn new<T: ToString>(
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = T>,
        folder: &Path,
    ) -> Self {
        let arguments = arguments.into_iter().map(|argument| argument.to_string()).collect();
        Self { program: program.into(), arguments, folder: folder.into(), environment: Vec::new() }
    }

    pub(super) fn command(&self) -> Command {
        // A relative entry of the PATH counts from our folder, not from the program's.
        let found = which::which(&self.program).ok().and_then(|it| std::path::absolute(it).ok());
        let mut command = Command::new(found.as_ref().unwrap_or(&self.program));
        command.args(&self.arguments).current_dir(&self.folder).envs(self.environment.clone());
        command
    }

    /// The command, as a part of the task in the folder `task`.
    pub(super) fn marked(&self, task: &Path) -> Command {
        let mut command = self.command();
        mark(&mut command, task);
        command
    }
}

/// Makes `command` a part of the task in the folder `task`.
pub(crate) fn mark(command: &mut Command, task: &Path) {
    command.env(MARK, task);
}

/// The line that does the same in a shell.
impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cd {} &&", shell_word(&self.folder.to_string_lossy()))?;
        for (name, value) in &self.environment {
            match *value == self.folder {
                true => write!(f, " {name}=$PWD")?,
                false => write!(f, " {name}={}", shell_word(&value.to_string_lossy()))?,
            }
        }
        write!(f, " {}", shell_word(&self.program.to_string_lossy()))?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {}", shell_word(argument)))
    }
}

/// Ends every process on this machine that was started for the task in the folder `task`. They get
/// five seconds to give back their licences.
#[cfg(target_os = "linux")]
pub(crate) fn end_marked(task: &Path) {
    use std::os::unix::ffi::OsStrExt;
    use std::time::Duration;
    use std::{fs, thread};

    use rustix::process::{Pid, Signal, kill_process};

    let mark = [MARK.as_bytes(), b"=", task.as_os_str().as_bytes()].concat();
    let marked = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = fs::read(entry.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).any(|variable| variable == mark).then_some(pid)
    };
    let mut asked = Vec::new();
    for round in 0..200 {
        let found: Vec<_> =
            fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(marked).collect();
        if found.is_empty() {
            return;
        }
        for pid in found {
            // It fails only for a process that has just ended.
            if round >= 100 {
                let _ = kill_process(pid, Signal::KILL);
            } else if !asked.contains(&pid) {
                let _ = kill_process(pid, Signal::TERM);
                asked.push(pid);
            }
        }
        thread::sleep(Duration::from_millis(50));
    }
}

/// The vendor's tools run only on Linux.
#[cfg(not(target_os = "linux"))]
pub(crate) fn end_marked(_: &Path) {}
