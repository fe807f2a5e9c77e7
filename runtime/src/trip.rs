//! One batch's way to the card and back, timed in the phases of PQC-HA.

use std::time::Instant;

use crate::answer::Answer;
use crate::batch::{Batch, Start};
use crate::instances::Lease;
use crate::transport::Transport;
use crate::{Cancel, ChannelUse, Completed, Cost, Cycles, Error};

/// What became of one call.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "nearly every fate is the large one")]
pub(crate) enum Fate {
    Ended(Result<Completed, Error>),
    /// Its batch or start went wrong as a whole. Only on its own can it be told from the others.
    Alone,
    /// The instance hung before its turn.
    Later,
}

pub(crate) struct Trip<'a, 'l, T> {
    pub batch: &'a Batch<'a>,
    pub transport: T,
    pub lease: &'a mut Option<Lease<'l>>,
    pub take_lease: &'a dyn Fn() -> Result<Lease<'l>, Error>,
    /// Whether the instance is given up as soon as it has ended, so that it computes for another
    /// thread while the results are fetched.
    pub hands_over: bool,
    pub cancel: &'a Cancel,
}

/// The return register of a start, and what that start alone took.
type Run = Result<(u64, Cost), Error>;

impl<T: Transport> Trip<'_, '_, T> {
    /// One for each call. `began` is when the batch began to be put together.
    pub fn make(mut self, began: Instant) -> Vec<Fate> {
        let (batch, mut shared) = (self.batch, Cost::default());
        let all = |error| match batch.plans.len() {
            1 => vec![Fate::Ended(Err(error))],
            calls => vec![Fate::Alone; calls],
        };
        if let Err(error) = self.transport.send(batch, &mut shared) {
            return all(error);
        }
        shared.start = began.elapsed().saturating_sub(shared.clearing);

        let runs = match self.run_all() {
            Ok(runs) => runs,
            Err(error) => return vec![Fate::Ended(Err(error)); batch.plans.len()],
        };

        let (began, cleared) = (Instant::now(), shared.clearing);
        if let Err(error) = self.fetch(&runs, &mut shared) {
            self.transport.distrust();
            return vec![Fate::Ended(Err(error)); batch.plans.len()];
        }
        let mut fates = Vec::with_capacity(batch.plans.len());
        batch.starts.iter().zip(runs).for_each(|(start, run)| self.read(start, run, &mut fates));
        fates.resize(batch.plans.len(), Fate::Later);
        shared.release = began.elapsed().saturating_sub(shared.clearing - cleared);

        if !fates.iter().all(|fate| matches!(fate, Fate::Ended(Ok(_)))) {
            self.transport.distrust();
        }
        share(shared, &mut fates);
        fates
    }

    /// Every start in turn, up to one that hangs.
    fn run_all(&mut self) -> Result<Vec<Run>, Error> {
        let mut lease = self.lease.take().map_or_else(self.take_lease, Ok)?;
        let mut runs = Vec::with_capacity(self.batch.starts.len());
        for start in &self.batch.starts {
            runs.push(self.run(start, &mut lease));
            if lease.has_hung() {
                self.transport.set_aside();
                return Ok(runs);
            }
        }
        *self.lease = Some(lease).filter(|_| !self.hands_over);
        Ok(runs)
    }

    fn run(&self, start: &Start, lease: &mut Lease<'_>) -> Run {
        self.cancel.check()?;
        let (mut cost, began) = (Cost::default(), Instant::now());
        let registers = self.batch.registers(start, |block| self.transport.address(block));
        lease.instance.declare(&|| self.batch.extents(start, &registers));
        lease.instance.start(&registers)?;
        let started = Instant::now();
        lease.await_interrupt(start.calls.len())?;
        let ended = Instant::now();
        let value = lease.instance.return_value()?;
        (cost.start, cost.wait, cost.release) = (started - began, ended - started, ended.elapsed());
        (cost.bus.register_writes, cost.bus.interrupts) = (registers.len() as u64 + 1, 1);
        cost.cycles = lease.instance.cycles();
        Ok((value, cost))
    }

    /// As far as the last start that has something to show.
    fn fetch(&mut self, runs: &[Run], cost: &mut Cost) -> Result<(), Error> {
        let batch = self.batch;
        let shows = |(_, run): &(&Start, &Run)| match run.as_ref().map(|it| batch.meaning(it.0)) {
            Ok(Ok(refusal)) => refusal.is_none() || batch.margin > 0,
            _ => false,
        };
        let wanted = batch.starts.iter().zip(runs).filter(shows);
        let last = wanted.flat_map(|(start, _)| start.blocks.iter().flatten()).max();
        self.transport.fetch(batch, last.map_or(0, |block| block + 1), cost)?;
        self.transport.free(cost)
    }

    fn read(&self, start: &Start, run: Run, fates: &mut Vec<Fate>) {
        let (batch, image) = (self.batch, &|block| self.transport.image(block));
        match run {
            Err(error) => fates.resize(start.calls.end, Fate::Ended(Err(error))),
            Ok((value, _)) if start.calls.len() > 1 && batch.meaning(value) != Ok(None) => {
                fates.resize(start.calls.end, Fate::Alone);
            }
            Ok((value, cost)) => {
                let read = |call| Fate::Ended(Answer { batch, start, call, image }.read(value));
                fates.extend(start.calls.clone().map(read));
                share(cost, &mut fates[start.calls.clone()]);
            }
        }
    }
}

/// Times and cycles go to all calls in equal parts, and bus operations to the first that has a result.
fn share(cost: Cost, fates: &mut [Fate]) {
    let (calls, mut bus) = (fates.len() as u32, Some(cost.bus));
    for (index, fate) in fates.iter_mut().enumerate() {
        let Fate::Ended(Ok(Completed { cost: own, .. })) = fate else { continue };
        own.start += cost.start / calls;
        own.wait += cost.wait / calls;
        own.release += cost.release / calls;
        own.clearing += cost.clearing / calls;
        own.bus += bus.take().unwrap_or_default();
        // The parts add up to the whole.
        let part = |all: u64| (all + index as u64) / u64::from(calls);
        let channel =
            |all: ChannelUse| ChannelUse { bursts: part(all.bursts), cycles: part(all.cycles) };
        let cycles = |it: Cycles| Cycles {
            reads: channel(it.reads),
            writes: channel(it.writes),
            total: part(it.total),
            waiting: part(it.waiting),
            loading: part(it.loading),
            storing: part(it.storing),
            busy: it.busy.map(|all| part(all.into()) as u32),
        };
        own.cycles = own.cycles.or(cost.cycles.map(cycles));
    }
}
