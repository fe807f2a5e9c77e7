//! The checks under other conditions, which only a simulation can make.

use pqcha_devices::Probe;
use pqcha_runtime::{Op, Scheme};
use pqcha_software::algorithm::Scope;

use super::random;
use crate::problem::Problem;
use crate::record::{Manner, Record, Step};

/// The calls of a batch under stalls. Two show the hand-over, and many fill the core's queues.
const STALLED_CALLS: u64 = 2;
const THOROUGH_STALLED_CALLS: u64 = 20;

/// Makes them from random cases. Such a case has the three operations, and then a damaged input.
pub(super) fn records(scheme: Scheme, scope: &Scope) -> Result<Vec<Record>, Problem> {
    // In a thorough run, a PE with a count gets a batch of two under all conditions.
    let calls_of = |op| if scope.is_thorough && scope.batched.contains(&op) { 2 } else { 1 };
    let cross_check = Record {
        steps: random_calls(scheme, scope, calls_of)?,
        title: Some("one case with stalls, at other addresses and from other power-ups".into()),
        probe: Probe::CrossChecked,
        manner: Manner::Batch,
        ..Record::default()
    };
    let mut records = vec![cross_check];
    if !scope.batched.is_empty() {
        records.push(stalled_batches(scheme, scope)?);
    }
    Ok(records)
}

/// Takes `calls_of` each operation from the first random cases, one operation after the other.
fn random_calls(
    scheme: Scheme,
    scope: &Scope,
    calls_of: impl Fn(Op) -> u64,
) -> Result<Vec<Step>, Problem> {
    let most = scheme.ops().into_iter().map(&calls_of).max().unwrap_or(0);
    let mut by_operation = scheme.ops().map(|op| (op, Vec::new()));
    for number in 0..most {
        let case = random::case_for_batch(scheme, &scope.limits, scope.seed, number)?;
        for (step, (op, steps)) in case.steps.into_iter().zip(&mut by_operation) {
            if number < calls_of(*op) {
                steps.push(step);
            }
        }
    }
    Ok(by_operation.into_iter().flat_map(|(_, steps)| steps).collect())
}

/// Makes the check that one call of a batch hands over to the next while the bus stalls.
fn stalled_batches(scheme: Scheme, scope: &Scope) -> Result<Record, Problem> {
    let count = if scope.is_thorough { THOROUGH_STALLED_CALLS } else { STALLED_CALLS };
    let calls_of = |op| if scope.batched.contains(&op) { count } else { 0 };
    Ok(Record {
        steps: random_calls(scheme, scope, calls_of)?,
        title: Some(format!("a batch of {count} with stalls")),
        probe: Probe::Stalled,
        manner: Manner::Batch,
        ..Record::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::inputs;

    #[test]
    fn the_calls_of_a_stalled_batch_differ_but_have_inputs_of_the_same_lengths() {
        for scheme in [Scheme::MlKem512, Scheme::MlDsa44, Scheme::Dilithium2] {
            let scope = Scope { batched: scheme.ops().into(), ..Scope::default() };
            let record = stalled_batches(scheme, &scope).ok().unwrap();
            let requests: Vec<_> =
                record.steps.iter().filter_map(|step| step.question.request()).collect();
            assert_eq!(requests.len(), 6);
            let lengths = |request| -> Vec<usize> {
                inputs(request).iter().map(|(_, bytes)| bytes.len()).collect()
            };
            for pair in requests.chunks(2) {
                assert_ne!(pair[0], pair[1]);
                assert_eq!(lengths(pair[0]), lengths(pair[1]), "{scheme}");
            }
        }
    }
}
