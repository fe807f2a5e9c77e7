//! The kinds of file that the single calls write, and which earlier files each may replace.

use std::path::Path;

use pqcha_runtime::Op;
use pqcha_software::schemes::resembles_output;
use pqcha_system::{OutputKind, Privacy, Recognition, first_bytes};

pub const PUBLIC_KEY: OutputKind =
    OutputKind { name: "key", privacy: Privacy::Public, recognition: Recognition::Never };

pub const SECRET_KEY: OutputKind =
    OutputKind { name: "key", privacy: Privacy::Secret, recognition: Recognition::Never };

/// Only the ledger can recognise a shared secret, since a seed or a symmetric key looks the same.
pub const SHARED_SECRET: OutputKind = OutputKind {
    name: "shared secret",
    privacy: Privacy::Secret,
    recognition: Recognition::ByLedger,
};

pub const CIPHERTEXT: OutputKind = OutputKind {
    name: "ciphertext",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| resembles_output(Op::Encaps, &read_value(path))),
};

pub const SIGNATURE: OutputKind = OutputKind {
    name: "signature",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| resembles_output(Op::Sign, &read_value(path))),
};

/// How much of a file is read. It is more than the longest signature as a line of hex.
const MOST_BYTES_READ: u64 = 1 << 16;

/// Returns the bytes that the file stands for, whether it is raw or hex.
fn read_value(path: &Path) -> Vec<u8> {
    let content = first_bytes(path, MOST_BYTES_READ);
    hex::decode(content.trim_ascii_end()).unwrap_or(content)
}
