//! Sweep files and finished sweeps of the release, and what `pqcha sweep` prints and exits with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::lab::{Lab, fixture_json, interrupt};
use crate::results::assert_report_is_whole;
use crate::shape::{NUMBER, TEXT, assert_holds, exactly, figure};

const TOOLS: [&str; 5] = ["tapasco", "tapasco-load-bitstream", "vitis_hls", "vivado", "yosys"];

/// A lab with the sweep file `<flow>.toml`, what that names, and the stand-ins.
fn unstarted(flow: &str) -> Lab {
    let file = format!("sweeps/{flow}.toml");
    Lab::with(&[&file, "tally", "sweeps/mlkem_core.zip"]).and_stand_ins(&TOOLS)
}

/// The same, with the folder `<flow>.sweep` in which the release has finished that sweep.
fn finished(flow: &str) -> Lab {
    let lab = unstarted(flow);
    lab.add(&format!("sweeps/{flow}.sweep.zip"));
    lab
}

/// A lab whose `s.toml` takes `tally` to a bitstream. The stand-in closes timing up to 243 MHz.
fn tally_sweep(keys: &str) -> Lab {
    let lab = Lab::with(&["tally"]).and_stand_ins(&TOOLS);
    let design = "platforms = ['vc709']\nkernels = ['tally']\ncompositions = ['tally']";
    lab.sandbox.write("s.toml", format!("{design}\n{keys}"));
    lab
}

/// Every result and log below `folder`. A step that runs adds or changes one.
fn results_and_logs(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(results_and_logs(&path));
        } else if path.ends_with("result.json") || path.ends_with("log") {
            let text = fs::read_to_string(&path).unwrap();
            found.insert(path, text);
        }
    }
    found
}

#[track_caller]
fn assert_has_the_stored_points(result: &Value, flow: &str) {
    let stored = fixture_json(&format!("results/sweep-{flow}.json"));
    assert_holds(result, &json!({"schema": 1, "folder": TEXT, "points": stored["points"]}));
}

/// Asserts that a dry run prints `words` in one line, whether or not an option has quotes or a `=`.
#[track_caller]
fn assert_plans(plan: &str, words: &[&str]) {
    let plain = |text: &str| text.replace('\'', "").replace('=', " ");
    let has_words = |line: &str| words.iter().all(|word| line.contains(&plain(word)));
    let is_planned = plain(plan).lines().any(has_words);
    assert!(is_planned, "no line has all of {words:?}:\n{plan}");
}

#[test]
fn collect_gives_every_value_of_a_finished_sweep() {
    for flow in ["tapasco", "open"] {
        let lab = finished(flow);
        // The points must come from the steps, and not from the last command's summary.
        fs::remove_file(lab.sandbox.path(&format!("{flow}.sweep/results.json"))).unwrap();
        assert_has_the_stored_points(&lab.json(&format!("sweep {flow}.toml --collect")), flow);
    }
}

#[test]
fn the_csv_of_a_finished_sweep_has_every_column() {
    let records = |text: &str| {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let rows: Result<Vec<BTreeMap<String, String>>, _> = reader.deserialize().collect();
        json!(rows.unwrap())
    };
    for flow in ["tapasco", "open"] {
        let lab = finished(flow);
        let stored = lab.sandbox.read(&format!("{flow}.sweep/results.csv"));
        let ran = lab.run(&format!("sweep {flow}.toml --collect --csv")).exits(0);
        assert_holds(&records(&ran.out), &records(&stored));
    }
}

#[test]
fn report_shows_every_value_of_a_finished_sweep() {
    for (flow, plot) in [("tapasco", "area"), ("open", "pareto-vc709-125mhz")] {
        let folder = format!("{flow}.sweep");
        assert_report_is_whole(&finished(flow), &folder, &format!("sweep-{flow}"), &[plot]);
    }
}

#[test]
fn a_second_run_of_a_finished_sweep_repeats_no_step() {
    for flow in ["tapasco", "open"] {
        let lab = finished(flow);
        let folder = lab.sandbox.path(&format!("{flow}.sweep"));
        let before = results_and_logs(&folder);
        let result = lab.json(&format!("sweep {flow}.toml"));
        assert_eq!(lab.sandbox.read("stand_ins/calls"), "");
        assert_eq!(results_and_logs(&folder), before);
        assert_has_the_stored_points(&result, flow);
    }
}

#[test]
fn a_new_point_of_the_tapasco_flow_takes_the_stored_hls() {
    let lab = finished("tapasco");
    // The release has left HLS at TaPaSCo's own clock.
    lab.edit("tapasco.toml", "{ min = 200, max = 260, step = 10 }", "[100]\nhls_mhz = 500");
    lab.run("sweep tapasco.toml --no-card").exits(0);
    let calls = lab.sandbox.read("stand_ins/calls");
    let mut calls: Vec<&str> = calls.lines().collect();
    calls.sort_unstable();
    assert_eq!(calls, ["compose AU280 tally_2 100", "compose vc709 tally_2 100"]);
}

/// This reads the stored results of `bench` and `synth` in the sweep's folder.
#[test]
fn a_new_point_of_the_open_flow_has_its_keys_from_the_stored_steps() {
    let lab = finished("open");
    lab.edit("open.toml", "clocks = [125]", "clocks = [150]");
    let projection = json!({
        "setting": "mlkem Butterflies=2 KeccakUnits=1",
        "parameters": {"Butterflies": "2", "KeccakUnits": "1"},
        "scheme": "kyber768",
        "op": "decaps",
        "mhz": 150,
        "area": {
            "lut": exactly(10_000, "estimated"),
            "ff": exactly(0, "estimated"),
            "bram36": exactly(0, "estimated"),
            "dsp": exactly(0, "estimated"),
        },
        "logic_delay_ns": exactly(4, "estimated"),
        "cycles": exactly(6531.5, "simulated"),
        "ops_per_s": figure("modelled"),
        "bottleneck": "pe",
        // 60% of the VC709's 433,200 LUTs hold 25 instances of 10,000.
        "fits": 25,
        "reserve": 40,
        "software": TEXT,
        "software_ns": figure("measured"),
    });
    let point = json!({"platform": "vc709", "batch": 1, "status": "ok", "projection": projection});
    assert_holds(&lab.json("sweep open.toml"), &json!({"points": [point]}));
    assert_eq!(lab.sandbox.read("stand_ins/calls"), "");
}

#[test]
fn every_key_of_the_open_flow_reaches_its_commands() {
    let lab = unstarted("open");
    lab.edit("open.toml", "open.sweep", "elsewhere");
    let plan = lab.run("sweep open.toml --dry-run --slurm").exits(0).out;
    assert_plans(&plan, &["/elsewhere/simulation/", "kyber768", "--limit=2"]);
    assert_plans(&plan, &["kyber768", "decaps", "1,4"]);
    assert_plans(&plan, &["/elsewhere/synthesis/"]);
    assert_plans(&plan, &["Butterflies=2 KeccakUnits=1 x4, batch 4", "AU280", "125"]);
    assert_plans(&plan, &["sbatch", "--mem=2G"]);
}

#[test]
fn every_key_of_the_tapasco_flow_reaches_its_commands() {
    let plan = unstarted("every-key").run("sweep every-key.toml --dry-run").exits(0).out;
    assert_plans(&plan, &["/elsewhere/hls/", "hls tally", "--hlsTimeOut 5460", "--maxThreads 6"]);
    assert_plans(&plan, &["/elsewhere/import/", "little", "as 3002"]);
    assert_plans(&plan, &["--effortLevel aggressive_area", "--deleteProjects false"]);
    for composition in [
        "[kyber2_enc x 1]",
        "[kyber2_enc x 3]",
        "[mlkem768_keygen x 1, mlkem768_enc x 1, mlkem768_dec x 1]",
        "[tally x 1, sha3 x 1]",
        "[mldsa44_sign x 6, mldsa44_verify x 3]",
        "[little x 1]",
        "[mlkem_fast x 1, ring x 1]",
        "[mlkem_small x 1]",
    ] {
        assert_plans(&plan, &["/elsewhere/points/", composition, "@ 100 MHz", "-p vc709"]);
        assert_plans(&plan, &["/elsewhere/points/", composition, "@ 150 MHz", "-p AU280"]);
    }
    assert_plans(&plan, &["/elsewhere/card/", "tapasco-load-bitstream", "--adapter 210203A7C0B1"]);
    assert_plans(&plan, &["bench", "tapasco:1", "kyber2_dec=tally", "--samples=1000"]);
}

#[test]
fn every_key_of_slurm_reaches_sbatch() {
    let plan = unstarted("every-key").run("sweep every-key.toml --dry-run --slurm").exits(0).out;
    let options = [
        "sbatch",
        "--partition=long",
        "--account=my-project",
        "--mem=48G",
        "--time=3-00:00:00",
        "--cpus-per-task=6",
        "%8",
        "--qos=long",
    ];
    assert_plans(&plan, &options);
}

#[test]
#[ignore = "needs Verilator"]
fn the_preset_and_the_parameters_of_a_core_choose_what_is_imported() {
    let import_folder = |keys: &str| {
        let lab = Lab::new();
        let design = "platforms = ['vc709']\nclocks = [100]\ncompositions = ['mine']";
        lab.sandbox.write("s.toml", format!("{design}\n[cores.mine]\ncore = 'mlkem'\n{keys}"));
        let plan = lab.run("sweep s.toml --dry-run").exits(0).out;
        // A step's folder is named by a digest of its inputs.
        plan.split("/import/").nth(1).unwrap().split('/').next().unwrap().to_owned()
    };
    let small = import_folder("preset = 'small'");
    assert_ne!(import_folder("preset = 'fast'"), small);
    assert_ne!(import_folder("preset = 'small'\nparameters = { Butterflies = 4 }"), small);
}

#[test]
fn each_effort_reaches_tapasco_under_its_name() {
    let efforts =
        ["fastest", "fast", "normal", "optimal", "aggressive_performance", "aggressive_area"];
    for effort in efforts {
        let lab = tally_sweep(&format!("clocks = [100]\neffort = '{effort}'"));
        let plan = lab.run("sweep s.toml --dry-run").exits(0).out;
        assert_plans(&plan, &[&format!("--effortLevel {effort} ")]);
    }
}

#[test]
fn a_point_of_the_tapasco_flow_has_its_keys_and_its_files() {
    let lab = tally_sweep("clocks = { min = 200, max = 260, step = 10 }");
    // As they come, the stand-ins' reports have no URAM and no worst case.
    lab.edit("stand_ins/csynth.xml", "undef", "2000");
    lab.edit("stand_ins/csynth.xml", "<DSP>", "<URAM>2</URAM><DSP>");
    lab.edit("stand_ins/utilization.txt", "| Block RAM", "| URAM | 2 | 0 | 960 |\n| Block RAM");
    let area = |lut: u32| {
        json!({
            "lut": exactly(lut, "estimated"),
            "ff": figure("estimated"),
            "bram36": figure("estimated"),
            "dsp": figure("estimated"),
            "uram": exactly(2, "estimated"),
        })
    };
    let point = json!({
        "platform": "vc709",
        "design": "tally x1",
        "pes": [{"name": "tally", "id": 9, "count": 1}],
        "clock": "200..260",
        "status": "ok",
        "folder": TEXT,
        "bitstream": TEXT,
        "mhz": 240,
        "wns_ns": exactly(0.067, "estimated"),
        "whs_ns": exactly(0.05, "estimated"),
        "wpws_ns": exactly(0.5, "estimated"),
        "tool": TEXT,
        "area": area(1000),
        "total_area": area(51_000),
        "attempts": [{"mhz": NUMBER, "status": "timing", "wns_ns": figure("estimated")}],
        "hls": [{
            "pe": "tally",
            "period_ns": exactly(3.25, "estimated"),
            "best_cycles": exactly(1000, "estimated"),
            "worst_cycles": exactly(2000, "estimated"),
            "area": area(1500),
        }],
    });
    let expected = json!({"schema": 1, "folder": TEXT, "points": [point]});
    let result = lab.json("sweep s.toml");
    assert_holds(&result, &expected);
    assert_holds(&lab.read_json("s.sweep/results.json"), &expected);

    let step = result["points"][0]["folder"].as_str().unwrap();
    for file in ["plan.json".into(), format!("{step}/task.json"), format!("{step}/result.json")] {
        assert_eq!(lab.read_json(&format!("s.sweep/{file}"))["schema"], 1, "{file}");
    }
    let bitstream = result["points"][0]["bitstream"].as_str().unwrap();
    for file in ["results.csv", bitstream, &format!("{step}/log")] {
        assert!(lab.sandbox.path("s.sweep").join(file).is_file(), "{file}");
    }
}

#[test]
fn a_point_that_misses_timing_exits_1() {
    let ran = tally_sweep("clocks = [100, 300]").run("sweep s.toml --json").exits(1);
    assert_holds(&ran.json(), &json!({"points": [{"status": "ok"}, {"status": "timing"}]}));
}

#[test]
fn a_mistake_in_the_file_exits_2() {
    tally_sweep("clocks = [100]\nno_such_key = 1").run("sweep s.toml").exits(2);
}

#[test]
fn a_failed_tool_exits_3_until_it_is_retried() {
    let lab = tally_sweep("clocks = [100]");
    lab.sandbox.write("stand_ins/rules", "compose *: fail");
    let ran = lab.run("sweep s.toml --json").exits(3);
    assert_holds(
        &ran.json(),
        &json!({"points": [{"status": "failed", "cause": TEXT, "see": TEXT}]}),
    );

    lab.sandbox.write("stand_ins/rules", "");
    lab.run("sweep s.toml").exits(3);
    lab.run("sweep s.toml --retry").exits(0);
}

/// Starts a sweep whose Vivado hangs, and returns once that has been called `calls` times.
fn start_hanging(lab: &Lab, calls: usize) -> Child {
    lab.sandbox.write("stand_ins/rules", "compose *: hang");
    let mut command = lab.command("sweep s.toml");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // The limit only keeps a broken sweep from hanging the test.
    let limit = Instant::now() + Duration::from_secs(300);
    while lab.sandbox.read("stand_ins/calls").matches("compose").count() < calls {
        assert_eq!(child.try_wait().unwrap(), None, "the sweep has ended early");
        if Instant::now() > limit {
            interrupt(&child);
        }
        thread::sleep(Duration::from_millis(50));
    }
    child
}

#[test]
fn jobs_says_how_many_steps_run_at_once() {
    let lab = tally_sweep("clocks = [100, 150]\njobs = 2");
    let mut child = start_hanging(&lab, 2);
    let meanwhile = lab.run("sweep s.toml --collect --json");
    interrupt(&child);
    child.wait().unwrap();
    let running = ["100", "150"].map(|clock| json!({"clock": clock, "status": "running"}));
    assert_holds(&meanwhile.exits(4).json(), &json!({"points": running}));
}

#[test]
fn an_interrupted_sweep_exits_130_and_what_is_left_exits_4() {
    let lab = tally_sweep("clocks = [100]");
    let mut child = start_hanging(&lab, 1);
    interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let afterwards = lab.run("sweep s.toml --collect --json").exits(4);
    assert_holds(&afterwards.json(), &json!({"points": [{"status": "pending"}]}));
}
