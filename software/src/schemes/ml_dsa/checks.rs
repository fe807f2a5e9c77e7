//! The checks beyond the vectors for ML-DSA and Dilithium.

use pqcha_runtime::{Bytes, Error, Framing, Refusal, Request};

use super::forge::Forgery;
use super::params::Params;
use super::rare::{self, Rarity};
use super::sets::Published;
use crate::algorithm::{Algorithm, CheckCall, Checks, KeyPair, flipped, numbered_seed};
use crate::functions::{HashFunction, PreHash};

/// The bytes of a seed, and of the randomness of a hedged signature.
const SEED_BYTES: usize = 32;

pub(super) fn add(
    model: &dyn Algorithm,
    params: &Params,
    published: &Published,
    checks: &mut Checks,
) -> Result<(), Error> {
    let slow_seed = numbered_seed(published.slow_seed, SEED_BYTES);
    checks.add_key_generation(&slow_seed);

    let keys = model.generate_keys(checks.bytes(SEED_BYTES))?;
    let framing = Framing::standard(published.scheme);
    let signer = Signer { model, params, keys, framing };
    signer.add_lengths(checks)?;
    if model.shape().has_contexts {
        signer.add_interfaces(checks)?;
    }
    let slow_signer = Signer { keys: model.generate_keys(slow_seed)?, ..signer.clone() };
    slow_signer.add_rare_paths(checks, published)?;

    let sm = signer.signature_with_spare_hint(checks)?;
    signer.add_alterations(checks, &sm);
    signer.add_malformed_hints(checks, &sm);
    signer.add_forgeries(checks)
}

/// A key pair with its model.
#[derive(Clone)]
struct Signer<'a> {
    model: &'a dyn Algorithm,
    params: &'a Params,
    keys: KeyPair,
    /// The scheme's standard framing.
    framing: Framing,
}

impl Signer<'_> {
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

    /// Adds messages that end around the edges of the sponge's blocks.
    fn add_lengths(&self, checks: &mut Checks) -> Result<(), Error> {
        let rate = HashFunction::Shake256.rate();
        // tr and the prefix go into the sponge before the message.
        let prefix_bytes = if self.model.shape().has_contexts { 2 } else { 0 };
        let before = self.params.tr_bytes + prefix_bytes;
        let mut lengths = vec![0, 1];
        for edge in [rate - before, rate, 2 * rate - before] {
            lengths.extend([edge - 1, edge, edge + 1]);
        }
        lengths.push(4099);
        for length in lengths {
            let sign = self.sign(checks.bytes(length));
            self.add_both(checks, &format!("a message of {length} bytes"), sign)?;
        }
        let longer = CheckCall::accepted(self.sign(checks.bytes(50)));
        let shorter = CheckCall::accepted(self.sign(checks.bytes(3)));
        checks.sequence("a message and then a shorter one on one instance", [longer, shorter]);
        Ok(())
    }

    /// Adds contexts, a pre-hash, the internal interface, an external mu, and hedged signing.
    fn add_interfaces(&self, checks: &mut Checks) -> Result<(), Error> {
        // With a context of 70 bytes, the prefix ends where the first block does.
        for (context_bytes, length) in [(0, 33), (1, 33), (70, 33), (255, 33), (255, 0)] {
            let framing = Framing::pure(&checks.bytes(context_bytes))?;
            let message = checks.bytes(length);
            let rnd = checks.bytes(SEED_BYTES);
            let title = format!("a context of {context_bytes} bytes and a message of {length}");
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

        let message = checks.bytes(20);
        let rnd = checks.bytes(SEED_BYTES);
        let framing = Framing::pure(b"context")?;
        let sign = |rnd| self.sign_as(message.clone(), framing.clone(), rnd);
        let signings = [sign(Some(flipped(&rnd, 255))), sign(Some(rnd)), sign(None)];
        let title = "one message hedged twice and then deterministic";
        checks.sequence(title, signings.map(CheckCall::accepted));

        let sm = self.model.output(&sign(None), "sm")?;
        let others =
            [("another context", Framing::pure(b"contexu")?), ("no prefix", Framing::raw())];
        for (what, other) in others {
            let verify = self.verify(sm.clone()).with_framing(other);
            checks.refuse(format!("a signature verified with {what}"), verify, Refusal::Signature);
        }
        Ok(())
    }

    /// Adds the signings of `rare.rs`. The keys must be those of the scheme's slow seed.
    fn add_rare_paths(&self, checks: &mut Checks, published: &Published) -> Result<(), Error> {
        let signing = |rarity| rare::signing(published, &self.keys.sk, rarity);
        checks.accept("a message that needs many signing rounds", signing(Rarity::ManyAttempts));
        checks.accept("an attempt whose z is exactly at its bound", signing(Rarity::ZAtBound));
        checks.accept("an attempt whose r0 is exactly at its bound", signing(Rarity::R0AtBound));
        checks.accept("an attempt with one hint too many", signing(Rarity::OneHintTooMany));
        self.add_both(checks, "a signature with as many hints as fit", signing(Rarity::MostHints))
    }

    /// Finds a signed message whose hints can be malformed in every way: there is room for one
    /// more, and the first polynomial has at least two.
    fn signature_with_spare_hint(&self, checks: &mut Checks) -> Result<Bytes, Error> {
        let hints = Hints::of(self.params);
        loop {
            let sm = self.model.output(&self.sign(checks.bytes(40)), "sm")?;
            if hints.used(&sm) < self.params.omega && sm[hints.counts] >= 2 {
                return Ok(sm);
            }
        }
    }

    /// Adds damaged copies of the valid `sm`.
    fn add_alterations(&self, checks: &mut Checks, sm: &Bytes) {
        let signature_bytes = self.params.signature_bytes();
        let z_start = 8 * self.params.c_tilde_bytes;
        let z_end = 8 * self.params.hints_start();
        let message_start = 8 * signature_bytes;
        let mut bits = vec![0, z_start - 1, z_start, z_end - 1, message_start, 8 * sm.len() - 1];
        for _ in 0..4 {
            bits.push(checks.random.below(8 * signature_bytes));
        }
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
    }

    /// Adds copies of `sm` that each break one rule of Algorithm 21. The first four decode to the
    /// valid hints in a decoder that checks nothing, so only the rule in question refuses them.
    fn add_malformed_hints(&self, checks: &mut Checks, sm: &Bytes) {
        let hints = Hints::of(self.params);
        let Hints { positions, counts, end } = hints;
        let changed = |change: &dyn Fn(&mut [u8])| {
            let mut sm = sm.clone();
            change(&mut sm);
            self.verify(sm)
        };
        let repeat_first = |sm: &mut [u8]| {
            sm.copy_within(positions..counts - 1, positions + 1);
            sm[counts..end].iter_mut().for_each(|count| *count += 1);
        };
        let out_of_order = changed(&|sm| sm.swap(positions, positions + 1));
        let first_unused = positions + hints.used(sm);
        let above_omega = self.params.omega as u8 + 1;
        let cases = [
            ("hints out of order", out_of_order.clone()),
            ("a hint that is repeated", changed(&repeat_first)),
            ("a first unused hint that is not zero", changed(&|sm| sm[first_unused] = 1)),
            ("a last unused hint that is not zero", changed(&|sm| sm[counts - 1] = 0x80)),
            ("a count of hints that goes down", changed(&|sm| sm[counts + 1] = sm[counts] - 1)),
            ("a count of hints one above omega", changed(&|sm| sm[end - 1] = above_omega)),
            ("counts of hints of 255", changed(&|sm| sm[counts..end].fill(255))),
        ];
        for (title, verify) in cases {
            checks.refuse(title, verify, Refusal::Signature);
        }
        let invalid = CheckCall::refused(out_of_order, Refusal::Signature);
        checks.valid_invalid_valid("malformed hints", self.verify(sm.clone()), invalid);
    }

    /// Adds signatures that are right but for the range of z, or for one bit of the challenge.
    fn add_forgeries(&self, checks: &mut Checks) -> Result<(), Error> {
        let mut forgeries = Vec::new();
        for last in [false, true] {
            for (negative, beyond) in [(last, false), (last, true), (!last, true)] {
                forgeries.push(Forgery::Z { last, negative, beyond });
            }
        }
        let challenge_bits = 8 * self.params.c_tilde_bytes;
        forgeries.push(Forgery::Challenge(0));
        forgeries.push(Forgery::Challenge(challenge_bits - 1));
        for word in (0..challenge_bits).step_by(64) {
            forgeries.push(Forgery::Challenge(word + checks.random.below(64)));
        }

        for forgery in forgeries {
            let title = title_of(forgery);
            let seed = checks.bytes(SEED_BYTES);
            let framing = self.framing.clone();
            let Some(verify) = self.params.forged_verification(&seed, b"forged", framing, forgery)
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

/// Where a signature keeps its hints (Algorithm 20), as offsets in bytes.
#[derive(Clone, Copy)]
struct Hints {
    /// The start of the omega positions.
    positions: usize,
    /// The start of the running counts, one for each polynomial.
    counts: usize,
    /// The end of the signature.
    end: usize,
}

impl Hints {
    fn of(params: &Params) -> Self {
        let positions = params.hints_start();
        Self { positions, counts: positions + params.omega, end: params.signature_bytes() }
    }

    /// Returns how many hints `sm` has in all.
    fn used(self, sm: &[u8]) -> usize {
        sm[self.end - 1].into()
    }
}
