//! Drafts the channels and the steps of a core that TaPaSCo's registers cannot describe. It has
//! Verilator list the ports of the top module.
//!
//! | Module | Job |
//! |---|---|
//! | `function` | Puts the function's arguments and steps together |
//! | `vitis_map` | What Vitis's comments say of each AXI4-Lite slave |

mod function;
mod vitis_map;

use std::path::Path;

use pqcha_system::settings::Settings;
use toml::toml;

use super::functions::FunctionDraft;
use super::hierarchy;
use crate::cores::BuildError;
use crate::cores::manifest::{FILE_NAME, Manifest};
use crate::cores::sources::Source;
use crate::cores::verilator;
use crate::cores::wiring::recognise_channels;

/// Tells whether the core needs steps: it has no control port, or has arguments that are no
/// registers of its one control port.
pub(super) fn are_needed(top: &Source, sources: &[Source]) -> bool {
    let maps = vitis_map::read_all(sources);
    !hierarchy::has_axi_port(top)
        || hierarchy::has_streams(top)
        || maps.len() > 1
        || maps.iter().any(vitis_map::Map::has_more_than_registers)
}

/// Drafts the channels and one function of the core called `name`. `sources` and the `include`
/// folders lie in `folder`.
pub(super) fn draft(
    name: &str,
    top: &str,
    sources: &[Source],
    include: &[&Path],
    folder: &Path,
) -> Result<FunctionDraft, BuildError> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let files: Vec<_> = sources.iter().map(|source| text(source.path_within(folder))).collect();
    let include: Vec<_> =
        include.iter().map(|path| text(path.strip_prefix(folder).unwrap_or(path))).collect();
    let only_sources = toml! {
        top = top
        sources = files
        include = include
        function.none.steps = []
    };
    let manifest =
        Manifest::parse(Settings::new(&folder.join(FILE_NAME), only_sources.to_string()))?;
    let design = manifest.design(verilator::cache::open()?.folder())?;
    let ports = verilator::ports(&manifest, &design)?;
    Ok(function::draft(name, &ports, &recognise_channels(&ports), &vitis_map::read_all(sources)))
}
