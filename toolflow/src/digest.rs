//! Short names for contents.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// Twelve hex digits of the SHA-256 of `content` as JSON. Folders are named by it, so a change here
/// makes every sweep start again.
pub(crate) fn digest(content: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(serde_json::json!(content).to_string())[..6])
}

/// The SHA-256 of `bytes`, in hex.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
