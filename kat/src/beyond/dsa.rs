//! Checks of signing and verification.

use pqcha_runtime::{Bytes, Framing, Refusal, Request};
use pqcha_software::{Forgery, Model, PreHash, anatomy};

use super::hard::{self, Rarity};
use super::list::{ACCEPTED, List, flipped};
use crate::error::Problem;

/// Bytes that SHAKE256 absorbs at a time.
const RATE: usize = 136;

struct Keys {
    pk: Bytes,
    sk: Bytes,
}

impl Keys {
    fn sign(&self, message: Bytes, framing: &Framing, rnd: Option<Bytes>) -> Request {
        Request::Sign { sk: self.sk.clone(), message, framing: framing.clone(), rnd }
    }

    fn verify(&self, sm: Bytes, framing: &Framing) -> Request {
        Request::Verify { pk: self.pk.clone(), sm, framing: framing.clone() }
    }

    /// Adds the signing, and the verification of its signature.
    fn add_both(&self, list: &mut List, title: &str, sign: Request) -> Result<(), Problem> {
        if let Request::Sign { framing, .. } = &sign {
            list.accept(title, self.verify(list.model(sign.clone())?.expects("sm"), framing));
        }
        list.accept(title, sign);
        Ok(())
    }
}

pub(super) fn add(list: &mut List) -> Result<(), Problem> {
    let (pk, sk) = list.keys(None)?;
    let keys = Keys { pk, sk };
    add_lengths(list, &keys)?;
    if list.scheme.is_fips() {
        add_interfaces(list, &keys)?;
    }
    add_rare_paths(list)?;

    // Hints that leave room for one more, and of which some polynomial has two, can be malformed in every way.
    let (framing, hints) = (Framing::standard(list.scheme), Hints::of(list));
    let sm = loop {
        let sign = keys.sign(list.bytes(40), &framing, None);
        let sm = list.model(sign)?.expects("sm");
        if hints.used(&sm) < hints.room && sm[hints.counts] >= 2 {
            break sm;
        }
    };
    add_alterations(list, &keys, &sm);
    add_malformed_hints(list, &keys, &sm);
    add_forgeries(list)
}

fn add_lengths(list: &mut List, keys: &Keys) -> Result<(), Problem> {
    // tr and the prefix go into the sponge before the message.
    let before = if list.scheme.is_fips() { 64 + 2 } else { 32 };
    let edges =
        [RATE - before, RATE, 2 * RATE - before].into_iter().flat_map(|edge| edge - 1..=edge + 1);
    for length in [0, 1].into_iter().chain(edges).chain([4099]) {
        let sign = keys.sign(list.bytes(length), &Framing::standard(list.scheme), None);
        keys.add_both(list, &format!("a message of {length} bytes"), sign)?;
    }
    let two = [50, 3].map(|length| {
        (keys.sign(list.bytes(length), &Framing::standard(list.scheme), None), ACCEPTED)
    });
    list.sequence("a message and then a shorter one on one instance", two);
    Ok(())
}

fn add_interfaces(list: &mut List, keys: &Keys) -> Result<(), Problem> {
    let framed = |framing: Result<Framing, pqcha_runtime::Error>| {
        framing.map_err(|error| Problem::new(error.to_string()))
    };
    // With a context of 70 bytes, the prefix ends where the first block does.
    for (context, length) in [(0, 33), (1, 33), (70, 33), (255, 33), (255, 0)] {
        let (framing, message, rnd) =
            (framed(Framing::pure(&list.bytes(context)))?, list.bytes(length), list.bytes(32));
        let title = format!("a context of {context} bytes and a message of {length}");
        keys.add_both(list, &title, keys.sign(message, &framing, Some(rnd)))?;
    }
    let hash = PreHash::ALL[list.random.below(PreHash::ALL.len())];
    let longest =
        keys.sign(hash.digest(b"").into(), &framed(hash.framing(&list.bytes(255)))?, None);
    keys.add_both(list, "a pre-hash with a context of 255 bytes", longest)?;
    keys.add_both(
        list,
        "no prefix and no message",
        keys.sign(Bytes::default(), &Framing::raw(), None),
    )?;
    let mu = list.bytes(64);
    keys.add_both(list, "an external mu", keys.sign(mu, &Framing::Mu, None))?;

    let (message, framing) = (list.bytes(20), framed(Framing::pure(b"context"))?);
    let rnd = list.bytes(32);
    let three = [Some(flipped(&rnd, 255)), Some(rnd), None]
        .map(|rnd| (keys.sign(message.clone(), &framing, rnd), ACCEPTED));
    list.sequence("one message hedged twice and then deterministic", three);
    let sm = list.model(keys.sign(message, &framing, None))?.expects("sm");
    for (what, other) in
        [("another context", framed(Framing::pure(b"contexu"))?), ("no prefix", Framing::raw())]
    {
        list.refuse(
            format!("a signature verified with {what}"),
            keys.verify(sm.clone(), &other),
            Refusal::Signature,
        );
    }
    Ok(())
}

fn add_rare_paths(list: &mut List) -> Result<(), Problem> {
    let (pk, sk) = list.keys(Some(hard::long_sampling(list.scheme)))?;
    let (keys, scheme) = (Keys { pk, sk }, list.scheme);
    for (rarity, title) in [
        (Rarity::ManyAttempts, "a message that needs many signing rounds"),
        (Rarity::ZAtBound, "an attempt whose z is exactly at its bound"),
        (Rarity::R0AtBound, "an attempt whose r0 is exactly at its bound"),
        (Rarity::OneHintTooMany, "an attempt with one hint too many"),
    ] {
        list.accept(title, hard::signing(scheme, &keys.sk, rarity));
    }
    keys.add_both(
        list,
        "a signature with as many hints as fit",
        hard::signing(scheme, &keys.sk, Rarity::MostHints),
    )
}

fn add_alterations(list: &mut List, keys: &Keys, sm: &Bytes) {
    let (framing, signature) = (Framing::standard(list.scheme), list.scheme.output_bytes());
    let verify = |sm| keys.verify(sm, &framing);
    let (z, hints) = (anatomy(list.scheme, "sm")[0].bytes.end, Hints::of(list).positions);
    let mut bits = vec![0, 8 * z - 1, 8 * z, 8 * hints - 1, 8 * signature, 8 * sm.len() - 1];
    bits.extend((0..4).map(|_| list.random.below(8 * signature)));
    let mut cases: Vec<_> = bits
        .into_iter()
        .map(|bit| {
            (
                format!("a signed message altered in bit {} of byte {}", bit % 8, bit / 8),
                flipped(sm, bit),
            )
        })
        .collect();
    cases.extend([
        ("a message with a zero byte added".into(), Bytes::concat(&[sm, &[0]])),
        ("a message without its last byte".into(), sm[..sm.len() - 1].into()),
        ("a signed message shorter than a signature".into(), sm[..signature - 1].into()),
        ("a signature of zeros".into(), Bytes::zeroed(sm.len())),
    ]);
    for (title, sm) in cases {
        list.refuse(title, verify(sm), Refusal::Signature);
    }
    let pk = flipped(&keys.pk, 8 * keys.pk.len() - 1);
    let other_key = Request::Verify { pk, sm: sm.clone(), framing: framing.clone() };
    list.refuse("a public key altered in its last byte", other_key, Refusal::Signature);
    list.valid_invalid_valid(
        "an altered signature",
        &verify(sm.clone()),
        (verify(flipped(sm, 9)), Some(Refusal::Signature)),
    );
}

/// Where a signature keeps its hints (FIPS 204, Algorithm 20).
struct Hints {
    positions: usize,
    /// omega.
    room: usize,
    counts: usize,
    end: usize,
}

impl Hints {
    fn of(list: &List) -> Self {
        let parts = anatomy(list.scheme, "sm");
        let (positions, counts) = (&parts[parts.len() - 2].bytes, &parts[parts.len() - 1].bytes);
        Self {
            positions: positions.start,
            room: positions.len(),
            counts: counts.start,
            end: counts.end,
        }
    }

    fn used(&self, sm: &[u8]) -> usize {
        sm[self.end - 1].into()
    }
}

/// The first four decode to the valid hint in a decoder that checks nothing, so only the rule in
/// question refuses them.
fn add_malformed_hints(list: &mut List, keys: &Keys, sm: &Bytes) {
    let (framing, hints) = (Framing::standard(list.scheme), Hints::of(list));
    let Hints { positions, room, counts, end } = hints;
    let changed = |change: &dyn Fn(&mut [u8])| {
        let mut sm = sm.clone();
        change(&mut sm);
        keys.verify(sm, &framing)
    };
    let repeat = |sm: &mut [u8]| {
        sm.copy_within(positions..counts - 1, positions + 1);
        sm[counts..end].iter_mut().for_each(|count| *count += 1);
    };
    let cases = [
        ("hints out of order", changed(&|sm| sm.swap(positions, positions + 1))),
        ("a hint that is repeated", changed(&repeat)),
        ("a first unused hint that is not zero", changed(&|sm| sm[positions + hints.used(sm)] = 1)),
        ("a last unused hint that is not zero", changed(&|sm| sm[counts - 1] = 0x80)),
        ("a count of hints that goes down", changed(&|sm| sm[counts + 1] = sm[counts] - 1)),
        ("a count of hints one above omega", changed(&|sm| sm[end - 1] = room as u8 + 1)),
        ("counts of hints of 255", changed(&|sm| sm[counts..end].fill(255))),
    ];
    let invalid = (cases[0].1.clone(), Some(Refusal::Signature));
    cases.into_iter().for_each(|(title, request)| list.refuse(title, request, Refusal::Signature));
    list.valid_invalid_valid("malformed hints", &changed(&|_| ()), invalid);
}

fn add_forgeries(list: &mut List) -> Result<(), Problem> {
    let mut forgeries = Vec::new();
    for (last, place) in [(false, "first"), (true, "last")] {
        for (negative, beyond) in [(last, false), (last, true), (!last, true)] {
            let (at, bound) = (
                if beyond { "at" } else { "just within" },
                if negative { "lower" } else { "upper" },
            );
            let title =
                format!("a signature whose {place} coefficient of z is {at} its {bound} bound");
            forgeries.push((title, Forgery::Z { last, negative, beyond }, beyond));
        }
    }
    let bits = 8 * anatomy(list.scheme, "sm")[0].bytes.end;
    let in_each_word: Vec<_> =
        (0..bits).step_by(64).map(|word| word + list.random.below(64)).collect();
    for bit in [0, bits - 1].into_iter().chain(in_each_word) {
        let title = format!(
            "a signature whose challenge is wrong only in bit {} of byte {}",
            bit % 8,
            bit / 8
        );
        forgeries.push((title, Forgery::Challenge(bit), true));
    }
    for (title, forgery, is_invalid) in forgeries {
        let seed = list.bytes(32);
        let request = Model::forge(
            list.scheme,
            &std::array::from_fn(|index| seed[index]),
            b"forged",
            forgery,
        );
        let request = request.ok_or_else(|| {
            Problem::new(format!("the model found no input for the check `{title}`"))
                .hint("try another --seed")
        })?;
        list.sequence(title, [(request, is_invalid.then_some(Refusal::Signature))]);
    }
    Ok(())
}
