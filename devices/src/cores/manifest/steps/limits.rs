//! Finds the lengths that a function's `only_if` admits, so that the tests can keep to them.

use std::ops::RangeInclusive;

use pqcha_runtime::Op;
use pqcha_runtime::spec::{Function, Lengths, Limits};

use super::expression::Expression;
use super::names::BYTES_BEFORE_CONTEXT;

/// The longest message or output that is tried. No generated input is longer.
const LONGEST: usize = 1 << 14;

/// The longest context (FIPS 204, Algorithm 2).
const LONGEST_CONTEXT: usize = 255;

/// Tries each length in `condition`. A length is left out only if it fails whatever else the call holds.
pub(super) fn limits_of(condition: &Expression, function: &Function) -> Limits {
    // `scalar` holds the length plus `offset`.
    let admitted = |scalar: &str, offset: u64, tried: RangeInclusive<usize>| {
        let can_hold = |&length: &usize| {
            // The length of an external mu is no choice, so the calls in question have a message.
            let known = [(scalar, length as u64 + offset), ("mode", 0)];
            evaluate(condition, &known) != Some(0)
        };
        if tried.clone().all(|length| can_hold(&length)) {
            return Lengths::default();
        }
        Lengths::only(tried.filter(can_hold)).unwrap_or_default()
    };
    let message = match function.scheme {
        Some(scheme) if function.name == Op::Verify.name() => {
            admitted("smlen", scheme.output_bytes() as u64, 0..=LONGEST)
        }
        _ => admitted("mlen", 0, 0..=LONGEST),
    };
    Limits {
        message,
        context: admitted("prefixlen", BYTES_BEFORE_CONTEXT, 0..=LONGEST_CONTEXT),
        output: admitted("outlen", 0, 1..=LONGEST),
    }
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
