//! A core's area and logic delay, as Yosys estimates them for Xilinx's 7 series.
//!
//! This folder may use `tools` and `yosys`. `synthesis.ys.j2` and `timed_rams.v` say what Yosys does,
//! and `figures` reads its reports.

mod figures;

use minijinja::render;
use pqcha_devices::cores::manifest::Manifest;
use pqcha_results::synth::{Estimate, SynthResult};
use pqcha_runtime::Cancel;

use self::figures::{CELLS_REPORT, TIMING_REPORT};
use crate::error::ToolError;
use crate::tools::table::YOSYS;
use crate::tools::version::{VersionedProgram, yosys_release};
use crate::tools::work_folder::{WorkFolder, open_cache};
use crate::yosys::{self, Commands, Scripts, Sources, manifest_error};

/// The file in the cache that holds the figures of a finished synthesis.
const ESTIMATE_FILE: &str = "pqcha.estimate.json";

/// Estimates the core of `manifest`. Yosys runs only if the cache has no result for the same content.
/// `on_progress` hears how it gets on.
pub fn synthesise(
    manifest: &Manifest,
    cancel: &Cancel,
    on_progress: &dyn Fn(&str),
) -> Result<SynthResult, ToolError> {
    let sources = Sources::find(manifest)?;
    let design = &sources.core.design;
    let yosys = VersionedProgram::find(&YOSYS)?;
    let scripts = Scripts::new(&sources.design_for_yosys(), commands())
        .map_err(|cause| manifest_error(manifest, cause))?;

    let digests = sources.digests();
    let key = (&yosys.version, &scripts, sources.core.all(), &digests);
    let work = WorkFolder::lock(&open_cache("synth")?, &design.top, &key, cancel, on_progress)?;
    let result = |estimate: Estimate| SynthResult {
        core: manifest.pe.name.clone(),
        estimate,
        tool: yosys_release(&yosys.version).into(),
        parameters: design.parameters.iter().cloned().collect(),
        folder: work.path().display().to_string(),
        cached: false,
        fmax_mhz: None,
        part: None,
        fmax_spread_percent: None,
        route: None,
    };
    if sources.is_complete
        && let Some(estimate) = work.entry.read_json(ESTIMATE_FILE)
    {
        return Ok(SynthResult { cached: true, ..result(estimate) });
    }

    work.clear()?;
    sources.link_into(&work)?;
    yosys::run(&yosys, &scripts, design, &work)?;
    if sources.digests() != digests {
        let cause = "a source has changed during the synthesis: run again";
        return Err(manifest_error(manifest, cause).into());
    }
    let estimate = figures::read(work.path())?;
    if sources.is_complete {
        work.entry.write_json(ESTIMATE_FILE, &estimate)?;
    }
    Ok(result(estimate))
}

fn commands() -> Commands {
    let template = include_str!("synthesis.ys.j2");
    Commands {
        text: render!(template, cells_report => CELLS_REPORT, timing_report => TIMING_REPORT),
        first_pass: "SYNTH_XILINX",
        files: vec![("pqcha.v", include_str!("timed_rams.v"))],
    }
}
