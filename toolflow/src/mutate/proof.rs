//! Tries to prove that a mutant is equivalent to the core.
//!
//! The proof lets every register and memory hold anything. So it is sound, and it leaves open each
//! mutant that is harmless only because some state is never reached.

use std::path::Path;

use minijinja::render;
use pqcha_runtime::Cancel;
use pqcha_system::tool::{QUERY_DEADLINE, Run, RunError};

use super::mutant::Mutant;
use super::netlists::CORE_FILE;
use crate::error::ToolError;
use crate::tools::version::VersionedProgram;

/// The SAT solver gives up after this time.
const SOLVER_SECONDS: u32 = 5;

/// What Yosys prints if no input tells the two apart.
const PROVED: &str = "SAT proof finished - no model found: SUCCESS!";

pub(super) struct Prover<'a> {
    pub yosys: &'a VersionedProgram,
    /// The folder that holds the flattened core.
    pub folder: &'a Path,
    pub top: &'a str,
    pub cancel: &'a Cancel,
}

impl Prover<'_> {
    /// Tells whether the proof has succeeded. If Yosys fails or takes too long, it has not.
    pub fn proves_equivalent(&self, mutant: &Mutant) -> Result<bool, ToolError> {
        let switch = "pqcha_switch";
        let script = render!(
            include_str!("proof.ys.j2"),
            switch,
            core_file => CORE_FILE,
            command => mutant.command(self.top, switch),
            seconds => SOLVER_SECONDS,
        );
        let mut command = self.yosys.program.command();
        command.current_dir(self.folder);
        for line in script.lines() {
            command.args(["-p", line]);
        }
        match Run::new(command, QUERY_DEADLINE).cancelled_by(self.cancel).finish() {
            Ok(finished) => Ok(finished.status.success() && finished.stdout.contains(PROVED)),
            Err(RunError::Interrupted) => Err(ToolError::Interrupted),
            Err(_) => Ok(false),
        }
    }
}
