//! The one way to find, run and end an outside program.
//!
//! 1. A [`Tool`] says how a program is found, what to tell a user who lacks it, and how its version is
//!    read. [`Tool::find`] gives a [`Program`]. A program that is no tool, such as pqcha itself or the
//!    user's own, is [`Program::at`] its path.
//! 2. [`Program::command`] gives a [`Command`](std::process::Command). Set its arguments, folder and
//!    environment as usual, but never start it yourself.
//! 3. A [`Run`] starts it with a deadline, and captures its output or sends that to a log. At the
//!    deadline, or on an [`interruption`], it ends the program with all that the program has started.
//!
//! ```
//! use std::time::Duration;
//!
//! use pqcha_system::tool::{Run, Tool, VersionSource};
//!
//! const SHELL: Tool = Tool {
//!     commands: &["bash", "sh"],
//!     variable: None,
//!     missing: "there is no shell on the PATH\n  install bash",
//!     version: VersionSource::Printed("--version"),
//! };
//! const GREETING_DEADLINE: Duration = Duration::from_secs(60);
//!
//! let mut command = SHELL.find()?.command();
//! command.args(["-c", "echo hello"]);
//! let greeting = Run::new(command, GREETING_DEADLINE).finish()?.into_stdout()?;
//! assert_eq!(greeting, "hello\n");
//! # Ok::<(), pqcha_system::tool::RunError>(())
//! ```
//!
//! Two kinds of program have no deadline here. A [`PipedProgram`] serves one request after another,
//! each under its caller's deadline. The user's own program gets [`start_in_foreground`].
//!
//! This folder installs no signal handler, since signals belong to the application. On Ctrl-C, SIGTERM
//! and SIGHUP, that cancels the [`interruption`], or calls [`abandon_programs`] and exits.
//!
//! | Module | Job |
//! |---|---|
//! | `program`, `version` | Finding a program, and reading its version |
//! | `run`, `capture`, `outcome` | One run to its end, what it prints, and what comes of it |
//! | `start` | The one place where a process is started |
//! | `mark`, `running` | Finding and ending a program's descendants; the programs that run now |
//!
//! It may use only the quoting.

mod capture;
mod mark;
mod outcome;
mod program;
mod run;
mod running;
mod start;
mod version;

pub use mark::{GRACE, end_task};
pub use outcome::{Finished, RunError};
pub use program::{Program, Tool, VersionSource};
pub use run::{BUILD_DEADLINE, QUERY_DEADLINE, Run};
pub use running::{abandon_programs, interruption};
pub use start::{PipedProgram, start_in_foreground};
