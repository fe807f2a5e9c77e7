//! The five calls of NIST's interface, and the two families that they fall into.

/// One NIST call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Op {
    /// `crypto_kem_keypair` or `crypto_sign_keypair`.
    Keygen,
    /// `crypto_kem_enc`.
    Encaps,
    /// `crypto_kem_dec`.
    Decaps,
    /// `crypto_sign`.
    Sign,
    /// `crypto_sign_open`.
    Verify,
}

impl Op {
    /// Every operation.
    pub const ALL: &[Self] = &[Self::Keygen, Self::Encaps, Self::Decaps, Self::Sign, Self::Verify];

    /// Returns the name on the command line, in JSON and in a [`Function`](crate::spec::Function).
    pub const fn name(self) -> &'static str {
        match self {
            Self::Keygen => "keygen",
            Self::Encaps => "encaps",
            Self::Decaps => "decaps",
            Self::Sign => "sign",
            Self::Verify => "verify",
        }
    }
}

/// Key encapsulation or signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Key encapsulation mechanisms, such as ML-KEM.
    Kem,
    /// Signature schemes, such as ML-DSA.
    Dsa,
}

impl Family {
    /// Returns the family's NIST calls, in the order of use.
    pub const fn ops(self) -> [Op; 3] {
        match self {
            Self::Kem => [Op::Keygen, Op::Encaps, Op::Decaps],
            Self::Dsa => [Op::Keygen, Op::Sign, Op::Verify],
        }
    }

    /// Returns the random bytes that key generation takes in FIPS 203 (d || z) or FIPS 204 (xi).
    /// [`Shape::seed`](crate::Shape::seed) tells them for any scheme.
    pub const fn seed_bytes(self) -> usize {
        match self {
            Self::Kem => 64,
            Self::Dsa => 32,
        }
    }
}
