//! The secrets of ML-KEM's three operations, and the calls that vary each.
//!
//! The matrix is sampled from the public rho by rejection, so that may show in the time. Nothing else
//! may: not even whether a ciphertext is valid (FIPS 203, section 6.3).

use pqcha_runtime::{Bytes, Error, Op, Request};

use super::MlKem;
use super::poly::{decode, encode, sample_cbd};
use super::sets::Set;
use crate::Seeded;
use crate::algorithm::{Algorithm, KeyPair, flipped};
use crate::primitives::bits;
use crate::primitives::ring_3329::Poly;
use crate::secrets::{Choice, Description, Secret, Variation};

const MAY_SHOW: &str = "the public inputs, and the sampling of the matrix from rho";

/// The bytes of d, z, m and H(ek).
const SEED_BYTES: usize = 32;

/// The greatest coefficient below q whose bits are all 1.
const ALL_ONES: u32 = 0x7ff;

/// The inputs that stay the same while one secret is varied.
#[derive(Clone)]
struct Fixed {
    set: &'static Set,
    seed: u64,
    d: Vec<u8>,
    z: Vec<u8>,
    keys: KeyPair,
    /// A valid ciphertext under `keys`.
    ct: Bytes,
}

pub(super) fn of(kem: &MlKem, op: Op, seed: u64) -> Result<Vec<Secret<Request>>, Error> {
    let model: &dyn Algorithm = kem;
    let mut random = Seeded::new(seed, "inputs around a secret");
    let [d, z, m] = [(); 3].map(|()| random.bytes(SEED_BYTES));
    let keys = model.generate_keys(Bytes::concat(&[&d, &z]))?;
    let ct = model.output(&Request::Encaps { pk: keys.pk.clone(), coins: m.into() }, "ct")?;
    let fixed = Fixed { set: kem.set, seed, d, z, keys, ct };

    let mut secrets = match op {
        Op::Keygen => vec![z_of_keygen(&fixed), d_of_keygen(&fixed)],
        Op::Encaps => vec![message(&fixed)],
        Op::Decaps => vec![s(&fixed), z_of_decaps(&fixed), validity(&fixed), likeness(&fixed)],
        _ => Vec::new(),
    };
    if op != Op::Keygen && model.shape().key_checks.is_some() {
        secrets = secrets.into_iter().map(|secret| secret.refused_after(with_bad_key)).collect();
    }
    Ok(secrets)
}

fn z_of_keygen(fixed: &Fixed) -> Secret<Request> {
    fixed.secret(Description::new("z", "the rejection seed z", MAY_SHOW), |fixed, choice| {
        Request::Keygen { seed: Bytes::concat(&[&fixed.d, &fixed.seed_bytes("z", choice)]) }
    })
}

fn d_of_keygen(fixed: &Fixed) -> Secret<Request> {
    let description = Description::new("d", "the seed d", MAY_SHOW).varied_as(Variation::Hashed);
    fixed.secret(description, |fixed, choice| Request::Keygen {
        seed: Bytes::concat(&[&fixed.seed_bytes("d", choice), &fixed.z]),
    })
}

fn message(fixed: &Fixed) -> Secret<Request> {
    fixed.secret(Description::new("m", "the message m", MAY_SHOW), |fixed, choice| {
        Request::Encaps { pk: fixed.keys.pk.clone(), coins: fixed.seed_bytes("m", choice).into() }
    })
}

/// The ciphertext is valid for none of the values, since none is the s of its key.
fn s(fixed: &Fixed) -> Secret<Request> {
    fixed.secret(Description::new("s", "the secret vector s", MAY_SHOW), |fixed, choice| {
        Request::Decaps { sk: fixed.key_with_s(choice), ct: fixed.ct.clone() }
    })
}

/// The ciphertext is invalid, so that z is used.
fn z_of_decaps(fixed: &Fixed) -> Secret<Request> {
    fixed.secret(Description::new("z", "the rejection seed z", MAY_SHOW), |fixed, choice| {
        let without_z = &fixed.keys.sk[..fixed.keys.sk.len() - SEED_BYTES];
        let sk = Bytes::concat(&[without_z, &fixed.seed_bytes("z", choice)]);
        Request::Decaps { sk, ct: flipped(&fixed.ct, 0) }
    })
}

/// The ciphertext is public, so it stays the same, and another s makes it invalid.
fn validity(fixed: &Fixed) -> Secret<Request> {
    let description = Description::new("validity", "the validity of the ciphertext", MAY_SHOW)
        .varied_as(Variation::Fact(["a valid ciphertext", "an invalid one"]));
    fixed.secret(description, |fixed, choice| Request::Decaps {
        sk: fixed.own_or_other_key(choice),
        ct: fixed.ct.clone(),
    })
}

/// A ciphertext with one low bit of v flipped still decrypts to its message under its own key. So the
/// re-encryption differs from it only in that bit. Under another s, it differs from the start.
fn likeness(fixed: &Fixed) -> Secret<Request> {
    let title = "where the re-encryption differs from the ciphertext";
    let description = Description::new("comparison", title, MAY_SHOW)
        .varied_as(Variation::Fact(["a difference in the last byte", "one in the first bytes"]));
    fixed.secret(description, |fixed, choice| Request::Decaps {
        sk: fixed.own_or_other_key(choice),
        ct: flipped(&fixed.ct, 8 * fixed.ct.len() - fixed.set.dv),
    })
}

/// Makes the key of `request` fail its check: the modulus check of 7.2, or the hash check of 7.3.
fn with_bad_key(request: Request) -> Request {
    match request {
        Request::Encaps { pk, coins } => {
            Request::Encaps { pk: Bytes::concat(&[&[0xff, 0xff], &pk[2..]]), coins }
        }
        Request::Decaps { sk, ct } => {
            let hash_start = sk.len() - 2 * SEED_BYTES;
            Request::Decaps { sk: flipped(&sk, 8 * hash_start), ct }
        }
        other => other,
    }
}

impl Fixed {
    fn secret(
        &self,
        description: Description,
        make: fn(&Self, Choice) -> Request,
    ) -> Secret<Request> {
        let fixed = self.clone();
        Secret::new(description, move |choice| Ok(Some(make(&fixed, choice))))
    }

    fn seed_bytes(&self, name: &str, choice: Choice) -> Vec<u8> {
        choice.bytes(&mut choice.stream(self.seed, name), SEED_BYTES)
    }

    /// Returns the secret key for the reference. For any other choice, two neighbours in s change places.
    /// That decrypts to another message, and keeps what else could show of s: its zeros and its weight.
    fn own_or_other_key(&self, choice: Choice) -> Bytes {
        let (packed_s, rest) = self.keys.sk.split_at(384 * self.set.k);
        let mut s_hat = decode(packed_s, 12);
        if choice != Choice::REFERENCE {
            let random = &mut choice.stream(self.seed, "validity");
            let coefficients = &mut s_hat[random.below(self.set.k)].0;
            let mut pairs = (0..256).step_by(2).cycle().skip(random.below(128)).take(128);
            let first =
                pairs.find(|&first| coefficients[first] != coefficients[first + 1]).unwrap_or(0);
            coefficients.swap(first, first + 1);
        }
        Bytes::concat(&[&encode(&s_hat, 12), rest])
    }

    /// Returns the secret key with another s. FIPS 203 defines decapsulation for any s.
    fn key_with_s(&self, choice: Choice) -> Bytes {
        let Set { k, eta1, .. } = *self.set;
        let random = &mut choice.stream(self.seed, "s");
        let s_hat: Vec<_> = match choice {
            Choice::Drawn(_) => {
                (0..k).map(|_| sample_cbd(eta1, &random.bytes(64 * eta1)).ntt()).collect()
            }
            _ => bits::unpack(&choice.bytes(random, 384 * k), 12)
                .map(|values| Poly::new(values.map(|value| value & ALL_ONES)))
                .collect(),
        };
        let packed = encode(&s_hat, 12);
        Bytes::concat(&[&packed, &self.keys.sk[packed.len()..]])
    }
}

#[cfg(test)]
mod tests {
    use pqcha_runtime::spec::Limits;
    use pqcha_runtime::{Refusal, Scheme};

    use super::*;
    use crate::schemes::algorithm;

    const SCHEMES: [Scheme; 4] =
        [Scheme::MlKem512, Scheme::MlKem768, Scheme::MlKem1024, Scheme::Kyber768];

    const CHOICES: [Choice; 5] =
        [Choice::REFERENCE, Choice::Drawn(1), Choice::Zeros, Choice::Ones, Choice::Light(0)];

    fn secrets(scheme: Scheme, op: Op) -> Vec<Secret<Request>> {
        algorithm(scheme).secrets(op, &Limits::default(), 3).unwrap()
    }

    /// Finds the first byte in which the re-encryption differs from the ciphertext.
    fn first_mismatch(scheme: Scheme, secret: &Secret<Request>, choice: Choice) -> Option<usize> {
        let request = secret.call(choice).unwrap().unwrap();
        let (_, trace) = algorithm(scheme).trace(&request).unwrap();
        let Request::Decaps { ct, .. } = request else { unreachable!() };
        ct.iter().zip(trace.byte_string("c_prime").unwrap()).position(|(a, b)| a != b)
    }

    #[test]
    fn only_the_facts_of_a_decapsulation_change_how_its_comparison_ends() {
        for scheme in SCHEMES {
            let [s, z, validity, likeness] = &secrets(scheme, Op::Decaps)[..] else { panic!() };
            let last_byte = scheme.shape().output.bytes() - 1;
            assert_eq!(first_mismatch(scheme, validity, Choice::REFERENCE), None);
            assert_eq!(first_mismatch(scheme, likeness, Choice::REFERENCE), Some(last_byte));
            for secret in [validity, likeness] {
                assert!(first_mismatch(scheme, secret, Choice::Drawn(1)).unwrap() < 4);
            }
            for (secret, choice) in [s, z].into_iter().flat_map(|s| CHOICES.map(|c| (s, c))) {
                assert!(first_mismatch(scheme, secret, choice).unwrap() < 4);
            }
        }
    }

    #[test]
    fn a_secret_that_is_not_hashed_changes_no_public_input() {
        let public_part = |request: &Request| match request {
            Request::Keygen { seed } => seed[..32].to_vec(),
            Request::Encaps { pk, .. } => pk.to_vec(),
            Request::Decaps { sk, ct } => [&sk[1152..2368], ct].concat(),
            _ => unreachable!(),
        };
        let all = Scheme::MlKem768.ops().map(|op| secrets(Scheme::MlKem768, op));
        for secret in all.iter().flatten().filter(|secret| secret.description.name != "d") {
            let [reference, others @ ..] =
                CHOICES.map(|choice| secret.call(choice).unwrap().unwrap());
            for other in others {
                assert_ne!(other, reference);
                assert_eq!(public_part(&other), public_part(&reference));
            }
        }
    }

    #[test]
    fn the_spoilt_calls_are_refused_and_round_3_has_none() {
        for op in [Op::Encaps, Op::Decaps] {
            for secret in secrets(Scheme::MlKem512, op) {
                let call = secret.in_refused_calls().unwrap().call(Choice::Ones).unwrap().unwrap();
                let reply = algorithm(Scheme::MlKem512).perform(&call).unwrap();
                assert_eq!(reply.refusal(), Some(Refusal::Key));
            }
            assert!(secrets(Scheme::Kyber512, op)[0].in_refused_calls().is_none());
        }
    }
}
