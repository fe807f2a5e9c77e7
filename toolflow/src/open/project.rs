//! One point: a setting's cycles and area, on a card with some instances, a batch size and a clock.

use std::collections::BTreeMap;

use pqcha_bench::{Figure, Report, Source};
use serde::{Deserialize, Serialize};

use super::card::Card;
use super::tools::read;
use crate::findings::{Area, Outcome, Projection, Status};
use crate::schedule::{Halt, Workplace};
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
    pub fn run(&self, workplace: &Workplace) -> Result<Outcome, Halt> {
        let lacks =
            |what: &str| Outcome::because(Status::Failed, format!("the setting has no {what}"));
        let file = |need: usize| {
            let file = workplace.needs.get(need).and_then(|it| it.file.as_ref());
            file.map(|it| workplace.store.path(it)).ok_or_else(|| Halt::from(lacks("result file")))
        };
        let (run, sized): (Report, Estimate) = (read(&file(0)?)?, read(&file(1)?)?);
        let timed = run
            .results
            .iter()
            .find(|it| it.batch == self.batch as usize)
            .ok_or_else(|| lacks("such batch"))?;
        let rate = timed.throughput_on(&self.card.link(), self.mhz.into(), self.count as usize);
        let ((ops_per_s, bottleneck), cycles) =
            rate.zip(timed.cycles).ok_or_else(|| lacks("cycles"))?;

        let Estimate { lut, ff, dsp, bram36, logic_delay_ns } = sized;
        let area = Area { lut, ff, bram36, dsp, uram: None };
        let (fits, period) = (self.card.fits(&area, self.reserve), 1000.0 / f64::from(self.mhz));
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
            fits,
            reserve: self.reserve,
            software_ns: timed.software_ns,
            software: format!("{} on {}", timed.software, run.host.cpu),
        };
        Ok(Outcome { projection: Some(projection), ..outcome })
    }
}
