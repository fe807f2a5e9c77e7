//! PQClean, through the pqcrypto crates.

use pqcha_runtime::{Refusal, Reply, Request};
use pqcrypto_traits::{kem, sign};

use super::timing::{Pass, Run, timed};

/// Makes the timer for a KEM's module of a pqcrypto crate, such as `pqcrypto_mlkem::mlkem768`.
macro_rules! pqclean_kem {
    ($library:ident :: $set:ident) => {
        |op, run| {
            use pqcha_runtime::Op;
            use pqcrypto_traits::kem::{PublicKey as _, SecretKey as _};
            use $crate::baselines::pqclean::{decaps, encaps, keygen};
            use $library::$set;
            match op {
                Op::Keygen => keygen(run, $set::keypair, |(pk, sk)| (pk.as_bytes(), sk.as_bytes())),
                Op::Encaps => encaps(run, $set::encapsulate),
                _ => decaps(run, $set::decapsulate),
            }
        }
    };
}

/// Makes the timer for a signature scheme's module, such as `pqcrypto_mldsa::mldsa65`.
macro_rules! pqclean_dsa {
    ($library:ident :: $set:ident) => {
        |op, run| {
            use pqcha_runtime::Op;
            use pqcrypto_traits::sign::{PublicKey as _, SecretKey as _};
            use $crate::baselines::pqclean::{keygen, opening, signing};
            use $library::$set;
            match op {
                Op::Keygen => keygen(run, $set::keypair, |(pk, sk)| (pk.as_bytes(), sk.as_bytes())),
                Op::Sign => signing(run, $set::sign),
                _ => opening(run, $set::open),
            }
        }
    };
}

pub(crate) use {pqclean_dsa, pqclean_kem};

/// Times `keypair`. `packed` gives the bytes of a pair's public and secret key.
pub(crate) fn keygen<Pair>(
    run: Run<'_>,
    keypair: impl Fn() -> Pair,
    packed: fn(&Pair) -> (&[u8], &[u8]),
) -> Option<Pass> {
    let finish = |_: &(), pair: Pair| {
        let (pk, sk) = packed(&pair);
        Some(Reply::Keys { pk: pk.into(), sk: sk.into() })
    };
    timed(run, |_| Some(()), |()| keypair(), finish)
}

/// Times `encapsulate`.
pub(crate) fn encaps<Pk: kem::PublicKey + Clone, Ss: kem::SharedSecret, Ct: kem::Ciphertext>(
    run: Run<'_>,
    encapsulate: impl Fn(&Pk) -> (Ss, Ct),
) -> Option<Pass> {
    let prepare = |request: &Request| match request {
        Request::Encaps { pk, .. } => Pk::from_bytes(pk).ok(),
        _ => None,
    };
    timed(run, prepare, encapsulate, |_, (ss, ct)| {
        Some(Reply::Encapsulated { ct: ct.as_bytes().into(), ss: ss.as_bytes().into() })
    })
}

/// Times `decapsulate`.
pub(crate) fn decaps<
    Ct: kem::Ciphertext + Copy,
    Sk: kem::SecretKey + Clone,
    Ss: kem::SharedSecret,
>(
    run: Run<'_>,
    decapsulate: impl Fn(&Ct, &Sk) -> Ss,
) -> Option<Pass> {
    let prepare = |request: &Request| match request {
        Request::Decaps { sk, ct } => Ct::from_bytes(ct).ok().zip(Sk::from_bytes(sk).ok()),
        _ => None,
    };
    let finish = |_: &_, ss: Ss| Some(Reply::Decapsulated { ss: ss.as_bytes().into() });
    timed(run, prepare, |(ct, sk)| decapsulate(ct, sk), finish)
}

/// Times `sign`.
pub(crate) fn signing<'a, Sk: sign::SecretKey, Sm: sign::SignedMessage>(
    run: Run<'a>,
    sign: impl Fn(&[u8], &Sk) -> Sm,
) -> Option<Pass> {
    let prepare = |request: &'a Request| match request {
        Request::Sign { sk, message, .. } => Some((message, Sk::from_bytes(sk).ok()?)),
        _ => None,
    };
    let finish = |_: &_, sm: Sm| Some(Reply::Signed { sm: sm.as_bytes().into() });
    timed(run, prepare, |(message, sk)| sign(message, sk), finish)
}

/// Times `open`, which verifies a signed message and gives the message back.
pub(crate) fn opening<Sm: sign::SignedMessage, Pk: sign::PublicKey, E>(
    run: Run<'_>,
    open: impl Fn(&Sm, &Pk) -> Result<Vec<u8>, E>,
) -> Option<Pass> {
    let prepare = |request: &Request| match request {
        Request::Verify { pk, sm, .. } => Sm::from_bytes(sm).ok().zip(Pk::from_bytes(pk).ok()),
        _ => None,
    };
    let finish = |_: &_, opened: Result<Vec<u8>, E>| {
        Some(opened.map_or(Reply::Refused(Refusal::Signature), |m| Reply::Opened { m: m.into() }))
    };
    timed(run, prepare, |(sm, pk)| open(sm, pk), finish)
}
