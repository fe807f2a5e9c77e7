//! One run of Verilator on a design, and who is to blame if it fails.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::tools::{Printed, Verilator, run_to_end};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};

/// Generated Verilog has delays and many warnings.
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

/// What tells Verilator which design to read. Paths count from the design's folder.
pub(super) fn design_arguments(design: &Design) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = LENIENT.map(Into::into).into();
    arguments.extend(["--prefix", "Vcore", "--top-module", &design.top].map(Into::into));
    for (name, value) in &design.parameters {
        arguments.push(format!("-G{name}={value}").into());
    }
    for (name, value) in &design.defines {
        arguments.push(format!("-D{name}={value}").into());
    }
    for folder in &design.search {
        arguments.push(OsString::from_iter(["-I".as_ref(), folder.as_os_str()]));
    }
    arguments.extend(design.files.iter().map(Into::into));
    arguments
}

/// Runs Verilator in the design's folder. What it writes goes to `work`.
pub(super) fn invoke(
    verilator: &Verilator,
    design: &Design,
    arguments: &[OsString],
    work: &Path,
) -> Result<Printed, BuildError> {
    let run = |language: &[&str]| {
        let mut command = Command::new(&verilator.path);
        command.args(language).args(arguments).arg("--Mdir").arg(work);
        run_to_end(command.current_dir(&design.folder)).map_err(BuildError::Tool)
    };
    let as_systemverilog = run(&[])?;
    if as_systemverilog.failure().is_some_and(|said| said.contains("syntax error")) {
        // A `.v` file may use SystemVerilog's keywords as names.
        let as_verilog = run(&["+1364-2005ext+v"])?;
        if !as_verilog.stderr.contains("syntax error") {
            return Ok(as_verilog);
        }
    }
    Ok(as_systemverilog)
}

/// The error for a run that has failed, and has `said` why.
pub(super) fn blame(manifest: &Manifest, design: &Design, said: &str) -> BuildError {
    let unknown_parameter = said
        .split_once("not found in the design: ")
        .and_then(|(_, names)| names.split_whitespace().next());
    if let Some(name) = unknown_parameter {
        manifest.unknown_parameter(design, name).into()
    } else if said.contains("--top-module") && said.contains("not found") {
        manifest.error(None, format!("the sources have no module `{}`", design.top)).into()
    } else if said.contains("%Error") && !is_out_of_room(said) {
        let lines = said.split_once('\n').map_or(said, |(_, lines)| lines);
        let manifest = manifest.path().display();
        BuildError::Sources(format!("Verilator refuses the sources of {manifest}:\n{lines}"))
    } else {
        BuildError::Tool(said.into())
    }
}

/// Verilator reports a full disk or a lack of memory like a mistake in the sources.
fn is_out_of_room(said: &str) -> bool {
    ["Can't write file", "No space left", "bad_alloc", "threw signal"]
        .iter()
        .any(|sign| said.contains(sign))
}
