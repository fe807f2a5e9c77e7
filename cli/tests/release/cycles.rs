//! The cycles that each built-in core took in the release, at the default memory latency of 32. The ML-KEM core
//! may take fewer, and the others take exactly those.

use serde_json::Value;

use crate::lab::Lab;

/// For each scheme, the cycles of its operations in the order keygen, encaps, decaps.
type Table<'a, const OPERATIONS: usize> = &'a [(&'a str, [u32; OPERATIONS])];

/// Asserts that no entry takes more cycles than `table` has. Each is the mean over `calls` calls.
#[track_caller]
fn assert_cycles<const OPERATIONS: usize>(
    entries: &Value,
    ops: [&str; OPERATIONS],
    calls: u32,
    table: Table<OPERATIONS>,
) {
    let entries = entries.as_array().unwrap();
    let total = |scheme: &str, op: &str| {
        let entry = entries.iter().find(|entry| entry["scheme"] == scheme && entry["op"] == op);
        entry.unwrap()["cycles"]["value"].as_f64().unwrap() * f64::from(calls)
    };
    for (scheme, released) in table {
        for (op, released) in ops.iter().zip(released) {
            let cycles = total(scheme, op);
            assert!(cycles <= f64::from(*released), "{scheme} {op}: {cycles} against {released}");
        }
    }
}

fn scheme_flags<const OPERATIONS: usize>(table: Table<OPERATIONS>) -> String {
    let flags: Vec<_> = table.iter().map(|(scheme, _)| format!("--scheme {scheme}")).collect();
    flags.join(" ")
}

/// The calls are those of the first official record of each scheme.
#[track_caller]
fn assert_single_calls(core: &str, table: Table<3>) {
    let result =
        Lab::new().json(&format!("kat {core} {} --limit 1 --vectors-only", scheme_flags(table)));
    assert_cycles(&result["cycles"], ["keygen", "encaps", "decaps"], 1, table);
}

/// The table has the cycles of a whole batch of 64, on the inputs that `bench` makes from seed 0.
#[track_caller]
fn assert_batches<const OPERATIONS: usize>(
    options: &str,
    ops: [&str; OPERATIONS],
    table: Table<OPERATIONS>,
) {
    let calls = format!("{} --op {}", scheme_flags(table), ops.join(" --op "));
    let result = Lab::new().json(&format!("bench {options} {calls} --batch 64 --samples 64"));
    assert_cycles(&result["results"], ops, 64, table);
}

#[test]
#[ignore = "needs Verilator"]
fn the_fast_ml_kem_core_is_the_default_and_takes_no_more_cycles_for_one_call() {
    let table = [
        ("ml-kem-512", [1044, 1279, 1629]),
        ("ml-kem-768", [1338, 1667, 2059]),
        ("ml-kem-1024", [1828, 2111, 2602]),
        ("kyber512", [1044, 1369, 1665]),
        ("kyber768", [1338, 1781, 2095]),
        ("kyber1024", [1825, 2202, 2587]),
    ];
    assert_single_calls("--core mlkem --preset fast", &table);
    assert_single_calls("--device rtl", &table);
}

#[test]
#[ignore = "needs Verilator"]
fn the_small_ml_kem_core_takes_no_more_cycles_for_one_call() {
    let table = [
        ("ml-kem-512", [2831, 3248, 4892]),
        ("ml-kem-768", [3989, 4519, 6842]),
        ("ml-kem-1024", [6311, 7044, 10_075]),
        ("kyber512", [2831, 3338, 4928]),
        ("kyber768", [3989, 4651, 6528]),
        ("kyber1024", [6292, 7111, 9595]),
    ];
    assert_single_calls("--core mlkem --preset small", &table);
}

#[test]
#[ignore = "needs Verilator"]
fn the_fast_ml_kem_core_takes_no_more_cycles_for_a_batch() {
    let table = [
        ("ml-kem-512", [59_382, 40_465, 92_601]),
        ("ml-kem-768", [78_261, 52_492, 124_531]),
        ("ml-kem-1024", [108_247, 83_753, 161_110]),
        ("kyber768", [78_261, 108_566, 103_084]),
    ];
    assert_batches("--core mlkem --preset fast", ["keygen", "encaps", "decaps"], &table);
}

#[test]
#[ignore = "needs Verilator"]
fn the_small_ml_kem_core_takes_no_more_cycles_for_a_batch() {
    let table = [
        ("ml-kem-512", [166_505, 101_168, 278_639]),
        ("ml-kem-768", [240_932, 193_506, 433_906]),
        ("ml-kem-1024", [387_651, 339_569, 637_818]),
        ("kyber768", [240_932, 292_502, 412_068]),
    ];
    assert_batches("--core mlkem --preset small", ["keygen", "encaps", "decaps"], &table);
}

#[test]
#[ignore = "needs Verilator"]
fn the_fast_ml_kem_core_takes_no_more_cycles_for_a_batch_under_one_key() {
    let table = [
        ("ml-kem-512", [24_274, 75_717]),
        ("ml-kem-768", [31_403, 100_087]),
        ("ml-kem-1024", [43_376, 129_106]),
        ("kyber768", [84_752, 102_139]),
    ];
    assert_batches("--core mlkem --preset fast --same-key", ["encaps", "decaps"], &table);
}

#[test]
#[ignore = "needs Verilator"]
fn the_small_ml_kem_core_takes_no_more_cycles_for_a_batch_under_one_key() {
    let table = [
        ("ml-kem-512", [87_920, 214_808]),
        ("ml-kem-768", [118_117, 281_291]),
        ("ml-kem-1024", [170_223, 370_079]),
        ("kyber768", [259_292, 280_956]),
    ];
    assert_batches("--core mlkem --preset small --same-key", ["encaps", "decaps"], &table);
}

fn cycles_of(lab: &Lab, call: &str) -> u64 {
    lab.json(&format!("core run {call} --once"))["cycles"]["value"].as_u64().unwrap()
}

#[test]
#[ignore = "needs Verilator"]
fn the_sha3_core_takes_its_cycles_for_a_short_and_a_long_message() {
    let lab = Lab::new();
    lab.sandbox.write("short", [0; 3]);
    lab.sandbox.write("long", [0; 10_000]);
    for (function, expected) in [
        ("sha3-224", [113, 1769]),
        ("sha3-256", [112, 1864]),
        ("sha3-384", [110, 2414]),
        ("sha3-512", [108, 3420]),
        ("shake128 outlen=400", [208, 1624]),
        ("shake256 outlen=400", [204, 1956]),
    ] {
        let cycles = |message| cycles_of(&lab, &format!("sha3 {function} m=@{message}"));
        assert_eq!(["short", "long"].map(cycles), expected, "{function}");
    }
}

/// Each job loads four polynomials, runs one command, and stores one polynomial.
#[test]
#[ignore = "needs Verilator"]
fn the_ring_pe_takes_its_cycles_for_each_command_by_bursts_and_by_words() {
    let lab = Lab::new();
    lab.sandbox.write("in", [9; 4 * 512]);
    let job = "in=@in outputs=1 first=0 commands1=0 commands2=0 commands3=0";
    // By words the release took one cycle more: its start came while the last word was still on its way.
    for (name, code, terms, expected) in [
        ("NTT", 1, 1, [533, 145]),
        ("inverse NTT", 2, 1, [533, 145]),
        ("product", 3, 2, [448, 60]),
        ("inverse NTT of a product", 4, 2, [560, 172]),
        ("sum", 5, 1, [421, 33]),
        ("difference", 6, 1, [421, 33]),
    ] {
        // The command has a `count` of 1. `to` and `a` are slot 0, and `b` is slot 2.
        let command = code | terms << 4 | 1 << 8 | 2 << 26;
        let cycles = |feed| cycles_of(&lab, &format!("ring {feed} {job} commands0={command}"));
        assert_eq!(["ring", "ring-words"].map(cycles), expected, "{name}");
    }
}
