//! The conditions that a core meets in a simulation: the memory's behaviour and the power-up state.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ports::Direction;

/// How a simulation treats a core.
///
/// Only the fields that a cycle count depends on are serialised: `latency` and `stalls`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditions {
    /// The cycles from a read's address to its first beat, and from a write's last beat to its
    /// response.
    pub latency: u32,
    /// The seed of random stalls on every channel, or `None` for no stalls. With stalls, each buffer
    /// also lies across a 4 KiB boundary.
    pub stalls: Option<u64>,
    /// What the core's registers and memories hold before the reset.
    #[serde(skip)]
    pub power_up: PowerUp,
    /// Where the buffers lie, if not where the host has allocated them.
    #[serde(skip)]
    pub addresses: Option<Addresses>,
    /// The burst of each job that the memory answers with an error, if any.
    #[serde(skip)]
    pub bus_error: Option<BusError>,
    /// The most cycles that one call may take, in place of the manifest's limit.
    #[serde(skip)]
    pub max_cycles: Option<u64>,
    /// The further runs that each job gets, if any. They must all give its result.
    #[serde(skip)]
    pub repeats: Option<Repeats>,
}

/// The runs on new instances with which a job is cross-checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// One run with stalls.
    WithStalls,
    /// Runs at other addresses, with stalls, from other power-ups, and with bus errors.
    All,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            latency: 32,
            stalls: None,
            power_up: PowerUp::Zeros,
            addresses: None,
            bus_error: None,
            max_cycles: None,
            repeats: None,
        }
    }
}

impl Conditions {
    /// Keeps the latency and the cycle limit, and drops everything that disturbs a core: there are
    /// no stalls and no bus error, and the core powers up with zeros, as on an FPGA.
    pub fn calm(self) -> Self {
        Self { latency: self.latency, max_cycles: self.max_cycles, ..Self::default() }
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "memory latency {}", self.latency)?;
        if let Some(seed) = self.stalls {
            write!(f, ", stalls with seed {seed}")?;
        }
        if let Some(error) = self.bus_error {
            write!(f, ", a bus error in {error}")?;
        }
        if let Some(addresses) = self.addresses {
            write!(f, ", addresses {addresses}")?;
        }
        if self.power_up != PowerUp::Zeros {
            write!(f, ", power-up {}", self.power_up)?;
        }
        Ok(())
    }
}

/// A way to spread a job's buffers over all the addresses that the core has. Each buffer gets a
/// region of its own, which its top address bits number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addresses {
    /// Each buffer lies at the end of its region, so nearly all bits of its address are 1.
    High,
    /// Each buffer lies across an address that takes a carry through all the lower bits.
    Carry,
    /// The bits of each address look random.
    Scattered,
    /// Each address is the bitwise inverse of the scattered one.
    Inverted,
}

impl Addresses {
    /// Lists them all. Between them, each bit of each buffer's address above its alignment is 0 and 1.
    pub const ALL: [Self; 4] = [Self::High, Self::Carry, Self::Scattered, Self::Inverted];

    fn name(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Carry => "carry",
            Self::Scattered => "scattered",
            Self::Inverted => "inverted",
        }
    }
}

impl FromStr for Addresses {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|addresses| addresses.name() == text);
        found.ok_or("expected high, carry, scattered or inverted")
    }
}

impl fmt::Display for Addresses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The burst of each job that the memory answers with SLVERR. A read gets junk, and a write is lost.
///
/// Its text is `read`, `write`, `read:N` or `write:N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BusError {
    /// Whether a read burst or a write burst fails.
    pub direction: Direction,
    /// The number of the burst in that direction, counted from 1 over all masters.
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
        match burst.parse() {
            Ok(burst) if burst > 0 => Ok(Self { direction, burst }),
            _ => Err(expected),
        }
    }
}

impl fmt::Display for BusError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.direction, self.burst)
    }
}

/// What registers and memories hold before the reset, unless the Verilog gives them a value.
///
/// Its text is `zeros`, `ones`, `random` or `random:SEED`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PowerUp {
    /// Every bit is 0, as on an FPGA.
    #[default]
    Zeros,
    /// Every bit is 1.
    Ones,
    /// The bits are drawn at random from this seed.
    Random(u16),
}

impl FromStr for PowerUp {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let expected = "expected zeros, ones, random or random:SEED, with a seed below 65536";
        match text {
            "zeros" => Ok(Self::Zeros),
            "ones" => Ok(Self::Ones),
            "random" => Ok(Self::Random(1)),
            _ => {
                let seed = text.strip_prefix("random:").ok_or(expected)?;
                seed.parse().map(Self::Random).map_err(|_| expected)
            }
        }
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
