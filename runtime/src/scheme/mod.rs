//! The parameter sets and their operations, as values.
//!
//! All that the runtime knows of a parameter set is its [`Shape`], which is one row of `table.rs`.
//! This folder uses nothing else of the crate.

mod name;
mod op;
mod parts;
mod shape;
pub(crate) mod table;

pub use name::{UnknownName, fold_name};
pub use op::{Family, Op};
pub use parts::{Field, Part, Parts};
pub use shape::Shape;

/// Declares [`Scheme`] from the rows of the table.
macro_rules! declare_schemes {
    ($($variant:ident, $constant:ident: $sized:ident = $shape:expr;)*) => {
        /// A parameter set of one revision. Its name parses in any case, with or without `-` and `_`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Scheme {
            $(
                #[doc = concat!("The parameter set of [`", stringify!($constant), "`](crate::", stringify!($constant), ").")]
                $variant,
            )*
        }

        impl Scheme {
            /// Every scheme.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Returns the sizes, the randomness and the interface of this parameter set.
            pub const fn shape(self) -> &'static Shape {
                use table::*;
                match self {
                    $(Self::$variant => const { &$shape },)*
                }
            }
        }
    };
}

table::with_all_rows!(declare_schemes);

impl Scheme {
    /// Lists every operation of every scheme, in the order of [`ALL`](Self::ALL).
    pub fn calls() -> impl Iterator<Item = (Self, Op)> {
        Self::ALL.iter().flat_map(|&scheme| scheme.ops().map(|op| (scheme, op)))
    }

    /// Returns the name on the command line and in JSON, such as `ml-kem-768`.
    pub const fn name(self) -> &'static str {
        self.shape().name
    }

    /// Returns the scheme's NIST calls, in the order of use.
    pub const fn ops(self) -> [Op; 3] {
        self.family().ops()
    }

    /// Tells whether `op` is one of the scheme's NIST calls.
    pub fn has(self, op: Op) -> bool {
        self.shape().has(op)
    }

    /// Tells whether it encapsulates keys or signs.
    pub const fn family(self) -> Family {
        self.shape().family
    }

    /// Returns true for FIPS 203 and 204, and false for round 3.
    pub const fn is_fips(self) -> bool {
        self.shape().is_fips
    }

    /// Returns the digit in its PEs' ids: the rank k of a KEM (2, 3, 4), or the category of a
    /// signature scheme (2, 3, 5).
    pub const fn level(self) -> u8 {
        (self.shape().pe_id_base / 10 % 10) as u8
    }

    /// Returns the bytes of a public key.
    pub const fn public_key_bytes(self) -> usize {
        self.shape().public_key.bytes()
    }

    /// Returns the bytes of a secret key.
    pub const fn secret_key_bytes(self) -> usize {
        self.shape().secret_key.bytes()
    }

    /// Returns the bytes of a ciphertext, or of a signature without its message.
    pub const fn output_bytes(self) -> usize {
        self.shape().output.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes are those of FIPS 203, Table 3, of FIPS 204, Table 2, and of the round-3 packages.
    #[test]
    fn the_parts_add_up_to_the_published_sizes() {
        let published = [
            ("kyber512", [800, 1632, 768]),
            ("kyber768", [1184, 2400, 1088]),
            ("kyber1024", [1568, 3168, 1568]),
            ("dilithium2", [1312, 2528, 2420]),
            ("dilithium3", [1952, 4000, 3293]),
            ("dilithium5", [2592, 4864, 4595]),
            ("ml-kem-512", [800, 1632, 768]),
            ("ml-kem-768", [1184, 2400, 1088]),
            ("ml-kem-1024", [1568, 3168, 1568]),
            ("ml-dsa-44", [1312, 2560, 2420]),
            ("ml-dsa-65", [1952, 4032, 3309]),
            ("ml-dsa-87", [2592, 4896, 4627]),
        ];
        let sizes = |scheme: &Scheme| {
            let bytes =
                [scheme.public_key_bytes(), scheme.secret_key_bytes(), scheme.output_bytes()];
            (scheme.name(), bytes)
        };
        assert_eq!(Scheme::ALL.iter().map(sizes).collect::<Vec<_>>(), published);
    }

    #[test]
    fn the_draws_of_key_generation_fill_its_seed() {
        for scheme in Scheme::ALL {
            let shape = scheme.shape();
            assert_eq!(shape.seed_draws.iter().sum::<usize>(), shape.seed.bytes(), "{scheme}");
        }
    }

    #[test]
    fn a_vector_has_a_part_for_each_polynomial() {
        let parts = Scheme::MlKem512.shape().parts_of("pk");
        let found: Vec<_> = parts.iter().map(|part| (&*part.name, part.bytes.clone())).collect();
        assert_eq!(found, [("t[0]", 0..384), ("t[1]", 384..768), ("rho", 768..800)]);
    }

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
