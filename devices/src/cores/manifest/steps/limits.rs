//! Finds the lengths that a function's `only_if` admits, so that the tests can keep to them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use pqcha_runtime::Op;
use pqcha_runtime::spec::{Function, Lengths, Limits, Meaning};
use pqcha_system::FileError;
use pqcha_system::settings::Settings;

use super::expression::Expression;
use super::names::{BYTES_BEFORE_CONTEXT, Names};
use super::written::requirement;
use crate::cores::manifest::function::{Functions, ONLY_IF};
use crate::cores::manifest::keys::Keys;

/// The longest message or output that is tried. No generated input is longer.
const LONGEST: usize = 1 << 14;

/// The longest context (FIPS 204, Algorithm 2).
const LONGEST_CONTEXT: usize = 255;

/// Reads the `only_if` of each function that has registers. It only guides the generated inputs, so
/// the PE itself has to turn other calls down.
pub(in crate::cores::manifest) fn add_limits(
    text: &Settings,
    keys: &Keys,
    functions: &mut Functions,
) -> Result<(), FileError> {
    for (function, span) in functions.functions.iter_mut().zip(&functions.spans) {
        let Some((key, value)) =
            keys.function_at(span).and_then(|table| table.get_key_value(ONLY_IF))
        else {
            continue;
        };
        let error = |cause: String| text.error(key.span(), cause);
        if !function.returns.iter().any(|(_, meaning)| matches!(meaning, Meaning::Unsupported(_))) {
            let cause = "with `only_if`, the PE must tell of each call that it does not take";
            return Err(error(cause.into()).advise(
                "add its value to `returns`, as in -6 = { skipped = \"takes only 64 bytes\" }",
            ));
        }
        let no_constants = BTreeMap::new();
        let mut names = Names::new(function, &no_constants);
        let condition = requirement(value, &mut names).map_err(error)?;
        function.limits = limits_of(&condition, function);
    }
    Ok(())
}

/// Tries each length in `condition`. A length is left out only if it fails whatever else the call holds.
pub(super) fn limits_of(condition: &Expression, function: &Function) -> Limits {
    let [message, context, output] =
        admitted_lengths(condition, function).map(Option::unwrap_or_default);
    Limits { message, context, output }
}

/// Tells whether `condition` fails for all messages, contexts or outputs that pqcha generates.
pub(super) fn admits_no_length(condition: &Expression, function: &Function) -> bool {
    admitted_lengths(condition, function).contains(&None)
}

/// Returns the lengths of the message, the context and the output that `condition` admits, if it admits any.
fn admitted_lengths(condition: &Expression, function: &Function) -> [Option<Lengths>; 3] {
    // `scalar` holds the length plus `offset`.
    let admitted = |scalar: &str, offset: u64, tried: RangeInclusive<usize>| {
        let can_hold = |&length: &usize| {
            // The length of an external mu is no choice, so the calls in question have a message.
            let known = [(scalar, length as u64 + offset), ("mode", 0)];
            evaluate(condition, &known) != Some(0)
        };
        if tried.clone().all(|length| can_hold(&length)) {
            return Some(Lengths::default());
        }
        Lengths::only(tried.filter(can_hold))
    };
    let message = match function.scheme {
        Some(scheme) if function.name == Op::Verify.name() => {
            admitted("smlen", scheme.output_bytes() as u64, 0..=LONGEST)
        }
        _ => admitted("mlen", 0, 0..=LONGEST),
    };
    [
        message,
        admitted("prefixlen", BYTES_BEFORE_CONTEXT, 0..=LONGEST_CONTEXT),
        admitted("outlen", 0, 1..=LONGEST),
    ]
}

/// Works `expression` out, if the `known` scalars decide it.
fn evaluate(expression: &Expression, known: &[(&str, u64)]) -> Option<u64> {
    match expression {
        Expression::Constant(value) => Some(*value),
        Expression::Scalar(name) => {
            known.iter().find(|(scalar, _)| scalar == name).map(|&(_, value)| value)
        }
        Expression::Binary(operator, operands) => {
            let [left, right] = operands.each_ref().map(|operand| evaluate(operand, known));
            match (left, right) {
                (Some(left), Some(right)) => operator.apply(left, right),
                // Either operand can decide `&&` and `||` alone.
                _ => operator.shortcut(left.or(right)?),
            }
        }
        Expression::Choice(parts) => {
            let [condition, if_true, if_false] = &**parts;
            evaluate(if evaluate(condition, known)? != 0 { if_true } else { if_false }, known)
        }
        Expression::Pin(_)
        | Expression::Address(_)
        | Expression::Value(_)
        | Expression::Same(_) => None,
    }
}
