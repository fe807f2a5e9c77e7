//! `sources` takes simulators' file lists, and globs.

use super::teller::{exported_files, returned, returned_from_zip, teller, value};
use crate::sandbox::{Ran, Sandbox};

/// Returns the core `teller` with `entry` as its last source, and with the keys in `more`.
fn teller_with(entry: &str, more: &str) -> Sandbox {
    let sandbox = teller(more);
    sandbox.edit("core/core.toml", "\"teller.sv\"", &format!("\"teller.sv\", \"{entry}\""));
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn nested_lists_give_sources_folders_and_macros() {
    let sandbox = teller_with("lists/all.f", "variables = { IP = '../ip' }\ndefines = { C = 300 }");
    let list = "// Ours.\n+incdir+gone+../inc +define+A=1+C=9+ON\n-f more/a.f\n-F more/b.f\n-sv\n";
    sandbox.write("core/lists/all.f", list);
    sandbox.write("core/lists/more/a.f", "v.v /* from the outer list's folder */\n");
    sandbox.write("core/lists/more/b.f", "-v four.v\n-y ${IP}/cells\n");
    let body = "`include \"b.vh\"\nwire [63:0] d, e;\nfour f (d);\nfive g (e);\n\
                `ifdef ON\nassign y = `A + `B + `C + d + e;\n`endif";
    sandbox.write("core/lists/v.v", value(body));
    sandbox.write("core/inc/b.vh", "`define B 20\n");
    let constant = |name, number| format!("module {name} (output [63:0] y = {number}); endmodule");
    sandbox.write("core/lists/more/four.v", constant("four", 4000));
    sandbox.write("ip/cells/five.v", constant("five", 50000));
    assert_eq!(returned(&sandbox, "core", ""), 54321);

    sandbox.edit("core/lists/all.f", "A=1", "A=2");
    assert_eq!(returned(&sandbox, "core", ""), 54322);
    assert_eq!(exported_files(&sandbox), ["b.vh", "five.v", "four.v", "v.v"]);
    assert_eq!(returned_from_zip(&sandbox), 54322);
}

#[test]
#[ignore = "needs Verilator"]
fn a_variable_comes_from_the_environment_and_no_output_replaces_a_list() {
    let sandbox = teller_with("all.vf", "");
    sandbox.write("core/all.vf", "-f list.vcd\n");
    sandbox.write("core/list.vcd", "$(TELLER_LIB)/v.v\n");
    sandbox.write("lib/v.v", value("assign y = 5;"));
    let run =
        |arguments| Ran::from(sandbox.command(arguments).env("TELLER_LIB", sandbox.path("lib")));
    assert_eq!(run("core run core get n=0 --once --json").exits(0).json()["return"], 5);
    run("core run core get n=0 --force --waveform core/list.vcd").exits(2).says("core/list.vcd");
    assert_eq!(sandbox.read("core/list.vcd"), "$(TELLER_LIB)/v.v\n");
}

#[test]
fn a_mistake_in_a_list_names_its_line() {
    let sandbox = teller_with("all.f", "");
    sandbox.write("core/all.f", "-F sub/inner.f\n");
    for (line, cause) in [
        ("gone.v", "there is no file core/sub/gone.v"),
        ("${TELLER_UNSET}/a.v", "the variable `TELLER_UNSET` has no value"),
        ("-top other", "pqcha does not know the option `-top`"),
        ("-y", "`-y` has nothing after it"),
        ("/* a.v\nb.v", "the comment that begins here has no end"),
        ("rtl/*.v", "`rtl/*.v` has a wildcard"),
        ("..\\all.f", "..\\all.f is a list, and needs `-f` or `-F` before it"),
        (
            "-timescale 1ns/1ps -I inc -D A=1 -define B +define+C=\"3+2\" gone.v",
            "there is no file core/sub/gone.v",
        ),
        ("+define+1A", "`1A` is no definition of a macro"),
        ("-F ../all.f", "../all.f is a list that leads back to itself"),
    ] {
        sandbox.write("core/sub/inner.f", format!("# First.\n{line}\n"));
        sandbox.run("export ws --core core").exits(2).says(&format!("core/sub/inner.f:2: {cause}"));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_glob_gives_its_files_with_packages_first() {
    let sandbox = teller_with("rtl/**/*.sv", "");
    sandbox.run("export ws --core core").exits(2).says("rtl/**/*.sv matches no file");
    sandbox.write("core/rtl/a.sv", value("assign y = numbers::Seven;"));
    sandbox.write("core/rtl/deep/z.sv", "package numbers; localparam Seven = 7; endpackage\n");
    sandbox.write("core/rtl/.backup.sv", "no Verilog");
    sandbox.write("core/rtl/bench.v", "no Verilog");
    assert_eq!(returned(&sandbox, "core", ""), 7);
}
