//! VHDL sources, which GHDL converts.

use std::env;

use super::teller::{exported_files, returned, returned_from_zip, teller, value};
use crate::sandbox::{Ran, Sandbox};

/// `Scale` multiplies by `K`, and `Choose` gives 100 for all but 0. Both use the same `copy`.
const ENTITIES: &str = "library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
    entity Scale is
      generic (K : natural := 2; Negate : boolean := false; Mask : unsigned(7 downto 0) := x\"ff\");
      port (y : out unsigned(7 downto 0); input : in unsigned(7 downto 0));
    end;
    architecture rtl of Scale is
      signal masked, product : unsigned(7 downto 0);
    begin
      masked <= resize(input * K, 8) and Mask;
      inner : entity work.copy port map (masked, product);
      y <= not product when Negate else product;
    end;
    library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
    entity Choose is port (a : in unsigned(7 downto 0); y : out unsigned(7 downto 0)); end;
    architecture rtl of Choose is
      signal same : unsigned(7 downto 0);
    begin
      inner : entity work.copy port map (a, same);
      with same select y <= x\"01\" when x\"00\", x\"64\" when others;
    end;";

const COPY: &str = "library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
    entity copy is port (a : in unsigned(7 downto 0); y : out unsigned(7 downto 0)); end;
    architecture rtl of copy is begin y <= a; end;";

/// Returns the core `teller`, whose `value` adds what the two entities make of the parameter P.
fn mixed(scale_parameters: &str, more: &str) -> Sandbox {
    let sandbox = teller(more);
    sandbox.edit("core/core.toml", "\"teller.sv\"", "\"teller.sv\", \"lib\"");
    let body = format!(
        "wire [7:0] a, b;\nscale {scale_parameters} first (a, p[7:0]);\n\
         Choose second (.a(p[7:0]), .y(b));\nassign y = a + b;"
    );
    sandbox.write("core/lib/value.v", value(&body));
    sandbox.write("core/lib/a.vhd", ENTITIES);
    sandbox.write("core/lib/copy.vhdl", COPY);
    sandbox
}

#[test]
#[ignore = "needs Verilator and GHDL"]
fn real_ghdl_converts_the_entities_that_verilog_instantiates() {
    let sandbox = mixed("", "parameters = { P = 3 }");
    assert_eq!(returned(&sandbox, "core", ""), 3 * 2 + 100);
    sandbox.edit("core/lib/a.vhd", ":= 2", ":= 5");
    assert_eq!(returned(&sandbox, "core", ""), 3 * 5 + 100);
    assert_eq!(exported_files(&sandbox), ["Choose.v", "scale.v", "value.v"]);
    assert_eq!(returned_from_zip(&sandbox), 3 * 5 + 100);

    sandbox.edit("core/lib/copy.vhdl", "y <= a", "y <= gone");
    sandbox.run("core run core get n=0").exits(2).says("GHDL refuses").says("copy.vhdl:3");
}

#[test]
#[ignore = "needs Verilator and GHDL"]
fn real_ghdl_takes_the_generics_of_the_manifest_and_no_others() {
    let generics = "vhdl.generics.scale = { K = 29, Negate = true, Mask = \"8'h0f\" }";
    let sandbox = mixed("#(.K(29))", generics);
    assert_eq!(returned(&sandbox, "core", ""), 255 - (29 & 0x0f) + 100);

    let run = || sandbox.run("core run core get n=0").exits(2);
    sandbox.edit("core/lib/value.v", "29", "30");
    run().says("generated scale for another value of K");
    sandbox.edit("core/core.toml", "K = 29", "Q = 29");
    run().says("core.toml:4: scale has no generic `Q`");
    sandbox.edit("core/core.toml", "generics.scale", "generics.copy");
    run().says("the Verilog instantiates no VHDL entity `copy`");
}

#[test]
#[ignore = "needs Verilator and GHDL"]
fn real_ghdl_converts_a_top_with_its_parameters_as_generics() {
    let sandbox = Sandbox::new();
    sandbox.write("core/answer.vhd", include_str!("answer.vhd"));
    let manifest = "top = 'answer'\nsources = ['*.vhd']\nvhdl = { standard = 2008 }\n\
                    [function.get]\n0x20 = 'n'\n";
    sandbox.write("core/core.toml", manifest);
    assert_eq!(returned(&sandbox, "core", ""), 1);
    assert_eq!(returned(&sandbox, "core", "--parameter RESULT=42"), 42);
    sandbox.run("core run core get n=0 --parameter Q=1").exits(2).says("has no parameter `Q`");
}

#[test]
fn an_old_ghdl_is_refused_with_the_reason() {
    let sandbox = mixed("", "");
    sandbox.write_script("bin/ghdl", "echo 'GHDL 2.0.0 (Debian 2.0.0+dfsg-6.2) [Dunoon edition]'");
    let path = format!("{}:{}", sandbox.path("bin").display(), env::var("PATH").unwrap());
    let ran = Ran::from(sandbox.command("export ws --core core").env("PATH", path));
    ran.exits(3).says("is GHDL 2.0.0").says("needs GHDL 6 or later").says("`when others`");
}
