//! The executor, which runs calls of any PE's functions on a [`Device`].
//!
//! A call passes through the files in this order:
//!
//! | File | Job |
//! |---|---|
//! | `call`, `cost`, `options` | Hold what the caller gives, and what it gets back |
//! | `dispatch` | Cuts the calls into batches, and runs a call again if its batch has failed |
//! | `plan` | Checks one call against its function, and works out its sizes |
//! | `batch` | Groups the calls into starts of the PE and blocks of device memory |
//! | `batch_run` | Sends a batch, starts the PE, fetches the results, and times each phase |
//! | `transport/` | Moves the blocks to the card and back, separately or packed |
//! | `instances` | Takes PE instances, waits for their interrupts, and sets hung ones aside |
//! | `answer`, `guard` | Read a call's outputs, and check the guard bytes around them |
//!
//! This folder uses `device`, `spec`, `bytes`, `error` and the table of built-in PEs. It knows no
//! cryptography.

pub(crate) mod answer;
mod batch;
mod batch_run;
pub(crate) mod call;
pub(crate) mod cost;
mod dispatch;
mod guard;
mod instances;
pub(crate) mod options;
mod plan;
mod transport;

use std::borrow::Borrow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use self::answer::Reader;
use self::dispatch::Dispatcher;
use self::instances::{InstancePool, LeaseKeeper};
use self::transport::Arenas;
use crate::spec::{Function, PeSpec};
use crate::{Call, Calling, Completed, Cost, Device, Error, Options, builtin_pes};

/// Runs calls on a device. Threads may share an executor, and then use several PE instances side by side.
///
/// Dropping an executor does what [`give_back`](Self::give_back) does.
pub struct Executor {
    device: Arc<dyn Device>,
    pes: Arc<[PeSpec]>,
    options: Options,
    pool: Arc<InstancePool>,
    arenas: Arenas,
    /// Whether a call may have left a secret in the device's transfer buffers.
    has_moved_secrets: AtomicBool,
}

impl Executor {
    /// Makes an executor that finds NIST calls among the [built-in PEs](builtin_pes).
    pub fn new(device: Arc<dyn Device>, options: Options) -> Self {
        Self {
            device,
            pes: builtin_pes().into(),
            options,
            pool: Arc::default(),
            arenas: Arenas::default(),
            has_moved_secrets: AtomicBool::new(false),
        }
    }

    /// Makes the executor find NIST calls among `pes`, in place of the built-in PEs.
    pub fn with_pes(mut self, pes: Vec<PeSpec>) -> Self {
        self.pes = pes.into();
        self
    }

    /// Makes a second executor for the same device and PEs, which calls them as `calling` says.
    ///
    /// The two executors take turns at the instances. An instance that hangs for one is set aside for both.
    pub fn with_calling(&self, calling: Calling) -> Self {
        Self {
            device: Arc::clone(&self.device),
            pes: Arc::clone(&self.pes),
            options: Options { calling, ..self.options.clone() },
            pool: Arc::clone(&self.pool),
            arenas: Arenas::default(),
            has_moved_secrets: AtomicBool::new(false),
        }
    }

    /// Returns the device on which the calls run.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// Returns the PEs among which the executor finds NIST calls.
    pub fn pes(&self) -> &[PeSpec] {
        &self.pes
    }

    /// Returns how the executor transfers and batches its calls.
    pub fn calling(&self) -> Calling {
        self.options.calling
    }

    /// Clears and frees the device memory that packed calls have left allocated, keys included, and
    /// returns what that took. Memory that a running call is using stays allocated.
    ///
    /// If calls have moved secrets, it also [clears the buffers](Device::clear_transfer_buffers)
    /// through which they went. That takes many transfers, so no single call pays for it.
    pub fn give_back(&self) -> Result<Cost, Error> {
        let mut cost = Cost::default();
        let given_back = self.arenas.give_back(self.device(), &mut cost);
        let cleared = self.clear_transfer_buffers(&mut cost);
        given_back.and(cleared).map(|()| cost)
    }

    fn clear_transfer_buffers(&self, cost: &mut Cost) -> Result<(), Error> {
        if !self.has_moved_secrets.swap(false, Ordering::AcqRel) {
            return Ok(());
        }
        let began = Instant::now();
        let transfers = self.device.clear_transfer_buffers().inspect_err(|_| {
            self.has_moved_secrets.store(true, Ordering::Release);
        })?;
        if transfers > 0 {
            cost.bus.clearing_transfers += transfers;
            cost.clearing += began.elapsed();
        }
        Ok(())
    }

    /// Runs `calls` of one function in order, on one instance of `pe`, and returns a result for each.
    ///
    /// If the instance hangs, the remaining calls go to another one. If one start stands for several
    /// calls and returns anything but "done", each of those calls is run again on its own.
    pub fn run(
        &self,
        pe: &PeSpec,
        function: &Function,
        calls: &[Call<'_>],
    ) -> Vec<Result<Completed, Error>> {
        let reader: Reader<'_, _> = &|answer| Ok((answer.refusal, answer.outputs()?, answer.value));
        let results = self.run_and_read(pe, function, calls.iter().map(Ok), reader);
        let complete =
            |((refusal, outputs, value), cost)| Completed { refusal, outputs, value, cost };
        results.into_iter().map(|result| result.map(complete)).collect()
    }

    /// Works like [`run`](Self::run), but takes each call only when it plans it, and has `reader` make
    /// the results. An error among `calls` is its own result.
    pub(crate) fn run_and_read<'c, R>(
        &self,
        pe: &PeSpec,
        function: &Function,
        calls: impl ExactSizeIterator<Item = Result<impl Borrow<Call<'c>>, Error>>,
        reader: Reader<'_, R>,
    ) -> Vec<Result<(R, Cost), Error>> {
        let dispatcher = Dispatcher {
            device: self.device(),
            options: &self.options,
            arenas: &self.arenas,
            pe,
            function,
            leases: self.lease_keeper(pe),
            reader,
        };
        let results = dispatcher.run(calls);
        // This is noted after the calls, so that a `give_back` during them does not make it forgotten.
        let mut buffers = function.arguments.iter().filter_map(|argument| argument.kind.buffer());
        if buffers.any(|buffer| buffer.secret) {
            self.has_moved_secrets.store(true, Ordering::Release);
        }
        results
    }

    pub(crate) fn has_guard_bytes(&self) -> bool {
        self.options.guard
    }

    /// Fails if the executor is cancelled, or if no instance of `pe` can work.
    pub(crate) fn check_ready(&self, pe: &PeSpec) -> Result<(), Error> {
        self.lease_keeper(pe).check_ready()
    }

    /// Returns how many instances of `pe` have hung and are set aside.
    pub(crate) fn hung_instances(&self, pe: &PeSpec) -> usize {
        self.pool.hung_instances(pe)
    }

    fn lease_keeper<'a>(&'a self, pe: &'a PeSpec) -> LeaseKeeper<'a> {
        LeaseKeeper::new(&self.pool, self.device(), pe, &self.options)
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        // A caller who wants to hear of an error calls `give_back` first.
        let _ = self.give_back();
    }
}
