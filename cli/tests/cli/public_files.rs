//! Published vector files, from the folder that `PQCHA_VECTORS` names. `docs/testing.md` lists them.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::{Ran, Sandbox};

fn public(path: &str) -> PathBuf {
    fs::canonicalize(std::env::var_os("PQCHA_VECTORS").expect("PQCHA_VECTORS is set"))
        .unwrap()
        .join(path)
}

fn files(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(public(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn every_record_of_nists_harness_passes() {
    for (folder, records) in [("round3", 600), ("fips-rsp/nist-harness", 450)] {
        let ran =
            Ran::from(Sandbox::new().command("kat --vectors-only --json").args(files(folder)));
        assert_eq!(ran.exits(0).counts(), [records, 0, 0]);
    }
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn generated_files_equal_the_published_ones() {
    for (arguments, file) in [
        ("kyber1024", "round3/PQCkemKAT_3168.rsp"),
        ("dilithium3", "round3/PQCsignKAT_Dilithium3.rsp"),
        ("ml-kem-512", "fips-rsp/nist-harness/ML-KEM-512.rsp"),
        ("ml-dsa-44 --hedged", "fips-rsp/nist-harness/ML-DSA-44-hedged.rsp"),
        ("ml-dsa-87 --count 10", "fips-rsp/nist-harness/ML-DSA-87-deterministic.rsp"),
    ] {
        assert!(
            Sandbox::new().generate(arguments) == fs::read_to_string(public(file)).unwrap(),
            "{file}"
        );
    }
}
