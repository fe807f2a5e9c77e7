//! The most area that the PEs of a design may take together.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::numbers::grouped;
use crate::paragraph::listed;
use crate::{Area, Figure, SLOTS};

/// The names of the resources in a sentence, in the order of [`Area::HEADS`].
const UNITS: [&str; 4] = ["LUT", "flip-flop", "BRAM36", "DSP"];

/// Limits on the area of all PEs of a design, without TaPaSCo's own logic. A resource that has no limit
/// is bounded only by the board. It displays as in `60,000 LUTs and 64 DSPs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// The most look-up tables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lut: Option<f64>,
    /// The most flip-flops.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ff: Option<f64>,
    /// The most blocks of 36 Kib.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bram36: Option<f64>,
    /// The most DSP slices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dsp: Option<f64>,
}

impl Budget {
    fn limits(&self) -> [Option<f64>; 4] {
        [self.lut, self.ff, self.bram36, self.dsp]
    }

    /// Pairs what `area` takes of each limited resource with its limit.
    fn against(&self, area: &Area) -> impl Iterator<Item = (f64, f64)> + use<> {
        let pairs = area.figures().into_iter().zip(self.limits());
        pairs.filter_map(|(used, limit)| Some((used.value, limit?)))
    }

    /// Tells whether `area` is within every limit.
    pub fn holds(&self, area: &Area) -> bool {
        self.against(area).all(|(used, limit)| used <= limit)
    }

    /// Counts the instances of `area` that are within every limit together.
    pub fn room_for(&self, area: &Area) -> u32 {
        let taken = self.against(area).filter(|&(used, _)| used > 0.0);
        taken.map(|(used, limit)| limit / used).fold(f64::from(SLOTS), f64::min) as u32
    }

    /// Tells how far `area` is over the budget, as a share of the limit that it passes the most. A limit
    /// of nothing counts as one of 1.
    pub(super) fn excess(&self, area: &Area) -> f64 {
        let shares = self.against(area).map(|(used, limit)| (used - limit) / limit.max(1.0));
        shares.fold(0.0, f64::max)
    }

    /// Puts into words what `area` takes of the LUTs and of each limited resource.
    pub(super) fn describe_use(&self, area: &Area) -> String {
        let used = |limit: Option<f64>, count: Figure| limit.map(|_| count.value);
        let taken = Self {
            lut: Some(area.lut.value),
            ff: used(self.ff, area.ff),
            bram36: used(self.bram36, area.bram36),
            dsp: used(self.dsp, area.dsp),
        };
        taken.to_string()
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut amounts = Vec::new();
        for (limit, unit) in self.limits().into_iter().zip(UNITS) {
            let Some(limit) = limit else { continue };
            let plural = if limit == 1.0 { "" } else { "s" };
            amounts.push(format!("{} {unit}{plural}", grouped(limit)));
        }
        f.write_str(&listed(&amounts))
    }
}
