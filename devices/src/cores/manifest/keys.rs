//! A manifest as it is written. `docs/reference/manifests.md` says what each key means, and its default.
//!
//! A `Spanned` value knows where it stands in the text, so that an error about it can name the line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use pqcha_system::settings::Spanned;
use serde::Deserialize;
use toml::Value;

use super::source_keys::{BesideKeys, VhdlKeys};

/// The newest `schema` of a manifest that can be read.
pub(crate) const SCHEMA: u32 = 1;

/// A table whose keys know their lines.
pub(super) type Table<T> = BTreeMap<Spanned<String>, T>;

/// The table of one function: what each register holds, by its offset, and perhaps `returns`.
pub(super) type FunctionTable = Table<Value>;

/// Steps, each with its line.
pub(super) type StepList = Vec<Spanned<toml::Table>>;

/// The top level of a manifest.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    #[allow(dead_code, reason = "`Settings::parse` checks it")]
    schema: Option<u32>,
    pub name: Option<Spanned<String>>,
    pub id: Option<Spanned<u32>>,
    pub top: Option<Spanned<String>>,
    #[serde(default)]
    pub sources: Vec<Spanned<PathBuf>>,
    #[serde(default)]
    pub include: Vec<Spanned<PathBuf>>,
    /// The ROM files. An empty list says that there are none, which a missing key does not.
    #[serde(default)]
    pub data: Option<Vec<Spanned<PathBuf>>>,
    /// The value of each `${NAME}` in a file list.
    #[serde(default)]
    pub variables: Table<String>,
    #[serde(default)]
    pub vhdl: VhdlKeys,
    /// The modules that are joined to the top module, by the names of their instances.
    #[serde(default)]
    pub beside: Table<BesideKeys>,
    /// The parameters of the interface at each interface port of the top module.
    #[serde(default)]
    pub interfaces: Table<Table<Value>>,
    #[serde(default)]
    pub defines: Table<Value>,
    #[serde(default)]
    pub parameters: Table<Value>,
    /// The parameters of each preset, by the preset's name.
    #[serde(default)]
    pub presets: Table<Table<Value>>,
    pub profile: Option<ProfileKeys>,
    pub max_cycles: Option<Spanned<u64>>,
    pub byte_order: Option<Spanned<String>>,
    pub protocol: Option<Spanned<Protocol>>,
    pub poll: Option<Spanned<bool>>,
    /// The offset of the return register, or `false`.
    #[serde(rename = "return")]
    pub return_register: Option<Spanned<Value>>,
    #[serde(default)]
    pub return_varies: bool,
    #[serde(default)]
    pub overread: u32,
    pub address_bits: Option<Spanned<u32>>,
    pub outstanding: Option<Spanned<u32>>,
    pub on_bus_error: Option<Spanned<i32>>,
    pub scratch: Option<Spanned<Scratch>>,
    #[serde(default)]
    pub ports: PortKeys,
    /// The channels of a core with steps, by their names.
    #[serde(default)]
    pub channel: Table<Table<Value>>,
    /// The lists of steps that functions share, by their names.
    #[serde(default)]
    pub steps: Table<StepList>,
    /// The NIST calls, by their scheme and then by their operation.
    #[serde(default)]
    pub scheme: Table<Table<FunctionTable>>,
    /// All other functions, by their names.
    #[serde(default)]
    pub function: Table<FunctionTable>,
}

impl Keys {
    /// Finds the table of the function whose name stands at `span`.
    pub fn function_at(&self, span: &Range<usize>) -> Option<&FunctionTable> {
        let mut tables = self.scheme.values().flatten().chain(&self.function);
        tables.find(|(name, _)| name.span() == *span).map(|(_, table)| table)
    }
}

/// The table `[profile]`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProfileKeys {
    pub port: Spanned<String>,
    pub units: Spanned<Vec<Spanned<String>>>,
    /// The units of each group, by the group's name.
    #[serde(default)]
    pub floors: Table<Vec<Spanned<String>>>,
}

/// Vitis's names for its two ways to start a kernel.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Protocol {
    /// A call is a start and a done.
    ApCtrlHs,
    /// After done, the kernel waits for `ap_continue`.
    ApCtrlChain,
}

/// Memory at a fixed address that the core may use as it likes.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scratch {
    /// The address of the first byte.
    pub at: u32,
    /// The size of the memory.
    pub bytes: u32,
}

/// The table `[ports]`, which says what the names of the ports do not.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PortKeys {
    pub clock: Option<Spanned<String>>,
    pub reset: Option<Spanned<String>>,
    pub reset_active: Option<Level>,
    pub interrupt: Option<Spanned<String>>,
    /// The name of the slave that is the control port.
    pub control: Option<Spanned<String>>,
    /// The constant for each input that is tied to one, by the input's name.
    #[serde(default)]
    pub tie: Table<u64>,
    /// The inputs that get fresh random bits in every cycle.
    #[serde(default)]
    pub random: Vec<Spanned<String>>,
}

/// The level at which a reset is active.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Low,
    High,
}
