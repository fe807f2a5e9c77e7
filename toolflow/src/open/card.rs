//! How many instances of a core a card has room for.

use pqcha_bench::Link;
use serde::{Deserialize, Serialize};

use crate::findings::Area;

/// As many PEs as a TaPaSCo design holds.
pub(super) const SLOTS: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Card {
    Vc709,
    Au280,
}

impl Card {
    pub fn named(name: &str) -> Option<Self> {
        match &*name.to_lowercase() {
            "vc709" => Some(Self::Vc709),
            "u280" | "au280" => Some(Self::Au280),
            _ => None,
        }
    }

    /// TaPaSCo's.
    pub fn name(self) -> &'static str {
        if self == Self::Vc709 { "vc709" } else { "AU280" }
    }

    pub fn link(self) -> Link {
        if self == Self::Vc709 { Link::vc709() } else { Link::au280() }
    }

    /// With `reserve` percent of every resource left to TaPaSCo and to the router.
    pub fn fits(self, area: &Area, reserve: u32) -> u32 {
        // LUT, FF, BRAM36 and DSP of the XC7VX690T and of the XCU280.
        let all = match self {
            Self::Vc709 => [433_200.0, 866_400.0, 1470.0, 3600.0],
            Self::Au280 => [1_303_680.0, 2_607_360.0, 2016.0, 9024.0],
        };
        let each = [area.lut, area.ff, area.bram36, area.dsp].into_iter().zip(all);
        let counts = each.map(|(used, all)| all * f64::from(100 - reserve) / 100.0 / used.value);
        counts.fold(f64::from(SLOTS), f64::min) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::estimated;

    #[test]
    fn the_scarcest_resource_decides() {
        let fits = |card: Card, figures: [f64; 4], reserve| {
            let [lut, ff, bram36, dsp] = figures.map(estimated);
            card.fits(&Area { lut, ff, bram36, dsp, uram: None }, reserve)
        };
        assert_eq!(fits(Card::Vc709, [43_320.0, 1.0, 0.0, 0.0], 0), 10);
        assert_eq!(fits(Card::Vc709, [43_320.0, 1.0, 0.0, 0.0], 25), 7);
        assert_eq!(fits(Card::Au280, [43_320.0, 1.0, 500.0, 0.0], 25), 3);
        assert_eq!(fits(Card::Au280, [10.0; 4], 25), SLOTS);
    }
}
