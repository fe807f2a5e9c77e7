//! Finds the functions that a plan asks for and that a target offers.

use pqcha_devices::Target;
use pqcha_runtime::{Executor, Op, Scheme};
use pqcha_software::functions::StandardFunction;
use pqcha_system::Hint;

use crate::plan::Plan;
use crate::record::{FunctionId, Stated, Subject};
use crate::summary::Summary;

/// Lists the functions to run, and notes in `summary` what is left out.
pub(super) fn functions_to_run(
    target: &Target,
    plan: &Plan,
    summary: &mut Summary,
) -> Vec<FunctionId> {
    let mut calls = plan.calls();
    if let Some(instances) = summary.calling.and_then(|calling| calling.instances) {
        summary.notes.extend(target.fewer_instances(&calls, instances.get()));
    }
    // A bitstream need not hold every built-in PE. With nothing named, those that it holds are run.
    if !target.has_cores() && plan.files.is_empty() && plan.schemes.is_empty() {
        match target.keep_held(&mut calls) {
            Ok(note) => summary.notes.extend(note),
            Err(error) => summary.device_error = Some(error),
        }
    }
    let mut functions: Vec<_> =
        calls.into_iter().map(|(scheme, op)| FunctionId::Nist(scheme, op)).collect();

    // With nothing named, our own PEs get just the official sets.
    let is_bare_run = plan.names_nothing() && plan.files.is_empty();
    if target.has_cores() || !is_bare_run {
        let standard = StandardFunction::all().map(FunctionId::Standard);
        functions.extend(standard.filter(|&function| plan.asks_for(function)));
    }
    functions.retain(|function| function.is_offered_by(target));

    if target.has_cores() && functions.is_empty() && is_bare_run {
        summary.notes.push(format!(
            "{}, for which pqcha has no vectors; {} makes a call, once it has the arguments",
            target.offer(),
            call_of_first_function(target)
        ));
    } else if target.has_cores() && !calls_left_out(plan, &functions).is_empty() {
        summary.notes.push(format!("{}, so the other operations were not run", target.offer()));
    }
    functions
}

/// Makes the command that calls the first function of the first core. It names any argument that it lacks.
fn call_of_first_function(target: &Target) -> Hint {
    let pes = target.executor().map_or(&[][..], Executor::pes);
    let function = pes.first().and_then(|pe| pe.functions.first());
    let mut hint = Hint::new("core run").repeating(&["--device", "--preset", "--parameter"]);
    if let Some((core, function)) = Hint::typed_values("--core").next().zip(function) {
        hint = hint.operand(core).operand(&function.name);
    }
    hint
}

/// Lists the subjects of `functions` that get built-in vectors when no file is named. Those of a
/// function come from the model, which could only be held against itself.
pub(super) fn built_in_subjects(
    target: &Target,
    functions: &[FunctionId],
) -> Vec<(Subject, Stated)> {
    let mut subjects: Vec<_> = functions.iter().map(|function| function.subject()).collect();
    subjects.dedup();
    subjects.retain(|subject| subject.scheme().is_some() || target.executor().is_some());
    subjects.into_iter().map(|subject| (subject, Stated::of(target, subject, functions))).collect()
}

/// Lists the NIST calls that `plan` asks for and `functions` lacks, of the schemes in `functions`.
pub(super) fn calls_left_out(plan: &Plan, functions: &[FunctionId]) -> Vec<(Scheme, Op)> {
    let mut calls = plan.calls();
    calls.retain(|&(scheme, op)| {
        let has_scheme =
            functions.iter().any(|function| function.subject() == Subject::Scheme(scheme));
        has_scheme && !functions.contains(&FunctionId::Nist(scheme, op))
    });
    calls
}
