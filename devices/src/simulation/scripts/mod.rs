//! The scripts that take a job through a core's ports.
//!
//! | Module | Job |
//! |---|---|
//! | `tapasco/` | The built-in script: TaPaSCo's register protocol |
//! | `steps/` | The steps of a manifest |
//! | `watchdog` | Counts a job's cycles, and ends a job that is stuck or too slow |
//!
//! They may use `testbench` and all below it.

mod steps;
mod tapasco;
mod watchdog;

use std::sync::atomic::AtomicBool;

use pqcha_runtime::{Cycles, RegisterWrite};

use super::conditions::Conditions;
use super::testbench::Testbench;
use crate::cores::manifest::Manifest;
use crate::ports::{Fault, StallSource};

/// One way to drive a core. It holds the models of the ports that it uses.
pub(super) trait Script {
    /// Prepares a core that has just been reset.
    fn after_reset(&mut self, testbench: &mut Testbench<'_>) -> Result<(), Fault>;

    /// Runs a job whose buffers are in the testbench.
    fn run(
        &mut self,
        testbench: &mut Testbench<'_>,
        arguments: &[RegisterWrite],
        stalls: StallSource,
    ) -> Result<Ending, Fault>;

    /// Lets `cycles` pass between two jobs.
    fn idle(&mut self, testbench: &mut Testbench<'_>, cycles: u32) -> Result<(), Fault>;
}

/// How a job has ended.
pub(super) struct Ending {
    pub return_value: u64,
    pub cycles: Cycles,
}

/// What a script knows beside its testbench.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub manifest: &'a Manifest,
    pub conditions: Conditions,
    /// Whether the host has dropped the instance. That ends a running job at once.
    pub is_abandoned: &'a AtomicBool,
}

/// Connects the script that the manifest asks for to the core in `testbench`.
pub(super) fn connect<'a>(
    context: Context<'a>,
    testbench: &mut Testbench<'a>,
) -> Box<dyn Script + 'a> {
    match &context.manifest.script {
        Some(script) => Box::new(steps::Steps::new(context, script, testbench)),
        None => Box::new(tapasco::Tapasco::new(context, testbench)),
    }
}
