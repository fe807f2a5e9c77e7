//! The result of `pqcha sweep`.
//!
//! | Module | Job |
//! |---|---|
//! | this one, `findings` | The document and its points, and what the flows find out about a point |
//! | `budget` | The most area that a design may take |
//! | `ranking`, `builds` | The best points of the `open` flow; those of `tapasco` beside the paper's |
//! | `answer` | Which design to build |
//! | `routes`, `tables`, `csv`, `summary`, `text` | Showing a sweep |
//!
//! The folder uses boards, routes, the published figures, and the bottleneck of a benchmark.

mod answer;
mod budget;
mod builds;
mod csv;
mod findings;
mod ranking;
mod routes;
mod summary;
mod tables;
mod text;

use std::fmt;

pub use answer::{Answer, Choice};
pub use budget::Budget;
pub use builds::{Build, BuildFigures};
pub use findings::{
    Attempt, CardTimes, Implementation, MixedCall, Projection, RoutedClock, Synthesis, Trial,
};
pub use ranking::{Candidate, Ranking};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Area, Document, TitledTable};

/// The results of a sweep so far. It displays as its answer and short tables for a terminal.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct SweepResult {
    /// The version of pqcha that gathered the results.
    pub pqcha: String,
    /// The sweep's folder, from which every path in the points counts.
    pub folder: String,
    /// The most area that the PEs of a design may take, if the sweep file sets a limit.
    pub budget: Option<Budget>,
    /// Every point, finished or not.
    pub points: Vec<Point>,
    /// Whether something is working on the sweep at this moment. No file records it.
    #[serde(skip)]
    pub is_under_way: bool,
}

/// The answers are written for scripts, and are worked out from the points again on reading.
impl Serialize for SweepResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            answers: Vec<Answer<'a>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            budget: Option<Budget>,
            pqcha: &'a str,
            folder: &'a str,
            points: &'a [Point],
        }
        let Self { pqcha, folder, budget, points, is_under_way: _ } = self;
        let answers = self.answers();
        Written { answers, budget: *budget, pqcha, folder, points }.serialize(serializer)
    }
}

impl Document for SweepResult {
    const KIND: &'static str = "sweep";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        tables::all(self)
    }
}

impl SweepResult {
    /// Tells whether the points are of the `open` flow, which projects them and builds nothing.
    pub fn is_projected(&self) -> bool {
        self.points.iter().any(|point| point.design.batch.is_some())
    }

    /// Tells whether `point` is within the budget. Returns `None` without a budget or without an area.
    pub fn is_within_budget(&self, point: &Point) -> Option<bool> {
        Some(self.budget?.holds(&point.area_of_pes()?))
    }

    /// Lists the status of each point, and of each test on a card.
    pub fn statuses(&self) -> impl Iterator<Item = Status> {
        let of_points = self.points.iter().map(|point| point.standing.status);
        let card_tests = self.points.iter().filter_map(|point| point.card.as_ref());
        of_points.chain(card_tests.map(|test| test.standing.status))
    }
}

/// One design on one board, with all that is known about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// What the point builds.
    #[serde(flatten)]
    pub design: Design,
    /// How the point ended, or where it stands.
    #[serde(flatten)]
    pub standing: Standing,
    /// The folder with the point's logs and reports.
    pub folder: String,
    /// The routed design, once there is one.
    #[serde(flatten, deserialize_with = "implementation_if_any")]
    pub built: Option<Implementation>,
    /// Each clock that the point has tried.
    pub attempts: Vec<Attempt>,
    /// The point's kernels after HLS.
    pub hls: Vec<Synthesis>,
    /// The test on a card, if the sweep has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<CardTest>,
    /// What the `open` flow projects for the point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projection: Option<Projection>,
}

impl Point {
    /// Returns the area of all PEs of the design, which is what a budget covers.
    pub fn area_of_pes(&self) -> Option<Area> {
        match &self.projection {
            Some(projection) => Some(projection.area_of(self.design.pes.first()?.count)),
            None => Some(self.built.as_ref()?.area),
        }
    }
}

/// Reads an implementation from a point's own keys. Left to itself, serde would take a damaged
/// implementation for none, and the point would lose its figures without a word.
fn implementation_if_any<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Implementation>, D::Error> {
    let keys = serde_json::Map::deserialize(deserializer)?;
    if !keys.contains_key("mhz") && !keys.contains_key("area") {
        return Ok(None);
    }
    serde_json::from_value(Value::Object(keys)).map(Some).map_err(D::Error::custom)
}

/// What a point builds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// TaPaSCo's name for the board.
    pub platform: String,
    /// The design's name for people, such as `sha3 x2 + ring x1`.
    pub design: String,
    /// The PEs of the design.
    pub pes: Vec<Instances>,
    /// The clock in MHz as the sweep file asks for it: `250`, or `100..450` for a search.
    pub clock: String,
    /// The number of calls in a batch. Only a point of the `open` flow has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<u32>,
}

/// The instances of one PE in a design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instances {
    /// The PE's name.
    pub name: String,
    /// The PE's id in TaPaSCo.
    pub id: u32,
    /// The number of instances.
    pub count: u32,
}

/// The test of a point's bitstream on a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardTest {
    /// How the test ended, or where it stands.
    #[serde(flatten)]
    pub standing: Standing,
    /// What the test found, once it has run.
    #[serde(flatten)]
    pub trial: Option<Trial>,
}

/// How a step of a sweep ended, or where it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The state of the step.
    pub status: Status,
    /// Why the step is not `ok`, or a caveat if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The log or report that tells more, with `:line` where a line matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub see: Option<String>,
}

/// The state of a step of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing is working on the step.
    Pending,
    /// The step waits in Slurm's queue.
    Queued,
    /// A process is working on the step.
    Running,
    /// The step has succeeded.
    Ok,
    /// The design misses timing.
    Timing,
    /// The design gives wrong answers.
    Wrong,
    /// A tool has failed.
    Failed,
    /// A tool was ended for taking too long.
    Timeout,
}

impl Status {
    /// Tells whether the step has ended, well or badly.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Queued | Self::Running)
    }

    /// Tells whether a tool, and perhaps not the design, is to blame, so that another try may end
    /// otherwise.
    pub fn is_mishap(self) -> bool {
        matches!(self, Self::Failed | Self::Timeout)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
