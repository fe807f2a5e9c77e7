//! The `.rsp` and `.req` files of NIST's harness, whose randomness comes from each record's `seed`.

use pqcha_runtime::{Bytes, Op};

use super::layout::{Layout, Reading};
use crate::formats::entry::Entry;
use crate::formats::harness::{Inputs, Values};
use crate::problem::Problem;
use crate::record::Step;

pub(super) const KEM: Layout = Layout {
    name: "NIST harness",
    op: Op::Encaps,
    required: &["seed", "pk", "sk", "ct", "ss"],
    optional: &["count"],
    answers: &["pk", "sk", "ct", "ss"],
    readings: |_, plain| vec![plain],
    steps: |entry, reading| steps(entry, reading, KEM.answers, false),
};

pub(super) const DSA: Layout = Layout {
    name: "NIST harness",
    op: Op::Sign,
    required: &["seed", "msg", "pk", "sk", "sm"],
    optional: &["count", "mlen", "smlen"],
    answers: &["pk", "sk", "sm"],
    readings: |_, plain| hedged_or_not(plain),
    steps: |entry, reading| steps(entry, reading, DSA.answers, true),
};

pub(super) fn hedged_or_not(plain: Reading) -> Vec<Reading> {
    vec![plain, Reading { is_hedged: true, ..plain }]
}

/// Reads what NIST's generator starts from for this record.
pub(super) fn seed(entry: &Entry) -> Result<[u8; 48], Problem> {
    let seed = entry.of_length("seed", 48, || "NIST's generator needs 48".into())?;
    Ok(std::array::from_fn(|index| seed[index]))
}

/// Reads the fields `names`, each of the length that the revision needs. A signed message ends in
/// a message of `message_bytes`.
pub(super) fn values(
    entry: &Entry,
    reading: &Reading,
    names: &[&'static str],
    message_bytes: usize,
) -> Result<Values, Problem> {
    let shape = reading.shape();
    let scheme = reading.scheme();
    let mut values = Values::default();
    for &name in names {
        let value = match name {
            "pk" => entry.sized(name, shape.public_key.bytes(), scheme)?,
            "sk" => entry.sized(name, shape.secret_key.bytes(), scheme)?,
            "ct" => entry.sized(name, shape.output.bytes(), scheme)?,
            "ss" => entry.sized(name, shape.shared_secret_bytes, scheme)?,
            _ => entry.signed_message(shape.output.bytes(), message_bytes, scheme)?,
        };
        values.set(name, value);
    }
    Ok(values)
}

fn steps(
    entry: &Entry,
    reading: &Reading,
    answers: &[&'static str],
    has_message: bool,
) -> Result<Vec<Step>, Problem> {
    let seed = seed(entry)?;
    let message = if has_message { entry.message()? } else { Bytes::default() };
    let inputs = Inputs::draw(reading.model, &seed, reading.is_hedged, message);
    let values = if reading.is_request {
        inputs.modelled(reading.model)?
    } else {
        values(entry, reading, answers, inputs.message.len())?
    };
    Ok(inputs.steps(reading.scheme(), &values))
}
