//! Finds out which tools are installed, and their versions.

use std::path::PathBuf;
use std::thread;

use pqcha_devices::cores::verilator::VERILATOR;
use pqcha_devices::cores::vhdl::GHDL;
use pqcha_system::tool::Tool;

use super::table::{BAMBU, CC, NEXTPNR, SBATCH, TAPASCO, VITIS_HLS, VITIS_RUN, VIVADO, YOSYS};
use super::version::stated_version;

/// The tools that `pqcha status` shows, in its order.
const SHOWN: [Tool; 11] =
    [CC, TAPASCO, VIVADO, VITIS_HLS, VITIS_RUN, BAMBU, VERILATOR, GHDL, YOSYS, NEXTPNR, SBATCH];

/// What a search of the PATH has found of one tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolOnPath {
    /// The tool's command.
    pub name: &'static str,
    /// Where the tool is, if it is installed.
    pub path: Option<PathBuf>,
    /// The line in which the tool states its version, if it does.
    pub version: Option<String>,
}

/// Seeks every tool and asks for its version. Some take seconds to answer, so all are asked at once.
pub fn find_all() -> Vec<ToolOnPath> {
    thread::scope(|scope| {
        let searches =
            SHOWN.map(|tool| thread::Builder::new().spawn_scoped(scope, move || find(&tool)));
        let mut found = Vec::new();
        for (tool, search) in SHOWN.iter().zip(searches) {
            match search {
                Ok(thread) => found.extend(thread.join().ok()),
                // The host has no thread left for this search, so it takes its turn on ours.
                Err(_) => found.push(find(tool)),
            }
        }
        found
    })
}

fn find(tool: &Tool) -> ToolOnPath {
    let program = tool.find().ok();
    ToolOnPath {
        name: tool.name(),
        path: program.as_ref().map(|program| program.path().into()),
        version: program.and_then(|program| stated_version(tool, &program)),
    }
}
