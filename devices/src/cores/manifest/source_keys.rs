//! The tables of a manifest that say how its sources are put together, as they are written.

use pqcha_system::settings::Spanned;
use serde::Deserialize;
use toml::Value;

use super::keys::Table;

/// The table `[vhdl]`.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VhdlKeys {
    /// The year of the language's revision.
    pub standard: Option<Spanned<u32>>,
    /// The name of the library that holds the sources.
    pub library: Option<Spanned<String>>,
    /// The generics of each entity that Verilog instantiates.
    #[serde(default)]
    pub generics: Table<Table<Value>>,
}

/// One table `[beside.NAME]`: a module that is joined to the top module.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BesideKeys {
    pub module: Spanned<String>,
    #[serde(default)]
    pub parameters: Table<Value>,
}
