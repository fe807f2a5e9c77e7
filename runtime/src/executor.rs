//! Runs calls of any function: cuts them into batches, and sees each call to an end.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crate::batch::Batch;
use crate::instances::{Instances, Lease};
use crate::plan::Plan;
use crate::spec::{Function, PeSpec};
use crate::transport::{Arenas, Packed, Separate};
use crate::trip::{Fate, Trip};
use crate::{Call, Calling, Completed, Cost, Device, Error, Options, Transfer, builtin_pes};

/// Runs calls on a device. Threads may share it, and then use several instances side by side.
///
/// Dropping it clears and frees the device memory that it has kept.
pub struct Executor {
    device: Arc<dyn Device>,
    pes: Arc<[PeSpec]>,
    options: Options,
    instances: Arc<Instances>,
    arenas: Arenas,
}

impl Executor {
    /// An executor that finds NIST calls among the [built-in PEs](builtin_pes).
    pub fn new(device: Arc<dyn Device>, options: Options) -> Self {
        let (instances, arenas) = Default::default();
        Self { device, pes: builtin_pes().into(), options, instances, arenas }
    }

    /// Finds NIST calls among `pes` instead.
    pub fn with_pes(mut self, pes: Vec<PeSpec>) -> Self {
        self.pes = pes.into();
        self
    }

    /// Another executor for the same device and PEs, which calls them in another way. The two take
    /// turns at the instances, and know of each other's hung ones.
    pub fn with_calling(&self, calling: Calling) -> Self {
        Self {
            device: Arc::clone(&self.device),
            pes: Arc::clone(&self.pes),
            options: Options { calling, ..self.options.clone() },
            instances: Arc::clone(&self.instances),
            arenas: Arenas::default(),
        }
    }

    /// The device.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// The PEs among which it finds NIST calls.
    pub fn pes(&self) -> &[PeSpec] {
        &self.pes
    }

    /// How it calls them.
    pub fn calling(&self) -> Calling {
        self.options.calling
    }

    /// Clears and frees the device memory that packed calls have left allocated, keys included, and
    /// says what that took. Memory that a call is using just now stays.
    pub fn give_back(&self) -> Result<Cost, Error> {
        let mut cost = Cost::default();
        self.arenas.give_back(self.device(), &mut cost).map(|()| cost)
    }

    /// Runs `calls` of one function in order, on one instance of `pe`. Each has its own result.
    ///
    /// If the instance hangs, the remaining calls go to another one. If a start for several calls
    /// returns anything but done, each of them is run again on its own.
    pub fn run(
        &self,
        pe: &PeSpec,
        function: &Function,
        calls: &[Call<'_>],
    ) -> Vec<Result<Completed, Error>> {
        let (mut results, mut lease) = (Vec::with_capacity(calls.len()), None);
        for some in calls.chunks(self.calling().batch()) {
            let is_last = results.len() + some.len() == calls.len();
            results.extend(self.run_batch((pe, function), some, &mut lease, is_last));
        }
        results
    }

    pub(crate) fn has_guard_bytes(&self) -> bool {
        self.options.guard
    }

    /// Fails if the executor is cancelled, or if no instance of `pe` can work.
    pub(crate) fn check_ready(&self, pe: &PeSpec) -> Result<(), Error> {
        self.options.cancel.check()?;
        self.instances.count(self.device(), pe).map(drop)
    }

    pub(crate) fn hung_instances(&self, pe: &PeSpec) -> usize {
        self.instances.hung(pe)
    }

    fn run_batch<'l>(
        &'l self,
        of: (&'l PeSpec, &Function),
        calls: &[Call<'_>],
        lease: &mut Option<Lease<'l>>,
        is_last: bool,
    ) -> Vec<Result<Completed, Error>> {
        let plans: Vec<_> = calls.iter().map(|call| Plan::new(of.0, of.1, call)).collect();
        let mut results: Vec<_> =
            plans.iter().map(|it| it.as_ref().err().cloned().map(Err)).collect();
        let valid =
            plans.iter().enumerate().filter_map(|(at, plan)| Some((at, plan.as_ref().ok()?)));
        let mut queue = VecDeque::from([valid.collect::<Vec<_>>()]);
        while let Some(group) = queue.pop_front().filter(|group| !group.is_empty()) {
            let plans = group.iter().map(|&(_, plan)| plan).collect();
            let fates = self.trip(of, plans, lease, is_last && queue.is_empty());
            let fates = fates.unwrap_or_else(|error| vec![Fate::Ended(Err(error)); group.len()]);
            let mut later = Vec::new();
            for (call, fate) in group.into_iter().zip(fates) {
                match fate {
                    Fate::Ended(result) => results[call.0] = Some(result),
                    Fate::Alone => queue.push_back(vec![call]),
                    Fate::Later => later.push(call),
                }
            }
            queue.extend(Some(later).filter(|later| !later.is_empty()));
        }
        results.into_iter().flatten().collect()
    }

    fn trip<'l>(
        &'l self,
        (pe, function): (&'l PeSpec, &Function),
        plans: Vec<&Plan<'_>>,
        lease: &mut Option<Lease<'l>>,
        hands_over: bool,
    ) -> Result<Vec<Fate>, Error> {
        let (device, cancel) = (self.device(), &self.options.cancel);
        let take_lease = &|| self.instances.take(device, pe, &self.options);
        let is_separate = self.calling().transfer == Transfer::Separate;
        self.check_ready(pe)?;
        // PQC-HA's runtime holds its instance from before the first transfer until after the last.
        if is_separate && lease.is_none() {
            *lease = Some(take_lease()?);
        }
        let began = Instant::now();
        let batch = &Batch::new((pe, function), plans, self.options.guard);
        Ok(if is_separate {
            let transport = Separate::new(device);
            Trip { batch, transport, lease, take_lease, hands_over: false, cancel }.make(began)
        } else {
            let transport = Packed::new(device, &self.arenas);
            Trip { batch, transport, lease, take_lease, hands_over, cancel }.make(began)
        })
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        // Whoever wants to hear of an error calls `give_back`.
        let _ = self.give_back();
    }
}
