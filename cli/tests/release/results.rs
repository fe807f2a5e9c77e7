//! Result files, link files and saved failures that the release has written.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::lab::{Lab, fixture, fixture_json};
use crate::sandbox::{edited, flipped};
use crate::shape::{assert_holds, exactly};

fn rows(table: &Path) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_path(table).expect("the table should be there");
    let cells = |record: csv::StringRecord| record.iter().map(String::from).collect();
    reader.records().map(|record| cells(record.unwrap())).collect()
}

/// Numbers may differ by what another order of the same arithmetic would change.
fn is_same_cell(cell: &str, other: &str) -> bool {
    match (cell.parse::<f64>(), other.parse::<f64>()) {
        (Ok(number), Ok(other)) => (number - other).abs() <= 1e-9 * other.abs(),
        _ => cell == other,
    }
}

/// Whether `row` has a cell of its own for each of `values`, in any column.
fn has_values(row: &[String], values: &[String]) -> bool {
    let mut unused = row.to_vec();
    for value in values {
        match unused.iter().position(|cell| is_same_cell(cell, value)) {
            Some(index) => unused.remove(index),
            None => return false,
        };
    }
    true
}

/// Asserts that the report on `input` shows all that the release's report on the result `name` shows.
///
/// That is every number of its tables, and every text there that is from the result, such as a source
/// label. Headings and other wording may change.
#[track_caller]
pub fn assert_report_is_whole(lab: &Lab, input: &str, name: &str, plots: &[&str]) {
    lab.run(&format!("report {input} -o page.html --files files")).exits(0);
    let files = lab.sandbox.path("files");
    let result = fs::read_to_string(fixture(&format!("results/{name}.json"))).unwrap();
    let is_value =
        |cell: &String| cell.parse::<f64>().is_ok() || result.contains(&format!(": \"{cell}\""));

    for entry in fs::read_dir(fixture(&format!("tables/{name}"))).unwrap() {
        let entry = entry.unwrap();
        let table = files.join(entry.file_name());
        let shown = rows(&table);
        for mut values in rows(&entry.path()) {
            values.retain(is_value);
            let is_shown = shown.iter().any(|row| has_values(row, &values));
            assert!(is_shown, "no row of {:?} has {values:?}:\n{shown:?}", entry.file_name());
        }
        assert!(table.with_extension("md").is_file(), "{table:?} is not there as Markdown");
    }
    for plot in plots {
        assert!(lab.sandbox.read(&format!("files/{plot}.svg")).contains("<svg"), "{plot}");
    }
    assert!(lab.sandbox.read("page.html").contains("<table"));
}

#[track_caller]
fn assert_opens_whole(name: &str, plots: &[&str]) {
    let lab = Lab::with(&[&format!("results/{name}.json")]);
    assert_report_is_whole(&lab, &format!("{name}.json"), name, plots);
}

#[test]
fn a_result_of_kat_opens_whole() {
    assert_opens_whole("kat", &[]);
}

#[test]
fn a_result_of_bench_on_the_virtual_card_opens_whole() {
    let plots =
        ["throughput-kyber512-encaps", "time-kyber512", "overhead-kyber512", "latency-kyber512"];
    assert_opens_whole("bench-virtual", &plots);
}

#[test]
fn a_result_of_bench_on_rtl_opens_whole() {
    let plots = [
        "throughput-ml-kem-768-encaps",
        "time-ml-kem-768",
        "overhead-ml-kem-768",
        "latency-ml-kem-768",
    ];
    assert_opens_whole("bench-rtl", &plots);
}

#[test]
fn a_result_of_the_hybrid_workload_opens_whole() {
    assert_opens_whole("hybrid", &[]);
}

#[test]
fn a_result_of_partition_opens_whole() {
    assert_opens_whole("partition", &["cuts-pcie", "cuts-on-chip"]);
}

#[test]
fn a_result_of_the_tapasco_flow_opens_whole() {
    assert_opens_whole("sweep-tapasco", &["area"]);
}

#[test]
fn a_result_of_the_open_flow_opens_whole() {
    assert_opens_whole("sweep-open", &["pareto-vc709-125mhz", "pareto-au280-125mhz"]);
}

#[test]
fn a_link_file_gives_a_projection_all_its_terms() {
    let lab = Lab::with(&["link.json"]);
    let result = lab.json("bench --scheme kyber512 --op encaps --samples 2 --link link.json");
    assert_holds(&result["link"], &fixture_json("link.json")["link"]);
    let projected = json!({"transfer_ns": exactly(1231.375, "modelled")});
    assert_holds(&result, &json!({"results": [{"projected": projected}]}));
}

/// Asserts that a saved failure passes on a correct PE, and fails once any one of `fields` is altered.
#[track_caller]
fn assert_replays_whole(scheme: &str, fields: &[&str]) -> Lab {
    let name = format!("failure-{scheme}-5-0.rsp");
    let lab = Lab::with(&[&format!("failures/{name}")]);
    let passed = json!({"passed": 1, "failed": 0, "skipped": 0, "suites": [{"scheme": scheme}]});
    assert_holds(&lab.json(&format!("kat {name} --vectors-only")), &passed);

    for field in fields {
        let altered = edited(&lab.sandbox.read(&name), 0, field, |value| flipped(value, 0));
        let ran = lab.sandbox.kat(altered, &format!("--scheme {scheme}"));
        assert_eq!(ran.code, 1, "with another {field}: {}{}", ran.out, ran.err);
    }
    lab
}

#[test]
fn a_saved_failure_of_a_kem_is_replayed_with_every_field() {
    assert_replays_whole("kyber512", &["d", "z", "msg", "pk", "sk", "ct", "ss", "ct_n", "ss_n"]);
}

#[test]
fn a_saved_failure_of_a_signature_is_replayed_with_every_field() {
    let lab = assert_replays_whole("ml-dsa-44", &["xi", "rng", "ctx", "pk", "sk", "sm"]);

    // `sm_n` must be refused, so the record fails once that is the valid signed message.
    let saved = lab.sandbox.read("failure-ml-dsa-44-5-0.rsp");
    let valid = saved.lines().find_map(|line| line.strip_prefix("sm = ")).unwrap();
    let ran = lab.sandbox.kat(edited(&saved, 0, "sm_n", |_| valid.to_owned()), "--json").exits(1);
    assert_holds(&ran.json(), &json!({"failures": [{"op": "verify", "field": "return"}]}));
}

#[test]
fn a_failure_is_saved_under_its_scheme_seed_and_number() {
    let lab = Lab::new();
    // The ML-KEM PE gives other answers than Kyber's.
    let wrong_pe = "--scheme kyber512 --limit 1 --vectors-only --map kyber2_enc=2122";
    lab.run(&format!("kat {wrong_pe} --random 1 --seed 5")).exits(1);
    assert_eq!(lab.json("kat failure-kyber512-5-0.rsp --vectors-only")["passed"], 1);
}
