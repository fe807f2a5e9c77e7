//! A core's area and logic delay, as Yosys estimates them for Xilinx's 7 series.
//!
//! Yosys works in the cache, and reads the core's files through links. This folder may use `tools`.
//!
//! | Module | Job |
//! |---|---|
//! | `links` | The links to the core's files |
//! | `figures` | Reading the reports that Yosys writes |
//! | `script`, `*.j2`, `timed_rams.v` | What Yosys is told to do |
//! | `yosys` | Running Yosys with either of its front ends |

mod figures;
mod links;
mod script;
mod yosys;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_results::synth::{Estimate, SynthResult};
use pqcha_runtime::Cancel;
use pqcha_system::cache::Digest;
use pqcha_system::{FileError, cannot_write};

use self::script::Scripts;
use crate::error::ToolError;
use crate::tools::table::YOSYS;
use crate::tools::version::{VersionedProgram, yosys_release};
use crate::tools::work_folder::{WorkFolder, open_cache};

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
    let scripts = Scripts::new(design).map_err(|cause| manifest_error(manifest, cause))?;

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

fn manifest_error(manifest: &Manifest, cause: impl Into<String>) -> FileError {
    FileError::new(manifest.path().display(), cause)
}

/// The files of the core that is synthesised.
struct Sources {
    core: CoreFiles,
    /// Whether the core reads no other files. Yosys does not tell which it has read, so where
    /// Verilator cannot tell either, no result is reused.
    is_complete: bool,
}

impl Sources {
    /// Has Verilator find the files. If it cannot, they are those that the manifest lists.
    fn find(manifest: &Manifest) -> Result<Self, BuildError> {
        let verilators_error = match CoreFiles::find(manifest) {
            Ok(core) => return Ok(Self { is_complete: core.gap.is_none(), core }),
            Err(error @ BuildError::File(_)) => return Err(error),
            Err(error) => error,
        };
        match CoreFiles::listed(manifest) {
            Ok(core) => Ok(Self { core, is_complete: false }),
            Err(BuildError::Tool(_)) => Err(verilators_error),
            Err(error) => Err(error),
        }
    }

    /// Hashes the files as they are now.
    fn digests(&self) -> Vec<Option<Digest>> {
        Digest::of_files(&self.core.design.folder, &self.core.all())
    }

    fn link_into(&self, work: &WorkFolder) -> Result<(), FileError> {
        let design = &self.core.design;
        let linked = if self.is_complete {
            links::create(design, &self.core.data, work.path())
        } else {
            links::create(design, &links::all_in_search_folders(design), work.path())
        };
        linked.map_err(|error| cannot_write(work.path(), &error))
    }
}
