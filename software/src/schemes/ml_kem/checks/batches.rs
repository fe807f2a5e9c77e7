//! The calls of which the batches of a KEM are made.

use pqcha_runtime::{Error, Op, Refusal};

use super::keys::{hash_start, with_coefficients};
use super::{SEED_BYTES, decaps, draw_ciphertext, draw_keys, encaps};
use crate::algorithm::{Algorithm, BatchMaker, CheckCall, Checks, Flaw, KeyPair, flipped};
use crate::primitives::ring_3329::Q;

/// A batch with mixed keys goes round this many.
const KEY_PAIRS: usize = 3;

pub(super) fn add(model: &dyn Algorithm, checks: &mut Checks) -> Result<(), Error> {
    let mut keys = Vec::new();
    for _ in 0..KEY_PAIRS {
        keys.push(draw_keys(model, checks)?);
    }
    checks.add_batches(&Maker { model, keys }, model.shape().seed.bytes())
}

struct Maker<'a> {
    model: &'a dyn Algorithm,
    keys: Vec<KeyPair>,
}

impl BatchMaker for Maker<'_> {
    fn flaws(&self, op: Op) -> Vec<(Flaw, &'static str)> {
        let mut flaws = Vec::new();
        if self.model.shape().key_checks.is_some() {
            flaws.push((Flaw::Key, "an invalid key"));
        }
        if op == Op::Decaps {
            flaws.push((Flaw::Input, "an altered ciphertext"));
        }
        flaws
    }

    fn call(
        &self,
        checks: &mut Checks,
        op: Op,
        key: usize,
        flaw: Option<Flaw>,
    ) -> Result<CheckCall, Error> {
        let KeyPair { pk, sk } = &self.keys[key % KEY_PAIRS];
        if op == Op::Encaps {
            let coins = checks.bytes(SEED_BYTES);
            return Ok(match flaw {
                None => CheckCall::accepted(encaps(pk, &coins)),
                Some(_) => {
                    let invalid = with_coefficients(pk, [0], Q as u16);
                    CheckCall::refused(encaps(&invalid, &coins), Refusal::Key)
                }
            });
        }
        let ct = draw_ciphertext(self.model, pk, checks)?;
        Ok(match flaw {
            None => CheckCall::accepted(decaps(sk, &ct)),
            Some(Flaw::Input) => CheckCall::accepted(decaps(sk, &flipped(&ct, 0))),
            Some(Flaw::Key) => {
                let invalid = flipped(sk, 8 * hash_start(sk));
                CheckCall::refused(decaps(&invalid, &ct), Refusal::Key)
            }
        })
    }
}
