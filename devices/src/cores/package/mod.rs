//! Copies a core with all that it needs away from where it was written: into a folder, or into IP
//! for Vivado. It may use the manifest, the wiring, Verilator, the list of a core's files, and the adapter.
//!
//! | Module | Job |
//! |---|---|
//! | `flat` | Putting all files of a core into one folder |
//! | `top` | The plain Verilog module around the core, with the port names that Vivado expects |
//! | `component` | The IP's `component.xml` |
//! | `ip` | Putting these together into a zip, and naming it |

mod component;
mod flat;
mod ip;
mod top;

pub use flat::Files;
use flat::Flat;
pub(crate) use ip::full_name;
pub use ip::{Ip, ip, ip_name, variants};
use toml::{Table, Value};

use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::{FILE_NAME, Manifest};

/// Returns the content of a folder that `--core` takes: copies of the files of `core`, and a
/// manifest with the parameters that are set in `manifest` by now.
pub fn snapshot(manifest: &Manifest, core: &CoreFiles) -> Result<Files, BuildError> {
    let flat = Flat::of(manifest, core)?;
    let mut relocated =
        manifest.relocated(&flat.sources, &flat.data, &|text| flat.renamed(text))?;
    manifest.set_top(&mut relocated, &flat.top);
    add_macros(&mut relocated, &flat.defines);
    let mut files = flat.files;
    files.insert(FILE_NAME.into(), relocated.to_string().into_bytes());
    Ok(files)
}

/// Adds those of `defines` to `manifest` that it lacks, which are those of its file lists.
fn add_macros(manifest: &mut Table, defines: &[(String, String)]) {
    for (name, text) in defines {
        if let Value::Table(table) = manifest.entry("defines").or_insert(Table::new().into()) {
            table.entry(name).or_insert(text.as_str().into());
        }
    }
}
