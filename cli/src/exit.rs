//! Exit codes, and which error gives which.

use std::process::ExitCode;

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
  1    a well-formed record disagrees, a signature is invalid, or a key is refused
  2    bad usage, a file that cannot be used, or something that was asked for and never ran
  3    the device or an outside tool failed: missing, hung, out of memory, or a fault in simulation
  130  interrupted";

/// The advice for a PE that has missed its deadline.
const WHEN_HUNG: &str = "reload the bitstream; if the PE is only slow, raise --deadline";

/// An exit code, as [`HELP`] describes it. Of two that apply, the higher counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    Disagreement = 1,
    BadInput = 2,
    DeviceFailed = 3,
    /// A sweep has points that have not been run to their end.
    Unfinished = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// The early end of a command: its exit code, and the message for standard error.
pub struct Stop(pub Exit, pub String);

impl Stop {
    /// Ends a command for bad usage or bad input.
    pub fn usage(message: impl Into<String>) -> Self {
        Self(Exit::BadInput, message.into())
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

impl From<FileError> for Stop {
    fn from(error: FileError) -> Self {
        Self::usage(error.to_string())
    }
}

impl From<Error> for Stop {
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
        Self(exit, message)
    }
}

impl From<OpenError> for Stop {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Input(message) => Self::usage(message),
            OpenError::Device(error) => error.into(),
        }
    }
}

impl From<BenchError> for Stop {
    fn from(error: BenchError) -> Self {
        match error {
            BenchError::Device(error) => error.into(),
            BenchError::Usage(message) => Self::usage(message),
            BenchError::WrongResult { .. } | BenchError::Disagreement(_) => {
                Self(Exit::Disagreement, error.to_string())
            }
            _ => Self(Exit::DeviceFailed, error.to_string()),
        }
    }
}

impl From<ToolError> for Stop {
    fn from(error: ToolError) -> Self {
        let exit = match error {
            ToolError::File(_) | ToolError::Sources(_) => Exit::BadInput,
            ToolError::Tool(_) => Exit::DeviceFailed,
            ToolError::Interrupted => Exit::Interrupted,
        };
        Self(exit, error.to_string())
    }
}

impl From<SweepError> for Stop {
    fn from(error: SweepError) -> Self {
        let exit = match error {
            SweepError::File(_) | SweepError::Sources(_) => Exit::BadInput,
            SweepError::Interrupted => Exit::Interrupted,
            _ => Exit::DeviceFailed,
        };
        Self(exit, error.to_string())
    }
}
