//! Reads what the shared tasks of a setting have found: its area, its route, and the cycles of its calls.

use pqcha_results::bench::{Benchmark, Measurement};
use pqcha_results::sweep::{RoutedClock, Status};
use pqcha_results::synth::{Estimate, SynthResult};
use serde::de::DeserializeOwned;

use crate::stored::load_document;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::store::Store;

/// The place of the synthesis among the needs of a point. Each other need has timed one call.
pub(super) const SYNTHESIS_PLACE: usize = 1;

pub(super) struct SettingFigures {
    pub estimate: Estimate,
    pub routed: Option<RoutedClock>,
    /// Why the setting has no route, though the sweep has asked for one.
    pub not_routed: Option<String>,
    benchmarks: Vec<Benchmark>,
}

/// The measurement of one call in batches of one size, with the CPU that software ran on beside it.
pub(super) struct TimedCall<'a> {
    pub measurement: &'a Measurement,
    pub cpu: &'a str,
}

impl SettingFigures {
    /// Reads the results of the tasks that a point needs. `needs` are their outcomes.
    pub fn load(store: &Store, needs: &[Outcome]) -> Result<Self, Halt> {
        let synthesis: SynthResult = result_of(needs.get(SYNTHESIS_PLACE), store)?;
        let mut benchmarks = Vec::new();
        for (place, need) in needs.iter().enumerate() {
            if place != SYNTHESIS_PLACE {
                benchmarks.push(result_of(Some(need), store)?);
            }
        }
        Ok(Self {
            estimate: synthesis.estimate,
            routed: synthesis.route.as_ref().and_then(RoutedClock::of),
            not_routed: needs.get(SYNTHESIS_PLACE).and_then(|outcome| outcome.cause.clone()),
            benchmarks,
        })
    }

    /// Finds the first call that was timed in batches of `batch` and that `is_wanted`.
    pub fn timed(
        &self,
        batch: u32,
        is_wanted: impl Fn(&Measurement) -> bool,
    ) -> Result<TimedCall<'_>, Halt> {
        for benchmark in &self.benchmarks {
            let mut of_batch = benchmark.results.iter().filter(|call| call.batch == batch as usize);
            if let Some(measurement) = of_batch.find(|call| is_wanted(call)) {
                return Ok(TimedCall { measurement, cpu: &benchmark.host.cpu });
            }
        }
        Err(lacks("such batch"))
    }
}

/// Reads the result that the task with the outcome `need` has left.
fn result_of<T: DeserializeOwned>(need: Option<&Outcome>, store: &Store) -> Result<T, Halt> {
    let file = need.and_then(|outcome| outcome.file.as_ref()).ok_or(lacks("result file"))?;
    Ok(load_document(&store.path(file))?)
}

pub(super) fn lacks(what: &str) -> Halt {
    Outcome::because(Status::Failed, format!("the setting has no {what}")).into()
}
