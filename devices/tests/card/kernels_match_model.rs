//! The C kernels, run through the executor with guard bytes, against the reference model.

use std::sync::{Arc, LazyLock};

use pqcha_devices::card::Card;
use pqcha_runtime::{Backend, Bytes, Executor, Family, Framing, Options, Reply, Request, Scheme};
use pqcha_software::Model;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

static CARD: LazyLock<Executor> = LazyLock::new(|| {
    let mut options = Options::default();
    options.guard = true;
    Executor::new(Arc::new(Card::builder().builtin(2).build()), options)
});

/// The reply on which both agree.
fn agreed(scheme: Scheme, request: Request) -> Reply {
    let reply = Model::default().perform(scheme, &request).unwrap();
    assert_eq!(CARD.perform(scheme, &request), Ok(reply.clone()), "{scheme} {request:?}");
    reply
}

fn field(reply: &Reply, name: &str) -> Bytes {
    reply.field(name).unwrap().into()
}

type Damage = Vec<(Index, u8)>;

/// A few changed bytes; or so many that little of the original is left.
fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![3 => vec(any::<(Index, u8)>(), 1..4), 1 => vec(any::<(Index, u8)>(), 2000)]
}

fn damaged(bytes: &[u8], damage: &Damage) -> Bytes {
    let mut bytes = Bytes::from(bytes);
    for (index, value) in damage {
        *index.get_mut(&mut bytes) = *value;
    }
    bytes
}

fn scheme(family: Family) -> impl Strategy<Value = Scheme> {
    select(Scheme::ALL.iter().copied().filter(|s| s.family() == family).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 240, max_shrink_iters: 64, rng_seed: RngSeed::Fixed(2308), failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn kems_agree_on_random_and_damaged_inputs(
        scheme in scheme(Family::Kem), seed: [u8; 64], coins: [u8; 32], damage in damage(),
    ) {
        let keys = agreed(scheme, Request::Keygen { seed: (&seed).into() });
        let (pk, sk) = (field(&keys, "pk"), field(&keys, "sk"));
        let sent = agreed(scheme, Request::Encaps { pk: pk.clone(), coins: (&coins).into() });
        let ct = field(&sent, "ct");
        let received = agreed(scheme, Request::Decaps { sk: sk.clone(), ct: ct.clone() });
        prop_assert_eq!(sent.field("ss"), received.field("ss"));

        agreed(scheme, Request::Encaps { pk: damaged(&pk, &damage), coins: (&coins).into() });
        agreed(scheme, Request::Decaps { sk: damaged(&sk, &damage), ct: ct.clone() });
        agreed(scheme, Request::Decaps { sk, ct: damaged(&ct, &damage) });
    }

    #[test]
    fn signatures_agree_on_random_and_damaged_inputs(
        scheme in scheme(Family::Dsa), seed: [u8; 32], rnd: Option<[u8; 32]>, mu: Option<[u8; 64]>,
        message in vec(any::<u8>(), 0..700), prefix in vec(any::<u8>(), 0..300),
        damage in damage(), hint: (Index, u8), cut: Index,
    ) {
        let (message, framing, rnd) = match (scheme.is_fips(), mu) {
            (false, _) => (message, Framing::raw(), None),
            (true, Some(mu)) if mu[0] < 64 => (mu.to_vec(), Framing::Mu, rnd),
            (true, _) => (message, Framing::Prefix(prefix), rnd),
        };
        let sign = |sk| {
            let (message, rnd) = (message.clone().into(), rnd.as_ref().map(Bytes::from));
            agreed(scheme, Request::Sign { sk, message, framing: framing.clone(), rnd })
        };
        let verify = |pk, sm| agreed(scheme, Request::Verify { pk, sm, framing: framing.clone() });

        let keys = agreed(scheme, Request::Keygen { seed: (&seed).into() });
        let (pk, sk) = (field(&keys, "pk"), field(&keys, "sk"));
        let sm = field(&sign(sk.clone()), "sm");
        prop_assert_eq!(verify(pk.clone(), sm.clone()), Reply::Opened { m: message.clone().into() });

        sign(damaged(&sk, &damage));
        verify(damaged(&pk, &damage), sm.clone());
        verify(pk.clone(), damaged(&sm, &damage));
        let mut bad_hint = sm.clone();
        bad_hint[scheme.output_bytes() - 1 - hint.0.index(61)] = hint.1;
        verify(pk.clone(), bad_hint);
        if framing != Framing::Mu {
            verify(pk, sm[..cut.index(sm.len())].into());
        }
    }
}

#[test]
fn empty_and_very_long_messages_stream_through() {
    for scheme in [Scheme::Dilithium2, Scheme::MlDsa87] {
        let keys = agreed(scheme, Request::Keygen { seed: (&[3; 32]).into() });
        for length in [0, 3_000_001] {
            let message =
                Bytes::from((0..length).map(|i: u32| (i % 251) as u8).collect::<Vec<_>>());
            let (sk, framing) = (field(&keys, "sk"), Framing::standard(scheme));
            let sign =
                Request::Sign { sk, message: message.clone(), framing: framing.clone(), rnd: None };
            let sm = field(&agreed(scheme, sign), "sm");
            let opened = agreed(scheme, Request::Verify { pk: field(&keys, "pk"), sm, framing });
            assert_eq!(opened, Reply::Opened { m: message });
        }
    }
}
