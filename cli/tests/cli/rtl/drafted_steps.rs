//! `pqcha core init` on cores that need steps.

use super::workspace::workspace;
use crate::sandbox::Sandbox;

/// A kernel with Vitis's handshake as pins. It adds `addend` to word 1 of a RAM outside it.
const WITH_PINS: &str = "module adder (
  input ap_clk, input ap_rst, input ap_start, output reg ap_done, output ap_idle, input [15:0] addend,
  output [1:0] table_address0, output table_ce0, input [15:0] table_q0, output [31:0] ap_return);
  assign table_address0 = 1;
  assign table_ce0 = ap_start;
  assign ap_idle = !ap_start;
  assign ap_return = ap_done ? table_q0 + addend : 0;
  always @(posedge ap_clk) ap_done <= !ap_rst && ap_start && !ap_done;
endmodule";

/// A slave whose words are read back plus 1 at an offset 0x10 higher. Its start bit interrupts at once.
const SLAVE: &str = "module NAME (
  input clk, input rst_n, output reg irq, input awvalid, input [7:0] awaddr, input wvalid,
  input [31:0] wdata, output taken, output reg bvalid, input bready, input arvalid, input [7:0] araddr,
  output reg rvalid, input rready, output reg [31:0] rdata);
  reg [31:0] words [0:63];
  assign taken = awvalid && wvalid && !bvalid;
  always @(posedge clk) begin
    bvalid <= rst_n && (taken || (bvalid && !bready));
    rvalid <= rst_n && (rvalid ? !rready : arvalid);
    if (!rvalid) rdata <= araddr < 16 ? 0 : words[araddr / 4 - 4] + 1;
    if (taken) words[awaddr / 4] <= wdata;
    if (taken && awaddr == 0) irq <= 1;
    if (!rst_n || (taken && awaddr == 12)) irq <= 0;
  end
endmodule";

const CONTROL_MAP: &str = "// 0x00 : Control signals
//        bit 0  - ap_start (Read/Write/COH)
// 0x10 : Data signal of a
//        bit 31~0 - a[31:0] (Read/Write)
// 0x20 : Data signal of ap_return
//        bit 31~0 - ap_return[31:0] (Read)
";

const DATA_MAP: &str = "// 0x10 : Data signal of b
//        bit 31~0 - b[31:0] (Read/Write)
// 0x20 : Data signal of next
//        bit 31~0 - next[31:0] (Read)
// 0x40 ~
// 0x47 : Memory 'source' (8 * 8b)
// 0x50 ~
// 0x57 : Memory 'result' (4 * 16b)
";

fn write_kernel_with_two_slaves(sandbox: &Sandbox) {
    let mut ports = "input ap_clk, input ap_rst_n, output interrupt".to_owned();
    let mut body = String::new();
    for (bundle, map, irq) in [("control", CONTROL_MAP, "interrupt"), ("data", DATA_MAP, "")] {
        let module = format!("two_{bundle}_s_axi");
        sandbox
            .write(&format!("two/{module}.v"), format!("{map}{}", SLAVE.replace("NAME", &module)));
        ports += &", input @AWVALID, output @AWREADY, input [7:0] @AWADDR, input @WVALID, output @WREADY,
            input [31:0] @WDATA, output @BVALID, input @BREADY, input @ARVALID, output @ARREADY,
            input [7:0] @ARADDR, output @RVALID, input @RREADY, output [31:0] @RDATA"
            .replace('@', &format!("s_axi_{bundle}_"));
        body += &format!(
            "{module} {bundle} (ap_clk, ap_rst_n, {irq}, @AWVALID, @AWADDR, @WVALID, @WDATA, @AWREADY,
              @BVALID, @BREADY, @ARVALID, @ARADDR, @RVALID, @RREADY, @RDATA);
            assign @WREADY = @AWREADY;
            assign @ARREADY = !@RVALID;\n"
        )
        .replace('@', &format!("s_axi_{bundle}_"));
    }
    sandbox.write("two/two.v", format!("module two ({ports});\n{body}endmodule\n"));
}

#[test]
#[ignore = "needs Verilator"]
fn a_kernel_with_pins_and_a_ram_port_runs_as_it_is_drafted() {
    let sandbox = Sandbox::new();
    sandbox.write("adder/adder.v", WITH_PINS);
    sandbox.run("core init adder").exits(0).says("no blanks");
    let ran = sandbox.run("core run . adder table=0100341203000400 addend=7 --json").exits(0);
    assert_eq!(ran.json()["return"], 0x1234 + 7);
}

#[test]
#[ignore = "needs Verilator"]
fn no_argument_is_dropped_from_a_second_slave_or_from_inside_one() {
    let sandbox = Sandbox::new();
    write_kernel_with_two_slaves(&sandbox);
    sandbox.run("core init two").exits(0).says("check the directions");
    let ran = sandbox.run("core run . two a=41 b=8 source=0100000002000000 --json").exits(0);
    assert_eq!(ran.json()["return"], 42);
    assert_eq!(ran.output("next"), [9, 0, 0, 0]);
    assert_eq!(ran.output("result"), [2, 0, 0, 0, 3, 0, 0, 0]);
}

#[test]
#[ignore = "needs Verilator"]
fn every_kind_of_channel_is_recognised_and_what_is_unknown_must_be_filled_in() {
    let sandbox = workspace();
    sandbox.write("core/channels.sv", sandbox.read("channels.sv"));
    sandbox.run("core init core").exits(0).says("fill in each \"?\"");
    let draft = sandbox.read("core.toml");
    for (kind, prefix) in [
        ("stream-in", "in_"),
        ("stream-out", "out_"),
        ("ram", "ram_"),
        ("served-ram", "mem_"),
        ("ahb-lite", ""),
        ("apb", ""),
        ("axi-lite", "s_"),
    ] {
        assert!(draft.contains(&format!("kind = \"{kind}\"\nprefix = \"{prefix}\"")), "{draft}");
    }
    assert_eq!(draft.matches("[channel.").count(), 7, "{draft}");
    sandbox.run("core run core.toml channels").exits(2).says("replace the \"?\"");
}
