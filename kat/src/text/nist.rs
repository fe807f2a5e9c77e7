//! The `.rsp` and `.req` files of NIST's harness, whose randomness comes from each record's `seed`.

use pqcha_runtime::{Bytes, Family, Scheme};

use super::layout::{Layout, Reading};
use crate::entry::Entry;
use crate::error::Problem;
use crate::harness::{DsaInputs, KemCoins};
use crate::record::Step;

pub(super) const KEM: Layout = Layout {
    name: "NIST harness",
    family: Family::Kem,
    required: &["seed", "pk", "sk", "ct", "ss"],
    optional: &["count"],
    answers: &["pk", "sk", "ct", "ss"],
    readings: |_, like| Reading::all(like).collect(),
    steps: kem_steps,
};

pub(super) const DSA: Layout = Layout {
    name: "NIST harness",
    family: Family::Dsa,
    required: &["seed", "msg", "pk", "sk", "sm"],
    optional: &["count", "mlen", "smlen"],
    answers: &["pk", "sk", "sm"],
    readings: |_, like| hedged_or_not(like),
    steps: dsa_steps,
};

pub(super) fn hedged_or_not(like: Scheme) -> Vec<Reading> {
    Reading::all(like).flat_map(|reading| [reading, Reading { hedged: true, ..reading }]).collect()
}

pub(super) fn seed(entry: &Entry) -> Result<[u8; 48], Problem> {
    let seed = entry.of_length("seed", 48, || "NIST's generator needs 48".into())?;
    Ok(std::array::from_fn(|index| seed[index]))
}

/// The fields pk, sk, ct and ss.
pub(super) fn kem_values(entry: &Entry, reading: &Reading) -> Result<[Bytes; 4], Problem> {
    let [pk, sk, ct] = reading.sizes();
    let sized = |key, bytes| entry.sized(key, bytes, reading.scheme);
    Ok([sized("pk", pk)?, sized("sk", sk)?, sized("ct", ct)?, sized("ss", 32)?])
}

/// The fields pk, sk and sm, for a message of `message` bytes.
pub(super) fn dsa_values(
    entry: &Entry,
    reading: &Reading,
    message: usize,
) -> Result<[Bytes; 3], Problem> {
    let ([pk, sk, signature], scheme) = (reading.sizes(), reading.scheme);
    Ok([
        entry.sized("pk", pk, scheme)?,
        entry.sized("sk", sk, scheme)?,
        entry.signed_message(signature, message, scheme)?,
    ])
}

fn kem_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let coins = KemCoins::draw(&seed(entry)?, reading.revision);
    let values = match reading.is_request {
        true => coins.answers(&reading.model(), reading.scheme)?,
        false => kem_values(entry, reading)?,
    };
    Ok(coins.steps(values))
}

fn dsa_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let inputs = DsaInputs::draw(&seed(entry)?, reading.revision, reading.hedged, entry.message()?);
    let values = match reading.is_request {
        true => inputs.answers(&reading.model(), reading.scheme)?,
        false => dsa_values(entry, reading, inputs.message.len())?,
    };
    Ok(inputs.steps(values))
}
