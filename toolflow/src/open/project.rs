//! One point: a setting's cycles and area, on a card with some instances, a batch size and a clock.

use std::collections::BTreeMap;

use pqcha_bench::{Figure, Report, Source};
use serde::{Deserialize, Serialize};

use super::card::{Card, SLOTS};
use super::tools::read;
use crate::findings::{Area, Outcome, Projection, Status};
use crate::schedule::{Halt, Store};
use crate::synth::Estimate;

#[derive(Serialize, Deserialize)]
pub(super) struct Project {
    pub setting: String,
    pub parameters: BTreeMap<String, String>,
    pub card: Card,
    pub count: u32,
    pub batch: u32,
    pub mhz: u32,
    pub reserve: u32,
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
        let (run, sized): (Report, Estimate) = (read(&file(0)?)?, read(&file(1)?)?);
        let timed = run
            .results
            .iter()
            .find(|it| it.batch == self.batch as usize)
            .ok_or_else(|| lacks("such batch"))?;
        let (link, mhz, count) = (self.card.link(), f64::from(self.mhz), self.count as usize);
        let rate = timed.throughput_on(&link, mhz, count);
        let ((ops_per_s, bottleneck), cycles) =
            rate.zip(timed.cycles).ok_or_else(|| lacks("cycles"))?;

        let Estimate { lut, ff, dsp, bram36, logic_delay_ns } = sized;
        let area = Area { lut, ff, bram36, dsp, uram: None };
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
            ops_per_s,
            bottleneck,
            host_cores: timed.host_cores_on(&link, mhz, count),
            fits,
            reserve: self.reserve,
            software_ns: timed.software_ns,
            software: format!("{} on {}", timed.software, run.host.cpu),
        };
        Ok(Outcome { projection: Some(projection), ..outcome })
    }
}
