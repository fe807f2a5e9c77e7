//! Ranks the points of the `open` flow by area and throughput, and picks the one to build.

use super::{Point, Projection, Status, SweepResult};
use crate::published::designs::{self, PublishedDesign};

/// The smallest design that reaches this share of the best throughput is recommended.
const NEARLY_THE_BEST: f64 = 0.95;

/// A point that has passed its vectors, may meet its clock, and fits its board.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The point.
    pub point: &'a Point,
    /// The point's projection.
    pub projection: &'a Projection,
    /// The number of instances that the point has.
    pub count: u32,
}

impl<'a> Candidate<'a> {
    pub(super) fn of(point: &'a Point) -> Option<Self> {
        let projection = point.projection.as_ref()?;
        let count = point.design.pes.first()?.count;
        if point.standing.status != Status::Ok || count > projection.fits {
            return None;
        }
        Some(Self { point, projection, count })
    }

    /// Counts the LUTs of all instances.
    pub fn luts(&self) -> f64 {
        f64::from(self.count) * self.projection.area.lut.value
    }

    /// Returns the throughput of all instances.
    pub fn ops_per_s(&self) -> f64 {
        self.projection.ops_per_s.value
    }

    /// Tells whether both are for one board at one clock. A higher assumed clock would always win, so
    /// different clocks are never ranked together.
    fn competes_with(&self, other: &Self) -> bool {
        self.point.design.platform == other.point.design.platform
            && self.projection.mhz == other.projection.mhz
    }
}

/// The candidates for one board at one clock.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking<'a> {
    /// Every candidate, the smallest first.
    pub all: Vec<Candidate<'a>>,
    /// The Pareto front: the candidates that no smaller design matches, the smallest first.
    pub front: Vec<Candidate<'a>>,
    /// The smallest candidate within 5% of the best throughput.
    pub recommended: Candidate<'a>,
}

impl<'a> Ranking<'a> {
    fn among(mut all: Vec<Candidate<'a>>) -> Option<Self> {
        all.sort_by(|a, b| {
            let faster_first = b.ops_per_s().total_cmp(&a.ops_per_s());
            a.luts().total_cmp(&b.luts()).then(faster_first)
        });
        let mut front: Vec<Candidate<'_>> = Vec::new();
        for &candidate in &all {
            if front.last().is_none_or(|smaller| candidate.ops_per_s() > smaller.ops_per_s()) {
                front.push(candidate);
            }
        }
        let enough = NEARLY_THE_BEST * front.last()?.ops_per_s();
        let recommended = *front.iter().find(|candidate| candidate.ops_per_s() >= enough)?;
        Some(Self { all, front, recommended })
    }
}

impl SweepResult {
    /// Ranks the points, once for each board and clock that has a candidate.
    pub fn rankings(&self) -> Vec<Ranking<'_>> {
        let mut groups: Vec<Vec<Candidate<'_>>> = Vec::new();
        for candidate in self.points.iter().filter_map(Candidate::of) {
            match groups.iter_mut().find(|group| group[0].competes_with(&candidate)) {
                Some(group) => group.push(candidate),
                None => groups.push(vec![candidate]),
            }
        }
        groups.into_iter().filter_map(Ranking::among).collect()
    }

    /// Returns the first projection. All projections of a sweep share their call and their reserve.
    pub fn first_projection(&self) -> Option<&Projection> {
        self.points.iter().find_map(|point| point.projection.as_ref())
    }

    /// Finds the published designs that make the call which the sweep has timed.
    pub fn published_records(&self) -> Vec<PublishedDesign> {
        match self.first_projection() {
            Some(projection) => designs::beside(&projection.scheme, &projection.op),
            None => Vec::new(),
        }
    }
}
