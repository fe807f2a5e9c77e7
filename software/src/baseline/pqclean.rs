//! PQClean, through the pqcrypto crates.

use pqcha_runtime::{Op, Refusal, Reply, Request, Scheme};
use pqcrypto_traits::{kem, sign};

use super::{Pass, Run, timed};

pub(super) fn time(scheme: Scheme, op: Op, run: Run<'_>) -> Option<Pass> {
    macro_rules! kem {
        ($library:ident :: $set:ident) => {{
            use kem::{PublicKey as _, SecretKey as _};
            use $library::$set::{decapsulate, encapsulate, keypair};
            match op {
                Op::Keygen => keygen(run, keypair, |(pk, sk)| (pk.as_bytes(), sk.as_bytes())),
                Op::Encaps => encaps(run, encapsulate),
                _ => decaps(run, decapsulate),
            }
        }};
    }
    macro_rules! dsa {
        ($library:ident :: $set:ident) => {{
            use sign::{PublicKey as _, SecretKey as _};
            use $library::$set;
            match op {
                Op::Keygen => keygen(run, $set::keypair, |(pk, sk)| (pk.as_bytes(), sk.as_bytes())),
                Op::Sign => signing(run, $set::sign),
                _ => opening(run, $set::open),
            }
        }};
    }
    match scheme {
        Scheme::Kyber512 => kem!(pqcrypto_kyber::kyber512),
        Scheme::Kyber768 => kem!(pqcrypto_kyber::kyber768),
        Scheme::Kyber1024 => kem!(pqcrypto_kyber::kyber1024),
        Scheme::MlKem512 => kem!(pqcrypto_mlkem::mlkem512),
        Scheme::MlKem768 => kem!(pqcrypto_mlkem::mlkem768),
        Scheme::MlKem1024 => kem!(pqcrypto_mlkem::mlkem1024),
        Scheme::Dilithium2 => dsa!(pqcrypto_dilithium::dilithium2),
        Scheme::Dilithium3 => dsa!(pqcrypto_dilithium::dilithium3),
        Scheme::Dilithium5 => dsa!(pqcrypto_dilithium::dilithium5),
        Scheme::MlDsa44 => dsa!(pqcrypto_mldsa::mldsa44),
        Scheme::MlDsa65 => dsa!(pqcrypto_mldsa::mldsa65),
        Scheme::MlDsa87 => dsa!(pqcrypto_mldsa::mldsa87),
        _ => None,
    }
}

fn keygen<Pair>(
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

fn encaps<Pk: kem::PublicKey + Clone, Ss: kem::SharedSecret, Ct: kem::Ciphertext>(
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

fn decaps<Ct: kem::Ciphertext + Copy, Sk: kem::SecretKey + Clone, Ss: kem::SharedSecret>(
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

fn signing<'a, Sk: sign::SecretKey, Sm: sign::SignedMessage>(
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

fn opening<Sm: sign::SignedMessage, Pk: sign::PublicKey, E>(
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
