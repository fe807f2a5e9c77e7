//! The RTL cores that a composition can name: ours in each preset, and those of the file's `cores`.

use std::collections::BTreeMap;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::{self, Ip};
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_system::FileError;

use crate::digest::digest;
use crate::sweep::file::SweepFile;
use crate::sweep::schedule::SweepError;

pub(super) struct Cores {
    named: BTreeMap<String, Manifest>,
    /// Each with the digest of its zip.
    packed: BTreeMap<String, (Ip, String)>,
}

impl Cores {
    pub fn of(file: &SweepFile) -> Result<Self, FileError> {
        let ours = Manifest::built_in()?.into_iter().map(|core| file.our_core(core));
        let ours = ours.collect::<Result<Vec<_>, _>>()?;
        let mut named: BTreeMap<_, _> =
            ours.iter().map(|it| (it.pe.name.clone(), it.clone())).collect();
        named.extend(ours.iter().flat_map(package::variants));
        for (name, keys) in &file.keys.cores {
            let mut manifest = file.core(&keys.core)?;
            if let Some(preset) =
                keys.preset.as_ref().filter(|it| !manifest.choose_preset(it.get_ref()))
            {
                return Err(file.text.error(
                    preset.span(),
                    format!("`{}` has no preset `{preset}`", manifest.pe.name),
                ));
            }
            for (name, parameter) in &keys.parameters {
                manifest.set_parameter(file.parameter(name, parameter));
            }
            // A misspelt parameter is an error also in a core that no composition has yet.
            if !keys.parameters.is_empty()
                && let Err(BuildError::File(error)) = CoreFiles::find(&manifest)
            {
                return Err(error);
            }
            named.insert(name.clone(), manifest);
        }
        Ok(Self { named, packed: BTreeMap::new() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str)
    }

    /// Packs the core `name`, if there is one, and gives its id.
    pub fn load(&mut self, name: &str) -> Result<Option<u32>, SweepError> {
        if let Some(manifest) = self.named.get(name).filter(|_| !self.packed.contains_key(name)) {
            let ip = package::ip(manifest, name)?;
            let digest = digest(&ip.zip);
            self.packed.insert(name.into(), (ip, digest));
        }
        Ok(self.packed(name).map(|ip| ip.id))
    }

    /// One that has been loaded.
    pub fn packed(&self, name: &str) -> Option<&Ip> {
        self.packed.get(name).map(|(ip, _)| ip)
    }

    /// That of a loaded core's zip.
    pub fn digest(&self, name: &str) -> Option<&str> {
        self.packed.get(name).map(|(_, digest)| digest.as_str())
    }

    /// Whether `pqcha bench` has anything to time on it.
    pub fn has_nist_calls(&self, name: &str) -> bool {
        self.named.get(name).is_some_and(|it| it.pe.functions.iter().any(|it| it.scheme.is_some()))
    }
}
