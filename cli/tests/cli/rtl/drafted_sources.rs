//! `pqcha core init` on file lists, on VHDL, and on tops with structs and interfaces.

use crate::sandbox::Sandbox;

/// Calls the drafted function `name` with `arguments`, and returns its one byte `y`.
fn y_of(sandbox: &Sandbox, manifest: &str, name: &str, arguments: &str) -> u8 {
    sandbox.run(&format!("core run {manifest} {name} {arguments} --json")).exits(0).output("y")[0]
}

/// Returns a project whose file list has a variable, a macro, a folder of modules and a further list.
fn with_file_list() -> Sandbox {
    let sandbox = Sandbox::new();
    let top = r#"`include "step.vh"
        module scaler (input clk, input start, output reg done, input [7:0] x, output [7:0] y);
          reg [7:0] rom [0:0];
          initial $readmemh("C:/work/offset.txt", rom);
          times #(`SCALE) times (x + `STEP + rom[0], y);
          always @(posedge clk) done <= start;
        endmodule"#;
    sandbox.write("ip/rtl/scaler.v", top);
    sandbox.write("ip/inc/step.vh", "`define STEP 8'd1\n");
    sandbox.write("ip/tables/offset.txt", "02\n");
    let times = "module times #(parameter N = 1) (input [7:0] a, output [7:0] b); assign b = a * N; endmodule";
    sandbox.write("ip/lib/times.v", times);
    sandbox.write("ip/config/options.f", "+incdir+${IP_HEADERS}/inc\n+define+SCALE=3\n-y ../lib\n");
    sandbox.write("ip/config/scaler.f", "-F options.f\n${IP_ROOT}/rtl/scaler.v\n");
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn a_file_list_is_drafted_with_its_variables() {
    let sandbox = with_file_list();
    sandbox.run("core init ip -o mine/core.toml").exits(0).says("drafted for scaler");
    let draft = sandbox.read("mine/core.toml");
    assert!(draft.contains("sources = [\"../ip/config/scaler.f\"]\n"), "{draft}");
    assert!(draft.contains("variables.IP_ROOT = \"../ip\"\n"), "{draft}");
    assert_eq!(y_of(&sandbox, "mine", "scaler", "x=4"), (4 + 1 + 2) * 3);

    sandbox.write("ip/rtl/offset.txt", "05\n");
    sandbox.run("core init ip/config/scaler.f").exits(0);
    assert_eq!(y_of(&sandbox, ".", "scaler", "x=4"), (4 + 1 + 5) * 3);
}

#[test]
fn a_file_list_may_have_any_encoding_and_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.write("pe.v", "module pe (input s_awvalid); endmodule");
    let list = "// The sources.\npe.v\n";
    let utf_16 = format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [utf_16, format!("\u{feff}{list}").into_bytes(), list.replace('\n', "\r").into_bytes()]
    {
        sandbox.write("all.f", bytes);
        sandbox.run("core init all.f").exits(0).says("drafted for pe");
    }
    sandbox.write("all.f", "");
    sandbox.run("core init all.f").exits(2).says("all.f: names no source");
}

#[test]
fn a_mistake_in_a_file_list_gets_its_line() {
    let sandbox = with_file_list();
    sandbox.append("ip/config/scaler.f", "${ELSEWHERE}/rtl/other.v\n");
    let ran = sandbox.run("core init ip/config/scaler.f").exits(2);
    ran.says("ip/config/scaler.f:3: the variable `ELSEWHERE` has no value");
}

#[test]
#[ignore = "needs Verilator"]
fn structs_and_interfaces_are_drafted_with_the_module_beside_the_top() {
    let sandbox = Sandbox::new();
    let package = "package types;
        typedef struct packed { logic start; logic [7:0] x; } request_t;
        typedef struct packed { logic done; } status_t;
      endpackage";
    sandbox.write("rtl/types.sv", package);
    let interface = "interface lookup_if; logic [7:0] index, value;
        modport asks (output index, input value);
        modport answers (input index, output value);
      endinterface";
    sandbox.write("rtl/lookup_if.sv", interface);
    let squares = "module squares (lookup_if.answers lookup);
        assign lookup.value = lookup.index * lookup.index;
      endmodule";
    sandbox.write("rtl/squares.sv", squares);
    let engine = "module engine (input logic clk, input types::request_t request,
          output types::status_t status, output logic [7:0] y, lookup_if.asks lookup);
        assign lookup.index = request.x;
        assign y = lookup.value + 1;
        always_ff @(posedge clk) status.done <= request.start;
      endmodule";
    sandbox.write("rtl/engine.sv", engine);
    sandbox
        .run("core init rtl --top engine")
        .exits(0)
        .says("`squares`, which is put beside the top");
    assert_eq!(y_of(&sandbox, ".", "engine", "request_x=6"), 37);
}

#[test]
#[ignore = "needs GHDL and Verilator"]
fn real_ghdl_lets_a_folder_of_vhdl_be_drafted() {
    let sandbox = Sandbox::new();
    let libraries = "library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;";
    let ports = "port (clk, start : in std_logic; x : in unsigned(7 downto 0);
        done : out std_logic; y : out unsigned(7 downto 0));";
    for (name, text) in [
        ("counter", format!("entity Counter is {ports} end entity Counter;")),
        (
            "counter_rtl",
            "use work.Parts.all; architecture rtl of COUNTER is begin
               adder : entity work.ADD_STEP port map (x, y);
               process (clk) begin if rising_edge(clk) then done <= start; end if; end process;
             end rtl;"
                .into(),
        ),
        ("parts", format!("package parts is constant STEP : integer := 5; component counter {ports} end component counter; end parts;")),
        (
            "add_step",
            "entity add_step is port (a : in unsigned(7 downto 0); b : out unsigned(7 downto 0)); end;
             architecture rtl of add_step is begin
               process (all) begin b <= a + work.parts.step; end process;
             end;"
                .into(),
        ),
        ("counter_tb", "entity counter_tb is end; architecture a of counter_tb is begin u : entity work.counter; end;".into()),
    ] {
        sandbox.write(&format!("hdl/{name}.vhd"), format!("{libraries}\n{text}\n"));
    }
    sandbox.run("core init hdl").exits(0).says("drafted for Counter");
    let draft = sandbox.read("core.toml");
    // Only the VHDL of 2008 has `process (all)`.
    assert!(draft.contains("vhdl.standard = 2008") && !draft.contains("_tb"), "{draft}");
    assert_eq!(y_of(&sandbox, ".", "Counter", "x=4"), 9);
}

#[test]
fn the_top_is_neither_a_testbench_nor_a_small_spare_module() {
    let sandbox = Sandbox::new();
    sandbox.write("rtl/harness.v", "module harness; engine e(); endmodule");
    sandbox
        .write("rtl/engine.v", "module engine (input s_awvalid); a a(); b b(); c c(); endmodule");
    sandbox.write("rtl/spare.v", "module spare (input s_awvalid); endmodule");
    for part in ["a", "b", "c"] {
        sandbox.write(&format!("rtl/{part}.v"), format!("module {part} (input x); endmodule"));
    }
    sandbox.run("core init rtl").exits(0).says("drafted for engine");
    sandbox.write("rtl/spare.v", "module spare (input s_awvalid); a a(); endmodule");
    sandbox.run("core init rtl").exits(2).says("could be the top: engine, spare");
}
