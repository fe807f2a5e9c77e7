//! The one waveform that a command may write. It is put in its place however the command ends,
//! since it matters most after a fault.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use pqcha_devices::simulation::Waveform;
use pqcha_system::{FileError, Protection};

static WAVEFORM: OnceLock<Arc<Waveform>> = OnceLock::new();

pub fn begin(path: &Path, protection: &Protection) -> Result<Arc<Waveform>, FileError> {
    let waveform = Arc::new(Waveform::create(path, protection)?);
    Ok(Arc::clone(WAVEFORM.get_or_init(|| waveform)))
}

pub fn finish() -> Result<(), FileError> {
    WAVEFORM.get().map_or(Ok(()), |waveform| waveform.finish())
}
