//! Runs Verilator once on a design, and tells who is to blame if that fails.

use std::ffi::OsString;
use std::path::Path;

use pqcha_system::tool::{BUILD_DEADLINE, Finished, Run};

use super::missing;
use super::tools::Verilator;
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};

/// The options by which Verilator accepts generated Verilog, which has delays and many warnings.
const LENIENT: [&str; 8] = [
    "--no-timing",
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
    "-Werror-USERERROR",
    "-Werror-USERFATAL",
    "--timescale-override",
    "1ns/1ps",
];

/// The option by which Verilator reads `.v` files as Verilog-2005, and not as SystemVerilog.
const PLAIN_VERILOG: &str = "+1364-2005ext+v";

/// Verilator reports a full disk or a lack of memory like a mistake in the sources, with these words.
const SIGNS_OF_NO_ROOM: [&str; 4] =
    ["Can't write file", "No space left", "bad_alloc", "threw signal"];

/// Gives the arguments that tell Verilator which design to read. Paths count from the design's folder.
pub(super) fn design_arguments(design: &Design) -> Vec<OsString> {
    let mut arguments = Vec::from(LENIENT.map(OsString::from));
    arguments.extend(["--prefix", "Vcore", "--top-module", &design.top].map(OsString::from));
    for (name, value) in &design.parameters {
        arguments.push(format!("-G{name}={value}").into());
    }
    for (name, value) in &design.defines {
        arguments.push(format!("-D{name}={value}").into());
    }
    for folder in &design.search {
        let mut option = OsString::from("-I");
        option.push(folder);
        arguments.push(option);
    }
    arguments.extend(design.files.iter().map(|file| source_argument(design, file)));
    arguments
}

/// Returns a path by which Verilator finds `file` and no other. It seeks even a listed source in each
/// search folder first, so one that has a namesake there is given by its absolute path.
fn source_argument(design: &Design, file: &Path) -> OsString {
    let real = design.real(file);
    let has_a_namesake = design.search.iter().any(|folder| {
        let namesake = design.real(&folder.join(file));
        namesake != real && namesake.is_file()
    });
    if has_a_namesake { real.into() } else { file.into() }
}

/// Runs Verilator in the design's folder. What it writes goes to `work`.
pub(super) fn invoke(
    verilator: &Verilator,
    design: &Design,
    arguments: &[OsString],
    work: &Path,
) -> Result<Finished, BuildError> {
    let run = |language: &[&str]| {
        let mut command = verilator.program.command();
        command.current_dir(&design.folder);
        command.args(language).args(arguments).arg("--Mdir").arg(work);
        Run::new(command, BUILD_DEADLINE).finish()
    };
    let as_systemverilog = run(&[])?;
    if as_systemverilog.failure().is_some_and(|failure| failure.contains("syntax error")) {
        // A `.v` file may use SystemVerilog's keywords as names.
        let as_verilog = run(&[PLAIN_VERILOG])?;
        if !as_verilog.stderr.contains("syntax error") {
            return Ok(as_verilog);
        }
    }
    Ok(as_systemverilog)
}

/// Tells from the text of Verilator's `failure` whether the manifest, the sources or the machine is at
/// fault, and makes the error.
pub(super) fn blame(manifest: &Manifest, design: &Design, failure: &str) -> BuildError {
    if let Some((_, names)) = failure.split_once("not found in the design: ")
        && let Some(name) = names.split_whitespace().next()
    {
        return manifest.unknown_parameter(design, name).into();
    }
    if failure.contains("--top-module") && failure.contains("not found") {
        return manifest.error(None, format!("the sources have no module `{}`", design.top)).into();
    }
    if let Some(error) = missing::explain(design, failure) {
        return BuildError::Sources(error.to_string());
    }
    let is_out_of_room = SIGNS_OF_NO_ROOM.iter().any(|sign| failure.contains(sign));
    if is_out_of_room || !failure.contains("%Error") {
        return BuildError::Tool(failure.into());
    }
    // The first line only gives the exit status.
    let errors = failure.split_once('\n').map_or(failure, |(_, errors)| errors);
    let manifest = manifest.path().display();
    BuildError::Sources(format!("Verilator refuses the sources of {manifest}:\n{errors}"))
}
