//! The RTL cores that a composition can name: ours in each preset, and those of the file's `cores`.

use std::collections::BTreeMap;

use pqcha_cores::manifest::Manifest;
use pqcha_cores::package::{self, Ip};
use pqcha_files::FileError;

use crate::sweep_file::SweepFile;

pub(super) struct Cores {
    named: BTreeMap<String, Manifest>,
    packed: BTreeMap<String, Ip>,
}

impl Cores {
    pub fn of(file: &SweepFile) -> Result<Self, FileError> {
        let ours = Manifest::built_in()?;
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
            keys.parameters.iter().for_each(|(name, value)| manifest.set_parameter(name, &value.0));
            named.insert(name.clone(), manifest);
        }
        Ok(Self { named, packed: BTreeMap::new() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str)
    }

    /// Packs the core `name`, if there is one, and gives its id.
    pub fn load(&mut self, file: &SweepFile, name: &str) -> Result<Option<u32>, FileError> {
        if let Some(manifest) = self.named.get(name).filter(|_| !self.packed.contains_key(name)) {
            self.packed.insert(
                name.into(),
                package::ip(manifest, name).map_err(|error| file.about(error))?,
            );
        }
        Ok(self.packed(name).map(|ip| ip.id))
    }

    /// One that has been loaded.
    pub fn packed(&self, name: &str) -> Option<&Ip> {
        self.packed.get(name)
    }

    /// Whether `pqcha bench` has anything to time on it.
    pub fn has_nist_calls(&self, name: &str) -> bool {
        self.named.get(name).is_some_and(|it| it.pe.functions.iter().any(|it| it.scheme.is_some()))
    }
}
