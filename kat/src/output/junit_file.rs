//! The path of the JUnit report. However a run ends, an earlier run's report does not stay there.

use std::path::{Path, PathBuf};

use pqcha_system::{FileError, Output, Protection, is_stdout};

use super::junit;
use super::kinds::JUNIT;

/// Begins the report of a run whose inputs are all known.
pub(crate) fn begin(path: &Path, protection: &Protection) -> Result<Output, FileError> {
    let report = Output::create(path, &JUNIT, protection)?;
    report.remove_earlier()?;
    Ok(report)
}

/// The report's path before the run has started.
///
/// The files in folders, and those of a broken manifest, are not known as inputs by then. So
/// `--force` does not count here, and only a report of pqcha's own gives way.
pub struct JunitFile {
    path: PathBuf,
}

impl JunitFile {
    /// Removes the earlier report at `path`, unless it is one of `inputs`.
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> Self {
        let has_content = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_content && !is_stdout(path) {
            // If the path cannot be used, the run says so when it begins its report.
            let _ = begin(path, &Protection::new(inputs.to_vec(), false));
        }
        Self { path: path.into() }
    }

    /// Writes a report with `message` as its one error, if the path may take a report.
    pub fn report_start_error(self, message: &str, inputs: &[PathBuf]) {
        let protection = Protection::new(inputs.to_vec(), false);
        let write = || {
            let mut report = Output::create(&self.path, &JUNIT, &protection)?;
            report.write(|out| junit::write_start_error(message, out))?;
            report.finish()
        };
        // The command is failing already, and `message` is what the user has to mend first.
        let _ = write();
    }
}
