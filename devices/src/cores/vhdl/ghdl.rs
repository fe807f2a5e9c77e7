//! Finds GHDL, and has it synthesise one entity.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pqcha_system::printable;
use pqcha_system::tool::{BUILD_DEADLINE, Program, Run, Tool, VersionSource};

use super::entities::Entity;
use super::generics::value_for;
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest, VhdlOptions};

/// GHDL, which turns VHDL into Verilog.
pub const GHDL: Tool = Tool {
    commands: &["ghdl"],
    variable: None,
    missing: "VHDL sources need GHDL 6 or later, and there is none on the PATH",
    version: VersionSource::Printed("--version"),
};

/// The oldest major release whose Verilog is right, and what is wrong with those before it.
const OLDEST: u32 = 6;
const FAULTS_OF_OLDER: &str = "GHDL 2 silently leaves out the `when others` of a choice, and GHDL 5 \
                               reorders ports, which breaks connections by position";

/// The options for every run. They accept what vendors' tools accept, and leave assertions out.
const OPTIONS: &str = "--out=verilog --no-formal --latches -fsynopsys -fexplicit -frelaxed";

/// A GHDL on this machine that is recent enough.
#[derive(Clone)]
pub(super) struct Ghdl {
    program: Program,
    /// The line that it prints for `--version`.
    pub version: String,
}

/// The GHDL of this process, once a core has needed it.
static FOUND: OnceLock<Ghdl> = OnceLock::new();

/// Returns GHDL's version, if this process has read a core with VHDL.
pub fn version_if_used() -> Option<String> {
    FOUND.get().map(|ghdl| ghdl.version.clone())
}

impl Ghdl {
    /// Finds GHDL, once for each process. The error says what is missing.
    pub fn find() -> Result<Self, String> {
        if let Some(found) = FOUND.get() {
            return Ok(found.clone());
        }
        let program = GHDL.find().map_err(|error| error.to_string())?;
        let version = GHDL.version_of(&program).map_err(|error| error.to_string())?;
        let version = version.unwrap_or_else(|| "of no known version".into());
        if major_release(&version).is_none_or(|major| major < OLDEST) {
            return Err(format!(
                "{} is {}, and pqcha needs GHDL {OLDEST} or later\n  {FAULTS_OF_OLDER}",
                program.path().display(),
                printable(&version)
            ));
        }
        Ok(FOUND.get_or_init(|| Self { program, version }).clone())
    }

    /// Runs GHDL in the design's folder, and gives the Verilog. `work` is an empty folder.
    pub fn synthesise(
        &self,
        manifest: &Manifest,
        design: &Design,
        arguments: &[OsString],
        work: &Path,
    ) -> Result<String, BuildError> {
        // A library that the user has analysed in the design's folder must not be read.
        let mut work_option = OsString::from("--workdir=");
        work_option.push(work);
        let mut command = self.program.command();
        command.current_dir(&design.folder).arg("--synth").arg(work_option).args(arguments);
        let finished = Run::new(command, BUILD_DEADLINE).finish()?;
        if finished.failure().is_none() || finished.status.code().is_none() {
            return Ok(finished.into_stdout()?);
        }
        let errors = finished.first_errors(|line| line.contains("error:"));
        let manifest = manifest.path().display();
        Err(BuildError::Sources(format!(
            "GHDL refuses the VHDL of {manifest}:\n{errors}\n  \
             under `[vhdl]`, the manifest can set `standard = 2008`, `library` and `generics`"
        )))
    }
}

/// Gives the arguments that tell GHDL to synthesise `entity` of `files`.
pub(super) fn arguments(
    options: &VhdlOptions,
    entity: &Entity,
    generics: &[(String, String)],
    files: &[PathBuf],
) -> Vec<OsString> {
    let mut arguments: Vec<_> = OPTIONS.split(' ').map(OsString::from).collect();
    arguments.push(format!("--std={}", options.standard).into());
    arguments.push(format!("--work={}", options.library).into());
    for (name, verilog) in generics {
        let value = value_for(entity.type_of(name).unwrap_or_default(), verilog);
        arguments.push(format!("-g{name}={value}").into());
    }
    arguments.extend(files.iter().map(OsString::from));
    arguments.extend(["-e", &entity.name].map(OsString::from));
    arguments
}

/// Reads the 6 in a line such as `GHDL 6.0.0 (tarball) [Dunoon edition]`.
fn major_release(version: &str) -> Option<u32> {
    version.split_whitespace().nth(1)?.split('.').next()?.parse().ok()
}
