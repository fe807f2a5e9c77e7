//! The options that choose and open a device.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::cores::manifest::{Override, ParameterValue};
use pqcha_devices::simulation::{BusError, Conditions, PowerUp};
use pqcha_devices::{DeviceName, Mapping, Setup, Target};
use pqcha_runtime::{Calling, Cancel, Options};
use pqcha_system::Protection;

use crate::exit::Stop;
use crate::force::Force;
use crate::signals::cancel_on_interrupt;
use crate::{terminal, waveform};

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// A core's manifest, a folder with a core.toml, or one of our cores. Or an HLS kernel's
    /// kernel.json, whose C then runs on the virtual card. May be repeated
    #[arg(long = "core", value_name = "MANIFEST")]
    cores: Vec<PathBuf>,

    /// Take the PE or kernel with this id or name for one of ours, as in kyber2_enc=77; may be repeated
    #[arg(long = "map", value_name = "PE=ID|NAME")]
    mappings: Vec<Mapping>,

    #[command(flatten)]
    card: CardArgs,
}

#[derive(clap::Args)]
pub struct CardArgs {
    /// `virtual`: the HLS kernels on the virtual card; `rtl`: Verilog under Verilator; `tapasco[:N]`: card N;
    /// `software`: the reference model [default: virtual; rtl for a Verilog core]
    #[arg(long, value_name = "D")]
    device: Option<DeviceName>,

    /// Seconds that a PE may take for one call before it counts as hung [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    simulation: SimulationArgs,

    #[arg(skip)]
    beside_ours: bool,
}

#[derive(clap::Args, Default, PartialEq)]
struct SimulationArgs {
    /// Cycles from a read's address to its first beat, and from a write's end to its response [default: 32]
    #[arg(long, value_name = "CYCLES", help_heading = RTL)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    latency: Option<u32>,

    /// Stall every channel at random, and put each buffer across a 4 KiB boundary
    #[arg(long, value_name = "SEED", help_heading = RTL)]
    stalls: Option<u64>,

    /// Answer each job's first or Nth read or write burst with an error
    #[arg(long, value_name = "read|write[:N]", help_heading = RTL)]
    bus_error: Option<BusError>,

    /// What registers hold before the reset: zeros, ones, random or random:SEED [default: zeros]
    #[arg(long, value_name = "BITS", help_heading = RTL)]
    power_up: Option<PowerUp>,

    /// Cycles that one call may take [default: the manifest's, or 20000000]
    #[arg(long, value_name = "N", help_heading = RTL, value_parser = clap::value_parser!(u64).range(1..))]
    max_cycles: Option<u64>,

    /// Take one of the manifest's sets of parameters; ours for ML-KEM has fast and small
    #[arg(long, value_name = "NAME", help_heading = RTL)]
    preset: Option<String>,

    /// Set a parameter of the top module, to a value as in a manifest; may be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", help_heading = RTL, value_parser = parameter)]
    parameters: Vec<Override>,

    /// Write every signal to this VCD file
    #[arg(long, value_name = "FILE", help_heading = RTL, value_parser = vcd_name)]
    waveform: Option<PathBuf>,
}

const RTL: &str = "On the rtl device";

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts.map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}

pub fn parameter(text: &str) -> Result<Override, String> {
    let (name, value) = assignment(text)?;
    let value = ParameterValue::parse(&value).map_err(|cause| format!("the value {cause}"))?;
    Ok(Override { name: name.trim().into(), value, origin: ("--parameter".into(), None) })
}

/// Viewers go by the ending, and VCD is the only format that is written.
fn vcd_name(text: &str) -> Result<PathBuf, &'static str> {
    text.ends_with(".vcd").then(|| text.into()).ok_or("expected a name that ends in .vcd")
}

impl DeviceArgs {
    pub fn name(&self) -> DeviceName {
        self.card.name(&self.cores)
    }

    /// For a run that reads `inputs`, and the files of the cores that are named.
    pub fn protection(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Protection {
        self.card.protection(&self.cores).with_inputs(inputs)
    }

    /// On `rtl` by default, where our cores give what the named ones lack.
    pub fn beside_ours(mut self) -> Self {
        (self.card.device, self.card.beside_ours) =
            (self.card.device.or(Some(DeviceName::Rtl)), true);
        self
    }

    pub fn has_waveform(&self) -> bool {
        self.card.simulation.waveform.is_some()
    }

    /// The target, and the flag that Ctrl-C sets. `protection` is for the waveform.
    pub fn open(
        &self,
        guard: bool,
        calling: Calling,
        protection: &Protection,
    ) -> Result<(Target, Cancel), Stop> {
        self.card.open(&self.cores, &self.mappings, guard, calling, protection)
    }
}

impl CardArgs {
    fn name(&self, cores: &[PathBuf]) -> DeviceName {
        self.device.unwrap_or_else(|| self.setup(cores).usual_device())
    }

    /// The cores, in the setting that the options choose.
    fn setup(&self, cores: &[PathBuf]) -> Setup {
        Setup {
            cores: cores.into(),
            beside_ours: self.beside_ours,
            parameters: self.simulation.parameters.clone(),
            preset: self.simulation.preset.clone(),
            ..Setup::default()
        }
    }

    /// For a run that reads the files of `cores`.
    pub fn protection(&self, cores: &[PathBuf]) -> Protection {
        self.force.protection(self.setup(cores).input_files())
    }

    pub fn open(
        &self,
        cores: &[PathBuf],
        mappings: &[Mapping],
        guard: bool,
        calling: Calling,
        protection: &Protection,
    ) -> Result<(Target, Cancel), Stop> {
        let (name, it) = (self.name(cores), &self.simulation);
        if name == DeviceName::Rtl && self.deadline.is_some() {
            return Err(Stop::usage(
                "the deadline of the rtl device is in cycles: give --max-cycles",
            ));
        } else if name != DeviceName::Rtl && *it != SimulationArgs::default() {
            return Err(Stop::usage(format!(
                "--latency, --stalls, --bus-error, --power-up, --max-cycles, --preset, --parameter \
                 and --waveform need the device `rtl`, not `{name}`"
            )));
        }
        let usual = Conditions::default();
        let begin_waveform = |path: &PathBuf| waveform::begin(path, protection);
        let setup = Setup {
            conditions: Conditions {
                latency: it.latency.unwrap_or(usual.latency),
                stalls: it.stalls,
                bus_error: it.bus_error,
                power_up: it.power_up.unwrap_or(usual.power_up),
                max_cycles: it.max_cycles,
                ..usual
            },
            waveform: it.waveform.as_ref().map(begin_waveform).transpose()?,
            tell: Some(Arc::new(terminal::note)),
            mappings: mappings.into(),
            ..self.setup(cores)
        };
        let (cancel, mut options) = (cancel_on_interrupt(), Options::default());
        options.deadline = self.deadline.unwrap_or(options.deadline);
        (options.guard, options.calling, options.cancel) = (guard, calling, cancel.clone());
        let target = setup.open(name, options);
        // Ctrl-C ends Verilator and the compiler too, which is no failure of theirs.
        if cancel.is_cancelled() {
            Err(pqcha_runtime::Error::Cancelled.into())
        } else {
            Ok((target?, cancel))
        }
    }
}
