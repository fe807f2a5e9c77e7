//! The checks beyond the vectors for ML-DSA and Dilithium.
//!
//! | File | What it tests |
//! |---|---|
//! | `messages` | The lengths of messages, and the interfaces |
//! | `rare_keys`, `rare_signings` | Rare paths of key generation and of signing |
//! | `alterations` | Damaged and forged signatures under an honest key |
//! | `rounding` | The thresholds of Decompose and UseHint |
//! | `challenge`, `range`, `hints` | The comparison of the challenge, the range of z, and the hints' encoding |
//! | `batches` | Batches |
//!
//! `open_key` makes the signatures of the fourth and the fifth row.

mod alterations;
mod batches;
mod challenge;
mod hints;
mod messages;
mod open_key;
mod range;
mod rare_keys;
mod rare_signings;
mod rounding;

use pqcha_runtime::{Bytes, Error, Framing, Request};

use super::params::Params;
use super::sets::Published;
use crate::algorithm::{Algorithm, Checks, KeyPair};
use open_key::OpenKey;

/// The bytes of a seed, and of the randomness of a hedged signature.
const SEED_BYTES: usize = 32;

pub(super) fn add(
    model: &dyn Algorithm,
    params: &Params,
    published: &Published,
    checks: &mut Checks,
) -> Result<(), Error> {
    checks.add_key_generation(SEED_BYTES);

    let keys = model.generate_keys(checks.bytes(SEED_BYTES))?;
    let framing = Framing::standard(published.scheme);
    let signer = Signer { model, params, keys, framing };
    signer.add_lengths(checks)?;
    if model.shape().has_contexts {
        signer.add_interfaces(checks)?;
    }
    signer.add_rare_keys(checks, published)?;
    signer.add_rare_signings(checks, published)?;
    signer.add_alterations(checks)?;
    signer.add_forgeries(checks)?;

    let open_key = OpenKey::draw(params, signer.framing.clone(), checks)?;
    rounding::add(&open_key, checks)?;
    challenge::add(&open_key, checks)?;
    range::add(&open_key, checks)?;
    hints::add(&open_key, checks)?;
    batches::add(&signer, checks)
}

/// A key pair with its model.
struct Signer<'a> {
    model: &'a dyn Algorithm,
    params: &'a Params,
    keys: KeyPair,
    /// The scheme's standard framing.
    framing: Framing,
}

impl Signer<'_> {
    /// Returns the signer with the keys that `seed` gives.
    fn with_seed(&self, seed: Bytes) -> Result<Self, Error> {
        let keys = self.model.generate_keys(seed)?;
        Ok(Self { keys, framing: self.framing.clone(), ..*self })
    }

    /// Makes a deterministic signing with the standard framing.
    fn sign(&self, message: Bytes) -> Request {
        self.sign_as(message, self.framing.clone(), None)
    }

    fn sign_as(&self, message: Bytes, framing: Framing, rnd: Option<Bytes>) -> Request {
        Request::Sign { sk: self.keys.sk.clone(), message, framing, rnd }
    }

    /// Makes a verification with the standard framing.
    fn verify(&self, sm: Bytes) -> Request {
        Request::Verify { pk: self.keys.pk.clone(), sm, framing: self.framing.clone() }
    }

    /// Adds `sign`, and the verification of its signature.
    fn add_both(&self, checks: &mut Checks, title: &str, sign: Request) -> Result<(), Error> {
        let framing = sign.framing().unwrap_or(&self.framing).clone();
        let sm = self.model.output(&sign, "sm")?;
        checks.accept(title, self.verify(sm).with_framing(framing));
        checks.accept(title, sign);
        Ok(())
    }
}
