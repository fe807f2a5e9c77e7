//! The conditions of a simulation, as a result records them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What the cycle counts of a simulation depend on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Simulation {
    /// The cycles from a read's address to its first beat, and from a write's last beat to its response.
    pub latency: u32,
    /// The seed of the memory's random stalls, if it stalled.
    pub stalls: Option<u64>,
    /// The simulator's own words for all its conditions, which also name those that no file records,
    /// such as the power-up. They are printed in place of the other fields.
    #[serde(skip)]
    pub description: Option<String>,
}

impl Simulation {
    /// Records a simulation with this memory latency and this seed of stalls.
    pub fn new(latency: u32, stalls: Option<u64>) -> Self {
        Self { latency, stalls, description: None }
    }
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(description) = &self.description {
            return f.write_str(description);
        }
        write!(f, "memory latency {}", self.latency)?;
        if let Some(seed) = self.stalls {
            write!(f, ", stalls with seed {seed}")?;
        }
        Ok(())
    }
}
