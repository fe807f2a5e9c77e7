//! What can be known of an expression before any call.

use crate::cores::manifest::steps::{Expression, Operator, Span};

/// Returns an expression with the same value, and without operations that change nothing.
pub(super) fn simplified(expression: &Expression) -> Expression {
    match expression {
        Expression::Binary(operator, operands) => {
            joined(simplified(&operands[0]), *operator, simplified(&operands[1]))
        }
        Expression::Choice(parts) => {
            let [condition, if_true, if_false] = parts.each_ref().map(simplified);
            match condition.constant() {
                Some(0) => if_false,
                Some(_) => if_true,
                None => Expression::Choice([condition, if_true, if_false].into()),
            }
        }
        _ => expression.clone(),
    }
}

/// Returns the value of `expression`, if it is the same in every call.
pub(super) fn constant(expression: &Expression) -> Option<u64> {
    simplified(expression).constant()
}

fn joined(left: Expression, operator: Operator, right: Expression) -> Expression {
    use Operator::{And, Greater, Minus, Or, Plus, ShiftLeft, ShiftRight, Times, Unequal};

    // These are the lengths of `a[n..n + 2]` and of `a[n - 2..n]`.
    match (&left, operator, &right) {
        (Expression::Binary(Plus, terms), Minus, start) if terms[0] == *start => {
            return terms[1].clone();
        }
        (end, Minus, Expression::Binary(Minus, terms)) if terms[0] == *end => {
            return terms[1].clone();
        }
        _ => {}
    }
    match (left.constant(), operator, right.constant()) {
        (Some(_), _, Some(_)) => left.join(operator, right),
        (Some(0), And | Greater, _) | (_, And, Some(0)) => 0.into(),
        (Some(1..), Or, _) | (_, Or, Some(1..)) => 1.into(),
        (Some(_), And | Or, _) => as_truth(right),
        (_, And | Or, Some(_)) => as_truth(left),
        (_, Plus | Minus | ShiftLeft | ShiftRight, Some(0)) | (_, Times, Some(1)) => left,
        (Some(0), Plus, _) => right,
        (_, Greater | Unequal, _) if left == right => 0.into(),
        _ => left.join(operator, right),
    }
}

/// Tells whether `operator` gives only 0 or 1.
pub(super) fn gives_truth(operator: Operator) -> bool {
    use Operator::{And, AtLeast, AtMost, Equal, Greater, Less, Or, Unequal};

    matches!(operator, And | Or | Equal | Unequal | Less | AtMost | Greater | AtLeast)
}

fn as_truth(expression: Expression) -> Expression {
    match expression {
        Expression::Binary(operator, _) if gives_truth(operator) => expression,
        _ => expression.join(Operator::Unequal, 0),
    }
}

/// Tells whether `expression` depends only on the call's registers, and so keeps its value through a job.
pub(super) fn is_steady(expression: &Expression) -> bool {
    match expression {
        Expression::Constant(_) | Expression::Scalar(_) | Expression::Address(_) => true,
        Expression::Pin(_) | Expression::Value(_) | Expression::Same(_) => false,
        Expression::Binary(_, operands) => operands.iter().all(is_steady),
        Expression::Choice(parts) => parts.iter().all(is_steady),
    }
}

pub(super) fn has_steady_bounds(span: &Span) -> bool {
    is_steady(&span.offset) && is_steady(&span.length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Works an expression out in which every name stands for `n`.
    fn value(expression: &Expression, n: u64) -> u64 {
        match expression {
            Expression::Constant(value) => *value,
            Expression::Binary(operator, operands) => {
                operator.apply(value(&operands[0], n), value(&operands[1], n)).unwrap()
            }
            Expression::Choice(parts) => {
                value(&parts[if value(&parts[0], n) != 0 { 1 } else { 2 }], n)
            }
            _ => n,
        }
    }

    fn expressions() -> impl Strategy<Value = Expression> {
        use Operator::*;

        let operators =
            [And, Or, Greater, Unequal, Equal, Plus, Minus, Times, ShiftLeft, ShiftRight];
        let leaf =
            prop_oneof![(0..3u64).prop_map(Expression::from), Just(Expression::Scalar("n".into()))];
        leaf.prop_recursive(4, 16, 3, move |inner| {
            let binary = (proptest::sample::select(operators.to_vec()), [inner.clone(), inner.clone()]);
            prop_oneof![
                4 => binary.prop_map(|(operator, operands)| Expression::Binary(operator, operands.into())),
                1 => [inner.clone(), inner.clone(), inner].prop_map(|parts| Expression::Choice(parts.into())),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn a_simplified_expression_keeps_its_value(expression in expressions(), n in 0..4u64) {
            prop_assert_eq!(value(&simplified(&expression), n), value(&expression, n));
        }
    }
}
