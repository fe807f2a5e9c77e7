//! Sweeps on one machine.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::lab::{Lab, Toolflow, on_every_toolflow};
use crate::json::{array, column, string};
use crate::sandbox::Ran;
use crate::xml::texts;

on_every_toolflow!([
    every_point_gets_its_figures_and_negative_slack_fails,
    a_search_finds_the_highest_clock_that_closes,
    a_search_keeps_its_best_clock_through_mishaps,
    a_killed_sweep_repeats_no_finished_step,
    a_failed_point_is_recorded_and_the_rest_go_on,
    a_point_that_times_out_leaves_nothing_running,
    a_changed_header_is_synthesised_again,
    the_printed_commands_work_in_a_shell,
    an_rtl_core_is_imported_once_and_composed_beside_a_kernel,
    the_report_draws_its_areas_beside_the_papers,
]);

/// The start of a sweep file with one kernel on one platform.
const ONE_PE: &str = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\n";

fn an_rtl_core_is_imported_once_and_composed_beside_a_kernel(toolflow: &Toolflow) {
    let text = "platforms = ['vc709']\nclocks = [100]\ncompositions = [{ mine = 2, kyber2_enc = 1 }, 'mine', 'sha3']\n\
                cores.mine = { core = 'mlkem', preset = 'small' }";
    let lab = Lab::with(toolflow, text);
    let result = lab.sweep("--json").exits(0).json();
    assert_eq!(column(&result, "/area/lut/value"), json!([3e3, 1e3, 1e3]));
    assert_eq!(column(&result, "/pes/0/id"), json!([3002, 3002, 3001]));
    assert_eq!(fs::read_dir(lab.sandbox.path("s.sweep/import")).unwrap().count(), 2);
    assert_eq!(lab.take_calls_of("hls").len(), 1);

    lab.sandbox.write("s.toml", text.replace("small", "fast"));
    lab.sweep("--dry-run").exits(0).says("3 of 6 steps").says("ip.zip as 3002");
    lab.sandbox.write("s.toml", text.replace("small", "tiny"));
    lab.sweep("").exits(2).says("s.toml:4: `mlkem` has no preset `tiny`");
}

fn the_report_draws_its_areas_beside_the_papers(toolflow: &Toolflow) {
    let lab = Lab::with(
        toolflow,
        "platforms = ['u280']\ncompositions = ['mlkem768_enc']\nclocks = [80, 400]",
    );
    lab.sweep("").exits(1);
    let ran = lab.sandbox.run("report s.sweep --files f").exits(0);
    ran.says("Of 2 designs, 1 met timing").says("at 80 MHz in 1,000 LUTs (estimated)");
    assert!(
        lab.sandbox
            .read("f/area.csv")
            .ends_with("PQC-HA kyber3_enc,ok,450,57164,48447,27,137,published\n")
    );
    let shown = texts(&lab.sandbox.read("f/area.svg"), "text");
    assert!(shown.contains(&"mlkem768_enc x1 (estimated, timing)".into()), "{shown:?}");
}

fn every_point_gets_its_figures_and_negative_slack_fails(toolflow: &Toolflow) {
    let text = "platforms = ['vc709', 'u280']\ncounts = [1, 3]\nclocks = [80, 235]\n\
                compositions = [{ kyber2_enc = 1, kyber2_dec = 1 }]";
    let lab = Lab::with(toolflow, text);
    let result = lab.sweep("--json -j 2").exits(1).json();
    // Both platforms give the same figures.
    let twice = |half: Value| json!([array(&half), array(&half)].concat());
    // TaPaSCo takes a slack of -0.3 ns for success, so it calls the last of these a failure, and no other.
    assert_eq!(column(&result, "/wns_ns/value"), twice(json!([8.3, 0.055, 7.9, -0.345])));
    assert_eq!(column(&result, "/status"), twice(json!(["ok", "ok", "ok", "timing"])));
    assert_eq!(column(&result, "/area/lut/value"), twice(json!([2e3, 2e3, 6e3, 6e3])));
    assert_eq!(column(&result, "/total_area/bram36/value"), twice(json!([78., 78., 84., 84.])));
    let point = &result["points"][5];
    assert_eq!(point["area"]["ff"], json!({"value": 4000.0, "source": "estimated"}));
    assert_eq!(point["hls"][1]["area"]["bram36"]["value"], 1.5);
    assert_eq!(point["hls"][1].get("worst_cycles"), None);
    let bitstream = lab.sandbox.read(&format!("s.sweep/{}", string(&point["bitstream"])));
    assert_eq!(point["platform"], "AU280");
    assert_eq!(bitstream, "kyber2_enc_1_kyber2_dec_1 at 235 MHz\n");
    assert_eq!(lab.take_calls_of("hls").len(), 8);

    lab.sandbox.write("s.toml", text.replace("[80, 235]", "[235, 240]").replace("[1, 3]", "[1]"));
    let ran = lab.sweep("").exits(1).says("4 points: 2 ok, 2 timing");
    ran.says("setup slack -0.033 ns")
        .says("from pe/lane_reg/C to pe/state_reg/D")
        .says("estimated");
    // Each platform has one new clock, for two kernels and one design.
    assert_eq!(lab.take_calls().len(), 6);
    let result = lab.sweep("--collect --json").json();
    let log = format!("s.sweep/{}/log", string(&result["points"][1]["folder"]));
    assert!(lab.sandbox.read(&log).ends_with("exit status: 0\n"), "TaPaSCo calls this a success");
    let csv = lab.sweep("--csv").exits(1).out;
    assert_eq!(csv, lab.sandbox.read("s.sweep/results.csv"));
    assert!(
        csv.starts_with(
            "platform,design,clock,status,mhz,wns_ns,whs_ns,wpws_ns,lut,ff,bram36,dsp,"
        )
    );
    let row =
        "\nvc709,kyber2_enc x1 + kyber2_dec x1,240,timing,240,-0.033,0.05,0.5,2000,4000,3,6,,";
    assert!(csv.contains(row), "{csv}");
    lab.assert_no_calls();
}

fn a_search_finds_the_highest_clock_that_closes(toolflow: &Toolflow) {
    let lab = Lab::with(toolflow, &format!("{ONE_PE}clocks = {{ min = 100, max = 450 }}"));
    lab.set_rules("compose * 240: hang");
    let mut first = lab.run_until("", "compose vc709 kyber2_enc_1 240");
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(lab.take_calls()[1], "compose vc709 kyber2_enc_1 450");
    lab.set_rules("");

    // The critical path of 4.1 ns allows 243.9 MHz.
    let result = lab.sweep("--json").exits(0).json();
    assert_eq!(column(&result, "/mhz"), json!([240]));
    assert_eq!(
        lab.take_calls(),
        ["compose vc709 kyber2_enc_1 240", "compose vc709 kyber2_enc_1 245"]
    );

    lab.sandbox.write("s.toml", format!("{ONE_PE}clocks = {{ min = 300, max = 450 }}"));
    lab.sweep("").exits(1).says("no clock closes; at 300 MHz: setup slack -0.767 ns");
}

fn a_search_keeps_its_best_clock_through_mishaps(toolflow: &Toolflow) {
    let lab = Lab::with(toolflow, &format!("{ONE_PE}clocks = {{ min = 235, max = 245 }}"));
    lab.set_rules("compose * 245: unroutable\ncompose * 240: hang");
    let mut first = lab.run_until("", "compose vc709 kyber2_enc_1 240");
    let point = lab.sweep("--collect --json").exits(4).json()["points"][0].take();
    assert_eq!(point["mhz"], 235);
    assert_eq!(point["attempts"][0]["status"], "timing");
    lab.set_rules("compose * 240: fail");
    assert_eq!(first.wait().unwrap().code(), Some(3));
    assert_eq!(column(&lab.sweep("--collect --json").says("licence").json(), "/mhz"), json!([235]));

    let text = lab.sandbox.read("s.toml");
    lab.sandbox.write("s.toml", format!("{text}\ntimeout = '2s'"));
    lab.set_rules("compose * 240: hang");
    lab.sweep("--retry").exits(0).says("240 MHz timed out, and might close too");
    lab.sandbox.write("s.toml", text);
    lab.set_rules("");
    lab.take_calls();
    assert_eq!(column(&lab.sweep("--retry --json").exits(0).json(), "/mhz"), json!([240]));
    assert_eq!(lab.take_calls(), ["compose vc709 kyber2_enc_1 240"]);
}

fn a_killed_sweep_repeats_no_finished_step(toolflow: &Toolflow) {
    for (signal, code) in [(Signal::KILL, None), (Signal::INT, Some(130))] {
        let lab = Lab::with(toolflow, &format!("{ONE_PE}clocks = [100, 150, 200]\nhls_mhz = 200"));
        lab.set_rules("compose * 150: hang");
        let mut first = lab.run_until("", "compose vc709 kyber2_enc_1 150");
        let result = lab.sweep("--collect --json").exits(4).json();
        assert_eq!(column(&result, "/status"), json!(["ok", "running", "pending"]));
        lab.sweep("").exits(3).says(&format!("is being run by process {}", first.id()));

        kill_process(Pid::from_child(&first), signal).unwrap();
        assert_eq!(first.wait().unwrap().code(), code);
        // Only a killed sweep leaves its stand-in running.
        assert_eq!(lab.running(), usize::from(signal == Signal::KILL));
        lab.sweep("--collect").exits(4).says("1 ok, 2 pending");
        lab.sweep("--cancel").exits(0);
        assert_eq!(lab.running(), 0);
        assert_eq!(lab.take_calls().len(), 3);

        lab.set_rules("");
        fs::rename(lab.sandbox.path("s.sweep"), lab.sandbox.path("moved")).unwrap();
        lab.sandbox.append("s.toml", "\nfolder = 'moved'");
        lab.sweep("").exits(0).says("3 points: 3 ok");
        assert_eq!(
            lab.take_calls(),
            ["compose vc709 kyber2_enc_1 150", "compose vc709 kyber2_enc_1 200"]
        );
    }
}

fn a_failed_point_is_recorded_and_the_rest_go_on(toolflow: &Toolflow) {
    let text = "platforms = ['vc709']\ncompositions = ['kyber2_dec', 'kyber2_enc']\n\
                clocks = [100, 110, 120, 130, 140]\nhls_mhz = 140";
    let lab = Lab::with(toolflow, text);
    lab.set_rules(
        "hls * kyber2_dec: fail\n* 100: fail\n* 110: cut\n* 120: no-bitstream\n* 130: hold",
    );
    let result = lab.sweep("--json -j 2").exits(3).json();
    for (index, status, cause) in [
        (0, "failed", "HLS of kyber2_dec for vc709 at 140 MHz: ERROR: [Stand-in 1-1] a valid"),
        (5, "failed", "a valid licence was not found"),
        (6, "failed", "utilization_userlogic.txt:"),
        (7, "failed", "the bitstream could not be written"),
        (8, "timing", "hold slack -0.020 ns"),
    ] {
        let point = &result["points"][index];
        assert!(string(&point["cause"]).contains(cause), "{point}");
        assert_eq!(point["status"], json!(status));
        assert_eq!(point.get("bitstream"), None);
    }
    assert_eq!(result["points"][6].get("area"), None);
    assert_eq!(result["points"][9]["status"], "ok");
    let (log, line) = string(&result["points"][5]["see"]).rsplit_once(':').unwrap();
    let log = lab.sandbox.read(&format!("s.sweep/{log}"));
    assert!(log.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap().contains("licence"));

    lab.set_rules("hls * kyber2_dec: fail");
    lab.take_calls();
    lab.sweep("").exits(3).says("--retry");
    lab.assert_no_calls();
    lab.sweep("--retry").exits(3).says("10 points: 4 ok, 1 timing, 5 failed");
    assert_eq!(lab.take_calls().len(), 4);
}

fn a_point_that_times_out_leaves_nothing_running(toolflow: &Toolflow) {
    let text = "platforms = ['vc709']\ncompositions = ['kyber2_enc', 'kyber2_dec']\nclocks = [100]";
    let lab = Lab::with(toolflow, &text.replace(", 'kyber2_dec'", ""));
    lab.sweep("").exits(0);
    lab.sandbox.write("s.toml", text.replace("[100]", "[100, 200]\ntimeout = '8s'"));
    lab.set_rules("hls *: hang\ncompose *: hang");
    let result = lab.sweep("--json -j 2").exits(3).says("HLS did not end within 8s").json();
    assert_eq!(column(&result, "/status"), json!(["ok", "timeout", "timeout", "timeout"]));
    assert_eq!(lab.running(), 0);

    lab.set_rules("");
    lab.sandbox.edit("s.toml", "8s", "1h");
    lab.sweep("--retry").exits(0).says("4 ok");
}

fn a_changed_header_is_synthesised_again(toolflow: &Toolflow) {
    let text = "platforms = ['vc709']\nkernels = ['my $(kernels)']\nclocks = [100]\n\
                compositions = ['adder', 'kyber2_enc']";
    let lab = Lab::with(toolflow, text);
    let write = |name: &str, text: &str| lab.sandbox.write(&format!("my $(kernels)/{name}"), text);
    let kernel = json!({
        "Name": "adder", "Id": 7, "Version": "1.0", "TopFunction": "adder", "Files": ["adder.c"],
        "CompilerFlags": ["-I../include"], "Arguments": [{"Name": "a"}],
    });
    write("adder/kernel.json", &kernel.to_string());
    write("adder/adder.c", "#include \"outer.h\"\nint adder(int a) { return a + STEP; }\n");
    write("include/outer.h", "#define INNER \"sets/inner.h\"\n#include INNER\n");
    write("unfinished/kernel.json", r#"{"Name": "unfinished"}"#);
    write("include/sets/inner.h", "#define STEP 1\n");
    lab.sweep("").exits(0);
    assert_eq!(lab.take_calls().len(), 4);

    write("notes/unused.h", "");
    lab.sweep("").exits(0);
    lab.assert_no_calls();
    write("include/sets/inner.h", "#define STEP 2\n");
    lab.sweep("--collect").exits(0).says("have changed since");
    lab.sweep("").exits(0);
    assert_eq!(lab.take_calls(), ["hls vc709 adder", "compose vc709 adder_1 100"]);
    write("include/sets/inner.h", "#define STEP 1\n");
    lab.sweep("").exits(0);
    lab.assert_no_calls();
}

fn the_printed_commands_work_in_a_shell(toolflow: &Toolflow) {
    let lab = Lab::with(toolflow, &format!("{ONE_PE}clocks = [100]\neffort = 'fast'"));
    let before = lab.sandbox.list();
    let printed = lab.sweep("--dry-run").exits(0).says("2 of 2 steps").out;
    assert_eq!(lab.sandbox.list(), before);
    lab.assert_no_calls();

    let result = lab.sweep("--json").exits(0).json();
    let line = printed.lines().last().unwrap();
    assert!(line.contains("compose '[kyber2_enc x 1]' @ 100 MHz --effortLevel fast"), "{line}");
    let log = format!("s.sweep/{}/log", string(&result["points"][0]["folder"]));
    assert!(lab.sandbox.read(&log).contains(line));
    lab.take_calls();
    Ran::from(lab.set_up(Command::new("sh").args(["-c", line]))).exits(0);
    assert_eq!(lab.take_calls(), ["compose vc709 kyber2_enc_1 100"]);
    lab.sweep("--dry-run").exits(0).says("0 of 2 steps");
}
