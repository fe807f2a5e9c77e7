//! Checks the tables `[vhdl]`, `[beside]` and `[interfaces]`, and turns their values into Verilog.

use std::ops::Range;

use pqcha_system::FileError;
use pqcha_system::settings::Spanned;
use serde::Serialize;
use toml::Value;

use super::Manifest;
use super::keys::Table;
use super::value::{is_identifier, parameter_text};

/// Something of the design that the manifest names, with the parameters that it gives to it.
#[derive(Serialize)]
pub(crate) struct Configured {
    pub name: String,
    /// The name of each parameter, and its value as Verilog text.
    pub parameters: Vec<(String, String)>,
    /// Where the name stands in the manifest.
    #[serde(skip)]
    pub span: Range<usize>,
}

/// A module that is joined to the top module.
#[derive(Serialize)]
pub(crate) struct Beside {
    pub module: String,
    pub instance: Configured,
}

/// How a core's VHDL is read.
pub(crate) struct VhdlOptions {
    /// The revision of the language, as GHDL calls it.
    pub standard: &'static str,
    pub library: String,
    /// The entities whose generics are set.
    pub entities: Vec<Configured>,
}

impl Manifest {
    /// Returns what the table `[vhdl]` says, with its defaults.
    pub(crate) fn vhdl_options(&self) -> Result<VhdlOptions, FileError> {
        let keys = &self.keys.vhdl;
        let standard = match keys.standard.as_ref().map(|year| (*year.get_ref(), year.span())) {
            None | Some((1993, _)) => "93c",
            Some((2008, _)) => "08",
            Some((_, span)) => return Err(self.text.error(span, "must be 1993 or 2008")),
        };
        let library = match &keys.library {
            Some(name) => self.identifier(name)?,
            None => "work".into(),
        };
        Ok(VhdlOptions { standard, library, entities: self.all_configured(&keys.generics)? })
    }

    /// Lists the modules that are joined to the top module.
    pub(crate) fn beside(&self) -> Result<Vec<Beside>, FileError> {
        let mut modules = Vec::new();
        for (name, keys) in &self.keys.beside {
            modules.push(Beside {
                module: self.identifier(&keys.module)?,
                instance: self.configured(name, &keys.parameters)?,
            });
        }
        Ok(modules)
    }

    /// Lists the interface ports whose interfaces get parameters.
    pub(crate) fn interfaces(&self) -> Result<Vec<Configured>, FileError> {
        self.all_configured(&self.keys.interfaces)
    }

    fn all_configured(&self, tables: &Table<Table<Value>>) -> Result<Vec<Configured>, FileError> {
        tables.iter().map(|(name, parameters)| self.configured(name, parameters)).collect()
    }

    fn configured(
        &self,
        name: &Spanned<String>,
        parameters: &Table<Value>,
    ) -> Result<Configured, FileError> {
        Ok(Configured {
            name: self.identifier(name)?,
            parameters: self.table_as_verilog(parameters, parameter_text)?,
            span: name.span(),
        })
    }

    fn identifier(&self, name: &Spanned<String>) -> Result<String, FileError> {
        if !is_identifier(name.get_ref()) {
            let cause = format!("`{name}` is no name of letters, digits and `_`");
            return Err(self.text.error(name.span(), cause));
        }
        Ok(name.get_ref().clone())
    }
}
