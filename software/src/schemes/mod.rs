//! One folder for each algorithm, and the table that lists them.
//!
//! A folder holds all that is particular to its algorithm: the model, the checks beyond the vectors,
//! the known mistakes and the baselines. It uses no other folder here, and the rest of pqcha reaches
//! it only through [`Algorithm`], and through its ring if that has lone blocks.

pub mod ml_dsa;
mod ml_kem;

use std::sync::LazyLock;

use pqcha_runtime::{Op, Scheme};

use crate::Algorithm;
use crate::algorithm::Ring;

/// The models of one folder: one for each parameter set and revision, the newest revision first.
type Models = Vec<Box<dyn Algorithm>>;

/// The table of algorithms. A new one is a row here.
const FOLDERS: [fn() -> Models; 2] = [ml_kem::models, ml_dsa::models];

/// The rings whose NTTs and products can be tested as lone blocks.
pub(crate) static RINGS: [&Ring; 2] = [&ml_kem::RING, &ml_dsa::RING];

/// A random string of 768 bytes or more has some 243 different bytes. A text has about 100 at most.
const LEAST_DIFFERENT_BYTES: usize = 200;

/// Lists the models of every parameter set in every revision.
pub fn all() -> impl Iterator<Item = &'static dyn Algorithm> {
    static ALL: LazyLock<Models> =
        LazyLock::new(|| FOLDERS.iter().flat_map(|models| models()).collect());
    ALL.iter().map(Box::as_ref)
}

/// Returns the model of `scheme`.
pub fn algorithm(scheme: Scheme) -> &'static dyn Algorithm {
    let found = all().find(|algorithm| algorithm.revision().scheme == Some(scheme));
    found.expect("every scheme of the runtime has a model")
}

/// Lists the models of all revisions of the parameter set of `scheme`, its own included.
pub fn revisions(scheme: Scheme) -> impl Iterator<Item = &'static dyn Algorithm> {
    let newest = algorithm(scheme).revision().newest;
    all().filter(move |algorithm| algorithm.revision().newest == newest)
}

/// Tells whether `bytes` could be the ciphertext or signature that `op` gives in some scheme, and
/// cannot be a key or a text.
pub fn resembles_output(op: Op, bytes: &[u8]) -> bool {
    let different_bytes = (0..=u8::MAX).filter(|value| bytes.contains(value)).count();
    let is_its_output = |&scheme: &Scheme| {
        scheme.has(op)
            && scheme.output_bytes() == bytes.len()
            && algorithm(scheme).resembles_output(bytes)
    };
    different_bytes >= LEAST_DIFFERENT_BYTES && Scheme::ALL.iter().any(is_its_output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scheme_has_a_model_with_its_shape_an_official_file_and_a_baseline() {
        for &scheme in Scheme::ALL {
            let model = algorithm(scheme);
            assert_eq!(model.shape(), scheme.shape());
            assert!(model.official_file().is_some(), "{scheme}");
            assert!(!model.baselines().is_empty(), "{scheme}");
        }
    }

    #[test]
    fn every_revision_makes_keys_of_the_sizes_in_its_shape() {
        for model in all() {
            let shape = model.shape();
            let keys = model.generate_keys(vec![7; shape.seed.bytes()].into()).unwrap();
            assert_eq!(keys.pk.len(), shape.public_key.bytes(), "{}", model.revision().name);
            assert_eq!(keys.sk.len(), shape.secret_key.bytes(), "{}", model.revision().name);
            assert!(model.is_key_pair(&keys.pk, &keys.sk), "{}", model.revision().name);
        }
    }
}
