//! The functions beyond the NIST calls whose arguments pqcha knows, and for which it has tests.

use pqcha_runtime::spec::{Buffer, Function, Kind, Meaning, Size};
use pqcha_runtime::{Call, builtin_pes};

use crate::cores::hashes::{self, HASHES};
use crate::cores::name::plain;

/// Polynomial arithmetic, fed by bursts and word by word.
pub const RINGS: [&str; 2] = ["ring", "ring-words"];

pub const SEAL: &str = "aes-256-gcm-seal";
pub const OPEN: &str = "aes-256-gcm-open";

pub fn names() -> impl Iterator<Item = &'static str> {
    HASHES.into_iter().map(|it| it.0).chain(RINGS).chain([SEAL, OPEN])
}

/// The one called `name`, whatever its case, `-` and `_`.
pub fn find(name: &str) -> Option<Function> {
    match names().find(|known| plain(known) == plain(name))? {
        name if RINGS.contains(&name) => Some(ring(name)),
        name @ (SEAL | OPEN) => {
            builtin_pes().iter().map(|pe| &pe.functions[0]).find(|it| it.name == name).cloned()
        }
        name => hashes::hash_named(name).map(hash),
    }
}

fn hash((name, fixed): (&str, Option<usize>)) -> Function {
    let (outlen, size) = match fixed {
        Some(bytes) => (Kind::Constant(bytes as u64), Size::fixed(bytes)),
        None => (Kind::Scalar, Size::of("outlen", 0)),
    };
    let m = Kind::Input(Buffer::new(Size::of("mlen", 0)));
    Function::new(
        name,
        [
            ("out", Kind::Output(Buffer::new(size))),
            ("outlen", outlen),
            ("m", m),
            ("mlen", Kind::Scalar),
        ],
    )
}

/// A call of the hash `function`, for `length` bytes if it takes a length.
pub fn hash_call<'a>(function: &Function, message: &'a [u8], length: usize) -> Call<'a> {
    let call = Call::new().input("m", message).scalar("mlen", message.len() as u64);
    match function.argument("outlen").map(|it| &it.kind) {
        Some(Kind::Scalar) => call.scalar("outlen", length as u64),
        _ => call,
    }
}

fn ring(name: &str) -> Function {
    let polynomials = |count| Buffer::new(Size::times(512, count, 0)).secret();
    let buffers =
        [("out", Kind::Output(polynomials("outputs"))), ("in", Kind::Input(polynomials("inputs")))];
    let numbers =
        ["outputs", "inputs", "first", "commands0", "commands1", "commands2", "commands3"];
    let mut function =
        Function::new(name, buffers.into_iter().chain(numbers.map(|it| (it, Kind::Scalar))));
    function.returns.extend([
        (-4, Meaning::Failed("a command or a count breaks the rules of the scratchpad".into())),
        (-5, Meaning::Failed("device memory has answered with an error".into())),
    ]);
    function
}
