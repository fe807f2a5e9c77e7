//! A call of a tool that can be run, and also printed for a log or for `--dry-run`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use pqcha_system::shell_word;
use pqcha_system::tool::{Program, RunError, Tool};

/// A program with its arguments, folder and environment. It runs without a shell, and displays as
/// the line that does the same in one.
pub(crate) struct CommandLine {
    /// The program as the line shows it: the name of a tool, or the path of pqcha.
    program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
    /// An environment variable that is set to `folder`.
    folder_variable: Option<&'static str>,
}

impl CommandLine {
    /// Begins a call of `tool` in `folder`.
    pub fn new(tool: &Tool, folder: &Path) -> Self {
        Self::of_program(tool.name().into(), folder)
    }

    /// Begins a call of this same pqcha's `command` in `folder`.
    pub fn pqcha(command: &str, folder: &Path) -> Self {
        let program = env::current_exe().unwrap_or("pqcha".into());
        Self::of_program(program, folder).arg(command)
    }

    fn of_program(program: PathBuf, folder: &Path) -> Self {
        Self { program, arguments: Vec::new(), folder: folder.into(), folder_variable: None }
    }

    pub fn arg(mut self, argument: impl ToString) -> Self {
        self.arguments.push(argument.to_string());
        self
    }

    pub fn args<T: ToString>(self, arguments: impl IntoIterator<Item = T>) -> Self {
        arguments.into_iter().fold(self, Self::arg)
    }

    /// Sets the environment variable `name` to the folder in which the program runs.
    pub fn with_folder_in(self, name: &'static str) -> Self {
        Self { folder_variable: Some(name), ..self }
    }

    /// Makes the command for a [`Run`](pqcha_system::tool::Run).
    pub fn command(&self) -> Command {
        let mut command = Program::named(&self.program).command();
        command.args(&self.arguments).current_dir(&self.folder);
        if let Some(name) = self.folder_variable {
            command.env(name, &self.folder);
        }
        command
    }

    /// Puts the `error` of a run into words that name the program as the line does.
    pub fn describe(&self, error: RunError) -> String {
        match error {
            RunError::CannotStart { error, .. } => {
                RunError::CannotStart { program: self.program.clone(), error }.to_string()
            }
            other => other.to_string(),
        }
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cd {} &&", shell_word(&self.folder.to_string_lossy()))?;
        if let Some(name) = self.folder_variable {
            write!(f, " {name}=$PWD")?;
        }
        write!(f, " {}", shell_word(&self.program.to_string_lossy()))?;
        for argument in &self.arguments {
            write!(f, " {}", shell_word(argument))?;
        }
        Ok(())
    }
}
