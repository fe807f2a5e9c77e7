//! A core's area and logic delay, as Yosys estimates them for Xilinx's 7 series.

mod figures;
mod links;
mod script;

use std::fs;
use std::process::Command;

pub use figures::Estimate;
use pqcha_cores::manifest::Manifest;
use pqcha_cores::verilator::{contents, digest, lock};
use pqcha_files::{FileError, cache_folder, cannot_write, write_whole};
use pqcha_runtime::Cancel;
use script::Reader;
use serde::Serialize;

use crate::program::{self, Program, ToolError};

pub(crate) const MISSING: &str = "yosys is not on the PATH\n  conda-forge has a recent one: `micromamba create -n yosys -c \
                       conda-forge yosys`, and then `micromamba activate yosys`";

/// The field names are keys of the JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Synthesised {
    pub core: String,
    #[serde(flatten)]
    pub estimate: Estimate,
    pub tool: String,
    /// Those that the manifest, a preset or the command line sets, as Verilog text.
    pub parameters: std::collections::BTreeMap<String, String>,
    /// It holds the log, and the slowest path.
    pub folder: std::path::PathBuf,
    pub cached: bool,
}

/// Runs Yosys, once for each content. `doing` hears how it gets on.
pub fn synthesise(
    manifest: &Manifest,
    cancel: &Cancel,
    doing: &dyn Fn(&str),
) -> Result<Synthesised, ToolError> {
    let design = manifest.design(&cache_folder("rtl").map_err(ToolError::Tool)?)?;
    let yosys = Program::find("yosys", "-V").ok_or_else(|| ToolError::Tool(MISSING.into()))?;
    let wrong = |cause| FileError::new(manifest.path().display(), cause);
    let scripts = [Reader::Slang, Reader::Verilog].map(|reader| script::files(&design, reader));
    let scripts = scripts.into_iter().collect::<Result<Vec<_>, _>>().map_err(wrong)?;
    let read = || {
        let files = design.all_files();
        (contents(&design.folder, &files), files)
    };
    let sources = read();
    let key = digest(&(&yosys.version, &scripts, &sources));
    let folder =
        cache_folder("synth").map_err(ToolError::Tool)?.join(format!("{}-{key}", design.top));
    let (result, unwritable) = (folder.join("result.json"), |error| cannot_write(&folder, &error));

    let _lock = lock(&folder).map_err(unwritable)?;
    let known = fs::read(&result).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let cached = known.is_some();
    let estimate = match known {
        Some(estimate) => estimate,
        None => {
            links::link(&design, &sources.1, &folder).map_err(unwritable)?;
            let run = |files: &Vec<(&str, String)>| {
                files.iter().try_for_each(|(name, text)| {
                    write_whole(&folder.join(name), text.as_bytes())
                })?;
                let mut command = Command::new(&yosys.path);
                command.args(["-s", script::NAME]);
                program::run(command, &folder, cancel, doing)
            };
            // The older front end takes some Verilog that the newer refuses, and older releases have only it.
            if let Err(first) = run(&scripts[0]) {
                let log = program::read_log(&folder);
                if matches!(first, ToolError::Interrupted) || log.contains("SYNTH_XILINX") {
                    return Err(first);
                }
                match run(&scripts[1]) {
                    Err(ToolError::Tool(_)) if !log.contains("No such command") => {
                        write_whole(&folder.join(program::LOG), log.as_bytes())?;
                        let ToolError::Tool(said) = first else { return Err(first) };
                        return Err(ToolError::Sources(links::unlinked(&design, &said)));
                    }
                    other => other?,
                }
            }
            if read() != sources {
                return Err(
                    wrong("a source has changed during the synthesis: run again".into()).into()
                );
            }
            let estimate = Estimate::read(&folder).map_err(ToolError::Tool)?;
            write_whole(&result, serde_json::json!(estimate).to_string().as_bytes())?;
            estimate
        }
    };
    let (core, parameters) = (manifest.pe.name.clone(), design.parameters.into_iter().collect());
    let tool = yosys.version.split(" (").next().unwrap_or_default().into();
    Ok(Synthesised { core, estimate, tool, parameters, folder, cached })
}
