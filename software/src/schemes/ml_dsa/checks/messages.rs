//! Messages of awkward lengths, and every interface through which a message can be signed.

use pqcha_runtime::{Bytes, Error, Framing, Refusal};

use super::{SEED_BYTES, Signer};
use crate::algorithm::{Check, CheckCall, Checks, flipped};
use crate::functions::{HashFunction, PreHash};

impl Signer<'_> {
    /// Adds messages that end around the edges of the sponge's blocks.
    pub(super) fn add_lengths(&self, checks: &mut Checks) -> Result<(), Error> {
        let rate = HashFunction::Shake256.rate();
        // tr and the prefix go into the sponge before the message.
        let prefix_bytes = if self.model.shape().has_contexts { 2 } else { 0 };
        let before = self.params.tr_bytes + prefix_bytes;
        let mut lengths = vec![0, 1];
        for edge in [rate - before, rate, 2 * rate - before] {
            lengths.extend([edge - 1, edge, edge + 1]);
        }
        lengths.push(4099);
        if checks.is_thorough() {
            // This fills a core's queues, and passes a counter of 16 bits.
            lengths.push(70_001);
        }
        for length in lengths {
            let message = checks.message(length);
            let title = format!("a message of {} bytes", message.len());
            self.add_both(checks, &title, self.sign(message))?;
        }
        let first = checks.message(50);
        let second = checks.message(3);
        let other = if second.len() < first.len() { "a shorter one" } else { "another" };
        let title = format!("a message and then {other} on one instance");
        let signings = [first, second].map(|message| CheckCall::accepted(self.sign(message)));
        checks.add(Check::sequence(title, signings));
        Ok(())
    }

    /// Adds contexts, a pre-hash, the internal interface, an external mu, and hedged signing.
    pub(super) fn add_interfaces(&self, checks: &mut Checks) -> Result<(), Error> {
        // With a context of 70 bytes, the prefix ends where the first block does.
        for (context_bytes, length) in [(0, 33), (1, 33), (70, 33), (255, 33), (255, 0)] {
            let context = checks.context(context_bytes);
            let framing = Framing::pure(&context)?;
            let message = checks.message(length);
            let rnd = checks.bytes(SEED_BYTES);
            let title =
                format!("a context of {} bytes and a message of {}", context.len(), message.len());
            self.add_both(checks, &title, self.sign_as(message, framing, Some(rnd)))?;
        }

        let hash = PreHash::ALL[checks.random.below(PreHash::ALL.len())];
        let framing = hash.framing(&checks.bytes(255))?;
        let pre_hashed = self.sign_as(hash.digest(b"").into(), framing, None);
        self.add_both(checks, "a pre-hash with a context of 255 bytes", pre_hashed)?;

        let empty = self.sign_as(Bytes::default(), Framing::raw(), None);
        self.add_both(checks, "no prefix and no message", empty)?;

        let mu = checks.bytes(Framing::MU_BYTES);
        self.add_both(checks, "an external mu", self.sign_as(mu, Framing::Mu, None))?;

        let message = checks.message(20);
        let rnd = checks.bytes(SEED_BYTES);
        let context = checks.fitted_context(b"context");
        let framing = Framing::pure(&context)?;
        let sign = |rnd| self.sign_as(message.clone(), framing.clone(), rnd);
        let signings = [sign(Some(flipped(&rnd, 255))), sign(Some(rnd)), sign(None)];
        let title = "one message hedged twice and then deterministic";
        checks.add(Check::sequence(title, signings.map(CheckCall::accepted)));

        let sm = self.model.output(&sign(None), "sm")?;
        let other_context = match context.len().checked_sub(1) {
            Some(last_byte) => flipped(&context, 8 * last_byte),
            None => Bytes::zeroed(1),
        };
        let others =
            [("another context", Framing::pure(&other_context)?), ("no prefix", Framing::raw())];
        for (what, other) in others {
            let verify = self.verify(sm.clone()).with_framing(other);
            checks.refuse(format!("a signature verified with {what}"), verify, Refusal::Signature);
        }
        Ok(())
    }
}
