//! A sweep's results, and their two forms for programs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pqcha_bench::Figure;
use pqcha_system::{FileError, csv_text};
use serde::Serialize;

use crate::findings::{
    Area, Attempt, Design, Implementation, Outcome, Projection, Status, Synthesis, Trial,
};
use crate::schedule::{Kind, Task};

pub struct Results {
    /// Every path below counts from here.
    pub(super) folder: PathBuf,
    pub(super) points: Vec<Point>,
    /// Something is working on the sweep right now.
    pub(super) is_under_way: bool,
}

/// How something ended, or where it stands.
#[derive(Serialize)]
pub(super) struct Standing {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub see: Option<String>,
}

impl From<&Outcome> for Standing {
    fn from(outcome: &Outcome) -> Self {
        Self { status: outcome.status, cause: outcome.cause.clone(), see: outcome.see.clone() }
    }
}

#[derive(Serialize)]
pub(super) struct Point {
    #[serde(flatten)]
    pub design: Design,
    #[serde(flatten)]
    pub standing: Standing,
    folder: String,
    #[serde(flatten)]
    pub built: Option<Implementation>,
    pub attempts: Vec<Attempt>,
    pub hls: Vec<Synthesis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<OnCard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projection: Option<Projection>,
}

#[derive(Serialize)]
pub(super) struct OnCard {
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(flatten)]
    pub trial: Option<Trial>,
}

impl Results {
    pub(super) fn gather(
        folder: &Path,
        tasks: &[Task],
        is_under_way: bool,
        standing: impl Fn(&Task) -> Result<Option<Outcome>, FileError>,
    ) -> Result<Self, FileError> {
        let (mut outcomes, mut trials) = (HashMap::new(), HashMap::new());
        for task in tasks {
            match (&task.kind, standing(task)?, task.needs.first()) {
                (Kind::Trial, Some(outcome), Some(point)) => drop(trials.insert(point, outcome)),
                (_, outcome, _) => outcomes.extend(outcome.map(|outcome| (&task.name, outcome))),
            }
        }
        let point = |task: &Task| {
            let (Kind::Point(design), outcome) = (&task.kind, outcomes.get(&task.name)?) else {
                return None;
            };
            let on_card = |it: &Outcome| OnCard { standing: it.into(), trial: it.trial.clone() };
            Some(Point {
                design: design.clone(),
                standing: outcome.into(),
                folder: task.name.clone(),
                built: outcome.implementation.clone(),
                attempts: outcome.attempts.clone(),
                hls: task
                    .needs
                    .iter()
                    .filter_map(|it| outcomes.get(it)?.synthesis.clone())
                    .collect(),
                card: trials.get(&task.name).map(on_card),
                projection: outcome.projection.clone(),
            })
        };
        let points = tasks.iter().filter_map(point).collect();
        Ok(Self { folder: folder.into(), points, is_under_way })
    }

    /// That of each point and of each test on a card.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        let cards = self.points.iter().filter_map(|point| point.card.as_ref());
        self.points.iter().map(|it| it.standing.status).chain(cards.map(|it| it.standing.status))
    }

    pub fn to_json(&self) -> String {
        let json = serde_json::json!({
            "schema": 1,
            "pqcha": env!("CARGO_PKG_VERSION"),
            "folder": self.folder.to_string_lossy(),
            "points": self.points,
        });
        format!("{json:#}\n")
    }

    /// One row for each point. A figure that is not known is empty.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (index, row) in self.points.iter().map(Point::cells).enumerate() {
            // Memory takes every write, and all rows are of one length.
            let _ = (index == 0).then(|| writer.write_record(row.iter().map(|cell| &cell.0)));
            let _ = writer.write_record(row.iter().map(|(_, value)| csv_cell(value)));
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }
}

/// A negative slack is a number, and no formula.
fn csv_cell(value: &str) -> String {
    if value.parse::<f64>().is_ok() { value.into() } else { csv_text(value) }
}

impl Point {
    fn cells(&self) -> Vec<(String, String)> {
        fn text(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let figure = |figure: Option<Figure>| text(figure.map(|figure| figure.value));
        let (built, card) = (self.built.as_ref(), self.card.as_ref().map(|card| &card.standing));
        let area = |prefix: &str, area: Option<Area>| {
            let figures = [
                ("lut", area.map(|it| it.lut)),
                ("ff", area.map(|it| it.ff)),
                ("bram36", area.map(|it| it.bram36)),
                ("dsp", area.map(|it| it.dsp)),
                ("uram", area.and_then(|it| it.uram)),
            ];
            figures.map(|(name, value)| (format!("{prefix}{name}"), figure(value)))
        };
        let named = |(name, value): (&str, String)| (name.to_owned(), value);
        if let Some(batch) = self.design.batch {
            let it = self.projection.as_ref();
            let before = [
                ("platform", self.design.platform.clone()),
                ("design", self.design.design.clone()),
                ("count", text(self.design.pes.first().map(|it| it.count))),
                ("batch", batch.to_string()),
                ("clock", self.design.clock.clone()),
                ("status", self.standing.status.to_string()),
                ("simulated_cycles", figure(it.map(|it| it.cycles))),
                ("modelled_ops_per_s", figure(it.map(|it| it.ops_per_s))),
                ("bottleneck", text(it.map(|it| it.bottleneck))),
                ("fits", text(it.map(|it| it.fits))),
                ("estimated_logic_delay_ns", figure(it.map(|it| it.logic_delay_ns))),
            ];
            let area = area("estimated_", it.map(|it| it.area)).into_iter().take(4);
            let cause = ("cause".into(), text(self.standing.cause.as_ref()));
            let busy = ("modelled_host_cores".into(), figure(it.and_then(|it| it.host_cores)));
            return before.into_iter().map(named).chain(area).chain([cause, busy]).collect();
        }
        let before = [
            ("platform", self.design.platform.clone()),
            ("design", self.design.design.clone()),
            ("clock", self.design.clock.clone()),
            ("status", self.standing.status.to_string()),
            ("mhz", text(built.map(|it| it.mhz))),
            ("wns_ns", figure(built.map(|it| it.wns_ns))),
            ("whs_ns", figure(built.map(|it| it.whs_ns))),
            ("wpws_ns", figure(built.map(|it| it.wpws_ns))),
        ];
        let after = [
            ("source", text(built.map(|it| it.wns_ns.source))),
            ("tool", text(built.map(|it| &it.tool))),
            ("card", text(card.map(|it| it.status))),
            ("bitstream", text(built.and_then(|it| it.bitstream.as_ref()).map(|it| it.display()))),
            ("cause", text(card.and_then(|it| it.cause.as_ref()).or(self.standing.cause.as_ref()))),
        ];
        (before.into_iter().map(named))
            .chain(area("", built.map(|it| it.area)))
            .chain(area("total_", built.map(|it| it.total_area)))
            .chain(after.map(named))
            .collect()
    }
}
