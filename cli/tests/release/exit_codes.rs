//! The exit codes of docs/kat.md, docs/calls.md and docs/cards.md. Those of a sweep are in `sweep.rs`.

use std::io::Write;
use std::process::Stdio;

use crate::lab::{Lab, interrupt};
use crate::sandbox::{edited, flipped};

/// A folder with `good.rsp`, and with `wrong.rsp`, whose one record has a wrong ciphertext.
fn lab() -> Lab {
    let lab = Lab::with(&["keys"]);
    let vectors = lab.sandbox.generate("kyber512 --count 1");
    lab.sandbox.write("wrong.rsp", edited(&vectors, 0, "ct", |ct| flipped(ct, 28)));
    lab.sandbox.write("good.rsp", vectors);
    lab
}

#[test]
fn a_pass_exits_0() {
    let lab = lab();
    lab.run("kat good.rsp").exits(0);
    lab.run("status").exits(0);
}

#[test]
fn a_disagreement_exits_1() {
    let lab = lab();
    lab.run("kat wrong.rsp --vectors-only").exits(1);
    // The ML-KEM PE gives other answers than Kyber's.
    lab.run("bench --scheme kyber512 --op encaps --samples 2 --map kyber2_enc=2122").exits(1);
}

#[test]
fn an_invalid_signature_or_a_refused_key_exits_1() {
    let lab = lab();
    let without_context = "--pk keys/dsa-pk.raw --signature keys/signature.raw";
    lab.run(&format!("verify ml-dsa-44 keys/message {without_context}")).exits(1);
    lab.sandbox.write("unreduced.pk", [0xff; 800]);
    lab.run("encaps ml-kem-512 --pk unreduced.pk --ct ct").exits(1);
}

#[test]
fn each_damage_to_the_hybrid_workload_exits_1() {
    let lab = Lab::new();
    lab.sandbox.write("three-chunks", vec![7; 150_000]);
    for damage in ["flip", "swap", "cut"] {
        let options = format!("--input three-chunks --samples 1 --damage {damage}");
        lab.run(&format!("bench --workload hybrid {options}")).exits(1);
    }
}

#[test]
fn bad_usage_or_a_bad_file_exits_2() {
    let lab = lab();
    lab.sandbox.write("cut.rsp", &lab.sandbox.read("good.rsp")[..500]);
    for arguments in [
        "no-such-command",
        "kat --scheme no-such-scheme",
        "kat missing.rsp",
        "kat cut.rsp",
        "kat --core missing.toml",
        "report good.rsp",
        "decaps ml-kem-768 --sk keys/kem-sk.raw --ct keys/ct.raw",
    ] {
        assert_eq!(lab.run(arguments).code, 2, "{arguments}");
    }
}

#[test]
fn a_missing_device_pe_or_tool_exits_3() {
    let lab = lab();
    for arguments in [
        "kat good.rsp --device tapasco",
        "kat good.rsp --map kyber2_enc=77",
        "bench --device tapasco",
        "status --device tapasco",
        "decaps ml-kem-512 --sk keys/kem-sk.raw --ct keys/ct.raw --device tapasco",
        "hls kyber2_dec --tool bambu",
        "hls kyber2_dec --tool vitis",
    ] {
        assert_eq!(lab.run(arguments).code, 3, "{arguments}");
    }
}

#[test]
fn the_highest_code_wins() {
    lab().run("kat wrong.rsp missing.rsp --vectors-only").exits(2);
}

#[test]
fn an_interrupted_run_exits_130() {
    let lab = Lab::new();
    let vectors = lab.sandbox.generate("kyber512");
    let mut command = lab.command("kat - --json");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();

    // The file is larger than a pipe, so the run has begun once it is written. The pipe stays open, so
    // the run cannot end by itself.
    let mut input = child.stdin.take().unwrap();
    input.write_all(vectors.as_bytes()).unwrap();
    interrupt(&child);

    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["interrupted"], true);
}

#[test]
fn exec_exits_as_its_program_does() {
    let lab = Lab::new();
    lab.sandbox.write("fails.sh", "exit 42");
    lab.run("exec -- sh fails.sh").exits(42);
    lab.sandbox.write("is-killed.sh", "kill -TERM $$");
    lab.run("exec -- sh is-killed.sh").exits(128 + 15);
}
