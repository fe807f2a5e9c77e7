//! Botan's `.vec` files, which hold digests of keys, ciphertexts and signatures.
//!
//! The model supplies the whole values as inputs, and the digests confirm them.

use pqcha_runtime::{Bytes, Family};
use sha3::{Digest, Sha3_256};
use shake::{ExtendableOutput, Shake256};

use super::explicit::rejection;
use super::layout::{Layout, Reading};
use super::nist::{hedged_or_not, seed};
use crate::entry::Entry;
use crate::error::Problem;
use crate::harness::{Draws, DsaInputs, KemCoins};
use crate::record::{Step, View, Wanted};

pub(super) const KEM: Layout = Layout {
    name: "Botan",
    family: Family::Kem,
    required: &["seed", "ss", "pk", "sk", "ct", "ct_n", "ss_n"],
    optional: &[],
    answers: &[],
    readings: |_, like| Reading::all(like).collect(),
    steps: kem_steps,
};

pub(super) const DSA: Layout = Layout {
    name: "Botan",
    family: Family::Dsa,
    required: &["seed", "msg", "hashpk", "hashsk", "hashsig"],
    optional: &[],
    answers: &[],
    readings: |_, like| hedged_or_not(like),
    steps: dsa_steps,
};

fn shake_16(bytes: &[u8]) -> Vec<u8> {
    let mut digest = vec![0; 16];
    Shake256::digest_xof(bytes, &mut digest);
    digest
}

fn sha3_256(bytes: &[u8]) -> Vec<u8> {
    Sha3_256::digest(bytes).to_vec()
}

/// Marks the values in `steps` as the model's, and not the file's.
fn modelled(mut steps: Vec<Step>) -> Vec<Step> {
    steps
        .iter_mut()
        .flat_map(|step| &mut step.wanted)
        .for_each(|wanted| wanted.view = View::Modelled);
    steps
}

fn digest(entry: &Entry, label: &str, bytes: usize) -> Result<Bytes, Problem> {
    entry.of_length(&label.to_ascii_lowercase(), bytes, || format!("Botan's digest has {bytes}"))
}

fn kem_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let ([pk, _, ct], scheme) = (reading.sizes(), reading.scheme);
    let wanted = |label, output, view| {
        digest(entry, label, 16).map(|value| Wanted::new(label, output, view, value))
    };
    let coins = KemCoins::draw_in(&seed(entry)?, Draws::ZThenD);
    let public = wanted("PK", "pk", View::Digest { bytes: pk, hash: shake_16 })?;
    // Botan's secret key is the seed.
    let secret = wanted("SK", "sk", View::Given(shake_16(&coins.seed).into()))?;
    let ciphertext = wanted("CT", "ct", View::Digest { bytes: ct, hash: shake_16 })?;
    let ss = entry.sized("ss", 32, scheme)?;
    entry.sized("ct_n", ct, scheme)?;

    let values = coins.answers(&reading.model(), scheme)?;
    let invalid = rejection(entry, scheme, values[1].clone())?;
    let mut steps = modelled(coins.steps(values));
    steps[0].wanted.extend([public, secret]);
    steps[1].wanted.extend([ciphertext, Wanted::new("SS", "ss", View::Whole, ss.clone())]);
    steps[2].wanted.push(Wanted::new("SS", "ss", View::Whole, ss));
    steps.push(invalid);
    Ok(steps)
}

fn dsa_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let [pk, _, signature] = reading.sizes();
    let wanted = |label, output, view| {
        digest(entry, label, 32).map(|value| Wanted::new(label, output, view, value))
    };
    let inputs = DsaInputs::draw(&seed(entry)?, reading.revision, reading.hedged, entry.message()?);
    let public = wanted("HashPk", "pk", View::Digest { bytes: pk, hash: sha3_256 })?;
    let secret = wanted("HashSk", "sk", View::Given(sha3_256(&inputs.seed).into()))?;
    let signed = wanted("HashSig", "sm", View::Digest { bytes: signature, hash: sha3_256 })?;

    let values = inputs.answers(&reading.model(), reading.scheme)?;
    let mut steps = modelled(inputs.steps(values));
    steps[0].wanted.extend([public, secret]);
    steps[1].wanted.push(signed);
    Ok(steps)
}
