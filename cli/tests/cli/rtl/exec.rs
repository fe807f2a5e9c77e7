//! `pqcha exec --core`: Verilog behind the stand-in for TaPaSCo's driver.

use std::path::Path;

use super::workspace::{give_an_id, pattern, set_address_bits, workspace};
use crate::libraries::{DOUBLE, real, run_with_library};
use crate::sandbox::{Ran, Sandbox};

fn exec(sandbox: &Sandbox, library: &Path, arguments: &str) -> Ran {
    run_with_library(sandbox, library, &format!("exec {arguments}"))
}

/// Runs `kat` on the ML-KEM core behind `library`, and returns the counts of a run that has passed.
fn test_ml_kem_core(library: &Path, more: &str) -> [u64; 3] {
    let arguments =
        format!("--core mlkem -- PQCHA kat --device tapasco --core mlkem --json {more}");
    let ran = exec(&workspace(), library, &arguments).exits(0);
    assert_eq!(ran.json()["source"], "emulated");
    ran.counts()
}

#[test]
#[ignore = "needs Verilator"]
fn the_ml_kem_core_passes_through_the_library_alone_and_in_batches() {
    assert_eq!(test_ml_kem_core(&DOUBLE, "--limit 2 --scheme ml-kem-768"), [2, 0, 0]);
    assert_eq!(test_ml_kem_core(&DOUBLE, "--limit 5 --batch 4 --vectors-only"), [30, 0, 0]);
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_LIBTAPASCO"]
fn on_real_libtapasco_the_ml_kem_core_passes_every_official_record() {
    for library in real() {
        assert_eq!(test_ml_kem_core(&library, ""), [600, 0, 0]);
    }
}

fn copier_for_a_card() -> Sandbox {
    let sandbox = workspace();
    give_an_id(&sandbox, "copier.toml");
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn a_users_core_stands_beside_ours_with_its_parameters_and_under_stalls() {
    let sandbox = copier_for_a_card();
    sandbox.write("a", pattern(5003));
    let card =
        "--core copier.toml --parameter DataWidth=128 --stalls 1 --instances 3 --pe kyber2_enc";
    let call = "core run copier.toml copy a=@a --device tapasco --json";
    let ran = exec(&sandbox, &DOUBLE, &format!("{card} -- PQCHA {call}")).exits(0);
    assert_eq!(ran.output("b"), pattern(5003));
    assert_eq!(ran.json()["source"], "emulated");
    let status = exec(&sandbox, &DOUBLE, &format!("{card} -- PQCHA status --device tapasco"));
    status.exits(0).says("pqcha:user:copier:1.0 x3, id 9").says("kyber2_enc x1");
}

#[test]
#[ignore = "needs Verilator"]
fn a_fault_of_the_core_is_printed_and_the_program_sees_a_hang() {
    let sandbox = workspace();
    give_an_id(&sandbox, "breakable.toml");
    let call = "core run breakable.toml move a=00010203 beats=1 size=2 kind=1 offset=0";
    let card = "--core breakable.toml --parameter Fault=no_last";
    exec(&sandbox, &DOUBLE, &format!("{card} -- PQCHA {call} --device tapasco --deadline 1"))
        .exits(3)
        .says("pqcha exec: `breakable`, port mem, cycle ")
        .says("WLAST is low")
        .says("raised no interrupt");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_no_card_could_hold_is_refused_before_the_program_starts() {
    let refused = |sandbox: &Sandbox, options: &str, cause: &str| {
        sandbox
            .run(&format!("exec --core copier.toml {options} -- touch ran"))
            .exits(2)
            .says(cause);
        assert!(!sandbox.path("ran").exists());
    };
    refused(&workspace(), "", "add `id = N`");
    let sandbox = copier_for_a_card();
    refused(&sandbox, "--pe kyber2_enc@9", "both have the id 9");
    set_address_bits(&sandbox, 12);
    refused(&sandbox, "", "12 address bits");
}
