//! Cores that lose a part of an address, which only buffers far apart show.

use super::workspace::{pattern, workspace};
use crate::sandbox::{Ran, Sandbox};

/// Returns a workspace whose copier takes its addresses through the expressions `a` and `b`.
fn copier_with(a: &str, b: &str) -> Sandbox {
    let sandbox = workspace();
    sandbox.edit("copier.sv", "= arguments[0];", &format!("= {a};"));
    sandbox.edit("copier.sv", "= arguments[1];", &format!("= {b};"));
    sandbox.write("a", pattern(200));
    sandbox
}

fn copy(sandbox: &Sandbox, more: &str) -> Ran {
    sandbox.run(&format!("core run copier.toml copy a=@a {more}"))
}

#[test]
#[ignore = "needs Verilator"]
fn a_cut_pointer_is_named_with_its_width_unless_the_manifest_states_that() {
    let sandbox = copier_with("64'(arguments[0][39:0])", "arguments[1]");
    copy(&sandbox, "--once").exits(0);
    copy(&sandbox, "")
        .exits(3)
        .says("with --addresses high")
        .says("byte 0 of `a`, cut to its low 40 bits");
    copy(&sandbox, "--once --addresses high").exits(3).says("cut to its low 40 bits");

    sandbox.edit("copier.toml", "[function", "address_bits = 40\n[function");
    copy(&sandbox, "").exits(0).says(&hex::encode(pattern(200)));
    sandbox.edit("copier.toml", "address_bits = 40", "address_bits = 41");
    copy(&sandbox, "").exits(3);
}

#[test]
#[ignore = "needs Verilator"]
fn one_lost_bit_of_a_write_address_is_named() {
    let sandbox = copier_with("arguments[0]", "arguments[1] & ~(64'd1 << 27)");
    copy(&sandbox, "").exits(3).says("it writes").says("of `b`, with bit 27 wrong");
}

#[test]
#[ignore = "needs Verilator"]
fn two_pointers_that_share_their_upper_half_are_caught() {
    let sandbox = copier_with("arguments[0]", "{arguments[0][63:32], arguments[1][31:0]}");
    copy(&sandbox, "--json").exits(3).says("with --addresses high, it writes");
}

#[test]
#[ignore = "needs Verilator"]
fn two_crossed_bytes_are_caught() {
    let crossed =
        "{arguments[0][63:32], arguments[0][23:16], arguments[0][31:24], arguments[0][15:0]}";
    let sandbox = copier_with(crossed, "arguments[1]");
    copy(&sandbox, "").exits(3).says("with --addresses ");
}

#[test]
#[ignore = "needs Verilator"]
fn an_address_counter_without_its_upper_carry_is_caught() {
    let sandbox = copier_with("arguments[0]", "arguments[1]");
    let lost_carry = "= {a[63:32], read_req.ar.addr[31:0]};";
    sandbox.edit("copier.sv", "= read_req.ar.addr;", lost_carry);
    copy(&sandbox, "").exits(3).says("with --addresses carry").says("with bits 32 to 62 wrong");
}

#[test]
fn address_bits_that_no_card_could_use_are_refused() {
    let sandbox = workspace();
    sandbox.edit("copier.toml", "[function", "id = 9\naddress_bits = 31\n[function");
    copy(&sandbox, "").exits(2).says("copier.toml:4").says("must be 32 to 64");
}
