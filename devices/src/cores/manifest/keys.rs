//! A manifest as it is written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pqcha_system::settings::Spanned;
use serde::Deserialize;
use toml::Value;

/// A table whose keys know their lines.
pub(super) type Table<T> = BTreeMap<Spanned<String>, T>;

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
    #[serde(default)]
    pub data: Option<Vec<Spanned<PathBuf>>>,
    #[serde(default)]
    pub defines: Table<Value>,
    #[serde(default)]
    pub parameters: Table<Value>,
    #[serde(default)]
    pub presets: Table<Table<Value>>,
    pub profile: Option<ProfileKeys>,
    pub max_cycles: Option<Spanned<u64>>,
    pub byte_order: Option<Spanned<String>>,
    pub protocol: Option<Spanned<Protocol>>,
    pub poll: Option<Spanned<bool>>,
    #[serde(rename = "return")]
    pub return_register: Option<Spanned<Value>>,
    #[serde(default)]
    pub return_varies: bool,
    #[serde(default)]
    pub overread: u32,
    pub outstanding: Option<Spanned<u32>>,
    pub on_bus_error: Option<Spanned<i32>>,
    pub scratch: Option<Spanned<Scratch>>,
    #[serde(default)]
    pub ports: PortKeys,
    #[serde(default)]
    pub scheme: Table<Table<Table<Value>>>,
    #[serde(default)]
    pub function: Table<Table<Value>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProfileKeys {
    pub port: Spanned<String>,
    pub units: Spanned<Vec<Spanned<String>>>,
    #[serde(default)]
    pub floors: Table<Vec<Spanned<String>>>,
}

/// Vitis's names for its two ways to start a kernel.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Protocol {
    ApCtrlHs,
    ApCtrlChain,
}

/// Memory at a fixed address that the core may use as it likes.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scratch {
    pub at: u32,
    pub bytes: u32,
}

/// What the names of the ports do not tell.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PortKeys {
    pub clock: Option<Spanned<String>>,
    pub reset: Option<Spanned<String>>,
    pub reset_active: Option<Level>,
    pub interrupt: Option<Spanned<String>>,
    pub control: Option<Spanned<String>>,
    #[serde(default)]
    pub tie: BTreeMap<Spanned<String>, u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Low,
    High,
}
