//! The options that choose what a command runs on: a device, and the cores that it holds.

use std::path::PathBuf;
use std::sync::Arc;

use pqcha_devices::simulation::coverage::Coverage;
use pqcha_devices::{DeviceName, Mapping, Setup, Target};
use pqcha_runtime::Options;
use pqcha_system::Protection;

use super::device::DeviceArgs;
use super::heading;
use crate::process::exit::CommandError;

#[derive(clap::Args)]
pub struct TargetArgs {
    /// Use this core: a manifest, its folder, or a built-in core's name. For an HLS kernel's
    /// kernel.json, its C runs on the virtual card. May be repeated
    #[arg(long = "core", value_name = "MANIFEST", help_heading = heading::DEVICE)]
    cores: Vec<PathBuf>,

    /// Use another PE or kernel in place of a built-in PE. Give its id or its name, as in
    /// kyber2_enc=77. May be repeated
    #[arg(long = "map", value_name = "PE=ID|NAME", help_heading = heading::DEVICE)]
    mappings: Vec<Mapping>,

    #[command(flatten)]
    device: DeviceArgs,

    /// Whether a simulation also holds the built-in cores. It is no option of the command line.
    #[arg(skip)]
    with_built_in_cores: bool,
}

impl TargetArgs {
    /// Makes `rtl` the default device, where the built-in cores give the functions that the named
    /// cores lack.
    pub fn on_rtl_with_built_in_cores(mut self) -> Self {
        self.device.default_to(DeviceName::Rtl);
        self.with_built_in_cores = true;
        self
    }

    /// Returns the device that the user has chosen, or else the usual one for the cores.
    pub fn device_name(&self) -> DeviceName {
        self.device.name(&self.setup())
    }

    /// Tells whether `--waveform` is given.
    pub fn has_waveform(&self) -> bool {
        self.device.has_waveform()
    }

    /// Returns which files the outputs must not replace: `inputs`, and the files of the named cores.
    pub fn protection(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Protection {
        self.device.protection(&self.setup()).with_inputs(inputs)
    }

    /// Opens the device with its cores, as [`DeviceArgs::open`] does.
    pub fn open(&self, options: Options, protection: &Protection) -> Result<Target, CommandError> {
        self.open_setup(self.setup(), options, protection)
    }

    /// Opens the device with `setup`, which the caller has taken from [`setup`](Self::setup).
    pub fn open_setup(
        &self,
        setup: Setup,
        options: Options,
        protection: &Protection,
    ) -> Result<Target, CommandError> {
        self.device.open(setup, options, protection)
    }

    /// Opens the device `rtl` so that it counts coverage, and returns the sum to which it adds.
    pub fn open_with_coverage(
        &self,
        setup: Setup,
        options: Options,
        protection: &Protection,
    ) -> Result<(Target, Arc<Coverage>), CommandError> {
        let coverage = Arc::new(Coverage::from_power_up(self.device.conditions().power_up));
        let setup = Setup { coverage: Some(Arc::clone(&coverage)), ..setup };
        Ok((self.device.open(setup, options, protection)?, coverage))
    }

    /// Returns the cores and the mappings that the options name.
    pub fn setup(&self) -> Setup {
        Setup {
            mappings: self.mappings.clone(),
            beside_ours: self.with_built_in_cores,
            ..self.device.setup(&self.cores)
        }
    }
}
