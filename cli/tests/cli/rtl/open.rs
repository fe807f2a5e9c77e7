//! Sweeps of the `open` flow, with Verilator and stand-ins for Yosys and nextpnr.

use std::fs;

use serde_json::{Value, json};

use super::workspace::workspace;
use crate::json::{column, figure};
use crate::sandbox::{Ran, Sandbox};
use crate::stand_ins;
use crate::xml::texts;

const SWEEP: &str = "flow = 'open'\ncore = 'rtl/mlkem'\nscheme = 'kyber768'\nrecords = 2\nplatforms = ['vc709']\n\
                     counts = [1, 31]\nbatches = [1, 4]\n[parameters]\nKeccakUnits = [1]\nButterflies = [2, 4]\n";

/// Returns a workspace with `text` as `s.toml`, whose ML-KEM core adds wrongly with four butterflies.
fn with_sweep(text: &str) -> Sandbox {
    let sandbox = workspace();
    sandbox.edit(
        "rtl/mlkem/pqcha_mlkem_encoder.sv",
        "add(delayed_x_q, addend_q)",
        "add(delayed_x_q, Width == 4 ? 0 : addend_q)",
    );
    sandbox.write("s.toml", text);
    stand_ins::prepare(&sandbox);
    stand_ins::install(&sandbox, "yosys", "yosys");
    sandbox
}

fn sweep(sandbox: &Sandbox, options: &str) -> Ran {
    let mut command = sandbox.command(&format!("sweep s.toml {options}"));
    Ran::from(stand_ins::expose(sandbox, &mut command, &[]))
}

/// Checks the result of [`SWEEP`], and that each setting was simulated and synthesised once.
fn check_points(sandbox: &Sandbox, result: &Value) {
    assert_eq!(
        column(result, "/status"),
        json!(["ok", "ok", "ok", "ok", "wrong", "wrong", "wrong", "wrong"])
    );
    // 70% of the VC709's 433,200 LUTs hold 30 instances of 10,000.
    assert_eq!(column(result, "/projection/fits"), json!([30, 30, 30, 30, null, null, null, null]));
    let [cycles, rate] =
        ["cycles", "ops_per_s"].map(|key| figure(&result["points"][0]["projection"][key]));
    // One call holds its instance for its cycles at 200 MHz, and for a launch of some 20 us.
    assert!((1e6 / rate - cycles / 200.0 - 20.0).abs() < 1.5, "{cycles} {rate}");
    let steps = ["simulation", "synthesis"]
        .map(|step| fs::read_dir(sandbox.path("s.sweep").join(step)).unwrap().count());
    assert_eq!(steps, [2, 2]);
}

/// Marks the timing of the sweep's one test as disturbed, and checks that `--retry` repeats no more
/// than that. The real host may disturb any timing, so the others are marked as undisturbed.
fn check_retry_of_a_disturbed_timing(sandbox: &Sandbox) {
    let only_step = |kind: &str| {
        let mut steps = fs::read_dir(sandbox.path("s.sweep").join(kind)).unwrap();
        steps.next().unwrap().unwrap().path()
    };
    for kind in ["simulation", "cycles"] {
        let file = only_step(kind).join("bench.json");
        let mut benchmark: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        for result in benchmark["results"].as_array_mut().unwrap() {
            result["disturbed"] = json!(kind == "simulation");
        }
        fs::write(file, benchmark.to_string()).unwrap();
    }
    sweep(sandbox, "--retry -j 2").exits(0).says("[1/1] simulation");
    let log = fs::read_to_string(only_step("simulation").join("log")).unwrap();
    let runs = ["kat", "bench"].map(|command| log.matches(&format!(" {command} '--core")).count());
    assert_eq!(runs, [1, 2], "{log}");
    assert!(only_step("points").join("result.1.json").exists());
}

#[test]
#[ignore = "needs Verilator"]
fn points_share_their_setting_and_a_wrong_one_is_never_ranked() {
    let sandbox = with_sweep(SWEEP);
    check_points(&sandbox, &sweep(&sandbox, "--json -j 2").exits(1).json());
    sweep(&sandbox, "--details")
        .exits(1)
        .says("ok, does not fit")
        .says("kyber768 encaps fails in official kyber768");
    assert!(
        sandbox
            .read("s.sweep/results.csv")
            .starts_with("platform,design,count,batch,clock,status,")
    );

    let ran = sandbox.run("report s.sweep --files f").exits(0);
    ran.says("build 1 instance of mlkem Butterflies=2 KeccakUnits=1 and call in batches of 4");
    assert_eq!(sandbox.read("f/front.csv").lines().count(), 2);
    assert_eq!(sandbox.read("f/points.csv").matches(",wrong,").count(), 4);
    assert!(
        texts(&sandbox.read("f/pareto-vc709-200mhz.svg"), "text")
            .contains(&"Xing and Li, TCHES 2021".into())
    );

    // Another clock needs no tool again; an edit does.
    sandbox.write("s.toml", format!("clocks = [200, 300]\n{SWEEP}"));
    sweep(&sandbox, "--dry-run").exits(0).says("4 of 20 steps are left");
    sweep(&sandbox, "").exits(1).says("the logic alone takes 4 ns");
    sandbox.edit("rtl/lib/stream/pqcha_fifo.sv", "/// A queue", "/// One queue");
    sweep(&sandbox, "--dry-run").exits(0).says("20 of 20 steps are left");
}

#[test]
#[ignore = "needs Verilator"]
fn a_mix_takes_the_time_of_all_its_calls_and_new_weights_run_no_tool() {
    // This setting of the workspace's core is right, and shares its build with the test above.
    let text = "flow = 'open'\ncore = 'rtl/mlkem'\nscheme = 'kyber512'\nrecords = 1\nplatforms = ['vc709']\n\
                mix = { keygen = 1, decaps = 3 }\nparameters = { Butterflies = [2], KeccakUnits = [1] }";
    let sandbox = with_sweep(text);
    let check_rate = |result: &Value, keygens: f64, decapsulations: f64| {
        let projection = &result["points"][0]["projection"];
        let cycles = |call: usize| figure(&projection["mix"][call]["cycles"]);
        assert!(cycles(0) < cycles(1), "{projection}");
        // The one instance is held for each call's cycles at 200 MHz, and for a launch of some 20 us.
        let all_cycles = keygens * cycles(0) + decapsulations * cycles(1);
        let mean_us = all_cycles / 200.0 / (keygens + decapsulations) + 20.0;
        assert!((1e6 / figure(&projection["ops_per_s"]) - mean_us).abs() < 1.5, "{projection}");
    };
    let ran = sweep(&sandbox, "--json").exits(0).says("a mix of kyber512 (1 keygen, 3 decaps)");
    let result = ran.says("[3/3]").json();
    check_rate(&result, 1.0, 3.0);
    let provenance = &result["provenance"];
    assert_eq!(provenance["core"]["parameters"]["Butterflies"], "2");
    assert!(
        provenance["tools"]["verilator"].is_string() && provenance["tools"]["yosys"].is_string()
    );

    check_retry_of_a_disturbed_timing(&sandbox);

    sandbox.edit("s.toml", "keygen = 1", "keygen = 27");
    sweep(&sandbox, "--dry-run").exits(0).says("1 of 4 steps are left");
    check_rate(&sweep(&sandbox, "--json").exits(0).json(), 27.0, 3.0);
    // The test of the scheme has timed keygen, and still serves.
    sandbox.edit("s.toml", "keygen = 27, ", "");
    sweep(&sandbox, "--dry-run").exits(0).says("1 of 4 steps are left");
    let alone = &sweep(&sandbox, "--json").exits(0).json()["points"][0]["projection"];
    let in_mix = &result["points"][0]["projection"]["mix"][1];
    assert_eq!([&alone["op"], &alone["ops_per_s"]], [&in_mix["op"], &in_mix["alone_ops_per_s"]]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_routed_clock_stands_beside_the_points_and_changes_none() {
    // This setting shares its build with the tests above.
    let text = "flow = 'open'\ncore = 'rtl/mlkem'\nscheme = 'kyber512'\nrecords = 1\nplatforms = ['vc709']\n\
                parameters = { Butterflies = [2], KeccakUnits = [1] }\n";
    let sandbox = with_sweep(text);
    stand_ins::install(&sandbox, "nextpnr", "nextpnr-ecp5");
    let plain = sweep(&sandbox, "--json").exits(0).json();
    sandbox.write("plain.json", plain.to_string());

    sandbox.append("s.toml", "route = { part = '45F-7', seeds = 2 }");
    sweep(&sandbox, "--dry-run")
        .exits(0)
        .says("2 of 3 steps are left")
        .says("LFE5U-45F-7 with 2 seeds");
    let mut result = sweep(&sandbox, "--json").exits(0).json();
    assert_eq!(result["provenance"]["tools"]["nextpnr"], "nextpnr-0.0");
    let projection = &mut result["points"][0]["projection"];
    let routed = projection.as_object_mut().unwrap().remove("routed").unwrap();
    assert_eq!(*projection, plain["points"][0]["projection"]);
    assert_eq!(routed["fmax_mhz"], json!({"value": 120.0, "source": "routed"}));
    assert_eq!(
        [&routed["part"], &routed["fmax_spread_percent"]],
        [&json!("LFE5U-45F-7"), &json!(8.3)]
    );

    sweep(&sandbox, "").exits(0).says("The routed clock of each setting").says("120.0");
    assert!(sandbox.read("s.sweep/results.csv").contains(",120,LFE5U-45F-7"));
    sandbox.run("report s.sweep --files f").exits(0);
    assert!(sandbox.read("f/routed.csv").contains("LFE5U-45F-7,120,2,8.3,routed"));
    sandbox.run("compare s.sweep plain.json --fail-over 5").exits(1).says("on LFE5U-45F-7");

    // A setting that is too large for the part still suits the card.
    sandbox.edit("s.toml", "45F-7", "25F");
    let too_large = sweep(&sandbox, "--json").exits(0).says("5,712 too many").json();
    assert_eq!(column(&too_large, "/status"), json!(["ok"]));
    assert_eq!(column(&too_large, "/projection/routed"), json!([null]));
}

#[test]
#[ignore = "needs Verilator and toolflow/slurm.sh"]
fn on_slurm_it_gives_the_same() {
    stand_ins::assert_slurm_is_private();
    let sandbox = with_sweep(&format!("threads = 1\n{SWEEP}[slurm]\nmemory = '1G'"));
    check_points(&sandbox, &sweep(&sandbox, "--slurm --wait --json").exits(1).json());
}

#[test]
fn a_mistake_in_the_file_names_its_line() {
    for (from, to, message) in [
        ("flow = 'open'", "", "s.toml:7: `batches` needs `flow = \"open\"`"),
        ("records = 2", "effort = 'fast'", "s.toml:4: `effort` needs `flow = \"tapasco\"`"),
        ("core = 'rtl/mlkem'", "", "s.toml: missing key `core`"),
        ("rtl/mlkem", "nowhere", "s.toml:2: nowhere does not exist"),
        ("rtl/mlkem", "sha3", "s.toml:3: `sha3` has no such NIST call"),
        ("kyber768", "kyber769", "s.toml:3: "),
        ("vc709", "zcu102", "s.toml:5: the link model has vc709 and AU280"),
        ("31", "129", "s.toml:6: 129 is above 128"),
        ("[2, 4]", "[2.5]", "s.toml:10: a parameter is a whole number or a string"),
        (
            "records = 2",
            "clocks = { min = 100, max = 200 }",
            "s.toml:4: the `open` flow builds nothing for a card",
        ),
        ("records = 2", "reserve = 100", "s.toml:4: `reserve` is a percentage"),
        ("records = 2", "route = 3", "s.toml:4: "),
        ("records = 2", "route = { part = 'vc709' }", "25F, 45F or 85F"),
        ("records = 2", "route.part = '85F'\nroute.seeds = 0", "s.toml:5: "),
        ("records = 2", "route = { seed = 2 }", "`seeds`"),
    ] {
        sweep(&with_sweep(&SWEEP.replace(from, to)), "--dry-run").exits(2).says(message);
    }
    let with_route = with_sweep(&format!("route = true\n{SWEEP}"));
    Ran::from(with_route.command("sweep s.toml").env("PATH", ""))
        .exits(3)
        .says("Verilator")
        .says("yosys")
        .says("nextpnr");
}
