//! The settings of an [`Executor`](crate::Executor).

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::Error;

/// A flag that stops an [`Executor`](crate::Executor) from any thread. All of its clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops the executor. No further job starts, and a running job gets two seconds to end and to give
    /// back its memory.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Says whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Fails if the flag is set.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// How buffers get to the card and back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfer {
    /// Each buffer is allocated, transferred and freed on its own, as in PQC-HA.
    Separate,
    /// All inputs move in one transfer, and all outputs in another. Device memory stays allocated, and
    /// an unchanged key stays in it, until [`Executor::give_back`](crate::Executor::give_back) is
    /// called or the executor is dropped.
    #[default]
    Packed,
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Separate => "separate",
            Self::Packed => "packed",
        })
    }
}

/// A way to call PEs. By default, transfers are packed, a batch is one call, and all instances are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calling {
    /// How buffers get to the card and back.
    pub transfer: Transfer,
    /// The largest number of calls that share their transfers. If the function has a count argument,
    /// they share their start too. [`Transfer::Separate`] ignores this field.
    pub batch: NonZeroUsize,
    /// The largest number of a PE's instances that work at once. `None` allows all of them.
    pub instances: Option<NonZeroUsize>,
}

impl Default for Calling {
    fn default() -> Self {
        Self { transfer: Transfer::default(), batch: NonZeroUsize::MIN, instances: None }
    }
}

impl fmt::Display for Calling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.transfer)?;
        if self.batch() > 1 {
            write!(f, ", batch {}", self.batch)?;
        }
        match self.instances.map(usize::from) {
            None => Ok(()),
            Some(1) => write!(f, ", 1 PE"),
            Some(pes) => write!(f, ", {pes} PEs"),
        }
    }
}

impl Calling {
    /// Returns the batch size that is in effect, which is 1 for [`Transfer::Separate`].
    pub fn batch(&self) -> usize {
        if self.transfer == Transfer::Separate { 1 } else { self.batch.get() }
    }

    /// Says whether this asks for batches or for a number of instances, which is what a
    /// [`Pipeline`](crate::Pipeline) is for.
    pub fn is_pipelined(&self) -> bool {
        self.batch() > 1 || self.instances.is_some()
    }
}

/// The settings of an [`Executor`](crate::Executor).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How long a PE may take from its start to its interrupt. A start that stands for several calls
    /// gets this time for each of them. The default is 10 s.
    pub deadline: Duration,
    /// Whether to put a known pattern around all buffers and into all outputs, and to report a PE that
    /// misuses a buffer as [`Error::Misbehaved`]. This moves more bytes, so leave it off (the default)
    /// for timing.
    pub guard: bool,
    /// How calls are transferred, batched and spread over instances.
    pub calling: Calling,
    /// The flag that stops the executor.
    pub cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            deadline: Duration::from_secs(10),
            guard: false,
            calling: Calling::default(),
            cancel: Cancel::default(),
        }
    }
}
