//! The two built-in PEs for AES-256-GCM.

use crate::Refusal;
use crate::spec::Kind::{Input, Output, Scalar};
use crate::spec::{Buffer, Function, Kind, Meaning, PeSpec, Size};

const KEY_BYTES: usize = 32;
const TAG_BYTES: usize = 16;

pub(super) fn seal() -> PeSpec {
    let arguments = vec![
        ("ct", Output(whole_words("len"))),
        ("tag", Output(Buffer::new(Size::fixed(TAG_BYTES)))),
        ("pt", Input(whole_words("len").secret())),
        ("len", Scalar),
    ];
    PeSpec::new("aes256gcm_seal", 3011, vec![function("aes-256-gcm-seal", arguments)])
}

pub(super) fn open() -> PeSpec {
    let arguments = vec![
        ("pt", Output(whole_words("len").secret())),
        ("ct", Input(whole_words("len"))),
        ("len", Scalar),
        ("tag", Input(whole_words("taglen"))),
        ("taglen", Scalar),
    ];
    let mut function = function("aes-256-gcm-open", arguments);
    function.returns.push((-1, Meaning::Refused(Refusal::Tag)));
    PeSpec::new("aes256gcm_open", 3012, vec![function])
}

/// Describes a function with its own `arguments`, and then those that both directions take.
fn function(name: &str, mut arguments: Vec<(&'static str, Kind)>) -> Function {
    arguments.extend([
        ("aad", Input(whole_words("aadlen"))),
        ("aadlen", Scalar),
        ("iv", Input(whole_words("ivlen"))),
        ("ivlen", Scalar),
        ("key", Input(Buffer::new(Size::fixed(KEY_BYTES)).secret().key())),
    ]);
    let mut function = Function::new(name, arguments);
    function.returns.push((-4, Meaning::Failed("GCM does not allow one of the lengths".into())));
    function
}

/// Describes a buffer of as many bytes as the scalar `length` says, which the PE moves in words.
fn whole_words(length: &str) -> Buffer {
    Buffer { whole_words: true, ..Buffer::new(Size::of(length, 0)) }
}
