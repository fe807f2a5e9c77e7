//! `pqcha compare`, on results that are written by hand or were written by release 0.1.0.

use std::fs;

use serde_json::{Value, json};

use crate::json::{array, figure, string};
use crate::sandbox::{Sandbox, edited, flipped, in_package};

/// Reads a file that release 0.1.0 has written.
fn released(name: &str) -> Value {
    let path = in_package("tests/release/fixtures").join(name);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Says of `result` that it is of the core `my_core` in `preset`, with sources whose digest is `digest`.
fn of_core(mut result: Value, preset: &str, digest: &str) -> Value {
    let core =
        json!({"name": "my_core", "preset": preset, "parameters": {"P": preset}, "digest": digest});
    result["provenance"] =
        json!({"pqcha": "0.1.0", "command": ["pqcha"], "tools": {}, "core": core});
    result
}

fn synthesis(lut: f64, dsp: f64) -> Value {
    let estimated = |value: f64| json!({"value": value, "source": "estimated"});
    json!({
        "schema": 1, "kind": "synth", "core": "my_core", "lut": estimated(lut), "ff": estimated(500.0),
        "dsp": estimated(dsp), "bram36": estimated(1.5), "logic_delay_ns": estimated(4.0),
        "tool": "Yosys 1.0", "parameters": {}, "folder": "f", "cached": false,
    })
}

/// Makes a simulated benchmark of single encapsulations, at 200 MHz.
fn simulation(cycles: f64) -> Value {
    let mut run = released("results/bench-rtl.json");
    run["results"] = json!([run["results"][0]]);
    run["results"][0]["cycles"] = json!({"value": cycles, "source": "simulated"});
    run["projected_mhz"] = json!(200.0);
    run
}

/// Makes a benchmark of a card whose calls take `median` ns, and nine in ten of them within `range`.
fn card_times(median: f64, range: [f64; 2]) -> Value {
    let mut run = released("results/bench-virtual.json");
    run["results"] = json!([run["results"][0]]);
    let way = &mut run["results"][0];
    way["total_ns"] = json!({
        "value": median, "source": "measured", "p5": range[0], "p95": range[1], "mean": median, "n": 300,
    });
    way["software_ns"] = json!({"value": 10e3, "source": "measured"});
    way["software_all_cores_ops_per_s"] = json!({"value": 120e3, "source": "measured"});
    run
}

fn with_files(files: &[(&str, Value)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, content) in files {
        sandbox.write(name, format!("{content:#}"));
    }
    sandbox
}

/// Finds the change of the second design in the row of `quantity`.
fn change<'a>(comparison: &'a Value, quantity: &str) -> &'a Value {
    let mut rows = array(&comparison["figures"]).iter();
    &rows.find(|row| row["quantity"] == quantity).unwrap()["changes"][1]
}

fn design_names(comparison: &Value) -> Vec<&str> {
    array(&comparison["designs"]).iter().map(|design| string(&design["name"])).collect()
}

#[test]
fn cycles_compare_exactly_and_fail_only_beyond_the_limit() {
    let sandbox = with_files(&[
        ("old.json", simulation(2000.0)),
        ("one.json", simulation(2001.0)),
        ("five.json", simulation(2100.0)),
        ("more.json", simulation(2101.0)),
    ]);
    let comparison = sandbox.run("compare old.json one.json --json").exits(0).json();
    assert_eq!(*change(&comparison, "cycles"), json!({"percent": 0.05, "trend": "worse"}));
    sandbox
        .run("compare old.json one.json --fail-over 0")
        .exits(1)
        .says("from 2,000 to 2,001 (+0.05%)");
    sandbox
        .run("compare old.json five.json --fail-over 5")
        .exits(0)
        .says("Nothing is worse by more than 5%");
    sandbox.run("compare old.json more.json --fail-over 5%").exits(1).says("1 regression");
    sandbox.run("compare more.json old.json --fail-over 0").exits(0).says("better");
    // Without a limit, nothing is asked but the comparison.
    sandbox.run("compare old.json more.json").exits(0).says("worse");
}

#[test]
fn a_lower_throughput_and_growth_from_nothing_are_regressions() {
    let mut slower = simulation(2000.0);
    let rate = &mut slower["results"][0]["projected"]["ops_per_s"];
    rate["value"] = json!(figure(rate) * 0.75);
    let sandbox = with_files(&[
        ("old.json", simulation(2000.0)),
        ("slower.json", slower),
        ("no-dsp.json", synthesis(1000.0, 0.0)),
        ("dsp.json", synthesis(1000.0, 4.0)),
    ]);
    sandbox.run("compare old.json slower.json --fail-over 24").exits(1).says("(-25.0%)");
    sandbox.run("compare old.json slower.json --fail-over 26").exits(0);
    sandbox.run("compare no-dsp.json dsp.json --fail-over 1000").exits(1).says("DSP from 0 to 4");
}

#[test]
fn a_throughput_that_the_hosts_packing_limits_is_no_regression() {
    let mut limited = simulation(2000.0);
    let rate = &mut limited["results"][0]["projected"]["ops_per_s"];
    let value = figure(rate) * 0.75;
    *rate = json!({"value": value, "source": "modelled", "p5": 0.9 * value, "p95": 1.1 * value, "mean": value, "n": 3});
    let sandbox = with_files(&[("old.json", simulation(2000.0)), ("limited.json", limited)]);
    sandbox.run("compare old.json limited.json --fail-over 0").exits(0).says("unjudged");
}

#[test]
fn host_times_count_only_beyond_their_noise() {
    let trend_of = |new: Value| {
        let old = card_times(100e3, [90e3, 130e3]);
        let sandbox = with_files(&[("old.json", old), ("new.json", new)]);
        let ran = sandbox.run("compare old.json new.json --fail-over 5 --json");
        (string(&change(&ran.json(), "time, us")["trend"]).to_owned(), ran.code)
    };
    let far_slower = card_times(150e3, [140e3, 160e3]);
    assert_eq!(trend_of(card_times(135e3, [125e3, 160e3])), ("within-noise".into(), 0));
    assert_eq!(trend_of(far_slower.clone()), ("worse".into(), 1));
    assert_eq!(trend_of(card_times(70e3, [65e3, 80e3])), ("better".into(), 0));

    let mut on_a_slower_day = far_slower.clone();
    on_a_slower_day["results"][0]["software_ns"]["value"] = json!(15e3);
    assert_eq!(trend_of(on_a_slower_day), ("within-noise".into(), 0));

    let mut on_another_host = far_slower.clone();
    on_another_host["host"]["cpu"] = json!("another processor");
    assert_eq!(trend_of(on_another_host), ("not-judged".into(), 0));

    let mut on_a_busy_host = far_slower;
    on_a_busy_host["results"][0]["software_all_cores_ops_per_s"]["value"] = json!(80e3);
    assert_eq!(trend_of(on_a_busy_host), ("not-judged".into(), 0));
}

#[test]
fn a_new_failure_and_a_lost_figure_are_regressions_at_any_limit() {
    let sandbox = with_files(&[("whole.json", released("results/bench-rtl.json"))]);
    let vectors = sandbox.generate("kyber512 --count 2");
    sandbox.write("good.json", sandbox.kat(&vectors, "--json").exits(0).out);
    let spoilt = edited(&vectors, 1, "ss", |hex| flipped(hex, 0));
    sandbox.write("bad.json", sandbox.kat(spoilt, "--json").exits(1).out);
    sandbox
        .run("compare good.json bad.json --fail-over 99")
        .exits(1)
        .says("kyber512 vectors: 1 of 2 failed");
    sandbox.run("compare bad.json good.json --fail-over 0").exits(0).says("2 passed");

    let mut part = released("results/bench-rtl.json");
    part["results"] = json!([part["results"][0]]);
    sandbox.write("part.json", part.to_string());
    sandbox
        .run("compare whole.json part.json --fail-over 99")
        .exits(1)
        .says("batch 4: cycles is missing");
    sandbox.run("compare part.json whole.json --fail-over 0").exits(0);
}

/// Makes three designs, of which `wide` is the fastest, `tiny` the smallest and `even` the best by the product.
fn three_designs() -> Sandbox {
    let sandbox = Sandbox::new();
    for (preset, cycles, lut) in
        [("tiny", 9000.0, 4000.0), ("even", 3000.0, 8000.0), ("wide", 2000.0, 30e3)]
    {
        for (kind, result) in [("bench", simulation(cycles)), ("synth", synthesis(lut, 2.0))] {
            sandbox
                .write(&format!("{preset}/{kind}.json"), of_core(result, preset, "aa").to_string());
        }
    }
    sandbox
}

#[test]
fn several_designs_are_ranked_by_time_area_and_their_product() {
    let sandbox = three_designs();
    sandbox
        .run("compare tiny even wide")
        .exits(0)
        .says("the fastest is my_core wide, the smallest is my_core tiny");

    let comparison = sandbox.run("compare tiny even wide --json").exits(0).json();
    let places = array(&comparison["rankings"][0]["places"]).iter().map(|place| {
        let ranks = ["time_us", "lut", "lut_ms"].map(|key| &place[key]["rank"]);
        json!([place["design"], figure(&place["time_us"]), figure(&place["lut_ms"]), ranks])
    });
    // At 200 MHz, 3,000 cycles take 15 us, and 8,000 LUTs for that long are 120 LUT x ms.
    let expected = json!([
        ["my_core even", 15.0, 120.0, [2, 2, 1]],
        ["my_core tiny", 45.0, 180.0, [3, 1, 2]],
        ["my_core wide", 10.0, 300.0, [1, 3, 3]],
    ]);
    assert_eq!(places.collect::<Value>(), expected);
}

#[test]
fn a_design_that_fails_its_test_gets_no_rank() {
    let sandbox = three_designs();
    sandbox.write("wide/kat.json", of_core(released("results/kat.json"), "wide", "aa").to_string());
    sandbox
        .run("compare tiny even wide")
        .exits(0)
        .says("the fastest is my_core even")
        .says("wide (fails kat)");
    let text = sandbox.run("compare tiny wide").exits(0).out;
    assert!(
        text.starts_with("my_core wide has a failure in kat.") && !text.contains("times the"),
        "{text}"
    );
}

#[test]
fn files_in_any_order_are_sorted_into_their_designs() {
    let sandbox = three_designs();
    let files = "wide/synth.json tiny/bench.json tiny/synth.json wide/bench.json";
    let comparison = sandbox.run(&format!("compare {files} --json")).exits(0).json();
    assert_eq!(design_names(&comparison), ["my_core wide", "my_core tiny"]);
    assert_eq!(change(&comparison, "cycles")["percent"], 350.0);
    sandbox.run(&format!("compare {files}")).exits(0).says("4.5 times the time");
}

#[test]
fn two_states_of_a_core_and_two_runs_of_one_get_different_names() {
    let sandbox = with_files(&[
        ("a.json", of_core(simulation(2000.0), "fast", "0123456789")),
        ("b.json", of_core(simulation(2000.0), "fast", "abcdefabcd")),
        ("c.json", of_core(simulation(2000.0), "fast", "0123456789")),
    ]);
    let changed = sandbox.run("compare a.json b.json --json").exits(0).json();
    assert_eq!(design_names(&changed), ["my_core fast (01234567)", "my_core fast (abcdefab)"]);
    let repeated = sandbox.run("compare a.json c.json --json").exits(0).json();
    assert_eq!(design_names(&repeated), ["my_core fast (a.json)", "my_core fast (c.json)"]);
}

#[test]
fn it_warns_where_the_results_were_not_taken_alike() {
    let sandbox = three_designs();
    let mut slow_memory = of_core(simulation(3000.0), "even", "bb");
    slow_memory["simulation"]["latency"] = json!(99);
    sandbox.write("even/bench.json", slow_memory.to_string());
    fs::remove_file(sandbox.path("wide/synth.json")).unwrap();
    let comparison = sandbox.run("compare tiny even wide --json").exits(0).json();
    let warnings = comparison["warnings"].to_string();
    for expected in
        ["memory latency 99", "in even are of different sources", "wide has no result of synth"]
    {
        assert!(warnings.contains(expected), "{warnings}");
    }
}

#[test]
fn every_result_of_the_first_release_is_compared_and_its_core_is_unknown() {
    let results =
        ["bench-rtl", "bench-virtual", "hybrid", "kat", "partition", "sweep-open", "sweep-tapasco"];
    let mut names = results.map(|name| format!("results/{name}.json")).to_vec();
    names.push("link.json".into());
    for name in names {
        let sandbox = with_files(&[("a.json", released(&name)), ("b.json", released(&name))]);
        let comparison = sandbox.run("compare a.json b.json --fail-over 0 --json").exits(0).json();
        assert_eq!(design_names(&comparison), ["unknown core (a.json)", "unknown core (b.json)"]);
        assert!(
            array(&comparison["figures"]).len() + array(&comparison["verdicts"]).len() > 1,
            "{name}"
        );
        let text = sandbox.run("compare a.json b.json").exits(0).out;
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    }
}

#[test]
fn the_values_of_a_trace_are_compared_and_never_shown() {
    let sandbox = Sandbox::new();
    sandbox.run("trace --scheme ml-kem-512 --op keygen --record 0 -o a.json").exits(0);
    let mut trace = sandbox.read_json("a.json");
    let secret_key = string(&trace["calls"][0]["values"]["sk"]).to_owned();
    trace["calls"][0]["values"]["sk"] = json!(flipped(&secret_key, 40));
    sandbox.write("b.json", trace.to_string());

    let ran = sandbox.run("compare a.json b.json --json").exits(0);
    assert!(!ran.out.to_lowercase().contains(&secret_key[..16].to_lowercase()));
    let comparison = ran.json();
    let rows = array(&comparison["verdicts"]).iter();
    let differing: Vec<_> = rows.filter(|row| row["values"][0] != row["values"][1]).collect();
    assert_eq!(differing.len(), 1);
    assert_eq!(differing[0]["subject"], "ml-kem-512 keygen, sk");
}

#[test]
fn what_cannot_be_compared_is_refused_with_its_cause() {
    let sandbox = three_designs();
    sandbox.run("compare tiny/bench.json tiny/synth.json").exits(2).says("nothing to compare");
    sandbox.run("compare tiny/bench.json wide/synth.json").exits(2).says("shares no figure");
    sandbox.run("compare tiny wide --fail-over=-1").exits(2).says("a percentage of 0 or more");
    sandbox.run("compare tiny missing.json").exits(2).says("missing.json");
    sandbox.write("empty/notes.json", "{}");
    sandbox.run("compare tiny empty").exits(2).says("empty: holds no result");
    sandbox.write("both.json", sandbox.run("compare tiny wide --json").exits(0).out);
    sandbox.run("compare both.json both.json").exits(2).says("is a comparison itself");

    // A run that was killed leaves a cut file, and its figures must not go missing unseen.
    sandbox.write("wide/kat.json", "{\n\"schema\": 1,\n\"kind\": ");
    sandbox.run("compare tiny wide").exits(2).says("wide/kat.json:3");
}

#[test]
fn a_name_in_a_result_cannot_steer_the_terminal() {
    let hostile = of_core(simulation(2100.0), "x\u{1b}[2J\ny", "aa");
    let sandbox = with_files(&[("a.json", simulation(2000.0)), ("b.json", hostile)]);
    let ran = sandbox.run("compare a.json b.json --fail-over 1").exits(1);
    assert!(!ran.out.contains('\u{1b}') && ran.out.contains(r"x\u{1b}[2J\ny"), "{}", ran.out);
}

#[test]
fn the_report_sets_the_designs_of_its_folders_side_by_side() {
    let sandbox = three_designs();
    sandbox.run("report tiny wide --files f").exits(0).says("Against my_core tiny");
    let ranking = sandbox.read("f/ranking.csv");
    let rows: Vec<_> = ranking.lines().skip(1).collect();
    assert!(rows[0].starts_with("my_core tiny,200,45,2,4000,1,"), "{ranking}");
    assert!(rows[1].starts_with("my_core wide,200,10,1,30000,2,"), "{ranking}");
    assert!(sandbox.read("f/compare.csv").contains("synth,LUT,4000,30000,650,worse,estimated"));

    sandbox.write("gate.json", sandbox.run("compare tiny wide --fail-over 5 --json").exits(1).out);
    sandbox.run("report gate.json -o gate.html").exits(0).says("1 regression");
    assert!(sandbox.read("gate.html").contains("LUT from 4,000 to 30,000"));
}

#[test]
fn a_lone_result_goes_with_the_run_that_it_follows() {
    let sandbox = with_files(&[
        ("old.json", of_core(simulation(2000.0), "fast", "aa")),
        ("new.json", of_core(simulation(2000.0), "fast", "aa")),
        ("small.json", of_core(synthesis(1000.0, 2.0), "fast", "aa")),
        ("large.json", of_core(synthesis(2000.0, 2.0), "fast", "aa")),
        ("kat.json", of_core(released("results/kat.json"), "fast", "aa")),
    ]);
    let gate = "compare old.json new.json small.json large.json kat.json --fail-over 5 --json";
    let comparison = sandbox.run(gate).exits(1).json();
    assert_eq!(comparison["designs"][0]["files"], json!(["old.json", "small.json"]));
    assert_eq!(comparison["designs"][1]["files"], json!(["new.json", "large.json", "kat.json"]));
}

#[test]
fn a_failure_that_grows_is_a_regression() {
    let mut worse = released("results/kat.json");
    worse["suites"][1]["failed"] = json!(4);
    let sandbox = with_files(&[("bad.json", released("results/kat.json")), ("worse.json", worse)]);
    sandbox
        .run("compare bad.json worse.json --fail-over 99")
        .exits(1)
        .says("checks: 4 of 32 failed");
    sandbox.run("compare worse.json bad.json --fail-over 0").exits(0);
}

#[test]
fn a_gate_that_can_judge_nothing_does_not_pass() {
    let on_host = |cpu: &str, median: f64| {
        let mut run = card_times(median, [median; 2]);
        run["host"]["cpu"] = json!(cpu);
        run["results"][0]["ops_per_s"].take();
        run["results"][0]["projected"]["ops_per_s"].take();
        run
    };
    let sandbox =
        with_files(&[("a.json", on_host("one", 1e5)), ("b.json", on_host("another", 1e6))]);
    sandbox.run("compare a.json b.json").exits(0).says("different hosts");
    sandbox.run("compare a.json b.json --fail-over 5").exits(2).says("that --fail-over can judge");
}

#[test]
fn a_stray_or_stale_file_in_a_folder_hides_no_regression() {
    let sandbox = three_designs();
    sandbox.write("new/bench.json", of_core(simulation(9900.0), "tiny", "aa").to_string());
    sandbox.write("new/bench-old.json", sandbox.read("tiny/bench.json"));
    sandbox.run("compare tiny new --fail-over 5").exits(1).says("from 9,000 to 9,900");

    sandbox.write("edited/bench.json", of_core(simulation(9000.0), "tiny", "bb").to_string());
    sandbox.write("edited/synth.json", sandbox.read("tiny/synth.json"));
    sandbox.run("compare tiny edited --fail-over 5").exits(2).says("different sources");
    assert!(!sandbox.run("compare tiny edited").exits(0).out.contains("LUT x ms"));
}

#[test]
fn the_spread_of_signing_is_no_noise() {
    let signing = |mean: f64| {
        let mut run = card_times(mean, [mean / 2.0, mean * 3.0]);
        run["results"][0]["op"] = json!("sign");
        run
    };
    let sandbox = with_files(&[("a.json", signing(700e3)), ("b.json", signing(1400e3))]);
    sandbox
        .run("compare a.json b.json --fail-over 50")
        .exits(1)
        .says("mean time, us from 700 to 1,400");
}

#[test]
fn a_comparison_is_saved_beside_its_results_and_replaces_none_of_them() {
    let sandbox = three_designs();
    for _ in 0..2 {
        sandbox.run("compare tiny wide -o wide/compare.json").exits(0);
    }
    assert_eq!(sandbox.read_json("wide/compare.json")["kind"], "compare");
    sandbox.run("compare tiny wide -o wide/synth.json").exits(2).says("--force");
}

#[test]
fn a_report_names_the_files_that_only_an_earlier_one_has_written() {
    let sandbox = three_designs();
    assert_eq!(sandbox.run("report tiny wide --files f").exits(0).err, "");
    sandbox.write("f/mine.tex", "My own table.");
    let warning = sandbox.run("report wide --files f").exits(0).err;
    assert!(warning.contains("ranking") && !warning.contains("mine"), "{warning}");
}

#[test]
fn a_sweep_over_two_presets_is_no_mix_of_old_and_new_sources() {
    let mut sweep = of_core(released("results/sweep-tapasco.json"), "fast", "aa");
    let second_preset = of_core(json!({}), "small", "aa")["provenance"]["core"].take();
    sweep["provenance"]["further_cores"] = json!([second_preset]);
    let sandbox = with_files(&[("a.json", sweep.clone()), ("b.json", sweep)]);
    let comparison = sandbox.run("compare a.json b.json --fail-over 0 --json").exits(0).json();
    assert_eq!(comparison["warnings"], json!([]));
}
