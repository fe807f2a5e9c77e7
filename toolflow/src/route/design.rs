//! The parts of Yosys's JSON format that the route reads.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::error::ToolError;

/// One flattened module.
#[derive(Deserialize)]
pub(super) struct Module {
    #[serde(default)]
    pub ports: BTreeMap<String, Net>,
    #[serde(default)]
    pub cells: BTreeMap<String, Cell>,
    #[serde(default)]
    pub memories: BTreeMap<String, Memory>,
    #[serde(default)]
    pub netnames: BTreeMap<String, Net>,
}

impl Module {
    /// Reads the module `name` from `json`, which is the content of the file at `path`.
    pub fn parse(json: &[u8], name: &str, path: &Path) -> Result<Self, ToolError> {
        #[derive(Deserialize)]
        struct Design {
            modules: BTreeMap<String, Module>,
        }
        let unreadable = |cause: String| {
            ToolError::Tool(format!("Yosys's {} cannot be read: {cause}", path.display()))
        };
        let mut design: Design =
            serde_json::from_slice(json).map_err(|error| unreadable(error.to_string()))?;
        design.modules.remove(name).ok_or_else(|| unreadable(format!("it has no module {name}")))
    }
}

/// A port or a named wire.
#[derive(Deserialize)]
pub(super) struct Net {
    /// Only a port has one.
    pub direction: Option<Direction>,
    /// The least significant bit comes first.
    pub bits: Vec<Bit>,
    /// The lowest index in the declaration.
    #[serde(default)]
    offset: i64,
    /// This is 1 for a range that counts up, such as `[0:7]`.
    #[serde(default)]
    upto: u8,
    #[serde(default)]
    pub attributes: Attributes,
}

impl Net {
    /// Returns the index that the declaration gives to `bits[position]`.
    pub fn index_of(&self, position: usize) -> i64 {
        let from_offset = if self.upto == 0 { position } else { self.bits.len() - 1 - position };
        self.offset + from_offset as i64
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Input,
    Output,
    Inout,
}

/// One bit of a net. Bits that are joined have the same number.
#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub(super) enum Bit {
    Signal(u64),
    Constant(char),
}

#[derive(Deserialize)]
pub(super) struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub attributes: Attributes,
    #[serde(default)]
    pub connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
pub(super) struct Memory {
    #[serde(default)]
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
pub(super) struct Attributes {
    /// Places such as `a.sv:6.3-6.20`, separated by `|`.
    #[serde(default)]
    pub src: String,
    /// Our scripts set this on the wire that the RTL declares for a register. Its aliases lack it.
    pub pqcha_register: Option<serde::de::IgnoredAny>,
}
