//! Runs the steps of a manifest.
//!
//! | Module | Job |
//! |---|---|
//! | `runner` | Takes the steps of one job, one after the other |
//! | `moves` | Cuts the items of a `put` or a `get` into words |
//! | `values` | Works out the numbers and the bytes that a step names |
//! | `attached` | The core's channels and the pins that steps name, as one port |

mod attached;
mod moves;
mod runner;
mod values;

use attached::Attached;
use pqcha_runtime::{Breach, Cycles, RegisterWrite};
use runner::Runner;
use values::Values;

use super::watchdog::Watchdog;
use super::{Context, Ending, Script};
use crate::cores::manifest::steps;
use crate::ports::{Fault, StallSource, fault};
use crate::simulation::testbench::Testbench;

pub(super) struct Steps<'a> {
    context: Context<'a>,
    script: &'a steps::Script,
    attached: Attached<'a>,
}

impl<'a> Steps<'a> {
    pub fn new(
        context: Context<'a>,
        script: &'a steps::Script,
        testbench: &mut Testbench<'a>,
    ) -> Self {
        Self { context, script, attached: Attached::new(script, testbench) }
    }
}

impl Script for Steps<'_> {
    /// One cycle gives every output that a step may read its first value.
    fn after_reset(&mut self, testbench: &mut Testbench<'_>) -> Result<(), Fault> {
        testbench.idle(&mut self.attached, 1)
    }

    fn run(
        &mut self,
        testbench: &mut Testbench<'_>,
        arguments: &[RegisterWrite],
        mut stalls: StallSource,
    ) -> Result<Ending, Fault> {
        let Context { manifest, conditions, .. } = self.context;
        let no_function = || fault(Breach::Steps, None, "the job names no function of the core");
        let index = self.script.function_of(arguments).ok_or_else(no_function)?;
        let function = &manifest.pe.functions[index];
        let program = &self.script.programs[index];

        let masks = testbench.masks.split();
        self.attached.begin_job(self.script, &mut stalls);
        testbench.masters.begin_job(&mut stalls, conditions.bus_error);
        let mut runner = Runner {
            context: self.context,
            script: self.script,
            testbench,
            attached: &mut self.attached,
            values: Values::new(function, arguments, masks),
            watchdog: Watchdog::new(self.context, 1),
            moves: Vec::new(),
            return_value: 0,
        };
        if let Some(status) = runner.unmet_requirement(program)? {
            return Ok(Ending {
                return_value: i64::from(status) as u64,
                cycles: Cycles::default(),
            });
        }
        let ending = runner.run(program)?;
        self.idle(testbench, 1)?;
        Ok(ending)
    }

    fn idle(&mut self, testbench: &mut Testbench<'_>, cycles: u32) -> Result<(), Fault> {
        testbench.idle(&mut self.attached, cycles)?;
        self.attached.channels.iter().try_for_each(|channel| channel.check_is_drained())
    }
}
