//! Reads the report that nextpnr writes for `--report`.

use std::collections::{BTreeMap, BTreeSet};

use pqcha_results::Figure;
use pqcha_results::route::{Resource, SlowestPath, Timing};
use serde::Deserialize;

use super::names::Names;

/// nextpnr's names of the resources that are always shown, and ours.
const RESOURCES: [(&str, &str); 5] = [
    ("TRELLIS_COMB", Resource::LUT4),
    ("TRELLIS_FF", Resource::FF),
    ("MULT18X18D", "MULT18X18D"),
    ("DP16KD", "DP16KD"),
    ("TRELLIS_RAMW", "LUT RAM"),
];

#[derive(Deserialize)]
pub(super) struct Report {
    utilization: BTreeMap<String, Use>,
    /// The Fmax of each clock, for the paths that stay within it.
    #[serde(default)]
    fmax: BTreeMap<String, Clock>,
    /// The slowest path within each clock, and between each pair of clocks.
    #[serde(default)]
    critical_paths: Vec<Path>,
}

#[derive(Deserialize)]
struct Use {
    used: u64,
    available: u64,
}

#[derive(Deserialize)]
struct Clock {
    achieved: f64,
}

#[derive(Deserialize)]
struct Path {
    /// An edge and a clock, such as `posedge clk`, or else `<async>`.
    from: String,
    to: String,
    path: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    #[serde(rename = "type")]
    kind: String,
    /// In nanoseconds.
    delay: f64,
    to: Pin,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

impl Report {
    /// Lists the main resources, and any other of which the part has too few.
    pub fn utilisation(&self) -> Vec<Resource> {
        let resource = |name: &str, count: &Use| Resource {
            resource: name.into(),
            used: Figure::routed(count.used as f64),
            available: count.available,
        };
        let mut resources = Vec::new();
        for (cell, name) in RESOURCES {
            resources.extend(self.utilization.get(cell).map(|count| resource(name, count)));
        }
        for (cell, count) in &self.utilization {
            if count.used > count.available && RESOURCES.iter().all(|(known, _)| known != cell) {
                resources.push(resource(cell, count));
            }
        }
        resources
    }

    /// Finds the path that limits the clock. Returns `None` if no path joins two registers.
    ///
    /// A core may gate or divide its clock. nextpnr's Fmax leaves out the paths between such clocks, so
    /// these are given one period too.
    pub fn timing(&self, names: &Names) -> Option<Timing> {
        let timed = self.critical_paths.iter().filter_map(|path| Some((path, path.period_ns()?)));
        let (slowest, period_ns) = timed.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let of_clocks = self.fmax.values().map(|clock| clock.achieved);
        let fmax_mhz = of_clocks.fold(1000.0 / period_ns, f64::min);

        let edges = self.critical_paths.iter().flat_map(|path| [&path.from, &path.to]);
        let clocks: BTreeSet<_> = edges.filter_map(|edge| Some(edge.split_once(' ')?.1)).collect();
        Some(Timing {
            fmax_mhz: Figure::routed((fmax_mhz * 100.0).round() / 100.0),
            derived_clocks: clocks.len().saturating_sub(1),
            slowest_path: slowest.named(names)?,
        })
    }
}

impl Path {
    /// Returns the shortest period that the path allows, if both its ends have a clock.
    fn period_ns(&self) -> Option<f64> {
        let (launching_edge, _) = self.from.split_once(' ')?;
        let (capturing_edge, _) = self.to.split_once(' ')?;
        let delay_ns = self.delay_ns(|_| true);
        let period_ns = if launching_edge == capturing_edge { delay_ns } else { 2.0 * delay_ns };
        (period_ns > 0.0).then_some(period_ns)
    }

    /// Adds up the segments of the kinds for which `counts` holds, to the picosecond.
    fn delay_ns(&self, counts: impl Fn(&str) -> bool) -> f64 {
        let counted = self.path.iter().filter(|segment| counts(&segment.kind));
        let nanoseconds = counted.fold(0.0, |sum, segment| sum + segment.delay);
        (nanoseconds * 1000.0).round() / 1000.0
    }

    fn named(&self, names: &Names) -> Option<SlowestPath> {
        let is_in_a_cell = |kind: &str| matches!(kind, "clk-to-q" | "source" | "logic" | "setup");
        // The skew between the clocks of the two ends comes before the path's first cell.
        let first = self.path.iter().find(|segment| is_in_a_cell(&segment.kind))?;
        Some(SlowestPath {
            from: names.end(&first.to.cell),
            to: names.end(&self.path.last()?.to.cell),
            logic_ns: Figure::routed(self.delay_ns(is_in_a_cell)),
            routing_ns: Figure::routed(self.delay_ns(|kind| !is_in_a_cell(kind))),
            cells: self.path.iter().filter(|segment| segment.kind == "logic").count(),
        })
    }
}
