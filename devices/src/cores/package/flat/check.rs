//! Has Verilator confirm that the copy of a core is the same design as the core.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, write_whole};

use super::{FOLDER, Flat};
use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::{Design, Manifest, dotted};
use crate::cores::verilator::cache::scratch_folder;

/// Fails unless `flat`, written to a folder of its own, reads a copy of every file of `core`.
pub(super) fn check_same_design(
    flat: &Flat,
    manifest: &Manifest,
    core: &CoreFiles,
) -> Result<(), BuildError> {
    let mut reached = BTreeSet::new();
    for file in files_read_by(flat, manifest)? {
        if let Ok(in_package) = file.strip_prefix(".")
            && let Some(original) = flat.original_paths.get(in_package)
        {
            reached.insert(original);
        }
    }

    // The search starts at the end, with the data and the headers: where Verilator refuses the copy,
    // every file counts as lost, and a source is not the one to blame.
    for file in core.all().iter().rev() {
        if !reached.contains(&core.design.real(file)) {
            let cause =
                "is named in a way that does not hold once the core's files are in one folder";
            let advice =
                "name each header and ROM file by a plain string, or by a path without `..`";
            return Err(FileError::new(core.design.shown(file), cause).advise(advice).into());
        }
    }
    Ok(())
}

/// Lists the files that Verilator reads for `flat`. The list is empty if Verilator refuses the copy.
fn files_read_by(flat: &Flat, manifest: &Manifest) -> Result<Vec<PathBuf>, BuildError> {
    let scratch = scratch_folder()?;
    for (path, content) in &flat.files {
        write_whole(&scratch.path().join(path), content)?;
    }
    let design = Design {
        folder: scratch.path().into(),
        top: flat.top.clone(),
        files: flat.sources.iter().map(|file| dotted(file)).collect(),
        data: flat.data.iter().map(|file| dotted(file)).collect(),
        search: vec![dotted(Path::new(FOLDER)), ".".into()],
        defines: flat.defines.clone(),
        parameters: flat.parameters.clone(),
        ..Design::default()
    };
    match CoreFiles::elaborate(manifest, design) {
        Ok(copy) => Ok(copy.all()),
        Err(error @ BuildError::Tool(_)) => Err(error),
        Err(BuildError::File(_) | BuildError::Sources(_)) => Ok(Vec::new()),
    }
}
