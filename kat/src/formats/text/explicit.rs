//! Dialects that state their randomness: post-quantum-cryptography/KAT's and itzmeanjan's.
//!
//! pqcha saves its own cases in the first, with two more fields: `pqcha_format`, the version, and
//! `sm_n`, a signed message that must be refused.

use pqcha_runtime::{Bytes, Framing, Op, Refusal, Request, Scheme};
use pqcha_software::functions::PreHash;
use pqcha_software::schemes::algorithm;

use super::layout::{Interface, Layout, Reading};
use super::nist;
use crate::formats::entry::Entry;
use crate::formats::harness::Inputs;
use crate::limits;
use crate::problem::Problem;
use crate::record::{Expected, Question, Record, Step, View};

pub(super) const VERSION_KEY: &str = "pqcha_format";
const VERSION: u64 = 1;

pub(super) const KEM: Layout = Layout {
    name: "explicit seeds",
    op: Op::Encaps,
    required: &["d", "z", "msg", "pk", "sk", "ct", "ss"],
    optional: &["count", "ct_n", "ss_n", VERSION_KEY],
    answers: &[],
    readings: |_, plain| vec![plain],
    steps: |entry, reading| kem_steps(entry, reading, "msg"),
};

pub(super) const KEM_WITH_M: Layout = Layout {
    required: &["d", "z", "m", "pk", "sk", "ct", "ss"],
    steps: |entry, reading| kem_steps(entry, reading, "m"),
    ..KEM
};

pub(super) const DSA: Layout = Layout {
    name: "explicit seeds",
    op: Op::Sign,
    required: &["xi", "msg", "pk", "sk", "sm"],
    optional: &["count", "rng", "ctx", "mlen", "smlen", "sm_n", VERSION_KEY],
    answers: &[],
    readings: dsa_readings,
    steps: dsa_steps,
};

/// Fails if `entry` is a saved case of a version that this pqcha does not know.
pub(super) fn check_version(entry: &Entry) -> Result<(), Problem> {
    match entry.number(VERSION_KEY)? {
        None | Some(VERSION) => Ok(()),
        Some(other) => {
            Err(entry.problem(VERSION_KEY, format!("is {other}; this pqcha reads {VERSION}")))
        }
    }
}

/// Makes a case of our own. It is decoded from the very text that is saved if it fails, so that
/// the saved file is sure to replay it.
pub(crate) fn own_record(
    scheme: Scheme,
    id: u64,
    fields: &[(&'static str, Bytes)],
) -> Result<Record, Problem> {
    let mut entry = Entry::default();
    entry.push(VERSION_KEY, &VERSION.to_string(), 0, None);
    entry.push("count", &id.to_string(), 0, None);
    for (key, value) in fields {
        entry.push(key, &hex::encode(value), 0, None);
    }
    let layout = if entry.has("sm") { &DSA } else { &KEM };
    let reading = Reading {
        is_hedged: entry.has("rng"),
        interface: Some(if entry.has("ctx") { Interface::Pure } else { Interface::Raw }),
        ..Reading::new(algorithm(scheme))
    };
    let steps = (layout.steps)(&entry, &reading)?;
    Ok(Record { id, steps, form: entry.into_form(), ..Record::default() })
}

/// Makes the decapsulation of the invalid `ct_n`, which gives the rejection secret `ss_n`.
pub(super) fn rejection(entry: &Entry, scheme: Scheme, sk: Bytes) -> Result<Step, Problem> {
    let ct = entry.sized("ct_n", scheme.output_bytes(), scheme)?;
    let ss = entry.sized("ss_n", scheme.shape().shared_secret_bytes, scheme)?;
    let expected = Expected::new("ss_n", "ss", View::Whole, ss);
    Ok(Step::nist(scheme, Request::Decaps { sk, ct }, [expected]))
}

/// `coins_key` is the dialect's name for the randomness of the encapsulation.
fn kem_steps(entry: &Entry, reading: &Reading, coins_key: &str) -> Result<Vec<Step>, Problem> {
    let scheme = reading.scheme();
    let seed_bytes = reading.shape().seed.bytes();
    let d = entry.sized("d", seed_bytes / 2, scheme)?;
    let z = entry.sized("z", seed_bytes - d.len(), scheme)?;
    let coins = entry.sized(coins_key, reading.shape().coin_bytes(), scheme)?;
    let values = nist::values(entry, reading, nist::KEM.answers, 0)?;
    let mut steps =
        Inputs::for_encapsulation(Bytes::concat(&[&d, &z]), coins).steps(scheme, &values);
    if entry.has("ct_n") || entry.has("ss_n") {
        steps.push(rejection(entry, scheme, values.get("sk"))?);
    }
    Ok(steps)
}

/// Pure and pre-hashed files have the same fields, so each hash function is a reading.
fn dsa_readings(entry: &Entry, plain: Reading) -> Vec<Reading> {
    let interfaces = if !plain.shape().has_contexts {
        vec![Interface::Raw]
    } else if entry.has("ctx") {
        let pre_hashes = PreHash::ALL.iter().copied().map(Interface::PreHash);
        [Interface::Pure].into_iter().chain(pre_hashes).collect()
    } else {
        vec![Interface::Raw, Interface::Pure]
    };
    let is_hedged = entry.has("rng");
    let reading = |interface| Reading { is_hedged, interface: Some(interface), ..plain };
    interfaces.into_iter().map(reading).collect()
}

fn dsa_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let shape = reading.shape();
    let scheme = reading.scheme();
    let text = entry.message()?;
    let framing = framing(entry, reading)?;
    let mut coins = None;
    if entry.has("rng") {
        coins = Some(entry.sized("rng", shape.coin_bytes(), scheme)?);
    }
    let seed = entry.sized("xi", shape.seed.bytes(), scheme)?;
    let inputs = Inputs { seed, coins, message: signed_part(reading, &text), framing };

    // The file's `sm` ends in the message itself, and the PE's in what it was given to sign.
    let for_pe = |sm: &[u8]| {
        let (signature, message) = sm.split_at(shape.output.bytes().min(sm.len()));
        Bytes::concat(&[signature, &signed_part(reading, message)])
    };
    let mut values = nist::values(entry, reading, nist::DSA.answers, text.len())?;
    let sm = values.get("sm");
    // Whatever is left of a cut `sm_n` would be refused too.
    if entry.ends_inside("sm_n") && entry.hex("sm_n")?.len() < sm.len() {
        return Err(entry.too_short("sm_n", "is shorter than `sm`".into()));
    }
    values.set("sm", for_pe(&sm));
    let mut steps = inputs.steps(scheme, &values);
    if let Some(Interface::PreHash(_)) = reading.interface {
        steps.iter_mut().for_each(|step| step.unhashed = Some(text.clone()));
    }
    let view = View::OtherMessage { ours: inputs.message, theirs: text };
    steps[1].expected = vec![Expected::new("sm", "sm", view, sm)];

    if entry.has("sm_n") {
        let sm = for_pe(&entry.up_to("sm_n", limits::MESSAGE)?);
        let request = Request::Verify { pk: values.get("pk"), sm, framing: inputs.framing };
        steps.push(Step::refused(Question::Nist(scheme, request), Refusal::Signature));
    }
    Ok(steps)
}

fn framing(entry: &Entry, reading: &Reading) -> Result<Framing, Problem> {
    let context =
        if entry.has("ctx") { entry.up_to("ctx", limits::CONTEXT)? } else { Bytes::default() };
    let framing = match reading.interface {
        Some(Interface::PreHash(hash)) => hash.framing(&context),
        Some(Interface::Pure) => Framing::pure(&context),
        Some(Interface::Raw) | None => Ok(Framing::raw()),
    };
    framing.map_err(|error| entry.problem("ctx", error))
}

/// Returns what the PE is given to sign for `message`: its digest, or the message itself.
fn signed_part(reading: &Reading, message: &[u8]) -> Bytes {
    match reading.interface {
        Some(Interface::PreHash(hash)) => hash.digest(message).into(),
        _ => message.into(),
    }
}
