//! What is installed of TaPaSCo and the vendor's tools.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_results::{MOST_MHZ, SLOTS};
use serde::Deserialize;

use crate::sweep::versions::SweepTool;
use crate::tools::compatibility::{ONLY_VITIS_RUN, tapasco_refusal, u280_refusal};

const SETUP: &str = "source the tapasco-setup.sh of a TaPaSCo workspace";

/// What the tasks at hand will call.
pub(super) struct Needs {
    pub hls: bool,
    pub import: bool,
    pub compose: bool,
    /// Some design is composed for the U280.
    pub u280: bool,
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
        let none = "neither vitis_hls nor vivado_hls is on the PATH: source the settings64.sh of Vitis HLS";
        missing.push(if lacks("vitis-run") { none } else { ONLY_VITIS_RUN }.into());
    }
    if needs.hls {
        let release = SweepTool::Hls.installed();
        missing.extend(release.and_then(|release| tapasco_refusal("Vitis HLS", &release)));
    }
    if needs.compose
        && let Some(release) = SweepTool::Vivado.installed()
    {
        missing.extend(tapasco_refusal("Vivado", &release));
        missing.extend(u280_refusal(&release).filter(|_| needs.u280));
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
    MOST_MHZ
}

fn slots() -> u32 {
    SLOTS
}

impl Platform {
    pub fn with_defaults(name: &str) -> Self {
        Self { name: name.into(), maximum_frequency: top_mhz(), slot_count: slots() }
    }

    /// The clock that TaPaSCo schedules HLS for. It rounds the highest clock's period down to whole
    /// nanoseconds.
    pub fn hls_mhz(&self) -> u32 {
        let period_ns = 1000 / self.maximum_frequency.clamp(1, 1000);
        1000 / period_ns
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
