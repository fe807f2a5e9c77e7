//! What a sweep's results depend on: the tools' versions, the workspace, and a kernel's directives.

use std::fs;

use serde_json::json;

use super::lab::{Lab, Toolflow};
use crate::json::column;
use crate::sandbox::Ran;
use crate::stand_ins;

/// A sweep file that searches for the highest clock of one kernel.
const SEARCH: &str = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\n\
                      clocks = { min = 230, max = 250, step = 10 }\n";

/// Replaces the stand-in `name` by a program that does the same, but states `version`.
fn install(lab: &Lab, name: &str, version: &str) {
    let program = format!("bin/{name}");
    let script = format!(
        "[ \"$1\" = -version ] && exec echo '{name} v{version} (64-bit)'\nexec '{}' \"$@\"",
        stand_ins::path(name).display()
    );
    fs::remove_file(lab.sandbox.path(&program)).unwrap();
    lab.sandbox.write_script(&program, &script);
}

#[test]
fn a_result_from_another_version_of_a_tool_is_made_again() {
    let lab = Lab::with(&Toolflow::double(), SEARCH);
    lab.sweep("").exits(0);
    let first = lab.take_calls();
    assert_eq!(first[0], "hls vc709 kyber2_enc");
    lab.sweep("").exits(0);
    lab.assert_no_calls();

    install(&lab, "vivado", "2023.2");
    lab.sweep("--dry-run").exits(0).says("1 of 2 steps").says("from `2022.2` to `2023.2`");
    lab.sweep("--collect").exits(0);
    lab.sweep("").exits(0);
    assert_eq!(lab.take_calls(), first[1..]);

    install(&lab, "vitis_hls", "2023.2");
    lab.sweep("").exits(0);
    assert_eq!(lab.take_calls(), first);

    lab.sandbox.write("home/toolflow/vivado/common/common.tcl", "# Another release.");
    lab.sweep("--dry-run").exits(0).says("2 of 2 steps").says("TaPaSCo has changed");
}

#[test]
fn a_result_that_lists_no_tools_is_known_by_its_report() {
    let lab = Lab::with(&Toolflow::double(), SEARCH);
    let result = lab.sweep("--json").exits(0).json();
    let file = format!("s.sweep/{}/result.json", column(&result, "/folder")[0].as_str().unwrap());
    let mut stored = lab.sandbox.read_json(&file);
    stored.as_object_mut().unwrap().remove("tools").unwrap();
    for (report, left) in [("Vivado v.2022.2", "0 of 2 steps"), ("Vivado v.2020.1", "1 of 2 steps")]
    {
        stored["implementation"]["tool"] = json!(report);
        lab.sandbox.write(&file, stored.to_string());
        lab.sweep("--dry-run").exits(0).says(left);
    }
}

/// Makes a lab whose sweep file stands in an exported workspace.
fn in_workspace(text: &str) -> Lab {
    let lab = Lab::with(&Toolflow::double(), text);
    lab.sandbox.run("export .").exits(0);
    lab
}

#[test]
fn a_sweep_in_a_workspace_uses_its_kernels() {
    let lab = in_workspace("platforms = ['vc709']\ncompositions = ['kyber2_enc']\nclocks = [100]");
    lab.sweep("").exits(0);
    lab.sandbox.append("hls/kem/enc.c", "#error an edit\n");
    lab.sweep("").exits(3).says("HLS of kyber2_enc for vc709 at 100 MHz: failed");
}

#[test]
#[ignore = "needs Verilator"]
fn with_verilator_a_sweep_in_a_workspace_uses_its_rtl() {
    let lab = in_workspace("platforms = ['vc709']\ncompositions = ['mlkem_small']\nclocks = [100]");
    let plans = || {
        ["s.toml", "jobs/mlkem.toml", "jobs/mlkem-open.toml"].map(|file| {
            let mut command = lab.sandbox.command(&format!("sweep {file} --dry-run --details"));
            Ran::from(lab.set_up(&mut command)).exits(0).out
        })
    };
    let before = plans();
    lab.sandbox.append("rtl/lib/poly/pqcha_ntt.sv", "// An edit.\n");
    for (before, after) in before.iter().zip(plans()) {
        assert_ne!(*before, after);
    }

    lab.sweep("").exits(0);
    let task = fs::read_dir(lab.sandbox.path("s.sweep/import")).unwrap().next().unwrap().unwrap();
    let mut zip =
        zip::ZipArchive::new(fs::File::open(task.path().join("ip.zip")).unwrap()).unwrap();
    let packed =
        std::io::read_to_string(zip.by_name("mlkem_small/src/pqcha_ntt.sv").unwrap()).unwrap();
    assert!(packed.ends_with("// An edit.\n"));
}

#[test]
fn an_edit_of_a_script_that_the_directives_read_is_synthesised_again() {
    let text = "platforms = ['vc709']\ncompositions = ['mine']\nclocks = [100]\nkernels = ['mine']";
    let lab = Lab::with(&Toolflow::double(), text);
    let kernel = json!({
        "Name": "mine", "Id": 9, "Version": "1.0", "TopFunction": "mine", "Files": ["mine.c"],
        "Arguments": [], "OtherDirectives": "main.tcl",
    });
    lab.sandbox.write("mine/kernel.json", kernel.to_string());
    lab.sandbox.write("mine/mine.c", "int mine(void) { return 0; }");
    let shared = lab.sandbox.path("shared.tcl");
    let main =
        format!("source [file dirname [info script]]/near.tcl\nsource {}\n", shared.display());
    lab.sandbox.write("mine/main.tcl", main);
    lab.sandbox.write("mine/near.tcl", "");
    lab.sandbox.write("shared.tcl", "");
    for file in ["mine/near.tcl", "shared.tcl"] {
        lab.sweep("").exits(0);
        lab.sandbox.append(file, "set edited 1\n");
        lab.sweep("--dry-run").exits(0).says("2 of 2 steps");
    }
    lab.sandbox.append("mine/near.tcl", "source $env(SOMEWHERE)\n");
    lab.sweep("--dry-run").exits(2).says("near.tcl:2: pqcha cannot tell which file");
}

#[test]
fn millions_of_points_are_refused_in_either_flow() {
    let list = |numbers: std::ops::Range<u32>| format!("{:?}", numbers.collect::<Vec<_>>());
    let common =
        format!("platforms = ['vc709']\ncounts = {}\nclocks = {}\n", list(1..101), list(50..450));
    let open = format!("{common}flow = 'open'\ncore = 'mlkem'\nbatches = {}", list(1..501));
    let tapasco = format!("{common}compositions = {:?}", ["kyber2_enc"; 50]);
    for (text, points) in [(open, "20000000 points"), (tapasco, "2000000 points")] {
        Lab::with(&Toolflow::double(), &text).sweep("--dry-run").exits(2).says(points);
    }
}

#[test]
fn a_dry_run_prints_nothing_of_the_file_as_a_command() {
    let open = "flow = 'open'\ncore = 'mlkem'\nplatforms = ['vc709']\n";
    let lab = Lab::with(
        &Toolflow::double(),
        &format!("{open}parameters.Butterflies = [\"2\\ntouch x\"]"),
    );
    lab.sweep("--dry-run").exits(2).says("s.toml:4: ");

    lab.sandbox.write("s.toml", format!("{open}folder = \"a\\ntouch x\\u001b[31m\""));
    let printed = lab.sweep("--dry-run --details").exits(0).out;
    assert!(
        printed.lines().all(|line| line.is_empty() || line.starts_with(['#', 'c'])),
        "{printed}"
    );
    assert!(printed.contains("a\\012touch x\\033[31m"), "{printed}");
    assert!(!printed.contains('\u{1b}'), "{printed}");
}

#[test]
fn a_folder_with_files_of_the_same_names_is_no_sweep() {
    let lab = Lab::with(&Toolflow::double(), &format!("{SEARCH}folder = 'mine'"));
    lab.sandbox.write("mine/plan.json", "{\"monday\": \"measure\"}");
    lab.sweep("").exits(2).says("holds no sweep").says("--force");
    assert_eq!(lab.sandbox.read("mine/plan.json"), "{\"monday\": \"measure\"}");
    lab.sweep("--force").exits(0);
}
