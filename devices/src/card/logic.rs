//! The computation behind a PE's registers.

use pqcha_runtime::Error;

use super::memory::Memory;

/// How a job ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The PE puts this value in its return register and raises its interrupt.
    Return(u64),
    /// The PE stays busy for ever.
    Hang,
}

/// The behaviour of one PE instance. It keeps its state from job to job, as hardware does.
pub trait Logic: Send {
    /// Runs one job on the instance's thread. `arguments[n]` is the value of argument register n.
    ///
    /// # Errors
    /// An error stands for a bus fault: the host is told of it, and the instance is not used again.
    /// [`Error::Hardware`] is the exception. After it the instance gets further jobs, so the logic
    /// must start afresh.
    fn run(&mut self, arguments: &[u64], memory: &Memory) -> Result<Ending, Error>;
}

impl<F: FnMut(&[u64], &Memory) -> Result<Ending, Error> + Send> Logic for F {
    fn run(&mut self, arguments: &[u64], memory: &Memory) -> Result<Ending, Error> {
        self(arguments, memory)
    }
}
