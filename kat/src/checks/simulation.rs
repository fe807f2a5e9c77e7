//! The checks that only a simulation can make.

use pqcha_devices::Probe;
use pqcha_runtime::{Bytes, Request, Scheme};
use pqcha_software::algorithm::{Scope, flipped};

use super::random;
use crate::problem::Problem;
use crate::record::{Manner, Record, Step};

/// Makes them from random cases. Such a case has the three operations, and then a damaged input.
pub(super) fn records(scheme: Scheme, scope: &Scope) -> Result<Vec<Record>, Problem> {
    let first_case = random::case(scheme, scope.seed, 0)?.steps;
    let second_case = random::case(scheme, scope.seed, 1)?.steps;
    let timing = first_case.iter().find_map(|step| match step.question.request() {
        Some(Request::Decaps { sk, ct }) if scheme.shape().has_implicit_rejection => {
            Some(rejection_timing(scheme, sk, ct))
        }
        _ => None,
    });

    // In a thorough run, a PE with a count gets a batch of two, in which one call overlaps the next.
    let mut steps = Vec::new();
    for ((first, second), op) in first_case.into_iter().zip(second_case).zip(scheme.ops()) {
        steps.push(first);
        if scope.is_thorough && scope.batched.contains(&op) {
            steps.push(second);
        }
    }
    let cross_check = Record {
        steps,
        title: Some("one case with stalls, at other addresses and from other power-ups".into()),
        probe: Probe::CrossChecked,
        manner: Manner::Batch,
        ..Record::default()
    };
    Ok([cross_check].into_iter().chain(timing).collect())
}

/// Makes the check that a rejection takes no other time than a success. The first call only warms
/// what the core may keep of a key, and the later ones are held against the second.
fn rejection_timing(scheme: Scheme, sk: &Bytes, ct: &Bytes) -> Record {
    let ciphertexts = [
        ct.clone(),
        ct.clone(),
        flipped(ct, 0),
        flipped(ct, 8 * ct.len() - 1),
        Bytes::zeroed(ct.len()),
    ];
    let decaps = |ct| Step::nist(scheme, Request::Decaps { sk: sk.clone(), ct }, []);
    Record {
        steps: ciphertexts.into_iter().map(decaps).collect(),
        title: Some("valid and altered ciphertexts take the same cycles".into()),
        probe: Probe::Calm,
        manner: Manner::Sequence,
        ..Record::default()
    }
}
