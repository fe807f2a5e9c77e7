//! The headings under which the help groups the options of several commands.

pub const SELECTION: &str = "What to run";
pub const DEVICE: &str = "Device and cores";
pub const SIMULATION: &str = "On the rtl device";
pub const CALLING: &str = "Ways to call";
pub const OUTPUT: &str = "Output";

/// The options under these headings are in `--help`, and not in `-h`.
pub const RARE: [&str; 2] = [SIMULATION, CALLING];
