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
pub(crate) fn time_kem<'a>(
    algorithm: &'static kem::Algorithm,
    op: Op,
    run: Run<'a>,
) -> Option<Pass> {
    match op {
        Op::Keygen => {
            let finish = |_: &(), key: Option<DecapsulationKey>| {
                let key = key?;
                let pk = key.encapsulation_key().ok()?.key_bytes().ok()?;
                Some(Reply::Keys {
                    pk: pk.as_ref().into(),
                    sk: key.key_bytes().ok()?.as_ref().into(),
                })
            };
            timed(run, |_| Some(()), |()| DecapsulationKey::generate(algorithm).ok(), finish)
        }
        Op::Encaps => {
            let prepare = |request: &Request| match request {
                Request::Encaps { pk, .. } => EncapsulationKey::new(algorithm, pk).ok(),
                _ => None,
            };
            timed(run, prepare, EncapsulationKey::encapsulate, |_, result| {
                let (ct, ss) = result.ok()?;
                Some(Reply::Encapsulated { ct: ct.as_ref().into(), ss: ss.as_ref().into() })
            })
        }
        _ => {
            let prepare = |request: &'a Request| match request {
                Request::Decaps { sk, ct } => {
                    Some((DecapsulationKey::new(algorithm, sk).ok()?, &ct[..]))
                }
                _ => None,
            };
            let call = |(key, ct): &(DecapsulationKey, &[u8])| key.decapsulate((*ct).into());
            timed(run, prepare, call, |_, ss| {
                Some(Reply::Decapsulated { ss: ss.ok()?.as_ref().into() })
            })
        }
    }
}

/// Times `op` of the signature scheme `algorithm`.
pub(crate) fn time_dsa<'a>(
    algorithm: &'static PqdsaSigningAlgorithm,
    op: Op,
    run: Run<'a>,
) -> Option<Pass> {
    match op {
        Op::Keygen => {
            let finish = |_: &(), pair: Option<PqdsaKeyPair>| {
                let pair = pair?;
                let sk = pair.private_key().as_raw_bytes().ok()?;
                Some(Reply::Keys { pk: pair.public_key().as_ref().into(), sk: sk.as_ref().into() })
            };
            timed(run, |_| Some(()), |()| PqdsaKeyPair::generate(algorithm).ok(), finish)
        }
        Op::Sign => {
            let prepare = |request: &'a Request| match request {
                Request::Sign { sk, message, .. } => {
                    Some((PqdsaKeyPair::from_raw_private_key(algorithm, sk).ok()?, message))
                }
                _ => None,
            };
            let call = |(pair, message): &(PqdsaKeyPair, &Bytes)| {
                let mut signature = vec![0; algorithm.signature_len()];
                pair.sign(message, &mut signature).ok().map(|_| signature)
            };
            timed(run, prepare, call, |(_, message), signature| {
                Some(Reply::Signed { sm: Bytes::concat(&[&signature?, message]) })
            })
        }
        _ => {
            let prepare = |request: &'a Request| match request {
                Request::Verify { pk, sm, .. } => {
                    let key =
                        ParsedPublicKey::new(algorithm.verification_algorithm(), &pk[..]).ok()?;
                    Some((key, sm.split_at_checked(algorithm.signature_len())?))
                }
                _ => None,
            };
            let call = |(key, (signature, m)): &(ParsedPublicKey, (&[u8], &[u8]))| {
                key.verify_sig(m, signature)
            };
            timed(run, prepare, call, |&(_, (_, m)), verdict| {
                Some(
                    verdict.map_or(Reply::Refused(Refusal::Signature), |()| Reply::Opened {
                        m: m.into(),
                    }),
                )
            })
        }
    }
}
