//! `pqcha exec --core`: Verilog behind the stand-in for TaPaSCo's driver.

use std::path::Path;

use super::bench::{Bench, pattern};
use crate::libraries::{DOUBLE, real, with_library};
use crate::sandbox::Ran;

fn exec(bench: &Bench, library: &Path, arguments: &str) -> Ran {
    Ran::from(&mut with_library(&bench.sandbox, library, &format!("exec {arguments}")))
}

fn ml_kem_passes(library: &Path, more: &str) -> [u64; 3] {
    let arguments =
        format!("--core mlkem -- PQCHA kat --device tapasco --core mlkem --json {more}");
    let ran = exec(&Bench::new(), library, &arguments).exits(0);
    assert_eq!(ran.json()["source"], "emulated");
    ran.counts()
}

#[test]
#[ignore = "needs Verilator"]
fn the_ml_kem_core_passes_through_the_library_alone_and_in_batches() {
    assert_eq!(ml_kem_passes(&DOUBLE, "--limit 2 --scheme ml-kem-768"), [2, 0, 0]);
    assert_eq!(ml_kem_passes(&DOUBLE, "--limit 5 --batch 4 --vectors-only"), [30, 0, 0]);
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_LIBTAPASCO"]
fn on_real_libtapasco_the_ml_kem_core_passes_every_official_record() {
    for library in real() {
        assert_eq!(ml_kem_passes(&library, ""), [600, 0, 0]);
    }
}

fn copier_for_a_card() -> Bench {
    let bench = Bench::new();
    bench.edit("copier.toml", "[function", "id = 9\n[function");
    bench
}

#[test]
#[ignore = "needs Verilator"]
fn a_users_core_stands_beside_ours_with_its_parameters_and_under_stalls() {
    let bench = copier_for_a_card();
    bench.sandbox.write("a", pattern(5003));
    let card =
        "--core copier.toml --parameter DataWidth=128 --stalls 1 --instances 3 --pe kyber2_enc";
    let call = "core run copier.toml copy a=@a --device tapasco --json";
    let ran = exec(&bench, &DOUBLE, &format!("{card} -- PQCHA {call}")).exits(0);
    assert_eq!((ran.output("b"), &ran.json()["source"]), (pattern(5003), &"emulated".into()));
    let status = exec(&bench, &DOUBLE, &format!("{card} -- PQCHA status --device tapasco"));
    status.exits(0).says("pqcha:user:copier:1.0 x3, id 9").says("kyber2_enc x1");
}

#[test]
#[ignore = "needs Verilator"]
fn a_fault_of_the_core_is_printed_and_the_program_sees_a_hang() {
    let bench = Bench::new();
    bench.edit("breakable.toml", "[function", "id = 9\n[function");
    let call = "core run breakable.toml move a=00010203 beats=1 size=2 kind=1 offset=0";
    let card = "--core breakable.toml --parameter Fault=no_last";
    exec(&bench, &DOUBLE, &format!("{card} -- PQCHA {call} --device tapasco --deadline 1"))
        .exits(3)
        .says("pqcha exec: `breakable`, port mem, cycle ")
        .says("WLAST is low")
        .says("raised no interrupt");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_no_card_could_hold_is_refused_before_the_program_starts() {
    let refused = |bench: &Bench, options: &str, cause: &str| {
        bench.run(&format!("exec --core copier.toml {options} -- touch ran")).exits(2).says(cause);
        assert!(!bench.sandbox.path("ran").exists());
    };
    refused(&Bench::new(), "", "add `id = N`");
    let bench = copier_for_a_card();
    refused(&bench, "--pe kyber2_enc@9", "both have the id 9");
    bench.set_address_bits(12);
    refused(&bench, "", "12 address bits");
}
