//! The documented keys of what the commands print. Those of `hls` and `sweep` are in their own files.

use serde_json::{Value, json};

use crate::lab::Lab;
use crate::sandbox::{edited, flipped};
use crate::shape::{BOOLEAN, NUMBER, TEXT, assert_holds, exactly, figure, sampled};

fn counts(passed: u32, failed: u32) -> Value {
    json!({"passed": passed, "failed": failed, "skipped": 0})
}

fn host() -> Value {
    json!({"name": TEXT, "os": TEXT, "cpu": TEXT, "cores": NUMBER})
}

fn link() -> Value {
    let term = |value: Value| json!({"source": TEXT, "reference": TEXT, "value": value});
    json!({
        "name": TEXT,
        "transfer_ns": term(json!({"to_card": [[NUMBER]], "from_card": [[NUMBER]]})),
        "cold_fixed_ns": term(json!({"to_card": NUMBER, "from_card": NUMBER})),
        "launch_ns": term(json!([[NUMBER]])),
        "starts_per_s": term(json!(NUMBER)),
    })
}

/// A build outside a git checkout knows no commit.
#[track_caller]
fn assert_names_its_commit(document: &Value) {
    if std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../.git").exists() {
        assert_holds(document, &json!({"commit": TEXT}));
    }
}

#[test]
fn kat_has_its_keys() {
    let lab = Lab::new();
    let vectors = lab.sandbox.generate("kyber512 --count 2");
    lab.sandbox.write("my.rsp", edited(&vectors, 1, "ct", |ct| flipped(ct, 28)));
    let ran = lab.run("kat my.rsp missing.rsp --op encaps --random 1 --json").exits(2);
    let expected = json!({
        "schema": 1,
        "device": "virtual",
        "passed": 1,
        "failed": 1,
        "skipped": 0,
        "checks": {"passed": NUMBER, "failed": 0, "skipped": 0},
        "random": counts(1, 0),
        "failures": [{
            "file": "my.rsp",
            "record": 1,
            "op": "encaps",
            "field": "ct",
            "offset": 28,
            "line": 10,
            "scheme": "kyber512",
            "pe": "kyber2_enc",
            "kind": "vectors",
            "title": null,
            "message": TEXT,
            "part": "u[0]",
            "diagnosis": [TEXT],
            "blame": "file",
        }],
        "faults": [],
        "errors": [{"file": "missing.rsp", "line": null, "message": TEXT, "hint": null}],
        "suites": [
            {
                "file": "my.rsp",
                "scheme": "kyber512",
                "kind": "vectors",
                "format": TEXT,
                "passed": 1,
                "failed": 1,
                "skipped": 0,
                "calls": {"encaps": counts(1, 1)},
                "skips": [],
            },
            {"kind": "checks"},
            {"kind": "random"},
        ],
        "transfer": "packed",
        "batch": 1,
        "pes": null,
        "notes": [],
        "interrupted": false,
        "device_error": null,
    });
    assert_holds(&ran.json(), &expected);
}

#[test]
fn kat_names_the_way_to_call_and_who_is_to_blame() {
    let lab = Lab::new();
    let vectors = lab.sandbox.generate("kyber512 --count 2");
    lab.sandbox.write("my.rsp", edited(&vectors, 1, "ct", |ct| flipped(ct, 28)));
    // The ML-KEM PE gives other answers than Kyber's.
    let options = "--op encaps --map kyber2_enc=2122 --batch 2 --pes 1";
    let expected = json!({
        "batch": 2,
        "pes": 1,
        "failures": [
            {"record": 0, "blame": "pe"},
            {"record": 1, "blame": "both"},
            {"kind": "checks", "title": TEXT},
        ],
    });
    assert_holds(&lab.run(&format!("kat my.rsp {options} --json")).exits(1).json(), &expected);
    let separate = lab.json("kat my.rsp --limit 1 --vectors-only --transfer separate");
    assert_eq!(separate["transfer"], "separate");
}

#[test]
#[ignore = "needs Verilator"]
fn kat_on_rtl_has_its_cycles_and_faults() {
    let lab = Lab::new();
    let kat = "kat --core sha3 --function sha3-256 --limit 2 --vectors-only";
    let spread =
        json!({"value": NUMBER, "source": "simulated", "min": NUMBER, "max": NUMBER, "n": 2});
    let passed = json!({
        "device": "rtl",
        "simulation": {"latency": 8, "stalls": 1},
        "cycles": [{"scheme": "sha3-256", "op": "hash", "cycles": spread, "memory_wait_cycles": spread}],
    });
    assert_holds(&lab.json(&format!("{kat} --latency 8 --stalls 1")), &passed);

    let fault = json!({
        "file": TEXT,
        "record": 0,
        "scheme": "sha3-256",
        "op": "hash",
        "kind": "vectors",
        "calls": NUMBER,
        "message": TEXT,
        "fault": "deadline",
        "port": "m_axi",
        "cycle": 20,
    });
    let ran = lab.run(&format!("{kat} --max-cycles 20 --json")).exits(3);
    assert_holds(&ran.json(), &json!({"faults": [fault]}));
}

#[test]
fn bench_has_its_keys() {
    let lab = Lab::new();
    let options = "--samples 8 --batch 1,4 --cycles 2200 --assume-count --mhz 250 -o result.json";
    let document = lab.json(&format!("bench --scheme ml-kem-768 --op encaps {options}"));
    let single_call = json!({
        "scheme": "ml-kem-768",
        "op": "encaps",
        "pe": "mlkem768_enc",
        "transfer": "packed",
        "batch": 1,
        "pes": 1,
        "calls": 8,
        "start_ns": sampled("emulated"),
        "wait_ns": sampled("emulated"),
        "release_ns": sampled("emulated"),
        "total_ns": sampled("emulated"),
        "clearing_ns": figure("emulated"),
        "ops_per_s": figure("emulated"),
        "latency_percentiles": {"source": "emulated", "ns": [[NUMBER]]},
        "software_ns": sampled("measured"),
        "software": TEXT,
        "software_all_cores_ops_per_s": figure("measured"),
        "baselines": [
            {"library": "PQClean", "code": TEXT, "ns": figure("measured")},
            {"library": "AWS-LC", "code": TEXT, "ns": figure("measured")},
        ],
        "no_software_equal": false,
        "per_op": {
            "allocations": 0,
            "dma_transfers": 2,
            "register_writes": 5,
            "interrupts": 1,
            "bytes": 2368,
            "transfers_in": 1,
            "bytes_in": NUMBER,
            "clearing_transfers": NUMBER,
        },
        "projected": {
            "transfer_ns": figure("modelled"),
            "overhead_ns": figure("modelled"),
            "latency_ns": figure("modelled"),
            "ops_per_s": figure("modelled"),
            "cores": figure("modelled"),
            "ceiling_ops_per_s": figure("modelled"),
            "bottleneck": TEXT,
        },
        "published": [{
            "platform": "vc709",
            "scheme": "kyber768",
            "mhz": 275,
            "start_ns": exactly(39_100, "published"),
            "wait_ns": exactly(908_700, "published"),
            "release_ns": exactly(24_000, "published"),
            "total_ns": exactly(971_800, "published"),
            "reference": TEXT,
        }],
    });
    let batch = json!({
        "batch": 4,
        "projected": {
            "overhead_with_count_ns": figure("modelled"),
            "overhead_without_count_ns": figure("modelled"),
        },
    });
    let point = json!({"batch": NUMBER, "pes": NUMBER, "ops_per_s": figure("modelled"), "bottleneck": TEXT});
    let expected = json!({
        "schema": 1,
        "device": "virtual",
        "host": host(),
        "version": TEXT,
        "settings": {
            "samples": 8,
            "seed": 0,
            "cold": false,
            "same_key": false,
            "cycles": 2200,
            "assume_count": true,
        },
        "notes": [],
        "projected_mhz": 250,
        "link": link(),
        "results": [single_call, batch],
        "scaling": [{
            "scheme": "ml-kem-768",
            "op": "encaps",
            "has_count": BOOLEAN,
            "points": [point],
            "ceiling": [{"batch": NUMBER, "ops_per_s": figure("modelled"), "bottleneck": "transfers"}],
            // The card need not beat all the cores of a large host.
            "break_even": {"one_core": [point], "all_cores": []},
        }],
    });
    assert_holds(&document, &expected);
    assert_names_its_commit(&document);
    assert_holds(&lab.read_json("result.json"), &expected);
}

#[test]
#[ignore = "needs Verilator"]
fn bench_on_rtl_has_its_cycles_and_profile() {
    let document =
        Lab::new().json("bench --core mlkem --scheme ml-kem-768 --op encaps --samples 2");
    let expected = json!({
        "device": "rtl",
        "simulation": {"latency": 32, "stalls": null},
        "results": [{
            "cycles": sampled("simulated"),
            "memory_wait_cycles": sampled("simulated"),
            "profile": {
                "units": [{"name": "NTT", "cycles": exactly(336, "simulated")}],
                "floors": [{"name": "multipliers", "cycles": exactly(388, "simulated")}],
            },
            "projected": {
                "latency_percentiles": {"source": "modelled", "ns": [[NUMBER]]},
                "bottleneck": TEXT,
            },
        }],
        "scaling": [{"has_count": true, "points": [{"bottleneck": "pe"}]}],
    });
    assert_holds(&document, &expected);
}

#[test]
fn a_calibration_has_its_keys() {
    let lab = Lab::new();
    lab.run("bench --calibrate -o my-card.json").exits(0);
    assert_holds(&lab.read_json("my-card.json"), &json!({"schema": 1, "link": link()}));
}

#[test]
fn the_hybrid_workload_has_its_keys() {
    let figures = |source: &str| {
        json!({
            "set_up_ns": figure(source),
            "bytes_per_s": figure(source),
            "frames_per_s": figure(source),
            "amortised_bytes": figure(source),
        })
    };
    let frames = json!({
        "input": TEXT,
        "bytes": 30 * 640 * 480 * 3,
        "pes": figures("emulated"),
        "software": figures("measured"),
        "ceiling": figures("modelled"),
    });
    let document = Lab::new().json("bench --workload hybrid --samples 1");
    assert_holds(&document, &json!({"schema": 1, "hybrid": [frames]}));
}

#[test]
#[ignore = "needs Verilator"]
fn partition_has_its_keys() {
    let cycles = |loading: u32, computing: u32, storing: u32| {
        json!({
            "loading": exactly(loading, "simulated"),
            "computing": exactly(computing, "simulated"),
            "storing": exactly(storing, "simulated"),
        })
    };
    let projection = json!({
        "host_ns": figure("modelled"),
        "bus_ns": figure("modelled"),
        "pe_ns": figure("modelled"),
        "speed_up": figure("modelled"),
    });
    let ring_cut = json!({
        "cut": "ring",
        "host_ns": {
            "keccak": figure("measured"),
            "ring": figure("measured"),
            "sampling": figure("measured"),
            "coding": figure("measured"),
        },
        "cycles": cycles(1247, 832, 288),
        "bus_per_op": {
            "allocations": NUMBER,
            "dma_transfers": 2,
            "register_writes": NUMBER,
            "interrupts": 1,
            "bytes": 11_776,
            "transfers_in": 1,
            "bytes_in": NUMBER,
            "clearing_transfers": NUMBER,
        },
        "pcie": projection,
        "on_chip": projection,
    });
    let expected = json!({
        "schema": 1,
        "host": host(),
        "records": 2,
        "link": "vc709",
        "mhz": 200,
        "small_cpu": {
            "mhz": 100,
            "word_cycles": [11.59, 15.34],
            "ring_cycles": [66_394, 18_686, 56_098],
            "call_cycles": [1_270_151, 1_447_649, 1_604_701],
            "keccak_share": 69,
        },
        "products": [
            {
                "k": 1,
                "bursts": cycles(159, 382, 96),
                "word_by_word": figure("modelled"),
                "published": exactly(5483, "published"),
            },
            {"k": 2, "bursts": cycles(287, 570, 96)},
        ],
        "partitions": [{
            "scheme": "ml-kem-768",
            "op": "encaps",
            "software": TEXT,
            "software_ns": figure("measured"),
            "published_speed_up": figure("published"),
            "cuts": [{"cut": "software"}, {"cut": "keccak"}, ring_cut, {"cut": "both"}, {"cut": "whole"}],
        }],
    });
    let document = Lab::new().json("partition --scheme ml-kem-768 --op encaps --limit 2");
    assert_holds(&document, &expected);
    assert_names_its_commit(&document);
}

#[test]
fn status_has_its_keys() {
    let lab = Lab::new();
    let expected = json!({
        "schema": 1,
        "devices": [
            {
                "name": "virtual",
                "available": true,
                "physical": false,
                "clock_mhz": null,
                "operations": {"kyber768": ["keygen", "encaps", "decaps"]},
                "pes": [{"name": TEXT, "id": 2032, "instances": NUMBER}],
            },
            {"name": "software", "available": true},
            {"name": "rtl", "available": BOOLEAN},
            {"name": "tapasco", "available": false, "error": TEXT},
        ],
        "tools": [
            {"name": "vivado", "path": null, "version": null},
            {"name": "cc", "path": TEXT, "version": TEXT},
            {"name": "tapasco"},
            {"name": "vitis_hls"},
            {"name": "verilator"},
        ],
    });
    assert_holds(&lab.json("status"), &expected);
}

#[test]
fn trace_has_its_keys_and_its_hex_files() {
    let lab = Lab::new();
    lab.run("generate kyber512 --count 2 -o my.rsp").exits(0);
    let values = json!({
        "pk": TEXT,
        "buf": TEXT,
        "rho": TEXT,
        "t_hat": [[556, 420, 2004]],
        "A_hat": [[2539, 2398, 288]],
        "y": [[1, 3328, 0]],
        "ct": TEXT,
        "ss": TEXT,
    });
    let expected = json!({
        "schema": 1,
        "file": "my.rsp",
        "scheme": "kyber512",
        "record": 1,
        "calls": [{"op": "encaps", "refused": false, "values": values}],
    });
    assert_holds(&lab.json("trace my.rsp --record 1 --op encaps"), &expected);

    lab.run("trace my.rsp --record 1 --format hex -o mem").exits(0);
    let memory = lab.sandbox.read("mem/keygen_t_hat.hex");
    let parse = |line| u32::from_str_radix(line, 16).unwrap();
    let coefficients: Vec<u32> = memory.lines().skip(1).map(parse).collect();
    assert_eq!(coefficients.len(), 2 * 256);
    assert_eq!(coefficients[..3], [556, 420, 2004]);
}

#[test]
#[ignore = "needs Verilator"]
fn core_run_has_its_keys() {
    let expected = json!({
        "schema": 1,
        "device": "rtl",
        "core": "sha3",
        "function": "shake128",
        "outputs": {"out": "7f9c"},
        "return": 0,
        "simulation": {"latency": 32, "stalls": null},
        "cycles": figure("simulated"),
        "memory_wait_cycles": figure("simulated"),
    });
    assert_holds(&Lab::new().json("core run sha3 shake128 m= outlen=2"), &expected);
}

#[test]
#[ignore = "needs Yosys"]
fn synth_has_its_keys() {
    let expected = json!({
        "schema": 1,
        "core": "every_key",
        "lut": figure("estimated"),
        "ff": figure("estimated"),
        "dsp": exactly(0, "estimated"),
        "bram36": exactly(0, "estimated"),
        "logic_delay_ns": figure("estimated"),
        "tool": TEXT,
        "parameters": {"Number": "9"},
        "folder": TEXT,
        "cached": BOOLEAN,
    });
    assert_holds(&Lab::with(&["manifest"]).json("synth --core manifest --preset other"), &expected);
}
