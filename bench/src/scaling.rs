//! Projected throughput over batch sizes and PE counts, and where it passes the CPU.

use serde::{Deserialize, Serialize};

use crate::projection::{Parts, modelled};
use crate::{Bottleneck, Figure};

/// As many PEs as a TaPaSCo design holds.
pub(crate) const MOST_PES: usize = 128;

const PES: [usize; 5] = [1, 2, 4, 8, 16];

/// The batch sizes that every scaling has.
pub(crate) const BATCHES: [usize; 11] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/// One operation of one scheme in warm, packed calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scaling {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// Whether a batch is one start.
    pub has_count: bool,
    /// What no number of PEs can pass, at each batch size.
    pub ceiling: Vec<ScalingPoint>,
    /// At each batch size and some numbers of PEs. There are none without cycles.
    pub points: Vec<ScalingPoint>,
    /// Absent if software has no equal of these calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_even: Option<BreakEven>,
}

/// The throughput at one batch size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScalingPoint {
    /// Calls in a batch.
    pub batch: usize,
    /// Instances. A ceiling has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pes: Option<usize>,
    /// Operations a second.
    pub ops_per_s: Figure,
    /// What limits them.
    pub bottleneck: Bottleneck,
}

/// Where the card passes the CPU. Each list begins with the smallest batch that does, and goes on to
/// larger ones that need fewer PEs. It is empty if none does. Without cycles it has only the point at
/// which the ceiling does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BreakEven {
    /// Against one core.
    pub one_core: Vec<ScalingPoint>,
    /// Against all of the host's cores.
    pub all_cores: Vec<ScalingPoint>,
}

fn point(batch: usize, pes: Option<usize>, (rate, bottleneck): (f64, Bottleneck)) -> ScalingPoint {
    ScalingPoint { batch, pes, ops_per_s: modelled(rate), bottleneck }
}

/// An operation's parts at each batch size, the smallest first.
pub(crate) struct Sizes(pub Vec<(usize, Parts)>);

impl Sizes {
    pub fn ceiling(&self) -> Vec<ScalingPoint> {
        self.0.iter().map(|(batch, parts)| point(*batch, None, parts.ceiling())).collect()
    }

    /// At the usual numbers of PEs, and at `more`.
    pub fn points(&self, more: impl Iterator<Item = usize>) -> Vec<ScalingPoint> {
        let counts: std::collections::BTreeSet<_> = more.chain(PES).collect();
        let row = |pes: usize| self.0.iter().filter_map(move |size| with(size, pes));
        counts.into_iter().flat_map(row).collect()
    }

    /// The points of a [`BreakEven`] against `rate`.
    pub fn passing(&self, rate: f64) -> Vec<ScalingPoint> {
        let mut front: Vec<ScalingPoint> = Vec::new();
        for size @ (batch, parts) in &self.0 {
            let ceiling = parts.computing.is_none().then(|| point(*batch, None, parts.ceiling()));
            let mut tried = (1..=MOST_PES).filter_map(|pes| with(size, pes)).chain(ceiling);
            let first = tried.find(|it| it.ops_per_s.value > rate);
            front.extend(first.filter(|it| front.last().is_none_or(|last| it.pes < last.pes)));
        }
        front
    }
}

fn with(&(batch, parts): &(usize, Parts), pes: usize) -> Option<ScalingPoint> {
    Some(point(batch, Some(pes), parts.throughput(pes, false)?))
}
