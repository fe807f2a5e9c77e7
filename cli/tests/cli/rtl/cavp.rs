//! Files of hash functions, on the model. The digests are the examples that NIST publishes for FIPS 202.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const SHA3: &str = "#  \"SHA3-256 ShortMsg\" information\r\n\r\n[L = 256]\r\n\r\nLen = 0\r\nMsg = 00\r\n\
    MD = a7ffc6f8bf1ed76651c14756a061d662f580ff4de43b49fa82d80a4b80f8434a\r\n\r\nLen = 24\r\nMsg = 616263\r\n\
    MD = 3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532\r\n";

const SHAKE: &str = "[Outputlen = 64]\n\nLen = 0\nMsg = 00\nOutput = 46b9dd2b0ba88d13\n";

/// Runs the vector file `text` on the reference model.
fn run(text: &str) -> Ran {
    Sandbox::new().kat(text, "--device software --json")
}

#[test]
fn the_function_is_known_by_the_content() {
    let result = run(&format!("{}{SHAKE}", SHA3.replace("SHA3-256", "SHA3-512"))).exits(0).json();
    assert_eq!(result["suites"][0]["scheme"], "sha3-256");
    assert_eq!(result["suites"][0]["passed"], 2);
    assert_eq!(result["suites"][1]["scheme"], "shake256");
    assert_eq!(result["suites"][1]["passed"], 1);
}

#[test]
fn a_wrong_digest_is_blamed_on_the_file() {
    let ran = run(&SHA3.replace("a7ffc6", "a7ffc7")).exits(1);
    let failure = &ran.json()["failures"][0];
    assert_eq!(ran.counts(), [1, 1, 0]);
    assert_eq!(
        json!([failure["line"], failure["field"], failure["offset"], failure["blame"]]),
        json!([5, "MD", 2, "file"])
    );
}

#[test]
fn a_damaged_file_names_its_line() {
    run(&SHA3[..SHA3.len() - 6])
        .exits(2)
        .says("file.rsp:11: `md` of record 1 has 30 bytes")
        .says("cut short");
    run(&SHA3.replace("616263", "6162")).exits(2).says("file.rsp:10:").says("`Len` is 24 bits");
    run(&SHAKE.replace("8d13", "")).exits(2).says("file.rsp:5:");
    run("[L = 20]\nLen = 0\nMsg = 00\nMD = da39a3ee5e6b4b0d3255bfef95601890afd80709\n")
        .exits(2)
        .says("no records of SHA-3");
}

#[test]
fn what_cannot_run_is_said() {
    assert_eq!(
        run(&SHA3.replace("Len = 24", "Len = 23")).exits(0).says("whole number of bytes").counts(),
        [1, 0, 1]
    );
    Sandbox::new().kat(SHA3, "").exits(2).says("no PE for sha3-256").says("--device rtl");
}

/// The values are from Python's hashlib.
#[test]
fn a_monte_carlo_record_is_a_chain_of_a_thousand_calls() {
    let sha3 = "Seed = 000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n\
        COUNT = 0\nMD = 31e7e4baf824fe7f6337913f5442f33accf166a182500fd7e254e9b9e8244a04\n\
        COUNT = 1\nMD = 64f2d4eef3e4e907c789b58ba62f6ac414cbfefe0a7ec991c01aeb09feb8f348\n";
    let shake = "[Minimum Output Length (bits) = 128]\n[Maximum Output Length (bits) = 192]\n\
        Msg = 00000000000000000000000000000000\n\
        COUNT = 0\nOutputlen = 160\nOutput = 518fcf3a8730f7be6d8d2660620c800d3b6d514a\n\
        COUNT = 1\nOutputlen = 152\nOutput = 51b86dccc03fc5db57b502f20d720b413916b9\n";
    assert_eq!([sha3, shake].map(|text| run(text).exits(0).counts()), [[2, 0, 0]; 2]);
}
