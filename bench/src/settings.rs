//! What a benchmark is asked to do.

use std::ffi::OsString;
use std::ops::RangeInclusive;

use pqcha_results::Board;
use pqcha_results::bench::Method;
use pqcha_results::link::Link;
use pqcha_runtime::{Calling, Cancel, Op, Scheme};
use pqcha_software::functions::StandardFunction;

use crate::error::BenchError;
use crate::link;
use crate::workload::Keys;

/// The most calls of one operation that are timed. Their inputs and results are all in memory
/// together, some 20 KB for each call.
pub(crate) const MOST_CALLS: usize = 100_000;

/// The calls that are timed unless the user gives a number: in a simulation, cold, and otherwise.
const SIMULATED_CALLS: usize = 20;
const COLD_CALLS: usize = 100;
const WARM_CALLS: usize = 300;

/// The batches that are timed unless the user gives a number, if that makes more than [`WARM_CALLS`].
const WARM_BATCHES: usize = 8;

const VALID_MHZ: RangeInclusive<f64> = 0.001..=100_000.0;
const VALID_MASTER_BITS: RangeInclusive<u32> = 8..=1024;

/// The settings of [`run`](crate::run).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The schemes to time. With none, all that the device holds are timed.
    pub schemes: Vec<Scheme>,
    /// The operations to time. With none, all are timed.
    pub ops: Vec<Op>,
    /// The hashes and lone blocks to time. If no scheme, operation or function is named, all those of a
    /// user's core are timed. If only functions are named, no NIST call is.
    pub functions: Vec<StandardFunction>,
    /// The ways to call, each of which gets a result of its own. A way that has no number of
    /// instances uses one.
    pub ways: Vec<Calling>,
    /// What is timed, and what the projection assumes.
    pub method: Method,
    /// The link that the results are projected onto.
    pub link: Link,
    /// The commit that the program was built from, which the result records.
    pub commit: Option<String>,
    /// A command that hands its last argument to [`serve_worker`](crate::serve_worker). With it
    /// the software is timed in several processes; without it, in this one. Cold calls need it.
    pub worker: Option<Vec<OsString>>,
    /// Whether the host is watched, so that disturbed times are taken again or their comparisons
    /// withheld. Turn it off only if nothing is compared with software.
    pub watches_host: bool,
    /// The flag that ends the run early. Give it the executor's flag, so that both stop together.
    pub cancel: Cancel,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            schemes: Vec::new(),
            ops: Vec::new(),
            functions: Vec::new(),
            ways: vec![Calling::default()],
            method: Method::default(),
            link: link::built_in(Board::DEFAULT),
            commit: None,
            worker: None,
            watches_host: true,
            cancel: Cancel::default(),
        }
    }
}

impl Settings {
    /// Lists the calls to time. Fails if the settings make no sense.
    pub(crate) fn calls(&self) -> Result<Vec<(Scheme, Op)>, BenchError> {
        self.check().map_err(BenchError::Usage)?;
        let calls: Vec<_> = Scheme::calls()
            .filter(|(scheme, _)| self.schemes.is_empty() || self.schemes.contains(scheme))
            .filter(|(_, op)| self.ops.is_empty() || self.ops.contains(op))
            .collect();
        if calls.is_empty() {
            let cause = "none of these schemes has one of these operations";
            return Err(BenchError::Usage(cause.into()));
        }
        Ok(calls)
    }

    /// Tells whether no scheme, operation or function is asked for by name.
    pub(crate) fn names_nothing(&self) -> bool {
        !self.names_nist_calls() && self.functions.is_empty()
    }

    /// Tells whether a scheme or an operation is asked for by name.
    pub(crate) fn names_nist_calls(&self) -> bool {
        !self.schemes.is_empty() || !self.ops.is_empty()
    }

    fn check(&self) -> Result<(), String> {
        let method = &self.method;
        if method.samples.is_some_and(|samples| !(1..=MOST_CALLS).contains(&samples)) {
            return Err(format!("the number of samples must be from 1 to {MOST_CALLS}"));
        }
        if self.ways.is_empty() || self.ways.iter().any(|way| way.batch() > MOST_CALLS) {
            return Err(format!(
                "there must be a way to call, with batches of at most {MOST_CALLS}"
            ));
        }
        if method.mhz.is_some_and(|mhz| !VALID_MHZ.contains(&mhz)) {
            return Err("the clock is in MHz, from 0.001 to 100000".into());
        }
        if method.cycles == Some(0) {
            return Err("a call takes at least one cycle".into());
        }
        if let Some(bits) = method.master_bits
            && !(bits.is_power_of_two() && VALID_MASTER_BITS.contains(&bits))
        {
            return Err("a master has 8, 16, 32 and so on up to 1024 bits".into());
        }
        if method.cold && self.ways.iter().any(|way| way.batch() > 1 || instances(way) > 1) {
            let cause = "a cold call is the first of its process, so it has no batch and one PE";
            return Err(cause.into());
        }
        Ok(())
    }

    /// Tells which keys the timed requests have.
    pub(crate) fn keys(&self) -> Keys {
        if self.method.same_key { Keys::Same } else { Keys::Changing }
    }

    /// Counts the calls to time in batches of `batch`. They are always a whole number of batches.
    pub(crate) fn timed_calls(&self, batch: usize, is_simulated: bool) -> usize {
        let usual = if is_simulated {
            SIMULATED_CALLS
        } else if self.method.cold {
            COLD_CALLS
        } else {
            batch.saturating_mul(WARM_BATCHES).clamp(WARM_CALLS, MOST_CALLS)
        };
        self.method.samples.unwrap_or(usual).next_multiple_of(batch)
    }
}

/// Counts the instances that a benchmark uses in this way to call.
pub(crate) fn instances(way: &Calling) -> usize {
    way.instances.map_or(1, usize::from)
}
