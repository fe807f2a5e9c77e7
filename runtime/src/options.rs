//! The settings of an [`Executor`](crate::Executor).

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::Error;

/// A flag that stops an [`Executor`](crate::Executor) from any thread. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// No further job starts. A running one gets two seconds to end and give back its memory.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// How buffers get to the card and back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfer {
    /// As in PQC-HA: each buffer is allocated, transferred and freed on its own.
    Separate,
    /// All inputs in one transfer and all outputs in one. Device memory stays allocated, and an unchanged
    /// key stays in it, until [`Executor::give_back`](crate::Executor::give_back) or the executor's end.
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

/// A way to call PEs. The default is packed, a call at a time, on any instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calling {
    /// How buffers move.
    pub transfer: Transfer,
    /// The most calls that share their transfers, and with a count argument their start.
    /// [`Transfer::Separate`] ignores it.
    pub batch: NonZeroUsize,
    /// The most instances of a PE that work at once; without it, all.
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
    /// How many calls do travel together.
    pub fn batch(&self) -> usize {
        if self.transfer == Transfer::Separate { 1 } else { self.batch.get() }
    }

    /// Whether it asks for batches or for a number of instances, which is what a
    /// [`Pipeline`](crate::Pipeline) is for.
    pub fn is_pipelined(&self) -> bool {
        self.batch() > 1 || self.instances.is_some()
    }
}

/// Settings of an [`Executor`](crate::Executor).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How long a PE may take from start to interrupt, for each call of that start. The default is 10 s.
    pub deadline: Duration,
    /// Surrounds buffers with guard bytes and prefills outputs, and reports
    /// [`Error::Misbehaved`]. It moves more bytes, so leave it off (the default) for timing.
    pub guard: bool,
    /// Transfers, batches and instances.
    pub calling: Calling,
    /// Stops the executor.
    pub cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        let (calling, cancel) = Default::default();
        Self { deadline: Duration::from_secs(10), guard: false, calling, cancel }
    }
}
