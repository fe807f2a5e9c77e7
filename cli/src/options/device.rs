//! The options that choose a device, and the opening of that device.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::simulation::Conditions;
use pqcha_devices::{DeviceName, Setup, Target};
use pqcha_runtime::{Error, Options};
use pqcha_system::Protection;

use super::force::Force;
use super::heading;
use super::simulation::SimulationArgs;
use crate::process::exit::CommandError;
use crate::process::signals::cancel_on_interrupt;
use crate::process::{terminal, waveform};

/// The device and its settings. The command says which cores the device holds.
#[derive(clap::Args)]
pub struct DeviceArgs {
    /// Run on this device: virtual, rtl, tapasco or software. `virtual` is the HLS kernels on the
    /// virtual card, `rtl` is Verilog under Verilator, `tapasco:N` is card N, and `software` is the
    /// reference model [default: virtual; rtl for a Verilog core]
    #[arg(long, value_name = "D", help_heading = heading::DEVICE)]
    device: Option<DeviceName>,

    /// Count a PE as hung if one call takes longer than this [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    #[arg(help_heading = heading::DEVICE)]
    deadline: Option<Duration>,

    #[command(flatten)]
    force: Force,

    #[command(flatten)]
    simulation: SimulationArgs,
}

impl DeviceArgs {
    /// Chooses the device `name`, unless the user has chosen one.
    pub fn default_to(&mut self, name: DeviceName) {
        self.device.get_or_insert(name);
    }

    /// Returns the device that the user has chosen, or else the usual one for `setup`.
    pub fn name(&self, setup: &Setup) -> DeviceName {
        self.device.unwrap_or_else(|| setup.usual_device())
    }

    /// Returns the conditions of a simulation.
    pub fn conditions(&self) -> Conditions {
        self.simulation.conditions()
    }

    /// Tells whether `--waveform` is given.
    pub fn has_waveform(&self) -> bool {
        self.simulation.waveform.is_some()
    }

    /// Returns a setup of `cores` with the preset and the parameters that the options give.
    pub fn setup(&self, cores: &[PathBuf]) -> Setup {
        self.simulation.parameters.setup(cores)
    }

    /// Returns which files the outputs must not replace, for a run that reads the cores of `setup`.
    pub fn protection(&self, setup: &Setup) -> Protection {
        self.force.protection(setup.input_files())
    }

    /// Opens the device with the cores of `setup`. `protection` applies to the waveform.
    ///
    /// From here on Ctrl-C only cancels the flag of [`cancel_on_interrupt`], which the target watches.
    pub fn open(
        &self,
        mut setup: Setup,
        mut options: Options,
        protection: &Protection,
    ) -> Result<Target, CommandError> {
        let name = self.name(&setup);
        self.check_options_suit(name)?;

        setup.conditions = self.simulation.conditions();
        setup.tell = Some(Arc::new(terminal::note));
        if let Some(path) = &self.simulation.waveform {
            setup.waveform = Some(waveform::create(path, protection)?);
        }
        if let Some(deadline) = self.deadline {
            options.deadline = deadline;
        }
        let cancel = cancel_on_interrupt();
        options.cancel = cancel.clone();

        let target = setup.open(name, options);
        // Ctrl-C ends Verilator and the compiler too, which must not be reported as their failure.
        if cancel.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        Ok(target?)
    }

    /// Fails if an option is given that the device `name` does not have.
    fn check_options_suit(&self, name: DeviceName) -> Result<(), CommandError> {
        if name == DeviceName::Rtl && self.deadline.is_some() {
            return Err(CommandError::usage(
                "the deadline of the rtl device is in cycles: give --max-cycles",
            ));
        }
        if name != DeviceName::Rtl && self.simulation.is_given() {
            return Err(CommandError::usage(format!(
                "--latency, --stalls, --addresses, --bus-error, --power-up, --max-cycles, --preset, \
                 --parameter and --waveform need the device `rtl`, not `{name}`"
            )));
        }
        Ok(())
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
