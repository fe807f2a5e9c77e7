//! The wrong ways to build M' from a context, a message and perhaps its pre-hash (FIPS 204,
//! Algorithms 2 and 4).

use pqcha_runtime::{Bytes, Framing, Request};

use super::params::Params;
use crate::algorithm::Mistake;
use crate::functions::PreHash;

/// The first byte of M', for a message and for its digest.
const DOMAIN_PURE: u8 = 0;
const DOMAIN_PRE_HASH: u8 = 1;

/// The tag and the length with which the DER encoding of an object identifier begins.
const DER_HEADER_BYTES: usize = 2;

/// What is signed: a prefix, and then a message or its digest.
struct Framed {
    prefix: Vec<u8>,
    body: Vec<u8>,
}

fn mistake(description: impl Into<String>, prefix: &[&[u8]], body: &[u8]) -> Mistake<Framed> {
    Mistake::new(description, Framed { prefix: prefix.concat(), body: body.into() })
}

/// Lists what may have been signed or verified in place of `request`. If its message is a pre-hash,
/// `unhashed` may have what was hashed.
pub(super) fn mistaken_inputs(
    params: &Params,
    request: &Request,
    unhashed: Option<&[u8]>,
) -> Vec<Mistake<Request>> {
    let (framing, signature, body): (_, &[u8], &[u8]) = match request {
        Request::Sign { framing, message, .. } => (framing, &[], message),
        Request::Verify { framing, sm, .. } if sm.len() >= params.signature_bytes() => {
            let (signature, body) = sm.split_at(params.signature_bytes());
            (framing, signature, body)
        }
        _ => return Vec::new(),
    };
    let as_request = |Mistake { description, result: framed }: Mistake<Framed>| {
        let mut result = request.clone().with_framing(Framing::Prefix(framed.prefix));
        if let Request::Sign { message: input, .. } | Request::Verify { sm: input, .. } =
            &mut result
        {
            *input = Bytes::concat(&[signature, &framed.body]);
        }
        Mistake { description, result }
    };
    mistakes(framing, body, unhashed).into_iter().map(as_request).collect()
}

fn mistakes(framing: &Framing, body: &[u8], unhashed: Option<&[u8]>) -> Vec<Mistake<Framed>> {
    let Framing::Prefix(prefix) = framing else {
        return vec![mistake("mu is hashed again like a message", &[], body)];
    };
    let &[domain, length, ref rest @ ..] = &prefix[..] else {
        return vec![mistake("the prefix 00 00 is added, though none is due", &[&[0, 0]], body)];
    };
    let Some((context, oid)) = rest.split_at_checked(length.into()) else { return Vec::new() };
    let other_domain = domain ^ 1;
    let mut all = vec![
        mistake("the context prefix is missing", &[], body),
        mistake(
            format!("the context is ignored: the prefix is {domain:02X} 00"),
            &[&[domain, 0], oid],
            body,
        ),
        mistake(
            format!("the prefix begins with {other_domain:02X}, and not with {domain:02X}"),
            &[&[other_domain, length], rest],
            body,
        ),
        mistake("the prefix lacks the length of the context", &[&[domain], rest], body),
        mistake("the prefix lacks its first byte", &[&[length], rest], body),
        mistake("the first two bytes of the prefix are swapped", &[&[length, domain], rest], body),
    ];
    if domain == DOMAIN_PRE_HASH
        && let Some(&hash) = PreHash::ALL.iter().find(|hash| hash.identifier() == oid)
    {
        all.extend(in_identifier(context, hash, body));
        all.extend(in_digest(context, hash, body, unhashed));
    }
    all
}

/// Lists the mistakes in the object identifier of `hash`, with which the prefix ends.
fn in_identifier(context: &[u8], hash: PreHash, digest: &[u8]) -> Vec<Mistake<Framed>> {
    let length = context.len() as u8;
    let head = [DOMAIN_PRE_HASH, length];
    let pure_head = [DOMAIN_PURE, length];
    let oid = hash.identifier();
    let mut reversed = oid;
    reversed.reverse();
    let mut all = vec![
        mistake("the OID of the pre-hash is missing", &[&head, context], digest),
        mistake(
            "the pre-hash is signed as a pure message, with no OID",
            &[&pure_head, context],
            digest,
        ),
        mistake("the OID stands before the context", &[&head, &oid, context], digest),
        mistake("the OID stands after the digest", &[&head, context], &[digest, &oid].concat()),
        mistake("the bytes of the OID are reversed", &[&head, context, &reversed], digest),
        mistake(
            "the OID lacks the two bytes 06 09 with which its DER encoding begins",
            &[&head, context, &oid[DER_HEADER_BYTES..]],
            digest,
        ),
    ];
    for other in others(hash) {
        let description = format!(
            "the OID is that of {}, but the digest is one of {}",
            other.name(),
            hash.name()
        );
        all.push(mistake(description, &[&head, context, &other.identifier()], digest));
    }
    all
}

/// Lists the mistakes in the `digest` that `hash` gives of the message `unhashed`.
fn in_digest(
    context: &[u8],
    hash: PreHash,
    digest: &[u8],
    unhashed: Option<&[u8]>,
) -> Vec<Mistake<Framed>> {
    let length = context.len() as u8;
    let prefix_of =
        |hash: PreHash| [&[DOMAIN_PRE_HASH, length], context, &hash.identifier()].concat();
    let prefix = &prefix_of(hash);
    let name = hash.name();
    let mut all = vec![
        mistake(format!("the digest is hashed with {name} again"), &[prefix], &hash.digest(digest)),
        mistake(
            "only the first half of the digest is signed",
            &[prefix],
            &digest[..digest.len() / 2],
        ),
    ];
    let Some(message) = unhashed else { return all };

    all.push(mistake("the message stands in the place of its digest", &[prefix], message));
    let pure_head = [DOMAIN_PURE, length];
    all.push(mistake(
        "the message is signed pure, with no pre-hash",
        &[&pure_head, context],
        message,
    ));
    if let Some(longer) = hash.digest_of_length(message, 2 * digest.len()) {
        let description = format!("{name} gives {} bytes, and not {}", longer.len(), digest.len());
        all.push(mistake(description, &[prefix], &longer));
    }
    for other in others(hash) {
        let theirs = other.name();
        let digest = &other.digest(message);
        let description = format!("the digest is one of {theirs}, but the OID is that of {name}");
        all.push(mistake(description, &[prefix], digest));
        let description = format!("the pre-hash and its OID are those of {theirs}, not of {name}");
        all.push(mistake(description, &[&prefix_of(other)], digest));
    }
    all
}

fn others(hash: PreHash) -> impl Iterator<Item = PreHash> {
    PreHash::ALL.iter().copied().filter(move |other| other.name() != hash.name())
}
