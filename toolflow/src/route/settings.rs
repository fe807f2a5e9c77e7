//! What the user can choose about a route.

use std::time::Duration;

use super::part::Part;

/// How many seeds are tried unless the user says otherwise.
pub const DEFAULT_SEEDS: u32 = 3;

/// The most seeds of one run.
pub const MOST_SEEDS: u32 = 1000;

/// Where and how often a core is routed.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The FPGA.
    pub part: Part,
    /// The seeds of nextpnr's placer. Each gives one route.
    pub seeds: Vec<u32>,
    /// How long one seed may take. Without a limit, it has the deadline of any other tool.
    pub time_limit: Option<Duration>,
    /// How many seeds run side by side.
    pub jobs: usize,
}
