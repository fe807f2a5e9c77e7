//! Turns what a manifest names into the design that every tool reads.

use super::{cache, wrapper};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};
use crate::cores::vhdl;

/// Returns the design of `manifest` as Verilog alone, with a top module whose ports are plain. What
/// has to be generated for that lies in the cache.
pub(crate) fn prepare(manifest: &Manifest) -> Result<Design, BuildError> {
    let cache = cache::open()?;
    let mut design = manifest.design(cache.folder())?;
    if !manifest.is_built_in() && !manifest.is_netlist {
        vhdl::convert(manifest, &cache, &mut design)?;
        if design.files.is_empty() {
            let cause = format!("the sources have no module or entity `{}`", design.top);
            return Err(manifest.error(None, cause).into());
        }
        wrapper::wrap(manifest, &cache, &mut design)?;
    }
    Ok(design)
}
