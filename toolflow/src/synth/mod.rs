//! A core's area and logic delay, as Yosys estimates them for Xilinx's 7 series.

mod figures;
mod links;
mod script;

use std::fs;
use std::path::Path;
use std::process::Command;

use pqcha_devices::cores::manifest::{Design, Manifest};
use pqcha_devices::cores::verilator::{contents, digest, lock};
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_results::synth::SynthResult;
use pqcha_runtime::Cancel;
use pqcha_system::{FileError, cache_folder, cannot_write, write_whole};
use script::{Reader, Script};

use crate::sweep::versions::yosys_release;
use crate::tools::compatibility::old_yosys;
use crate::tools::work_folder::{self as program, Program, ToolError};

const GET_YOSYS: &str = "conda-forge has a recent one: `micromamba create -n yosys -c conda-forge \
                         yosys`, and then `micromamba activate yosys`";

/// The message for a machine without Yosys.
pub(crate) fn missing() -> String {
    format!("yosys is not on the PATH\n  {GET_YOSYS}")
}

/// Runs Yosys, once for each content. `doing` hears how it gets on.
pub fn synthesise(
    manifest: &Manifest,
    cancel: &Cancel,
    doing: &dyn Fn(&str),
) -> Result<SynthResult, ToolError> {
    let (core, is_complete) = files(manifest)?;
    let design = &core.design;
    let yosys = Program::find("yosys", "-V").ok_or_else(|| ToolError::Tool(missing()))?;
    let wrong = |cause| FileError::new(manifest.path().display(), cause);
    let script = |reader| script::files(design, reader).map_err(wrong);
    let scripts = [script(Reader::Slang)?, script(Reader::Verilog)?];
    let files = core.all();
    let sources = contents(&design.folder, &files);
    let key = digest(&(&yosys.version, &scripts, &files, &sources));
    let folder =
        cache_folder("synth").map_err(ToolError::Tool)?.join(format!("{}-{key}", design.top));
    let result = folder.join("result.json");
    let unwritable = |error| cannot_write(&folder, &error);

    let _lock = lock(&folder).map_err(unwritable)?;
    let known = fs::read(&result).ok().filter(|_| is_complete);
    let known = known.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let cached = known.is_some();
    let estimate = match known {
        Some(estimate) => estimate,
        None => {
            let near = (!is_complete).then(|| links::everything_near(design));
            links::link(design, near.as_ref().unwrap_or(&core.data), &folder)
                .map_err(unwritable)?;
            Run { yosys: &yosys, design, folder: &folder, cancel, doing }.either(&scripts)?;
            if contents(&design.folder, &files) != sources {
                let cause = "a source has changed during the synthesis: run again";
                return Err(wrong(cause.into()).into());
            }
            let estimate = figures::read(&folder).map_err(ToolError::Tool)?;
            if is_complete {
                write_whole(&result, serde_json::json!(estimate).to_string().as_bytes())?;
            }
            estimate
        }
    };
    Ok(SynthResult {
        core: manifest.pe.name.clone(),
        estimate,
        tool: yosys_release(&yosys.version).into(),
        parameters: design.parameters.iter().cloned().collect(),
        folder: folder.display().to_string(),
        cached,
    })
}

/// The core's files, and whether those are all that it reads. Yosys does not tell which it has read,
/// so where Verilator cannot either, no result is reused.
fn files(manifest: &Manifest) -> Result<(CoreFiles, bool), BuildError> {
    match CoreFiles::find(manifest) {
        Ok(core) => {
            let is_complete = core.gap.is_none();
            Ok((core, is_complete))
        }
        Err(error @ BuildError::File(_)) => Err(error),
        Err(of_verilator) => match CoreFiles::listed(manifest) {
            Ok(core) => Ok((core, false)),
            Err(BuildError::Tool(_)) => Err(of_verilator),
            Err(error) => Err(error),
        },
    }
}

struct Run<'a> {
    yosys: &'a Program,
    design: &'a Design,
    folder: &'a Path,
    cancel: &'a Cancel,
    doing: &'a dyn Fn(&str),
}

impl Run<'_> {
    /// The older front end takes some Verilog that the newer refuses, and older releases have only it.
    fn either(&self, [with_slang, with_verilog]: &[Script; 2]) -> Result<(), ToolError> {
        let Err(first) = self.run(with_slang) else { return Ok(()) };
        let log = program::read_log(self.folder);
        let ToolError::Tool(said) = &first else { return Err(first) };
        let has_read_the_sources = log.contains("SYNTH_XILINX");
        if has_read_the_sources {
            return Err(first);
        }
        match self.run(with_verilog) {
            Err(ToolError::Tool(_)) if !log.contains("No such command") => {
                write_whole(&self.folder.join(program::LOG), log.as_bytes())?;
                Err(ToolError::Sources(links::unlinked(self.design, said)))
            }
            Err(ToolError::Tool(said)) => match old_yosys(&self.yosys.version) {
                Some(too_old) => {
                    Err(ToolError::Tool(format!("{too_old}\n  {GET_YOSYS}\n  {said}")))
                }
                None => Err(ToolError::Tool(said)),
            },
            other => other,
        }
    }

    fn run(&self, script: &Script) -> Result<(), ToolError> {
        for (name, text) in script {
            write_whole(&self.folder.join(name), text.as_bytes())?;
        }
        let mut command = Command::new(&self.yosys.path);
        command.args(["-s", script::NAME]);
        program::run(command, self.folder, self.cancel, self.doing)
    }
}
