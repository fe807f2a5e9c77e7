//! Writes the commands that run a failure again.

use std::path::Path;

use pqcha_system::Hint;

use crate::plan::Plan;
use crate::record::{Kind, Operation};
use crate::source::Source;
use crate::summary::Suite;

/// A fault may show only in the user's own way to call.
const CALLING_OPTIONS: [&str; 3] = ["--transfer", "--batch", "--pes"];

/// A simulation repeats some calls under other conditions, and writes no waveform of those. The message
/// of a fault in such a repeat names one of these options, as in `with --stalls 2, ...`.
const CONDITIONS_OF_REPEATS: [&str; 4] = ["--addresses", "--stalls", "--power-up", "--bus-error"];

const WAVEFORM_FILE: &str = "failure.vcd";

/// Makes the command that replays the random case in the file `saved`.
pub(super) fn of_saved_case(saved: &Path) -> Hint {
    Hint::kat().operand(saved.display()).repeating(&CALLING_OPTIONS).repeating(&["--op"])
}

/// Makes the command that writes the waveform of the first failure or fault in `suites`. A random case
/// has no number to ask for, so it gets none.
pub(super) fn with_waveform(plan: &Plan, sources: &[Source], suites: &[Suite]) -> Option<Hint> {
    let mut numbered = suites.iter().filter(|suite| suite.kind != Kind::Random);
    let (suite, (record, op)) =
        numbered.find_map(|suite| Some((suite, first_wrong_call(suite)?)))?;
    let mut hint = suite.subject.chosen_in(Hint::kat().repeating(&CALLING_OPTIONS));
    if suite.kind == Kind::Checks {
        // A check may need the calls of other operations before its own, so --op stays as it was.
        hint = hint.repeating(&["--op", "--seed"]).flag_if("--thorough", plan.thorough);
        hint = hint.option("--record", format!("checks:{record}"));
    } else {
        let source = sources.iter().find(|source| source.name == suite.file)?;
        for file in source.files() {
            hint = hint.operand(file.display());
        }
        if let Operation::Nist(op) = op {
            hint = hint.option("--op", op);
        }
        hint = hint.flag_if("--hedged", plan.hedged).option("--record", record);
    }
    if let Some(fault) = suite.faults.first().filter(|_| suite.failures.is_empty())
        && let Some((option, value)) = condition_named_in(&fault.error.to_string())
    {
        hint = hint.option(option, value);
    }
    Some(hint.option("--waveform", WAVEFORM_FILE))
}

/// Finds the option and the value with which the fault of this `message` has shown.
fn condition_named_in(message: &str) -> Option<(&'static str, &str)> {
    CONDITIONS_OF_REPEATS.into_iter().find_map(|option| {
        let (_, from_value) = message.split_once(&format!("with {option} "))?;
        let (value, _) = from_value.split_once(',')?;
        Some((option, value))
    })
}

/// Returns the record and the operation of the first failure of `suite`, or else of its first fault.
fn first_wrong_call(suite: &Suite) -> Option<(u64, Operation)> {
    let failure = suite.failures.first().map(|failure| (failure.record, failure.op));
    failure.or(suite.faults.first().map(|fault| (fault.record, fault.op)))
}
