//! What must be installed of TaPaSCo and the vendor's tools for each kind of task.

use std::env;
use std::path::Path;

use pqcha_results::Board;
use pqcha_system::tool::Tool;

use super::workspace::WORKSPACE_VARIABLE;
use crate::sweep::error::on_one_line;
use crate::sweep::versions::SweepTool;
use crate::tools::compatibility::{ONLY_VITIS_RUN, board_refusal, tapasco_refusal};
use crate::tools::table::{
    TAPASCO, TAPASCO_LOAD_BITSTREAM, VITIS_HLS, VITIS_RUN, VIVADO, VIVADO_HLS,
};
use crate::tools::tapasco_home::SCRIPTS_VARIABLE;

const SET_UP_TAPASCO: &str = "source the tapasco-setup.sh of a TaPaSCo workspace";

const NO_HLS_COMPILER: &str =
    "neither vitis_hls nor vivado_hls is on the PATH: source the settings64.sh of Vitis HLS";

/// What the tasks at hand will do.
#[derive(Default)]
pub(super) struct Work {
    pub runs_hls: bool,
    pub imports: bool,
    pub composes: bool,
    /// TaPaSCo's names of the boards that designs are composed for.
    pub platforms: Vec<String>,
    pub uses_card: bool,
}

impl Work {
    /// Returns a sentence for each thing that this machine lacks for the work.
    pub fn missing(&self) -> Vec<String> {
        let mut missing = Vec::new();
        if self.runs_hls || self.imports || self.composes {
            let advice = format!("{SET_UP_TAPASCO}, and run tapasco-build-toolflow once");
            missing.extend(lacking(&TAPASCO, &["TAPASCO_HOME", SCRIPTS_VARIABLE], &advice));
        }
        if self.composes || self.uses_card {
            missing.extend(lacking(&VIVADO, &[], "source Vivado's settings64.sh"));
        }
        if self.uses_card {
            let advice =
                format!("{SET_UP_TAPASCO} in which tapasco-build-libs has run, or give --no-card");
            let variables = ["TAPASCO_HOME_RUNTIME", WORKSPACE_VARIABLE];
            missing.extend(lacking(&TAPASCO_LOAD_BITSTREAM, &variables, &advice));
        }
        if self.runs_hls {
            missing.extend(hls_compiler_problem());
        }
        if self.composes
            && let Some(release) = SweepTool::Vivado.installed_version()
        {
            missing.extend(tapasco_refusal("Vivado", &release));
            for board in Board::ALL {
                if self.platforms.iter().any(|platform| platform == board.platform) {
                    missing.extend(board_refusal(board, &release));
                }
            }
        }
        #[cfg(unix)]
        if self.uses_card
            && let Err(error) = pqcha_runtime::tapasco::Library::find()
        {
            missing.push(format!("{}; or give --no-card", on_one_line(error, "; ")));
        }
        missing
    }
}

/// Says what is absent of `tool` and of the folders that its `variables` must name, and then gives
/// `advice`. Returns `None` if all is there.
fn lacking(tool: &Tool, variables: &[&str], advice: &str) -> Option<String> {
    let mut absent = Vec::new();
    if !tool.is_installed() {
        absent.push(tool.missing.to_owned());
    }
    for name in variables {
        match env::var_os(name) {
            Some(path) if Path::new(&path).is_dir() => {}
            Some(_) => absent.push(format!("{name} names no folder")),
            None => absent.push(format!("{name} is not set")),
        }
    }
    if absent.is_empty() { None } else { Some(format!("{}: {advice}", absent.join(", "))) }
}

/// Says why TaPaSCo has no HLS compiler that it can use, if that is so.
fn hls_compiler_problem() -> Option<String> {
    if VITIS_HLS.is_installed() || VIVADO_HLS.is_installed() {
        tapasco_refusal("Vitis HLS", &SweepTool::Hls.installed_version()?)
    } else if VITIS_RUN.is_installed() {
        Some(ONLY_VITIS_RUN.into())
    } else {
        Some(NO_HLS_COMPILER.into())
    }
}
