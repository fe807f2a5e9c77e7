//! The packages, targets, scripts and job files that the release's docs name in commands.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::lab::Lab;
use crate::sandbox::Ran;
use crate::shape::assert_holds;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn metadata() -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline"]).current_dir(root());
    Ran::from(&mut cargo).exits(0).json()
}

/// The names of the targets of this kind that cargo finds with no `-p` and no `--features`.
fn default_targets(metadata: &Value, kind: &str) -> Vec<String> {
    let members = metadata["workspace_default_members"].as_array().unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    packages
        .filter(|package| members.contains(&package["id"]))
        .flat_map(|package| package["targets"].as_array().unwrap())
        .filter(|target| target["kind"][0] == kind && target["required-features"].is_null())
        .map(|target| target["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn cargo_finds_each_package_under_its_name() {
    let packages = json!([
        {
            "name": "pqcha",
            "manifest_path": root().join("cli/Cargo.toml"),
            "targets": [
                {"kind": ["bin"], "name": "pqcha"},
                {"kind": ["test"], "name": "cli"},
                {"kind": ["bench"]},
            ],
        },
        {"name": "pqcha-runtime"},
        {"name": "pqcha-devices"},
        {"name": "pqcha-kat"},
        {"name": "pqcha-kernels"},
        {"name": "pqcha-software"},
    ]);
    assert_holds(&metadata()["packages"], &packages);
}

/// `test.sh` builds all of them, and runs the example.
#[test]
fn cargo_finds_the_example_and_the_benches_from_the_top_folder() {
    let metadata = metadata();
    assert_holds(&json!(default_targets(&metadata, "example")), &json!(["key_exchange"]));
    assert_holds(&json!(default_targets(&metadata, "bench")), &json!(["phases", "pipeline"]));
}

#[test]
fn a_bare_cargo_run_means_pqcha() {
    let metadata = metadata();
    let packages = metadata["packages"].as_array().unwrap();
    let is_named = packages.iter().any(|package| package["default_run"] == "pqcha");
    assert!(is_named || default_targets(&metadata, "bin") == ["pqcha"]);
}

#[test]
fn each_script_is_where_the_docs_say() {
    for script in [
        "test.sh",
        ".ci/run",
        "kat/fuzz/run.sh",
        "kernels/hardware.sh",
        "kernels/lint-rtl.sh",
        "kernels/sanitize.sh",
        "kernels/test-rtl.sh",
        "kernels/vitis.sh",
        "toolflow/slurm.sh",
    ] {
        let mode = root().join(script).metadata().expect(script).permissions().mode();
        assert_ne!(mode & 0o100, 0, "{script} is not executable");
    }
}

#[test]
fn the_script_for_vitis_takes_each_of_its_flags() {
    let script = root().join("kernels/vitis.sh");
    let flags = "--board au280 --part xcu280 --mhz 300 --hedged --out folder --help";
    Ran::from(Command::new(&script).args(flags.split(' '))).exits(0);
    Ran::from(Command::new(&script).args(["--no-such-flag", "--help"])).exits(2);
}

#[test]
fn each_job_file_is_in_the_project_and_in_an_exported_workspace() {
    let lab = Lab::new();
    lab.run("export .").exits(0);
    for folder in [root().join("tapasco-jobs"), lab.sandbox.path("jobs")] {
        for card in ["vc709", "AU280"] {
            for jobs in ["hls", "each-pe", "each-scheme", "cores", "explore"] {
                let file = folder.join(format!("{card}/{jobs}.json"));
                assert!(file.is_file(), "{file:?}");
            }
        }
        for sweep in ["first", "table1", "mlkem-open"] {
            let file = folder.join(format!("{sweep}.toml"));
            Ran::from(lab.command("sweep --dry-run").arg(file)).exits(0);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_sweep_of_the_ml_kem_core_is_in_the_project_and_in_an_exported_workspace() {
    let lab = Lab::new();
    lab.run("export .").exits(0);
    for folder in [root().join("tapasco-jobs"), lab.sandbox.path("jobs")] {
        Ran::from(lab.command("sweep --dry-run").arg(folder.join("mlkem.toml"))).exits(0);
    }
}
