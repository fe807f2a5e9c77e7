//! A module or a ROM file that is not where the sources say.

use super::teller::{WITH_VALUE, exported_files, returned, returned_from_zip, rom, teller, value};
use crate::sandbox::Sandbox;

#[test]
#[ignore = "needs Verilator"]
fn a_missing_module_is_named_with_its_vendor() {
    let sandbox = teller(WITH_VALUE);
    for (module, cause) in [
        ("xpm_memory_sprom", "`xpm_memory_sprom` is a module of AMD's XPM library"),
        ("DSP48E2", "`DSP48E2` is a module of AMD's UNISIM library"),
        ("altsyncram", "`altsyncram` is a module of Intel's"),
        ("SB_MAC16", "`SB_MAC16` is a module of Lattice's"),
        ("my_adder", "no source defines the module `my_adder`"),
    ] {
        sandbox.write("core/lib/value.v", value(&format!("{module} part (.y(y));")));
        let ran = sandbox.run("core run core get n=0").exits(2);
        ran.says(&format!("core/lib/value.v:2: {cause}")).says("`sources`");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_rom_file_is_found_by_the_last_part_of_a_windows_path() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/a.hex", "2a\n");
    sandbox.write("core/lib/value.v", value(&rom(r#""D:/project/a.hex""#)));
    assert_eq!(returned(&sandbox, "core", ""), 0x2a);

    sandbox.write("core/lib/value.v", value(&rom(r#""D:\\project\\a.hex""#)));
    assert_eq!(returned(&sandbox, "core", ""), 0x2a);
    assert_eq!(exported_files(&sandbox), ["a.hex", "value.v"]);
    assert_eq!(returned_from_zip(&sandbox), 0x2a);
}

#[test]
#[ignore = "needs Verilator"]
fn a_rom_file_that_every_run_reads_is_missed_before_the_build() {
    let sandbox = teller(WITH_VALUE);
    let by_parameter = r#"parameter FILE = "gone.hex"; reg [63:0] rom [0:0];
        initial begin if (FILE != "") begin $readmemh(FILE, rom); end end
        assign y = rom[0];"#;
    for body in [&rom(r#""gone.hex""#), by_parameter] {
        sandbox.write("core/lib/value.v", value(body));
        let ran = sandbox.run("core run core get n=0").exits(2);
        let ran = ran.says("core/lib/value.v:3: reads `gone.hex`");
        assert!(!ran.err.contains("building"), "{}", ran.err);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_rom_file_that_only_some_runs_read_is_missed_when_one_does() {
    let sandbox = teller(WITH_VALUE);
    let body = r#"reg [63:0] rom [0:0];
        initial if (p == P) $readmemh("gone.hex", rom);
        assign y = rom[0] + 7;"#;
    sandbox.write("core/lib/value.v", value(&body.replace('P', "99")));
    assert_eq!(returned(&sandbox, "core", ""), 7);
    sandbox.write("core/lib/value.v", value(&body.replace("== P", "!= 99")));
    sandbox.run("core run core get n=0").exits(3).says("no ROM file gone.hex");
}

/// A core that keeps as many bits of its input as the one word of its ROM has ones.
const MASKED: &str = r#"module masked #(parameter FILE = NAME) (input clk, input [7:0] d, output reg [7:0] q);
  reg [7:0] mask [0:0];
  initial $readmemh(FILE, mask);
  always @(posedge clk) q <= d & mask[0];
endmodule"#;

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_synthesis_finds_a_rom_file_by_the_last_part_of_any_path() {
    let sandbox = Sandbox::new();
    let manifest = "top = 'masked'\nsources = ['rtl']\n[function.none]\n";
    sandbox.write("core/core.toml", manifest);
    sandbox.write("core/rtl/mask.hex", "1f\n");
    let flip_flops = |options: &str| {
        let ran = sandbox.run(&format!("synth --core core --json {options}")).exits(0);
        ran.json()["ff"]["value"].clone()
    };
    for name in ["/nobody/mask.hex", "../../mask.hex", "D:/rom/mask.hex", r"D:\\rom\\mask.hex"] {
        let source = MASKED.replace("NAME", &format!("\"{name}\""));
        sandbox.write("core/rtl/masked.v", &source);
        assert_eq!(flip_flops(""), 5.0, "{name}");
        assert_eq!(sandbox.read("core/rtl/masked.v"), source);
    }
    sandbox.write("core/rtl/other.hex", "07\n");
    assert_eq!(flip_flops("--parameter FILE=/nobody/other.hex"), 3.0);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_missing_rom_file_stops_a_synthesis() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/lib/value.v", value(&rom(r#""D:/project/gone.hex""#)));
    sandbox
        .run("synth --core core")
        .exits(2)
        .says("core/lib/value.v:3: reads `D:/project/gone.hex`");
}
