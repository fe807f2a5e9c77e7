//! What a wrong answer shows by itself, when no known mistake reproduces it.

use pqcha_runtime::{Backend, Bytes, Framing, Refusal, Reply, Request};
use pqcha_software::{Model, Trace};

use super::inquiry::{Inquiry, Suspect};
use super::mistakes::wrong_framings;
use crate::record::first_difference;

pub(super) fn find(inquiry: &Inquiry<'_>, right: &Reply) -> Option<String> {
    if let Some(key) = wrong_key(inquiry) {
        return Some(format!(
            "this may follow from the file's `{key}`, which is not that of its seed"
        ));
    }
    let trace = || {
        Model::default().trace(inquiry.scheme, &inquiry.step.request).ok().map(|(_, trace)| trace)
    };
    let accepted = match inquiry.suspect {
        Suspect::File => inquiry.step.refusal.is_none(),
        Suspect::Pe(reply) => !matches!(reply, Reply::Refused(_)),
    };
    let symptom = match (&inquiry.step.request, right) {
        _ if !accepted => return None,
        (Request::Encaps { .. }, Reply::Refused(_)) => {
            "accepts a key with a coefficient of q or more (FIPS 203, 7.2)".into()
        }
        (Request::Decaps { .. }, Reply::Refused(_)) => {
            "accepts a key that does not hold its own hash (FIPS 203, 7.3)".into()
        }
        (Request::Verify { sm, .. }, Reply::Refused(Refusal::Signature)) => {
            format!("accepts a signature {}", flaw(inquiry, sm, &trace()?))
        }
        (Request::Encaps { .. }, _) => encapsulation(inquiry)?,
        (Request::Decaps { ct, .. }, _) => decapsulation(inquiry, ct, &trace()?)?,
        (Request::Sign { sk, message, framing, .. }, _) => {
            signature(inquiry, sk, message, framing)?
        }
        _ => return None,
    };
    Some(format!("{} {symptom}", inquiry.subject()))
}

/// The key that the call takes from the file, if key generation gives another.
fn wrong_key(inquiry: &Inquiry<'_>) -> Option<&'static str> {
    let name = match (inquiry.suspect, &inquiry.step.request) {
        (Suspect::File, Request::Encaps { .. } | Request::Verify { .. }) => "pk",
        (Suspect::File, Request::Decaps { .. } | Request::Sign { .. }) => "sk",
        _ => return None,
    };
    let keygen =
        inquiry.record.steps.iter().find(|step| matches!(step.request, Request::Keygen { .. }))?;
    let right = Model::default().perform(inquiry.scheme, &keygen.request).ok()?;
    (right.field(name)? != &keygen.expects(name)[..]).then_some(name)
}

/// Why the model refuses `sm`.
fn flaw(inquiry: &Inquiry<'_>, sm: &[u8], trace: &Trace) -> &'static str {
    match trace.byte_string("c_tilde_prime") {
        None if sm.len() < inquiry.scheme.output_bytes() => "that is too short",
        None => "with malformed hints (FIPS 204, Algorithm 21)",
        Some(again) if sm.starts_with(again) => {
            "whose z is out of range (FIPS 204, Algorithm 8, line 13)"
        }
        Some(_) => "whose challenge c_tilde does not match",
    }
}

fn encapsulation(inquiry: &Inquiry<'_>) -> Option<String> {
    let sk = inquiry.record.steps.iter().find_map(|step| match &step.request {
        Request::Decaps { sk, .. } => Some(sk.clone()),
        _ => None,
    })?;
    let opened = Model::default()
        .perform(inquiry.scheme, &Request::Decaps { sk, ct: inquiry.output("ct")? })
        .ok()?;
    (opened == Reply::Decapsulated { ss: inquiry.output("ss")? }).then(|| {
        "has a valid encapsulation, but of other randomness than the random buffer's".into()
    })
}

fn decapsulation(inquiry: &Inquiry<'_>, ct: &[u8], trace: &Trace) -> Option<String> {
    let ss = inquiry.output("ss")?;
    match first_difference(ct, trace.byte_string("c_prime")?) {
        Some(byte) if trace.byte_string("K_prime") == Some(&ss) => Some(format!(
            "gives the real secret for an invalid ciphertext: it has no implicit rejection, \
             or its comparison misses byte {byte}"
        )),
        Some(_) => {
            Some("gives neither the real nor the rejection secret for an invalid ciphertext".into())
        }
        None if trace.byte_string("K_bar") == Some(&ss) => {
            Some("gives the rejection secret for a valid ciphertext".into())
        }
        None => None,
    }
}

fn signature(
    inquiry: &Inquiry<'_>,
    sk: &[u8],
    message: &[u8],
    framing: &Framing,
) -> Option<String> {
    let (sm, pk) = (inquiry.output("sm")?, Model::public_key(inquiry.scheme, sk)?);
    let opens = |sm: Bytes, framing: &Framing| {
        let verify = Request::Verify { pk: pk.clone(), sm, framing: framing.clone() };
        Model::default().perform(inquiry.scheme, &verify) == Ok(Reply::Opened { m: message.into() })
    };
    if opens(sm.clone(), framing) {
        let why = "it used other randomness, or passed over an attempt";
        return Some(format!("has a valid but randomised signature: {why}"));
    }
    if sm
        .strip_prefix(message)
        .is_some_and(|signature| opens(Bytes::concat(&[signature, message]), framing))
    {
        return Some("puts the message before the signature".into());
    }
    let (mistake, _) =
        wrong_framings(framing).into_iter().find(|(_, framing)| opens(sm.clone(), framing))?;
    Some(format!("has a randomised signature in which {mistake}"))
}
