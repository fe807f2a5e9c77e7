//! Lets a core read its data files under other names, for a tool that cannot be led to them by the
//! names in its sources.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use pqcha_system::{FileError, cannot_read};

use super::CoreFiles;
use crate::cores::manifest::Design;
use crate::cores::sources::replace_strings;

/// The new name for each name of a data file that changes.
type NewNames = BTreeMap<String, String>;

impl CoreFiles {
    /// Returns the design with the new names in its parameters and macros.
    pub fn design_with(&self, new_names: &NewNames) -> Design {
        let mut design = self.design.clone();
        for (_, value) in design.parameters.iter_mut().chain(&mut design.defines) {
            let renamed = replace_strings(value.as_bytes(), new_names);
            *value = String::from_utf8_lossy(&renamed).into_owned();
        }
        design
    }

    /// Returns the new text of each source and header that has one of the old names, by the file's
    /// real path.
    pub fn texts_with(
        &self,
        new_names: &NewNames,
    ) -> Result<BTreeMap<PathBuf, Vec<u8>>, FileError> {
        let mut texts = BTreeMap::new();
        for file in self.design.files.iter().chain(&self.headers) {
            let path = self.design.real(file);
            let text = fs::read(&path).map_err(|error| cannot_read(&path, &error))?;
            let renamed = replace_strings(&text, new_names);
            if renamed != text {
                texts.insert(path, renamed);
            }
        }
        Ok(texts)
    }
}
