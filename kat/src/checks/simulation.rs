//! The checks that only a simulation can make.

use pqcha_devices::Probe;
use pqcha_runtime::{Bytes, Request, Scheme};
use pqcha_software::algorithm::flipped;

use crate::record::{Record, Step};

/// Makes them from `case`, a random case: it has the three operations, and then a damaged input.
pub(super) fn records(scheme: Scheme, case: Record) -> Vec<Record> {
    let mut steps = case.steps;
    steps.truncate(scheme.ops().len());
    let timing = steps.iter().find_map(|step| match step.question.request() {
        Some(Request::Decaps { sk, ct }) if scheme.shape().has_implicit_rejection => {
            Some(rejection_timing(scheme, sk, ct))
        }
        _ => None,
    });
    let cross_check = Record {
        steps,
        title: Some("one case with stalls and from other power-ups".into()),
        probe: Probe::CrossChecked,
        ..Record::default()
    };
    [cross_check].into_iter().chain(timing).collect()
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
        is_sequence: true,
        ..Record::default()
    }
}
