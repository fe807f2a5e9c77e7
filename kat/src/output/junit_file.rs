//! Makes sure that an earlier run's JUnit report is never taken for this run's, however this one ends.
//! The report's content comes from `junit`.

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
/// Not all inputs are known at that time: the files in folders are not, nor those of a broken
/// manifest. So `--force` is ignored here, and only a report that pqcha wrote is replaced.
pub struct JunitFile {
    path: PathBuf,
}

impl JunitFile {
    /// Removes the earlier report at `path`, unless it is one of `inputs`.
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> Self {
        let has_content = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_content && !is_stdout(path) {
            // To begin a report removes the earlier one. If the path cannot be used, the run says so
            // when it begins its real report.
            let _ = begin(path, &without_force(inputs));
        }
        Self { path: path.into() }
    }

    /// Writes a report with `message` as its one error, if the path may take a report.
    pub fn report_start_error(self, message: &str, inputs: &[PathBuf]) {
        let protection = without_force(inputs);
        let write = || {
            let mut report = Output::create(&self.path, &JUNIT, &protection)?;
            report.write(|out| junit::write_start_error(message, out))?;
            report.finish()
        };
        // The command is failing already, and `message` is what the user has to mend first.
        let _ = write();
    }
}

fn without_force(inputs: &[PathBuf]) -> Protection {
    let is_forced = false;
    Protection::new(inputs.to_vec(), is_forced)
}
