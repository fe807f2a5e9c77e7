//! The options that only the `rtl` device has.

use std::path::PathBuf;

use pqcha_devices::simulation::{Addresses, BusError, Conditions, PowerUp};

use super::heading::SIMULATION as HEADING;
use super::parameters::ParameterArgs;

/// The longest latency of the memory, in cycles.
const LONGEST_LATENCY: i64 = 10_000;

// The options of a simulation that disturb no core.
#[derive(clap::Args, Default, PartialEq)]
pub struct CalmArgs {
    /// Let the memory take this many cycles from a read's address to its first beat, and from a
    /// write's end to its response [default: 32]
    #[arg(long, value_name = "CYCLES", help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=LONGEST_LATENCY))]
    latency: Option<u32>,

    /// Allow one call this many cycles [default: the manifest's, or 20000000]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_cycles: Option<u64>,
}

impl CalmArgs {
    /// Returns the conditions of a simulation, with the default for each option that is not given.
    pub fn conditions(&self) -> Conditions {
        let default = Conditions::default();
        let latency = self.latency.unwrap_or(default.latency);
        Conditions { latency, max_cycles: self.max_cycles, ..default }
    }
}

#[derive(clap::Args, Default, PartialEq)]
pub struct SimulationArgs {
    #[command(flatten)]
    calm: CalmArgs,

    /// Stall every channel at random, and put each buffer across a 4 KiB boundary
    #[arg(long, value_name = "SEED", help_heading = HEADING)]
    stalls: Option<u64>,

    /// Spread the buffers over all addresses that the core has: high, carry, scattered or inverted
    #[arg(long, value_name = "LAYOUT", help_heading = HEADING)]
    addresses: Option<Addresses>,

    /// Answer each job's first or Nth read or write burst with an error
    #[arg(long, value_name = "read|write[:N]", help_heading = HEADING)]
    bus_error: Option<BusError>,

    /// Fill the registers before the reset with zeros, ones, random or random:SEED [default: zeros]
    #[arg(long, value_name = "BITS", help_heading = HEADING)]
    power_up: Option<PowerUp>,

    #[command(flatten)]
    pub parameters: ParameterArgs,

    /// Write every signal to this VCD file
    #[arg(long, value_name = "FILE", help_heading = HEADING, value_parser = parse_vcd_path)]
    pub waveform: Option<PathBuf>,
}

impl SimulationArgs {
    /// Tells whether any of these options is on the command line.
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// Returns the conditions of the simulation, with the default for each option that is not given.
    pub fn conditions(&self) -> Conditions {
        let default = self.calm.conditions();
        Conditions {
            stalls: self.stalls,
            addresses: self.addresses,
            bus_error: self.bus_error,
            power_up: self.power_up.unwrap_or(default.power_up),
            ..default
        }
    }
}

/// Accepts only a name that ends in `.vcd`, since viewers go by the ending and no other format is written.
fn parse_vcd_path(text: &str) -> Result<PathBuf, &'static str> {
    if text.ends_with(".vcd") { Ok(text.into()) } else { Err("expected a name that ends in .vcd") }
}
