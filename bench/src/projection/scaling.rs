//! Projects the throughput of packed calls over batch sizes and numbers of PEs, and finds where it
//! passes the CPU.

use std::collections::BTreeSet;

use pqcha_results::Figure;
use pqcha_results::bench::ScalingPoint;
use pqcha_runtime::Transfer;

use super::limits::Limits;

/// The numbers of PEs that every scaling has.
const USUAL_PES: [usize; 5] = [1, 2, 4, 8, 16];

/// The batch sizes that a scaling has, besides those that were timed.
pub(crate) const USUAL_BATCHES: [usize; 11] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/// The limits of an operation at one batch size.
pub(crate) struct BatchLimits {
    pub batch: usize,
    pub limits: Limits,
}

impl BatchLimits {
    fn ceiling(&self) -> ScalingPoint {
        let ceiling = self.limits.ceiling();
        ScalingPoint {
            batch: self.batch,
            pes: None,
            ops_per_s: Figure::modelled(ceiling.ops_per_s),
            bottleneck: ceiling.bottleneck,
            host_cores: None,
            cpu_cores_saved: None,
        }
    }
}

/// An operation at each batch size.
pub(crate) struct BatchSizes {
    /// The limits at each size, the smallest batch first.
    pub sizes: Vec<BatchLimits>,
    /// The time of the operation in software, if software does the same work as the PE.
    pub software_ns: Option<f64>,
}

impl BatchSizes {
    /// Lists the ceiling at each batch size.
    pub fn ceiling(&self) -> Vec<ScalingPoint> {
        self.sizes.iter().map(BatchLimits::ceiling).collect()
    }

    /// Lists the points at the usual numbers of PEs and at `timed_pes`, as far as so many can be
    /// connected.
    pub fn points(&self, timed_pes: impl Iterator<Item = usize>) -> Vec<ScalingPoint> {
        let counts: BTreeSet<usize> = timed_pes.chain(USUAL_PES).collect();
        let mut points = Vec::new();
        for pes in counts {
            points.extend(self.sizes.iter().filter_map(|size| self.point(size, pes)));
        }
        points
    }

    /// Lists the smallest batch that passes `cpu_ops_per_s`, and each larger one that does so with
    /// fewer PEs. This is one list of a [`BreakEven`](pqcha_results::bench::BreakEven).
    pub fn break_even(&self, cpu_ops_per_s: f64) -> Vec<ScalingPoint> {
        let mut points: Vec<ScalingPoint> = Vec::new();
        for size in &self.sizes {
            let Some(point) = self.fewest_pes_above(size, cpu_ops_per_s) else { continue };
            if points.last().is_none_or(|smaller_batch| point.pes < smaller_batch.pes) {
                points.push(point);
            }
        }
        points
    }

    /// Finds the point that spares the host the most cores. Of equal ones it has the fewest PEs.
    pub fn best_saving(&self) -> Option<ScalingPoint> {
        let points = self.sizes.iter().flat_map(|size| self.at_every_pe_count(size));
        let savings = points.filter_map(|point| Some((point.cpu_cores_saved?.value, point)));
        let (_, best) = savings.min_by(|(a, _), (b, _)| b.total_cmp(a))?;
        Some(best)
    }

    /// Finds the point with the fewest PEs that passes `ops_per_s`. Without cycles, only the ceiling can.
    fn fewest_pes_above(&self, size: &BatchLimits, ops_per_s: f64) -> Option<ScalingPoint> {
        let passes = |point: &ScalingPoint| point.ops_per_s.value > ops_per_s;
        if size.limits.times.compute_ns.is_none() {
            return Some(size.ceiling()).filter(passes);
        }
        self.at_every_pe_count(size).find(passes)
    }

    fn at_every_pe_count(&self, size: &BatchLimits) -> impl Iterator<Item = ScalingPoint> {
        (1..=size.limits.most_pes).filter_map(move |pes| self.point(size, pes))
    }

    /// Returns `None` if the cycles are not known, or if so many PEs cannot be connected.
    fn point(&self, size: &BatchLimits, pes: usize) -> Option<ScalingPoint> {
        if pes > size.limits.most_pes {
            return None;
        }
        let throughput = size.limits.throughput(pes, Transfer::Packed)?;
        Some(ScalingPoint {
            batch: size.batch,
            pes: Some(pes),
            ops_per_s: throughput.ops_per_s,
            bottleneck: throughput.bottleneck,
            host_cores: Some(throughput.host_cores),
            cpu_cores_saved: self.software_ns.map(|ns| throughput.cores_saved(ns)),
        })
    }
}
