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
use crate::cores::port::Port;
use crate::cores::sources::Source;
use crate::cores::verilator;
use crate::cores::wiring::recognise_channels;

/// Drafts the channels and one function of the core called `name`, unless a table of registers can
/// describe it. `sources` and the `include` folders lie in `folder`.
pub(super) fn draft(
    name: &str,
    top: &str,
    sources: &[Source],
    include: &[&Path],
    folder: &Path,
) -> Result<Option<FunctionDraft>, BuildError> {
    let Some(top_source) = sources.iter().find(|source| source.has_module(top)) else {
        return Ok(None);
    };
    let maps = vitis_map::read_all(sources);
    let has_only_registers = hierarchy::has_axi_port(top_source)
        && maps.len() <= 1
        && !maps.iter().any(vitis_map::Map::has_more_than_registers);
    if has_only_registers && !hierarchy::has_streams(top_source) {
        return Ok(None);
    }
    let ports = ports_of(top, sources, include, folder)?;
    let channels = recognise_channels(&ports);
    // The streams that the text names may all lie inside the module.
    if has_only_registers && channels.len() <= 1 {
        return Ok(None);
    }
    Ok(Some(function::draft(name, &ports, &channels, &maps)))
}

fn ports_of(
    top: &str,
    sources: &[Source],
    include: &[&Path],
    folder: &Path,
) -> Result<Vec<Port>, BuildError> {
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
    verilator::ports(&manifest, &design)
}
