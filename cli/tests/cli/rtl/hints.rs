//! A suggested command meets the same failure, on the user's own core and under the same conditions.

use super::workspace::workspace;
use crate::sandbox::{Sandbox, edited, flipped};

#[test]
#[ignore = "needs Verilator"]
fn the_hint_of_leak_tests_the_same_core_under_the_same_conditions() {
    let sandbox = workspace();
    sandbox.edit(
        "rtl/sha3/pqcha_sha3_padder.sv",
        "lane[63] |= ends_block;",
        "lane[62] |= ends_block;",
    );
    sandbox.paste("mv rtl 'my rtl'").exits(0);
    let leak = "pqcha leak --core 'my rtl/sha3' --function sha3-256 --test timing --latency 5";
    let kat = sandbox.paste(leak).exits(1).hint_before("says what is wrong");
    let failed = sandbox.paste(&format!("{kat} --limit 1 --vectors-only")).exits(1);
    failed.says("(memory latency 5)").says("FAIL  sha3-256");
}

#[test]
#[ignore = "needs Verilator"]
fn the_waveform_of_a_failed_check_has_its_seed_and_the_power_up_that_showed_the_fault() {
    let sandbox = workspace();
    let with_reset = "if (!rst_ni || gives_block) block_o";
    sandbox.edit("rtl/sha3/pqcha_sha3_padder.sv", with_reset, "if (gives_block) block_o");
    let failed = sandbox.run("kat --core rtl/sha3 --function sha3-256 --limit 1 --seed 9").exits(3);
    let rerun = sandbox.paste(&failed.hint_before("writes the signals"));
    assert_ne!(rerun.code, 0);
    rerun.says("power-up ones)").says("checks beyond the vectors (seed 9)");
    assert!(sandbox.read("failure.vcd").contains("$enddefinitions"));
}

#[test]
#[ignore = "needs Verilator"]
fn the_hint_for_a_file_in_a_folder_names_that_file_the_preset_and_the_call() {
    let sandbox = Sandbox::new();
    let good = sandbox.generate("ml-kem-512 --count 3");
    sandbox.write("vectors/bad one.rsp", edited(&good, 2, "pk", |hex| flipped(hex, 799)));
    sandbox.write("vectors/a.rsp", good);
    let failed = sandbox.run("kat vectors --core mlkem --preset small --vectors-only").exits(1);
    let hint = failed.hint_before("writes the signals");
    assert_eq!(
        hint,
        "pqcha kat 'vectors/bad one.rsp' --core mlkem --preset small --scheme ml-kem-512 \
         --op keygen --record 2 --waveform failure.vcd"
    );
    sandbox.paste(&hint).exits(1).says("record 2, ml-kem-512 keygen");
}

#[test]
#[ignore = "needs Verilator"]
fn bench_suggests_a_kat_only_for_a_function_that_the_core_has() {
    let sandbox = Sandbox::new();
    for (options, offer) in [
        ("--core sha3 --function ring", "offers sha3-224"),
        ("--core mlkem --scheme dilithium2", "ml-kem-512, ml-kem-768"),
    ] {
        let refused = sandbox.run(&format!("bench {options}")).exits(2).says(offer);
        assert!(!refused.err.contains("`pqcha "), "{}", refused.err);
        assert!(refused.err.lines().all(|line| line.len() <= 100), "{}", refused.err);
    }
    for options in ["--core ring --function ring", "--core sha3 --scheme kyber512"] {
        let hint =
            sandbox.run(&format!("bench {options}")).exits(2).hint_before("gives the cycles");
        sandbox.paste(&format!("{hint} --limit 1 --vectors-only")).exits(0);
    }
}
