//! Projected throughput over batch sizes and PE counts, and where it passes the CPU.

use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::projection::modelled;
use crate::{Bottleneck, Figure};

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
    /// How many instances TaPaSCo can connect, by their masters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_pes: Option<usize>,
    /// The point that spares the host the most cores. It needs cycles, and an equal in software.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_saving: Option<ScalingPoint>,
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
    /// The cores that call the card.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_cores: Option<Figure>,
    /// The cores that software would need for the same, less those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cores: Option<Figure>,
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

/// An operation at each batch size.
pub(crate) struct Sizes {
    /// The smallest batch first.
    pub limits: Vec<(usize, Limits)>,
    /// What software takes for it, if that has an equal.
    pub software_ns: Option<f64>,
}

impl Sizes {
    pub fn ceiling(&self) -> Vec<ScalingPoint> {
        self.limits.iter().map(ceiling).collect()
    }

    /// At the usual numbers of PEs, and at `more`, as far as they can be connected.
    pub fn points(&self, more: impl Iterator<Item = usize>) -> Vec<ScalingPoint> {
        let counts: std::collections::BTreeSet<_> = more.chain(PES).collect();
        let row = |pes: usize| self.limits.iter().filter_map(move |size| self.point(size, pes));
        counts.into_iter().flat_map(row).collect()
    }

    /// The points of a [`BreakEven`] against `rate`.
    pub fn passing(&self, rate: f64) -> Vec<ScalingPoint> {
        let mut front: Vec<ScalingPoint> = Vec::new();
        for size @ (_, limits) in &self.limits {
            let without_cycles = limits.parts.computing.is_none().then(|| ceiling(size));
            let mut tried = self.with_each_count(size).chain(without_cycles);
            let first = tried.find(|point| point.ops_per_s.value > rate);
            front.extend(first.filter(|new| front.last().is_none_or(|last| new.pes < last.pes)));
        }
        front
    }

    pub fn best_saving(&self) -> Option<ScalingPoint> {
        let points = self.limits.iter().flat_map(|size| self.with_each_count(size));
        let savings = points.filter_map(|point| Some((point.cores?.value, point)));
        savings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    }

    fn with_each_count(&self, size: &(usize, Limits)) -> impl Iterator<Item = ScalingPoint> {
        (1..=size.1.most_pes).filter_map(move |pes| self.point(size, pes))
    }

    fn point(&self, (batch, limits): &(usize, Limits), pes: usize) -> Option<ScalingPoint> {
        let pace = limits.pace(pes, false).filter(|_| pes <= limits.most_pes)?;
        Some(ScalingPoint {
            batch: *batch,
            pes: Some(pes),
            ops_per_s: modelled(pace.ops_per_s),
            bottleneck: pace.bottleneck,
            host_cores: Some(modelled(pace.host_cores)),
            cores: self.software_ns.map(|ns| modelled(pace.cores_saved(ns))),
        })
    }
}

fn ceiling((batch, limits): &(usize, Limits)) -> ScalingPoint {
    let (rate, bottleneck) = limits.ceiling();
    ScalingPoint {
        batch: *batch,
        pes: None,
        ops_per_s: modelled(rate),
        bottleneck,
        host_cores: None,
        cores: None,
    }
}
