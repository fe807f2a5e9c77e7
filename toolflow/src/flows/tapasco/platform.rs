//! The platforms of the installed TaPaSCo.
//!
//! A sweep file is checked against them beforehand. TaPaSCo itself lowers a clock above the maximum
//! with no more than a warning, and does nothing at all, successfully, for a platform that it lacks.

use std::fs;
use std::path::Path;

use pqcha_results::{MOST_MHZ, SLOTS};
use serde::Deserialize;

use crate::stored::load_document;
use crate::tools::tapasco_home;

/// The lowest clock that TaPaSCo lists for a platform.
pub(super) const LOWEST_MHZ: u32 = 50;

/// What a `platform.json` says.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Platform {
    pub name: String,
    /// The highest clock, in MHz.
    #[serde(default = "default_maximum_frequency")]
    pub maximum_frequency: u32,
    /// The most PEs of a design.
    #[serde(default = "default_slot_count")]
    pub slot_count: u32,
}

fn default_maximum_frequency() -> u32 {
    MOST_MHZ
}

fn default_slot_count() -> u32 {
    SLOTS
}

impl Platform {
    /// Makes the platform that is assumed where there is no TaPaSCo to ask.
    pub fn with_defaults(name: &str) -> Self {
        Self { name: name.into(), maximum_frequency: MOST_MHZ, slot_count: SLOTS }
    }

    /// Lists TaPaSCo's platforms by name. Returns `None` if there is no TaPaSCo to ask.
    pub fn installed() -> Option<Vec<Self>> {
        let entries = fs::read_dir(tapasco_home::scripts_folder()?.join("platform")).ok()?;
        let mut platforms: Vec<_> =
            entries.flatten().filter_map(|entry| Self::in_folder(&entry.path())).collect();
        platforms.sort_by_key(|platform| platform.name.to_lowercase());
        Some(platforms)
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        load_document(&folder.join("platform.json")).ok()
    }

    /// Returns the clock that TaPaSCo schedules HLS for. It rounds the highest clock's period down to
    /// whole nanoseconds.
    pub fn hls_mhz(&self) -> u32 {
        let period_ns = 1000 / self.maximum_frequency.clamp(1, 1000);
        1000 / period_ns
    }
}
