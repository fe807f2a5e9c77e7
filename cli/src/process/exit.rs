//! The exit codes, and which error gives which.

use pqcha_bench::BenchError;
use pqcha_devices::{OpenError, Target};
use pqcha_kat::Verdict;
use pqcha_runtime::Error;
use pqcha_system::FileError;
use pqcha_toolflow::ToolError;
use pqcha_toolflow::sweep::SweepError;

/// The end of `pqcha --help`.
pub const HELP: &str = "\
Exit codes:
  0    at least one check ran, and none failed
  1    a record disagrees, a signature or a key is refused, a secret leaks, or a figure regresses
  2    bad usage, a file that cannot be used, or something that was asked for and never ran
  3    the device or an outside tool failed: missing, hung, out of memory, or a fault in simulation
  130  interrupted";

/// The advice for a PE that has missed its deadline.
const WHEN_HUNG: &str = "reload the bitstream; if the PE is only slow, raise --deadline";

/// How a command ends, as [`HELP`] describes it. Where two apply, the later variant counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    Disagreement,
    BadInput,
    DeviceFailed,
    /// A sweep has points that have not been run to their end.
    Unfinished,
    Interrupted,
    /// `pqcha exec` passes on this exit code of the user's program.
    #[cfg(target_os = "linux")]
    OfProgram(u8),
}

impl Exit {
    /// Returns the exit code of the process.
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Disagreement => 1,
            Self::BadInput => 2,
            Self::DeviceFailed => 3,
            Self::Unfinished => 4,
            Self::Interrupted => 130,
            #[cfg(target_os = "linux")]
            Self::OfProgram(code) => code,
        }
    }
}

/// An error that ends a command. The errors of the library crates convert into it with `?`.
pub struct CommandError {
    pub exit: Exit,
    /// The text for standard error, without the word `error:`.
    pub message: String,
}

impl CommandError {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self { exit, message: message.into() }
    }

    /// Makes the error for bad usage or bad input.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Exit::BadInput, message)
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Success,
            Verdict::Failed => Self::Disagreement,
            Verdict::BadInput => Self::BadInput,
            Verdict::DeviceFailed => Self::DeviceFailed,
            Verdict::Interrupted => Self::Interrupted,
        }
    }
}

impl From<FileError> for CommandError {
    fn from(error: FileError) -> Self {
        Self::usage(error.to_string())
    }
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        let exit = match error {
            Error::Cancelled => Exit::Interrupted,
            Error::Refused(_) | Error::Misbehaved { .. } => Exit::Disagreement,
            Error::Length { .. } | Error::InvalidCall(_) | Error::Unsupported(_) => Exit::BadInput,
            _ => Exit::DeviceFailed,
        };
        let message = match error {
            Error::MissingPe { .. } => format!("{error}\n  {}", Target::WHEN_MISSING),
            Error::Hung { .. } => format!("{error}\n  {WHEN_HUNG}"),
            _ => error.to_string(),
        };
        Self::new(exit, message)
    }
}

impl From<OpenError> for CommandError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Input(message) => Self::usage(message),
            OpenError::Device(error) => error.into(),
        }
    }
}

impl From<BenchError> for CommandError {
    fn from(error: BenchError) -> Self {
        match error {
            BenchError::Device(error) => error.into(),
            BenchError::Usage(message) => Self::usage(message),
            BenchError::WrongResult { .. } | BenchError::Disagreement(_) => {
                Self::new(Exit::Disagreement, error.to_string())
            }
            _ => Self::new(Exit::DeviceFailed, error.to_string()),
        }
    }
}

impl From<ToolError> for CommandError {
    fn from(error: ToolError) -> Self {
        let exit = match error {
            ToolError::File(_) | ToolError::Sources(_) | ToolError::TooLarge(_) => Exit::BadInput,
            ToolError::Tool(_) => Exit::DeviceFailed,
            ToolError::Interrupted => Exit::Interrupted,
        };
        Self::new(exit, error.to_string())
    }
}

impl From<SweepError> for CommandError {
    fn from(error: SweepError) -> Self {
        let exit = match error {
            SweepError::File(_) | SweepError::Sources(_) => Exit::BadInput,
            SweepError::Interrupted => Exit::Interrupted,
            _ => Exit::DeviceFailed,
        };
        Self::new(exit, error.to_string())
    }
}
