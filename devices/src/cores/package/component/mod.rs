//! An IP's `component.xml`, in IP-XACT (IEEE 1685-2009) with the extensions that Vivado needs.
//!
//! The document is the template `component.xml.j2`, and this file gathers its values.
//!
//! | Module | Describes |
//! |---|---|
//! | `interfaces` | The AXI buses, the clock, the reset and the interrupt |
//! | `memories` | The addresses that a master reaches, and those of the control port |
//! | `file_list` | The sources, the headers and the data |

mod file_list;
mod interfaces;
mod memories;

use std::path::PathBuf;

use minijinja::context;

use super::flat::Flat;
use super::top::Top;
use crate::cores::error::BuildError;
use crate::cores::template::render;

pub(super) const FILE_NAME: &str = "component.xml";

/// The vendor of every IP. With the library, the IP's name and the version, it identifies the IP.
pub(super) const VENDOR: &str = "pqcha";
pub(super) const LIBRARY: &str = "user";
pub(super) const VERSION: &str = "1.0";

/// The script of the IP's dialog in Vivado. All parameters are set, so it asks only for a name.
pub(super) const DIALOG: &str = include_str!("dialog.tcl");

/// The FPGA families of TaPaSCo's platforms.
const FAMILIES: [&str; 13] = [
    "artix7",
    "kintex7",
    "virtex7",
    "zynq",
    "kintexu",
    "virtexu",
    "kintexuplus",
    "virtexuplus",
    "virtexuplusHBM",
    "virtexuplus58g",
    "zynquplus",
    "zynquplusRFSOC",
    "versal",
];

/// Returns where the script [`DIALOG`] lies in the IP called `name`.
pub(super) fn dialog_path(name: &str) -> PathBuf {
    format!("xgui/{name}_v1_0.tcl").into()
}

/// Writes the `component.xml` of the IP called `name`. Each master declares `outstanding` bursts.
pub(super) fn xml(
    name: &str,
    top: &Top,
    flat: &Flat,
    outstanding: u32,
) -> Result<String, BuildError> {
    let values = context! {
        vendor => VENDOR,
        library => LIBRARY,
        name,
        version => VERSION,
        interfaces => interfaces::of(top, outstanding),
        address_spaces => memories::address_spaces(top),
        memory_maps => memories::memory_maps(top),
        module => top.module,
        ports => top.ports,
        files => file_list::of(flat),
        dialog_path => file_list::parts_of(&dialog_path(name)),
        families => FAMILIES,
    };
    render(FILE_NAME, include_str!("component.xml.j2"), values)
}
