//! AWS-LC's AES-256-GCM.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::error::Unspecified;

use super::BaselineError;

/// AES-256-GCM under one key, whose round keys have been computed.
pub struct Cipher(LessSafeKey);

fn refused(_: Unspecified) -> BaselineError {
    BaselineError("AWS-LC's AES-256-GCM has refused its input".into())
}

impl Cipher {
    /// Expands `key`, which has 32 bytes.
    pub fn new(key: &[u8]) -> Result<Self, BaselineError> {
        UnboundKey::new(&AES_256_GCM, key).map(|key| Self(LessSafeKey::new(key))).map_err(refused)
    }

    /// Names the code that AWS-LC runs on this machine.
    pub fn code() -> &'static str {
        #[cfg(target_arch = "x86_64")]
        if std::arch::is_x86_feature_detected!("aes") {
            return "AES-NI";
        }
        "without AES-NI"
    }

    /// Encrypts `text` in place, and appends the tag.
    pub fn seal(&self, iv: &[u8], aad: &[u8], text: &mut Vec<u8>) -> Result<(), BaselineError> {
        let nonce = Nonce::try_assume_unique_for_key(iv).map_err(refused)?;
        self.0.seal_in_place_append_tag(nonce, Aad::from(aad), text).map_err(refused)
    }

    /// Checks the tag at the end of `text`, removes it, and decrypts the rest in place.
    pub fn open(&self, iv: &[u8], aad: &[u8], text: &mut Vec<u8>) -> Result<(), BaselineError> {
        let nonce = Nonce::try_assume_unique_for_key(iv).map_err(refused)?;
        let bytes = self.0.open_in_place(nonce, Aad::from(aad), text).map_err(refused)?.len();
        text.truncate(bytes);
        Ok(())
    }
}
