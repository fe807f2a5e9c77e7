//! The design that runs is the one that the user means: which files a core has, for its
//! simulation, its synthesis and its zip.

use std::fs;
use std::os::unix::fs::symlink;

use super::teller::{WITH_VALUE, exported_files, returned, rom, teller, value};
use super::workspace::workspace;
use crate::sandbox::{Ran, Sandbox};

#[test]
#[ignore = "needs Verilator"]
fn a_module_defined_twice_is_an_error_that_names_both_files() {
    let sandbox = teller("");
    sandbox.edit("core/core.toml", "\"teller.sv\"", "\"teller.sv\", \"lib\"");
    sandbox.write("core/lib/value.v", value("assign y = 2;"));
    sandbox
        .write("core/lib/old/value.v", format!("// Kept from before.\n{}", value("assign y = 1;")));
    for command in ["core run core get n=0", "synth --core core", "export ws --core core"] {
        sandbox
            .run(command)
            .exits(2)
            .says("core/lib/value.v:1: the module `value` is defined twice")
            .says("core/lib/old/value.v:2");
    }

    // The error stays if Verilator's warning is silenced.
    for file in ["core/lib/value.v", "core/lib/old/value.v"] {
        sandbox.edit(file, "module value", "/* verilator lint_off MODDUP */ module value");
    }
    sandbox.run("core run core get n=0").exits(2).says("`value` is defined twice");

    // The error also stays if the manifest lists neither file.
    let sandbox = teller("include = ['a', 'b']");
    sandbox.write("core/a/value.v", value("assign y = 1;"));
    fs::create_dir(sandbox.path("core/b")).unwrap();
    assert_eq!(returned(&sandbox, "core", ""), 1);
    sandbox.write("core/b/value.sv", value("assign y = 2;"));
    sandbox.run("core run core get n=0").exits(2).says("core/a/value.v").says("core/b/value.sv");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_listed_source_is_read_once_and_never_taken_from_another_folder() {
    // Through the folder beside the manifest's, Verilator reaches this source as `../rtl/../rtl/value.v`.
    let sandbox = teller("include = ['../old']");
    sandbox.edit("core/core.toml", "\"teller.sv\"", "\"teller.sv\", \"../rtl/value.v\"");
    sandbox.write("rtl/value.v", value("assign y = 2;"));
    sandbox.write("old/notes.txt", "");
    assert_eq!(exported_files(&sandbox), ["value.v"]);
    sandbox.run("synth --core core").exits(0);

    // A search folder has a file of the same name as a listed one.
    sandbox.edit("core/core.toml", "../rtl/value.v", "value.v");
    sandbox.write("core/value.v", value("assign y = 3;"));
    sandbox.write("old/value.v", value("assign y = 1;"));
    assert_eq!(returned(&sandbox, "core", ""), 3);
}

#[test]
#[ignore = "needs Verilator"]
fn a_header_that_other_tools_would_find_elsewhere_is_an_error() {
    let sandbox = teller("include = ['shared', 'lib']");
    sandbox.write("core/lib/value.v", value("`include \"k.vh\"\nassign y = `K;"));
    sandbox.write("core/shared/k.vh", "`define K 1\n");
    assert_eq!(exported_files(&sandbox), ["k.vh", "value.v"]);
    sandbox.write("core/lib/k.vh", "`define K 2\n");
    sandbox.run("export ws --core core").exits(2).says("core/shared/k.vh").says("core/lib/k.vh");
}

#[test]
#[ignore = "needs Verilator"]
fn no_output_replaces_a_file_of_the_core_even_by_force() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/lib/value.v", value(&rom("\"rom.vcd\"")));
    sandbox.write("core/rom.vcd", "1\n");
    for file in ["core/core.toml", "core/teller.sv", "core/lib/value.v", "core/rom.vcd"] {
        let before = sandbox.read(file);
        sandbox.run(&format!("bench --core core -o {file} --force")).exits(2).says("is an input");
        assert_eq!(sandbox.read(file), before);
    }
    let call = "core run core get n=0 --waveform core/rom.vcd --force";
    sandbox.run(call).exits(2).says("is an input");
}

#[test]
#[ignore = "needs Verilator"]
fn an_export_keeps_the_edited_rtl_that_it_packages() {
    let sandbox = workspace();
    let edited = format!("{}// Edited.\n", sandbox.read("rtl/sha3/pqcha_sha3_padder.sv"));
    sandbox.write("rtl/sha3/pqcha_sha3_padder.sv", &edited);
    sandbox.run("export . --core rtl/sha3 --force").exits(0);
    assert_eq!(sandbox.read("rtl/sha3/pqcha_sha3_padder.sv"), edited);
    sandbox.run("core init ip/sha3.zip -o back/core.toml").exits(0);
    assert_eq!(sandbox.read("back/sha3/sha3/src/pqcha_sha3_padder.sv"), edited);
}

#[test]
#[ignore = "needs Verilator"]
fn our_own_cores_read_just_the_files_that_they_list() {
    let sandbox = workspace();
    sandbox
        .run("export again --core rtl/mldsa --core rtl/mlkem --core rtl/sha3 --core rtl/ring")
        .exits(0);
    for name in ["mldsa_fast", "mldsa_small", "mlkem_fast", "mlkem_small", "ring", "sha3"] {
        let files = |folder: &str| {
            let zip = fs::File::open(sandbox.path(&format!("{folder}/ip/{name}.zip"))).unwrap();
            let zip = zip::ZipArchive::new(zip).unwrap();
            zip.file_names().map(String::from).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(files("again"), files("."));
    }
}

/// Returns a workspace with a core that has as many flip-flops as `width.vh` says. A macro names that
/// header, and the flip-flops are in a module that the manifest does not list.
fn with_register_bank() -> Sandbox {
    let sandbox = workspace();
    let top = "module top #(parameter Extra = 0) (input clk, input [63:0] d, output [63:0] q);\n\
               bank #(.More(Extra)) bank (.clk(clk), .d(d), .q(q));\nendmodule\n";
    let bank = "`define QUOTE(name) `\"name`\"\n`include `QUOTE(width.vh)\n\
                module bank #(parameter More = 0) (input clk, input [63:0] d, output [63:0] q);\n\
                reg [`WIDTH+More-1:0] held;\nalways @(posedge clk) held <= d;\nassign q = held;\nendmodule\n";
    sandbox.write("core/core.toml", "top = 'top'\nsources = ['top.v']\n[function.f]\n0x20 = 'n'\n");
    sandbox.write("core/top.v", top);
    sandbox.write("core/bank.v", bank);
    sandbox.write("core/width.vh", "`define WIDTH 3\n");
    sandbox
}

/// Returns the number of flip-flops from a successful `synth --json`.
fn flip_flops(ran: Ran) -> f64 {
    ran.exits(0).json()["ff"]["value"].as_f64().unwrap()
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_synthesis_sees_every_edit_of_a_file_that_is_read() {
    let sandbox = with_register_bank();
    assert_eq!(flip_flops(sandbox.run("synth --core core --json")), 3.0);
    sandbox.write("core/width.vh", "`define WIDTH 11\n");
    assert_eq!(flip_flops(sandbox.run("synth --core core --json")), 11.0);
    // Only the module below the top has the parameter `More`.
    sandbox.run("synth --core core --parameter More=1").exits(2).says("no parameter `More`");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_synthesis_sees_the_edit_of_a_rom_in_sources_that_verilator_refuses() {
    let sandbox = with_register_bank();
    let top = "module top (input clk, input a, output reg [7:0] q);
        `ifdef SYNTHESIS
        reg [7:0] rom [0:1];
        initial $readmemh(\"rom.hex\", rom);
        always @(posedge clk) q <= rom[a];
        `else
        integer reads;
        `endif
        // synthesis translate_off
        always @(posedge clk) reads <= reads + 1;
        // synthesis translate_on
        endmodule";
    sandbox.write("core/top.v", top);
    sandbox.write("core/rom.hex", "00\n01\n");
    assert_eq!(flip_flops(sandbox.run("synth --core core --json")), 1.0);
    sandbox.write("core/rom.hex", "00\n00\n");
    assert_eq!(flip_flops(sandbox.run("synth --core core --json")), 0.0);
}

#[test]
#[ignore = "needs Yosys"]
fn without_verilator_a_synthesis_is_never_reused() {
    let sandbox = with_register_bank();
    sandbox.edit("core/core.toml", "'top.v'", "'top.v', 'bank.v'");
    let paths = std::env::var_os("PATH").unwrap();
    let mut candidates = std::env::split_paths(&paths).map(|folder| folder.join("yosys"));
    sandbox.write("bin/.keep", "");
    symlink(candidates.find(|path| path.exists()).unwrap(), sandbox.path("bin/yosys")).unwrap();
    let synth = |options: &str| {
        let mut command = sandbox.command(&format!("synth --core core --json {options}"));
        Ran::from(command.env("PATH", sandbox.path("bin")))
    };
    assert_eq!(flip_flops(synth("--parameter Extra=2")), 5.0);
    sandbox.write("core/width.vh", "`define WIDTH 11\n");
    assert_eq!(flip_flops(synth("--parameter Extra=2")), 13.0);
    synth("--parameter More=1").exits(2).says("no parameter `More`");
}

#[test]
#[ignore = "needs Verilator"]
fn a_cache_file_that_is_cut_short_is_built_again() {
    let sandbox = teller(WITH_VALUE);
    sandbox.write("core/lib/value.v", value("assign y = 9;"));
    let cache = sandbox.path("cache");
    let call = || {
        let mut command = sandbox.command("core run core get n=0 --once");
        Ran::from(command.env("XDG_CACHE_HOME", &cache)).exits(0).says("return = 9")
    };
    call();
    let mut cut = Vec::new();
    for folder in fs::read_dir(cache.join("pqcha/rtl")).unwrap().flatten() {
        for file in fs::read_dir(folder.path()).into_iter().flatten().flatten() {
            if ["core.so", "verilated_threads.o"].map(Into::into).contains(&file.file_name()) {
                let bytes = fs::read(file.path()).unwrap();
                fs::write(file.path(), &bytes[..bytes.len() / 2]).unwrap();
                cut.push(file.file_name());
            }
        }
    }
    assert_eq!(cut.len(), 2);
    call().says("building teller");
}
