//! The parameters and macros of a design. A parameter's value comes from the manifest, from a preset
//! that replaces the manifest's, or from an override that replaces both.

use std::collections::BTreeSet;

use pqcha_system::FileError;
use pqcha_system::settings::Spanned;
use toml::Value;

use super::Manifest;
use super::design::Design;
use super::keys::Table;
use super::value::{ParameterValue, is_identifier, macro_text, parameter_text};
use crate::cores::sources::Source;

/// The advice for a parameter that is local (IEEE 1800-2017, 6.20.1).
const LOCAL_PARAMETER_ADVICE: &str = "a local parameter cannot be set, and in a module with a \
                                      `#( )` list, every parameter of the body is local: move it \
                                      into the list";

/// A value for a parameter, in place of the manifest's.
#[derive(Clone, PartialEq)]
pub struct Override {
    /// The name of the top module's parameter.
    pub name: String,
    /// The value that the parameter gets.
    pub value: ParameterValue,
    /// The file or the option that gives the value, and the line in that file. Errors name them.
    pub origin: (String, Option<u64>),
}

impl Manifest {
    /// Lists the names of the presets.
    pub fn presets(&self) -> impl Iterator<Item = &str> {
        self.keys.presets.keys().map(|name| name.get_ref().as_str())
    }

    /// Takes the parameters of the preset `name`, whatever its case, and tells whether there is such
    /// a preset. A value from [`set_parameter`](Self::set_parameter) still takes precedence.
    pub fn choose_preset(&mut self, name: &str) -> bool {
        let mut presets = self.keys.presets.iter();
        let Some((spelled, preset)) =
            presets.find(|(key, _)| key.get_ref().eq_ignore_ascii_case(name))
        else {
            return false;
        };
        for (parameter, value) in preset {
            // `insert` alone would keep the old key, and an error would then name the old line.
            self.keys.parameters.remove(parameter);
            self.keys.parameters.insert(parameter.clone(), value.clone());
        }
        self.preset = Some(spelled.get_ref().clone());
        true
    }

    /// Returns the name of the preset that has been chosen, as the manifest spells it.
    pub(crate) fn chosen_preset(&self) -> Option<&str> {
        self.preset.as_deref()
    }

    /// Lists the parameters that [`set_parameter`](Self::set_parameter) has set, each once.
    pub(crate) fn overridden_parameters(&self) -> Vec<String> {
        let names: BTreeSet<_> = self.overrides.iter().map(|parameter| &parameter.name).collect();
        names.into_iter().cloned().collect()
    }

    /// Gives a parameter of the top module another value than the manifest does.
    pub fn set_parameter(&mut self, parameter: Override) {
        self.overrides.push(parameter);
    }

    /// Makes the error for the parameter `name`, which is set, but which the top module does not have.
    pub(crate) fn unknown_parameter(&self, design: &Design, name: &str) -> FileError {
        let error = self.parameter_error(name, format!("{} has no parameter `{name}`", design.top));
        for file in &design.files {
            if let Ok(source) = Source::read(&design.folder.join(file))
                && source.has_module(&design.top)
                && source.words.contains(name)
            {
                return error.advise(LOCAL_PARAMETER_ADVICE);
            }
        }
        error
    }

    /// Lists the name and the Verilog text of each macro.
    pub(super) fn defines_as_verilog(&self) -> Result<Vec<(String, String)>, FileError> {
        self.table_as_verilog(&self.keys.defines, macro_text)
    }

    /// Lists the name and the Verilog text of each parameter: first those of the manifest or its
    /// preset, and then those that are overridden.
    pub fn parameters_as_verilog(&self) -> Result<Vec<(String, String)>, FileError> {
        let mut parameters = self.table_as_verilog(&self.keys.parameters, parameter_text)?;
        for Override { name, value, .. } in &self.overrides {
            if !is_identifier(name) {
                let cause = format!("`{name}` is no name of a parameter");
                return Err(self.parameter_error(name, cause));
            }
            parameters.retain(|(earlier, _)| earlier != name);
            parameters.push((name.clone(), value.verilog().into()));
        }
        Ok(parameters)
    }

    /// Checks each name of `table`, and turns its value into Verilog with `to_verilog`.
    pub(super) fn table_as_verilog(
        &self,
        table: &Table<Value>,
        to_verilog: fn(&Value) -> Result<String, String>,
    ) -> Result<Vec<(String, String)>, FileError> {
        let mut entries = Vec::new();
        for (name, value) in table {
            let error = |cause: &str| self.text.error(name.span(), format!("`{name}` {cause}"));
            if !is_identifier(name.get_ref()) {
                return Err(error("is no name of letters, digits and `_`"));
            }
            let verilog = to_verilog(value).map_err(|cause| error(&cause))?;
            entries.push((name.get_ref().clone(), verilog));
        }
        Ok(entries)
    }

    /// Makes an error at the place that has last set the parameter `name`.
    fn parameter_error(&self, name: &str, cause: String) -> FileError {
        if let Some(parameter) = self.overrides.iter().rfind(|parameter| parameter.name == name) {
            let (file, line) = &parameter.origin;
            let mut error = FileError::new(file, cause);
            error.line = *line;
            return error;
        }
        let key = self.keys.parameters.keys().find(|key| key.get_ref() == name);
        self.error(key.map(Spanned::span), cause)
    }
}
