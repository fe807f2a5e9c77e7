//! The one place that takes PE instances, waits for them, and sets hung ones aside.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::spec::PeSpec;
use crate::{Device, Error, Instance, Options};

/// How long a wait goes on before it looks at [`Cancel`](crate::Cancel) and at hung instances again.
const SLICE: Duration = Duration::from_millis(100);

/// How long a running job may go on after a cancel, so that its secrets are cleared and its memory freed.
const GRACE: Duration = Duration::from_secs(2);

/// Longer deadlines are cut to this, so that adding one to the clock cannot overflow.
const LONGEST_DEADLINE: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Copy, Default)]
struct Use {
    /// Threads that hold an instance, or are asking the device for one.
    claimed: usize,
    held: usize,
    hung: usize,
}

/// What the executors of one device do with each PE, by its id.
#[derive(Default)]
pub(crate) struct Instances {
    uses: Mutex<HashMap<u32, Use>>,
    changed: Condvar,
}

impl Instances {
    fn uses(&self) -> MutexGuard<'_, HashMap<u32, Use>> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn of(&self, pe: &PeSpec) -> Use {
        self.uses().get(&pe.id).copied().unwrap_or_default()
    }

    /// How many instances are set aside.
    pub fn hung(&self, pe: &PeSpec) -> usize {
        self.of(pe).hung
    }

    /// How many instances the card has. It is an error if none of them can work.
    pub fn count(&self, device: &dyn Device, pe: &PeSpec) -> Result<usize, Error> {
        match device.instances(pe.id)? {
            0 => Err(Error::MissingPe { pe: pe.name.clone(), id: pe.id }),
            all if self.of(pe).hung >= all => Err(Error::SetAside { pe: pe.name.clone() }),
            all => Ok(all),
        }
    }

    /// Waits its turn among our own threads, whose jobs all have deadlines, and then for the device.
    pub fn take<'a>(
        &'a self,
        device: &dyn Device,
        pe: &'a PeSpec,
        options: &'a Options,
    ) -> Result<Lease<'a>, Error> {
        let most = options.calling.instances.map_or(usize::MAX, usize::from);
        let claim = loop {
            let all = self.count(device, pe)?;
            let mut uses = self.uses();
            let it = uses.entry(pe.id).or_default();
            if it.claimed < most.min(all.saturating_sub(it.hung)) {
                it.claimed += 1;
                break Claim { instances: self, pe, is_held: false, has_hung: false };
            }
            drop(self.changed.wait_timeout(uses, SLICE));
            options.cancel.check()?;
        };

        // Longer than a job may take, so that a hung holder is reported as hung and not as busy.
        let waited = 2 * options.deadline.min(LONGEST_DEADLINE) + SLICE;
        let mut deadline = Instant::now() + waited;
        loop {
            if let Some(instance) = device.acquire(pe.id, Instant::now() + SLICE)? {
                return Ok(Lease { instance, claim: claim.held(), options });
            }
            options.cancel.check()?;
            self.count(device, pe)?;
            if self.of(pe).held > 0 {
                deadline = Instant::now() + waited;
            } else if Instant::now() >= deadline {
                return Err(Error::Busy { pe: pe.name.clone(), waited });
            }
        }
    }
}

struct Claim<'a> {
    instances: &'a Instances,
    pe: &'a PeSpec,
    is_held: bool,
    has_hung: bool,
}

impl Claim<'_> {
    fn held(mut self) -> Self {
        self.instances.uses().entry(self.pe.id).or_default().held += 1;
        self.is_held = true;
        self
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if let Some(it) = self.instances.uses().get_mut(&self.pe.id) {
            it.claimed -= 1;
            it.held -= usize::from(self.is_held);
            it.hung += usize::from(self.has_hung);
        }
        self.instances.changed.notify_all();
    }
}

/// An instance. It goes back to the device before the next thread gets its turn.
pub(crate) struct Lease<'a> {
    pub instance: Box<dyn Instance>,
    claim: Claim<'a>,
    options: &'a Options,
}

impl Lease<'_> {
    /// Waits for the interrupt of a start that stands for `calls`. After any error but
    /// [`Error::Hardware`] the PE may still be running, and the lease is good for nothing more.
    pub fn await_interrupt(&mut self, calls: usize) -> Result<(), Error> {
        let (cancel, calls) = (&self.options.cancel, calls.try_into().unwrap_or(u32::MAX));
        let allowed = self.options.deadline.saturating_mul(calls).min(LONGEST_DEADLINE);
        let mut deadline = Instant::now() + allowed;
        let error = loop {
            match self.instance.wait(deadline.min(Instant::now() + SLICE)) {
                Ok(true) => return Ok(()),
                Ok(false) if Instant::now() >= deadline => {
                    let hung = Error::Hung { pe: self.claim.pe.name.clone(), deadline: allowed };
                    break cancel.check().err().unwrap_or(hung);
                }
                Ok(false) if cancel.is_cancelled() => {
                    deadline = deadline.min(Instant::now() + GRACE)
                }
                Ok(false) => {}
                Err(error) => break error,
            }
        };
        self.claim.has_hung = !matches!(error, Error::Hardware(_));
        Err(error)
    }

    pub fn has_hung(&self) -> bool {
        self.claim.has_hung
    }
}
