//! What every kind of benchmark asks of its device.

use pqcha_devices::Target;
use pqcha_results::Source;
use pqcha_runtime::{DeviceInfo, Executor};

use crate::error::BenchError;

/// Returns the executor of `target`. Fails for the reference model, which has no PEs.
pub(crate) fn executor_of(target: &Target) -> Result<&Executor, BenchError> {
    target.executor().ok_or_else(|| {
        let name = target.name();
        BenchError::Usage(format!("`{name}` has no PEs to time: choose a card with --device"))
    })
}

/// Returns the source of a time that the host's clock has taken on this device.
pub(crate) fn source_of_times(device: &DeviceInfo) -> Source {
    if device.physical { Source::Measured } else { Source::Emulated }
}
