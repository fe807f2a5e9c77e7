//! The exported workspace, and what TaPaSCo makes of its job files.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::lab::{Lab, Toolflow};
use crate::json::{array, string};
use crate::sandbox::{Ran, Sandbox};

#[test]
fn every_exported_kernel_compiles_from_the_workspace_alone() {
    let lab = Lab::new(&Toolflow::double());
    lab.sandbox.run("export w").exits(0);
    let entries = fs::read_dir(lab.sandbox.path("w/kernel")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    assert_eq!(folders.len(), 38);
    for folder in folders {
        let description = fs::read(folder.join("kernel.json")).unwrap();
        let kernel: Value = serde_json::from_slice(&description).unwrap();
        let mut list_headers = Command::new("cc");
        list_headers.arg("-M").current_dir(&folder);
        for key in ["CompilerFlags", "Files", "TestbenchFiles"] {
            list_headers.args(array(&kernel[key]).iter().map(string));
        }
        Ran::from(&mut list_headers).exits(0);
    }
    let sweep = |arguments| Ran::from(lab.set_up(&mut lab.sandbox.command(arguments)));
    sweep("sweep w/jobs/first.toml").exits(0).says("ml-kem-768 x1");
    sweep("sweep w/jobs/table1.toml --dry-run").exits(0).says("48 of 48 steps");
    sweep("sweep w/jobs/mlkem-budget.toml --dry-run").exits(0).says("12 of 12").says("60,000 LUTs");
    sweep("sweep w/jobs/mldsa.toml --dry-run").exits(0).says("[mldsa_fast x 4, mlkem_fast x 4]");
    sweep("sweep w/jobs/mldsa-open.toml --dry-run").exits(0).says("Lanes");
}

#[test]
fn an_edited_file_is_replaced_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("w/tapasco-setup.sh", "mine");
    sandbox.run("export w").exits(0);
    sandbox.run("export w").exits(0).says("0 files written");
    let ours = sandbox.read("w/hls/kem/enc.c");
    sandbox.write("w/hls/kem/enc.c", "edited");
    fs::remove_file(sandbox.path("w/jobs/first.toml")).unwrap();
    sandbox.run("export w").exits(2).says("enc.c: exists").says("--force");
    assert!(sandbox.read("w/hls/kem/enc.c") == "edited");
    assert!(!sandbox.path("w/jobs/first.toml").exists());
    sandbox.run("export w --force").exits(0).says("2 files written");
    assert_eq!(sandbox.read("w/hls/kem/enc.c"), ours);
    assert_eq!(sandbox.read("w/tapasco-setup.sh"), "mine");
    sandbox.run("export w/tapasco-setup.sh").exits(2).says("is a file");
    sandbox.run("export a$b").exits(0).says("warning: the path");
}

/// Tells whether every key of `ours` is in `theirs`, with its value. TaPaSCo drops a key that it does
/// not know without a word, so only its dump of a job shows the loss.
fn is_within(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(keys), _) => keys.iter().all(|(key, value)| is_within(value, &theirs[key])),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_within(a, b))
        }
        _ => ours == theirs,
    }
}

mod on_real_tapasco {
    use super::*;

    fn workspace() -> Lab {
        let lab = Lab::new(&Toolflow::real());
        lab.sandbox.run("export .").exits(0);
        lab
    }

    #[test]
    #[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]
    fn no_key_of_a_job_file_is_lost() {
        let lab = workspace();
        for card in ["vc709", "AU280"] {
            for job in ["hls", "each-pe", "each-scheme", "cores", "explore"] {
                let file = format!("jobs/{card}/{job}.json");
                lab.tapasco(&format!("--jobsFile {file} --dryRun dump.json"), &[]).exits(0);
                let ours = lab.sandbox.read_json(&file);
                let theirs = lab.sandbox.read_json("dump.json");
                assert!(is_within(&ours, &theirs["Jobs"]), "{file}: {:#}", theirs["Jobs"][0]);
                assert!(!is_within(&serde_json::json!([{"Jobs": 1}]), &theirs["Jobs"]));
            }
        }
    }

    #[test]
    #[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]
    fn our_zips_are_imported_and_composed() {
        let lab = workspace();
        lab.tapasco("--jobsFile jobs/vc709/cores.json", &[]).exits(0);
        assert_eq!(
            lab.take_calls(),
            [
                "mldsa_fast",
                "mldsa_small",
                "mlkem_fast",
                "mlkem_max",
                "mlkem_small",
                "ring",
                "sha3",
                "mldsa_fast_1_mlkem_fast"
            ]
            .map(|core| format!("compose vc709 {core}_1 150"))
        );
        let core = lab.sandbox.read_json("core/mlkem_small/axi4mm/vc709/ipcore/core.json");
        assert_eq!(core["Id"], 3002);
        assert_eq!(core["Version"], "1.0");
    }

    #[test]
    #[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]
    fn all_38_kernels_get_their_tcl_and_compose() {
        let lab = workspace();
        for card in ["vc709", "AU280"] {
            lab.tapasco(&format!("--jobsFile jobs/{card}/hls.json"), &[]).exits(0);
            assert_eq!(lab.take_calls().len(), 38);
            for pe in pqcha_runtime::builtin_pes() {
                let tcl =
                    lab.sandbox.read(&format!("core/{}/axi4mm/{card}/hls/axi4mm.tcl", pe.name));
                for argument in &pe.functions[0].arguments {
                    let line =
                        format!("-offset {:#x} {} {}\n", argument.register, pe.name, argument.name);
                    assert!(tcl.contains(&line), "no {line} in {tcl}");
                }
            }
        }
        lab.tapasco("--jobsFile jobs/vc709/each-scheme.json", &[]).exits(0);
        assert_eq!(lab.take_calls().len(), 12);
        let gcm = "compose [aes256gcm_seal x 1, aes256gcm_open x 1] @ 150 MHz -a axi4mm -p vc709";
        lab.tapasco(gcm, &[]).exits(0);
        assert_eq!(lab.take_calls(), ["compose vc709 aes256gcm_seal_1_aes256gcm_open_1 150"]);
    }
}
