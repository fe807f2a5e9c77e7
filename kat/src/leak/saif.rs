//! Writes the switching activity of one call as a SAIF file, for a vendor's estimate of power.

use std::fs::File;
use std::io;

use pqcha_devices::Target;
use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::simulation::Instrument;
use pqcha_runtime::Error;
use pqcha_system::Output;

use super::selection::Selection;
use super::session::{Session, typical_call};
use super::settings::{LeakError, Settings};

/// Half a cycle of a clock of 1 MHz, in picoseconds.
const HALF_CYCLE_PS_AT_1_MHZ: f64 = 500_000.0;

/// Runs one call of the only function of `selection` at a clock of `mhz`, and writes its activity to
/// `output`. `target` must be able to write SAIF files.
///
/// # Errors
/// It fails if the selection has several functions, if the core has a fault, or if the file cannot be written.
pub fn write_saif(
    target: &Target,
    manifest: &Manifest,
    selection: &Selection,
    settings: &Settings,
    mhz: f64,
    mut output: Output,
) -> Result<(), LeakError> {
    let function = selection.only_function()?;
    let session = Session::new(target, manifest, settings, &|_| ())?;
    if let Some(reason) = session.check_answer(function)? {
        return Err(LeakError::Usage(format!("{function} cannot be run: {reason}")));
    }
    let no_file = |error: io::Error| Error::Device(format!("no file for the activity: {error}"));
    let scratch = tempfile::tempdir().map_err(no_file)?;
    let path = scratch.path().join("activity.saif");
    let half_cycle_ps = (HALF_CYCLE_PS_AT_1_MHZ / mhz).round() as u32;

    let call = typical_call(function, settings.seed)?;
    let instrument = Instrument::Saif { path: path.clone(), half_cycle_ps };
    session.read(function, &[&call], instrument, session.calm)?;

    let mut activity = File::open(&path).map_err(no_file)?;
    let written = output.write(|writer| io::copy(&mut activity, writer).map(drop));
    written.and_then(|()| output.finish()).map_err(|error| LeakError::Usage(error.to_string()))
}
