//! The task of one point. It takes a setting's cycles and area, and asks the link model what they give
//! on a board, with some instances, a batch size and a clock.

use std::collections::BTreeMap;

use pqcha_bench::{MixModel, Throughput, link};
use pqcha_results::bench::Measurement;
use pqcha_results::sweep::{Budget, Design, Instances, MixedCall, Projection, Status};
use pqcha_results::{Board, Figure, Source};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::figures::{SettingFigures, TimedCall, lacks};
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
    /// The calls to project. It is empty if the point's needs have timed only the one call that it has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mix: Vec<MixPart>,
}

/// A call, and how often it comes relative to the others.
#[derive(Serialize, Deserialize)]
pub(super) struct MixPart {
    pub scheme: String,
    pub op: String,
    pub weight: f64,
}

/// A call of a point with its measurement.
struct Call<'a> {
    weight: f64,
    /// The call's part of all operations.
    share: f64,
    timed: TimedCall<'a>,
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
    /// Describes the point, whose core has this `name` and `id`.
    pub fn design(&self, name: &str, id: u32) -> Design {
        let Self { setting, count, batch, .. } = self;
        Design {
            platform: self.board.platform.into(),
            design: format!("{setting} x{count}, batch {batch}"),
            pes: vec![Instances { name: name.into(), id, count: *count }],
            clock: self.mhz.to_string(),
            batch: Some(*batch),
        }
    }

    /// Projects the point. `needs` are the outcomes of the setting's simulations and of its synthesis.
    pub fn run(&self, store: &Store, needs: &[Outcome]) -> Result<Outcome, Halt> {
        self.outcome(&SettingFigures::load(store, needs)?)
    }

    /// Gives the point the fewest instances with which it is as fast as it can be on its board within
    /// `budget`, and projects it. If not even one instance is within the budget, the point has one.
    pub fn fill(
        &mut self,
        budget: &Budget,
        store: &Store,
        needs: &[Outcome],
    ) -> Result<Outcome, Halt> {
        let figures = SettingFigures::load(store, needs)?;
        let model = self.model(&self.calls(&figures)?)?;
        let most = budget.room_for(&figures.estimate.area).min(self.fits(&figures, &model));
        let rate = |count: u32| model.throughput(count as usize).map(|found| found.ops_per_s.value);
        self.count = (1..=most).find(|&count| rate(count) >= rate(most)).unwrap_or(1);
        self.outcome(&figures)
    }

    fn outcome(&self, figures: &SettingFigures) -> Result<Outcome, Halt> {
        let projection = self.projection(figures)?;
        let verdict = self.timing_verdict(projection.logic_delay_ns.value);
        Ok(Outcome { projection: Some(projection), ..verdict })
    }

    fn calls<'a>(&self, figures: &'a SettingFigures) -> Result<Vec<Call<'a>>, Halt> {
        if self.mix.is_empty() {
            let timed = figures.timed(self.batch, |_| true)?;
            return Ok(vec![Call { weight: 1.0, share: 1.0, timed }]);
        }
        let total_weight: f64 = self.mix.iter().map(|part| part.weight).sum();
        let mut calls = Vec::new();
        for MixPart { scheme, op, weight } in &self.mix {
            let timed =
                figures.timed(self.batch, |call| call.scheme == *scheme && call.op == *op)?;
            calls.push(Call { weight: *weight, share: weight / total_weight, timed });
        }
        Ok(calls)
    }

    fn model(&self, calls: &[Call<'_>]) -> Result<MixModel, Halt> {
        let shares: Vec<_> =
            calls.iter().map(|call| (call.share, call.timed.measurement)).collect();
        MixModel::new(&shares, &link::built_in(self.board), self.mhz.into()).ok_or(lacks("cycles"))
    }

    /// Counts the instances that the board has room for, and whose masters TaPaSCo can connect.
    fn fits(&self, figures: &SettingFigures, model: &MixModel) -> u32 {
        self.board.fits(&figures.estimate.area, self.reserve).min(model.most_pes() as u32)
    }

    fn projection(&self, figures: &SettingFigures) -> Result<Projection, Halt> {
        let calls = self.calls(figures)?;
        let model = self.model(&calls)?;
        let throughput = model.throughput(self.count as usize).ok_or(lacks("cycles"))?;
        let mean = |part: fn(&Measurement) -> f64| -> f64 {
            calls.iter().map(|call| call.share * part(call.timed.measurement)).sum()
        };

        let first = &calls.first().ok_or(lacks("call"))?.timed;
        let mut op = first.measurement.op.clone();
        let mut software_ns = first.measurement.software_ns;
        let mut mix = Vec::new();
        if calls.len() > 1 {
            op = "mix".into();
            software_ns = Figure::single(mean(|call| call.software_ns.value), software_ns.source);
            for call in &calls {
                mix.push(self.mixed_call(call, &throughput)?);
            }
        }
        let libraries = distinct_names(&calls, |call| &call.software).join(" and ");
        Ok(Projection {
            setting: self.setting.clone(),
            parameters: self.parameters.clone(),
            scheme: distinct_names(&calls, |call| &call.scheme).join("+"),
            op,
            mix,
            mhz: self.mhz,
            area: figures.estimate.area,
            logic_delay_ns: figures.estimate.logic_delay_ns,
            routed: figures.routed.clone(),
            not_routed: figures.not_routed.clone(),
            cycles: Figure::single(mean(mean_cycles), Source::Simulated),
            ops_per_s: throughput.ops_per_s,
            bottleneck: throughput.bottleneck,
            host_cores: Some(throughput.host_cores),
            fits: self.fits(figures, &model),
            reserve: self.reserve,
            software_ns,
            software: format!("{libraries} on {}", first.cpu),
            disturbed: calls.iter().any(|call| call.timed.measurement.disturbed),
        })
    }

    fn mixed_call(&self, call: &Call<'_>, of_mix: &Throughput) -> Result<MixedCall, Halt> {
        let timed = call.timed.measurement;
        let link = link::built_in(self.board);
        let model = MixModel::new(&[(1.0, timed)], &link, self.mhz.into());
        let alone = model.and_then(|model| model.throughput(self.count as usize));
        Ok(MixedCall {
            scheme: timed.scheme.clone(),
            op: timed.op.clone(),
            weight: call.weight,
            cycles: Figure::single(mean_cycles(timed), Source::Simulated),
            ops_per_s: Figure::modelled(call.share * of_mix.ops_per_s.value),
            alone_ops_per_s: alone.ok_or(lacks("cycles"))?.ops_per_s,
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
        let needs = outcomes_of_needs(task, store)?;
        let possible = self.run(store, &needs).ok()?.projection?;
        let promises_too_much = possible.ops_per_s.value < SAME_RATE * promised.ops_per_s.value;
        promises_too_much.then(|| "some points promise more than the path to memory carries".into())
    }
}

/// Reads the outcomes of the tasks that `task` needs, if all have one.
pub(super) fn outcomes_of_needs(task: &Task, store: &Store) -> Option<Vec<Outcome>> {
    task.needs.iter().map(|name| store.outcome(name).ok().flatten()).collect()
}

/// Returns the mean cycles of a call that the link model has accepted, and that therefore has them.
fn mean_cycles(timed: &Measurement) -> f64 {
    timed.cycles.map_or(0.0, |cycles| cycles.mean())
}

/// Lists the `name` of each of `calls`, each once.
fn distinct_names<'a>(calls: &[Call<'a>], name: fn(&Measurement) -> &String) -> Vec<&'a str> {
    let mut names = Vec::new();
    for call in calls {
        let name = name(call.timed.measurement).as_str();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
