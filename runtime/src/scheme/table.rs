//! The table of parameter sets. A new one is a row here, and a model in `pqcha-software`.

use super::op::Family;
use super::parts::Parts;
use super::shape::Shape;

/// Hands every row to the macro `$declare`. A row is the variant of `Scheme`, the constant for the
/// typed calls with its type, and the shape.
macro_rules! with_all_rows {
    ($declare:ident) => {
        $declare! {
            Kyber512, KYBER_512: KemScheme = kyber("kyber512", "kyber2", 2020, RANK_2);
            Kyber768, KYBER_768: KemScheme = kyber("kyber768", "kyber3", 2030, RANK_3);
            Kyber1024, KYBER_1024: KemScheme = kyber("kyber1024", "kyber4", 2040, RANK_4);
            Dilithium2, DILITHIUM_2: DsaScheme = dilithium("dilithium2", 1020, CATEGORY_2);
            Dilithium3, DILITHIUM_3: DsaScheme = dilithium("dilithium3", 1030, CATEGORY_3);
            Dilithium5, DILITHIUM_5: DsaScheme = dilithium("dilithium5", 1050, CATEGORY_5);
            MlKem512, ML_KEM_512: KemScheme = ml_kem("ml-kem-512", "mlkem512", 2120, RANK_2);
            MlKem768, ML_KEM_768: KemScheme = ml_kem("ml-kem-768", "mlkem768", 2130, RANK_3);
            MlKem1024, ML_KEM_1024: KemScheme = ml_kem("ml-kem-1024", "mlkem1024", 2140, RANK_4);
            MlDsa44, ML_DSA_44: DsaScheme = ml_dsa("ml-dsa-44", "mldsa44", 1120, CATEGORY_2);
            MlDsa65, ML_DSA_65: DsaScheme = ml_dsa("ml-dsa-65", "mldsa65", 1130, CATEGORY_3);
            MlDsa87, ML_DSA_87: DsaScheme = ml_dsa("ml-dsa-87", "mldsa87", 1150, CATEGORY_5);
        }
    };
}

pub(crate) use with_all_rows;

/// The parameters of FIPS 203, Table 2, that decide sizes.
#[derive(Clone, Copy)]
pub(super) struct KemSizes {
    k: usize,
    du: usize,
    dv: usize,
    security_bits: usize,
}

pub(super) const RANK_2: KemSizes = KemSizes { k: 2, du: 10, dv: 4, security_bits: 128 };
pub(super) const RANK_3: KemSizes = KemSizes { k: 3, du: 10, dv: 4, security_bits: 192 };
pub(super) const RANK_4: KemSizes = KemSizes { k: 4, du: 11, dv: 5, security_bits: 256 };

pub(super) const fn ml_kem(
    name: &'static str,
    pe_name: &'static str,
    pe_id_base: u32,
    KemSizes { k, du, dv, security_bits }: KemSizes,
) -> Shape {
    Shape {
        name,
        algorithm: "ML-KEM",
        family: Family::Kem,
        is_fips: true,
        security_bits,
        pe_name,
        pe_id_base,
        public_key: Parts::NONE.vector("t", k, 12).string("rho", 32),
        secret_key: Parts::NONE
            .vector("s", k, 12)
            .vector("t", k, 12)
            .string("rho", 32)
            .string("H(pk)", 32)
            .as_field("h")
            .string("z", 32),
        output: Parts::NONE.vector("u", k, du).polynomial("v", dv),
        shared_secret_bytes: 32,
        seed: Parts::NONE.string("d", 32).string("z", 32),
        seed_draws: &[64],
        coin_draws: &[32],
        has_implicit_rejection: true,
        key_checks: Some("FIPS 203 key checks"),
        has_contexts: false,
        is_hedged: false,
    }
}

/// Round 3 draws d and z separately, and checks no key.
pub(super) const fn kyber(
    name: &'static str,
    pe_name: &'static str,
    pe_id_base: u32,
    sizes: KemSizes,
) -> Shape {
    Shape {
        algorithm: "Kyber",
        is_fips: false,
        seed_draws: &[32, 32],
        key_checks: None,
        ..ml_kem(name, pe_name, pe_id_base, sizes)
    }
}

/// The parameters of FIPS 204, Table 1, that decide sizes.
#[derive(Clone, Copy)]
pub(super) struct DsaSizes {
    k: usize,
    l: usize,
    /// The bits of a coefficient of s1 or s2.
    eta_bits: usize,
    /// The bits of a coefficient of z.
    z_bits: usize,
    omega: usize,
    lambda: usize,
}

pub(super) const CATEGORY_2: DsaSizes =
    DsaSizes { k: 4, l: 4, eta_bits: 3, z_bits: 18, omega: 80, lambda: 128 };
pub(super) const CATEGORY_3: DsaSizes =
    DsaSizes { k: 6, l: 5, eta_bits: 4, z_bits: 20, omega: 55, lambda: 192 };
pub(super) const CATEGORY_5: DsaSizes =
    DsaSizes { k: 8, l: 7, eta_bits: 3, z_bits: 20, omega: 75, lambda: 256 };

impl DsaSizes {
    const fn secret_key(self, tr_bytes: usize) -> Parts {
        Parts::NONE
            .string("rho", 32)
            .string("K", 32)
            .string("tr", tr_bytes)
            .vector("s1", self.l, self.eta_bits)
            .vector("s2", self.k, self.eta_bits)
            .vector("t0", self.k, 13)
    }

    const fn signature(self, c_tilde_bytes: usize) -> Parts {
        Parts::NONE
            .string("c_tilde", c_tilde_bytes)
            .as_field("c")
            .vector("z", self.l, self.z_bits)
            .string("the hints", self.omega)
            .as_field("h")
            .string("the counts of the hints", self.k)
            .as_field("h")
    }
}

pub(super) const fn ml_dsa(
    name: &'static str,
    pe_name: &'static str,
    pe_id_base: u32,
    sizes: DsaSizes,
) -> Shape {
    Shape {
        name,
        algorithm: "ML-DSA",
        family: Family::Dsa,
        is_fips: true,
        security_bits: sizes.lambda,
        pe_name,
        pe_id_base,
        public_key: Parts::NONE.string("rho", 32).vector("t1", sizes.k, 10),
        secret_key: sizes.secret_key(64),
        output: sizes.signature(sizes.lambda / 4),
        shared_secret_bytes: 0,
        seed: Parts::NONE.string("xi", 32),
        seed_draws: &[32],
        coin_draws: &[32],
        has_implicit_rejection: false,
        key_checks: None,
        has_contexts: true,
        is_hedged: true,
    }
}

/// Dilithium 3.1 has shorter hashes, and signs the bare message. Its randomised signing takes the
/// masks' seed of 64 bytes directly.
pub(super) const fn dilithium(name: &'static str, pe_id_base: u32, sizes: DsaSizes) -> Shape {
    Shape {
        algorithm: "Dilithium",
        is_fips: false,
        secret_key: sizes.secret_key(32),
        output: sizes.signature(32),
        coin_draws: &[64],
        has_contexts: false,
        is_hedged: false,
        ..ml_dsa(name, name, pe_id_base, sizes)
    }
}
