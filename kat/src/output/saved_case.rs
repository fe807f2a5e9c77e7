//! The files that replay random cases which have failed.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_runtime::Scheme;
use pqcha_system::{FileError, Output, Protection, cannot_write};

use super::kinds::SAVED_FAILURE;
use crate::record::{Form, Record};

/// Writes `record`, with the model's answers, as a file of its own in `folder`. Returns its path.
pub(crate) fn save_case(
    record: &Record,
    scheme: Scheme,
    seed: u64,
    folder: &Path,
    protection: &Protection,
) -> Result<PathBuf, FileError> {
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    let id = record.id;
    let path = folder.join(format!("failure-{scheme}-{seed}-{id}.rsp"));
    let mut output = Output::create(&path, &SAVED_FAILURE, protection)?;
    if let Form::Text(lines) = &record.form {
        output.write(|out| {
            let title = format!("{scheme}: random case {id} of seed {seed}");
            writeln!(out, "# {title}. `pqcha kat` replays this file.\n")?;
            lines.iter().try_for_each(|(line, _)| writeln!(out, "{line}"))
        })?;
    }
    output.finish()?;
    Ok(path)
}
