//! The twelve parameter sets and the five operations, as values.

use std::fmt;
use std::str::FromStr;

/// Key encapsulation or signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// Kyber and ML-KEM.
    Kem,
    /// Dilithium and ML-DSA.
    Dsa,
}

impl Family {
    /// The family's NIST calls, in the order of use.
    pub const fn ops(self) -> [Op; 3] {
        match self {
            Self::Kem => [Op::Keygen, Op::Encaps, Op::Decaps],
            Self::Dsa => [Op::Keygen, Op::Sign, Op::Verify],
        }
    }

    /// Random bytes that key generation takes: d || z, or the seed xi.
    pub const fn seed_bytes(self) -> usize {
        match self {
            Self::Kem => 64,
            Self::Dsa => 32,
        }
    }
}

struct Row {
    name: &'static str,
    family: Family,
    fips: bool,
    level: u8,
    sizes: [usize; 3],
}

macro_rules! schemes {
    ($($variant:ident $name:literal $family:ident $fips:literal $level:literal $sizes:expr;)*) => {
        /// A parameter set of one revision. Its name parses in any case, with or without `-` and `_`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Scheme {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Scheme {
            /// Every scheme.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            const fn row(self) -> Row {
                match self {
                    $(Self::$variant => Row {
                        name: $name, family: Family::$family, fips: $fips, level: $level, sizes: $sizes,
                    },)*
                }
            }
        }
    };
}

// Sizes of pk, sk and the ciphertext or signature: FIPS 203 Table 3, FIPS 204 Table 2, round 3.
schemes! {
    Kyber512   "kyber512"    Kem false 2 [800, 1632, 768];
    Kyber768   "kyber768"    Kem false 3 [1184, 2400, 1088];
    Kyber1024  "kyber1024"   Kem false 4 [1568, 3168, 1568];
    Dilithium2 "dilithium2"  Dsa false 2 [1312, 2528, 2420];
    Dilithium3 "dilithium3"  Dsa false 3 [1952, 4000, 3293];
    Dilithium5 "dilithium5"  Dsa false 5 [2592, 4864, 4595];
    MlKem512   "ml-kem-512"  Kem true  2 [800, 1632, 768];
    MlKem768   "ml-kem-768"  Kem true  3 [1184, 2400, 1088];
    MlKem1024  "ml-kem-1024" Kem true  4 [1568, 3168, 1568];
    MlDsa44    "ml-dsa-44"   Dsa true  2 [1312, 2560, 2420];
    MlDsa65    "ml-dsa-65"   Dsa true  3 [1952, 4032, 3309];
    MlDsa87    "ml-dsa-87"   Dsa true  5 [2592, 4896, 4627];
}

impl Scheme {
    /// Every operation of every scheme, in the order of [`ALL`](Self::ALL).
    pub fn calls() -> impl Iterator<Item = (Self, Op)> {
        Self::ALL.iter().flat_map(|&scheme| scheme.family().ops().map(|op| (scheme, op)))
    }

    /// The name on the command line and in JSON.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// Key encapsulation or signature.
    pub const fn family(self) -> Family {
        self.row().family
    }

    /// True for FIPS 203 and 204, false for round 3.
    pub const fn is_fips(self) -> bool {
        self.row().fips
    }

    /// The digit in the PE's id: the rank k of a KEM (2, 3, 4), the category of a signature (2, 3, 5).
    pub const fn level(self) -> u8 {
        self.row().level
    }

    /// Bytes of a public key.
    pub const fn public_key_bytes(self) -> usize {
        self.row().sizes[0]
    }

    /// Bytes of a secret key.
    pub const fn secret_key_bytes(self) -> usize {
        self.row().sizes[1]
    }

    /// Bytes of a ciphertext, or of a signature without its message.
    pub const fn output_bytes(self) -> usize {
        self.row().sizes[2]
    }
}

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

    /// The name on the command line, in JSON and in a [`spec::Function`](crate::spec::Function).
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

/// A text that names no [`Scheme`] or no [`Op`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{given:?} is not one of {known}")]
pub struct UnknownName {
    given: String,
    known: String,
}

fn find<T: Copy>(text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T, UnknownName> {
    let fold = |text: &str| text.trim().replace(['-', '_'], "").to_ascii_lowercase();
    let wanted = fold(text);
    all.iter().copied().find(|&item| fold(name(item)) == wanted).ok_or_else(|| UnknownName {
        given: text.to_owned(),
        known: all.iter().map(|&item| name(item)).collect::<Vec<_>>().join(", "),
    })
}

macro_rules! named {
    ($($type:ty),*) => {$(
        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(text: &str) -> Result<Self, UnknownName> {
                find(text, Self::ALL, Self::name)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    )*};
}

named!(Scheme, Op);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_dashes_and_underscores() {
        for name in ["ML-KEM-768", "mlkem768", "Ml_Kem_768"] {
            assert_eq!(name.parse(), Ok(Scheme::MlKem768));
        }
        assert_eq!("Kyber-512".parse(), Ok(Scheme::Kyber512));
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let error = "open".parse::<Op>().unwrap_err().to_string();
        assert_eq!(error, "\"open\" is not one of keygen, encaps, decaps, sign, verify");
    }
}
