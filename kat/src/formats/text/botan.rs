//! Botan's `.vec` files, which hold digests of keys, ciphertexts and signatures.
//!
//! The model supplies the whole values as inputs, and the digests confirm them.

use pqcha_runtime::Op;
use pqcha_software::algorithm::Randomness;
use pqcha_software::functions::HashFunction;

use super::explicit::rejection;
use super::layout::{Layout, Reading};
use super::nist::{hedged_or_not, seed};
use crate::formats::entry::Entry;
use crate::formats::harness::{Inputs, Values};
use crate::problem::Problem;
use crate::record::{Expected, Step, View};

pub(super) const KEM: Layout = Layout {
    name: "Botan",
    op: Op::Encaps,
    required: &["seed", "ss", "pk", "sk", "ct", "ct_n", "ss_n"],
    optional: &[],
    answers: &[],
    readings: |_, plain| vec![plain],
    steps: kem_steps,
};

pub(super) const DSA: Layout = Layout {
    name: "Botan",
    op: Op::Sign,
    required: &["seed", "msg", "hashpk", "hashsk", "hashsig"],
    optional: &[],
    answers: &[],
    readings: |_, plain| hedged_or_not(plain),
    steps: dsa_steps,
};

/// The digests in one record.
struct Digests<'a> {
    entry: &'a Entry,
    hash: fn(&[u8]) -> Vec<u8>,
}

impl Digests<'_> {
    /// Expects the field `label` to be the digest of the first `bytes` of `output`.
    fn of(
        &self,
        label: &'static str,
        output: &'static str,
        bytes: usize,
    ) -> Result<Expected, Problem> {
        self.read(label, output, View::Digest { bytes, hash: self.hash })
    }

    /// Expects the field `label` to be the digest of `seed`, which is what Botan keeps as a secret key.
    fn of_secret_key(&self, label: &'static str, seed: &[u8]) -> Result<Expected, Problem> {
        self.read(label, "sk", View::Given((self.hash)(seed).into()))
    }

    fn read(
        &self,
        label: &'static str,
        output: &'static str,
        view: View,
    ) -> Result<Expected, Problem> {
        let bytes = (self.hash)(&[]).len();
        let why = || format!("Botan's digest has {bytes}");
        let value = self.entry.of_length(&label.to_ascii_lowercase(), bytes, why)?;
        Ok(Expected::new(label, output, view, value))
    }
}

/// Makes the three calls, and marks their values as the model's and not the file's.
fn modelled_steps(inputs: &Inputs, reading: &Reading, values: &Values) -> Vec<Step> {
    let mut steps = inputs.steps(reading.scheme(), values);
    for expected in steps.iter_mut().flat_map(|step| &mut step.expected) {
        expected.view = View::Modelled;
    }
    steps
}

fn kem_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let shape = reading.shape();
    let scheme = reading.scheme();
    // Botan draws z first and then d, each on its own.
    let Randomness { mut seed, coins } =
        Randomness::draw(&seed(entry)?, &[32, 32], shape.coin_draws);
    seed.rotate_left(32);

    let digests = Digests { entry, hash: |bytes| HashFunction::Shake256.digest(bytes, 16) };
    let public_key = digests.of("PK", "pk", shape.public_key.bytes())?;
    let secret_key = digests.of_secret_key("SK", &seed)?;
    let ciphertext = digests.of("CT", "ct", shape.output.bytes())?;
    let ss = entry.sized("ss", shape.shared_secret_bytes, scheme)?;
    // A wrong length rules the reading out before the model has to run.
    entry.sized("ct_n", shape.output.bytes(), scheme)?;

    let inputs = Inputs::for_encapsulation(seed, coins);
    let values = inputs.modelled(reading.model)?;
    let shared_secret = || Expected::new("SS", "ss", View::Whole, ss.clone());
    let mut steps = modelled_steps(&inputs, reading, &values);
    steps[0].expected.extend([public_key, secret_key]);
    steps[1].expected.extend([ciphertext, shared_secret()]);
    steps[2].expected.push(shared_secret());
    steps.push(rejection(entry, scheme, values.get("sk"))?);
    Ok(steps)
}

fn dsa_steps(entry: &Entry, reading: &Reading) -> Result<Vec<Step>, Problem> {
    let shape = reading.shape();
    let inputs = Inputs::draw(reading.model, &seed(entry)?, reading.is_hedged, entry.message()?);

    let digests = Digests { entry, hash: |bytes| HashFunction::Sha3_256.digest(bytes, 32) };
    let public_key = digests.of("HashPk", "pk", shape.public_key.bytes())?;
    let secret_key = digests.of_secret_key("HashSk", &inputs.seed)?;
    let signature = digests.of("HashSig", "sm", shape.output.bytes())?;

    let mut steps = modelled_steps(&inputs, reading, &inputs.modelled(reading.model)?);
    steps[0].expected.extend([public_key, secret_key]);
    steps[1].expected.push(signature);
    Ok(steps)
}
