//! What stands behind a PE's registers.

use pqcha_runtime::Error;

use crate::card::Memory;

/// How a job ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The PE sets its return register and raises its interrupt.
    Return(u64),
    /// The PE stays busy for ever.
    Hang,
}

/// The behaviour of one PE instance. It keeps its state from job to job, as hardware does.
pub trait Logic: Send {
    /// Runs one job on the instance's thread. `arguments[n]` is argument register n.
    ///
    /// An error stands for a bus fault: the host hears of it, and the instance is not used again.
    /// After an [`Error::Hardware`] it is, so the logic must then start afresh.
    fn run(&mut self, arguments: &[u64], memory: &Memory) -> Result<Ending, Error>;
}

impl<F: FnMut(&[u64], &Memory) -> Result<Ending, Error> + Send> Logic for F {
    fn run(&mut self, arguments: &[u64], memory: &Memory) -> Result<Ending, Error> {
        self(arguments, memory)
    }
}
