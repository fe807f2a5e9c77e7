//! Tells a ciphertext or a signature from other bytes, without its key.

use pqcha_runtime::{Family, Scheme};

use crate::dsa::Dsa;
use crate::{Revision, bits};

const KEM_MODULUS: u32 = 3329;

/// Whether `bytes` could be a ciphertext of some KEM, and cannot be a key or a text.
///
/// Its length alone does not tell: an ML-KEM-1024 public key has that of its ciphertext.
pub fn resembles_ciphertext(bytes: &[u8]) -> bool {
    let has_its_length = schemes(Family::Kem).any(|scheme| scheme.output_bytes() == bytes.len());
    // Every key begins with a polynomial of 12-bit coefficients below q. The bytes of a ciphertext
    // do so with a chance of (3329 / 4096)^256, which is below 2^-76.
    let begins_like_a_key =
        || bits::unpack(&bytes[..384], 12).flatten().all(|coefficient| coefficient < KEM_MODULUS);
    has_its_length && looks_random(bytes) && !begins_like_a_key()
}

/// Whether `bytes` could be a signature of some scheme: it ends in well-formed hints.
pub fn resembles_signature(bytes: &[u8]) -> bool {
    let has_hints = |scheme: Scheme| {
        let parameters = Dsa::new(scheme.level(), Revision::of(scheme));
        scheme.output_bytes() == bytes.len() && parameters.ends_in_hints(bytes)
    };
    schemes(Family::Dsa).any(has_hints) && looks_random(bytes)
}

fn schemes(family: Family) -> impl Iterator<Item = Scheme> {
    Scheme::ALL.iter().copied().filter(move |scheme| scheme.family() == family)
}

/// The shortest ciphertext has some 243 different bytes, give or take 3. A text has about 100 at most.
fn looks_random(bytes: &[u8]) -> bool {
    (0..=u8::MAX).filter(|value| bytes.contains(value)).count() >= 200
}
