//! What was asked for by name must be measured.

use pqcha_devices::Target;
use pqcha_runtime::{Op, Scheme};

use crate::{BenchError, Settings};

/// Fails if `calls` lack a scheme or an operation that `settings` name, or a pair of the two.
pub(crate) fn check_named(
    target: &Target,
    settings: &Settings,
    calls: &[(Scheme, Op)],
) -> Result<(), BenchError> {
    let has_scheme = |scheme: Scheme| calls.iter().any(|call| call.0 == scheme);
    let has_op = |op: Op| calls.iter().any(|call| call.1 == op);
    let mut missing = Vec::new();
    for &scheme in &settings.schemes {
        if !has_scheme(scheme) {
            missing.push(scheme.to_string());
            continue;
        }
        for &op in scheme.ops().iter().filter(|op| settings.ops.contains(op)) {
            if has_op(op) && !calls.contains(&(scheme, op)) {
                missing.push(format!("{scheme} {op}"));
            }
        }
    }
    missing.extend(settings.ops.iter().filter(|&&op| !has_op(op)).map(Op::to_string));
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
