//! The versions of the tools that a sweep's results come from.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use pqcha_devices::cores::verilator::Verilator;
use pqcha_system::tool::Tool;
use serde::{Deserialize, Serialize};

use crate::tools::table::{NEXTPNR, VITIS_HLS, VIVADO, VIVADO_HLS, YOSYS};
use crate::tools::tapasco_home;
use crate::tools::version::{
    VersionedProgram, nextpnr_release, stated_version, vendor_release, yosys_release,
};

/// A tool whose version is stored with the results that it has made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SweepTool {
    Pqcha,
    Tapasco,
    /// Vitis HLS, or else Vivado HLS, as TaPaSCo chooses.
    Hls,
    Vivado,
    Verilator,
    Yosys,
    Nextpnr,
}

/// The version of each tool. A tool that does not tell its version has no entry.
pub(crate) type Versions = BTreeMap<SweepTool, String>;

impl fmt::Display for SweepTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pqcha => "pqcha",
            Self::Tapasco => "TaPaSCo",
            Self::Hls => "the HLS compiler",
            Self::Vivado => "Vivado",
            Self::Verilator => "Verilator",
            Self::Yosys => "Yosys",
            Self::Nextpnr => "nextpnr",
        })
    }
}

impl SweepTool {
    /// Returns the tool's key in the provenance of a result, which has a key of its own for pqcha.
    pub fn name_in_provenance(self) -> Option<&'static str> {
        match self {
            Self::Pqcha => None,
            Self::Tapasco => Some("tapasco"),
            Self::Hls => Some("hls"),
            Self::Vivado => Some("vivado"),
            Self::Verilator => Some("verilator"),
            Self::Yosys => Some("yosys"),
            Self::Nextpnr => Some("nextpnr"),
        }
    }

    /// Returns the version on this machine. Vivado takes seconds to tell it, so each tool is asked once.
    pub fn installed_version(self) -> Option<String> {
        static ANSWERS: Mutex<BTreeMap<SweepTool, Option<String>>> = Mutex::new(BTreeMap::new());
        let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        answers.entry(self).or_insert_with(|| self.ask()).clone()
    }

    fn ask(self) -> Option<String> {
        match self {
            Self::Pqcha => Some(env!("CARGO_PKG_VERSION").into()),
            Self::Tapasco => Some(format!("scripts {}", tapasco_home::scripts_digest()?.short())),
            Self::Hls => release_of_vendor(&VITIS_HLS).or_else(|| release_of_vendor(&VIVADO_HLS)),
            Self::Vivado => release_of_vendor(&VIVADO),
            Self::Verilator => Some(Verilator::find().ok()?.version),
            Self::Yosys => Some(yosys_release(&version_line(&YOSYS)?).into()),
            Self::Nextpnr => {
                let nextpnr = VersionedProgram::find_patiently(&NEXTPNR).ok()?;
                Some(nextpnr_release(&nextpnr.version).into())
            }
        }
    }
}

fn version_line(tool: &Tool) -> Option<String> {
    stated_version(tool, &tool.find().ok()?)
}

fn release_of_vendor(tool: &Tool) -> Option<String> {
    let line = version_line(tool)?;
    Some(vendor_release(&line).unwrap_or(line))
}

/// Returns the versions of `tools` on this machine.
pub(super) fn installed(tools: &[SweepTool]) -> Versions {
    tools.iter().filter_map(|&tool| Some((tool, tool.installed_version()?))).collect()
}

/// Describes the first tool of `recorded` that has another version on this machine. A tool that is
/// not installed says nothing against a result.
pub(super) fn first_change(recorded: &Versions) -> Option<String> {
    for (tool, before) in recorded {
        if let Some(now) = tool.installed_version()
            && now != *before
        {
            return Some(format!("{tool} has changed from `{before}` to `{now}`"));
        }
    }
    None
}
