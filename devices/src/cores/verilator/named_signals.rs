//! Prepares a build that keeps a design's signals under their names.

use std::path::PathBuf;

use pqcha_system::cache::Digest;
use pqcha_system::cannot_read;

use super::cache::{self, scratch_folder};
use super::hierarchy::Hierarchy;
use super::invoke::{blame, design_arguments, invoke};
use super::reading::ELABORATE;
use super::tools::Verilator;
use super::tree::Tree;
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};

/// The file of a hierarchy in the cache.
const HIERARCHY: &str = "variables.json";

/// Returns the hierarchy of `design`, whose sources have `digests`, and the path of Verilator's control file.
pub(super) fn named_signals(
    verilator: &Verilator,
    manifest: &Manifest,
    design: &Design,
    digests: &[Option<Digest>],
) -> Result<(Hierarchy, PathBuf), BuildError> {
    let cache = cache::open()?;
    let arguments = [vec![ELABORATE.into()], design_arguments(design)].concat();
    let key = (&verilator.version, env!("CARGO_PKG_VERSION"), &arguments, digests);
    let entry = cache.lock_entry("hierarchy", &key)?;
    let hierarchy = match entry.read_json(HIERARCHY) {
        Some(hierarchy) => hierarchy,
        None => {
            let scratch = scratch_folder()?;
            let work = scratch.path();
            if let Some(failure) = invoke(verilator, design, &arguments, work)?.failure() {
                return Err(blame(manifest, design, &failure));
            }
            let tree = Tree::read(work).map_err(|error| cannot_read(work, &error))?;
            let hierarchy = Hierarchy::of(&tree, &design.top);
            entry.write_json(HIERARCHY, &hierarchy)?;
            hierarchy
        }
    };
    let file = [("signals.vlt".into(), control_file(&hierarchy))];
    Ok((hierarchy, cache::store(&cache, "control", &file)?.remove(0)))
}

/// Has Verilator keep the signals for reading. Its option for that would also let them be written from
/// outside, and the model would then evaluate all logic anew at every step.
fn control_file(hierarchy: &Hierarchy) -> String {
    let line = |module: &str, variable: &str| {
        format!("public_flat_rd -module \"{}\" -var \"{}\"\n", pattern(module), pattern(variable))
    };
    let mut text = String::from("`verilator_config\n");
    if hierarchy.keeps_wires() {
        return text + &line("*", "*");
    }
    for (module, registers) in &hierarchy.registers {
        text.extend(registers.iter().map(|register| line(module, register)));
    }
    text
}

/// Makes a pattern that matches `name`, however Verilator spells the characters that it escapes.
fn pattern(name: &str) -> String {
    let is_special = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    name.replace(is_special, "*").replace("__", "*")
}
