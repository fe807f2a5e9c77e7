//! The result of `pqcha status`: the devices and the outside tools of a machine.

use serde::{Deserialize, Serialize};

use crate::{Cell, Column, Document, Table, TitledTable, Tone};

/// What a machine has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusResult {
    /// Every device that was looked for.
    pub devices: Vec<DeviceStatus>,
    /// Every outside program and library that was looked for.
    pub tools: Vec<ToolStatus>,
    /// A sentence for each tool that will not work here, alone or with the others.
    pub warnings: Vec<String>,
}

/// One device, and what it offers or why it cannot be opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceStatus {
    /// The device's name for `--device`.
    pub name: String,
    /// Whether the device can be opened.
    pub available: bool,
    /// Why the device cannot be opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What the device offers, if it can be opened.
    #[serde(flatten)]
    pub offer: Option<Offer>,
}

/// What a device offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// Whether the device is a physical card.
    pub physical: bool,
    /// The PEs' clock, if the device has one.
    pub clock_mhz: Option<f64>,
    /// The names of the operations, for each scheme by its name.
    #[serde(with = "tuple_vec_map")]
    pub operations: Vec<(String, Vec<String>)>,
    /// The names of the functions that belong to no scheme.
    pub functions: Vec<String>,
    /// Every PE of the device, whether pqcha knows it or not.
    pub pes: Vec<PeStatus>,
}

/// One PE of a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeStatus {
    /// The device's name for the PE.
    pub name: String,
    /// The PE's id.
    pub id: u32,
    /// The number of instances.
    pub instances: usize,
}

/// One outside program or library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolStatus {
    /// The tool's name.
    pub name: String,
    /// Where the tool is, if it was found.
    pub path: Option<String>,
    /// The tool's version, if it tells one.
    pub version: Option<String>,
}

impl StatusResult {
    /// Lists each tool with its path and its version.
    pub fn tool_table(&self) -> Table {
        let mut table =
            Table::new([Column::left("Tool").gap(2).width(12), Column::left("Found").gap(1)]);
        for tool in &self.tools {
            let version = tool.version.as_deref().unwrap_or("version unknown");
            let found = match &tool.path {
                Some(path) => format!("{path} ({version})"),
                None => "not found".into(),
            };
            let tone = tool.path.is_none().then_some(Tone::Warning);
            table.push([Cell::text(&tool.name), Cell::text(found).with_tone(tone)]);
        }
        table
    }
}

impl Document for StatusResult {
    const KIND: &'static str = "status";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        let devices = self.devices.iter().map(|device| {
            let offer = device.offer.as_ref();
            [
                ("Device", Cell::text(&device.name)),
                ("MHz", Cell::exact(offer.and_then(|offer| offer.clock_mhz))),
                ("PEs", Cell::exact(offer.map(|offer| offer.pes.len() as f64))),
                ("Error", Cell::optional_text(device.error.as_ref())),
            ]
        });
        vec![
            TitledTable::new("devices", "Devices", Table::from_rows(devices)),
            TitledTable::new("tools", "Tools", self.tool_table()),
        ]
    }
}
