//! Signatures that are right but for one thing, and that no honest signer gives out.
//!
//! A damaged honest signature cannot stand in for them. Damage changes the whole challenge that the
//! verifier computes, so even a verifier that lacks the check in question refuses it.

use pqcha_runtime::{Bytes, Framing, Request};

use super::message::{Message, prefix};
use super::params::Params;
use super::poly::{Poly, norm};
use super::sample;
use super::sets::Q;
use super::sign::Signer;
use crate::algorithm::Trace;

/// An attempt succeeds about one time in five, so this many are never used up.
const MOST_ATTEMPTS: usize = 1000;

/// The one thing that is special about a signature.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Forgery {
    /// One coefficient of z is extreme.
    Z {
        /// It is the last coefficient of the last polynomial, and not the first of the first.
        last: bool,
        /// It is negative.
        negative: bool,
        /// Its magnitude is gamma1 - beta, the first to be refused. Otherwise it is one less, and valid.
        beyond: bool,
    },
    /// c_tilde differs from what the verifier computes in this bit alone.
    Challenge(usize),
}

/// A coefficient of z that the forger sets.
struct ChosenCoefficient {
    row: usize,
    column: usize,
    value: u32,
}

impl Params {
    /// Makes the verification of a forged signature of `message`, under a key that `seed` gives.
    pub fn forged_verification(
        &self,
        seed: &[u8],
        message: &[u8],
        framing: Framing,
        forgery: Forgery,
    ) -> Option<Request> {
        let framed = Message { prefix: prefix(&framing).ok()?, body: message };
        let (pk, signature) = self.forge(seed, framed, forgery)?;
        Some(Request::Verify { pk: pk.into(), sm: Bytes::concat(&[&signature, message]), framing })
    }

    /// Returns a public key and a forged signature under it.
    ///
    /// One polynomial of the key's s1 is zero. There, z equals the mask, which a signer may choose.
    fn forge(
        &self,
        seed: &[u8],
        message: Message<'_>,
        forgery: Forgery,
    ) -> Option<(Vec<u8>, Vec<u8>)> {
        let trace = &mut Trace::off();
        let ChosenCoefficient { row, column, value } = self.chosen_coefficient(forgery);
        let (mut s, _) = sample::expand_s(self, seed);
        s[row] = Poly::ZERO;
        let (pk, sk) = self.keys_from(seed, seed, &s, trace);
        let signer = Signer::new(self, &self.decode_secret_key(&sk).ok()?, message, trace);

        for attempt in 0..MOST_ATTEMPTS {
            let mut y = sample::expand_mask(self, seed, attempt * self.l);
            y[row].0[column] = value;
            let mut commitment = signer.commit(y, trace);
            if let Forgery::Challenge(bit) = forgery {
                *commitment.c_tilde.get_mut(bit / 8)? ^= 1 << (bit % 8);
            }
            let response = signer.respond(commitment, trace);
            let mut other_coefficients = response.z.clone();
            other_coefficients[row].0[column] = 0;
            if let Some(signature) = signer.finish(norm(&other_coefficients), response, trace) {
                return Some((pk, signature));
            }
        }
        None
    }

    fn chosen_coefficient(&self, forgery: Forgery) -> ChosenCoefficient {
        let Forgery::Z { last, negative, beyond } = forgery else {
            return ChosenCoefficient { row: 0, column: 0, value: 0 };
        };
        let bound = self.z_bound();
        let magnitude = if beyond { bound } else { bound - 1 };
        ChosenCoefficient {
            row: if last { self.l - 1 } else { 0 },
            column: if last { 255 } else { 0 },
            value: if negative { Q - magnitude } else { magnitude },
        }
    }
}
