//! `pqcha synth`, on a design whose cells can be counted by hand.

use super::workspace::workspace;
use crate::json::figure;
use crate::sandbox::{Ran, Sandbox};

/// A manifest must have a function, though synthesis does not use it.
const MANIFEST: &str = r#"top = "sample"
sources = ["my design/sample.v"]
presets = { wide = { Bits = 20 } }
[function.unused]
0x20 = "n"
"#;

/// A register, a block RAM of 18 Kbit, a multiplier, and a distributed RAM of 64 by 3 bits.
const SAMPLE: &str = r#"`include "inner/length.vh"
module sample #(parameter Bits = 10) (
    input clk, input write, input [9:0] at, input [15:0] a, input [15:0] b, input [5:0] lut_ram_address,
    output reg [Bits+`MORE-1:0] shifted, output reg [15:0] read, output [31:0] product, output [2:0] lut_ram_out);
  reg [15:0] block [0:1023];
  reg [2:0] lut_ram [0:63];
  assign product = a * b;
  assign lut_ram_out = lut_ram[lut_ram_address];
  always @(posedge clk) begin
    shifted <= {shifted, a[0]};
    if (write) block[at] <= a; else read <= block[at];
    if (write) lut_ram[at[5:0]] <= b[2:0];
  end
endmodule
"#;

/// Returns a workspace with [`SAMPLE`] and its manifest `core.toml`.
fn with_sample() -> Sandbox {
    let sandbox = workspace();
    sandbox.write("core.toml", MANIFEST);
    sandbox.write("my design/sample.v", SAMPLE);
    sandbox.write("my design/inner/length.vh", "`define MORE 0\n");
    sandbox
}

/// Synthesises the sample, with a cache of its own.
fn synth(sandbox: &Sandbox, more: &str) -> Ran {
    let mut command = sandbox.command(&format!("synth --core core.toml {more}"));
    Ran::from(command.env("XDG_CACHE_HOME", sandbox.path("cache")))
}

#[test]
#[ignore = "needs Yosys"]
fn it_counts_the_cells_and_runs_again_only_when_something_has_changed() {
    let sandbox = with_sample();
    let result = synth(&sandbox, "--json").exits(0).json();
    // The distributed RAM takes the four LUTs of a RAM64M. Yosys may add one or two for the enables.
    let lut = figure(&result["lut"]);
    assert!((4.0..=6.0).contains(&lut), "{lut}");
    assert_eq!(["ff", "dsp", "bram36"].map(|key| figure(&result[key])), [10.0, 1.0, 0.5]);
    assert_eq!(result["schema"], 1);
    assert_eq!(result["logic_delay_ns"]["source"], "estimated");
    // The slowest path is the DSP's multiplier without registers, which takes a few nanoseconds.
    assert!((2.0..5.0).contains(&figure(&result["logic_delay_ns"])));

    synth(&sandbox, "").exits(0).says("(from the cache)");
    sandbox.write("my design/inner/length.vh", "`define MORE 3\n");
    assert_eq!(synth(&sandbox, "--json").exits(0).json()["ff"]["value"], 13.0);
    assert_eq!(synth(&sandbox, "--json --preset wide").exits(0).json()["ff"]["value"], 23.0);
}

#[test]
#[ignore = "needs Yosys"]
fn a_mistake_in_the_verilog_names_its_file_and_line() {
    let sandbox = with_sample();
    sandbox.edit("my design/sample.v", "a * b", "a * * b");
    synth(&sandbox, "").exits(2).says("my design/sample.v:7:");
}

#[test]
fn without_yosys_it_says_how_to_get_it() {
    let sandbox = with_sample();
    Ran::from(sandbox.command("synth --core core.toml").env("PATH", ""))
        .exits(3)
        .says("conda-forge");
}
