//! Parameters, defines and paths on their way to the tools.

use super::teller::{returned, returned_from_zip, teller, value};
use super::workspace::workspace;
use crate::sandbox::{Ran, Sandbox};

/// Returns the teller with the keys `more` in its manifest, made to return its parameter `P`.
fn with_identity(more: &str) -> Sandbox {
    let sandbox = teller(more);
    sandbox.write("core/value.v", value("assign y = p;"));
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn the_command_line_gives_a_parameter_the_value_that_a_manifest_would() {
    let sandbox = with_identity("presets = { off = { P = false }, hex = { P = 0x10 } }");
    for (options, expected) in [
        ("--preset off", 0),
        ("--parameter P=false", 0),
        ("--preset hex", 16),
        ("--parameter P=0x10", 16),
    ] {
        assert_eq!(returned(&sandbox, "core", options), expected, "{options}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn every_command_refuses_a_parameter_that_the_core_lacks() {
    let sandbox = with_identity("");
    for command in [
        "core run core get n=0",
        "kat --core core",
        "bench --core core",
        "synth --core core",
        "export ws --core core",
        "partition",
        "keygen ml-kem-512 --pk pk --sk sk --core mlkem",
    ] {
        sandbox.run(&format!("{command} --parameter Q=1")).exits(2).says("has no parameter `Q`");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_refusal_of_a_local_parameter_says_why() {
    let sandbox = with_identity("");
    sandbox.edit("core/teller.sv", "endmodule", "parameter InBody = 1;\nendmodule");
    sandbox.run("core run core get n=0 --parameter InBody=2").exits(2).says("is local");
}

#[test]
fn a_misspelt_parameter_of_our_core_is_refused_with_no_tool_at_hand() {
    let sandbox = workspace();
    sandbox.write(
        "open.toml",
        "flow = 'open'\ncore = 'mlkem'\nplatforms = ['vc709']\nparameters.Keccaks = [1]",
    );
    let cores = "platforms = ['vc709']\nclocks = [100]\ncompositions = ['mine']\n\
                 cores.mine = { core = 'mlkem', parameters = { Keccaks = 1 } }";
    sandbox.write("cores.toml", cores);
    sandbox.write("unused.toml", cores.replace("['mine']", "['sha3']"));
    for (command, place) in [
        ("synth --parameter Keccaks=1", "--parameter"),
        ("sweep open.toml --dry-run", "open.toml:4"),
        ("sweep cores.toml --dry-run", "cores.toml:4"),
        ("sweep unused.toml --dry-run", "unused.toml:4"),
    ] {
        Ran::from(sandbox.command(command).env("PATH", ""))
            .exits(2)
            .says(&format!("{place}: pqcha_mlkem_pe has no parameter `Keccaks`"))
            .says("Butterflies, KeccakUnits, DataWidth, ControlWidth");
    }
}

#[test]
fn text_that_would_become_verilog_is_refused_with_its_line() {
    for (line, cause) in [
        (r#"parameters.P = 'a"); evil("'"#, "cannot have the character '\"'"),
        (r#"parameters.P = "1'b0), .Q(1""#, "is no Verilog number"),
        (r#"parameters."P(1), .Q" = 1"#, "is no name"),
        (r#"defines.D = "1\nmodule evil; endmodule""#, "must be one line"),
    ] {
        with_identity(line).run("export ws --core core").exits(2).says("core.toml:4: ").says(cause);
    }
    with_identity("").run("export ws --core core --parameter P=a\"b").exits(2).says("the value");
}

#[test]
fn a_path_that_a_tool_would_expand_is_refused() {
    let sandbox = with_identity("include = ['$HOME']");
    sandbox.write("core/$HOME/empty.vh", "");
    sandbox.run("export ws --core core").exits(2).says("core.toml:4: $HOME has '$' in its path");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_dollar_in_a_string_or_a_define_reaches_every_tool_as_it_is() {
    // Each bit of "$PWD" that is set keeps a flip-flop.
    let top = "module top #(parameter [31:0] S = 0) (input clk, input [31:0] d, output reg [31:0] q, \
               output reg [`BITS-1:0] r);\nalways @(posedge clk) begin q <= d & S; r <= ~d[31:29]; end\nendmodule\n";
    let ones: u32 = b"$PWD".iter().map(|byte| byte.count_ones()).sum();
    let sandbox = with_identity("parameters.P = '$PWD'");
    sandbox.write("it's a; core/top.v", top);
    let manifest = "top = 'top'\nsources = [\"it's a; core\"]\ndefines.BITS = '$clog2(8)'\n\
                    parameters.S = '$PWD'\n[function.f]\n0x20 = 'n'\n";
    sandbox.write("mask.toml", manifest);
    let result = sandbox.run("synth --core mask.toml --json").exits(0).json();
    assert_eq!(result["ff"]["value"], f64::from(ones + 3));

    sandbox.run("export ws --core core").exits(0);
    assert_eq!(returned_from_zip(&sandbox), u64::from(u32::from_be_bytes(*b"$PWD")));
}

#[test]
#[ignore = "needs Verilator"]
fn a_port_with_an_escaped_name_keeps_it_in_the_zip() {
    let sandbox = with_identity("ports.tie = { 'mode[0]' = 1 }");
    sandbox.edit(
        "core/teller.sv",
        "`PQCHA_CONTROL_PORTS",
        "input logic \\mode[0] , `PQCHA_CONTROL_PORTS",
    );
    sandbox.edit("core/teller.sv", ".p(P)", ".p(P + 64'(\\mode[0] ))");
    sandbox.run("export ws --core core").exits(0);
    assert_eq!(returned_from_zip(&sandbox), 2);
}
