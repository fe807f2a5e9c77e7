//! What is asked for by name and never runs does not pass, in any command or output.

use serde_json::json;

use crate::json::array;
use crate::sandbox::Sandbox;
use crate::xml;

/// Returns a sandbox with NIST files of a KEM and of a signature scheme, and one record of GCM whose
/// key no PE takes.
fn with_vectors() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("kem.rsp", sandbox.generate("kyber512 --count 3"));
    sandbox.write("dsa.rsp", sandbox.generate("ml-dsa-44 --count 1"));
    let key = "00".repeat(16);
    let iv = "00".repeat(12);
    let tag = "00".repeat(16);
    sandbox
        .write("aes128.rsp", format!("Key = {key}\nIV = {iv}\nPT =\nAAD =\nCT =\nTag = {tag}\n"));
    sandbox
}

#[test]
fn what_is_named_and_never_runs_exits_2_and_is_an_error_in_junit_and_json() {
    let sandbox = with_vectors();
    for (arguments, name) in [
        ("kem.rsp --scheme kyber512,kyber768", "kyber768"),
        ("kem.rsp --op encaps,sign", "sign"),
        ("kem.rsp --scheme kyber512 --function sha3-256", "sha3-256"),
        ("kem.rsp aes128.rsp --scheme kyber512 --function aes-256-gcm-seal", "aes-256-gcm-seal"),
        ("--scheme kyber512,ml-dsa-44 --op encaps --limit 1", "ml-dsa-44"),
        ("--scheme kyber512 --op keygen,decaps --record checks:0", "kyber512 decaps"),
        (". --scheme kyber512,ml-dsa-44 --record 2", "ml-dsa-44"),
        ("kem.rsp --scheme kyber512,kyber768 --random 2", "kyber768"),
        ("kem.rsp --device software --random 2", "random cases"),
    ] {
        let message = format!("asked for, but not tested: {name}");
        let ran = sandbox.run(&format!("kat {arguments} --json --junit report.xml")).exits(2);
        let result = ran.json();
        assert_eq!(result["verdict"], "bad-input");
        assert_eq!(array(&result["untested"]).len(), 1, "{arguments}");
        assert_eq!(result["errors"][0]["message"], json!(message));
        assert!(ran.err.contains(&message), "{}", ran.err);

        let junit = sandbox.read("report.xml");
        let report = xml::parse(&junit);
        let error = xml::first(&report, "error");
        assert!(error.attribute("message").unwrap().ends_with(&message), "{junit}");
    }
}

#[test]
fn schemes_of_both_families_need_only_their_own_operations() {
    let arguments = "kat kem.rsp dsa.rsp --scheme kyber512,ml-dsa-44 --op encaps,sign --strict";
    let result = with_vectors().run(&format!("{arguments} --json")).exits(0).json();
    assert_eq!(result["verdict"], "passed");
    assert_eq!(result["untested"], json!([]));
}

#[test]
fn a_skip_is_named_in_the_last_line_and_fails_a_strict_run() {
    let sandbox = with_vectors();
    let ran = sandbox.run("kat kem.rsp aes128.rsp").exits(0);
    assert!(ran.out.ends_with("1 skipped; not checked: AES keys of other sizes\n"), "{}", ran.out);
    let ran = sandbox.run("kat kem.rsp aes128.rsp --strict --json --junit report.xml").exits(2);
    assert_eq!(ran.json()["errors"][0]["message"], "not everything ran (skipped calls: 1)");
    assert!(sandbox.read("report.xml").contains("<error message=\"--strict: "));
}

#[test]
fn a_report_does_not_call_an_incomplete_test_passed() {
    let sandbox = with_vectors();
    let mut result = sandbox.run("kat kem.rsp --scheme kyber512,kyber768 --json").exits(2).json();
    let assert_not_passed = |result: &serde_json::Value, cause: &str| {
        sandbox.write("kat.json", result.to_string());
        sandbox.run("report kat.json").exits(0).says("the test did not pass").says(cause);
    };
    assert_not_passed(&result, "not tested: kyber768");

    // An older result lacks the optional keys, and has only a note on what was not tested.
    for key in ["verdict", "untested", "not_checked", "strict"] {
        result.as_object_mut().unwrap().remove(key);
    }
    result["errors"] = json!([]);
    result["notes"] = json!(["asked for, but not tested: kyber768"]);
    assert_not_passed(&result, "not tested: kyber768");

    assert_not_passed(&sandbox.run("kat aes128.rsp --json").exits(2).json(), "nothing was tested");
}

#[test]
fn bench_refuses_to_leave_out_a_scheme_or_an_operation() {
    let sandbox = Sandbox::new();
    for (arguments, name) in [
        ("--scheme kyber512,ml-dsa-44 --op encaps", "ml-dsa-44"),
        ("--scheme kyber512 --op encaps,sign", "sign"),
    ] {
        let message = format!("asked for, but cannot be measured: {name}\n");
        sandbox.run(&format!("bench {arguments} --samples 1")).exits(2).says(&message);
    }
}

#[test]
fn hedged_without_a_request_file_says_that_it_changed_nothing() {
    with_vectors()
        .run("kat dsa.rsp --hedged --vectors-only")
        .exits(0)
        .says("--hedged changed nothing");
}
