//! Which versions of the outside tools work together. `docs/reference/tools.md` has the table.

use std::fmt;

use pqcha_devices::cores::verilator::{VERILATOR, Verilator};
use pqcha_results::Board;
use pqcha_system::tool::Tool;

use super::installed::ToolOnPath;
use super::table::{TAPASCO, VITIS_HLS, VITIS_RUN, VIVADO, YOSYS};
use super::tapasco_home;
use super::version::vendor_release;

/// The first Yosys with `read_slang`, which SystemVerilog like ours needs.
const OLDEST_YOSYS: Release = Release::new(0, 67);

pub(crate) const ONLY_VITIS_RUN: &str = "vitis-run is on the PATH, but vitis_hls is not, as in Vitis \
    2025.1 and later. TaPaSCo up to 2025.12 calls only vitis_hls or vivado_hls: source the \
    settings64.sh of Vitis 2024.2 or earlier";

/// The first two numbers of a version. An update such as 2023.2.2 counts as its release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Release {
    major: u32,
    minor: u32,
}

impl Release {
    const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Reads a version such as `0.23+12`.
    fn parse(version: &str) -> Option<Self> {
        let mut numbers = version.split(|letter: char| !letter.is_ascii_digit());
        let major = numbers.next()?.parse().ok()?;
        let minor = numbers.next()?.parse().ok()?;
        Some(Self { major, minor })
    }

    /// Finds the release of Vivado or Vitis that `text` names.
    fn of_vendor(text: &str) -> Option<Self> {
        Self::parse(&vendor_release(text)?)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Returns a sentence for each of `tools` that will not work here, alone or with the others.
pub fn warnings(tools: &[ToolOnPath]) -> Vec<String> {
    let installed =
        |tool: Tool| tools.iter().find(|found| found.name == tool.name() && found.path.is_some());
    let version = |tool: Tool| installed(tool)?.version.as_deref();
    let mut warnings = Vec::new();

    for (tool, title) in [(VIVADO, "Vivado"), (VITIS_HLS, "Vitis HLS")] {
        warnings.extend(version(tool).and_then(|stated| tapasco_refusal(title, stated)));
    }
    let has_tapasco = tapasco_home::scripts_folder().is_some() || installed(TAPASCO).is_some();
    if has_tapasco {
        for board in Board::ALL {
            warnings.extend(version(VIVADO).and_then(|stated| board_refusal(board, stated)));
        }
        if installed(VITIS_RUN).is_some() && installed(VITIS_HLS).is_none() {
            warnings.push(ONLY_VITIS_RUN.into());
        }
    }
    warnings.extend(version(YOSYS).and_then(yosys_too_old));
    if version(VERILATOR).is_some()
        && let Err(too_old) = Verilator::find()
    {
        warnings.extend(too_old.lines().next().map(String::from));
    }
    warnings
}

/// Says why the installed TaPaSCo stops under Vivado or an HLS compiler that states `version`, if it
/// does. `title` is the tool's name in that sentence.
pub(crate) fn tapasco_refusal(title: &str, version: &str) -> Option<String> {
    let release = Release::of_vendor(version)?;
    let supported = releases_that_tapasco_supports();
    if supported.contains(&release) {
        return None;
    }
    let oldest = supported.iter().min()?;
    let newest = supported.iter().max()?;
    let tapasco = match tapasco_home::version() {
        Some(version) => format!("TaPaSCo {version}"),
        None => "this TaPaSCo".into(),
    };
    Some(format!("{tapasco} refuses {title} {release}: it takes {oldest} to {newest}"))
}

/// Lists the releases that the installed TaPaSCo has a script for. It stops under any other.
fn releases_that_tapasco_supports() -> Vec<Release> {
    let scripts = tapasco_home::common_scripts();
    scripts.iter().filter_map(|name| Release::of_vendor(name.strip_prefix("common_")?)).collect()
}

/// Says why TaPaSCo builds nothing for `board` under the Vivado that states `version`, if that is so.
pub(crate) fn board_refusal(board: &Board, version: &str) -> Option<String> {
    let release = Release::of_vendor(version)?;
    let [oldest, newest] = board.vivado_releases?;
    if (Release::parse(oldest)?..=Release::parse(newest)?).contains(&release) {
        return None;
    }
    let title = board.title;
    Some(format!("TaPaSCo refuses Vivado {release} for the {title}: it takes {oldest} to {newest}"))
}

/// Says that the Yosys which states `version` is too old, if it is.
pub(crate) fn yosys_too_old(version: &str) -> Option<String> {
    let number = version.split_whitespace().nth(1)?;
    if Release::parse(number)? >= OLDEST_YOSYS {
        return None;
    }
    Some(format!(
        "Yosys {number} is too old: SystemVerilog, as in pqcha's own cores, needs {OLDEST_YOSYS} \
         or later"
    ))
}
