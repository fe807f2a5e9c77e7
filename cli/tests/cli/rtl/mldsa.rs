//! Our ML-DSA core. The answers are the official ones, or the reference model's.

use std::collections::BTreeSet;

use serde_json::Value;
use sha2::{Digest, Sha512};

use super::workspace::{
    acvp_counts, bench_results, passes_whole, pattern, turn_assertions_on, workspace,
};
use crate::json::{array, figure};
use crate::sandbox::{Ran, Sandbox};

const FAST: &str = "--core mldsa --preset fast";
const SMALL: &str = "--core mldsa --preset small";

/// The sizes of ML-DSA-44 (FIPS 204, Table 2), and the bytes of its secret key that stand before t0.
const SIGNATURE_BYTES: usize = 2420;
const BEFORE_T0: usize = 128 + 8 * 96;

/// The distance between two signed values of mu in a batch.
const SIGNED_STRIDE: usize = (SIGNATURE_BYTES + 64).next_multiple_of(64);

#[test]
#[ignore = "needs Verilator"]
fn both_presets_pass_records_of_every_set_also_under_stalls_and_break_no_assertion() {
    let sandbox = workspace();
    turn_assertions_on(&sandbox, "rtl/mldsa/core.toml");
    for core in ["--core rtl/mldsa --preset fast", "--core rtl/mldsa --preset small"] {
        for more in ["", "--batch 3 --stalls 3 --power-up random"] {
            let kat = format!("kat {core} --limit 3 --vectors-only --json {more}");
            passes_whole(sandbox.run(&kat), 18);
        }
        let batch = "--scheme ml-dsa-44 --op sign --op verify --same-key --batch 20 --samples 20";
        assert_eq!(bench_results(&sandbox, &format!("{core} {batch} --stalls 4")).len(), 2);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn both_presets_pass_the_checks() {
    let sandbox = workspace();
    passes_whole(sandbox.run(&format!("kat {FAST} --scheme ml-dsa-65 --limit 1 --json")), 1);
    passes_whole(sandbox.run(&format!("kat {SMALL} --scheme dilithium2 --limit 1 --json")), 1);
}

#[test]
#[ignore = "needs Verilator"]
fn other_parameters_pass_too_and_break_no_assertion() {
    let sandbox = workspace();
    turn_assertions_on(&sandbox, "rtl/mldsa/core.toml");
    let core =
        "--core rtl/mldsa --parameter Lanes=2 --parameter MatrixSamplers=3 --parameter Attempts=3";
    let kat = format!("kat {core} --scheme ml-dsa-87 --limit 2 --stalls 1 --json");
    passes_whole(sandbox.run(&kat), 2);

    for (parameter, rule) in [
        ("Lanes=3", "Lanes is 1, 2 or 4"),
        ("Lanes=1", "at most 2 if Lanes is 1"),
        ("DataWidth=64", "128 if Lanes is 4"),
    ] {
        sandbox
            .run(&format!("kat --core mldsa --limit 1 --parameter {parameter}"))
            .exits(2)
            .says(rule);
    }
}

#[test]
#[ignore = "needs Verilator and PQCHA_VECTORS"]
fn fast_passes_the_public_files_of_acvp() {
    let sets = ["ML-DSA-keyGen-FIPS204", "ML-DSA-sigGen-FIPS204", "ML-DSA-sigVer-FIPS204"];
    let run = |options: &str| acvp_counts(&sets, &format!("--scheme ml-dsa-44 {options}"));
    assert_eq!(run(FAST), run("--device software"));
}

fn mean_cycles(result: &Value) -> f64 {
    result["cycles"]["mean"].as_f64().unwrap()
}

/// The limits are those that the presets were built to, for ML-DSA-65. The long batch also lets attempts at different
/// signatures follow each other in every way.
#[test]
#[ignore = "needs Verilator"]
fn both_presets_keep_their_cycles() {
    let sandbox = workspace();
    for (arguments, limits) in [
        (format!("{FAST} --samples 40"), &[2400.0, 10_500.0, 2400.0][..]),
        (
            format!("{FAST} --op sign --op verify --same-key --batch 64 --samples 128"),
            &[7000.0, 1200.0],
        ),
        (format!("{SMALL} --op sign --samples 40"), &[45_000.0]),
    ] {
        let results = bench_results(&sandbox, &format!("--scheme ml-dsa-65 {arguments}"));
        assert_eq!(results.len(), limits.len());
        for (result, limit) in results.iter().zip(limits) {
            assert!(mean_cycles(result) <= *limit, "{arguments}: {}", result["cycles"]);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_profile_counts_the_work_of_the_standard_and_only_one_signature_is_written() {
    let arguments = format!("{FAST} --scheme ml-dsa-65 --op sign --op verify --samples 10");
    let results = bench_results(&workspace(), &arguments);
    let busy = |result: &Value, name: &str| {
        let units = array(&result["profile"]["units"]);
        figure(&units.iter().find(|unit| unit["name"] == name).unwrap()["cycles"])
    };
    // A verification has 12 transforms and 6 inverses, of 64 groups each, and 36 products of 16 quads.
    let arithmetic = ["NTT", "inverse NTT", "products"].map(|unit| busy(&results[1], unit));
    assert_eq!(arithmetic, [768.0, 384.0, 576.0]);

    // However many attempts fail, 3,309 + 59 bytes are 211 beats, and the status is one.
    assert_eq!(busy(&results[0], "writing"), 212.0);
}

/// Returns a workspace with an ML-DSA-44 key pair in `pk` and `sk`.
fn with_keys() -> Sandbox {
    let sandbox = workspace();
    let keygen = format!("core run mldsa ml-dsa-44.keygen coins={} --once --json", "07".repeat(32));
    let keys = sandbox.run(&keygen).exits(0);
    sandbox.write("pk", keys.output("pk"));
    sandbox.write("sk", keys.output("sk"));
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn a_message_that_is_longer_than_every_queue_streams_through() {
    let sandbox = with_keys();
    sandbox.write("message", pattern(70_001));
    let sign = "sign ml-dsa-44 --sk sk message --context odd --deterministic";
    sandbox.run(&format!("{sign} --device software --signature expected")).exits(0);
    for (index, core) in [FAST, SMALL].into_iter().enumerate() {
        sandbox.run(&format!("{sign} {core} --stalls 2 --signature signature{index}")).exits(0);
        assert!(sandbox.bytes(&format!("signature{index}")) == sandbox.bytes("expected"));
        let verify = "verify ml-dsa-44 --pk pk message --context odd";
        sandbox.run(&format!("{verify} --signature expected {core} --stalls 3")).exits(0);
    }
}

/// Returns a workspace whose core has two more functions: `raw` has every register open, and `three` signs
/// three values of mu.
fn with_raw_function() -> Sandbox {
    let sandbox = with_keys();
    let raw = r#"[function.raw]
0x20 = { inout = "out", bytes = 2484 }
0x30 = { input = "key", bytes = 2560 }
0x40 = { input = "data", bytes = 2484 }
0x50 = { input = "rnd", bytes = 32 }
0x60 = { input = "prefix", bytes = 32 }
0x70 = "length"
0x80 = "prefixlen"
0x90 = "mode"
0xa0 = "operation"
0xb0 = 1
0xc0 = { inout = "status", bytes = 4 }

[function.three]
0x20 = { inout = "out", bytes = 7488 }
0x30 = { input = "keys", bytes = 7680 }
0x40 = { input = "m", bytes = 192 }
0x50 = { input = "rnd", bytes = 192 }
0x70 = 64
0x90 = 1
0xa0 = 0x41
0xb0 = 3
0xc0 = { inout = "statuses", bytes = 12 }
0xd0 = "same"
[presets]"#;
    sandbox.edit("rtl/mldsa/core.toml", "[presets]", raw);
    sandbox.write("ones", vec![0xff; SIGNATURE_BYTES + 64]);
    sandbox.write("rnd", [0; 32]);
    sandbox
}

fn with_s2_out_of_range(sk: &[u8]) -> Vec<u8> {
    [&sk[..BEFORE_T0 - 1], &[0xff], &sk[BEFORE_T0..]].concat()
}

/// Calls `raw`, and returns the return value, the status, and whether the output was written.
fn call_raw(sandbox: &Sandbox, arguments: &str) -> (i32, i32, bool) {
    let buffers = "out=@ones data=@ones rnd=@rnd prefix=@rnd status=09000000";
    let ran: Ran =
        sandbox.run(&format!("core run rtl/mldsa raw {buffers} {arguments} --once --json"));
    let ran = ran.exits(0);
    let status = i32::from_le_bytes(ran.output("status").try_into().unwrap());
    let is_written = ran.output("out").iter().any(|&byte| byte != 0xff);
    (ran.json()["return"].as_u64().unwrap() as i32, status, is_written)
}

#[test]
#[ignore = "needs Verilator"]
fn a_call_that_fails_writes_only_its_status() {
    let sandbox = with_raw_function();
    let sign = "operation=0x41 length=64 prefixlen=2 mode=0";
    let verify = "key=@sk operation=0x42 prefixlen=2";
    assert_eq!(call_raw(&sandbox, &format!("key=@sk {sign}")), (0, 0, true));
    assert_eq!(call_raw(&sandbox, &format!("{verify} length=2484 mode=0")), (0, -1, false));
    assert_eq!(call_raw(&sandbox, &format!("{verify} length=2419 mode=1")), (0, -1, false));

    let sk = sandbox.bytes("sk");
    sandbox.write("out_of_range", with_s2_out_of_range(&sk));
    assert_eq!(call_raw(&sandbox, &format!("key=@out_of_range {sign}")), (0, -2, false));

    // With t0 at its bounds, every attempt needs too many hints. The HLS kernel gives up on this key too.
    let mut endless = sk;
    endless.truncate(BEFORE_T0);
    for random in Sha512::digest("t0").repeat(2) {
        // Eight coefficients have 13 bytes.
        let ones = (0..8).filter(|bit| random >> bit & 1 == 1).map(|bit| 0x1fff_u128 << (13 * bit));
        endless.extend(&ones.sum::<u128>().to_le_bytes()[..13]);
    }
    sandbox.write("endless", endless);
    sandbox.write("message", [0xff; 64]);
    sandbox.run("sign ml-dsa-44 message --sk endless --deterministic").exits(3).says("its bound");
    assert_eq!(call_raw(&sandbox, &format!("key=@endless {sign}")), (0, -3, false));

    // The first read is that of rho, K and tr, and the last that of t0.
    for burst in [1, 5, 12] {
        let arguments = format!("key=@sk {sign} --bus-error read:{burst}");
        assert_eq!(call_raw(&sandbox, &arguments), (-5, -5, false));
    }
    let keygen = "key=@sk operation=0x40 length=0 prefixlen=0 mode=0 --bus-error read";
    assert_eq!(call_raw(&sandbox, keygen), (-5, -5, false));
}

#[test]
#[ignore = "needs Verilator"]
fn a_bad_argument_writes_nothing() {
    let sandbox = with_raw_function();
    for numbers in [
        "operation=0x43 length=64 prefixlen=0 mode=0",
        "operation=0x51 length=64 prefixlen=0 mode=0",
        "operation=0x241 length=64 prefixlen=0 mode=0",
        "operation=0x41 length=64 prefixlen=0 mode=2",
        "operation=0x41 length=63 prefixlen=0 mode=1",
        "operation=0x42 length=2483 prefixlen=0 mode=1",
        "operation=0x41 length=0x80000000 prefixlen=0 mode=0",
        "operation=0x41 length=64 prefixlen=0x80000000 mode=0",
    ] {
        assert_eq!(call_raw(&sandbox, &format!("key=@sk {numbers}")), (-4, 9, false), "{numbers}");
    }
    // Dilithium has no prefix and no mode, so whatever their registers hold is ignored.
    let dilithium = "key=@sk operation=0x142 length=2484 prefixlen=0x80000000 mode=2";
    assert_eq!(call_raw(&sandbox, dilithium), (0, -1, false));
}

/// Calls `three` on the file `keys`. Returns each call's status, and its output if it has written one.
fn call_three(sandbox: &Sandbox, arguments: &str) -> [(i8, Option<Vec<u8>>); 3] {
    sandbox.write("outputs", vec![0xff; 3 * SIGNED_STRIDE]);
    sandbox.write("inputs", pattern(3 * 64));
    let buffers =
        format!("out=@outputs keys=@keys m=@inputs rnd=@inputs statuses={}", "09".repeat(12));
    let ran = sandbox.run(&format!("core run rtl/mldsa three {buffers} {arguments} --once --json"));
    let ran = ran.exits(0);
    let statuses = ran.output("statuses");
    let outputs = ran.output("out");
    [0, 1, 2].map(|call| {
        let output = outputs[SIGNED_STRIDE * call..][..SIGNED_STRIDE].to_vec();
        let is_written = output.iter().any(|&byte| byte != 0xff);
        (statuses[4 * call] as i8, is_written.then_some(output))
    })
}

#[test]
#[ignore = "needs Verilator"]
fn each_signing_of_a_batch_has_the_status_of_its_key() {
    let sandbox = with_raw_function();
    let sk = sandbox.bytes("sk");
    let wrong = with_s2_out_of_range(&sk);
    let run = |keys: [&[u8]; 3], same_key: u8| {
        sandbox.write("keys", keys.concat());
        let calls = call_three(&sandbox, &format!("same={same_key}"));
        calls.map(|(status, output)| (status, output.is_some()))
    };
    assert_eq!(run([&sk, &wrong, &sk], 0), [(0, true), (-2, false), (0, true)]);
    assert_eq!(run([&wrong, &sk, &sk], 1), [(-2, false); 3]);
    assert_eq!(run([&sk, &wrong, &wrong], 1), [(0, true); 3]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_refused_read_spares_only_the_signings_that_were_finished() {
    let sandbox = with_raw_function();
    sandbox.write("keys", sandbox.bytes("sk").repeat(3));

    // With a key for each, a signing has some twenty bursts.
    let [first, ..] = call_three(&sandbox, "same=0");
    assert_eq!(call_three(&sandbox, "same=0 --bus-error read:25"), [first, (-5, None), (-5, None)]);

    let expected = call_three(&sandbox, "same=1");
    let mut spared_counts = BTreeSet::new();
    for burst in 10..30 {
        let calls = call_three(&sandbox, &format!("same=1 --bus-error read:{burst}"));
        let pairs = calls.iter().zip(&expected);
        let (spared, failed): (Vec<_>, Vec<_>) = pairs.partition(|(call, _)| call.0 == 0);
        assert!(spared.iter().all(|(call, expected)| call == expected), "{burst}");
        assert!(failed.iter().all(|(call, _)| call.0 == -5), "{burst}");
        assert!(failed.iter().filter(|(call, _)| call.1.is_some()).count() <= 1, "{burst}");
        spared_counts.insert(spared.len());
    }
    assert_eq!(spared_counts, BTreeSet::from([0, 1, 2, 3]));
}
