//! The secrets of ML-DSA's key generation and signing, and the calls that vary each.
//!
//! Much may show in the time of a signature: the sampling from rho, the number of attempts, the
//! coefficients that end one, the challenges and the hints. With K and the message fixed, the masks and
//! challenges are the same for any s1 and s2. The rest is compared for each key that is drawn, and a key
//! for which it differs is passed over.

use pqcha_runtime::spec::Limits;
use pqcha_runtime::{Bytes, Error, Framing, Op, Request};

use super::MlDsa;
use super::encode::pack;
use super::keys::T0_BOUND;
use super::message::{Message, prefix};
use super::params::Params;
use super::poly::Poly;
use super::sets::{D, Q};
use crate::Seeded;
use crate::algorithm::Trace;
use crate::secrets::{Choice, Description, Secret, Variation};

const MAY_SHOW_IN_KEYGEN: &str =
    "the sampling from rho, and the rejections in the sampler of s1 and s2";
const MAY_SHOW_IN_SIGNING: &str = "the public inputs, the sampling from rho, the challenges, the hints, \
                                   the number of attempts, and the coefficients that end one";

/// The bytes of xi, rho and K.
const SEED_BYTES: usize = 32;

const MESSAGE_BYTES: usize = 32;

/// The signature in which s1 and s2 are varied has a rejected attempt, and then one that is accepted.
const ATTEMPTS: u64 = 2;

/// At least one draw in ten is of the kind that is sought, so these never run out.
const MOST_DRAWS: usize = 1000;

pub(super) fn of(
    model: &MlDsa,
    op: Op,
    limits: &Limits,
    seed: u64,
) -> Result<Vec<Secret<Request>>, Error> {
    match op {
        Op::Keygen => Ok(vec![xi(seed)]),
        Op::Sign => {
            let signing = Signing::draw(model, limits, seed)?;
            Ok(vec![
                signing.secret(
                    "s1",
                    "the signing key's vector s1",
                    Variation::Alone,
                    Signing::with_s1,
                ),
                signing.secret(
                    "s2",
                    "the signing key's vector s2",
                    Variation::Alone,
                    Signing::with_s2,
                ),
                signing.secret("K", "the signing key's seed K", Variation::Hashed, Signing::with_k),
            ])
        }
        _ => Ok(Vec::new()),
    }
}

fn xi(seed: u64) -> Secret<Request> {
    let description =
        Description::new("xi", "the seed xi", MAY_SHOW_IN_KEYGEN).varied_as(Variation::Hashed);
    Secret::new(description, move |choice| {
        let xi = choice.bytes(&mut choice.stream(seed, "xi"), SEED_BYTES);
        Ok(Some(Request::Keygen { seed: xi.into() }))
    })
}

/// What may show of one signing, beyond its inputs and its challenges.
#[derive(Clone, PartialEq, Eq)]
struct Shown {
    attempts: u64,
    /// For each attempt, the positions of z and of r0 that are out of range, and those of the hints.
    positions: Vec<Vec<usize>>,
}

/// One deterministic signing, of which one part of the key is then replaced.
#[derive(Clone)]
struct Signing {
    params: Params,
    seed: u64,
    sk: Vec<u8>,
    message: Bytes,
    framing: Framing,
    /// The bytes that stand before the message.
    prefix: Vec<u8>,
    shown: Option<Shown>,
}

/// Draws a secret key with a value of the kind `Choice` in it, and returns it if it is of use.
type Replace = fn(&Signing, Choice, &mut Seeded) -> Option<Vec<u8>>;

impl Signing {
    fn draw(model: &MlDsa, limits: &Limits, seed: u64) -> Result<Self, Error> {
        let params = model.params;
        let mut random = Seeded::new(seed, "inputs around a secret");
        let framing = if model.revision.shape.has_contexts {
            Framing::pure(&random.bytes(limits.context.nearest(0)))?
        } else {
            Framing::raw()
        };
        let prefix = prefix(&framing)?.unwrap_or_default().to_vec();
        let message = random.bytes(limits.message.nearest(MESSAGE_BYTES)).into();
        let (_, sk) = params.generate_keys(&random.bytes(SEED_BYTES), &mut Trace::off());
        let mut signing = Self { params, seed, sk, message, framing, prefix, shown: None };
        for _ in 0..MOST_DRAWS {
            signing.sk = signing.key_with_seed(&random.bytes(SEED_BYTES));
            signing.shown = signing.shown_with(&signing.sk);
            if signing.shown.as_ref().is_some_and(|shown| shown.attempts == ATTEMPTS) {
                return Ok(signing);
            }
        }
        Err(Error::Unsupported("no signing with two attempts is found; try another --seed".into()))
    }

    fn secret(
        &self,
        name: &'static str,
        title: &str,
        variation: Variation,
        replace: Replace,
    ) -> Secret<Request> {
        let description = Description::new(name, title, MAY_SHOW_IN_SIGNING).varied_as(variation);
        let signing = self.clone();
        let make = move |choice: Choice| {
            let random = &mut choice.stream(signing.seed, name);
            let draws = if matches!(choice, Choice::Zeros | Choice::Ones) { 1 } else { MOST_DRAWS };
            let sk = (0..draws).find_map(|_| replace(&signing, choice, random));
            Ok(sk.map(|sk| Request::Sign {
                sk: sk.into(),
                message: signing.message.clone(),
                framing: signing.framing.clone(),
                rnd: None,
            }))
        };
        let t0_bytes = 32 * D * self.params.k;
        Secret::new(description, make).refused_after(move |mut request| {
            if let Request::Sign { sk, .. } = &mut request {
                // This takes the last coefficient of s2 out of its range.
                let t0_start = sk.len() - t0_bytes;
                *sk = Bytes::concat(&[&sk[..t0_start - 1], &[0xff], &sk[t0_start..]]);
            }
            request
        })
    }

    fn with_s1(&self, choice: Choice, random: &mut Seeded) -> Option<Vec<u8>> {
        let mut key = self.params.decode_secret_key(&self.sk).ok()?;
        for poly in &mut key.s[..self.params.l] {
            *poly = self.small_polynomial(choice, random);
        }
        self.if_it_shows_the_same(self.key_with_vectors(&key.s, &key.t0))
    }

    /// The hints depend on t0 - s2 alone, so t0 moves along with s2. It is no secret (FIPS 204, 6.1).
    fn with_s2(&self, choice: Choice, random: &mut Seeded) -> Option<Vec<u8>> {
        let mut key = self.params.decode_secret_key(&self.sk).ok()?;
        for (s2, t0) in key.s[self.params.l..].iter_mut().zip(&mut key.t0) {
            let new_s2 = self.small_polynomial(choice, random);
            let new_t0 = *t0 + new_s2 - *s2;
            // Where t0 would leave its range, both keep their coefficient.
            for index in (0..256).filter(|&index| magnitude(new_t0.0[index]) < T0_BOUND) {
                s2.0[index] = new_s2.0[index];
                t0.0[index] = new_t0.0[index];
            }
        }
        self.if_it_shows_the_same(self.key_with_vectors(&key.s, &key.t0))
    }

    /// Each K gives other challenges. At least the number of attempts is kept the same.
    fn with_k(&self, choice: Choice, random: &mut Seeded) -> Option<Vec<u8>> {
        let sk = self.key_with_seed(&choice.bytes(random, SEED_BYTES));
        let signer = self.params.decode_secret_key(&sk).ok()?;
        self.params.signs_at_once(&signer, self.framed()).then_some(sk)
    }

    fn if_it_shows_the_same(&self, sk: Vec<u8>) -> Option<Vec<u8>> {
        (self.shown_with(&sk) == self.shown).then_some(sk)
    }

    /// Makes coefficients from -eta to eta. A bit that is 1 stands for -1, whose own bits are all 1.
    fn small_polynomial(&self, choice: Choice, random: &mut Seeded) -> Poly {
        let eta = self.params.eta as i32;
        if let Choice::Drawn(_) = choice {
            return Poly::from_signed(
                [(); 256].map(|()| random.below(2 * eta as usize + 1) as i32 - eta),
            );
        }
        let bits = choice.bytes(random, 256);
        Poly::from_signed(std::array::from_fn(|index| -i32::from(bits[index] & 1)))
    }

    fn key_with_seed(&self, signing_seed: &[u8]) -> Vec<u8> {
        [&self.sk[..SEED_BYTES], signing_seed, &self.sk[2 * SEED_BYTES..]].concat()
    }

    fn key_with_vectors(&self, s: &[Poly], t0: &[Poly]) -> Vec<u8> {
        let seeds = &self.sk[..2 * SEED_BYTES + self.params.tr_bytes];
        [seeds, &pack(s, self.params.eta, self.params.eta_bits()), &pack(t0, T0_BOUND, D)].concat()
    }

    fn framed(&self) -> Message<'_> {
        Message { prefix: Some(&self.prefix), body: &self.message }
    }

    fn shown_with(&self, sk: &[u8]) -> Option<Shown> {
        let params = &self.params;
        let mut trace = Trace::on();
        params.sign(sk, self.framed(), None, &mut trace).ok()?;
        let attempts = trace.number("attempts")?;
        let mut positions = Vec::new();
        for attempt in 1..=attempts {
            let bounds = [("z", params.z_bound()), ("r0", params.gamma2 - params.beta()), ("h", 1)];
            for (name, bound) in bounds {
                let values = trace.coefficients(&format!("attempt{attempt}_{name}"));
                let reaching = (0..values.len()).filter(|&index| magnitude(values[index]) >= bound);
                positions.push(reaching.collect());
            }
        }
        Some(Shown { attempts, positions })
    }
}

fn magnitude(coefficient: u32) -> u32 {
    coefficient.min(Q - coefficient)
}

#[cfg(test)]
mod tests {
    use pqcha_runtime::{Refusal, Scheme};

    use super::*;
    use crate::schemes::algorithm;

    const SCHEMES: [Scheme; 3] = [Scheme::MlDsa44, Scheme::MlDsa65, Scheme::Dilithium5];

    fn secrets(scheme: Scheme) -> Vec<Secret<Request>> {
        algorithm(scheme).secrets(Op::Sign, &Limits::default(), 0).unwrap()
    }

    fn field<'a>(scheme: Scheme, request: &'a Request, name: &str) -> &'a [u8] {
        let fields = scheme.shape().secret_key.fields();
        let field = fields.into_iter().find(|field| field.name == name).unwrap();
        &request.key().unwrap()[field.bytes]
    }

    #[test]
    fn another_s1_or_s2_gives_the_same_attempts_challenge_and_hints() {
        for scheme in SCHEMES {
            for secret in &secrets(scheme)[..2] {
                let name = &secret.description.name;
                let choices = [Choice::REFERENCE, Choice::Drawn(1), Choice::Light(0)];
                let calls = choices.map(|choice| secret.call(choice).unwrap().unwrap());
                let [reference, others @ ..] = calls.each_ref().map(|call| {
                    let (_, trace) = algorithm(scheme).trace(call).unwrap();
                    assert_eq!(trace.number("attempts"), Some(2));
                    ["attempt1_c", "attempt2_c", "attempt2_h"]
                        .map(|value| trace.coefficients(value).to_vec())
                });
                assert!(reference.iter().all(|values| values.iter().any(|&value| value != 0)));
                assert!(others.iter().all(|other| *other == reference), "{scheme} {name}");
                assert_ne!(field(scheme, &calls[0], name), field(scheme, &calls[1], name));
                assert_eq!(field(scheme, &calls[0], "rho"), field(scheme, &calls[1], "rho"));
            }
        }
    }

    #[test]
    fn every_k_signs_at_the_first_attempt() {
        let secret = &secrets(Scheme::MlDsa65)[2];
        for choice in (0..3).flat_map(|number| [Choice::Light(number), Choice::Heavy(number)]) {
            let call = secret.call(choice).unwrap().unwrap();
            let (_, trace) = algorithm(Scheme::MlDsa65).trace(&call).unwrap();
            assert_eq!(trace.number("attempts"), Some(1));
        }
    }

    #[test]
    fn the_spoilt_calls_are_refused() {
        for scheme in SCHEMES {
            let refused = secrets(scheme)[0].in_refused_calls().unwrap();
            let call = refused.call(Choice::REFERENCE).unwrap().unwrap();
            assert_eq!(algorithm(scheme).perform(&call).unwrap().refusal(), Some(Refusal::Key));
        }
    }
}
