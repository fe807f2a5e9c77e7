//! The files that the single calls write, and how a later call knows them.

use std::path::Path;

use pqcha_runtime::Op;
use pqcha_software::schemes::resembles_output;
use pqcha_system::{OutputKind, Privacy, Recognition, first_bytes};

pub const PUBLIC_KEY: OutputKind =
    OutputKind { name: "key", privacy: Privacy::Public, recognition: Recognition::Never };

pub const SECRET_KEY: OutputKind =
    OutputKind { name: "key", privacy: Privacy::Secret, recognition: Recognition::Never };

/// A seed or a symmetric key has 32 random bytes too.
pub const SHARED_SECRET: OutputKind = OutputKind {
    name: "shared secret",
    privacy: Privacy::Secret,
    recognition: Recognition::ByLedger,
};

pub const CIPHERTEXT: OutputKind = OutputKind {
    name: "ciphertext",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| resembles_output(Op::Encaps, &value_in(path))),
};

pub const SIGNATURE: OutputKind = OutputKind {
    name: "signature",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| resembles_output(Op::Sign, &value_in(path))),
};

/// Above the longest signature as a line of hex.
const LONGEST_FILE: u64 = 1 << 16;

/// The bytes that the file stands for, in either format.
fn value_in(path: &Path) -> Vec<u8> {
    let content = first_bytes(path, LONGEST_FILE);
    hex::decode(content.trim_ascii_end()).unwrap_or(content)
}
