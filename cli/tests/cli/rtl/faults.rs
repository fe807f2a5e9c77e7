//! A broken core for each fault. The cycles follow from the states of `cores/breakable.sv`: its read
//! address goes out in cycle 2, its four beats come from 34, and it writes from 39.

use super::workspace::{pattern, workspace};
use crate::sandbox::Ran;

/// Has the core `breakable` move `bytes` bytes, with its parameter `Fault` set to `fault`.
fn run_with_fault(fault: &str, bytes: usize, more: &str) -> Ran {
    let a = hex::encode(pattern(bytes));
    let beats = bytes / 4;
    let call = format!("core run breakable.toml move a={a} beats={beats} size=2 kind=1 offset=0");
    workspace().run(&format!("{call} --parameter Fault={fault} {more}"))
}

/// Defines one test for each line `name: fault => texts;`. The run with that fault must exit with 3,
/// and print each of the texts.
macro_rules! caught {
    ($($test:ident: $fault:literal => $($words:literal),+;)*) => {$(
        #[test]
        #[ignore = "needs Verilator"]
        fn $test() {
            run_with_fault($fault, 16, "--max-cycles 200000").exits(3)$(.says($words))+;
        }
    )*};
}

caught! {
    a_withdrawn_address_is_caught: "withdrawn" =>
        "port mem, cycle ",
        "ARVALID fell before ARREADY";
    data_that_changes_on_offer_is_caught: "unsteady" =>
        "port mem, cycle ",
        "the W channel changed while it waited";
    a_valid_that_waits_for_ready_is_caught: "polite" =>
        "with --stalls 1, deadlock";
    a_missing_wlast_is_caught: "no_last" =>
        "port mem, cycle 42: WLAST is low in beat 4 of 4";
    a_read_beyond_a_buffer_is_caught: "overread" =>
        "port mem, cycle 2: it reads bytes 4 to 19 of `a`, which has 16";
    a_write_beyond_a_buffer_is_caught: "overrun" =>
        "port mem, cycle 42: it writes bytes 16 to 19 of `b`, which has 16";
    a_write_to_an_input_is_caught: "input" =>
        "port mem, cycle 39: it writes bytes 0 to 3 of `a`, which is an input";
    an_early_interrupt_is_caught: "early" =>
        "port mem, cycle 44: the job ends before its last write is answered";
    an_initial_block_can_refuse_a_parameter: "parameter" =>
        "before the start: the simulation stops";
    a_result_that_depends_on_stalls_is_caught: "hasty" =>
        "port mem, cycle ",
        "the result depends on stalls",
        "of `b`";
    a_register_without_reset_is_caught: "unreset" =>
        "port mem, cycle 39: a register or memory lacks a reset: with --power-up ones";
    a_deadlock_is_proved: "deadlock" =>
        "port mem, cycle 35: deadlock",
        "mem: R has 2 beats to give, and RREADY is low";
    a_core_that_spins_meets_its_deadline: "spinning" =>
        "cycle 200000: no interrupt yet",
        "in cycle 74",
        "no channel is waiting";
    an_assertion_of_the_core_is_reported: "assertion" =>
        "cycle 37: the simulation stops: an assertion",
        "breakable.sv:";
}

#[test]
#[ignore = "needs Verilator"]
fn a_burst_across_4_kib_is_caught() {
    run_with_fault("none", 64, "").exits(0);
    run_with_fault("none", 128, "--once").exits(0);
    run_with_fault("none", 128, "")
        .exits(3)
        .says("port mem, cycle ")
        .says("AR burst of 32 beats")
        .says("crosses a 4 KiB boundary");
}

#[test]
#[ignore = "needs Verilator"]
fn a_write_long_after_the_interrupt_is_caught() {
    run_with_fault("late", 16, "").exits(1).says("left unwritten `b`");
    // Four bytes are too few for the guard pattern to show that they were left unwritten.
    run_with_fault("late", 4, "")
        .exits(3)
        .says("port mem, cycle 336: it writes while no job is running");
}

#[test]
#[ignore = "needs Verilator"]
fn a_waveform_hides_no_fault() {
    run_with_fault("hasty", 16, "--waveform w.vcd").exits(3).says("depends on stalls");
}

#[test]
#[ignore = "needs Verilator"]
fn the_options_that_a_fault_names_repeat_it() {
    let right = hex::encode(pattern(16));
    for (fault, option) in [("hasty", "--stalls 1"), ("unreset", "--power-up ones")] {
        run_with_fault(fault, 16, "").exits(3).says(option);
        run_with_fault(fault, 16, "--once").exits(0).says(&right);
        assert!(
            !run_with_fault(fault, 16, &format!("--once {option}")).exits(0).out.contains(&right)
        );
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_manifest_can_allow_reading_ahead() {
    let sandbox = workspace();
    sandbox.edit("breakable.toml", "[function", "overread = 4\n[function");
    let call = "core run breakable.toml move a=0001020304050607 beats=2 size=2 kind=1 offset=0 --parameter Fault=overread";
    sandbox.run(&format!("{call} --once")).exits(0).says("b = 04050607");
    sandbox.run(call).exits(3).says("byte 4 of `b`");
}
