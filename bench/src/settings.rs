//! What a benchmark is asked to do.

use std::ffi::OsString;

use pqcha_results::Board;
use pqcha_results::bench::Method;
use pqcha_results::link::Link;
use pqcha_runtime::{Calling, Cancel, Op, Scheme};

use crate::{BenchError, Keys, link};

/// All inputs and results of one operation are in memory together, some 20 KB for each.
pub(crate) const MOST_CALLS: usize = 100_000;

/// The settings of [`run`](crate::run).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Only these schemes; with none, all that the device holds.
    pub schemes: Vec<Scheme>,
    /// Only these operations; with none, all.
    pub ops: Vec<Op>,
    /// Each gets a result of its own. Without a number of instances, a way uses one.
    pub ways: Vec<Calling>,
    /// What is timed, and what the projection assumes.
    pub method: Method,
    /// What the results are projected onto.
    pub link: Link,
    /// The commit that the program was built from, for the result.
    pub commit: Option<String>,
    /// A command that hands its last argument to [`serve_worker`](crate::serve_worker). With it
    /// the software is timed in several processes; without it, in this one. Cold calls need it.
    pub worker: Option<Vec<OsString>>,
    /// Ends the run early. Give it the executor's flag, so that both stop together.
    pub cancel: Cancel,
}

impl Default for Settings {
    fn default() -> Self {
        let (schemes, ops, method, commit, worker, cancel) = Default::default();
        let (ways, link) = (vec![Calling::default()], link::built_in(Board::DEFAULT));
        Self { schemes, ops, ways, method, link, commit, worker, cancel }
    }
}

pub(crate) fn keys(method: &Method) -> Keys {
    if method.same_key { Keys::Same } else { Keys::Changing }
}

/// Counts the calls to time at a batch of `batch`.
pub(crate) fn timed_calls(method: &Method, batch: usize, is_simulated: bool) -> usize {
    let usual = match (is_simulated, method.cold) {
        (true, _) => 20,
        (_, true) => 100,
        _ => batch.saturating_mul(8).clamp(300, MOST_CALLS),
    };
    method.samples.unwrap_or(usual).next_multiple_of(batch)
}

impl Settings {
    /// The calls to time, if the settings make sense.
    pub(crate) fn calls(&self) -> Result<Vec<(Scheme, Op)>, BenchError> {
        let calls: Vec<_> = Scheme::calls()
            .filter(|(scheme, _)| self.schemes.is_empty() || self.schemes.contains(scheme))
            .filter(|(_, op)| self.ops.is_empty() || self.ops.contains(op))
            .collect();
        let Method { samples, cold, mhz, cycles, master_bits, .. } = self.method;
        let is_plain = |way: &Calling| way.batch() == 1 && pes(way) == 1;
        let mistake = if samples.is_some_and(|it| !(1..=MOST_CALLS).contains(&it)) {
            &format!("the number of samples must be from 1 to {MOST_CALLS}")
        } else if self.ways.is_empty() || self.ways.iter().any(|way| way.batch() > MOST_CALLS) {
            &format!("there must be a way to call, with batches of at most {MOST_CALLS}")
        } else if mhz.is_some_and(|it| !(0.001..=100_000.0).contains(&it)) {
            "the clock is in MHz, from 0.001 to 100000"
        } else if cycles == Some(0) {
            "a call takes at least one cycle"
        } else if master_bits
            .is_some_and(|bits| !bits.is_power_of_two() || !(8..=1024).contains(&bits))
        {
            "a master has 8, 16, 32 and so on up to 1024 bits"
        } else if cold && !self.ways.iter().all(is_plain) {
            "a cold call is the first of its process, so it has no batch and one PE"
        } else if calls.is_empty() {
            "none of these schemes has one of these operations"
        } else {
            return Ok(calls);
        };
        Err(BenchError::Usage(mistake.into()))
    }
}

pub(crate) fn pes(way: &Calling) -> usize {
    way.instances.map_or(1, usize::from)
}
