//! The kinds of check that a device could not take, so that a pass says what it does not cover.

use std::collections::BTreeMap;

use pqcha_runtime::{Framing, Refusal, Request, Scheme};

use crate::record::Step;
use crate::summary::{Summary, Tally};

/// A part of a standard that some calls exercise, and that not every core has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature {
    pub name: &'static str,
    /// Calls on ML-DSA's internal interface do not stand in for those on its external one.
    pub has_prefix: bool,
}

/// A kind of check, or a whole operation, of which no call could run.
pub(crate) struct NotChecked {
    pub scheme: String,
    pub op: String,
    pub check: &'static str,
}

/// What `step` exercises.
pub(crate) fn features(scheme: Scheme, step: &Step) -> Vec<Feature> {
    if step.inexpressible.is_some() {
        return vec![Feature { name: "inputs of a wrong length", has_prefix: false }];
    }
    let framing = match &step.request {
        Request::Sign { framing, .. } | Request::Verify { framing, .. } => Some(framing),
        _ => None,
    };
    // FIPS 204's prefix starts with 0 for a message, and with 1 for its digest.
    let domain = match framing {
        Some(Framing::Prefix(prefix)) => prefix.first().copied(),
        _ => None,
    };
    let has_randomness = matches!(step.request, Request::Sign { rnd: Some(_), .. });
    let all = [
        ("FIPS 203 key checks", step.refusal == Some(Refusal::Key)),
        ("invalid signatures", step.refusal == Some(Refusal::Signature)),
        ("contexts", domain == Some(0)),
        ("pre-hashing", domain == Some(1)),
        ("external mu", framing == Some(&Framing::Mu)),
        ("hedged signing", has_randomness && scheme.is_fips()),
        ("randomised signing", has_randomness && !scheme.is_fips()),
    ];
    let exercised = all.into_iter().filter(|&(_, is_exercised)| is_exercised);
    exercised.map(|(name, _)| Feature { name, has_prefix: domain.is_some() }).collect()
}

impl Summary {
    /// The operations that the device lacks, and the features whose calls were all skipped.
    pub(crate) fn not_checked(&self) -> Vec<NotChecked> {
        let mut calls = BTreeMap::<_, Tally>::new();
        for suite in self.all_suites() {
            for ((op, feature), tally) in suite.features {
                let sum = calls.entry((suite.scheme.clone(), op, feature)).or_default();
                *sum = *sum + tally;
            }
        }
        let mut skipped: Vec<_> = calls
            .into_iter()
            .filter(|(_, tally)| !tally.has_run())
            .map(|((scheme, op, feature), _)| (scheme, op, feature.name))
            .collect();
        skipped.dedup();
        let unoffered = self
            .unoffered
            .iter()
            .map(|(scheme, op)| (scheme.to_string(), op.to_string(), op.name()));
        unoffered
            .chain(skipped)
            .map(|(scheme, op, check)| NotChecked { scheme, op, check })
            .collect()
    }
}
