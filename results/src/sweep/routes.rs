//! Shows the routed clocks of a sweep of the `open` flow. They stand apart from the points, since no
//! projection and no ranking uses them.

use std::collections::HashSet;
use std::fmt::{self, Formatter};

use super::{Projection, SweepResult};
use crate::paragraph::wrapped;
use crate::{Cell, Table};

pub(super) const CAVEAT: &str = "Each clock holds for its part alone. The throughput does not use it, and is at the assumed clock.";

impl SweepResult {
    /// Returns one projection of each setting.
    pub(crate) fn settings(&self) -> impl Iterator<Item = &Projection> {
        let mut seen = HashSet::new();
        let projections = self.points.iter().filter_map(|point| point.projection.as_ref());
        projections.filter(move |projection| seen.insert(&projection.setting))
    }

    /// Tells whether any setting has a routed clock.
    pub fn has_routes(&self) -> bool {
        self.settings().any(|setting| setting.routed.is_some())
    }

    /// Says of each setting that was to be routed, and is not, why not.
    pub fn missing_routes(&self) -> Vec<String> {
        let explain = |found: &Projection| {
            Some(format!("{} is not routed: {}", found.setting, found.not_routed.as_ref()?))
        };
        self.settings().filter_map(explain).collect()
    }
}

/// Makes one row for each setting that is routed.
pub(super) fn table(sweep: &SweepResult) -> Table {
    let routed = sweep.settings().filter_map(|found| Some((found, found.routed.as_ref()?)));
    Table::from_rows(routed.map(|(found, clock)| {
        [
            ("Setting", Cell::text(&found.setting)),
            ("Part", Cell::text(&clock.part)),
            ("Fmax, MHz", Cell::decimals(clock.fmax_mhz.value, 1)),
            ("Seeds", Cell::exact(clock.seeds as f64)),
            ("Spread, %", Cell::decimals(clock.fmax_spread_percent, 1).or_dash()),
            ("Source", Cell::text(clock.fmax_mhz.source)),
        ]
    }))
}

/// Writes the table for a terminal, and then the settings that it lacks.
pub(super) fn write(f: &mut Formatter<'_>, sweep: &SweepResult) -> fmt::Result {
    if sweep.has_routes() {
        write!(f, "\nThe routed clock of each setting:\n{}{}", table(sweep), wrapped("", CAVEAT))?;
    }
    sweep.missing_routes().iter().try_for_each(|why| write!(f, "\n{}", wrapped("", why)))
}
