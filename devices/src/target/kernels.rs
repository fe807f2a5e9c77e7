//! Reads the HLS kernels that `--core` names, and finds the PE that each of them is.

use std::path::{Path, PathBuf};

use pqcha_runtime::spec::PeSpec;
use pqcha_system::{FileError, cannot_read};

use super::mapping::Mapping;
use crate::cores::manifest::title;
use crate::kernel::{self, KernelFile, Origin, host};

/// Reads each kernel of `paths` that makes a call which pqcha can test, and pairs it with its PE.
///
/// A kernel that makes no such call is an error, unless it is one of several in a folder. Then it is
/// left out, and `tell` is told.
pub(super) fn describe(
    paths: &[PathBuf],
    mappings: &[Mapping],
    tell: &dyn Fn(&str),
) -> Result<Vec<(KernelFile, PeSpec)>, FileError> {
    let mut kernels = Vec::new();
    for path in paths {
        let files = kernel::find(path).map_err(|error| cannot_read(path, &error))?;
        for file in &files {
            let kernel = KernelFile::read(Origin::Disk, file)?;
            let mapping = mappings.iter().find(|mapping| mapping.names_kernel(&kernel.description));
            let stands_for = mapping.map(|mapping| mapping.pe);
            match host::describe(&kernel, stands_for)? {
                Some(pe) => {
                    check_no_clash(&kernel, &pe, &kernels)?;
                    kernels.push((kernel, pe));
                }
                None if files.len() > 1 => {
                    tell(&format!("{} makes no call that pqcha knows", file.display()));
                }
                None => return Err(unknown_call(&kernel)),
            }
        }
    }
    for mapping in mappings {
        if !kernels.iter().any(|(kernel, _)| mapping.names_kernel(&kernel.description)) {
            let cause = format!("none of the kernels has the name or id `{}`", mapping.to);
            return Err(FileError::new("--map", cause));
        }
    }
    Ok(kernels)
}

/// Lists the files that the kernels of `path` are made of. It skips what cannot be read.
pub(super) fn input_files(path: &Path) -> Vec<PathBuf> {
    let descriptions = kernel::find(path).unwrap_or_default();
    let mut files = descriptions.clone();
    for description in &descriptions {
        if let Ok(kernel) = KernelFile::read(Origin::Disk, description) {
            files.extend(kernel.input_files());
        }
    }
    files
}

fn unknown_call(kernel: &KernelFile) -> FileError {
    let name = &kernel.description.name;
    let error = kernel.error(name, format!("pqcha cannot tell which call `{name}` makes"));
    error.advise(format!(
        "name the PE that it stands for, as in --map mlkem768_enc={name}; `pqcha status` lists them"
    ))
}

/// Fails if one of the `earlier` kernels makes the same call as `kernel`, or has the same id.
fn check_no_clash(
    kernel: &KernelFile,
    pe: &PeSpec,
    earlier: &[(KernelFile, PeSpec)],
) -> Result<(), FileError> {
    let call = title(&pe.functions[0]);
    for (other_kernel, other_pe) in earlier {
        let clash = if title(&other_pe.functions[0]) == call {
            call
        } else if other_pe.id == pe.id {
            format!("the id {}", pe.id)
        } else {
            continue;
        };
        let cause = format!("{clash} is also in {}", other_kernel.path.display());
        return Err(kernel.error(&pe.name, cause));
    }
    Ok(())
}
