//! The last step of a sweep, on the virtual card behind libtapasco's double.

use serde_json::json;

use super::lab::{Lab, Toolflow};
use crate::json::{column, string};
use crate::libraries::{DOUBLE, with_library};
use crate::sandbox::Ran;

/// Makes a lab whose sweep tests its designs for the VC709 on the card.
fn lab(compositions: &str) -> Lab {
    let text = format!(
        "platforms = ['vc709', 'AU280']\ncompositions = {compositions}\nclocks = [100, 300]\n\
         [card]\nplatform = 'vc709'\nsamples = 5\n"
    );
    Lab::with(&Toolflow::double(), &text)
}

/// Runs the sweep on a virtual card that holds `pes`, whichever bitstream is loaded.
fn sweep(lab: &Lab, pes: &str, options: &str) -> Ran {
    let arguments = format!("exec {pes} -- PQCHA sweep s.toml {options}");
    Ran::from(lab.set_up(&mut with_library(&lab.sandbox, &DOUBLE, &arguments)))
}

#[test]
fn each_bitstream_that_closes_is_loaded_checked_and_timed() {
    let lab = lab("['kyber2_enc']");
    lab.sweep("--no-card").exits(1);
    assert!(lab.take_calls_of("load").is_empty());

    let result = sweep(&lab, "--pe kyber2_enc:1", "--json").exits(1).json();
    assert_eq!(column(&result, "/card/status"), json!(["ok", null, null, null]));
    assert_eq!(lab.take_calls_of("load"), ["load kyber2_enc_1 at 100 MHz"]);
    let card = &result["points"][0]["card"];
    assert!(card["passed"].as_u64() >= Some(100), "{card}");
    assert!(card["failed"] == 0, "{card}");
    assert_eq!(card["times"][0]["wait_ns"]["source"], "emulated");
    lab.sweep("--collect").exits(1).says("kyber512 encaps");
}

#[test]
fn a_load_that_fails_silently_is_never_a_pass() {
    let lab = lab("['kyber2_enc']");
    lab.set_rules("load *: no-cable");
    sweep(&lab, "--pe kyber2_enc:1", "").exits(3).says("not loaded: programming failed");
    lab.set_rules("");
    sweep(&lab, "--pe kyber2_enc:2", "--retry").exits(3).says("holds another design");
    sweep(&lab, "--pe kyber2_enc:1", "--retry").exits(1);
}

#[test]
fn wrong_answers_on_the_card_are_a_result() {
    let lab = lab("['kyber2_enc']");
    let result = sweep(&lab, "--pe mlkem512_enc:1@2022", "--json").exits(1).json();
    let card = &result["points"][0]["card"];
    assert_eq!(card["status"], "wrong");
    assert_eq!(card["times"], json!([]));
    assert!(string(&card["cause"]).contains("first `ct` of encaps"), "{card}");
}

#[test]
fn an_rtl_core_is_tested_on_the_card_through_its_manifest() {
    // The virtual card has no RTL, so one of its kernels takes the core's id, and gives wrong answers.
    let lab = lab("['mlkem_small']");
    lab.sweep("--dry-run").exits(0).says("'--core=../mlkem_small.toml' > kat-mlkem_small.json");
    let result = sweep(&lab, "--pe mlkem512_enc:1@3002", "--json").json();
    let card = &result["points"][0]["card"];
    assert!(card["status"] != "ok", "{card}");
    assert!(string(&card["files"][0]).ends_with("kat-mlkem_small.json"), "{card}");
    let tested = lab.sandbox.read(&format!("s.sweep/{}", string(&card["files"][0])));
    assert!(tested.contains("official ml-kem-768"), "{tested}");
}

#[test]
#[ignore = "needs Verilator"]
fn with_verilator_the_times_of_a_kernel_outlast_the_test_of_a_core_beside_it() {
    let lab = lab("[['kyber2_enc', 'sha3']]");
    let result = sweep(&lab, "--pe kyber2_enc:1 --core sha3 --instances 1", "--json").json();
    let card = &result["points"][0]["card"];
    assert_eq!(card["status"], "ok", "{card}");
    assert_eq!(card["times"][0]["op"], "encaps", "{card}");
}
