//! The parts of a standard that a call exercises, so that a pass can say what it does not cover.

use pqcha_runtime::{Framing, Refusal, Request};

use crate::record::{Question, Step};

/// The first byte of FIPS 204's prefix, for a message and for its digest.
const DOMAIN_PURE: u8 = 0;
const DOMAIN_PRE_HASH: u8 = 1;

/// A part of a standard that some calls exercise, and that not every core has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature {
    pub name: &'static str,
    /// Calls without a prefix do not stand in for those with one, so the two are counted apart.
    has_prefix: bool,
}

impl Feature {
    /// Lists what `step` exercises.
    pub fn all_of(step: &Step) -> Vec<Self> {
        if let Some(inexpressible) = &step.inexpressible {
            return vec![Self { name: inexpressible.feature, has_prefix: false }];
        }
        let Question::Nist(scheme, request) = &step.question else { return Vec::new() };
        let shape = scheme.shape();
        let domain = match request.framing() {
            Some(Framing::Prefix(prefix)) => prefix.first().copied(),
            _ => None,
        };
        let has_randomness = matches!(request, Request::Sign { rnd: Some(_), .. });
        let candidates = [
            (shape.key_checks.unwrap_or("key checks"), step.refusal == Some(Refusal::Key)),
            ("invalid signatures", step.refusal == Some(Refusal::Signature)),
            ("contexts", domain == Some(DOMAIN_PURE)),
            ("pre-hashing", domain == Some(DOMAIN_PRE_HASH)),
            ("external mu", request.framing() == Some(&Framing::Mu)),
            ("hedged signing", has_randomness && shape.is_hedged),
            ("randomised signing", has_randomness && !shape.is_hedged),
        ];
        let exercised = candidates.into_iter().filter(|&(_, is_exercised)| is_exercised);
        exercised.map(|(name, _)| Self { name, has_prefix: domain.is_some() }).collect()
    }
}
