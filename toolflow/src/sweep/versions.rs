//! The versions of the tools that a sweep's results come from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{env, fmt, fs};

use pqcha_devices::cores::verilator::Verilator;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::digest::{digest, sha256};
use crate::tools::installed as tools;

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
}

/// A tool that does not tell its version has no entry.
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
        })
    }
}

impl SweepTool {
    /// The version on this machine. Vivado takes seconds to tell it, so each tool is asked once.
    pub fn installed(self) -> Option<String> {
        static ANSWERS: Mutex<BTreeMap<SweepTool, Option<String>>> = Mutex::new(BTreeMap::new());
        let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        answers.entry(self).or_insert_with(|| self.ask()).clone()
    }

    fn ask(self) -> Option<String> {
        let said = |program: &str, argument| tools::version(&which::which(program).ok()?, argument);
        let of_vendor = |program| {
            let line = said(program, "-version")?;
            Some(vendor_release(&line).unwrap_or(line))
        };
        match self {
            Self::Pqcha => Some(env!("CARGO_PKG_VERSION").into()),
            Self::Tapasco => scripts_digest(Path::new(&env::var_os("TAPASCO_HOME_TCL")?)),
            Self::Hls => of_vendor("vitis_hls").or_else(|| of_vendor("vivado_hls")),
            Self::Vivado => of_vendor("vivado"),
            Self::Verilator => Verilator::find().ok().map(|verilator| verilator.version),
            Self::Yosys => said("yosys", "-V").map(|line| yosys_release(&line).into()),
        }
    }
}

/// Those of `tools` on this machine.
pub(crate) fn installed(tools: &[SweepTool]) -> Versions {
    tools.iter().filter_map(|&tool| Some((tool, tool.installed()?))).collect()
}

/// A sentence about the first tool of `recorded` that has another version here. A tool that is not
/// here says nothing against a result.
pub(crate) fn first_change(recorded: &Versions) -> Option<String> {
    recorded.iter().find_map(|(tool, before)| {
        let now = tool.installed().filter(|now| now != before)?;
        Some(format!("{tool} has changed from `{before}` to `{now}`"))
    })
}

/// The `2023.2` in `Vivado v2023.2 (64-bit)`, which a report spells `Vivado v.2023.2`.
pub(crate) fn vendor_release(line: &str) -> Option<String> {
    let numbers = line.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    let is_release = |number: &&str| number.starts_with("20") && number.find('.') == Some(4);
    numbers.map(|number| number.trim_matches('.')).find(is_release).map(String::from)
}

/// Yosys's version without the compiler that built it.
pub(crate) fn yosys_release(line: &str) -> &str {
    line.split(" (").next().unwrap_or(line)
}

/// A checkout of TaPaSCo keeps its version between releases. What it has Vivado build is written in the scripts below `folder`.
fn scripts_digest(folder: &Path) -> Option<String> {
    let mut scripts = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.ok()?.into_path();
        if path.extension().is_some_and(|ending| ending == "tcl" || ending == "template") {
            scripts.push(sha256(&fs::read(path).ok()?));
        }
    }
    Some(format!("scripts {}", digest(&scripts)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_and_the_program_name_a_release_alike() {
        for line in ["Vivado v.2023.2", "vivado v2023.2 (64-bit)", "HLS 2023.2"] {
            assert_eq!(vendor_release(line).as_deref(), Some("2023.2"));
        }
        assert_eq!(vendor_release("Vivado v.2023.2.2").as_deref(), Some("2023.2.2"));
        assert_eq!(vendor_release("Vivado"), None);
    }
}
