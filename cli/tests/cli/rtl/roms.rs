//! A zip has the ROM files that its core reads, and no other file.

use super::teller::{WITH_VALUE, exported_files, returned, returned_from_zip, rom, teller, value};

#[test]
#[ignore = "needs Verilator"]
fn a_zip_has_no_file_that_is_only_mentioned() {
    let sandbox = teller(WITH_VALUE);
    let mentions = r#"// Tried with "../../lab.sk", and $readmemh("lab.sk", rom).
        localparam Unused = "lab.sk";
        initial if (p == 99) $display("lab.sk");
        `ifdef NEVER
        `include "lab.sk"
        `endif
        if (0) begin : never
          reg [7:0] key [0:3];
          initial $readmemh("lab.sk", key);
        end
        assign y = 5;"#;
    sandbox.write("core/lib/value.v", value(mentions));
    sandbox.write("core/lab.sk", "a secret\n");
    sandbox.write("lab.sk", "a secret\n");
    assert_eq!(exported_files(&sandbox), ["value.v"]);
    assert_eq!(returned_from_zip(&sandbox), 5);
}

#[test]
#[ignore = "needs Verilator"]
fn a_zip_has_the_files_whose_names_macros_and_parameters_put_together() {
    let sandbox = teller(WITH_VALUE);
    let body = format!(
        "`define QUOTE(name) `\"name`\"\n`include `QUOTE(settings/folder.vh)\n\
         `ifdef SYNTHESIS\n`include \"vendor.vh\"\nVENDOR_RAM ram ();\n`endif\n{}",
        rom("{`FOLDER, \"/a.hex\"}")
    );
    sandbox.write("core/lib/value.v", value(&body));
    sandbox.write("core/settings/folder.vh", "`define FOLDER \"roms\"\n");
    sandbox.write("core/vendor.vh", "\n");
    sandbox.write("core/roms/a.hex", "2a\n");
    let expected =
        ["a.hex", "folder.vh", "roms/a.hex", "settings/folder.vh", "value.v", "vendor.vh"];
    assert_eq!(exported_files(&sandbox), expected);
    assert_eq!(returned_from_zip(&sandbox), 0x2a);
}

#[test]
#[ignore = "needs Verilator"]
fn a_rom_that_cannot_be_told_stops_the_export_until_the_manifest_lists_it() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/lib/value.v", value(&rom("\"gone.hex\"")));
    sandbox.run("export ws --core core").exits(2).says("core/lib/value.v:3: reads `gone.hex`");

    sandbox.write("core/lib/value.v", value(&rom("$sformatf(\"rom%0d.hex\", p)")));
    sandbox.write("core/roms/rom1.hex", "7\n");
    sandbox.run("export ws --core core").exits(2).says("value.v:3").says("`data`");
    sandbox.edit("core/core.toml", "include", "data = ['roms/rom1.hex']\ninclude");
    assert_eq!(exported_files(&sandbox), ["rom1.hex", "value.v"]);
    assert_eq!(returned_from_zip(&sandbox), 7);
}

#[test]
#[ignore = "needs Verilator"]
fn a_zip_is_as_private_as_the_rom_in_it() {
    let sandbox = teller(WITH_VALUE);
    let by_variable = format!("reg [8*9:1] name = \"key.hex\";\n{}", rom("name"));
    sandbox.write("core/lib/value.v", value(&by_variable));
    sandbox.write("core/key.hex", "1\n");
    sandbox.set_mode("core/key.hex", 0o600);
    sandbox.run("export ws --core core").exits(0).says("ip/teller.zip holds core/key.hex");
    assert_eq!(sandbox.mode("ws/ip/teller.zip"), 0o600);
}

#[test]
#[ignore = "needs Verilator"]
fn a_zip_has_no_file_that_only_code_which_never_runs_would_read() {
    let sandbox = teller(WITH_VALUE);
    let body = r#"localparam K = 3;
        localparam string Kind = "field";
        reg [63:0] rom [0:0];
        reg [8*16:1] name;
        integer file;
        task load(input [8*16:1] from); $readmemh(from, rom); endtask
        task note(input [8*16:1] text); if (p == 99) $display(text); endtask
        task load_key; $readmemh("lab.sk", rom); endtask
        initial begin
          case (K)
            1, 2: $readmemh("lab.sk", rom);
            3: $readmemh("three.hex", rom);
            4: $readmemh("gone.hex", rom);
            default: load_key;
          endcase
          case (Kind)
            "lab": load("lab.sk");
            default: load("field.hex");
          endcase
          note("lab.sk");
          if ($test$plusargs("lab") && p == 0) $readmemh("lab.sk", rom);
          if ($value$plusargs("firmware=%s", name)) $readmemh(name, rom);
          if (!$value$plusargs("other=%s", name)) name = "default.hex";
          $readmemh(name, rom);
          if (p == 99) file = $fopen("stimulus.txt", "r");
        end
        assign y = rom[0];"#;
    sandbox.write("core/lib/value.v", value(body));
    for (name, word) in [("lab.sk", 1), ("three.hex", 2), ("field.hex", 3), ("default.hex", 4)] {
        sandbox.write(&format!("core/{name}"), format!("{word}\n"));
    }
    assert_eq!(exported_files(&sandbox), ["default.hex", "field.hex", "three.hex", "value.v"]);
    assert_eq!(returned_from_zip(&sandbox), 4);
}

#[test]
#[ignore = "needs Verilator"]
fn a_name_that_is_computed_in_any_way_stops_the_export() {
    let by_port = "module loader (input [8*7:1] name, output [63:0] y);\n";
    for source in [
        value(&format!(
            "reg [8*7:1] name = \"rom.hex\";\n{}\n\
             always @(p) begin $sformat(name, \"%0d.hex\", p); $readmemh(name, rom); end",
            rom("name")
        )),
        format!(
            "{}{by_port}{}\nendmodule\n",
            value("loader loader (.name(\"rom.hex\"), .y(y));"),
            rom("name")
        ),
    ] {
        let sandbox = teller(WITH_VALUE);
        sandbox.write("core/lib/value.v", &source);
        sandbox.write("core/rom.hex", "1\n");
        sandbox.run("export ws --core core").exits(2).says("known only when the core runs");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_rom_whose_name_leads_to_two_differing_files_is_an_error() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/lib/value.v", value(&rom("\"rom.hex\"")));
    sandbox.write("core/lib/rom.hex", "1\n");
    sandbox.write("core/rom.hex", "1\n");
    assert_eq!(returned(&sandbox, "core", ""), 1);
    sandbox.write("core/rom.hex", "2\n");
    for command in ["core run core get n=0", "synth --core core", "export ws --core core"] {
        sandbox.run(command).exits(2).says("could be core/lib/rom.hex or core/rom.hex");
    }
}

/// Returns a module `value` that has `text` only for a synthesis, from its line 3 on.
fn only_synthesised(text: &str) -> String {
    value(&format!("`ifdef SYNTHESIS\n{text}\n`endif\nassign y = 1;"))
}

#[test]
#[ignore = "needs Verilator"]
fn a_file_that_a_vendors_primitive_may_read_is_neither_packed_nor_dropped_unasked() {
    let sandbox = teller(WITH_VALUE);
    let memory = "VENDOR_ROM #(.INIT_FILE(\"roms/zetas.mem\")) memory ();";
    sandbox.write("core/lib/value.v", only_synthesised(memory));
    sandbox.write("core/roms/zetas.mem", "1\n");
    let refused = sandbox.run("export ws --core core").exits(2);
    refused.says("value.v:3: a synthesis may read core/roms/zetas.mem").says("VENDOR_ROM");

    sandbox.edit("core/core.toml", "include", "data = []\ninclude");
    assert_eq!(exported_files(&sandbox), ["value.v"]);
    sandbox.edit("core/core.toml", "[]", "['roms/zetas.mem']");
    assert_eq!(exported_files(&sandbox), ["value.v", "zetas.mem"]);
    assert_eq!(returned_from_zip(&sandbox), 1);
    assert!(sandbox.read("back/teller/teller/src/value.v").contains("INIT_FILE(\"zetas.mem\")"));
}

#[test]
#[ignore = "needs Verilator"]
fn sources_that_verilator_refuses_stop_the_export_if_they_may_read_a_file() {
    let sandbox = teller(WITH_VALUE);
    let refused = "LUT1 table1 (); defparam table1.INIT = 1;";
    sandbox.write("core/lib/value.v", only_synthesised(refused));
    assert_eq!(exported_files(&sandbox), ["value.v"]);

    sandbox.write("core/lib/helper.v", "module helper; endmodule\n");
    for (more, named) in [("helper h ();", "core/lib/helper.v"), (&rom("`NAME"), "a file")] {
        sandbox.write("core/lib/value.v", only_synthesised(&format!("{refused}\n{more}")));
        sandbox.run("export ws --core core").exits(2).says(&format!("may read {named}"));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_file_that_only_a_synthesis_lacked_is_packed_once_it_is_there() {
    for (text, file, content) in [
        ("fast fast ();", "fast.v", "module fast; endmodule\n"),
        ("`include \"board.vh\"", "board.vh", "\n"),
    ] {
        let sandbox = teller(WITH_VALUE);
        sandbox.write("core/lib/value.v", only_synthesised(text));
        assert_eq!(exported_files(&sandbox), ["value.v"]);
        sandbox.write(&format!("core/lib/{file}"), content);
        assert_eq!(exported_files(&sandbox), [file, "value.v"]);
    }
}
