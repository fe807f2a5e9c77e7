//! The three parameter sets, and the revisions of each.

use pqcha_runtime::Scheme;

use super::variant::Edition;
use crate::algorithm::Revision;
use crate::baselines::pqclean::pqclean_kem;
use crate::baselines::{Library, Timer, aws_lc};

/// One parameter set. The first four fields are those of FIPS 203, Table 2.
pub(super) struct Set {
    pub k: usize,
    pub eta1: usize,
    pub du: usize,
    pub dv: usize,
    /// The name in the first line of the official files. The code for FIPS 203 kept that of round 3.
    pub title: &'static str,
    pub standard: Published,
    pub round_3: Published,
}

/// A revision of a set for which PEs exist.
pub(super) struct Published {
    pub scheme: Scheme,
    /// The digest of the official file, from cloudflare/circl 33d33c75, `kem/kyber/kat_test.go`.
    pub sha256: &'static str,
    /// For each rare path of the matrix's sampler, the first numbered seed that takes it. The ignored
    /// test `search` in `checks/sampling.rs` finds them.
    pub rare_seeds: [u32; 6],
    pub baselines: &'static [(Library, Timer)],
}

pub(super) static SETS: [Set; 3] = [
    Set {
        k: 2,
        eta1: 3,
        du: 10,
        dv: 4,
        title: "Kyber512",
        standard: Published {
            scheme: Scheme::MlKem512,
            sha256: "a30184edee53b3b009356e1e31d7f9e93ce82550e3c622d7192e387b0cc84f2e",
            rare_seeds: [498, 8, 72, 21493, 4637, 220],
            baselines: &[
                (Library::PqClean, pqclean_kem!(pqcrypto_mlkem::mlkem512)),
                (Library::AwsLc, |op, run| aws_lc::time_kem(&aws_lc_rs::kem::ML_KEM_512, op, run)),
            ],
        },
        round_3: Published {
            scheme: Scheme::Kyber512,
            sha256: "e9c2bd37133fcb40772f81559f14b1f58dccd1c816701be9ba6214d43baf4547",
            rare_seeds: [1603, 83, 130, 6582, 3042, 291],
            baselines: &[(Library::PqClean, pqclean_kem!(pqcrypto_kyber::kyber512))],
        },
    },
    Set {
        k: 3,
        eta1: 2,
        du: 10,
        dv: 4,
        title: "Kyber768",
        standard: Published {
            scheme: Scheme::MlKem768,
            sha256: "729367b590637f4a93c68d5e4a4d2e2b4454842a52c9eec503e3a0d24cb66471",
            rare_seeds: [144, 39, 83, 1938, 1245, 62],
            baselines: &[
                (Library::PqClean, pqclean_kem!(pqcrypto_mlkem::mlkem768)),
                (Library::AwsLc, |op, run| aws_lc::time_kem(&aws_lc_rs::kem::ML_KEM_768, op, run)),
            ],
        },
        round_3: Published {
            scheme: Scheme::Kyber768,
            sha256: "a1e122cad3c24bc51622e4c242d8b8acbcd3f618fee4220400605ca8f9ea02c2",
            rare_seeds: [1321, 0, 20, 1093, 1874, 291],
            baselines: &[(Library::PqClean, pqclean_kem!(pqcrypto_kyber::kyber768))],
        },
    },
    Set {
        k: 4,
        eta1: 2,
        du: 11,
        dv: 5,
        title: "Kyber1024",
        standard: Published {
            scheme: Scheme::MlKem1024,
            sha256: "3fba7327d0320cb6134badf2a1bcb963a5b3c0026c7dece8f00d6a6155e47b33",
            rare_seeds: [0, 42, 42, 1316, 541, 0],
            baselines: &[
                (Library::PqClean, pqclean_kem!(pqcrypto_mlkem::mlkem1024)),
                (Library::AwsLc, |op, run| aws_lc::time_kem(&aws_lc_rs::kem::ML_KEM_1024, op, run)),
            ],
        },
        round_3: Published {
            scheme: Scheme::Kyber1024,
            sha256: "89248f2f33f7f4f7051729111f3049c409a933ec904aedadf035f30fa5646cd5",
            rare_seeds: [663, 0, 10, 1093, 1874, 116],
            baselines: &[(Library::PqClean, pqclean_kem!(pqcrypto_kyber::kyber1024))],
        },
    },
];

impl Set {
    pub fn published(&self, edition: Edition) -> Option<&Published> {
        match edition {
            Edition::Final => Some(&self.standard),
            Edition::Round3 => Some(&self.round_3),
            Edition::Draft | Edition::DraftTransposed | Edition::Nineties => None,
        }
    }

    /// Describes the set in `edition`. The drafts have the shape of the standard, and Kyber-90s that
    /// of round 3.
    pub fn revision(&self, edition: Edition) -> Revision {
        let newest = self.standard.scheme;
        let scheme = self.published(edition).map(|published| published.scheme);
        let shaped_like = match edition {
            Edition::Round3 | Edition::Nineties => self.round_3.scheme,
            Edition::Final | Edition::Draft | Edition::DraftTransposed => newest,
        };
        Revision { name: edition.name(), newest, scheme, shape: *shaped_like.shape() }
    }
}
