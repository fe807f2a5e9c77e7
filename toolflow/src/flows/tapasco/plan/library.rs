//! The kernels and the RTL cores that a composition can name.
//!
//! A core of the file's `cores` hides a kernel of the same name, and a kernel hides one of our cores.

use std::collections::BTreeMap;
use std::rc::Rc;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::{self, Ip};
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_results::CoreIdentity;
use pqcha_system::FileError;
use pqcha_system::cache::Digest;

use crate::hls::catalog::{Catalog, NO_KERNEL_IN_FOLDER};
use crate::hls::kernel::Kernel;
use crate::sweep::file::{CoreKeys, SweepFile};

/// What a PE is made from.
pub(super) enum PeSource {
    Kernel(Kernel),
    Core(PackedCore),
}

/// An RTL core as IP.
pub(super) struct PackedCore {
    pub ip: Ip,
    /// The digest of the zip.
    pub digest: String,
    pub has_nist_calls: bool,
    pub identity: CoreIdentity,
}

impl PeSource {
    pub fn id(&self) -> u32 {
        match self {
            Self::Kernel(kernel) => kernel.description.id,
            Self::Core(core) => core.ip.id,
        }
    }

    /// Counts the AXI masters of one instance.
    pub fn masters(&self) -> u32 {
        match self {
            Self::Kernel(kernel) => kernel.masters(),
            Self::Core(core) => core.ip.masters,
        }
    }
}

pub(super) struct Library<'a> {
    file: &'a SweepFile,
    pub kernels: Catalog,
    /// Our cores in each preset, and those of the file.
    cores: BTreeMap<String, Manifest>,
    /// The PEs that a composition has named so far.
    loaded: BTreeMap<String, Rc<PeSource>>,
}

impl<'a> Library<'a> {
    pub fn of(file: &'a SweepFile) -> Result<Self, FileError> {
        Ok(Self { file, kernels: kernels(file)?, cores: cores(file)?, loaded: BTreeMap::new() })
    }

    pub fn core_names(&self) -> impl Iterator<Item = &str> {
        self.cores.keys().map(String::as_str)
    }

    /// Reads the kernel `name` or packs the core `name`, once. Returns `None` if there is neither.
    pub fn load(&mut self, name: &str) -> Result<Option<Rc<PeSource>>, BuildError> {
        if !self.loaded.contains_key(name)
            && let Some(source) = self.read(name)?
        {
            self.loaded.insert(name.into(), Rc::new(source));
        }
        Ok(self.loaded.get(name).cloned())
    }

    /// Returns the PE `name`, if that has been loaded and is an RTL core.
    pub fn loaded_core(&self, name: &str) -> Option<&PackedCore> {
        match self.loaded.get(name)?.as_ref() {
            PeSource::Core(core) => Some(core),
            PeSource::Kernel(_) => None,
        }
    }

    fn read(&self, name: &str) -> Result<Option<PeSource>, BuildError> {
        let is_core_of_file = self.file.keys.cores.contains_key(name);
        if !is_core_of_file && let Some(kernel) = self.kernels.load(name)? {
            return Ok(Some(PeSource::Kernel(kernel)));
        }
        let Some(manifest) = self.cores.get(name) else { return Ok(None) };
        let ip = package::ip(manifest, name)?;
        let digest = Digest::of_json(&ip.zip).short();
        let has_nist_calls = manifest.pe.functions.iter().any(|function| function.scheme.is_some());
        let identity = manifest.identity();
        Ok(Some(PeSource::Core(PackedCore { ip, digest, has_nist_calls, identity })))
    }
}

/// Lists our kernels, and those of the file's `kernels`.
fn kernels(file: &SweepFile) -> Result<Catalog, FileError> {
    let mut catalog = Catalog::built_in()?;
    for written in &file.keys.kernels {
        let path = file.text.resolve(written.get_ref());
        let wrong = |cause: &str| file.error_at(written, format!("{} {cause}", path.display()));
        let descriptions = pqcha_devices::kernel::find(&path)
            .map_err(|error| wrong(&format!("cannot be read: {error}")))?;
        if descriptions.is_empty() {
            return Err(wrong(NO_KERNEL_IN_FOLDER));
        }
        for description in &descriptions {
            catalog.add(description)?;
        }
    }
    if let Some(workspace) = &file.workspace {
        catalog.take_copies(workspace);
    }
    Ok(catalog)
}

/// Lists our cores, by their own names and in each preset, and those of the file's `cores`.
fn cores(file: &SweepFile) -> Result<BTreeMap<String, Manifest>, FileError> {
    let mut cores = BTreeMap::new();
    for built_in in Manifest::built_in()? {
        let core = file.our_core(built_in)?;
        cores.insert(core.pe.name.clone(), core.clone());
        cores.extend(package::variants(&core));
    }
    for (name, keys) in &file.keys.cores {
        cores.insert(name.clone(), configured_core(file, keys)?);
    }
    Ok(cores)
}

/// Reads the core of a table `[cores.NAME]`, and gives it that table's preset and parameters.
fn configured_core(file: &SweepFile, keys: &CoreKeys) -> Result<Manifest, FileError> {
    let mut manifest = file.core(&keys.core)?;
    if let Some(preset) = &keys.preset {
        let is_known = manifest.choose_preset(preset.get_ref());
        if !is_known {
            let cause = format!("`{}` has no preset `{preset}`", manifest.pe.name);
            return Err(file.error_at(preset, cause));
        }
    }
    for (name, parameter) in &keys.parameters {
        manifest.set_parameter(file.parameter(name, parameter));
    }
    // A misspelt parameter is an error even in a core that no composition has yet.
    if !keys.parameters.is_empty()
        && let Err(BuildError::File(error)) = CoreFiles::find(&manifest)
    {
        return Err(error);
    }
    Ok(manifest)
}
