//! Takes PE instances from the device, waits for their interrupts, and sets hung ones aside.
//!
//! A thread first makes a [`Claim`], which is its turn among the threads of this process. It then asks
//! the device for an instance, and holds the two together as a [`Lease`].

use std::collections::HashMap;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use crate::spec::PeSpec;
use crate::sync::lock;
use crate::{Device, Error, Instance, Options};

/// How long a wait blocks before it checks again for a [`Cancel`](crate::Cancel) and for hung instances.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// How long a running job may go on after a cancel, so that its secrets are cleared and its memory freed.
const GRACE_AFTER_CANCEL: Duration = Duration::from_secs(2);

/// Longer deadlines are cut to this, so that adding one to the clock cannot overflow.
const LONGEST_DEADLINE: Duration = Duration::from_secs(365 * 24 * 3600);

/// How the instances of one PE are being used.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The number of threads that hold an instance, or are asking the device for one.
    claimed: usize,
    /// The number of threads that hold an instance.
    held: usize,
    /// The number of instances that have hung and are set aside.
    hung: usize,
}

/// Tracks the PE instances that the executors of one device use.
#[derive(Default)]
pub(super) struct InstancePool {
    usage_by_id: Mutex<HashMap<u32, Usage>>,
    claim_dropped: Condvar,
}

impl InstancePool {
    fn usage(&self, pe: &PeSpec) -> Usage {
        lock(&self.usage_by_id).get(&pe.id).copied().unwrap_or_default()
    }

    /// Returns how many instances of `pe` are set aside.
    pub fn hung_instances(&self, pe: &PeSpec) -> usize {
        self.usage(pe).hung
    }
}

/// Gets leases on the instances of one PE, and can keep one between batches.
pub(super) struct LeaseKeeper<'a> {
    pool: &'a InstancePool,
    device: &'a dyn Device,
    pe: &'a PeSpec,
    options: &'a Options,
    kept: Option<Lease<'a>>,
}

impl<'a> LeaseKeeper<'a> {
    pub fn new(
        pool: &'a InstancePool,
        device: &'a dyn Device,
        pe: &'a PeSpec,
        options: &'a Options,
    ) -> Self {
        Self { pool, device, pe, options, kept: None }
    }

    /// Fails if the executor is cancelled, or if no instance of the PE can work.
    pub fn check_ready(&self) -> Result<(), Error> {
        self.options.cancel.check()?;
        self.count_instances()?;
        Ok(())
    }

    /// Returns the lease that was kept, or else waits for a new one.
    pub fn take(&mut self) -> Result<Lease<'a>, Error> {
        if let Some(lease) = self.kept.take() {
            return Ok(lease);
        }
        let mut claim = self.wait_for_claim()?;
        let instance = self.wait_for_instance()?;
        claim.mark_held();
        Ok(Lease { instance, claim, options: self.options })
    }

    /// Keeps `lease` for the next [`take`](Self::take), so that no other job runs on its instance.
    pub fn keep(&mut self, lease: Lease<'a>) {
        self.kept = Some(lease);
    }

    /// Returns how many instances the card has, hung ones included. Fails if none of them can work.
    fn count_instances(&self) -> Result<usize, Error> {
        let pe = self.pe;
        let count = self.device.instances(pe.id)?;
        if count == 0 {
            return Err(Error::MissingPe { pe: pe.name.clone(), id: pe.id });
        }
        if self.pool.hung_instances(pe) >= count {
            return Err(Error::SetAside { pe: pe.name.clone() });
        }
        Ok(count)
    }

    /// Waits for a turn among our own threads. This wait needs no deadline, because each of their
    /// jobs has one.
    fn wait_for_claim(&self) -> Result<Claim<'a>, Error> {
        let allowed = self.options.calling.instances.map_or(usize::MAX, usize::from);
        loop {
            let count = self.count_instances()?;
            let mut usage_by_id = lock(&self.pool.usage_by_id);
            let usage = usage_by_id.entry(self.pe.id).or_default();
            let working = count.saturating_sub(usage.hung);
            if usage.claimed < allowed.min(working) {
                usage.claimed += 1;
                return Ok(Claim { pool: self.pool, pe: self.pe, is_held: false, has_hung: false });
            }
            drop(self.pool.claim_dropped.wait_timeout(usage_by_id, CHECK_INTERVAL));
            self.options.cancel.check()?;
        }
    }

    /// Waits until the device hands out an instance, or fails if another program keeps them all.
    fn wait_for_instance(&self) -> Result<Box<dyn Instance>, Error> {
        // This is longer than a job may take, so that a hung holder is reported as hung and not as busy.
        let patience = 2 * self.options.deadline.min(LONGEST_DEADLINE) + CHECK_INTERVAL;
        let mut deadline = Instant::now() + patience;
        loop {
            let next_check = Instant::now() + CHECK_INTERVAL;
            if let Some(instance) = self.device.acquire(self.pe.id, next_check)? {
                return Ok(instance);
            }
            self.check_ready()?;
            if self.pool.usage(self.pe).held > 0 {
                // One of our own threads has an instance, and will give it back or report it as hung.
                deadline = Instant::now() + patience;
            } else if Instant::now() >= deadline {
                return Err(Error::Busy { pe: self.pe.name.clone(), waited: patience });
            }
        }
    }
}

/// One thread's turn at a PE. Dropping it lets the next thread go on.
struct Claim<'a> {
    pool: &'a InstancePool,
    pe: &'a PeSpec,
    /// Whether the device has handed out an instance for this claim.
    is_held: bool,
    /// Whether that instance may still be running, so that it must be set aside.
    has_hung: bool,
}

impl Claim<'_> {
    fn mark_held(&mut self) {
        lock(&self.pool.usage_by_id).entry(self.pe.id).or_default().held += 1;
        self.is_held = true;
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if let Some(usage) = lock(&self.pool.usage_by_id).get_mut(&self.pe.id) {
            usage.claimed -= 1;
            usage.held -= usize::from(self.is_held);
            usage.hung += usize::from(self.has_hung);
        }
        self.pool.claim_dropped.notify_all();
    }
}

/// A PE instance that one thread holds.
///
/// The order of the fields matters: the instance goes back to the device before the claim is dropped
/// and the next thread gets its turn.
pub(super) struct Lease<'a> {
    pub instance: Box<dyn Instance>,
    claim: Claim<'a>,
    options: &'a Options,
}

impl Lease<'_> {
    /// Waits for the interrupt of a start that stands for `calls` calls.
    ///
    /// After any error but [`Error::Hardware`] the PE may still be running. The lease then counts as
    /// hung, and must not be used again.
    pub fn await_interrupt(&mut self, calls: usize) -> Result<(), Error> {
        let calls = u32::try_from(calls).unwrap_or(u32::MAX);
        let allowed = self.options.deadline.saturating_mul(calls).min(LONGEST_DEADLINE);
        let result = self.wait_at_most(allowed);
        if let Err(error) = &result {
            self.claim.has_hung = !matches!(error, Error::Hardware(_));
        }
        result
    }

    fn wait_at_most(&mut self, allowed: Duration) -> Result<(), Error> {
        let cancel = &self.options.cancel;
        let mut deadline = Instant::now() + allowed;
        loop {
            let next_check = Instant::now() + CHECK_INTERVAL;
            if self.instance.wait(deadline.min(next_check))? {
                return Ok(());
            }
            if Instant::now() >= deadline {
                cancel.check()?;
                return Err(Error::Hung { pe: self.claim.pe.name.clone(), deadline: allowed });
            }
            if cancel.is_cancelled() {
                deadline = deadline.min(Instant::now() + GRACE_AFTER_CANCEL);
            }
        }
    }

    pub fn has_hung(&self) -> bool {
        self.claim.has_hung
    }
}
