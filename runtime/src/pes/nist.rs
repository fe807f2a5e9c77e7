//! The built-in PE for one NIST call, made from the scheme's shape.

use crate::spec::Kind::{Input, LengthOf, Output, Scalar};
use crate::spec::{Buffer, Function, Kind, Meaning, PeSpec, Size};
use crate::{Op, Refusal, Scheme, Shape};

/// PQC-HA's PE for encapsulation works in its random buffer, and takes this many bytes of it. A
/// scheme with more random bytes gets a buffer of that size.
const RANDOM_BUFFER_ROOM: usize = 64;

pub(super) fn pe(scheme: Scheme, op: Op) -> PeSpec {
    let shape = scheme.shape();
    let (suffix, last_digit) = match op {
        Op::Keygen => ("keygen", 1),
        Op::Encaps => ("enc", 2),
        Op::Decaps => ("dec", 3),
        Op::Sign => ("sign", 2),
        Op::Verify => ("verify", 3),
    };
    let mut function = Function::new(op.name(), arguments(shape, op));
    function.scheme = Some(scheme);
    function.returns.extend(returns(shape, op));
    let name = format!("{}_{suffix}", shape.pe_name);
    PeSpec::new(name, shape.pe_id_base + last_digit, vec![function])
}

fn arguments(shape: &Shape, op: Op) -> Vec<(&'static str, Kind)> {
    let fixed = |bytes| Buffer::new(Size::fixed(bytes));
    let sized = |scalar, constant| Buffer::new(Size::of(scalar, constant));
    let pk = fixed(shape.public_key.bytes());
    let sk = fixed(shape.secret_key.bytes()).secret();
    let ct = fixed(shape.output.bytes());
    let ss = fixed(shape.shared_secret_bytes).secret();
    let seed = fixed(shape.seed.bytes()).secret();
    let coins = fixed(shape.coin_bytes()).secret();
    let signature_bytes = shape.output.bytes() as i64;

    let mut arguments = match op {
        Op::Keygen => vec![("pk", Output(pk)), ("sk", Output(sk)), ("coins", Input(seed))],
        Op::Encaps => vec![
            ("ct", Output(ct)),
            ("ss", Output(ss)),
            ("pk", Input(pk.key())),
            ("buf", Input(coins.clone().with_room(Size::fixed(RANDOM_BUFFER_ROOM)))),
        ],
        Op::Decaps => vec![("ss", Output(ss)), ("ct", Input(ct)), ("sk", Input(sk.key()))],
        Op::Sign => vec![
            ("sm", Output(sized("mlen", signature_bytes))),
            ("smlen", LengthOf("sm".into())),
            ("m", Input(sized("mlen", 0))),
            ("mlen", Scalar),
            ("sk", Input(sk.key())),
        ],
        Op::Verify => vec![
            // PQC-HA's PE clears `smlen` bytes of `m` when it refuses.
            ("m", Output(sized("smlen", -signature_bytes).with_room(Size::of("smlen", 0)))),
            ("mlen", LengthOf("m".into())),
            ("sm", Input(sized("smlen", 0))),
            ("smlen", Scalar),
            ("pk", Input(pk.key())),
        ],
    };
    if takes_framing(shape, op) {
        arguments.push(("prefix", Input(sized("prefixlen", 0))));
        arguments.push(("prefixlen", Scalar));
        arguments.push(("mode", Scalar));
    }
    if shape.is_hedged && op == Op::Sign {
        arguments.push(("rnd", Input(coins)));
    }
    arguments
}

fn takes_framing(shape: &Shape, op: Op) -> bool {
    shape.has_contexts && matches!(op, Op::Sign | Op::Verify)
}

/// Lists only what this PE has a reason to return, so that any other value shows as a fault.
fn returns(shape: &Shape, op: Op) -> Vec<(i32, Meaning)> {
    let mut returns = vec![(-3, Meaning::Failed("a rejection loop reached its bound".into()))];
    if op == Op::Verify {
        returns.push((-1, Meaning::Refused(Refusal::Signature)));
    }
    let checks_its_key = match op {
        Op::Sign => true,
        Op::Encaps | Op::Decaps => shape.key_checks.is_some(),
        Op::Keygen | Op::Verify => false,
    };
    if checks_its_key {
        returns.push((-2, Meaning::Refused(Refusal::Key)));
    }
    if takes_framing(shape, op) {
        returns.push((-4, Meaning::Failed("`mode` is unknown, or mu is not 64 bytes".into())));
    }
    returns
}
