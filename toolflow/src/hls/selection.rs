//! Finds the kernels that the user names on the command line.

use std::path::Path;

use pqcha_system::settings::suggestion;
use pqcha_system::{FileError, cannot_read};

use super::catalog::{Catalog, NO_KERNEL_IN_FOLDER, load_file};
use super::kernel::Kernel;
use crate::ip::pe_names;

/// Reads the kernels that `names` stand for, each once. Ours are named by their PE, by their scheme
/// or as `all`, and others by their `kernel.json` or its folder.
pub(super) fn kernels(names: &[String]) -> Result<Vec<Kernel>, FileError> {
    let ours = Catalog::built_in()?;
    let mut selected: Vec<Kernel> = Vec::new();
    for name in names {
        let mut kernels = our_kernels(name, &ours)?;
        if kernels.is_empty() {
            kernels = users_kernels(name, &ours)?;
        }
        for kernel in kernels {
            let pe = &kernel.description.name;
            match selected.iter().find(|earlier| earlier.description.name == *pe) {
                None => selected.push(kernel),
                Some(earlier) if earlier.digest == kernel.digest => {}
                Some(_) => {
                    return Err(FileError::new(name, format!("is a second kernel called `{pe}`")));
                }
            }
        }
    }
    Ok(selected)
}

/// Reads those of our kernels that `name` stands for, which may be none.
fn our_kernels(name: &str, ours: &Catalog) -> Result<Vec<Kernel>, FileError> {
    let pes = match name.parse() {
        Ok(scheme) => pe_names::of_scheme(scheme),
        Err(_) if name == "all" => pe_names::all(),
        Err(_) => vec![name],
    };
    let mut kernels = Vec::new();
    for pe in pes {
        kernels.extend(ours.load(pe)?);
    }
    Ok(kernels)
}

/// Reads the kernels at the path `name`. If there is no such path, the error may suggest one of `ours`.
fn users_kernels(name: &str, ours: &Catalog) -> Result<Vec<Kernel>, FileError> {
    let path = Path::new(name);
    let files = pqcha_devices::kernel::find(path).map_err(|error| {
        let general_advice = "name a PE, a scheme, `all` or a kernel.json".into();
        cannot_read(path, &error).advise(suggestion(name, ours.names()).unwrap_or(general_advice))
    })?;
    if files.is_empty() {
        return Err(FileError::new(name, NO_KERNEL_IN_FOLDER));
    }
    files.iter().map(|file| load_file(file)).collect()
}
