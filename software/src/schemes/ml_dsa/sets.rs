//! The three parameter sets, and the four revisions of each.

use aws_lc_rs::signature;
use pqcha_runtime::Scheme;

use crate::baselines::pqclean::pqclean_dsa;
use crate::baselines::{Library, Timer, aws_lc};

/// The modulus.
pub(super) const Q: u32 = 8_380_417;

/// The bits that are dropped from t.
pub(super) const D: usize = 13;

/// Which text of the algorithm a model follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edition {
    /// FIPS 204.
    Final,
    /// Dilithium 3.1.
    Round3,
    /// The draft of August 2023.
    Draft,
    /// Dilithium 3.0, as it was first submitted to round 3.
    Dilithium30,
}

impl Edition {
    pub const ALL: [Self; 4] = [Self::Final, Self::Round3, Self::Draft, Self::Dilithium30];

    pub fn name(self) -> &'static str {
        match self {
            Self::Final => "ML-DSA",
            Self::Round3 => "round 3 Dilithium (3.1)",
            Self::Draft => "the FIPS 204 draft",
            Self::Dilithium30 => "Dilithium 3.0",
        }
    }
}

/// One parameter set. The first eight fields are those of FIPS 204, Table 1.
pub(super) struct Set {
    pub k: usize,
    pub l: usize,
    pub eta: u32,
    pub tau: usize,
    pub gamma1: u32,
    pub gamma2: u32,
    pub omega: usize,
    pub lambda: usize,
    /// The name in the first line of the official files. The code for FIPS 204 kept that of round 3.
    pub title: &'static str,
    pub standard: Published,
    pub round_3: Published,
}

/// A revision of a set for which PEs exist. The ignored tests `search` in `checks/` find its numbers.
pub(super) struct Published {
    pub scheme: Scheme,
    /// The digest of the official file, from cloudflare/circl 33d33c75, `sign/dilithium/kat_test.go`.
    pub sha256: &'static str,
    /// For each rare path of key generation, the first numbered seed that takes it.
    pub rare_seeds: [u32; 10],
    /// For each rare path of signing, the first number that takes it as a message, under the key of
    /// the first of those seeds.
    pub rare_messages: [u32; 16],
    pub baselines: &'static [(Library, Timer)],
}

pub(super) static SETS: [Set; 3] = [
    Set {
        k: 4,
        l: 4,
        eta: 2,
        tau: 39,
        gamma1: 1 << 17,
        gamma2: (Q - 1) / 88,
        omega: 80,
        lambda: 128,
        title: "Dilithium2",
        standard: Published {
            scheme: Scheme::MlDsa44,
            sha256: "14f92c48abc0d63ea263cce3c83183c8360c6ede7cbd5b65bd7c6f31e38f0ea5",
            rare_seeds: [433, 1183, 74, 130, 2869, 122, 106, 980, 10102, 9200],
            rare_messages: [
                12240, 351, 859, 169, 58, 278, 10, 226, 334, 85, 251, 777, 301, 252, 145, 9377,
            ],
            baselines: &[
                (Library::PqClean, pqclean_dsa!(pqcrypto_mldsa::mldsa44)),
                (Library::AwsLc, |op, run| {
                    aws_lc::time_dsa(&signature::ML_DSA_44_SIGNING, op, run)
                }),
            ],
        },
        round_3: Published {
            scheme: Scheme::Dilithium2,
            sha256: "38ed991c5ca11e39ab23945ca37af89e059d16c5474bf8ba96b15cb4e948af2a",
            rare_seeds: [1118, 297, 54, 443, 3755, 748, 41, 8332, 1079, 7826],
            rare_messages: [7007, 78, 95, 24, 132, 79, 143, 57, 134, 72, 0, 300, 498, 8, 62, 1730],
            baselines: &[(Library::PqClean, pqclean_dsa!(pqcrypto_dilithium::dilithium2))],
        },
    },
    Set {
        k: 6,
        l: 5,
        eta: 4,
        tau: 49,
        gamma1: 1 << 19,
        gamma2: (Q - 1) / 32,
        omega: 55,
        lambda: 192,
        title: "Dilithium3",
        standard: Published {
            scheme: Scheme::MlDsa65,
            sha256: "595a8eff6988159c94eb5398294458c5d27d21c994fb64cadbee339173abcf63",
            rare_seeds: [10063, 1564, 153, 99, 1836, 966, 66, 9513, 9513, 12125],
            rare_messages: [
                15770, 742, 265, 426, 328, 409, 5, 40, 86, 475, 3, 340, 38, 1500, 1787, 157,
            ],
            baselines: &[
                (Library::PqClean, pqclean_dsa!(pqcrypto_mldsa::mldsa65)),
                (Library::AwsLc, |op, run| {
                    aws_lc::time_dsa(&signature::ML_DSA_65_SIGNING, op, run)
                }),
            ],
        },
        round_3: Published {
            scheme: Scheme::Dilithium3,
            sha256: "8196b32212753f525346201ffec1c7a0a852596fa0b57bd4e2746231dab44d55",
            rare_seeds: [14857, 384, 54, 91, 1361, 593, 6, 1057, 2918, 11320],
            rare_messages: [
                13703, 241, 172, 78, 976, 66, 181, 158, 201, 22, 469, 249, 949, 214, 290, 14780,
            ],
            baselines: &[(Library::PqClean, pqclean_dsa!(pqcrypto_dilithium::dilithium3))],
        },
    },
    Set {
        k: 8,
        l: 7,
        eta: 2,
        tau: 60,
        gamma1: 1 << 19,
        gamma2: (Q - 1) / 32,
        omega: 75,
        lambda: 256,
        title: "Dilithium5",
        standard: Published {
            scheme: Scheme::MlDsa87,
            sha256: "35e2ce3d88b3311517bf8d41aa2cd24aa0fbda2bb8052ca8af4ad8d7c7344074",
            rare_seeds: [443, 451, 73, 5, 52, 4355, 4, 4177, 15273, 2941],
            rare_messages: [
                6370, 998, 744, 314, 2136, 213, 354, 193, 111, 107, 458, 134, 917, 303, 39, 5510,
            ],
            baselines: &[
                (Library::PqClean, pqclean_dsa!(pqcrypto_mldsa::mldsa87)),
                (Library::AwsLc, |op, run| {
                    aws_lc::time_dsa(&signature::ML_DSA_87_SIGNING, op, run)
                }),
            ],
        },
        round_3: Published {
            scheme: Scheme::Dilithium5,
            sha256: "7ded97a6e6c809b43b54c248171d7504fa6a0cab651bf288bb00034782667481",
            rare_seeds: [840, 167, 42, 19, 1213, 593, 6, 6564, 7860, 14222],
            rare_messages: [
                5834, 1674, 769, 0, 3128, 927, 491, 483, 181, 1223, 541, 62, 394, 24, 189, 24598,
            ],
            baselines: &[(Library::PqClean, pqclean_dsa!(pqcrypto_dilithium::dilithium5))],
        },
    },
];

impl Set {
    pub fn published(&self, edition: Edition) -> Option<&Published> {
        match edition {
            Edition::Final => Some(&self.standard),
            Edition::Round3 => Some(&self.round_3),
            Edition::Draft | Edition::Dilithium30 => None,
        }
    }
}
