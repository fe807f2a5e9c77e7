//! The model against libraries that share nothing with it.
#![allow(
    clippy::unwrap_used,
    deprecated,
    reason = "RustCrypto deprecates the expanded keys that NIST files hold"
)]

use pqcha_runtime::{Backend, Bytes, Family, Framing, Refusal, Reply, Request, Scheme};
use pqcha_software::algorithm::KeyPair;
use pqcha_software::baselines::Library;
use pqcha_software::schemes::algorithm;
use pqcha_software::schemes::ml_dsa::{Forgery, forge};
use pqcha_software::{Model, Seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn model(scheme: Scheme, request: &Request) -> Reply {
    Model::default().perform(scheme, request).unwrap()
}

fn field(reply: &Reply, name: &str) -> Bytes {
    reply.field(name).unwrap().into()
}

fn flipped(bytes: &[u8], bit: usize) -> Bytes {
    let mut bytes = Bytes::from(bytes);
    let bit = bit % (8 * bytes.len());
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}

/// Returns a key pair and four requests: a valid one for each operation, and the last of them again
/// with one bit flipped.
fn requests(scheme: Scheme, seed: u64) -> (KeyPair, Vec<Request>) {
    let mut random = Seeded::new(seed, "libraries");
    let keygen = Request::Keygen { seed: random.bytes(scheme.family().seed_bytes()).into() };
    let keys = model(scheme, &keygen);
    let pk = field(&keys, "pk");
    let sk = field(&keys, "sk");
    let bit = random.below(1 << 20);
    let framing = Framing::standard(scheme);
    let requests = match scheme.family() {
        Family::Kem => {
            let encaps = Request::Encaps { pk: pk.clone(), coins: random.bytes(32).into() };
            let ct = field(&model(scheme, &encaps), "ct");
            let decaps = |ct| Request::Decaps { sk: sk.clone(), ct };
            vec![keygen, encaps, decaps(ct.clone()), decaps(flipped(&ct, bit))]
        }
        Family::Dsa => {
            let message = random.bytes(bit % 300).into();
            let sign =
                Request::Sign { sk: sk.clone(), message, framing: framing.clone(), rnd: None };
            let sm = field(&model(scheme, &sign), "sm");
            let verify = |sm| Request::Verify { pk: pk.clone(), sm, framing: framing.clone() };
            vec![keygen, sign, verify(sm.clone()), verify(flipped(&sm, bit))]
        }
    };
    (KeyPair { pk, sk }, requests)
}

fn ask(library: Library, scheme: Scheme, request: &Request) -> Reply {
    let baselines = algorithm(scheme).baselines();
    let baseline = baselines.iter().find(|baseline| baseline.library == library).unwrap();
    baseline.time(std::slice::from_ref(request)).unwrap().replies.remove(0)
}

#[test]
fn the_model_and_every_baseline_accept_each_others_results() {
    for (&scheme, seed) in Scheme::ALL.iter().cycle().zip(0..96) {
        let (keys, requests) = requests(scheme, seed);
        for baseline in algorithm(scheme).baselines() {
            for request in &requests {
                let reply = ask(baseline.library, scheme, request);
                assert_eq!(
                    Model::judge_baseline(scheme, &keys, request, &reply),
                    Ok(()),
                    "{baseline:?} {seed}"
                );
            }
        }
    }
}

#[test]
fn round_3_signatures_equal_pqcleans() {
    for (scheme, seed) in
        [Scheme::Dilithium2, Scheme::Dilithium3, Scheme::Dilithium5].into_iter().cycle().zip(0..30)
    {
        let sign = &requests(scheme, seed).1[1];
        assert_eq!(model(scheme, sign), ask(Library::PqClean, scheme, sign), "{scheme} {seed}");
    }
}

/// PQClean's AVX2 code cannot be the judge: it leaves this check out.
#[test]
fn aws_lc_accepts_z_up_to_its_bound_and_not_at_it() {
    for scheme in [Scheme::MlDsa44, Scheme::MlDsa65, Scheme::MlDsa87] {
        for bits in 0..8 {
            let [last, negative, beyond] = [1, 2, 4].map(|mask| bits & mask != 0);
            let edge = Forgery::Z { last, negative, beyond };
            let request = forge(scheme, &[bits; 32], b"edge", edge).unwrap();
            let expected = if beyond {
                Reply::Refused(Refusal::Signature)
            } else {
                Reply::Opened { m: b"edge".into() }
            };
            assert_eq!(ask(Library::AwsLc, scheme, &request), expected, "{scheme} {edge:?}");
            assert_eq!(model(scheme, &request), expected, "{scheme} {edge:?}");
        }
    }
}

#[test]
fn a_wrong_result_of_a_baseline_is_caught() {
    for scheme in [Scheme::MlKem512, Scheme::Dilithium2] {
        let (keys, ours) = requests(scheme, 1);
        for (request, other) in ours.iter().zip(&requests(scheme, 2).1).take(3) {
            let wrong = match model(scheme, other) {
                Reply::Keys { pk, .. } => Reply::Keys { pk, sk: keys.sk.clone() },
                reply => reply,
            };
            assert!(Model::judge_baseline(scheme, &keys, request, &wrong).is_err(), "{request:?}");
        }
    }
}

macro_rules! ml_kem_agrees {
    ($scheme:expr, $set:ty, $seed:expr, $m:expr, $bit:expr) => {{
        use ml_kem::{Decapsulate, ExpandedKeyEncoding, KeyExport};
        let theirs = ml_kem::DecapsulationKey::<$set>::from_seed($seed.into());
        let pk = Bytes::from(&theirs.encapsulation_key().to_bytes()[..]);
        let sk = Bytes::from(&theirs.to_expanded_bytes()[..]);
        let keys = model($scheme, &Request::Keygen { seed: (&$seed).into() });
        prop_assert_eq!(keys, Reply::Keys { pk: pk.clone(), sk: sk.clone() });

        let (ct, ss) = theirs.encapsulation_key().encapsulate_deterministic(&$m.into());
        let ours = model($scheme, &Request::Encaps { pk: pk.clone(), coins: (&$m).into() });
        prop_assert_eq!(ours, Reply::Encapsulated { ct: ct[..].into(), ss: ss[..].into() });

        let ct = flipped(&ct, $bit);
        let ss = theirs.decapsulate(&ct[..].try_into().unwrap());
        prop_assert_eq!(
            model($scheme, &Request::Decaps { sk, ct }),
            Reply::Decapsulated { ss: ss[..].into() }
        );

        let pk = flipped(&pk, $bit);
        let valid = ml_kem::EncapsulationKey::<$set>::new(&pk[..].try_into().unwrap()).is_ok();
        let ours = model($scheme, &Request::Encaps { pk, coins: (&$m).into() });
        prop_assert_eq!(ours != Reply::Refused(Refusal::Key), valid);
    }};
}

macro_rules! ml_dsa_agrees {
    ($scheme:expr, $set:ty, $seed:expr, $rnd:expr, $message:expr, $context:expr) => {{
        let theirs = ml_dsa::ExpandedSigningKey::<$set>::from_seed(&$seed.into());
        let pk = theirs.verifying_key().encode();
        let sk = theirs.to_expanded();
        let keys = model($scheme, &Request::Keygen { seed: (&$seed).into() });
        prop_assert_eq!(keys, Reply::Keys { pk: pk[..].into(), sk: sk[..].into() });

        let mu: [u8; 64] = [$seed, $rnd].concat().try_into().unwrap();
        let cases = [
            (
                &$message[..],
                Framing::raw(),
                Some(&$rnd),
                theirs.sign_internal(&[&$message], &$rnd.into()),
            ),
            (
                &$message[..],
                Framing::pure(&$context).unwrap(),
                None,
                theirs.sign_deterministic(&$message, &$context).unwrap(),
            ),
            (&mu[..], Framing::Mu, None, theirs.sign_mu_deterministic(&mu.into())),
        ];
        for (message, framing, rnd, signature) in cases {
            let sm = Bytes::concat(&[&signature.encode(), message]);
            let sk = sk[..].into();
            let rnd = rnd.map(Bytes::from);
            let sign = Request::Sign { sk, message: message.into(), framing: framing.clone(), rnd };
            prop_assert_eq!(model($scheme, &sign), Reply::Signed { sm: sm.clone() });
            let verify = Request::Verify { pk: pk[..].into(), sm, framing };
            prop_assert_eq!(model($scheme, &verify), Reply::Opened { m: message.into() });
        }
    }};
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: RngSeed::Fixed(203), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn ml_kem_equals_rustcryptos(seed: [u8; 64], m: [u8; 32], bit: usize) {
        ml_kem_agrees!(Scheme::MlKem512, ml_kem::MlKem512, seed, m, bit);
        ml_kem_agrees!(Scheme::MlKem768, ml_kem::MlKem768, seed, m, bit);
        ml_kem_agrees!(Scheme::MlKem1024, ml_kem::MlKem1024, seed, m, bit);
    }

    #[test]
    fn ml_dsa_equals_rustcryptos(
        seed: [u8; 32], rnd: [u8; 32], message in vec(any::<u8>(), 0..300), context in vec(any::<u8>(), 0..=255),
    ) {
        ml_dsa_agrees!(Scheme::MlDsa44, ml_dsa::MlDsa44, seed, rnd, message, context);
        ml_dsa_agrees!(Scheme::MlDsa65, ml_dsa::MlDsa65, seed, rnd, message, context);
        ml_dsa_agrees!(Scheme::MlDsa87, ml_dsa::MlDsa87, seed, rnd, message, context);
    }
}
