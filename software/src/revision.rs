//! The revisions of the two schemes that the model knows.

use pqcha_runtime::{Family, Scheme};

/// A revision of Kyber or Dilithium. PEs exist for two; the others serve to name what a file or
/// a core really is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Revision {
    /// Dilithium 3.0, as first submitted to round 3.
    Dilithium30,
    /// Round-3 Kyber and Dilithium 3.1.
    Round3,
    /// The drafts of August 2023, with the matrix of round 3.
    Draft,
    /// The FIPS 203 draft as printed, whose matrix indices are swapped.
    DraftTransposed,
    /// FIPS 203 and FIPS 204.
    Final,
}

impl Revision {
    /// The revision of `scheme`.
    pub fn of(scheme: Scheme) -> Self {
        if scheme.is_fips() { Self::Final } else { Self::Round3 }
    }

    /// The revisions of `family`, those with PEs first.
    pub fn all(family: Family) -> [Self; 4] {
        match family {
            Family::Kem => [Self::Final, Self::Round3, Self::Draft, Self::DraftTransposed],
            Family::Dsa => [Self::Final, Self::Round3, Self::Draft, Self::Dilithium30],
        }
    }

    /// The scheme of this revision at the level of `like`, if PEs exist for it.
    pub fn scheme(self, like: Scheme) -> Option<Scheme> {
        let same_level =
            |scheme: &Scheme| (scheme.family(), scheme.level()) == (like.family(), like.level());
        Scheme::ALL.iter().copied().filter(same_level).find(|&scheme| Self::of(scheme) == self)
    }

    /// Words that fit after "this file is".
    pub fn name(self, family: Family) -> &'static str {
        match (self, family) {
            (Self::Dilithium30, _) => "Dilithium 3.0",
            (Self::Round3, Family::Kem) => "round 3 Kyber",
            (Self::Round3, Family::Dsa) => "round 3 Dilithium (3.1)",
            (Self::Draft, Family::Kem) => "the FIPS 203 draft",
            (Self::Draft, Family::Dsa) => "the FIPS 204 draft",
            (Self::DraftTransposed, _) => "the FIPS 203 draft with its transposed matrix",
            (Self::Final, Family::Kem) => "ML-KEM",
            (Self::Final, Family::Dsa) => "ML-DSA",
        }
    }

    /// Bytes of a secret key, and of a ciphertext or signature, at the level of `like`.
    pub fn sizes(self, like: Scheme) -> (usize, usize) {
        let sized = if self == Self::Dilithium30 || self == Self::Round3 {
            Self::Round3
        } else {
            Self::Final
        };
        let scheme = sized.scheme(like).unwrap_or(like);
        // The hash tr in the secret key of 3.0 has 48 bytes, not 32.
        let longer_tr =
            if self == Self::Dilithium30 && like.family() == Family::Dsa { 16 } else { 0 };
        (scheme.secret_key_bytes() + longer_tr, scheme.output_bytes())
    }
}
