//! Holds the one waveform that a command may write. The file is finished however the command ends,
//! since it matters most after a fault.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use pqcha_devices::simulation::Waveform;
use pqcha_system::{FileError, Protection};

use super::exit::{CommandError, Exit};

static WAVEFORM: OnceLock<Arc<Waveform>> = OnceLock::new();

/// Creates the waveform at `path`, and keeps it for [`finish`].
pub fn create(path: &Path, protection: &Protection) -> Result<Arc<Waveform>, FileError> {
    let waveform = Arc::new(Waveform::create(path, protection)?);
    Ok(Arc::clone(WAVEFORM.get_or_init(|| waveform)))
}

/// Puts the waveform's file in its place, if the command has created one.
pub fn finish() -> Result<Exit, CommandError> {
    if let Some(waveform) = WAVEFORM.get() {
        waveform.finish()?;
    }
    Ok(Exit::Success)
}
