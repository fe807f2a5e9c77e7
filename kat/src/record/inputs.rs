//! The inputs of a NIST call, under the names of a PE's arguments.

use pqcha_runtime::{Bytes, Framing, Request};

/// Lists the buffers that `request` gives to a PE.
pub(crate) fn inputs(request: &Request) -> Vec<(&'static str, &[u8])> {
    let mut inputs: Vec<(_, &[u8])> = match request {
        Request::Keygen { seed } => vec![("coins", seed)],
        Request::Encaps { pk, coins } => vec![("pk", pk), ("buf", coins)],
        Request::Decaps { sk, ct } => vec![("sk", sk), ("ct", ct)],
        Request::Sign { sk, message, .. } => vec![("sk", sk), ("m", message)],
        Request::Verify { pk, sm, .. } => vec![("pk", pk), ("sm", sm)],
        _ => Vec::new(),
    };
    if let Some(Framing::Prefix(prefix)) = request.framing()
        && !prefix.is_empty()
    {
        inputs.push(("prefix", prefix));
    }
    if let Request::Sign { rnd: Some(rnd), .. } = request {
        inputs.push(("rnd", rnd));
    }
    inputs
}

/// Lists the same buffers to be changed, but for the prefix.
pub(crate) fn inputs_mut(request: &mut Request) -> Vec<(&'static str, &mut Bytes)> {
    match request {
        Request::Keygen { seed } => vec![("coins", seed)],
        Request::Encaps { pk, coins } => vec![("pk", pk), ("buf", coins)],
        Request::Decaps { sk, ct } => vec![("sk", sk), ("ct", ct)],
        Request::Sign { sk, message, rnd: None, .. } => vec![("sk", sk), ("m", message)],
        Request::Sign { sk, message, rnd: Some(rnd), .. } => {
            vec![("sk", sk), ("m", message), ("rnd", rnd)]
        }
        Request::Verify { pk, sm, .. } => vec![("pk", pk), ("sm", sm)],
        _ => Vec::new(),
    }
}

/// Returns `request` with `key` in place of the one that it uses.
pub(crate) fn with_key(request: &Request, key: &Bytes) -> Request {
    let mut request = request.clone();
    for (name, input) in inputs_mut(&mut request) {
        if name == "pk" || name == "sk" {
            input.clone_from(key);
        }
    }
    request
}
