//! Ranks the points of the `open` flow by area and throughput, and picks the one to build.

use std::collections::HashMap;

use super::{Budget, Point, Projection, Status, SweepResult};
use crate::Area;
use crate::published::designs::{self, PublishedDesign};

/// Without a budget, the smallest design that reaches this share of the best throughput is recommended.
const NEARLY_THE_BEST: f64 = 0.95;

/// Within a budget, the fastest design is recommended. Two designs that meet the same limit of the card
/// count as equally fast, though their simulations may differ by a fraction of a cycle.
const AS_FAST_AS_THE_BEST: f64 = 0.999;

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

    /// Returns the area of all instances.
    pub fn area(&self) -> Area {
        self.projection.area_of(self.count)
    }

    /// Counts the LUTs of all instances.
    pub fn luts(&self) -> f64 {
        f64::from(self.count) * self.projection.area.lut.value
    }

    /// Returns the throughput of all instances.
    pub fn ops_per_s(&self) -> f64 {
        self.projection.ops_per_s.value
    }

    /// Tells whether the design is within `budget`. Without a budget, every design is.
    pub fn is_within(&self, budget: Option<&Budget>) -> bool {
        budget.is_none_or(|budget| budget.holds(&self.area()))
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
    /// The fastest candidate within the budget, or the nearest to it if none is within. Without a
    /// budget, it is the smallest within 5% of the best throughput.
    pub recommended: Candidate<'a>,
    /// The sweep's budget.
    pub budget: Option<&'a Budget>,
}

impl<'a> Ranking<'a> {
    fn among(mut all: Vec<Candidate<'a>>, budget: Option<&'a Budget>) -> Option<Self> {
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
        let recommended = choose(&all, budget)?;
        Some(Self { all, front, recommended, budget })
    }

    /// Tells whether some candidate is within the budget, as the recommended one then is.
    pub fn meets_budget(&self) -> bool {
        self.recommended.is_within(self.budget)
    }

    /// Lists the recommended design, and then the best design of each other setting: first those within
    /// the budget, by their throughput, and then the others, the smallest first.
    pub fn best_of_each_setting(&self) -> Vec<Candidate<'a>> {
        let mut by_setting: HashMap<&str, Vec<Candidate<'a>>> = HashMap::new();
        for &candidate in &self.all {
            by_setting.entry(&candidate.projection.setting).or_default().push(candidate);
        }
        by_setting.remove(self.recommended.projection.setting.as_str());

        let chosen = by_setting.values().filter_map(|candidates| choose(candidates, self.budget));
        let mut best: Vec<Candidate<'a>> = chosen.collect();
        let usable_rate = |candidate: &Candidate<'_>| {
            if candidate.is_within(self.budget) { candidate.ops_per_s() } else { 0.0 }
        };
        best.sort_by(|a, b| {
            let faster_first = usable_rate(b).total_cmp(&usable_rate(a));
            let by_name = a.projection.setting.cmp(&b.projection.setting);
            faster_first.then(a.luts().total_cmp(&b.luts())).then(by_name)
        });
        best.insert(0, self.recommended);
        best
    }
}

/// Picks the design to build from `candidates`, which are sorted with the smallest first.
fn choose<'a>(candidates: &[Candidate<'a>], budget: Option<&Budget>) -> Option<Candidate<'a>> {
    let mut within = candidates.iter().copied().filter(|candidate| candidate.is_within(budget));
    let Some(best_rate) = within.clone().map(|candidate| candidate.ops_per_s()).reduce(f64::max)
    else {
        let budget = budget?;
        let excess = |candidate: &Candidate<'_>| budget.excess(&candidate.area());
        return candidates.iter().copied().min_by(|a, b| excess(a).total_cmp(&excess(b)));
    };
    let share = if budget.is_some() { AS_FAST_AS_THE_BEST } else { NEARLY_THE_BEST };
    within.find(|candidate| candidate.ops_per_s() >= share * best_rate)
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
        let budget = self.budget.as_ref();
        groups.into_iter().filter_map(|group| Ranking::among(group, budget)).collect()
    }

    /// Returns the first projection. All projections of a sweep share their calls and their reserve.
    pub fn first_projection(&self) -> Option<&Projection> {
        self.points.iter().find_map(|point| point.projection.as_ref())
    }

    /// Finds the published designs that make the call which the sweep has timed. A mix has none.
    pub fn published_records(&self) -> Vec<PublishedDesign> {
        match self.first_projection() {
            Some(projection) => designs::beside(&projection.scheme, &projection.op),
            None => Vec::new(),
        }
    }
}
