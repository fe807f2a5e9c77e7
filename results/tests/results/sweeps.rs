//! Which design a sweep names, with a budget and without.

use pqcha_results::sweep::SweepResult;
use serde_json::{Value, json};

fn figure(value: f64, source: &str) -> Value {
    json!({"value": value, "source": source})
}

fn area(lut: f64, dsp: f64) -> Value {
    let count = |value| figure(value, "estimated");
    json!({"lut": count(lut), "ff": count(0.0), "bram36": count(0.0), "dsp": count(dsp)})
}

fn point(pe: &str, design: String, count: u32) -> Value {
    json!({
        "platform": "vc709", "design": design, "pes": [{"name": pe, "id": 1, "count": count}],
        "clock": "200", "status": "ok", "folder": "", "attempts": [], "hls": [],
    })
}

/// Makes a point of the `open` flow. The LUTs and the DSPs are those of one instance.
fn projected(setting: &str, count: u32, [lut, dsp]: [f64; 2], rate: f64) -> Value {
    let mut point = point("core", format!("{setting} x{count}"), count);
    point["batch"] = json!(256);
    point["projection"] = json!({
        "setting": setting, "parameters": {}, "scheme": "ml-kem-768", "op": "encaps", "mhz": 200,
        "area": area(lut, dsp), "logic_delay_ns": figure(4.0, "estimated"),
        "cycles": figure(1000.0, "simulated"), "ops_per_s": figure(rate, "modelled"),
        "bottleneck": "pe", "fits": 8, "reserve": 30,
        "software_ns": figure(1e4, "measured"), "software": "a library",
    });
    point
}

/// Makes a point of the `tapasco` flow whose PEs take 1,000 LUTs each.
fn built(pe: &str, count: u32, mhz: u32) -> Value {
    let mut point = point(pe, format!("{pe} x{count}"), count);
    for key in ["wns_ns", "whs_ns", "wpws_ns"] {
        point[key] = figure(0.1, "estimated");
    }
    point["mhz"] = json!(mhz);
    point["tool"] = json!("Vivado");
    point["area"] = area(1000.0 * f64::from(count), 0.0);
    point["total_area"] = area(1e6, 0.0);
    point
}

fn sweep(points: &[Value], budget: Value) -> SweepResult {
    serde_json::from_value(json!({"pqcha": "", "folder": "", "budget": budget, "points": points}))
        .unwrap()
}

/// Returns the design that the stored answer names, and whether that is within the budget.
fn chosen(points: &[Value], budget: Value) -> Value {
    let answer = &json!(sweep(points, budget))["answers"][0];
    json!([answer["design"], answer["within_budget"]])
}

fn two_settings() -> Vec<Value> {
    vec![
        projected("lean", 1, [10_000.0, 2.0], 100.0),
        projected("lean", 4, [10_000.0, 2.0], 400.0),
        projected("lean", 6, [10_000.0, 2.0], 410.0),
        projected("wide", 1, [8_001.0, 40.0], 150.0),
        projected("wide", 2, [8_001.0, 40.0], 300.0),
    ]
}

#[test]
fn the_fastest_design_whose_instances_together_meet_every_limit_is_chosen() {
    let points = two_settings();
    assert_eq!(chosen(&points, json!({"lut": 60_000})), json!(["lean x6", true]));
    assert_eq!(chosen(&points, json!({"lut": 59_999})), json!(["lean x4", true]));
    assert_eq!(chosen(&points, json!({"lut": 39_999})), json!(["wide x2", true]));
    // This design is not on the Pareto front of LUTs.
    assert_eq!(chosen(&points, json!({"lut": 39_999, "dsp": 39})), json!(["lean x1", true]));
    assert_eq!(chosen(&points, Value::Null), json!(["lean x4", null]));
}

#[test]
fn a_wrong_design_and_one_that_does_not_fit_its_card_are_never_chosen() {
    let mut points = two_settings();
    points[2]["status"] = json!("wrong");
    points.push(projected("wide", 9, [8_001.0, 40.0], 1350.0));
    assert_eq!(chosen(&points, json!({"lut": 100_000})), json!(["lean x4", true]));
}

#[test]
fn with_nothing_in_the_budget_the_nearest_is_named_with_every_digit() {
    let points = two_settings();
    assert_eq!(
        sweep(&points, json!({"lut": 8000})).answer(),
        "For ml-kem-768 encaps on vc709, no design is within 8,000 LUTs. The nearest is 1 instance \
         of wide, which takes 8,001 LUTs (estimated) and, called in batches of 256, gives 150 \
         operations a second at an assumed 200 MHz (modelled)."
    );
    // The lean setting is a quarter over in LUTs, and the wide one has ten times the DSPs.
    assert_eq!(chosen(&points, json!({"lut": 8000, "dsp": 4})), json!(["lean x1", false]));
}

#[test]
fn the_answer_of_an_unfinished_sweep_says_that_it_may_change() {
    let mut points = two_settings();
    assert!(!sweep(&points, Value::Null).answer().contains("may change"));
    points[2]["status"] = json!("running");
    assert!(sweep(&points, Value::Null).answer().ends_with("with 1 point still to do."));
}

#[test]
fn among_bitstreams_more_instances_win_only_if_the_pes_are_the_same() {
    let mut points = vec![built("a", 1, 240), built("a", 3, 200), built("a", 4, 200)];
    assert_eq!(chosen(&points, json!({"lut": 3000})), json!(["a x3", true]));
    assert_eq!(chosen(&points, json!({"lut": 999})), json!(["a x1", false]));
    points.push(built("b", 2, 250));
    assert_eq!(chosen(&points, json!({"lut": 3000})), json!(["b x2", true]));
    points[3]["card"] = json!({"status": "wrong"});
    assert_eq!(chosen(&points, json!({"lut": 3000})), json!(["a x3", true]));
}
