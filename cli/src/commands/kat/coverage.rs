//! The LCOV file of `pqcha kat --coverage`.

use std::path::Path;
use std::sync::Arc;

use pqcha_devices::simulation::coverage::{Coverage, Report};
use pqcha_kat::Summary;
use pqcha_system::{FileError, Output, OutputKind, Privacy, Protection, Recognition, first_bytes};

/// How often a bit of a key's register has toggled tells something of the key, as a waveform does.
const LCOV: OutputKind = OutputKind {
    name: "LCOV file of `pqcha kat`",
    privacy: Privacy::Private,
    recognition: Recognition::ByContent(|path| {
        first_bytes(path, Report::LCOV_START.len() as u64) == Report::LCOV_START.as_bytes()
    }),
};

pub(super) struct CoverageFile {
    pub output: Output,
    pub coverage: Arc<Coverage>,
}

impl CoverageFile {
    /// Begins the file, so that a bad path is found before the build and the run.
    pub fn create_output(path: &Path, protection: &Protection) -> Result<Output, FileError> {
        Output::create(path, &LCOV, protection)
    }

    /// Writes the file, and enters the coverage or the error in `summary`. The target must have been
    /// dropped.
    pub fn finish(mut self, summary: &mut Summary) {
        let written = self.output.write(|out| {
            let report = self.coverage.finish()?;
            summary.coverage = report.by_module();
            report.write_lcov(out)
        });
        summary.errors.extend(written.and_then(|()| self.output.finish()).err());
    }
}
