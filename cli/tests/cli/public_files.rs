//! Published vector files, from the folder that `PQCHA_VECTORS` names. `CONTRIBUTING.md` lists them.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::{Ran, Sandbox};

/// Returns the full path of a file or folder among the published ones.
fn public(path: &str) -> PathBuf {
    let folder = std::env::var_os("PQCHA_VECTORS").expect("PQCHA_VECTORS is set");
    fs::canonicalize(folder).unwrap().join(path)
}

/// Lists the published files in `folder`.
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
        let published = fs::read_to_string(public(file)).unwrap();
        assert!(Sandbox::new().generate(arguments) == published, "{file}");
    }
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn every_case_of_the_other_dialects_passes_and_none_is_skipped() {
    for (folder, records) in [
        ("acvp/2024-08", 105 + 60 + 45),
        ("acvp/ML-KEM-keyGen-FIPS203", 2 * 75),
        ("acvp/ML-KEM-encapDecap-FIPS203", 2 * 165),
        ("acvp/ML-DSA-keyGen-FIPS204", 75),
        ("acvp/ML-DSA-sigGen-FIPS204", 360),
        ("acvp/ML-DSA-sigVer-FIPS204", 180),
        ("fips-rsp/pqc-kat", 3 * 10 + 18 * 5),
        ("fips-rsp/botan", 75 + 6 * 25),
        ("fips-rsp/itzmeanjan", 10),
    ] {
        let ran =
            Ran::from(Sandbox::new().command("kat --vectors-only --json").arg(public(folder)));
        assert_eq!(ran.exits(0).counts(), [records, 0, 0], "{folder}");
    }
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn the_response_to_each_prompt_is_nists_expected_results() {
    for set in ["ML-KEM-keyGen-FIPS203", "ML-KEM-encapDecap-FIPS203", "ML-DSA-sigGen-FIPS204"] {
        let folder = public("acvp").join(set);
        let response =
            Ran::from(Sandbox::new().command("kat --vectors-only").arg(folder.join("prompt.json")))
                .exits(0);
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("expectedResults.json")).unwrap())
                .unwrap();
        assert!(response.json() == expected, "{set}");
    }
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn the_answers_to_each_text_file_are_the_file_itself() {
    let sandbox = Sandbox::new();
    let folders = ["fips-rsp/pqc-kat", "fips-rsp/botan", "fips-rsp/itzmeanjan"];
    for file in folders.into_iter().flat_map(files) {
        let answers = Ran::from(sandbox.command("kat --vectors-only -o -").arg(&file)).exits(0).out;
        let published = fs::read_to_string(&file).unwrap();
        assert!(answers.trim_end() == published.trim_end(), "{}", file.display());
    }
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn each_look_alike_is_named() {
    let kat = |arguments, file| {
        Ran::from(Sandbox::new().command(arguments).arg(public("fips-rsp/lookalike").join(file)))
    };
    kat("kat", "fips203-ipd_kyber768.rsp").exits(2).says("this file is the FIPS 203 draft");
    kat("kat", "fips204-ipd_PQCsignKAT_Dilithium2.rsp")
        .exits(2)
        .says("this file is the FIPS 204 draft");
    kat("kat", "dilithium-3.0_PQCsignKAT_2544.rsp").exits(2).says("this file is Dilithium 3.0");
    kat("kat --scheme ml-kem-768", "fips203-ipd_kyber768.rsp")
        .exits(1)
        .says("this file is the FIPS 203 draft");
    let randomised = "dilithium-3.1-randomized_Dilithium2.rsp";
    kat("kat", randomised)
        .exits(2)
        .says("(NIST harness, randomised)")
        .says("0 passed, 0 failed, 10 skipped");
    kat("kat --device software", randomised).exits(0).says("10 passed");
    kat("kat --op keygen,verify", randomised).exits(0).says("10 passed");
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn every_gcm_case_passes_with_its_forgeries() {
    let files =
        ["gcmEncryptExtIV256.rsp", "gcmDecrypt256.rsp"].map(|name| public("symmetric").join(name));
    let ran = Ran::from(Sandbox::new().command("kat --json").args(files));
    assert_eq!(ran.exits(0).counts(), [1750, 0, 0]);
}

#[test]
#[ignore = "needs the public vector files: set PQCHA_VECTORS"]
fn no_public_file_gets_a_note_on_its_record_numbers() {
    let dialects = ["fips-rsp/nist-harness", "fips-rsp/pqc-kat", "fips-rsp/botan"];
    let folders = ["acvp", "round3", "symmetric"].into_iter().chain(dialects).map(public);
    let sandbox = Sandbox::new();
    let ran = Ran::from(sandbox.command("kat --device software --limit 1").args(folders)).exits(0);
    assert!(!ran.out.contains("record numbers"), "{}", ran.out);
}
