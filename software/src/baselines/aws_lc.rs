//! AWS-LC, through aws-lc-rs.
//!
//! Its key objects are made off the clock. They hold the packed key and nothing expanded from it,
//! so each timed call still does the work of a NIST call.

use aws_lc_rs::encoding::AsRawBytes;
use aws_lc_rs::kem::{self, DecapsulationKey, EncapsulationKey};
use aws_lc_rs::signature::{KeyPair, ParsedPublicKey, PqdsaKeyPair, PqdsaSigningAlgorithm};
use pqcha_runtime::{Bytes, Op, Refusal, Reply, Request};

use super::timing::{Pass, Run, timed};

/// Times `op` of the KEM `algorithm`.
pub(crate) fn time_kem(algorithm: &'static kem::Algorithm, op: Op, run: Run<'_>) -> Option<Pass> {
    match op {
        Op::Keygen => time_kem_keygen(algorithm, run),
        Op::Encaps => time_encaps(algorithm, run),
        _ => time_decaps(algorithm, run),
    }
}

/// Times `op` of the signature scheme `algorithm`.
pub(crate) fn time_dsa(
    algorithm: &'static PqdsaSigningAlgorithm,
    op: Op,
    run: Run<'_>,
) -> Option<Pass> {
    match op {
        Op::Keygen => time_dsa_keygen(algorithm, run),
        Op::Sign => time_signing(algorithm, run),
        _ => time_verification(algorithm, run),
    }
}

fn time_kem_keygen(algorithm: &'static kem::Algorithm, run: Run<'_>) -> Option<Pass> {
    let call = |_: &()| DecapsulationKey::generate(algorithm).ok();
    let finish = |_: &(), key: Option<DecapsulationKey>| {
        let key = key?;
        let pk = key.encapsulation_key().ok()?.key_bytes().ok()?;
        let sk = key.key_bytes().ok()?;
        Some(Reply::Keys { pk: pk.as_ref().into(), sk: sk.as_ref().into() })
    };
    timed(run, |_| Some(()), call, finish)
}

fn time_encaps(algorithm: &'static kem::Algorithm, run: Run<'_>) -> Option<Pass> {
    let prepare = |request: &Request| {
        let Request::Encaps { pk, .. } = request else { return None };
        EncapsulationKey::new(algorithm, pk).ok()
    };
    timed(run, prepare, EncapsulationKey::encapsulate, |_, result| {
        let (ct, ss) = result.ok()?;
        Some(Reply::Encapsulated { ct: ct.as_ref().into(), ss: ss.as_ref().into() })
    })
}

fn time_decaps<'a>(algorithm: &'static kem::Algorithm, run: Run<'a>) -> Option<Pass> {
    let prepare = |request: &'a Request| {
        let Request::Decaps { sk, ct } = request else { return None };
        let key = DecapsulationKey::new(algorithm, sk).ok()?;
        Some((key, &ct[..]))
    };
    let call = |(key, ct): &(DecapsulationKey, &[u8])| key.decapsulate((*ct).into());
    timed(run, prepare, call, |_, ss| Some(Reply::Decapsulated { ss: ss.ok()?.as_ref().into() }))
}

fn time_dsa_keygen(algorithm: &'static PqdsaSigningAlgorithm, run: Run<'_>) -> Option<Pass> {
    let call = |_: &()| PqdsaKeyPair::generate(algorithm).ok();
    let finish = |_: &(), pair: Option<PqdsaKeyPair>| {
        let pair = pair?;
        let sk = pair.private_key().as_raw_bytes().ok()?;
        Some(Reply::Keys { pk: pair.public_key().as_ref().into(), sk: sk.as_ref().into() })
    };
    timed(run, |_| Some(()), call, finish)
}

fn time_signing<'a>(algorithm: &'static PqdsaSigningAlgorithm, run: Run<'a>) -> Option<Pass> {
    let prepare = |request: &'a Request| {
        let Request::Sign { sk, message, .. } = request else { return None };
        let pair = PqdsaKeyPair::from_raw_private_key(algorithm, sk).ok()?;
        Some((pair, message))
    };
    let call = |(pair, message): &(PqdsaKeyPair, &Bytes)| {
        let mut signature = vec![0; algorithm.signature_len()];
        pair.sign(message, &mut signature).ok()?;
        Some(signature)
    };
    timed(run, prepare, call, |(_, message), signature| {
        Some(Reply::Signed { sm: Bytes::concat(&[&signature?, message]) })
    })
}

/// The inputs of one verification.
struct Verification<'a> {
    key: ParsedPublicKey,
    signature: &'a [u8],
    message: &'a [u8],
}

fn time_verification<'a>(algorithm: &'static PqdsaSigningAlgorithm, run: Run<'a>) -> Option<Pass> {
    let prepare = |request: &'a Request| {
        let Request::Verify { pk, sm, .. } = request else { return None };
        let key = ParsedPublicKey::new(algorithm.verification_algorithm(), &pk[..]).ok()?;
        let (signature, message) = sm.split_at_checked(algorithm.signature_len())?;
        Some(Verification { key, signature, message })
    };
    let call = |inputs: &Verification<'_>| inputs.key.verify_sig(inputs.message, inputs.signature);
    timed(run, prepare, call, |inputs, verdict| match verdict {
        Ok(()) => Some(Reply::Opened { m: inputs.message.into() }),
        Err(_) => Some(Reply::Refused(Refusal::Signature)),
    })
}
