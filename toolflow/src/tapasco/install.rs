//! What is installed of TaPaSCo and the vendor's tools.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use crate::jobs::TOP_MHZ;

const SETUP: &str = "source the tapasco-setup.sh of a TaPaSCo workspace";

/// What the tasks at hand will call.
pub(super) struct Needs {
    pub hls: bool,
    pub import: bool,
    pub compose: bool,
    pub card: bool,
}

pub(super) fn missing(needs: Needs) -> Vec<String> {
    let lacks = |program: &str| which::which(program).is_err();
    let mut missing = Vec::new();
    let mut require = |is_needed: bool, programs: &[&str], variables: &[&str], advice: &str| {
        let programs =
            programs.iter().filter(|it| lacks(it)).map(|it| format!("{it} is not on the PATH"));
        let variables = variables.iter().filter_map(|name| match env::var_os(name) {
            Some(path) if Path::new(&path).is_dir() => None,
            Some(_) => Some(format!("{name} names no folder")),
            None => Some(format!("{name} is not set")),
        });
        let absent: Vec<_> = programs.chain(variables).filter(|_| is_needed).collect();
        if !absent.is_empty() {
            missing.push(format!("{}: {advice}", absent.join(", ")));
        }
    };
    let builds = needs.hls || needs.import || needs.compose;
    let build = format!("{SETUP}, and run tapasco-build-toolflow once");
    require(builds, &["tapasco"], &["TAPASCO_HOME", "TAPASCO_HOME_TCL"], &build);
    require(needs.compose || needs.card, &["vivado"], &[], "source Vivado's settings64.sh");
    let load = format!("{SETUP} in which tapasco-build-libs has run, or give --no-card");
    let variables = ["TAPASCO_HOME_RUNTIME", "TAPASCO_WORK_DIR"];
    require(needs.card, &["tapasco-load-bitstream"], &variables, &load);

    if needs.hls && lacks("vitis_hls") && lacks("vivado_hls") {
        missing.push(match lacks("vitis-run") {
            true => "neither vitis_hls nor vivado_hls is on the PATH: source the settings64.sh of Vitis HLS",
            false => {
                "vitis-run is on the PATH, but vitis_hls is not, as in Vitis 2025.1 and later. TaPaSCo up to \
                 2025.12 calls only vitis_hls or vivado_hls: source the settings64.sh of Vitis 2024.2 or earlier"
            }
        }.into());
    }
    #[cfg(unix)]
    if needs.card
        && let Err(error) = pqcha_runtime::tapasco::Library::find()
    {
        missing.push(format!("{error}\n  or give --no-card").replace("\n  ", "; "));
    }
    missing
}

/// What TaPaSCo's `platform.json` says. TaPaSCo itself lowers a clock above the maximum with no more
/// than a warning, and does nothing at all, successfully, for a platform that it does not know.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Platform {
    pub name: String,
    #[serde(default = "top_mhz")]
    pub maximum_frequency: u32,
    #[serde(default = "slots")]
    pub slot_count: u32,
}

fn top_mhz() -> u32 {
    TOP_MHZ
}

fn slots() -> u32 {
    128
}

impl Platform {
    pub fn with_defaults(name: &str) -> Self {
        Self { name: name.into(), maximum_frequency: top_mhz(), slot_count: slots() }
    }

    /// `None` if there is no TaPaSCo to ask.
    pub fn installed() -> Option<Vec<Self>> {
        let folder = PathBuf::from(env::var_os("TAPASCO_HOME_TCL")?).join("platform");
        let read = |entry: fs::DirEntry| {
            serde_json::from_slice(&fs::read(entry.path().join("platform.json")).ok()?).ok()
        };
        let mut platforms: Vec<Self> =
            fs::read_dir(folder).ok()?.flatten().filter_map(read).collect();
        platforms.sort_by_key(|platform| platform.name.to_lowercase());
        Some(platforms)
    }
}
