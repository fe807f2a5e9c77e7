//! Releases of the tools that do not work together. The ranges are those in TaPaSCo's scripts.

use std::fs;

use serde_json::{Value, json};

use super::lab::{Lab, Toolflow};
use crate::sandbox::Ran;

/// Makes a lab with TaPaSCo 2024.1. Each of `programs` is a name, and the version line that it prints.
fn lab(programs: &[(&str, &str)]) -> Lab {
    let lab = Lab::new(&Toolflow::double());
    let common = "home/toolflow/vivado/common";
    let script = "proc get_tapasco_version {} {\n  return \"2024.1\"\n}\n";
    lab.sandbox.write(&format!("{common}/common.tcl"), script);
    for release in ["2017.4", "2019.2", "2022.2", "2023.2", "ip"] {
        lab.sandbox.write(&format!("{common}/common_{release}.tcl"), "");
    }
    for (name, version) in programs {
        let _ = fs::remove_file(lab.sandbox.path(&format!("bin/{name}")));
        lab.sandbox.write_script(&format!("bin/{name}"), &format!("echo '{version}'"));
    }
    lab
}

/// Runs `pqcha status` with only the lab's programs on the PATH.
fn status(lab: &Lab, options: &str) -> Ran {
    let mut command = lab.sandbox.command(&format!("status --device software {options}"));
    lab.set_up(&mut command).env("PATH", lab.sandbox.path("bin"));
    Ran::from(&mut command).exits(0)
}

/// Returns the warnings of `pqcha status` in a lab with `programs`.
fn warnings(programs: &[(&str, &str)]) -> Value {
    status(&lab(programs), "--json").json()["warnings"].take()
}

#[test]
fn status_warns_of_each_pair_that_tapasco_refuses() {
    let good = [("vivado", "vivado v2023.2.2 (64-bit)"), ("vitis_hls", "Vitis HLS v2023.2")];
    assert_eq!(warnings(&good), json!([]));
    assert_eq!(
        warnings(&[("vivado", "Vivado v2024.2 (64-bit)"), ("vitis_hls", "Vitis HLS v2024.1")]),
        json!([
            "TaPaSCo 2024.1 refuses Vivado 2024.2: it takes 2017.4 to 2023.2",
            "TaPaSCo 2024.1 refuses Vitis HLS 2024.1: it takes 2017.4 to 2023.2",
            "TaPaSCo refuses Vivado 2024.2 for the U280: it takes 2020.1 to 2023.2",
        ])
    );
    let old = lab(&[("vivado", "Vivado v2019.2 (64-bit)")]);
    status(&old, "").says("warning: TaPaSCo refuses Vivado 2019.2 for the U280").says("(2024.1)");
}

#[test]
fn status_warns_of_open_tools_that_are_too_old() {
    let old = lab(&[("yosys", "Yosys 0.23 (git sha1 7ce5011)"), ("verilator", "Verilator 5.006")]);
    status(&old, "").says("Yosys 0.23 is too old").says("0.67 or later").says("needs 5.034");
    assert_eq!(warnings(&[("yosys", "Yosys 0.67+3"), ("verilator", "Verilator 5.034")]), json!([]));
}

#[test]
fn a_sweep_does_not_start_with_such_a_pair() {
    let sweep = |vivado: &str, platform: &str| {
        let lab = lab(&[("vivado", vivado)]);
        let text = format!("platforms = ['{platform}']\ncompositions = ['sha3']\nclocks = [100]");
        lab.sandbox.write("s.toml", text);
        (lab.sweep("").exits(3), lab.sandbox.path("s.sweep").exists())
    };
    let (ran, has_begun) = sweep("Vivado v2025.1", "vc709");
    assert!(ran.err.contains("TaPaSCo 2024.1 refuses Vivado 2025.1"), "{ran:?}");
    assert!(!has_begun, "{ran:?}");
    let (ran, has_begun) = sweep("Vivado v2019.2", "u280");
    assert!(ran.err.contains("refuses Vivado 2019.2 for the U280"), "{ran:?}");
    assert!(!has_begun, "{ran:?}");
    // This pair is good, so the sweep begins. It fails only because this Vivado writes no reports.
    let (_, has_begun) = sweep("Vivado v2019.2", "vc709");
    assert!(has_begun);
}

#[test]
fn a_yosys_that_cannot_read_the_core_is_told_that_it_is_too_old() {
    let lab = lab(&[]);
    let script = "[ \"$1\" = -V ] && echo 'Yosys 0.23 (git sha1 7ce5011)' && exit\n\
                  echo 'ERROR: No such command: read_slang'; exit 1";
    lab.sandbox.write_script("bin/yosys", script);
    let ran = Ran::from(lab.set_up(&mut lab.sandbox.command("synth --core sha3"))).exits(3);
    ran.says("error: Yosys 0.23 is too old").says("0.67 or later").says("conda-forge");
}
