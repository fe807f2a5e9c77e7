//! Dialects that state their randomness: post-quantum-cryptography/KAT's and itzmeanjan's.
//!
//! pqcha saves its own cases in the first, with two more fields: `pqcha_format`, the version, and
//! `sm_n`, a signed message that must be refused.

use pqcha_runtime::{Bytes, Family, Framing, Refusal, Request, Scheme};
use pqcha_software::{PreHash, Revision};

use super::layout::{Interface, Layout, Reading};
use super::nist::{dsa_values, kem_values};
use crate::entry::Entry;
use crate::error::Problem;
use crate::harness::{DsaInputs, KemCoins};
use crate::limits;
use crate::record::{Record, Step, View, Wanted};

pub(super) const VERSION_KEY: &str = "pqcha_format";
const VERSION: u64 = 1;

pub(super) const KEM: Layout = Layout {
    name: "explicit seeds",
    family: Family::Kem,
    required: &["d", "z", "msg", "pk", "sk", "ct", "ss"],
    optional: &["count", "ct_n", "ss_n", VERSION_KEY],
    answers: &[],
    readings: |_, like| Reading::all(like).collect(),
    steps: |entry, reading| kem_steps(entry, reading, "msg"),
};

pub(super) const KEM_WITH_M: Layout = Layout {
    required: &["d", "z", "m", "pk", "sk", "ct", "ss"],
    steps: |entry, reading| kem_steps(entry, reading, "m"),
    ..KEM
};

pub(super) const DSA: Layout = Layout {
    name: "explicit seeds",
    family: Family::Dsa,
    required: &["xi", "msg", "pk", "sk", "sm"],
    optional: &["count", "rng", "ctx", "mlen", "smlen", "sm_n", VERSION_KEY],
    answers: &[],
    readings: dsa_readings,
    steps: dsa_steps,
};

pub(super) fn check_version(entry: &Entry) -> Result<(), Problem> {
    match entry.number(VERSION_KEY)? {
        None | Some(VERSION) => Ok(()),
        Some(other) => {
            Err(entry.problem(VERSION_KEY, format!("is {other}; this pqcha reads {VERSION}")))
        }
    }
}

/// A case of our own. It is decoded from the very text that is saved if it fails, so that replays.
pub(crate) fn own_record(
    scheme: Scheme,
    id: u64,
    fields: &[(&'static str, &[u8])],
) -> Result<Record, Problem> {
    let mut entry = Entry::default();
    entry.push(VERSION_KEY, &VERSION.to_string(), 0, None);
    entry.push("count", &id.to_string(), 0, None);
    fields.iter().for_each(|(key, value)| entry.push(key, &hex::encode(value), 0, None));
    let layout = if scheme.family() == Family::Kem { &KEM } else { &DSA };
    let interface = Some(if entry.has("ctx") { Interface::Pure } else { Interface::Raw });
    let reading = Reading {
        hedged: entry.has("rng"),
        interface,
        ..Reading::new(scheme, Revision::of(scheme))
    };
    Ok(Record {
        id,
        steps: (layout.steps)(&entry, &reading)?,
        form: entry.into_form(),
        ..Record::default()
    })
}

/// The decapsulation of the invalid `ct_n`, which gives the rejection secret `ss_n`.
pub(super) fn rejection(entry: &Entry, scheme: Scheme, sk: Bytes) -> Result<Step, Problem> {
    let ct = entry.sized("ct_n", scheme.output_bytes(), scheme)?;
    let ss = Wanted::new("ss_n", "ss", View::Whole, entry.sized("ss_n", 32, scheme)?);
    Ok(Step::new(Request::Decaps { sk, ct }, [ss]))
}

fn kem_steps(entry: &Entry, reading: &Reading, m: &str) -> Result<Vec<Step>, Problem> {
    let seed = |key| entry.sized(key, 32, reading.scheme);
    let coins = KemCoins { seed: Bytes::concat(&[&seed("d")?, &seed("z")?]), coins: seed(m)? };
    let values = kem_values(entry, reading)?;
    let invalid = (entry.has("ct_n") || entry.has("ss_n"))
        .then(|| rejection(entry, reading.scheme, values[1].clone()));
    Ok(coins.steps(values).into_iter().chain(invalid.transpose()?).collect())
}

/// Pure and pre-hashed files have the same fields, so each hash function is a reading.
fn dsa_readings(entry: &Entry, like: Scheme) -> Vec<Reading> {
    let hashed = PreHash::ALL.iter().copied().map(Interface::PreHash);
    let interfaces: Vec<_> = match entry.has("ctx") {
        true => [Interface::Pure].into_iter().chain(hashed).collect(),
        false => vec![Interface::Raw, Interface::Pure],
    };
    let with = |reading: Reading| {
        // Before the final standard there is no prefix.
        let own = if reading.revision == Revision::Final {
            interfaces.clone()
        } else {
            vec![Interface::Raw]
        };
        own.into_iter().map(move |interface| Reading {
            hedged: entry.has("rng"),
            interface: Some(interface),
            ..reading
        })
    };
    Reading::all(like).flat_map(with).collect()
}

fn dsa_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let (scheme, text) = (reading.scheme, entry.message()?);
    let context = if entry.has("ctx") { entry.up_to("ctx", 255)? } else { Bytes::default() };
    let prepare = |message: &[u8]| match reading.interface {
        Some(Interface::PreHash(hash)) => hash.digest(message).into(),
        _ => Bytes::from(message),
    };
    let framing = match reading.interface {
        Some(Interface::PreHash(hash)) => hash.framing(&context),
        Some(Interface::Pure) => Framing::pure(&context),
        _ => Ok(Framing::raw()),
    };
    let framing = framing.map_err(|error| entry.problem("ctx", error))?;
    let rnd_bytes = if reading.revision == Revision::Round3 { 64 } else { 32 };
    let rnd = entry.has("rng").then(|| entry.sized("rng", rnd_bytes, scheme)).transpose()?;
    let inputs =
        DsaInputs { seed: entry.sized("xi", 32, scheme)?, rnd, message: prepare(&text), framing };

    // The file's `sm` ends in the message itself, and the PE's in what it was given to sign.
    let for_pe = |sm: &[u8]| {
        let (signature, message) = sm.split_at(reading.sizes()[2].min(sm.len()));
        Bytes::concat(&[signature, &prepare(message)])
    };
    let [pk, sk, sm] = dsa_values(entry, reading, text.len())?;
    // Whatever is left of a cut `sm_n` would be refused too.
    if entry.ends_inside("sm_n") && entry.hex("sm_n")?.len() < sm.len() {
        return Err(entry.too_short("sm_n", "is shorter than `sm`".into()));
    }
    let invalid =
        entry.has("sm_n").then(|| entry.up_to("sm_n", limits::MESSAGE)).transpose()?.map(|sm| {
            let request = Request::Verify {
                pk: pk.clone(),
                sm: for_pe(&sm),
                framing: inputs.framing.clone(),
            };
            Step { refusal: Some(Refusal::Signature), ..Step::new(request, []) }
        });
    let view = View::OtherMessage { ours: inputs.message.clone(), theirs: text };
    let mut steps = inputs.steps([pk, sk, for_pe(&sm)]);
    steps[1].wanted = vec![Wanted::new("sm", "sm", view, sm)];
    steps.extend(invalid);
    Ok(steps)
}
