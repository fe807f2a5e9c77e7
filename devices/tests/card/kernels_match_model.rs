//! The C kernels, run through the executor with guard bytes, against the reference model.

use std::sync::{Arc, LazyLock};

use pqcha_devices::card::Card;
use pqcha_runtime::{Backend, Bytes, Executor, Family, Framing, Options, Reply, Request, Scheme};
use pqcha_software::Model;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Every signature ends with its hint, which has at least this many bytes.
const SHORTEST_HINT_BYTES: usize = 61;

static EXECUTOR: LazyLock<Executor> = LazyLock::new(|| {
    let mut options = Options::default();
    options.guard = true;
    Executor::new(Arc::new(Card::builder().builtin(2).build()), options)
});

/// Gives `request` to the model and to the card, checks that they agree, and returns the reply.
fn run_on_both(scheme: Scheme, request: Request) -> Reply {
    let reply = Model::default().perform(scheme, &request).unwrap();
    assert_eq!(EXECUTOR.perform(scheme, &request), Ok(reply.clone()), "{scheme} {request:?}");
    reply
}

fn field(reply: &Reply, name: &str) -> Bytes {
    reply.field(name).unwrap().into()
}

/// The places of some bytes, each with its new value.
type Damage = Vec<(Index, u8)>;

/// Draws a few changed bytes, or at times so many that little of the original is left.
fn any_damage() -> impl Strategy<Value = Damage> {
    let few = vec(any::<(Index, u8)>(), 1..4);
    let many = vec(any::<(Index, u8)>(), 2000);
    prop_oneof![3 => few, 1 => many]
}

fn damaged(original: &[u8], damage: &Damage) -> Bytes {
    let mut bytes = Bytes::from(original);
    for (place, value) in damage {
        *place.get_mut(&mut bytes) = *value;
    }
    bytes
}

fn any_scheme_of(family: Family) -> impl Strategy<Value = Scheme> {
    let schemes = Scheme::ALL.iter().copied().filter(|scheme| scheme.family() == family);
    select(schemes.collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 240, max_shrink_iters: 64, rng_seed: RngSeed::Fixed(2308), failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kems_agree_on_random_and_damaged_inputs(
        scheme in any_scheme_of(Family::Kem),
        seed: [u8; 64],
        coins: [u8; 32],
        damage in any_damage(),
    ) {
        let encapsulate = |pk| run_on_both(scheme, Request::Encaps { pk, coins: (&coins).into() });
        let decapsulate = |sk, ct| run_on_both(scheme, Request::Decaps { sk, ct });

        let keys = run_on_both(scheme, Request::Keygen { seed: (&seed).into() });
        let pk = field(&keys, "pk");
        let sk = field(&keys, "sk");
        let sent = encapsulate(pk.clone());
        let ct = field(&sent, "ct");
        let received = decapsulate(sk.clone(), ct.clone());
        prop_assert_eq!(sent.field("ss"), received.field("ss"));

        encapsulate(damaged(&pk, &damage));
        decapsulate(damaged(&sk, &damage), ct.clone());
        decapsulate(sk, damaged(&ct, &damage));
    }

    #[test]
    fn signatures_agree_on_random_and_damaged_inputs(
        scheme in any_scheme_of(Family::Dsa),
        seed: [u8; 32],
        rnd: Option<[u8; 32]>,
        mu: Option<[u8; 64]>,
        message in vec(any::<u8>(), 0..700),
        prefix in vec(any::<u8>(), 0..300),
        damage in any_damage(),
        hint_damage: (Index, u8),
        cut: Index,
    ) {
        // Round 3 has neither a prefix nor randomness. For FIPS 204, a quarter of the cases that
        // have drawn a `mu` sign that in place of a message.
        let (message, framing, rnd) = match (scheme.is_fips(), mu) {
            (false, _) => (message, Framing::raw(), None),
            (true, Some(mu)) if mu[0] < 64 => (mu.to_vec(), Framing::Mu, rnd),
            (true, _) => (message, Framing::Prefix(prefix), rnd),
        };
        let message = Bytes::from(message);
        let sign = |sk| {
            let message = message.clone();
            let rnd = rnd.as_ref().map(Bytes::from);
            run_on_both(scheme, Request::Sign { sk, message, framing: framing.clone(), rnd })
        };
        let verify = |pk, sm| {
            run_on_both(scheme, Request::Verify { pk, sm, framing: framing.clone() })
        };

        let keys = run_on_both(scheme, Request::Keygen { seed: (&seed).into() });
        let pk = field(&keys, "pk");
        let sk = field(&keys, "sk");
        let sm = field(&sign(sk.clone()), "sm");
        prop_assert_eq!(verify(pk.clone(), sm.clone()), Reply::Opened { m: message.clone() });

        sign(damaged(&sk, &damage));
        verify(damaged(&pk, &damage), sm.clone());
        verify(pk.clone(), damaged(&sm, &damage));

        let (place, value) = hint_damage;
        let mut with_bad_hint = sm.clone();
        with_bad_hint[scheme.output_bytes() - 1 - place.index(SHORTEST_HINT_BYTES)] = value;
        verify(pk.clone(), with_bad_hint);

        if framing != Framing::Mu {
            let cut_short = sm[..cut.index(sm.len())].into();
            verify(pk, cut_short);
        }
    }
}

#[test]
fn empty_and_very_long_messages_stream_through() {
    for scheme in [Scheme::Dilithium2, Scheme::MlDsa87] {
        let keys = run_on_both(scheme, Request::Keygen { seed: (&[3; 32]).into() });
        for length in [0, 3_000_001] {
            let message: Vec<_> = (0..length).map(|index: u32| (index % 251) as u8).collect();
            let message = Bytes::from(message);
            let framing = Framing::standard(scheme);

            let sign = Request::Sign {
                sk: field(&keys, "sk"),
                message: message.clone(),
                framing: framing.clone(),
                rnd: None,
            };
            let sm = field(&run_on_both(scheme, sign), "sm");
            let verify = Request::Verify { pk: field(&keys, "pk"), sm, framing };
            assert_eq!(run_on_both(scheme, verify), Reply::Opened { m: message });
        }
    }
}
