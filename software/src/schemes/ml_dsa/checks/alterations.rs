//! Signatures under an honest key that are damaged, or that are right but for one thing.

use pqcha_runtime::{Bytes, Error, Refusal, Request};

use super::super::forge::Forgery;
use super::{SEED_BYTES, Signer};
use crate::algorithm::{CheckCall, Checks, flipped};

impl Signer<'_> {
    /// Adds damaged copies of a valid signed message.
    pub(super) fn add_alterations(&self, checks: &mut Checks) -> Result<(), Error> {
        let sm = &self.model.output(&self.sign(checks.message(40)), "sm")?;
        let signature_bytes = self.params.signature_bytes();
        let z_start = 8 * self.params.c_tilde_bytes;
        let z_end = 8 * self.params.hints_start();
        let message_start = 8 * signature_bytes;
        let mut bits = vec![0, z_start - 1, z_start, z_end - 1, message_start, 8 * sm.len() - 1];
        for _ in 0..4 {
            bits.push(checks.random.below(8 * signature_bytes));
        }
        // A PE may take only empty messages.
        bits.retain(|&bit| bit < 8 * sm.len());
        for bit in bits {
            let title = format!("a signed message altered in bit {} of byte {}", bit % 8, bit / 8);
            checks.refuse(title, self.verify(flipped(sm, bit)), Refusal::Signature);
        }

        let damaged = [
            ("a message with a zero byte added", Bytes::concat(&[sm, &[0]])),
            ("a message without its last byte", sm[..sm.len() - 1].into()),
            ("a signed message shorter than a signature", sm[..signature_bytes - 1].into()),
            ("a signature of zeros", Bytes::zeroed(sm.len())),
        ];
        for (title, sm) in damaged {
            checks.refuse(title, self.verify(sm), Refusal::Signature);
        }

        let pk = flipped(&self.keys.pk, 8 * self.keys.pk.len() - 1);
        let other_key = Request::Verify { pk, sm: sm.clone(), framing: self.framing.clone() };
        checks.refuse("a public key altered in its last byte", other_key, Refusal::Signature);

        let altered = CheckCall::refused(self.verify(flipped(sm, 9)), Refusal::Signature);
        checks.valid_invalid_valid("an altered signature", self.verify(sm.clone()), altered);
        Ok(())
    }

    /// Adds signatures that are right but for the range of z, or for one bit of the challenge.
    pub(super) fn add_forgeries(&self, checks: &mut Checks) -> Result<(), Error> {
        let mut forgeries = Vec::new();
        for last in [false, true] {
            for (negative, beyond) in [(last, false), (last, true), (!last, true)] {
                forgeries.push(Forgery::Z { last, negative, beyond });
            }
        }
        let challenge_bits = 8 * self.params.c_tilde_bytes;
        forgeries.push(Forgery::Challenge(0));
        forgeries.push(Forgery::Challenge(challenge_bits - 1));

        let message = checks.fitted_message(b"forged");
        for forgery in forgeries {
            let title = title_of(forgery);
            let seed = checks.bytes(SEED_BYTES);
            let framing = self.framing.clone();
            let Some(verify) = self.params.forged_verification(&seed, &message, framing, forgery)
            else {
                let cause = format!("the model found no input for the check `{title}`");
                return Err(Error::Unsupported(format!("{cause}; try another --seed")));
            };
            match forgery {
                Forgery::Z { beyond: false, .. } => checks.accept(title, verify),
                _ => checks.refuse(title, verify, Refusal::Signature),
            }
        }
        Ok(())
    }
}

fn title_of(forgery: Forgery) -> String {
    match forgery {
        Forgery::Z { last, negative, beyond } => {
            let place = if last { "last" } else { "first" };
            let distance = if beyond { "at" } else { "just within" };
            let side = if negative { "lower" } else { "upper" };
            format!("a signature whose {place} coefficient of z is {distance} its {side} bound")
        }
        Forgery::Challenge(bit) => {
            let place = format!("bit {} of byte {}", bit % 8, bit / 8);
            format!("a signature whose challenge is wrong only in {place}")
        }
    }
}
