//! The key `provenance`: a result says what it is of, and what has made it.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::json::string;
use crate::rtl::workspace::workspace;
use crate::sandbox::{Ran, Sandbox};

fn provenance(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("{arguments} --json")).exits(0).json()["provenance"].take()
}

/// Returns what `program` prints for `--version`.
fn version_of(program: &str) -> String {
    Ran::from(Command::new(program).arg("--version")).out
}

#[test]
fn a_result_has_its_command_and_no_path_of_the_program() {
    let sandbox = Sandbox::new();
    let found = provenance(&sandbox, "kat --scheme kyber512 --limit 1 --vectors-only");
    let words = "pqcha kat --scheme kyber512 --limit 1 --vectors-only --json".split(' ');
    assert_eq!(found["command"], words.collect::<Value>());
    assert_eq!(found["pqcha"], env!("CARGO_PKG_VERSION"));
    assert_eq!(found.get("core"), None);
}

#[test]
fn a_kernels_digest_follows_its_headers_and_not_its_folder() {
    let sandbox = Sandbox::new();
    let of = |workspace: &str| {
        let kernel = format!("{workspace}/kernel/mlkem512_dec");
        provenance(&sandbox, &format!("kat --core {kernel} --limit 1 --vectors-only"))
    };
    sandbox.run("export here").exits(0);
    let first = of("here");
    assert_eq!(first["core"]["name"], "mlkem512_dec");
    assert!(version_of("cc").contains(string(&first["tools"]["cc"])));

    fs::rename(sandbox.path("here"), sandbox.path("there")).unwrap();
    assert_eq!(of("there")["core"], first["core"]);
    sandbox.append("there/hls/wipe.h", "/* An edit. */\n");
    assert_ne!(of("there")["core"]["digest"], first["core"]["digest"]);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn with_verilator_a_call_and_a_synthesis_name_one_core_and_record_no_input() {
    let sandbox = workspace();
    let call = provenance(&sandbox, "core run copier.toml copy a=5ec2e75ec2e75ec2 n=8 --once");
    assert!(version_of("verilator").contains(string(&call["tools"]["verilator"])));
    let words = "pqcha core run copier.toml copy a=... n=... --once --json".split(' ');
    assert_eq!(call["command"], words.collect::<Value>());

    let synthesis = provenance(&sandbox, "synth --core ./copier.toml");
    assert!(version_of("yosys").contains(string(&synthesis["tools"]["yosys"])));
    assert_eq!(synthesis["core"], call["core"]);

    // The manifest does not list this header.
    sandbox.append("control.svh", "// An edit.\n");
    let edited = provenance(&sandbox, "synth --core copier.toml");
    assert_ne!(edited["core"]["digest"], call["core"]["digest"]);
}

#[test]
#[ignore = "needs Verilator"]
fn with_verilator_a_result_names_the_preset_and_only_the_cores_that_ran() {
    let options = "--device rtl --preset SMALL --scheme ml-kem-512 --limit 1 --vectors-only";
    let found = provenance(&Sandbox::new(), &format!("kat {options}"));
    assert_eq!(found["core"]["name"], "mlkem");
    assert_eq!(found["core"]["preset"], "small");
    assert_eq!(found["core"]["parameters"], json!({"Butterflies": "2", "KeccakUnits": "1"}));
    assert_eq!(found.get("further_cores"), None);
}
