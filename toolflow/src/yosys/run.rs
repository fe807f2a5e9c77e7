//! Runs Yosys with the newer of its two front ends, and then with the older if need be.

use pqcha_devices::cores::manifest::Design;
use pqcha_system::write_whole;

use super::links;
use super::script::{SCRIPT_FILE, Script, Scripts};
use crate::error::ToolError;
use crate::tools::compatibility::yosys_too_old;
use crate::tools::table::HOW_TO_GET_YOSYS;
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::WorkFolder;

/// Runs one of `scripts` on `design`, in `work`.
///
/// `read_slang` comes first. `read_verilog` takes some Verilog that it refuses, and is the only front
/// end of older releases.
pub(crate) fn run(
    yosys: &VersionedProgram,
    scripts: &Scripts,
    design: &Design,
    work: &WorkFolder,
) -> Result<(), ToolError> {
    let slang_failure = match run_script(yosys, &scripts.with_slang, work) {
        Err(ToolError::Tool(message)) => message,
        other => return other,
    };
    let slang_log = work.read_log();
    let has_read_the_sources = slang_log.contains(scripts.first_pass);
    if has_read_the_sources {
        return Err(ToolError::Tool(slang_failure));
    }

    let verilog_failure = match run_script(yosys, &scripts.with_verilog, work) {
        Err(ToolError::Tool(message)) => message,
        other => return other,
    };
    let has_slang = !slang_log.contains("No such command");
    if has_slang {
        // Both front ends refuse the sources. The message is slang's, so the log must be too.
        write_whole(&work.log_path(), slang_log.as_bytes())?;
        return Err(ToolError::Sources(links::with_real_paths(design, &slang_failure)));
    }
    Err(ToolError::Tool(match yosys_too_old(&yosys.version) {
        Some(too_old) => format!("{too_old}\n  {HOW_TO_GET_YOSYS}\n  {verilog_failure}"),
        None => verilog_failure,
    }))
}

fn run_script(
    yosys: &VersionedProgram,
    script: &Script,
    work: &WorkFolder,
) -> Result<(), ToolError> {
    for (name, text) in script {
        write_whole(&work.path().join(name), text.as_bytes())?;
    }
    let mut command = yosys.program.command();
    command.args(["-s", SCRIPT_FILE]);
    work.run(command)
}
