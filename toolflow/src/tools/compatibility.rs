//! Which versions of the outside tools work together. `docs/lab.md` has the table.

use std::fs;

use crate::sweep::versions::vendor_release;
use crate::tools::installed::{Tool, tapasco_scripts, tapasco_version};

/// The first Yosys with `read_slang`, which SystemVerilog like ours needs.
const OLDEST_YOSYS: (u32, u32) = (0, 67);

/// TaPaSCo's platform for the U280 stops under any other release of Vivado.
const U280_RELEASES: std::ops::RangeInclusive<Release> = Release(2020, 1)..=Release(2023, 2);

/// A release of Vivado or Vitis: the year, and the number within it. Updates count as their release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Release(u32, u32);

impl Release {
    fn named_in(text: &str) -> Option<Self> {
        let (year, number) = major_and_minor(&vendor_release(text)?)?;
        Some(Self(year, number))
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// The first two numbers of a version like `0.23+12`.
fn major_and_minor(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split(|letter: char| !letter.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The releases that the installed TaPaSCo has a script for, oldest first. It stops under any other.
fn tapascos_releases() -> Vec<Release> {
    let entries = tapasco_scripts().and_then(|folder| fs::read_dir(folder).ok());
    let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut releases: Vec<_> = names
        .filter_map(|name| Release::named_in(name.to_str()?.strip_prefix("common_")?))
        .collect();
    releases.sort();
    releases
}

/// Why the installed TaPaSCo stops under `program`: Vivado or an HLS compiler that states `version`.
pub(crate) fn tapasco_refusal(program: &str, version: &str) -> Option<String> {
    let release = Release::named_in(version)?;
    let known = tapascos_releases();
    let oldest = known.first()?;
    let newest = known.last()?;
    let tapasco = tapasco_version().map_or("this TaPaSCo".into(), |own| format!("TaPaSCo {own}"));
    (!known.contains(&release))
        .then(|| format!("{tapasco} refuses {program} {release}: it takes {oldest} to {newest}"))
}

/// Why TaPaSCo builds nothing for the U280 under the Vivado that states `version`.
pub(crate) fn u280_refusal(version: &str) -> Option<String> {
    let release = Release::named_in(version).filter(|release| !U280_RELEASES.contains(release))?;
    let (oldest, newest) = U280_RELEASES.into_inner();
    Some(format!("TaPaSCo refuses Vivado {release} for the U280: it takes {oldest} to {newest}"))
}

pub(crate) const ONLY_VITIS_RUN: &str = "vitis-run is on the PATH, but vitis_hls is not, as in Vitis 2025.1 and later. TaPaSCo up to \
     2025.12 calls only vitis_hls or vivado_hls: source the settings64.sh of Vitis 2024.2 or earlier";

/// What is wrong with the Yosys that states `version`, if it is too old.
pub(crate) fn old_yosys(version: &str) -> Option<String> {
    let number = version.split_whitespace().nth(1)?;
    let (major, minor) = OLDEST_YOSYS;
    (major_and_minor(number)? < OLDEST_YOSYS).then(|| {
        format!(
            "Yosys {number} is too old: SystemVerilog, as in pqcha's own cores, needs \
             {major}.{minor} or later"
        )
    })
}

/// A sentence for each of `tools` that will not work here, alone or with the others.
pub fn warnings(tools: &[Tool]) -> Vec<String> {
    let found = |name: &str| tools.iter().find(|tool| tool.name == name && tool.path.is_some());
    let version = |name: &str| found(name)?.version.as_deref();
    let mut warnings = Vec::new();

    for (name, program) in [("vivado", "Vivado"), ("vitis_hls", "Vitis HLS")] {
        warnings.extend(version(name).and_then(|stated| tapasco_refusal(program, stated)));
    }
    if tapasco_scripts().is_some() || found("tapasco").is_some() {
        warnings.extend(version("vivado").and_then(u280_refusal));
        if found("vitis-run").is_some() && found("vitis_hls").is_none() {
            warnings.push(ONLY_VITIS_RUN.into());
        }
    }
    warnings.extend(version("yosys").and_then(old_yosys));
    if version("verilator").is_some()
        && let Err(too_old) = pqcha_devices::cores::verilator::Verilator::find()
    {
        warnings.extend(too_old.lines().next().map(String::from));
    }
    warnings
}
