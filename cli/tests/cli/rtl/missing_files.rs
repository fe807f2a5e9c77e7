//! A module or a ROM file that is not where the sources say.

use super::teller::{WITH_VALUE, exported_files, returned, returned_from_zip, rom, teller, value};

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
#[ignore = "needs Verilator and Yosys"]
fn a_missing_rom_file_stops_a_synthesis() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/lib/value.v", value(&rom(r#""D:/project/gone.hex""#)));
    sandbox
        .run("synth --core core")
        .exits(2)
        .says("core/lib/value.v:3: reads `D:/project/gone.hex`");
}
