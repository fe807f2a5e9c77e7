//! Checks that only a simulation can make.

use pqcha_devices::Probe;
use pqcha_runtime::{Bytes, Request, Scheme};

use super::list::flipped;
use crate::error::Problem;
use crate::record::{Pending, Record, Records, Step};

/// They are made from `case`, which has the three operations and then a damaged input. Their ids begin at `first`.
pub(super) fn records(scheme: Scheme, seed: u64, mut case: Record, first: u64) -> Records {
    case.steps.truncate(3);
    let timing = case.steps.iter().find_map(|step| match &step.request {
        Request::Decaps { sk, ct } => Some(timing(sk, ct)),
        _ => None,
    });
    let title = Some("one case with stalls and from other power-ups".into());
    let crossed =
        Record { steps: case.steps, title, probe: Probe::CrossChecked, ..Record::default() };
    Box::new([crossed].into_iter().chain(timing).zip(first..).map(move |(record, id)| {
        let build = Box::new(move || Ok::<_, Problem>(Record { id, ..record }));
        Ok(Pending {
            scheme,
            format: format!("seed {seed}"),
            weight: 1 << 14,
            is_request: false,
            number: None,
            build,
        })
    }))
}

/// The first call only warms what the core may keep of a key. The others are held against the second.
fn timing(sk: &Bytes, ct: &Bytes) -> Record {
    let altered = [flipped(ct, 0), flipped(ct, 8 * ct.len() - 1), Bytes::zeroed(ct.len())];
    let decaps = |ct| Step::new(Request::Decaps { sk: sk.clone(), ct }, []);
    let steps = [ct.clone(), ct.clone()].into_iter().chain(altered).map(decaps).collect();
    let title = Some("valid and altered ciphertexts take the same cycles".into());
    Record { steps, title, probe: Probe::Calm, is_sequence: true, ..Record::default() }
}
