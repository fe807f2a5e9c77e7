//! The HLS kernels that `--core` names, as PEs whose C runs on the host.

use std::path::{Path, PathBuf};

use crate::cores::manifest::title;
use crate::kernel::{self, Described, Origin, host};
use pqcha_runtime::spec::PeSpec;
use pqcha_system::{FileError, cannot_read};

use crate::Mapping;

/// Each kernel of `paths` that makes a call which pqcha can test. `tell` hears of those in a folder
/// that make none.
pub(crate) fn describe(
    paths: &[PathBuf],
    mappings: &[Mapping],
    tell: &dyn Fn(&str),
) -> Result<Vec<(Described, PeSpec)>, FileError> {
    let mut kernels: Vec<(Described, PeSpec)> = Vec::new();
    for path in paths {
        let files = kernel::find(path).map_err(|error| cannot_read(path, &error))?;
        for file in &files {
            let kernel = Described::read(Origin::Disk, file)?;
            let mapped = mappings.iter().find(|mapping| mapping.names(&kernel.description));
            match host::describe(&kernel, mapped.map(|mapping| mapping.pe))? {
                Some(pe) => {
                    check_is_new(&kernel, &pe, &kernels)?;
                    kernels.push((kernel, pe));
                }
                None if files.len() > 1 => {
                    tell(&format!("{} makes no call that pqcha knows", file.display()));
                }
                None => return Err(unknown_call(&kernel)),
            }
        }
    }
    let is_unused =
        |mapping: &&Mapping| !kernels.iter().any(|(kernel, _)| mapping.names(&kernel.description));
    if let Some(Mapping { to, .. }) = mappings.iter().find(is_unused) {
        return Err(FileError::new(
            "--map",
            format!("none of the kernels has the name or id `{to}`"),
        ));
    }
    Ok(kernels)
}

/// The files that the kernels of `path` are made of, as far as they can be told.
pub(crate) fn input_files(path: &Path) -> Vec<PathBuf> {
    let mut files = kernel::find(path).unwrap_or_default();
    let kernels: Vec<_> =
        files.iter().filter_map(|file| Described::read(Origin::Disk, file).ok()).collect();
    files.extend(kernels.iter().flat_map(Described::input_files));
    files
}

fn unknown_call(kernel: &Described) -> FileError {
    let name = &kernel.description.name;
    kernel.error(name, format!("pqcha cannot tell which call `{name}` makes")).advise(format!(
        "name the PE that it stands for, as in --map mlkem768_enc={name}; `pqcha status` lists them"
    ))
}

fn check_is_new(
    kernel: &Described,
    pe: &PeSpec,
    others: &[(Described, PeSpec)],
) -> Result<(), FileError> {
    let call = title(&pe.functions[0]);
    for (other, known) in others {
        let shared = if title(&known.functions[0]) == call {
            call.clone()
        } else if known.id == pe.id {
            format!("the id {}", pe.id)
        } else {
            continue;
        };
        return Err(kernel.error(&pe.name, format!("{shared} is also in {}", other.path.display())));
    }
    Ok(())
}
