//! The result of `pqcha compare`: the figures and verdicts of several designs, side by side.
//!
//! This file has the document and its parts, `tables` lays it out, and `text` says what it has found.
//! The crate `pqcha-report` computes it. The folder uses the indicators, and no other kind of result.

mod tables;
mod text;

use serde::{Deserialize, Serialize};
pub use tables::written;
pub use text::ComparisonText;

use crate::indicators::{Better, Comparable, Indicators, Verdict};
use crate::{CoreIdentity, Document, Figure, TitledTable};

/// Designs side by side. Each is held against the first, and each list with an entry for every design
/// is in their order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The designs. There are at least two.
    pub designs: Vec<ComparedDesign>,
    /// One row for each figure that any design has.
    pub figures: Vec<FigureRow>,
    /// One row for each verdict that any design has.
    pub verdicts: Vec<VerdictRow>,
    /// The designs by their time, their area and the product of both, for each scheme.
    pub rankings: Vec<Ranking>,
    /// The percentage by which a figure may get worse, if the user has set one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fail_over: Option<f64>,
    /// What has got worse beyond `fail_over`, or has gone missing. Without `fail_over` it is empty.
    pub regressions: Vec<Regression>,
    /// A sentence for each reason why the results may not be comparable.
    pub warnings: Vec<String>,
}

impl Document for Comparison {
    const KIND: &'static str = "compare";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        tables::all(self)
    }
}

/// A comparison is not compared in its turn.
impl Comparable for Comparison {
    fn indicators(&self) -> Indicators {
        Indicators::default()
    }
}

/// One design, with the results that are known of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparedDesign {
    /// The design's name. No other design of the comparison has it.
    pub name: String,
    /// The files or folders, as the user has named them.
    pub files: Vec<String>,
    /// The cores that the results are of, as far as they say.
    pub cores: Vec<CoreIdentity>,
}

/// One figure of every design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureRow {
    /// The kind of result that the figure is from.
    pub result: String,
    /// What the figure is about. It is empty for the core as a whole.
    pub subject: String,
    /// What is counted, with its unit.
    pub quantity: String,
    /// Which way is an improvement.
    pub better: Better,
    /// The figure of each design that has it.
    pub values: Vec<Option<Figure>>,
    /// The change from the first design to each that has the figure too. The first has none.
    pub changes: Vec<Option<Change>>,
}

impl FigureRow {
    /// Names the figure, such as `ml-kem-768 encaps: cycles`.
    pub fn title(&self) -> String {
        if self.subject.is_empty() {
            return self.quantity.clone();
        }
        format!("{}: {}", self.subject, self.quantity)
    }
}

/// How a figure differs from that of the first design.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The difference, in percent of the first design's figure. A change from 0 has none.
    pub percent: Option<f64>,
    /// What to make of it.
    pub trend: Trend,
}

/// What to make of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trend {
    /// The figures are equal.
    Same,
    /// The figures are times of a host, and differ by no more than such times vary.
    WithinNoise,
    /// The figure has improved.
    Better,
    /// The figure has got worse.
    Worse,
    /// The figures differ, but neither way is better, or they were not taken alike.
    NotJudged,
}

/// One verdict of every design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerdictRow {
    /// The kind of result that the verdict is from.
    pub result: String,
    /// What was judged.
    pub subject: String,
    /// The verdict of each design that has one.
    pub values: Vec<Option<Verdict>>,
}

/// The designs in the order of their merit for one scheme.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// The calls whose times are added up, in words. It is empty if only areas are known.
    pub calls: String,
    /// The designs: the best product first, or else the shortest time, or else the smallest area.
    pub places: Vec<Place>,
}

/// One design in a [`Ranking`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The design's name.
    pub design: String,
    /// Whether the design has failed a known-answer test, and so gets no rank.
    pub has_failed: bool,
    /// The clock that the time holds for, if it is computed from cycles.
    pub mhz: Option<f64>,
    /// The time of the calls together, in microseconds.
    pub time_us: Option<Ranked>,
    /// The LUTs.
    pub lut: Option<Ranked>,
    /// The DSP slices, which the product leaves out.
    pub dsp: Option<Figure>,
    /// The block RAM, which the product leaves out.
    pub bram36: Option<Figure>,
    /// The LUTs times the time in milliseconds.
    pub lut_ms: Option<Ranked>,
}

/// A figure with its rank among the designs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    /// The figure.
    #[serde(flatten)]
    pub figure: Figure,
    /// It is 1 for the least figure. Equal figures share a rank.
    pub rank: Option<usize>,
}

/// One reason for `--fail-over` to fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regression {
    /// The name of the design that is worse than the first.
    pub design: String,
    /// What has got worse, in words.
    pub message: String,
}
