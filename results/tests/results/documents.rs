//! Opening results of every kind, with and without the key `kind`.

use std::fs;
use std::path::Path;

use pqcha_results::{AnyDocument, ResultFile};
use serde_json::{Value, json};

fn open(document: &Value) -> Result<AnyDocument, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{document:#}")).unwrap();
    let opened = ResultFile::open(file.path()).and_then(|file| file.document());
    opened.map_err(|error| error.to_string())
}

/// Reads a file that release 0.1.0 has written.
fn released(name: &str) -> Value {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cli/tests/release/fixtures");
    serde_json::from_slice(&fs::read(fixtures.join(name)).unwrap()).unwrap()
}

/// Asserts that `written` has every key and value of `stored`.
fn assert_keeps(written: &Value, stored: &Value, place: &str) {
    match stored {
        Value::Object(keys) => {
            for (key, value) in keys {
                let kept = written.get(key).unwrap_or_else(|| panic!("{place}/{key} is lost"));
                assert_keeps(kept, value, &format!("{place}/{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(written.as_array().unwrap().len(), items.len(), "{place}");
            for (index, item) in items.iter().enumerate() {
                assert_keeps(&written[index], item, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(written, stored, "{place}"),
    }
}

/// Asserts that `stored`, which has no `kind`, is recognised, and is written back whole with its kind.
fn assert_round_trip(stored: &Value, kind: &str) {
    let document = open(stored).unwrap();
    assert_eq!(document.kind(), kind);
    assert!(document.tables().iter().any(|titled| !titled.table.is_empty()), "{kind}");

    let text = document.to_json(&Default::default());
    assert!(
        text.starts_with(&format!("{{\n  \"schema\": 1,\n  \"kind\": \"{kind}\",\n")),
        "{text}"
    );
    let written: Value = serde_json::from_str(&text).unwrap();
    assert_keeps(&written, stored, kind);
    assert_eq!(open(&written).unwrap().to_json(&Default::default()), text);
}

#[test]
fn the_files_of_the_first_release_are_recognised_and_lose_no_key() {
    for (name, kind) in [
        ("results/bench-rtl.json", "bench"),
        ("results/bench-virtual.json", "bench"),
        ("results/hybrid.json", "hybrid"),
        ("results/kat.json", "kat"),
        ("results/partition.json", "partition"),
        ("results/sweep-open.json", "sweep"),
        ("results/sweep-tapasco.json", "sweep"),
        ("link.json", "link"),
    ] {
        assert_round_trip(&released(name), kind);
    }
}

#[test]
fn the_printed_results_of_the_first_release_are_recognised_and_lose_no_key() {
    let figure = json!({"value": 2.5, "source": "estimated"});
    let synth = json!({
        "schema": 1, "core": "c", "lut": figure, "ff": figure, "dsp": figure, "bram36": figure,
        "logic_delay_ns": figure, "tool": "Yosys", "parameters": {"N": "9"}, "folder": "f",
        "cached": false,
    });
    let kernel = json!({
        "pe": "p", "tool": "Bambu", "board": "vc709", "mhz": 200, "lut": figure, "manifest": "00",
        "folder": "f", "cached": true,
    });
    let hls = json!({"schema": 1, "kernels": [kernel], "failures": [{"pe": "q", "message": "m"}]});
    let card = json!({
        "name": "virtual", "available": true, "physical": false, "clock_mhz": null,
        "operations": {"kyber768": ["keygen"]}, "functions": [],
        "pes": [{"name": "p", "id": 7, "instances": 1}],
    });
    let status = json!({
        "schema": 1, "devices": [card, {"name": "rtl", "available": false, "error": "e"}],
        "tools": [{"name": "cc", "path": null, "version": null}], "warnings": [],
    });
    let core_run = json!({
        "schema": 1, "device": "rtl", "core": "c", "function": "f", "outputs": {"out": "7f9c"},
        "simulation": {"latency": 32, "stalls": null}, "return": u64::MAX,
        "cycles": {"value": 40, "source": "simulated"},
    });
    let call = json!({"op": "encaps", "refused": false, "values": {"pk": "00", "y": [[1, 2]]}});
    let trace =
        json!({"schema": 1, "file": "f", "scheme": "kyber512", "record": 1, "calls": [call]});
    for (stored, kind) in [
        (synth, "synth"),
        (hls, "hls"),
        (status, "status"),
        (core_run, "core-run"),
        (trace, "trace"),
    ] {
        assert_round_trip(&stored, kind);
    }
}

#[test]
fn a_stated_kind_counts_for_more_than_the_content() {
    let mut document = released("results/kat.json");
    document["results"] = json!([]);
    document["kind"] = json!("kat");
    assert_eq!(open(&document).unwrap().kind(), "kat");

    document["kind"] = json!("future");
    let error = open(&document).unwrap_err();
    assert!(error.contains("the kind `future` is unknown\n  install a newer pqcha"), "{error}");
}

#[test]
fn another_programs_file_is_no_result() {
    for foreign in [json!({}), json!({"kind": "Pod", "results": []}), json!({"kind": 7})] {
        assert!(open(&foreign).unwrap_err().contains("is no result"), "{foreign}");
    }
}

#[test]
fn a_point_with_a_damaged_area_is_refused() {
    let mut sweep = released("results/sweep-tapasco.json");
    sweep["points"][0]["area"]["lut"] = json!("many");
    assert!(open(&sweep).unwrap_err().contains("many"));
}
