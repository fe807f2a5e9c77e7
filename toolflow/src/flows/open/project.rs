//! One point: a setting's cycles and area, on a card with some instances, a batch size and a clock.

use std::collections::BTreeMap;

use pqcha_bench::{link, throughput_on};
use pqcha_results::bench::Benchmark;
use pqcha_results::sweep::{Projection, Status};
use pqcha_results::synth::{Estimate, SynthResult};
use pqcha_results::{Board, Figure, SLOTS, Source};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::tools::read;
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Halt, Store};

#[derive(Serialize, Deserialize)]
pub(super) struct Project {
    pub setting: String,
    pub parameters: BTreeMap<String, String>,
    #[serde(serialize_with = "write_board", deserialize_with = "read_board")]
    pub card: &'static Board,
    pub count: u32,
    pub batch: u32,
    pub mhz: u32,
    pub reserve: u32,
}

/// Writes the board's name with a capital, as in `Vc709`. A point's folder is named by a digest of its
/// recipe, so another spelling would leave the stored points behind.
fn write_board<S: Serializer>(board: &Board, serializer: S) -> Result<S::Ok, S::Error> {
    let (first, rest) = board.name.split_at(1);
    serializer.serialize_str(&(first.to_uppercase() + rest))
}

fn read_board<'de, D: Deserializer<'de>>(deserializer: D) -> Result<&'static Board, D::Error> {
    let name = String::deserialize(deserializer)?;
    Board::named(&name).ok_or_else(|| D::Error::custom(format!("unknown board `{name}`")))
}

impl Project {
    /// `needs` are the outcomes of the setting's simulation and synthesis.
    pub fn run(&self, store: &Store, needs: &[Outcome]) -> Result<Outcome, Halt> {
        let lacks =
            |what: &str| Outcome::because(Status::Failed, format!("the setting has no {what}"));
        let file = |need: usize| {
            let file = needs.get(need).and_then(|it| it.file.as_ref());
            file.map(|it| store.path(it)).ok_or_else(|| Halt::from(lacks("result file")))
        };
        let (run, sized): (Benchmark, SynthResult) = (read(&file(0)?)?, read(&file(1)?)?);
        let timed = run
            .results
            .iter()
            .find(|it| it.batch == self.batch as usize)
            .ok_or_else(|| lacks("such batch"))?;
        let mhz = f64::from(self.mhz);
        let rate = throughput_on(timed, &link::built_in(self.card), mhz, self.count as usize);
        let (throughput, cycles) = rate.zip(timed.cycles).ok_or_else(|| lacks("cycles"))?;

        let Estimate { area, logic_delay_ns } = sized.estimate;
        let connected = timed.memory.map_or(SLOTS, |memory| memory.most_pes() as u32);
        let fits = self.card.fits(&area, self.reserve).min(connected);
        let period = 1000.0 / mhz;
        let outcome = if logic_delay_ns.value > period {
            let cause = format!(
                "the logic alone takes {} ns, and a cycle has {period:.3}",
                logic_delay_ns.value
            );
            Outcome::because(Status::Timing, cause)
        } else {
            Outcome::new(Status::Ok)
        };
        let projection = Projection {
            setting: self.setting.clone(),
            parameters: self.parameters.clone(),
            scheme: timed.scheme.clone(),
            op: timed.op.clone(),
            mhz: self.mhz,
            area,
            logic_delay_ns,
            cycles: Figure::single(cycles.mean(), Source::Simulated),
            ops_per_s: throughput.ops_per_s,
            bottleneck: throughput.bottleneck,
            host_cores: Some(throughput.host_cores),
            fits,
            reserve: self.reserve,
            software_ns: timed.software_ns,
            software: format!("{} on {}", timed.software, run.host.cpu),
        };
        Ok(Outcome { projection: Some(projection), ..outcome })
    }
}
