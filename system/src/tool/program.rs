//! Describes an outside tool, and finds its program on this machine.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use super::outcome::RunError;

/// Where the version of a tool comes from.
#[derive(Clone, Copy, Debug)]
pub enum VersionSource {
    /// The program prints it when it is given this argument.
    Printed(&'static str),
    /// The program prints it when it is given this argument, and leaves logs where it runs, as vendor
    /// tools do. So it is asked in a temporary folder.
    PrintedWithLogs(&'static str),
    /// The program cannot tell it, and this function reads it elsewhere.
    Elsewhere(fn() -> Option<String>),
}

/// An outside tool, such as Verilator or the C compiler. To add a tool, write one such constant.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// The commands under which it may be on the PATH. The first that is there is taken.
    pub commands: &'static [&'static str],
    /// An environment variable by which the user can choose another program, such as `CC`. It holds
    /// the path of a file, or else words such as `ccache cc`.
    pub variable: Option<&'static str>,
    /// The whole message for a user who lacks the tool: what is missing, and how to get it.
    pub missing: &'static str,
    /// How its version is read.
    pub version: VersionSource,
}

impl Tool {
    /// Finds the tool's program, or fails with [`RunError::Missing`].
    ///
    /// A program that the user's variable names is taken on trust. If it is not there, the error of
    /// its first run names it.
    pub fn find(&self) -> Result<Program, RunError> {
        if let Some(variable) = self.variable
            && let Some(setting) = env::var_os(variable)
            && let Some(program) = Program::from_setting(&setting)
        {
            return Ok(program);
        }
        match self.commands.iter().find_map(|name| search_path(name.as_ref())) {
            Some(path) => Ok(Program::at(path)),
            None => Err(RunError::Missing(self.missing)),
        }
    }

    /// Tells whether [`find`](Self::find) succeeds.
    pub fn is_installed(&self) -> bool {
        self.find().is_ok()
    }

    /// Gives the name by which users know the tool, which is the first of its commands.
    pub fn name(&self) -> &'static str {
        self.commands.first().copied().unwrap_or_default()
    }
}

/// A program that can be started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    path: PathBuf,
    /// The arguments that come before all others, such as the `cc` of `ccache cc`.
    first_arguments: Vec<OsString>,
}

impl Program {
    /// Takes `path` as it is. A bare name is sought on the PATH only when the program is started.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), first_arguments: Vec::new() }
    }

    /// Seeks `name` as a shell would, so that the program can then be run in any folder. A name that
    /// is not found is kept, and starting it fails.
    pub fn named(name: impl AsRef<OsStr>) -> Self {
        let name = name.as_ref();
        Self::at(search_path(name).unwrap_or_else(|| name.into()))
    }

    /// Reads the value of a variable such as `CC`. A blank one names no program.
    fn from_setting(setting: &OsStr) -> Option<Self> {
        if Path::new(setting).is_file() {
            return Some(Self::named(setting));
        }
        let pieces = setting.as_bytes().split(u8::is_ascii_whitespace);
        let mut words = pieces.filter(|piece| !piece.is_empty()).map(OsStr::from_bytes);
        let mut program = Self::named(words.next()?);
        program.first_arguments = words.map(OsStr::to_owned).collect();
        Some(program)
    }

    /// Gives the path of the program's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Begins a command that runs the program. Hand it to a [`Run`](super::Run) when it is complete.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.first_arguments);
        command
    }
}

/// Finds `name` on the PATH. The result is absolute, since a relative entry of the PATH counts from
/// our folder and not from the one in which the program will run.
fn search_path(name: &OsStr) -> Option<PathBuf> {
    let found = which::which(name).ok()?;
    path::absolute(found).ok()
}
