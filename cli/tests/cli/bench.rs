//! `pqcha bench` on the virtual card.

use serde_json::{Value, json};

use crate::json::{array, figure};
use crate::sandbox::Sandbox;

#[test]
fn the_json_has_the_promised_keys_and_labels() {
    let report = Sandbox::new()
        .run("bench --scheme kyber768 --op encaps --transfer separate --samples 7 --json")
        .exits(0)
        .json();
    assert_eq!(report["schema"], 1);
    assert_eq!(report["device"], "virtual");
    let [result] = array(&report["results"]) else { panic!("{report}") };
    assert_eq!(result["scheme"], "kyber768");
    assert_eq!(result["op"], "encaps");
    for phase in ["start_ns", "wait_ns", "release_ns"].map(|key| &result[key]) {
        assert_eq!(phase["source"], "emulated");
        assert_eq!(phase["n"], 7);
        assert!(["p5", "value", "p95"].map(|key| phase[key].as_f64().unwrap()).is_sorted());
    }
    assert_eq!(result["software_ns"]["source"], "measured");
    assert_eq!(result["software_ns"]["n"], 5);
    let bus = ["allocations", "dma_transfers", "interrupts", "bytes"]
        .map(|key| result["per_op"][key].as_u64());
    assert_eq!(bus, [4, 4, 1, 1184 + 32 + 1088 + 32].map(Some));
    assert!(result.get("cycles").is_none());
    assert!(result.get("speedup").is_none());
}

/// A benchmark of one operation with few samples.
const QUICK: &str = "bench --scheme ml-kem-768 --op encaps --samples 3";

#[test]
fn the_ways_stand_side_by_side_in_a_file_that_says_how_it_was_made() {
    let sandbox = Sandbox::new();
    let ways = "--transfer separate,packed --batch 1,256 --cycles 2000 --seed 5";
    sandbox.run(&format!("{QUICK} {ways} -o r.json")).exits(0).says("\n  batch 256 ");
    let report = sandbox.read_json("r.json");
    let way_and_traffic = |result: &Value| {
        let bus = &result["per_op"];
        json!([result["transfer"], result["batch"], bus["dma_transfers"], bus["allocations"]])
    };
    assert_eq!(
        array(&report["results"]).iter().map(way_and_traffic).collect::<Value>(),
        json!([["separate", 1, 4, 4], ["packed", 1, 2, 0], ["packed", 256, 2.0 / 256.0, 0]])
    );
    let result = &report["results"][2];
    for key in ["overhead_ns", "transfer_ns", "ops_per_s"] {
        assert_eq!(result["projected"][key]["source"], "modelled");
    }
    assert_eq!(result["ops_per_s"]["source"], "emulated");
    assert_eq!(result["software_all_cores_ops_per_s"]["source"], "measured");
    assert_eq!(report["settings"]["seed"], 5);
    assert_eq!(report["settings"]["cycles"], 2000);
    assert_eq!(report["host"]["cores"], std::thread::available_parallelism().unwrap().get());
    assert_eq!(report["commit"].as_str(), option_env!("PQCHA_COMMIT"));
}

#[test]
fn cold_calls_are_each_the_first_of_a_process() {
    let report = Sandbox::new().run(&format!("{QUICK} --cold --json")).exits(0).json();
    let result = &report["results"][0];
    // Of the packed calls in a process, only the first allocates.
    assert_eq!(report["settings"]["cold"], true);
    assert_eq!(result["per_op"]["allocations"], 1);
    assert_eq!(result["software_ns"]["n"], 3);
    assert_eq!(result["total_ns"]["n"], 3);
    // The paper's two transfers each way take 58 to 93 us on this card.
    let transfers = figure(&result["projected"]["transfer_ns"]);
    assert!((29_000.0..46_500.0).contains(&transfers), "{transfers}");
    assert!(result.get("ops_per_s").is_none());
    assert!(result["projected"].get("ops_per_s").is_none());
}

#[test]
fn a_calibration_loads_in_place_of_our_link_and_is_never_overwritten_by_a_result() {
    let sandbox = Sandbox::new();
    sandbox
        .run("bench --calibrate -o link.json")
        .exits(0)
        .says("no physical card")
        .says("Counter PE");
    sandbox.run(&format!("{QUICK} --link link.json")).exits(0).says("that of a virtual card");
    sandbox.run(&format!("{QUICK} --link link.json -o link.json")).exits(2).says("is an input");
}

#[test]
fn the_details_show_the_papers_phases_and_name_the_software() {
    let ran =
        Sandbox::new().run("bench --scheme ml-dsa-44 --op sign --samples 5 --details").exits(0);
    assert!(ran.out.lines().all(|line| line.chars().count() <= 100), "{}", ran.out);
    ran.says("device: virtual")
        .says("29582.4")
        .says("deadlocking")
        .says("AWS-LC")
        .says("(fastest)");
}

#[test]
fn nothing_to_time_exits_2() {
    let sandbox = Sandbox::new();
    sandbox.run("bench --scheme kyber512 --op sign").exits(2).says("none of these schemes");
    sandbox.run("bench --samples 0").exits(2).says("from 1 to");
    sandbox.run("bench --transfer separate --batch 4").exits(2).says("--batch needs `packed`");
    sandbox.run("bench --batch 0").exits(2).says("from 1 to 16384");
    sandbox.run("bench --cold --pes 2").exits(2).says("no batch and one PE");
    sandbox.run("bench --mhz nan").exits(2).says("the clock is in MHz");
    sandbox.run("bench --cycles 0").exits(2).says("at least one cycle");
    sandbox.run("bench --link vc707").exits(2).says("a link is vc709, au280, or a file");
    sandbox.run("bench --calibrate --batch 4").exits(2).says("cannot be used with");
    sandbox.run("bench --device software").exits(2).says("has no PEs to time");
    sandbox.run("bench --device fpga").exits(2).says("is not one of virtual");
}

/// Rewrites the benchmark `file` as that of an undisturbed host with two cores, which together make
/// `gain` times the calls of one. Other tests keep the real host busy.
pub fn set_gain_of_all_cores(sandbox: &Sandbox, file: &str, gain: f64) {
    let mut benchmark = sandbox.read_json(file);
    benchmark["warnings"] = json!([]);
    benchmark["host"]["cores"] = json!(2);
    for result in benchmark["results"].as_array_mut().unwrap() {
        let one_core = 1e9 / figure(&result["software_ns"]);
        result["software_all_cores_ops_per_s"]["value"] = json!(gain * one_core);
        result["disturbed"] = json!(false);
    }
    sandbox.write(file, format!("{benchmark:#}"));
}

#[test]
fn a_verdict_comes_only_without_a_warning_and_only_from_a_plausible_baseline() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run(&format!("{QUICK} --cycles 2000 -o r.json")).exits(0).out;
    let benchmark = sandbox.read_json("r.json");
    let is_disturbed = !array(&benchmark["warnings"]).is_empty();
    assert_eq!(benchmark["results"][0]["disturbed"], is_disturbed);
    assert_eq!(printed.contains("gets no verdict"), is_disturbed, "{printed}");
    assert_eq!(printed.contains(" one core of"), !is_disturbed, "{printed}");

    set_gain_of_all_cores(&sandbox, "r.json", 1.9);
    sandbox.run("report r.json").exits(0).says("one core of");
    set_gain_of_all_cores(&sandbox, "r.json", 0.2);
    sandbox.run("report r.json").exits(0).says("no verdict");
}
