//! The exported workspace, and what TaPaSCo makes of its job files.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::lab::{Lab, Toolflow};
use crate::sandbox::{Ran, Sandbox};

#[test]
fn every_exported_kernel_compiles_from_the_workspace_alone() {
    let lab = Lab::new(&Toolflow::double());
    lab.sandbox.run("export w").exits(0);
    let folders: Vec<_> = fs::read_dir(lab.sandbox.path("w/kernel")).unwrap().collect();
    assert_eq!(folders.len(), 38);
    for folder in folders.into_iter().map(|entry| entry.unwrap().path()) {
        let kernel: Value =
            serde_json::from_slice(&fs::read(folder.join("kernel.json")).unwrap()).unwrap();
        let words =
            ["CompilerFlags", "Files", "TestbenchFiles"].map(|key| kernel[key].as_array().unwrap());
        let words = words.into_iter().flatten().map(|word| word.as_str().unwrap());
        Ran::from(Command::new("cc").arg("-M").args(words).current_dir(&folder)).exits(0);
    }
    let sweep = |arguments| Ran::from(lab.set_up(&mut lab.sandbox.command(arguments)));
    sweep("sweep w/jobs/first.toml").exits(0).says("ml-kem-768 x1");
    sweep("sweep w/jobs/table1.toml --dry-run").exits(0).says("48 of 48 steps");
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
    assert!(
        sandbox.read("w/hls/kem/enc.c") == "edited" && !sandbox.path("w/jobs/first.toml").exists()
    );
    sandbox.run("export w --force").exits(0).says("2 files written");
    assert_eq!(
        [sandbox.read("w/hls/kem/enc.c"), sandbox.read("w/tapasco-setup.sh")],
        [&*ours, "mine"]
    );
    sandbox.run("export w/tapasco-setup.sh").exits(2).says("is a file");
    sandbox.run("export a$b").exits(0).says("warning: the path");
}

/// Every key of `ours` is in `theirs`, with its value. TaPaSCo ignores a key that it does not know.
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

    fn tapasco(lab: &Lab, arguments: &str) -> Ran {
        let mut command = Command::new(lab.sandbox.path("bin/tapasco"));
        command.args(arguments.split(' ')).current_dir(lab.sandbox.path(""));
        Ran::from(lab.set_up(&mut command))
    }

    #[test]
    #[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]
    fn no_key_of_a_job_file_is_lost() {
        let lab = workspace();
        for card in ["vc709", "AU280"] {
            for job in ["hls", "each-pe", "each-scheme", "cores", "explore"] {
                let file = format!("jobs/{card}/{job}.json");
                tapasco(&lab, &format!("--jobsFile {file} --dryRun dump.json")).exits(0);
                let [ours, theirs] = [&*file, "dump.json"]
                    .map(|name| serde_json::from_str::<Value>(&lab.sandbox.read(name)).unwrap());
                assert!(is_within(&ours, &theirs["Jobs"]), "{file}: {:#}", theirs["Jobs"][0]);
                assert!(!is_within(&serde_json::json!([{"Jobs": 1}]), &theirs["Jobs"]));
            }
        }
    }

    #[test]
    #[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]
    fn our_zips_are_imported_and_composed() {
        let lab = workspace();
        tapasco(&lab, "--jobsFile jobs/vc709/cores.json").exits(0);
        assert_eq!(
            lab.calls(),
            ["mlkem_fast", "mlkem_small", "ring", "sha3"]
                .map(|it| format!("compose vc709 {it}_1 150"))
        );
        let core = lab.sandbox.read("core/mlkem_small/axi4mm/vc709/ipcore/core.json");
        let core: Value = serde_json::from_str(&core).unwrap();
        assert_eq!((&core["Id"], &core["Version"]), (&3002.into(), &"1.0".into()));
    }

    #[test]
    #[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]
    fn all_38_kernels_get_their_tcl_and_compose() {
        let lab = workspace();
        for card in ["vc709", "AU280"] {
            tapasco(&lab, &format!("--jobsFile jobs/{card}/hls.json")).exits(0);
            assert_eq!(lab.calls().len(), 38);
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
        tapasco(&lab, "--jobsFile jobs/vc709/each-scheme.json").exits(0);
        assert_eq!(lab.calls().len(), 12);
        let gcm = "compose [aes256gcm_seal x 1, aes256gcm_open x 1] @ 150 MHz -a axi4mm -p vc709";
        tapasco(&lab, gcm).exits(0);
        assert_eq!(lab.calls(), ["compose vc709 aes256gcm_seal_1_aes256gcm_open_1 150"]);
    }
}
