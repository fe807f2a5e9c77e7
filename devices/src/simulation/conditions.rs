//! What a core meets in a simulation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// As JSON, it has what a cycle count depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditions {
    /// Cycles from a read's address to its first beat, and from a write's last beat to its response.
    pub latency: u32,
    /// The seed of random stalls. They also move each buffer across a 4 KiB boundary.
    pub stalls: Option<u64>,
    #[serde(skip)]
    pub power_up: PowerUp,
    #[serde(skip)]
    pub bus_error: Option<BusError>,
    /// For each job, if not the manifest's.
    #[serde(skip)]
    pub max_cycles: Option<u64>,
    /// Each job also runs with stalls and from other power-ups, and must give the same.
    #[serde(skip)]
    pub cross_check: bool,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            latency: 32,
            stalls: None,
            power_up: PowerUp::Zeros,
            bus_error: None,
            max_cycles: None,
            cross_check: false,
        }
    }
}

impl Conditions {
    /// The same memory with no stalls, and the power-up of an FPGA.
    pub fn calm(self) -> Self {
        Self { latency: self.latency, max_cycles: self.max_cycles, ..Self::default() }
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "memory latency {}", self.latency)?;
        self.stalls.iter().try_for_each(|seed| write!(f, ", stalls with seed {seed}"))?;
        self.bus_error.iter().try_for_each(|error| write!(f, ", a bus error in {error}"))?;
        match self.power_up {
            PowerUp::Zeros => Ok(()),
            other => write!(f, ", power-up {other}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// The burst of each job that the memory answers with SLVERR. A read gets junk, and a write is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BusError {
    pub direction: Direction,
    /// Counted from 1, over all masters.
    pub burst: u64,
}

impl FromStr for BusError {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let expected = "expected read, write, read:N or write:N, where N counts bursts from 1";
        let (direction, burst) = text.split_once(':').unwrap_or((text, "1"));
        let direction = match direction {
            "read" => Direction::Read,
            "write" => Direction::Write,
            _ => return Err(expected),
        };
        let burst = burst.parse().ok().filter(|&burst| burst > 0).ok_or(expected)?;
        Ok(Self { direction, burst })
    }
}

impl fmt::Display for BusError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.direction {
            Direction::Read => write!(f, "read:{}", self.burst),
            Direction::Write => write!(f, "write:{}", self.burst),
        }
    }
}

/// What registers and memories hold before the reset, unless the Verilog gives them a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PowerUp {
    #[default]
    Zeros,
    Ones,
    Random(u16),
}

impl FromStr for PowerUp {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "zeros" => Some(Self::Zeros),
            "ones" => Some(Self::Ones),
            "random" => Some(Self::Random(1)),
            _ => text.strip_prefix("random:").and_then(|seed| seed.parse().ok()).map(Self::Random),
        }
        .ok_or("expected zeros, ones, random or random:SEED, with a seed below 65536")
    }
}

impl fmt::Display for PowerUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeros => f.write_str("zeros"),
            Self::Ones => f.write_str("ones"),
            Self::Random(seed) => write!(f, "random:{seed}"),
        }
    }
}
