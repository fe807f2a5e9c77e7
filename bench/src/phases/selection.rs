//! Decides which cases a run times. Whatever the user has asked for by name must be among them.

use pqcha_devices::Target;
use pqcha_runtime::{Op, Scheme};
use pqcha_software::functions::StandardFunction;

use super::case::Case;
use super::functions;
use crate::error::BenchError;
use crate::settings::{Settings, instances};
use crate::target::executor_of;

pub(super) struct Selection {
    pub cases: Vec<Case>,
    /// The hashes and lone blocks.
    pub functions: Vec<StandardFunction>,
    /// A note on the calls that were left out, since the device does not hold their PEs.
    pub missing_pes: Option<String>,
}

/// Finds the cases that `settings` ask for and `target` has.
pub(super) fn select(target: &Target, settings: &Settings) -> Result<Selection, BenchError> {
    executor_of(target)?;
    let mut calls = settings.calls()?;
    calls.retain(|&(scheme, op)| target.describes(scheme, op));
    let functions = functions::select(target, settings)?;
    let has_only_functions = calls.is_empty() || !settings.functions.is_empty();
    if has_only_functions && !functions.is_empty() && !settings.names_nist_calls() {
        return Ok(Selection { cases: Vec::new(), functions, missing_pes: None });
    }
    if calls.is_empty() {
        return Err(BenchError::Usage(explain_lack_of_calls(target)));
    }
    let missing_pes =
        if settings.schemes.is_empty() { target.keep_held(&mut calls)? } else { None };
    check_named(target, settings, &calls)?;
    check_instances(target, settings, &calls)?;

    let cases = calls.into_iter().map(|(scheme, op)| Case::find(target, scheme, op));
    Ok(Selection { cases: cases.collect::<Result<_, _>>()?, functions, missing_pes })
}

/// Says what `target` has in place of the NIST calls that were asked for, and what runs that.
fn explain_lack_of_calls(target: &Target) -> String {
    let mut message =
        format!("the device has no NIST call that was asked for\n  {}", target.offer());
    let mut standard_names = StandardFunction::all().map(|function| function.name());
    if let Some(name) = standard_names.find(|name| target.function(name).is_some()) {
        message += &format!("\n  {}", functions::suggest_kat(target, name));
    } else if !Scheme::calls().any(|(scheme, op)| target.describes(scheme, op)) {
        message += "\n  `pqcha core run` calls a function of your own";
    }
    message
}

/// Fails if `calls` lack a scheme or an operation that `settings` name, or a pair of the two.
fn check_named(
    target: &Target,
    settings: &Settings,
    calls: &[(Scheme, Op)],
) -> Result<(), BenchError> {
    let has_scheme = |wanted: Scheme| calls.iter().any(|&(scheme, _)| scheme == wanted);
    let has_op = |wanted: Op| calls.iter().any(|&(_, op)| op == wanted);
    let mut missing = Vec::new();
    for &scheme in &settings.schemes {
        if !has_scheme(scheme) {
            missing.push(scheme.to_string());
            continue;
        }
        for op in scheme.ops() {
            if settings.ops.contains(&op) && has_op(op) && !calls.contains(&(scheme, op)) {
                missing.push(format!("{scheme} {op}"));
            }
        }
    }
    for &op in &settings.ops {
        if !has_op(op) {
            missing.push(op.to_string());
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let measurable: Vec<_> = calls.iter().map(|(scheme, op)| format!("{scheme} {op}")).collect();
    Err(BenchError::Usage(format!(
        "asked for, but cannot be measured: {}\n  these options and the device `{}` leave only {}",
        missing.join(", "),
        target.name(),
        measurable.join(", ")
    )))
}

/// Fails if a way to call needs more instances than the device has.
fn check_instances(
    target: &Target,
    settings: &Settings,
    calls: &[(Scheme, Op)],
) -> Result<(), BenchError> {
    // A simulation's throughput is only projected, which works for any number of instances.
    if target.conditions().is_some() {
        return Ok(());
    }
    let most = settings.ways.iter().map(instances).max().unwrap_or(1);
    match target.fewer_instances(calls, most) {
        Some(shortage) => Err(BenchError::Usage(shortage)),
        None => Ok(()),
    }
}
