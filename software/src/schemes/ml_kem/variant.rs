//! What a model of this folder computes: a text of the algorithm, perhaps with a known slip in it.

use super::hashes::Hashes;
use crate::algorithm::Units;

/// Which text of the algorithm a model follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edition {
    /// FIPS 203.
    Final,
    /// Kyber 3.02.
    Round3,
    /// The draft of August 2023, with the matrix of round 3.
    Draft,
    /// That draft as it was printed, with the indices of the matrix swapped.
    DraftTransposed,
    /// Kyber 3.02 with SHA-2 and AES.
    Nineties,
}

impl Edition {
    pub const ALL: [Self; 5] =
        [Self::Final, Self::Round3, Self::Draft, Self::DraftTransposed, Self::Nineties];

    pub fn name(self) -> &'static str {
        match self {
            Self::Final => "ML-KEM",
            Self::Round3 => "round 3 Kyber",
            Self::Draft => "the FIPS 203 draft",
            Self::DraftTransposed => "the FIPS 203 draft with its transposed matrix",
            Self::Nineties => "Kyber-90s",
        }
    }
}

/// A mistake inside the algorithm, which implementations are known to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slip {
    TransposedMatrix,
    RankBeforeSeed,
}

impl Slip {
    pub const ALL: [Self; 2] = [Self::TransposedMatrix, Self::RankBeforeSeed];

    /// Describes it in words that fit after "in this PE,".
    pub fn description(self) -> &'static str {
        match self {
            Self::TransposedMatrix => {
                "the matrix is transposed: entry (i, j) must be sampled from rho, j and i in that \
                 order, and encryption alone uses the transpose"
            }
            Self::RankBeforeSeed => "G hashes k before d, where FIPS 203 has d and then k",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Variant {
    pub edition: Edition,
    pub slip: Option<Slip>,
}

impl Variant {
    /// Tells whether it has the transform of round 3, with its hashed coins and without key checks.
    pub fn is_round_3(self) -> bool {
        matches!(self.edition, Edition::Round3 | Edition::Nineties)
    }

    /// Tells whether the indices of the matrix are swapped.
    pub fn is_transposed(self) -> bool {
        self.edition == Edition::DraftTransposed || self.slip == Some(Slip::TransposedMatrix)
    }

    /// Returns its hash functions, which leave to `units` what those take.
    pub fn hashes(self, units: &dyn Units) -> Hashes<'_> {
        if self.edition == Edition::Nineties { Hashes::Nineties } else { Hashes::Keccak(units) }
    }
}
