//! The two examples of `docs/guides/own-testbench.md`, as they are and with the guide's fault.

use std::fs;
use std::process::Command;

use crate::sandbox::{Ran, Sandbox, in_package};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["modulus_check.sv", "modulus_check_tb.sv", "test_modulus_check.py"] {
        sandbox
            .write(name, fs::read(in_package("../docs/guides/own-testbench").join(name)).unwrap());
    }
    sandbox
}

fn plant_fault(sandbox: &Sandbox) {
    sandbox.edit("modulus_check.sv", "lane < 16", "lane < 15");
    sandbox.edit("modulus_check.sv", "    for (", "    is_too_large = '0;\n    for (");
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    Ran::from(Command::new("sh").args(["-c", script]).current_dir(sandbox.path("")))
}

#[test]
#[ignore = "needs Verilator and cocotb"]
fn the_cocotb_example_passes_and_finds_a_lost_lane() {
    let sandbox = with_examples();
    sandbox.run("generate ml-kem-512 --checks -o checks.txt").exits(0);
    let calls = sandbox.read("checks.txt").matches("op = encaps").count();
    let script = "python test_modulus_check.py checks.txt";
    shell(&sandbox, script).exits(0).says(&format!("{calls} calls pass"));

    plant_fault(&sandbox);
    // Of the 512 positions, 32 are in the lane that is lost.
    shell(&sandbox, script)
        .exits(1)
        .says(&format!("32 of {calls} calls fail"))
        .says("coefficient 15 of t[0]");
}

#[test]
#[ignore = "needs Verilator"]
fn the_readmemh_example_passes_and_finds_a_lost_lane() {
    let sandbox = with_examples();
    sandbox.run("generate ml-kem-512 --checks --format hex -o mem").exits(0);
    let calls = sandbox.generate("ml-kem-512 --checks").matches("op = encaps").count();
    let script = "verilator --binary -Wall -Imem modulus_check_tb.sv modulus_check.sv && \
                  cd mem && ../obj_dir/Vmodulus_check_tb || exit 1";
    shell(&sandbox, script).exits(0).says(&format!("{calls} calls pass"));

    plant_fault(&sandbox);
    let titles = sandbox.read("mem/encaps_check.hex");
    let line = titles.lines().find(|line| line.ends_with("as coefficient 15 of t[0]")).unwrap();
    let number = u32::from_str_radix(&line[..8], 16).unwrap();
    shell(&sandbox, script).exits(1).says(&format!("check {number} fails"));
}
