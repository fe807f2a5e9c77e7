//! Projected throughput over batch sizes and PE counts, and where it passes the CPU.

use pqcha_results::Figure;
use pqcha_results::bench::ScalingPoint;

use crate::limits::Limits;

const PES: [usize; 5] = [1, 2, 4, 8, 16];

/// The batch sizes that every scaling has.
pub(crate) const BATCHES: [usize; 11] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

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

    /// The points of a [`BreakEven`](pqcha_results::bench::BreakEven) against `rate`.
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
            ops_per_s: Figure::modelled(pace.ops_per_s),
            bottleneck: pace.bottleneck,
            host_cores: Some(Figure::modelled(pace.host_cores)),
            cores: self.software_ns.map(|ns| Figure::modelled(pace.cores_saved(ns))),
        })
    }
}

fn ceiling((batch, limits): &(usize, Limits)) -> ScalingPoint {
    let (rate, bottleneck) = limits.ceiling();
    ScalingPoint {
        batch: *batch,
        pes: None,
        ops_per_s: Figure::modelled(rate),
        bottleneck,
        host_cores: None,
        cores: None,
    }
}
