//! The runs of `kat` on one subject: without a mutant, and with one.
//!
//! Every run starts from power-up, on one instance and one thread. So the core meets the same calls at
//! the same addresses each time, and cycles can be compared.

use std::collections::BTreeSet;
use std::sync::Arc;

use pqcha_devices::BuiltCore;
use pqcha_devices::simulation::Conditions;
use pqcha_devices::simulation::coverage::Coverage;
use pqcha_kat::{Plan, Subject, Summary, Verdict};
use pqcha_runtime::{Cancel, Error, Options};
use pqcha_system::Hint;
use pqcha_system::cache::Digest;
use serde::{Deserialize, Serialize};

use super::MutateError;
use super::netlists::{excited_mutants, plusarg};
use crate::error::ToolError;

/// A mutant counts as hung if a call takes this many times the cycles of the core's longest.
const SLOWDOWN_LIMIT: u64 = 20;

/// The records of each subject that a mutant gets first. Most are caught by those.
const FIRST_RECORDS: u64 = 2;

/// How much a run does beyond the default of `kat`.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Effort {
    pub thorough: bool,
    /// The number of random cases.
    pub random: u64,
    /// The seed of the checks and of the random cases.
    pub seed: u64,
}

impl Effort {
    pub const DEFAULT: Self = Self { thorough: false, random: 0, seed: 0 };
}

/// What the core does on one subject without a mutant.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    /// The numbers of the mutants that would have changed their bit at some time.
    pub excited: BTreeSet<usize>,
    /// A digest of the cycles of all calls.
    cycles: String,
    /// The cycles of the longest call.
    longest_call: u64,
}

/// What a whole run shows of a mutant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    Caught,
    OtherCycles,
    Nothing,
}

pub(super) struct Trial<'a> {
    pub subject: Subject,
    pub effort: Effort,
    pub cancel: &'a Cancel,
}

impl Trial<'_> {
    /// Runs both netlists with no mutant on. Each must pass, and in the same cycles.
    pub fn baseline(
        &self,
        watched: &BuiltCore,
        with_mutants: &BuiltCore,
    ) -> Result<Baseline, MutateError> {
        let plan = self.plan();
        let coverage = Arc::new(Coverage::of_all_runs());
        let summary =
            self.run(watched, Conditions::default(), 0, Some(Arc::clone(&coverage)), &plan)?;
        self.require_pass(&summary)?;
        let report = coverage.finish().map_err(|error| ToolError::Tool(error.to_string()))?;
        let baseline = Baseline {
            excited: excited_mutants(&report).into_iter().collect(),
            cycles: digest_of_cycles(&summary),
            longest_call: all_cycles(&summary).max().unwrap_or(0),
        };
        if self.examine(with_mutants, 0, &baseline)? != Finding::Nothing {
            let cause = "the netlist with the mutants differs from the core while no mutant is on";
            return Err(
                ToolError::Tool(format!("{cause}, so Yosys or Verilator is at fault")).into()
            );
        }
        Ok(baseline)
    }

    /// Tells whether the first few records catch the mutant with `number`.
    pub fn catches_at_once(
        &self,
        with_mutants: &BuiltCore,
        number: usize,
        baseline: &Baseline,
    ) -> Result<bool, ToolError> {
        let summary =
            self.run(with_mutants, limited(baseline), number, None, &self.short_plan())?;
        Ok(summary.has_failure_or_fault())
    }

    /// Gives the whole run to the mutant with `number`.
    pub fn examine(
        &self,
        with_mutants: &BuiltCore,
        number: usize,
        baseline: &Baseline,
    ) -> Result<Finding, ToolError> {
        let summary = self.run(with_mutants, limited(baseline), number, None, &self.plan())?;
        Ok(if summary.has_failure_or_fault() {
            Finding::Caught
        } else if digest_of_cycles(&summary) == baseline.cycles {
            Finding::Nothing
        } else {
            Finding::OtherCycles
        })
    }

    fn plan(&self) -> Plan {
        let mut plan = Plan::of_subject(self.subject);
        plan.thorough = self.effort.thorough;
        plan.random = self.effort.random;
        plan.seed = Some(self.effort.seed);
        plan.stops_at_first_failure = true;
        plan.cancel = self.cancel.clone();
        plan
    }

    fn short_plan(&self) -> Plan {
        let mut plan = self.plan();
        plan.limit = Some(FIRST_RECORDS);
        plan.vectors_only = true;
        plan.random = 0;
        plan
    }

    /// Runs `plan` with the mutant `number` on. A failure of the host is an error, and catches nothing.
    fn run(
        &self,
        core: &BuiltCore,
        conditions: Conditions,
        number: usize,
        coverage: Option<Arc<Coverage>>,
        plan: &Plan,
    ) -> Result<Summary, ToolError> {
        let of_host = |error: &dyn ToString| ToolError::Tool(error.to_string());
        let mut options = Options::default();
        options.guard = true;
        options.cancel = self.cancel.clone();
        let target = core.open(conditions, &plusarg(number), coverage, options);
        let target = target.map_err(|error| of_host(&error))?;
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        let one_thread = one_thread.map_err(|error| of_host(&error))?;
        let summary = one_thread.install(|| pqcha_kat::run(&target, plan, &mut |_, _| ()));

        if summary.interrupted {
            return Err(ToolError::Interrupted);
        }
        let faults =
            summary.suites.iter().flat_map(|suite| &suite.faults).map(|fault| &fault.error);
        let mut host_errors = faults.filter(|error| matches!(error, Error::Device(_)));
        match host_errors.next().or(summary.device_error.as_ref()) {
            Some(error) => Err(of_host(error)),
            None => Ok(summary),
        }
    }

    /// Makes the `pqcha kat` that does the same run on the core's own Verilog.
    fn kat_command(&self) -> Hint {
        let Effort { thorough, random, seed } = self.effort;
        let mut hint = self.subject.chosen_in(Hint::kat()).flag_if("--thorough", thorough);
        if random > 0 {
            hint = hint.option("--random", random);
        }
        if self.effort == Effort::DEFAULT { hint } else { hint.option("--seed", seed) }
    }

    fn require_pass(&self, summary: &Summary) -> Result<(), MutateError> {
        if summary.verdict() == Verdict::Passed {
            return Ok(());
        }
        Err(MutateError::CoreFails(format!(
            "the core does not pass {} even without a mutant\n  {} says why; if that passes, \
             Yosys reads the Verilog otherwise than Verilator does",
            self.subject,
            self.kat_command()
        )))
    }
}

/// Returns the conditions for a mutant. A core that hangs would otherwise use up its whole deadline.
fn limited(baseline: &Baseline) -> Conditions {
    Conditions {
        max_cycles: Some(SLOWDOWN_LIMIT * baseline.longest_call.max(1)),
        ..Conditions::default()
    }
}

fn all_cycles(summary: &Summary) -> impl Iterator<Item = u64> {
    let calls = summary.suites.iter().flat_map(|suite| suite.cycles.values().flatten());
    calls.map(|cycles| cycles.total)
}

fn digest_of_cycles(summary: &Summary) -> String {
    Digest::of_json(&all_cycles(summary).collect::<Vec<_>>()).to_string()
}
