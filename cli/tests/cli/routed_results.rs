//! What `compare` and `report` make of a routed clock, on results that are written by hand.

use serde_json::{Value, json};

use crate::json::array;
use crate::sandbox::Sandbox;

fn unrouted() -> Value {
    let estimated = |value: f64| json!({"value": value, "source": "estimated"});
    json!({
        "schema": 1, "kind": "synth", "core": "my_core", "lut": estimated(900.0), "ff": estimated(500.0),
        "dsp": estimated(1.0), "bram36": estimated(0.0), "logic_delay_ns": estimated(4.0),
        "tool": "Yosys 1.0", "parameters": {}, "folder": "f", "cached": false,
    })
}

/// Makes a synthesis whose first seed reaches `mhz` on `part`, and whose second has failed.
fn routed(part: &str, mhz: f64) -> Value {
    let routed = |value: f64| json!({"value": value, "source": "routed"});
    let path = json!({
        "from": {"name": "a[3]", "kind": "input"},
        "to": {"name": "<b>sum_q", "kind": "register", "file": "sum.sv", "line": 12},
        "logic_ns": routed(1.5), "routing_ns": routed(6.5), "cells": 4,
    });
    let mut result = unrouted();
    result["fmax_mhz"] = routed(mhz);
    result["part"] = json!(part);
    result["route"] = json!({
        "part": part, "tool": "nextpnr-1.0", "port_registers": 40, "folder": "f",
        "utilisation": [{"resource": "LUT4", "used": routed(2000.0), "available": 8000}],
        "seeds": [
            {"seed": 1, "fmax_mhz": routed(mhz), "slowest_path": path, "derived_clocks": 0, "folder": "f",
             "cached": false},
            {"seed": 2, "failure": "out of time"},
        ],
    });
    result
}

fn with_results() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, result) in [
        ("old.json", routed("LFE5U-85F-8", 125.0)),
        ("slower.json", routed("LFE5U-85F-8", 112.5)),
        ("other.json", routed("LFE5U-25F-6", 80.0)),
        ("unrouted.json", unrouted()),
    ] {
        sandbox.write(name, result.to_string());
    }
    sandbox
}

#[test]
fn a_slower_or_a_lost_clock_is_a_regression() {
    let sandbox = with_results();
    sandbox.run("compare old.json slower.json --fail-over 10").exits(0).says("routed");
    sandbox.run("compare slower.json old.json --fail-over 0").exits(0);
    sandbox
        .run("compare old.json slower.json --fail-over 9")
        .exits(1)
        .says("LFE5U-85F-8")
        .says("from 125 to 112.5 (-10");
    sandbox
        .run("compare old.json unrouted.json --fail-over 9")
        .exits(1)
        .says("Fmax, MHz is missing");
}

#[test]
fn clocks_of_different_parts_are_never_held_against_each_other() {
    let ran = with_results().run("compare old.json other.json --fail-over 0 --json").exits(0);
    let comparison = ran.says("differ in their part: LFE5U-85F-8 against LFE5U-25F-6").json();
    let clocks = array(&comparison["figures"]).iter().filter(|row| row["quantity"] == "Fmax, MHz");
    let rows: Vec<_> = clocks.map(|row| json!([row["subject"], row["changes"][1]])).collect();
    assert_eq!(rows, [json!(["LFE5U-85F-8", null]), json!(["LFE5U-25F-6", null])]);
}

#[test]
fn the_page_gives_the_clock_with_its_part_and_its_path() {
    let sandbox = with_results();
    sandbox.run("report old.json -o page.html --files f").exits(0);
    let page = sandbox.read("page.html");
    for text in [
        "On an LFE5U-85F-8, it reaches 125.0 MHz",
        "&lt;b&gt;sum_q (sum.sv:12)",
        "1.50 ns of logic and 6.50 ns of routing",
        "seed 2 has given no route: out of time",
        "estimated, routed",
    ] {
        assert!(page.contains(text), "no {text:?} in the page");
    }
    assert!(sandbox.read("f/route-seeds.csv").contains("LFE5U-85F-8,1,125,1.5,6.5,"));
    assert!(sandbox.read("f/route-utilisation.csv").contains("LUT4,2000,8000,25,routed"));
}
