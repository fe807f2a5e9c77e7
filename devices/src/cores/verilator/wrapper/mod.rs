//! Puts a module with plain ports around a top module that has structs or interfaces as ports, or
//! that has other modules beside it.
//!
//! Verilator cannot elaborate a top with an interface port. So a *probe*, which only instantiates the
//! modules and their interfaces, is elaborated first, and tells the types of all ports.
//!
//! | Module | Job |
//! |---|---|
//! | `declarations` | Which ports a module's text declares as interfaces, or with a named type |
//! | `plan` | The instances that the wrapper holds |
//! | `signals` | The ports of those instances, field by field, from the probe's tree |
//! | `verilog` | The text of the probe and of the wrapper |

mod declarations;
mod plan;
mod signals;
mod verilog;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use plan::Plan;
use pqcha_system::cache::{Cache, Digest};
use pqcha_system::{cannot_read, write_whole};
use serde::{Deserialize, Serialize};
use signals::Signals;

use super::ambiguity::places_of_module;
use super::cache::store;
use super::invoke::{blame, design_arguments, invoke};
use super::preprocessed::Preprocessed;
use super::reading::{ALLOW_PRIMITIVES, ELABORATE, PREPROCESS, Reading, files_to_watch};
use super::tools::Verilator;
use super::tree::Tree;
use crate::cores::error::BuildError;
use crate::cores::manifest::{Beside, Configured, Design, Manifest, dotted};

/// The file of a [`Finding`] in the cache.
const CACHED_FINDING: &str = "wrapper.json";

/// The wrapper that a design needs. It holds while its watched files keep their contents.
#[derive(Serialize, Deserialize)]
struct Finding {
    /// The wrapper's text, or `None` if the top module can do without.
    wrapper: Option<String>,
    watched: Vec<PathBuf>,
    digests: Vec<Option<Digest>>,
}

/// Makes a wrapper the top module of `design`, if it needs one.
pub(super) fn wrap(
    manifest: &Manifest,
    cache: &Cache,
    design: &mut Design,
) -> Result<(), BuildError> {
    let beside = manifest.beside()?;
    let interfaces = manifest.interfaces()?;
    let verilator = match Verilator::find() {
        Ok(verilator) => verilator,
        // Yosys alone can synthesise a core, with its ports as they are.
        Err(_) if beside.is_empty() && interfaces.is_empty() => return Ok(()),
        Err(cause) => return Err(BuildError::Tool(cause)),
    };
    let prober = Prober { verilator, manifest, cache, design, beside, interfaces };
    let Some(wrapper) = prober.recall_or_find()? else { return Ok(()) };

    design.top = verilog::wrapper_name(&design.top);
    let file_name = format!("{}.sv", design.top);
    for file in store(cache, "wrapper", &[(file_name, wrapper)])? {
        design.add_generated(file);
    }
    Ok(())
}

/// Verilator, set up to find the wrapper of one design.
struct Prober<'a> {
    verilator: Verilator,
    manifest: &'a Manifest,
    cache: &'a Cache,
    design: &'a Design,
    beside: Vec<Beside>,
    interfaces: Vec<Configured>,
}

impl Prober<'_> {
    /// Gives the wrapper's text, if one is needed. Verilator runs once for each content.
    fn recall_or_find(&self) -> Result<Option<String>, BuildError> {
        let design = self.design;
        let versions = (&self.verilator.version, env!("CARGO_PKG_VERSION"));
        let sources = (design_arguments(design), Digest::of_files(&design.folder, &design.files));
        let keys = (&self.beside, &self.interfaces, verilog::NamedPins::of(self.manifest));
        let entry = self.cache.lock_entry("ports", &(versions, sources, keys))?;
        if let Some(cached) = entry.read_json::<Finding>(CACHED_FINDING)
            && cached.digests == Digest::of_files(&design.folder, &cached.watched)
        {
            return Ok(cached.wrapper);
        }
        let Some(finding) = self.find()? else { return Ok(None) };
        entry.write_json(CACHED_FINDING, &finding)?;
        Ok(finding.wrapper)
    }

    /// Gives `None` for sources that are too faulty to tell. Their elaboration will say why.
    fn find(&self) -> Result<Option<Finding>, BuildError> {
        let design = self.design;
        let scratch = self.cache.scratch_folder()?;
        let work = scratch.path();
        let mut read = Reading { modules: self.unlisted_modules(), ..Reading::default() };
        let mut arguments = vec![OsString::from(PREPROCESS)];
        arguments.extend(design_arguments(design));
        arguments.extend(read.modules.iter().map(OsString::from));
        let preprocessed = invoke(&self.verilator, design, &arguments, work)?;
        if preprocessed.failure().is_some() {
            return Ok(None);
        }
        let text = Preprocessed::parse(&preprocessed.stdout);
        read.headers.extend(text.inclusions.iter().map(|inclusion| inclusion.header.clone()));
        let Some(plan) = Plan::new(self.manifest, design, &text, &self.beside, &self.interfaces)?
        else {
            return Ok(None);
        };

        let mut wrapper = None;
        if plan.is_certain() || plan.has_named_types {
            let tree = match self.elaborate(&plan, work) {
                Ok(tree) => tree,
                Err(error) if plan.is_certain() => return Err(error),
                Err(_) => return Ok(None),
            };
            let is_source = |file: &&Path| !file.starts_with(work);
            let files = tree.files().filter(is_source).map(dotted);
            read.modules.extend(files.filter(|file| !design.files.contains(file)));
            let signals = Signals::new(&tree);
            if plan.is_certain() || signals.has_struct_port(&plan.top.name) {
                let text = verilog::wrapper(self.manifest, &plan, &signals);
                wrapper = Some(text.map_err(|cause| self.manifest.error(None, cause))?);
            }
        }
        let watched = files_to_watch(design, &read);
        let digests = Digest::of_files(&design.folder, &watched);
        Ok(Some(Finding { wrapper, watched, digests }))
    }

    /// Lists the files that Verilator would find for the top and those beside it by their names.
    fn unlisted_modules(&self) -> Vec<PathBuf> {
        let design = self.design;
        let modules = self.beside.iter().map(|beside| &beside.module).chain([&design.top]);
        let file_of = |module: &String| {
            let places = places_of_module(design, Path::new(module));
            places.into_iter().find(|file| design.folder.join(file).is_file())
        };
        modules.filter_map(file_of).filter(|file| !design.files.contains(file)).collect()
    }

    /// Elaborates the probe for `plan` in the folder `work`.
    fn elaborate(&self, plan: &Plan, work: &Path) -> Result<Tree, BuildError> {
        let design = self.design;
        let file = work.join("probe.sv");
        write_whole(&file, verilog::probe(plan).as_bytes())?;
        let mut probe = design.clone();
        probe.top = verilog::PROBE.into();
        probe.parameters.clear();
        probe.files.push(file);

        let mut arguments = vec![OsString::from(ELABORATE)];
        arguments.extend(design_arguments(&probe));
        arguments.extend(ALLOW_PRIMITIVES.map(OsString::from));
        if let Some(failure) = invoke(&self.verilator, &probe, &arguments, work)?.failure() {
            let is_unknown = |name: &&String| failure.contains(&format!("not found: '{name}'"));
            return Err(match design.parameters.iter().map(|(name, _)| name).find(is_unknown) {
                Some(name) => self.manifest.unknown_parameter(design, name).into(),
                None => blame(self.manifest, design, &failure),
            });
        }
        Ok(Tree::read(work).map_err(|error| cannot_read(work, &error))?)
    }
}
