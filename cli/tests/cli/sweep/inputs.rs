//! What a sweep's results depend on: the tools' versions, the workspace, and a kernel's directives.

use std::fs;

use serde_json::{Value, json};

use super::lab::{Lab, Toolflow, column};
use crate::sandbox::Ran;

const SEARCH: &str = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\nclocks = { min = 230, max = 250, step = 10 }\n";

/// Puts a program in place of the stand-in `name` that does the same, but tells `version`.
fn install(lab: &Lab, name: &str, version: &str) {
    let path = lab.sandbox.path("bin").join(name);
    let stand_in = format!("{}/tests/stand_ins/{name}", env!("CARGO_MANIFEST_DIR"));
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = -version ] && exec echo '{name} v{version} (64-bit)'\nexec '{stand_in}' \"$@\"\n"
    );
    fs::remove_file(&path).unwrap();
    lab.sandbox.write("script", script);
    // A file that this process has had open for writing may be busy when a child runs it.
    Ran::from(std::process::Command::new("install").arg(lab.sandbox.path("script")).arg(path))
        .exits(0);
}

#[test]
fn a_result_from_another_version_of_a_tool_is_made_again() {
    let lab = Lab::with(&Toolflow::double(), SEARCH);
    lab.sweep("").exits(0);
    let first = lab.calls();
    assert_eq!(first[0], "hls vc709 kyber2_enc");
    lab.sweep("").exits(0);
    assert_eq!(lab.calls(), [""; 0]);

    install(&lab, "vivado", "2023.2");
    lab.sweep("--dry-run").exits(0).says("1 of 2 steps").says("from `2022.2` to `2023.2`");
    lab.sweep("--collect").exits(0);
    lab.sweep("").exits(0);
    assert_eq!(lab.calls(), first[1..]);

    install(&lab, "vitis_hls", "2023.2");
    lab.sweep("").exits(0);
    assert_eq!(lab.calls(), first);

    lab.sandbox.write("home/toolflow/vivado/common/common.tcl", "# Another release.");
    lab.sweep("--dry-run").exits(0).says("2 of 2 steps").says("TaPaSCo has changed");
}

#[test]
fn a_result_that_lists_no_tools_is_known_by_its_report() {
    let lab = Lab::with(&Toolflow::double(), SEARCH);
    let result = lab.sweep("--json").exits(0).json();
    let file = format!("s.sweep/{}/result.json", column(&result, "/folder")[0].as_str().unwrap());
    let mut stored: Value = serde_json::from_str(&lab.sandbox.read(&file)).unwrap();
    stored.as_object_mut().unwrap().remove("tools").unwrap();
    for (report, left) in [("Vivado v.2022.2", "0 of 2 steps"), ("Vivado v.2020.1", "1 of 2 steps")]
    {
        stored["implementation"]["tool"] = json!(report);
        lab.sandbox.write(&file, stored.to_string());
        lab.sweep("--dry-run").exits(0).says(left);
    }
}

fn in_workspace(text: &str) -> Lab {
    let lab = Lab::with(&Toolflow::double(), text);
    lab.sandbox.run("export .").exits(0);
    lab
}

fn append(lab: &Lab, file: &str, line: &str) {
    lab.sandbox.write(file, format!("{}{line}\n", lab.sandbox.read(file)));
}

#[test]
fn a_sweep_in_a_workspace_uses_its_kernels() {
    let lab = in_workspace("platforms = ['vc709']\ncompositions = ['kyber2_enc']\nclocks = [100]");
    lab.sweep("").exits(0);
    append(&lab, "hls/kem/enc.c", "#error an edit");
    lab.sweep("").exits(3).says("HLS of kyber2_enc for vc709 at 100 MHz: failed");
}

#[test]
#[ignore = "needs Verilator"]
fn with_verilator_a_sweep_in_a_workspace_uses_its_rtl() {
    let lab = in_workspace("platforms = ['vc709']\ncompositions = ['mlkem_small']\nclocks = [100]");
    let plans = || {
        ["s.toml", "jobs/mlkem.toml", "jobs/mlkem-open.toml"].map(|file| {
            let mut command = lab.sandbox.command(&format!("sweep {file} --dry-run"));
            Ran::from(lab.set_up(&mut command)).exits(0).out
        })
    };
    let before = plans();
    append(&lab, "rtl/lib/poly/pqcha_ntt.sv", "// An edit.");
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
        append(&lab, file, "set edited 1");
        lab.sweep("--dry-run").exits(0).says("2 of 2 steps");
    }
    append(&lab, "mine/near.tcl", "source $env(SOMEWHERE)");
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
    let printed = lab.sweep("--dry-run").exits(0).out;
    assert!(
        printed.lines().all(|line| line.is_empty() || line.starts_with(['#', 'c'])),
        "{printed}"
    );
    assert!(printed.contains("a\\012touch x\\033[31m") && !printed.contains('\u{1b}'), "{printed}");
}

#[test]
fn a_folder_with_files_of_the_same_names_is_no_sweep() {
    let lab = Lab::with(&Toolflow::double(), &format!("{SEARCH}folder = 'mine'"));
    lab.sandbox.write("mine/plan.json", "{\"monday\": \"measure\"}");
    lab.sweep("").exits(2).says("holds no sweep").says("--force");
    assert_eq!(lab.sandbox.read("mine/plan.json"), "{\"monday\": \"measure\"}");
    lab.sweep("--force").exits(0);
}
