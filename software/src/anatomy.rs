//! Where each part of a key, ciphertext or signature lies.

use pqcha_runtime::{Family, Scheme};

use crate::dsa::Dsa;
use crate::kem::Kem;
use crate::{Part, Revision};

/// The parts of the field `pk`, `sk`, `ct` or `sm` (up to its message), in order. Others have none.
pub fn anatomy(scheme: Scheme, field: &str) -> Vec<Part> {
    let (level, revision) = (scheme.level(), Revision::of(scheme));
    match scheme.family() {
        Family::Kem => Kem::new(level, revision).parts(field).0,
        Family::Dsa => Dsa::new(level, revision).parts(field).0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_add_up_to_the_sizes_in_the_standards() {
        for &scheme in Scheme::ALL {
            let output = if scheme.family() == Family::Kem { "ct" } else { "sm" };
            let ends =
                ["pk", "sk", output].map(|field| anatomy(scheme, field).last().unwrap().bytes.end);
            assert_eq!(
                ends,
                [scheme.public_key_bytes(), scheme.secret_key_bytes(), scheme.output_bytes()]
            );
        }
    }
}
