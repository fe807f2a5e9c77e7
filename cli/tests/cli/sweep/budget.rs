//! The keys `budget` and `mix`, the answer, and the dry run. No test here needs Verilator or Yosys.

use std::fs::File;

use serde_json::json;

use super::lab::{Lab, Toolflow};
use crate::json::{column, figure, string};
use crate::sandbox::in_package;

/// The keys of the sweep that release 0.1.0 has finished, without its `counts`. Its one setting takes
/// 10,000 LUTs.
const FINISHED: &str = "flow = 'open'\ncore = 'mlkem_core'\nfolder = 'open.sweep'\nscheme = 'kyber768'\n\
                        op = 'decaps'\nrecords = 2\nreserve = 40\nplatforms = ['vc709']\n\
                        clocks = [125]\nbatches = [1, 4]\n\
                        parameters = { Butterflies = [2], KeccakUnits = [1] }\n";

/// Returns a lab with that sweep's folder, whose `s.toml` has `more` keys.
fn finished(more: &str) -> Lab {
    let lab = Lab::with(&Toolflow::double(), &format!("{FINISHED}{more}"));
    for name in ["mlkem_core.zip", "open.sweep.zip"] {
        let zip = File::open(in_package(&format!("tests/release/fixtures/sweeps/{name}"))).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(lab.sandbox.path("")).unwrap();
    }
    crate::stand_ins::install(&lab.sandbox, "yosys", "yosys");
    lab
}

#[test]
fn a_budget_is_filled_from_the_stored_steps_and_its_answer_comes_first() {
    let lab = finished("budget = { lut = 35_000 }");
    lab.sweep("--dry-run").exits(0).says("0 of 4 steps are left");
    let printed = lab.sweep("").exits(0).out;
    let answer = "For kyber768 decaps on vc709 within 35,000 LUTs, build 3 instances of mlkem \
                  Butterflies=2 KeccakUnits=1 and call in batches of 4: ";
    assert!(printed.replace('\n', " ").starts_with(answer), "{printed}");
    let mut lines = printed.lines().filter(|line| !line.contains("open.sweep"));
    assert!(lines.all(|line| line.len() <= 100), "{printed}");

    let stored = lab.sandbox.read_json("open.sweep/results.json");
    assert!(string(&stored["answers"][0]["sentence"]).starts_with(answer));
    assert_eq!(stored["answers"][0]["area"]["lut"]["value"], 30_000.0);
    // Three instances that are never idle do three times the work of one.
    let rate = |index: usize| figure(&stored["points"][index]["projection"]["ops_per_s"]);
    assert!((rate(3) / rate(2) - 3.0).abs() < 1e-9);

    lab.sandbox.edit("s.toml", "35_000", "9_999");
    let ran = lab.sweep("--collect --json").exits(0).says("no design is within 9,999 LUTs");
    assert_eq!(ran.json()["answers"][0]["within_budget"], false);
    lab.assert_no_calls();
}

#[test]
fn the_report_gives_the_answer_and_no_saving_over_software_that_was_disturbed() {
    let lab = finished("budget = { lut = 35_000 }");
    let mut result = lab.sweep("--json").exits(0).json();
    for is_disturbed in [false, true] {
        result["points"][3]["projection"]["disturbed"] = json!(is_disturbed);
        lab.sandbox.write("result.json", result.to_string());
        lab.sandbox.run("report result.json -o page.html").exits(0).says("build 3 instances");
        let page = lab.sandbox.read("page.html");
        for comparison in ["CPU cores net of", "one CPU core"] {
            assert_eq!(page.contains(comparison), !is_disturbed, "{comparison}");
        }
    }
}

#[test]
fn a_disturbed_timing_is_warned_of_and_is_all_that_a_retry_repeats() {
    let lab = finished("");
    assert!(!lab.sweep("").exits(0).err.contains("warning"));
    lab.sweep("--retry --dry-run").exits(0).says("0 of 4 steps are left");

    let file = "open.sweep/simulation/mlkem_Butterflies_2_KeccakUnits_1-85668862ff74/bench.json";
    let mut benchmark = lab.sandbox.read_json(file);
    benchmark["results"][0]["disturbed"] = json!(true);
    lab.sandbox.write(file, benchmark.to_string());
    lab.sandbox.edit("s.toml", "[125]", "[150]");
    for options in ["", "--collect --json"] {
        lab.sweep(options).exits(0).says("timed for 1 of 2 points").says("--retry");
    }
    lab.sweep("--dry-run").exits(0).says("0 of 4 steps are left");
    let plan = lab.sweep("--retry --dry-run --details").exits(0).says("3 of 4 steps").out;
    let count = |command: &str| plan.matches(&format!(" {command} ")).count();
    assert_eq!([count("kat"), count("synth"), count("bench")], [0, 0, 1], "{plan}");
}

#[test]
fn no_instance_is_added_that_the_link_or_the_card_has_no_use_or_room_for() {
    let result = finished("budget = { lut = 1_000_000 }").sweep("--json").exits(0).json();
    // An instance takes 72 us for a call and its launch, and the link 9 to 10 us for a transfer in each
    // direction at once. So the eighth fills the link.
    assert_eq!(result["points"][1]["projection"]["bottleneck"], "transfers");
    let count = result["points"][1]["pes"][0]["count"].as_u64().unwrap();
    assert_eq!(count, 8);

    let lab = finished("budget = { lut = 1_000_000 }");
    // 5% of the VC709's 433,200 LUTs hold two instances.
    lab.sandbox.edit("s.toml", "reserve = 40", "reserve = 95");
    assert_eq!(column(&lab.sweep("--json").exits(0).json(), "/pes/0/count"), json!([1, 2, 1, 2]));
}

#[test]
fn listed_counts_are_the_only_ones_that_compete() {
    let lab = finished("budget = { lut = 35_000 }\ncounts = [1, 4]");
    lab.sweep("").exits(0).says("build 1 instance of").says("has room for 3 instances");
    lab.sweep("--details").exits(0).says("ok, over budget");
    let csv = lab.sweep("--csv").exits(0).out;
    let expected =
        ["within_budget,is_answer", "true,false", "true,true", "false,false", "false,false"];
    assert_eq!(csv.lines().count(), expected.len());
    assert!(csv.lines().zip(expected).all(|(line, ending)| line.ends_with(ending)), "{csv}");
}

#[test]
fn a_mix_times_only_the_calls_that_the_folder_lacks() {
    let lab = finished("");
    for (mix, timings) in [("decaps = 5", 0), ("encaps = 1", 1), ("kyber768 = 1", 2)] {
        lab.sandbox.write("s.toml", FINISHED.replace("op = 'decaps'", &format!("mix.{mix}")));
        let plan = lab.sweep("--dry-run --details").exits(0).out;
        let count = |command: &str| plan.matches(&format!(" {command} ")).count();
        assert_eq!([count("kat"), count("synth"), count("bench")], [0, 0, timings], "{plan}");
    }
}

#[test]
fn a_dry_run_sums_up_and_keeps_the_list_of_steps_for_details() {
    let lab = finished("");
    lab.sandbox.edit("s.toml", "clocks = [125]", "clocks = [125, 150, 175]\ncounts = [1, 2, 4]");
    // Of the 18 points, the release has done the four at 125 MHz with one or four instances.
    let summary = lab.sweep("--dry-run").exits(0).says("14 of 20 steps are left").out;
    let rows: Vec<Vec<_>> = summary.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["clocks,", "MHz", "125,", "150,", "175"]), "{summary}");
    assert!(rows.contains(&vec!["synthesis", "1", "1", "0", "0"]), "{summary}");
    assert!(rows.contains(&vec!["projection", "18", "4", "0", "14"]), "{summary}");
    assert!(summary.ends_with("--details lists each step with its commands.\n"), "{summary}");
    assert_eq!(lab.sweep("--dry-run --details").exits(0).out.matches(" on vc709 at ").count(), 14);
}

#[test]
fn a_budget_picks_among_bitstreams_and_a_new_one_builds_nothing() {
    let text = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\ncounts = [1, 2, 3]\n\
                clocks = [100]\nbudget = { lut = 2500 }";
    let lab = Lab::with(&Toolflow::double(), text);
    let result = lab.sweep("--json").exits(0).json();
    assert_eq!(result["answers"][0]["design"], "kyber2_enc x2");
    lab.take_calls();

    lab.sandbox.edit("s.toml", "2500", "500");
    lab.sweep("").exits(0).says("none is within 500 LUTs").says("ok, over budget");
    lab.assert_no_calls();
}

#[test]
fn a_result_names_the_sources_and_the_tools_that_its_steps_had() {
    let text = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\nclocks = [100]";
    let lab = Lab::with(&Toolflow::double(), text);
    lab.sandbox.run("export .").exits(0);
    let built = lab.sweep("--json").exits(0).json()["provenance"].take();
    assert_eq!(built["command"], json!(["pqcha", "sweep", "s.toml", "--json"]));
    assert_eq!(built["tools"]["vivado"], "2022.2");
    assert_eq!(built["core"]["name"], "kyber2_enc");
    assert_eq!(lab.sandbox.read_json("s.sweep/results.json")["provenance"], built);

    lab.sandbox.append("hls/kem/enc.c", "/* edited */\n");
    let digest =
        |options| lab.sweep(options).exits(0).json()["provenance"]["core"]["digest"].take();
    assert_eq!(digest("--collect --json"), built["core"]["digest"]);
    assert_ne!(digest("--json"), built["core"]["digest"]);
}

#[test]
fn a_mistake_in_the_budget_or_the_mix_names_its_line() {
    let lab = Lab::new(&Toolflow::double());
    for (keys, line, cause) in [
        ("budget = { luts = 1 }", 4, "did you mean `lut`?"),
        ("budget = { lut = 60k }", 4, "as in 60000"),
        ("budget = { lut = 60,000 }", 4, "as in 60000"),
        ("budget = { lut = 60.000 }", 4, "as in 60000"),
        ("[budget]\ndsp = 4\nlut = '60k'", 6, "as in 60000"),
        ("[budget]\nff = -1", 5, "0 or more"),
        ("budget = { bram36 = 1.2 }", 4, "ends in .5"),
        ("budget = 60000", 4, "like { lut = 60000"),
        ("budget = {}", 4, "the budget is empty"),
        ("[mix]\nkeygen = 1\nencaps = 0", 6, "a weight is above 0"),
        ("mix = { encaps = -1.5 }", 4, "a weight is above 0"),
        ("mix = { encaps = nan }", 4, "a weight is from"),
        ("mix = { encaps = '10' }", 4, "without quotes"),
        ("mix = {}", 4, "the table is empty"),
        ("[mix]\nkeygen = 1\nencap = 1", 6, "did you mean `encaps`?"),
        ("[mix]\nkeygen = 1\nsign = 1", 6, "`mlkem` has no sign of ml-kem-768"),
        ("[mix]\nkeygen = 1\nml-dsa-44.sign = 1", 6, "its schemes are"),
        ("[mix.ml-kem-512]\nkeygen = 1\nseal = 1", 6, "is not one of keygen"),
        ("mix = { encaps = { kyber512 = 1 } }", 4, "a scheme comes first"),
        ("mix = { encaps = 1, ml-kem-768 = 2 }", 4, "has ml-kem-768 encaps twice"),
        ("op = 'encaps'\nmix = { encaps = 1 }", 4, "`op` and `mix` both"),
        ("scheme = 'kyber512'\nmix = { kyber768 = 1 }", 4, "`mix` has no call of kyber512"),
    ] {
        let text = format!("flow = 'open'\ncore = 'mlkem'\nplatforms = ['vc709']\n{keys}");
        lab.sandbox.write("s.toml", text);
        lab.sweep("--dry-run").exits(2).says(&format!("s.toml:{line}: ")).says(cause);
    }
    lab.sandbox.write("s.toml", "platforms = ['vc709']\nmix = { encaps = 1 }");
    lab.sweep("").exits(2).says("s.toml:2: `mix` needs `flow = \"open\"`");
}
