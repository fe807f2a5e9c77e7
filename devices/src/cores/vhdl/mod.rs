//! Converts the VHDL of a core to Verilog, with GHDL. It may use the manifest.
//!
//! Each entity that is the top, or that Verilog instantiates, becomes one file in the cache.
//!
//! | Module | Job |
//! |---|---|
//! | `entities` | The entities that VHDL declares, and their generics |
//! | `generics` | A Verilog value as the value of a generic |
//! | `ghdl` | Finding GHDL, and one run of it |
//! | `netlist` | Making GHDL's Verilog fit among the other sources |

mod entities;
mod generics;
mod ghdl;
mod netlist;

pub(crate) use netlist::has_netlist;

use std::collections::BTreeSet;
use std::path::PathBuf;

use entities::{Entity, entities};
pub use ghdl::GHDL;
use ghdl::Ghdl;
pub use ghdl::version_if_used;
use pqcha_system::cache::{Cache, Digest};
use pqcha_system::{FileError, write_whole};

use crate::cores::declared::{is_word_letter, tokens};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest, VhdlOptions};
use crate::cores::sources::{is_vhdl, quoted_strings, without_comments};

/// Adds Verilog to `design` for each entity that it needs. GHDL is sought only if there is one.
pub(super) fn convert(
    manifest: &Manifest,
    cache: &Cache,
    design: &mut Design,
) -> Result<(), BuildError> {
    let options = manifest.vhdl_options()?;
    let files: Vec<_> = design.origins.iter().filter(|file| is_vhdl(file)).cloned().collect();
    let texts: Vec<_> = files.iter().map(|file| design.text_of(file)).collect();
    let entities: Vec<_> = texts.iter().flat_map(|text| entities(text)).collect();
    let needed = needed_entities(design, &entities);
    check_all_are_needed(manifest, &options, &needed)?;

    for (module, entity) in needed {
        let generics = generics_of(manifest, design, &options, &module, entity)?;
        let values = generics.iter().map(|(_, value)| value);
        let data = files_named_in(design, texts.iter().chain(values));
        let conversion = Conversion { options: &options, files: &files, module, entity, generics };
        let verilog = conversion.recall_or_run(manifest, cache, design, &data)?;
        design.add_generated(verilog);
        design.origins.extend(data);
    }
    Ok(())
}

/// Lists each of `entities` that is the top or is instantiated, under the name by which Verilog calls
/// it. A Verilog module of that name hides it.
fn needed_entities<'a>(design: &Design, entities: &'a [Entity]) -> Vec<(String, &'a Entity)> {
    if entities.is_empty() {
        return Vec::new();
    }
    let mut used = BTreeSet::from([design.top.clone()]);
    let mut declared = BTreeSet::new();
    for file in &design.files {
        let code = without_comments(&design.text_of(file));
        for window in tokens(&code).windows(3) {
            match *window {
                ["module", name, _] => declared.insert(name.to_owned()),
                [name, "#", "("] => used.insert(name.to_owned()),
                [name, instance, "(" | "["] if instance.starts_with(is_word_letter) => {
                    used.insert(name.to_owned())
                }
                _ => false,
            };
        }
    }
    let with_entity = |name: &String| {
        let entity = entities.iter().find(|entity| entity.name.eq_ignore_ascii_case(name))?;
        Some((name.clone(), entity))
    };
    used.difference(&declared).filter_map(with_entity).collect()
}

/// Fails if the manifest gives generics to an entity that is not converted by itself.
fn check_all_are_needed(
    manifest: &Manifest,
    options: &VhdlOptions,
    needed: &[(String, &Entity)],
) -> Result<(), FileError> {
    for configured in &options.entities {
        if !needed.iter().any(|(name, _)| name.eq_ignore_ascii_case(&configured.name)) {
            let cause = format!("the Verilog instantiates no VHDL entity `{}`", configured.name);
            return Err(manifest.error(Some(configured.span.clone()), cause));
        }
    }
    Ok(())
}

/// Lists the generics that the manifest sets for `entity`, with their values as Verilog text.
fn generics_of(
    manifest: &Manifest,
    design: &Design,
    options: &VhdlOptions,
    module: &str,
    entity: &Entity,
) -> Result<Vec<(String, String)>, FileError> {
    let configured = options.entities.iter().find(|known| known.name.eq_ignore_ascii_case(module));
    let unknown = |generics: &[(String, String)]| {
        generics.iter().map(|(name, _)| name).find(|name| entity.type_of(name).is_none()).cloned()
    };
    let Some(configured) = configured else {
        let generics = if module == design.top { design.parameters.clone() } else { Vec::new() };
        return match unknown(&generics) {
            Some(name) => Err(manifest.unknown_parameter(design, &name)),
            None => Ok(generics),
        };
    };
    let refuse = |cause| Err(manifest.error(Some(configured.span.clone()), cause));
    if module == design.top {
        return refuse(format!("{module} is the top: set its generics under `[parameters]`"));
    }
    match unknown(&configured.parameters) {
        Some(name) => refuse(format!("{module} has no generic `{name}`")),
        None => Ok(configured.parameters.clone()),
    }
}

/// Lists the files that strings in `texts` name. VHDL may fill a ROM from one as it is elaborated.
fn files_named_in<'a>(design: &Design, texts: impl Iterator<Item = &'a String>) -> Vec<PathBuf> {
    let names: BTreeSet<_> = texts.flat_map(|text| quoted_strings(text)).collect();
    names.into_iter().map(PathBuf::from).filter(|name| design.folder.join(name).is_file()).collect()
}

/// The conversion of one entity, with all below it.
struct Conversion<'a> {
    options: &'a VhdlOptions,
    /// All VHDL sources.
    files: &'a [PathBuf],
    /// The name by which Verilog calls the entity.
    module: String,
    entity: &'a Entity,
    /// The name of each generic that is set, and its value as Verilog text.
    generics: Vec<(String, String)>,
}

impl Conversion<'_> {
    /// Gives the path of the Verilog in the cache. It is written once for each content of the
    /// sources and of `data`.
    fn recall_or_run(
        &self,
        manifest: &Manifest,
        cache: &Cache,
        design: &Design,
        data: &[PathBuf],
    ) -> Result<PathBuf, BuildError> {
        let ghdl = Ghdl::find().map_err(BuildError::Tool)?;
        let arguments = ghdl::arguments(self.options, self.entity, &self.generics, self.files);
        let digests = Digest::of_files(&design.folder, &[self.files, data].concat());
        let versions = (&ghdl.version, env!("CARGO_PKG_VERSION"));
        let key = (versions, &arguments, &self.module, &self.generics, digests);
        let entry = cache.lock_entry("vhdl", &key)?;
        let file_name = format!("{}.v", self.module);
        if let Some(file) = entry.intact_file(&file_name) {
            return Ok(file);
        }

        let scratch = cache.scratch_folder()?;
        let printed = ghdl.synthesise(manifest, design, &arguments, scratch.path())?;
        let verilog = netlist::adapt(&printed, &self.module, &self.generics);
        let file = scratch.path().join(&file_name);
        write_whole(&file, verilog.as_bytes())?;
        Ok(entry.move_in(&file, &file_name)?)
    }
}
