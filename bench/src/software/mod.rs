//! Times the baselines warm: on one core, and on all.

pub(crate) mod all_cores;
pub(crate) mod one_core;

/// Calls under one clock reading. Their inputs and outputs fit the second-level cache.
const PASS: usize = 50;
