//! The task of one point. It takes a setting's cycles and area, and asks the link model what they give
//! on a board, with some instances, a batch size and a clock.

use std::collections::BTreeMap;

use pqcha_bench::{link, throughput_on};
use pqcha_results::bench::{Benchmark, Measurement};
use pqcha_results::sweep::{Projection, Status};
use pqcha_results::synth::{Estimate, SynthResult};
use pqcha_results::{Board, Figure, SLOTS, Source};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::stored::load_document;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::store::Store;
use crate::sweep::task::Task;

/// Two rates count as equal above this ratio. A number that has been through JSON may differ in its
/// last digit.
const SAME_RATE: f64 = 0.999;

/// A point's folder is named by a digest of this recipe. So a change to the names, the order or the
/// spelling of what is stored would leave the stored points behind.
#[derive(Serialize, Deserialize)]
pub(super) struct Project {
    /// The core's name and its parameters, as a table shows them.
    pub setting: String,
    pub parameters: BTreeMap<String, String>,
    #[serde(rename = "card", serialize_with = "write_board", deserialize_with = "read_board")]
    pub board: &'static Board,
    /// The number of instances.
    pub count: u32,
    pub batch: u32,
    pub mhz: u32,
    /// The percentage of each resource that is left to TaPaSCo and to the router.
    pub reserve: u32,
}

/// Writes the board's name with a capital, as in `Vc709`.
fn write_board<S: Serializer>(board: &Board, serializer: S) -> Result<S::Ok, S::Error> {
    let (first, rest) = board.name.split_at(1);
    serializer.serialize_str(&(first.to_uppercase() + rest))
}

fn read_board<'de, D: Deserializer<'de>>(deserializer: D) -> Result<&'static Board, D::Error> {
    let name = String::deserialize(deserializer)?;
    Board::named(&name).ok_or_else(|| D::Error::custom(format!("unknown board `{name}`")))
}

impl Project {
    /// Projects the point. `needs` are the outcomes of the setting's simulation and of its synthesis.
    pub fn run(&self, store: &Store, needs: &[Outcome]) -> Result<Outcome, Halt> {
        let benchmark: Benchmark = result_of(needs.first(), store)?;
        let synthesis: SynthResult = result_of(needs.get(1), store)?;
        let projection = self.projection(&benchmark, synthesis.estimate)?;
        let verdict = self.timing_verdict(projection.logic_delay_ns.value);
        Ok(Outcome { projection: Some(projection), ..verdict })
    }

    fn projection(&self, benchmark: &Benchmark, estimate: Estimate) -> Result<Projection, Halt> {
        let has_our_batch = |timed: &&Measurement| timed.batch == self.batch as usize;
        let timed = benchmark.results.iter().find(has_our_batch).ok_or(lacks("such batch"))?;
        let cycles = timed.cycles.ok_or(lacks("cycles"))?;
        let link = link::built_in(self.board);
        let throughput = throughput_on(timed, &link, self.mhz.into(), self.count as usize)
            .ok_or(lacks("cycles"))?;

        let most_by_area = self.board.fits(&estimate.area, self.reserve);
        let most_by_masters = timed.memory.map_or(SLOTS, |memory| memory.most_pes() as u32);
        Ok(Projection {
            setting: self.setting.clone(),
            parameters: self.parameters.clone(),
            scheme: timed.scheme.clone(),
            op: timed.op.clone(),
            mhz: self.mhz,
            area: estimate.area,
            logic_delay_ns: estimate.logic_delay_ns,
            cycles: Figure::single(cycles.mean(), Source::Simulated),
            ops_per_s: throughput.ops_per_s,
            bottleneck: throughput.bottleneck,
            host_cores: Some(throughput.host_cores),
            fits: most_by_area.min(most_by_masters),
            reserve: self.reserve,
            software_ns: timed.software_ns,
            software: format!("{} on {}", timed.software, benchmark.host.cpu),
        })
    }

    /// Fails the point if its logic is too slow for its clock even without routing.
    fn timing_verdict(&self, logic_delay_ns: f64) -> Outcome {
        let period_ns = 1000.0 / f64::from(self.mhz);
        if logic_delay_ns > period_ns {
            let cause = format!(
                "the logic alone takes {logic_delay_ns} ns, and a cycle has {period_ns:.3}"
            );
            return Outcome::because(Status::Timing, cause);
        }
        Outcome::new(Status::Ok)
    }

    /// Says why the `stored` outcome of `task` must be made again. A projection without `host_cores`
    /// comes from a link model that did not know the limit of the path to memory.
    pub fn why_outdated(&self, task: &Task, stored: &Outcome, store: &Store) -> Option<String> {
        let promised = stored.projection.as_ref()?;
        if promised.host_cores.is_some() {
            return None;
        }
        let mut needs = Vec::new();
        for name in &task.needs {
            needs.push(store.outcome(name).ok().flatten()?);
        }
        let possible = self.run(store, &needs).ok()?.projection?;
        let promises_too_much = possible.ops_per_s.value < SAME_RATE * promised.ops_per_s.value;
        promises_too_much.then(|| "some points promise more than the path to memory carries".into())
    }
}

/// Reads the result that the task with the outcome `need` has left.
fn result_of<T: DeserializeOwned>(need: Option<&Outcome>, store: &Store) -> Result<T, Halt> {
    let file = need.and_then(|outcome| outcome.file.as_ref()).ok_or(lacks("result file"))?;
    Ok(load_document(&store.path(file))?)
}

fn lacks(what: &str) -> Halt {
    Outcome::because(Status::Failed, format!("the setting has no {what}")).into()
}
