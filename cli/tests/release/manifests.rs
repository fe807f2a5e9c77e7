//! Manifests and IP zips of the release. Each key of a manifest is seen at work on a core.

use serde_json::json;

use crate::lab::Lab;
use crate::shape::{assert_holds, exactly, figure};

const MANIFEST: &str = "manifest/core.toml";

fn every_key() -> Lab {
    Lab::with(&["manifest"])
}

/// The output `b` of a call that must succeed.
#[track_caller]
fn output_of(lab: &Lab, call: &str) -> String {
    let result = lab.json(&format!("core run manifest {call}"));
    result["outputs"]["b"].as_str().unwrap().to_owned()
}

#[test]
fn a_manifest_with_every_key_offers_all_its_functions() {
    let mut ran = every_key().run("core run manifest no_such_function").exits(2);
    for function in [
        "ml-kem-768.keygen",
        "ml-kem-768.encaps",
        "ml-kem-768.decaps",
        "ml-dsa-44.sign",
        "ml-dsa-44.verify",
        "dilithium2.sign",
        "dilithium2.verify",
        "sha3-256",
        "shake128",
        "aes-256-gcm-seal",
        "aes-256-gcm-open",
        "from_scratch",
    ] {
        ran = ran.says(function);
    }
}

/// The core runs at all only if `top`, `sources`, `protocol`, `return` and `[ports]` are obeyed.
#[test]
#[ignore = "needs Verilator"]
fn ties_headers_defines_parameters_and_presets_reach_the_core() {
    let lab = every_key();
    // The digits are the tie, the header's macro, the define, and the parameters 3, 8'h45 and "g".
    let expected = json!({"core": "every_key", "return": 0x1123_4567});
    assert_holds(&lab.json("core run manifest settings"), &expected);
    assert_eq!(lab.json("core run manifest settings --preset other")["return"], 0x1129_4567);
}

#[test]
#[ignore = "needs Verilator"]
fn poll_reads_ap_done_in_place_of_the_interrupt() {
    let lab = every_key();
    let cycles = || lab.json("core run manifest time a=01020304")["cycles"]["value"].as_u64();
    let polled = cycles().unwrap();
    lab.edit(MANIFEST, "poll = true", "poll = false");
    assert_eq!(cycles(), Some(68));
    assert!(polled > 68, "polling should count a few cycles too many, and counts {polled}");
}

#[test]
#[ignore = "needs Verilator"]
fn max_cycles_is_the_deadline() {
    let lab = every_key();
    lab.run("core run manifest slow").exits(3);
    lab.edit(MANIFEST, "max_cycles = 2000", "max_cycles = 4000");
    lab.run("core run manifest slow --once").exits(0);
}

#[test]
#[ignore = "needs Verilator"]
fn return_varies_lets_the_return_value_change_with_stalls() {
    let lab = every_key();
    lab.run("core run manifest time a=01020304").exits(0);
    lab.edit(MANIFEST, "return_varies = true", "");
    lab.run("core run manifest time a=01020304").exits(3);
}

#[test]
#[ignore = "needs Verilator"]
fn returns_says_what_each_return_value_means() {
    let lab = every_key();
    let call = "core run manifest move a=01020304 from=0";
    lab.run(&format!("{call} result=0")).exits(0);
    lab.run(&format!("{call} result=1")).exits(1);
    lab.run(&format!("{call} result=2")).exits(3).says("out of range");
}

#[test]
#[ignore = "needs Verilator"]
fn each_byte_order_is_obeyed() {
    let lab = every_key();
    // `a` has the order of the whole manifest, and `b` is little-endian.
    let call = "move a=0102030405060708 from=4 result=0";
    assert_eq!(output_of(&lab, call), "06050807");
    lab.edit(MANIFEST, "big16", "big64");
    assert_eq!(output_of(&lab, call), "04030201");
    lab.edit(MANIFEST, "big64", "big512");
    assert_eq!(output_of(&lab, "move a=0102030405060708 from=60 result=0"), "04030201");
    // Here `a` is reversed, and `b` is changed in place.
    assert_eq!(output_of(&lab, "change a=01020304 b=1112131415161718 to=4"), "1112131404030201");
}

#[test]
#[ignore = "needs Verilator"]
fn overread_room_and_scratch_say_what_else_the_core_may_touch() {
    let lab = every_key();
    let read = "core run manifest move a=01020304 result=0 --once";
    lab.run(&format!("{read} from=4")).exits(0);
    lab.run(&format!("{read} from=8")).exits(3);

    let write = "core run manifest change a=01020304 b=1112131415161718";
    lab.run(&format!("{write} to=8")).exits(0);
    lab.run(&format!("{write} to=12")).exits(3);

    assert_eq!(output_of(&lab, "from_scratch"), "00000000");
    lab.edit(MANIFEST, "bytes = 64 }", "bytes = 32 }");
    lab.run("core run manifest from_scratch").exits(3);
}

#[test]
#[ignore = "needs Verilator"]
fn a_word_port_carries_a_buffer_through_its_register() {
    assert_eq!(output_of(&every_key(), "invert a=01020304"), "fefdfcfb");
}

#[test]
#[ignore = "needs Verilator"]
fn the_releases_ml_kem_manifest_gives_its_batches_and_its_profile() {
    let lab = Lab::with(&["sweeps/mlkem_core.zip"]);
    let calls = "--scheme ml-kem-768 --op encaps --batch 64 --samples 64 --same-key";
    let bench = format!("bench --core mlkem_core --preset small {calls}");
    // Only with `count` and `same_key` is a batch one start that expands one key.
    let result = json!({
        "pe": "mlkem",
        "cycles": exactly(118_117.0 / 64.0, "simulated"),
        "no_software_equal": true,
        "profile": {
            "units": [{"name": "NTT", "cycles": exactly(1344, "simulated")}],
            "floors": [{"name": "Keccak", "cycles": figure("simulated")}],
        },
    });
    assert_holds(&lab.json(&bench), &json!({"results": [result]}));

    // Among the checks are keys that must be refused, which this core tells only through `statuses`.
    let kat = "kat --core mlkem_core --preset small --scheme ml-kem-512 --op encaps --limit 2";
    assert_holds(&lab.json(kat), &json!({"passed": 2, "checks": {"failed": 0, "skipped": 0}}));

    // The core takes the items of an array to be 64 bytes apart, so it fails with another `align`.
    let manifest = lab.sandbox.read("mlkem_core/core.toml");
    let realigned = manifest.replace(r#""count""#, r#"{ name = "count", align = 8 }"#);
    lab.sandbox.write("mlkem_core/core.toml", realigned);
    lab.run(&bench).exits(3);
}

#[test]
#[ignore = "needs Verilator"]
fn a_drafted_manifest_runs_once_its_blanks_are_filled() {
    let lab = Lab::with(&["drafted"]);
    let call = format!("core run drafted xrt_kernel ct={} sk={}", "11".repeat(32), "20".repeat(32));
    lab.run(&call).exits(2);

    let manifest = "drafted/core.toml";
    lab.edit(manifest, r#"input = "ss""#, r#"output = "ss""#);
    lab.sandbox.write(manifest, lab.sandbox.read(manifest).replace(r#""?""#, "32"));
    // The kernel gives ct ^ sk ^ its ROM, which is full of 0x0f.
    let expected = json!({"core": "xrt_kernel", "outputs": {"ss": "3e".repeat(32)}});
    assert_holds(&lab.json(&call), &expected);
}

#[test]
#[ignore = "needs Verilator"]
fn an_exported_zip_becomes_a_core_with_all_its_functions() {
    let lab = Lab::with(&["sha3.zip"]);
    lab.run("core init sha3.zip").exits(0);
    let manifest: toml::Table = lab.sandbox.read("core.toml").parse().unwrap();
    assert_holds(&json!(manifest), &json!({"name": "sha3", "id": 3001}));

    // NIST's example for "abc".
    let digest = "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532";
    let expected = json!({"outputs": {"out": digest}, "cycles": exactly(112, "simulated")});
    assert_holds(&lab.json("core run core.toml sha3-256 m=616263"), &expected);
    assert_eq!(lab.json("kat --core core.toml --limit 2 --vectors-only")["passed"], 6 * 2);
}
