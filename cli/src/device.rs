//! The options that choose and open a device.

use std::time::Duration;

use pqcha_devices::{DeviceName, Mapping, Target};
use pqcha_runtime::{Cancel, Options};

use crate::exit::Stop;
use crate::signals::cancel_on_interrupt;

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// `virtual`: the HLS kernels on the virtual card; `tapasco[:N]`: card N; `software`: the reference model
    #[arg(long, value_name = "D", default_value_t)]
    pub device: DeviceName,

    /// Take the card's PE with this id or name for one of ours, as in kyber2_enc=77; may be repeated
    #[arg(long = "map", value_name = "PE=ID|NAME")]
    mappings: Vec<Mapping>,

    /// Seconds that a PE may take for one call before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    deadline: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl DeviceArgs {
    /// The target, and the flag that Ctrl-C sets.
    pub fn open(&self, guard: bool) -> Result<(Target, Cancel), Stop> {
        let cancel = cancel_on_interrupt();
        let mut options = Options::default();
        (options.deadline, options.guard, options.cancel) = (self.deadline, guard, cancel.clone());
        Ok((
            self.mappings.iter().try_fold(Target::open(self.device, options)?, Target::map)?,
            cancel,
        ))
    }
}
