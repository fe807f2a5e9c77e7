//! The one place that takes PE instances, waits for them, and sets hung ones aside.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::job::Job;
use crate::spec::{Function, PeSpec};
use crate::{Call, Completed, Device, Error, Instance, builtin_pes};

/// How long a wait goes on before it looks at [`Cancel`] and at hung instances again.
const SLICE: Duration = Duration::from_millis(100);

/// How long a running job may go on after [`Cancel`], so that its secrets are cleared and its memory freed.
const GRACE: Duration = Duration::from_secs(2);

/// Longer deadlines are cut to this, so that adding one to the clock cannot overflow.
const LONGEST_DEADLINE: Duration = Duration::from_secs(365 * 24 * 3600);

/// A flag that stops an [`Executor`] from any thread. Clones share it.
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
}

/// Settings of an [`Executor`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How long a PE may take from start to interrupt. The default is 10 s.
    pub deadline: Duration,
    /// Surrounds buffers with guard bytes and prefills outputs, and reports
    /// [`Error::Misbehaved`]. It adds transfers, so leave it off (the default) for timing.
    pub guard: bool,
    /// Stops the executor.
    pub cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        Self { deadline: Duration::from_secs(10), guard: false, cancel: Cancel::default() }
    }
}

/// Runs calls on a device. Threads may share it, and then use several instances side by side.
pub struct Executor {
    device: Arc<dyn Device>,
    pes: Vec<PeSpec>,
    options: Options,
    /// Instances set aside, by PE id.
    hung: Mutex<HashMap<u32, usize>>,
}

impl Executor {
    /// An executor that finds NIST calls among the [built-in PEs](builtin_pes).
    pub fn new(device: Arc<dyn Device>, mut options: Options) -> Self {
        options.deadline = options.deadline.min(LONGEST_DEADLINE);
        Self { device, pes: builtin_pes().to_vec(), options, hung: Mutex::default() }
    }

    /// Finds NIST calls among `pes` instead.
    pub fn with_pes(self, pes: Vec<PeSpec>) -> Self {
        Self { pes, ..self }
    }

    /// The device.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// The PEs among which it finds NIST calls.
    pub fn pes(&self) -> &[PeSpec] {
        &self.pes
    }

    /// Runs `calls` of one function in order, on one instance of `pe`. Each has its own result.
    ///
    /// If the instance hangs, the remaining calls go to another one.
    pub fn run(
        &self,
        pe: &PeSpec,
        function: &Function,
        calls: &[Call<'_>],
    ) -> Vec<Result<Completed, Error>> {
        let mut held = None;
        calls.iter().map(|call| self.run_one(pe, function, call, &mut held)).collect()
    }

    fn run_one(
        &self,
        pe: &PeSpec,
        function: &Function,
        call: &Call<'_>,
        held: &mut Option<Box<dyn Instance>>,
    ) -> Result<Completed, Error> {
        let mut job = Job::plan(&*self.device, (pe, function), call, self.options.guard)?;
        self.check_cancel()?;
        let mut instance = held.take().map_or_else(|| self.acquire(pe), Ok)?;
        job.start(&mut *instance)?;
        let began = Instant::now();
        if let Err(error) = self.await_interrupt(pe, &mut *instance, began) {
            if matches!(error, Error::Hardware(_)) {
                *held = Some(instance);
            } else {
                job.set_aside();
                *self.hung().entry(pe.id).or_default() += 1;
            }
            return Err(error);
        }
        job.cost.wait = began.elapsed();
        job.cost.bus.interrupts += 1;
        job.release(&mut **held.insert(instance))
    }

    fn acquire(&self, pe: &PeSpec) -> Result<Box<dyn Instance>, Error> {
        let instances = self.device.instances(pe.id)?;
        if instances == 0 {
            return Err(Error::MissingPe { pe: pe.name.clone(), id: pe.id });
        }
        // Longer than a job may take, so that a hung holder is reported as hung and not as busy.
        let waited = 2 * self.options.deadline + SLICE;
        let deadline = Instant::now() + waited;
        loop {
            if self.hung().get(&pe.id).is_some_and(|&hung| hung >= instances) {
                return Err(Error::SetAside { pe: pe.name.clone() });
            }
            if Instant::now() >= deadline {
                return Err(Error::Busy { pe: pe.name.clone(), waited });
            }
            if let Some(instance) = self.device.acquire(pe.id, Instant::now() + SLICE)? {
                return Ok(instance);
            }
            self.check_cancel()?;
        }
    }

    fn await_interrupt(
        &self,
        pe: &PeSpec,
        instance: &mut dyn Instance,
        began: Instant,
    ) -> Result<(), Error> {
        let mut deadline = began + self.options.deadline;
        while !instance.wait(deadline.min(Instant::now() + SLICE))? {
            if self.options.cancel.is_cancelled() {
                deadline = deadline.min(Instant::now() + GRACE);
            }
            if Instant::now() >= deadline {
                self.check_cancel()?;
                return Err(Error::Hung { pe: pe.name.clone(), deadline: self.options.deadline });
            }
        }
        Ok(())
    }

    fn check_cancel(&self) -> Result<(), Error> {
        if self.options.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn hung(&self) -> MutexGuard<'_, HashMap<u32, usize>> {
        self.hung.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
