//! A top module with structs and interfaces as ports, and with modules beside it.

use super::teller::{FUNCTION, returned};
use super::workspace::workspace;
use crate::sandbox::Sandbox;

const BESIDE: &str = "beside.rom = { module = 'multiples', parameters = { Step = 100 } }";

/// Returns a workspace with the core `bundled` in `core/`, whose manifest has the keys in `more`.
fn bundled(more: &str) -> Sandbox {
    let sandbox = workspace();
    sandbox.write("core/bundled.sv", include_str!("bundled.sv"));
    let head = "top = 'bundled'\nid = 7\nsources = ['bundled.sv']";
    sandbox.write("core/core.toml", format!("{head}\n{more}\n{FUNCTION}"));
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn the_fields_of_structs_and_interfaces_are_ports() {
    let sandbox = bundled("ports.tie = { 'lookup.entry' = 21, mode_i = 1 }");
    assert_eq!(returned(&sandbox, "core", ""), 42);
}

#[test]
#[ignore = "needs Verilator"]
fn a_module_beside_the_top_gets_its_interface_its_clock_and_its_reset() {
    let sandbox = bundled(&format!("{BESIDE}\nports.tie = {{ 'rom.offset' = 5 }}"));
    assert_eq!(returned(&sandbox, "core", ""), 305 % 256);
    sandbox.edit("core/core.toml", "ports.tie", "interfaces.lookup = { Width = 16 }\nports.tie");
    assert_eq!(returned(&sandbox, "core", "--parameter Index=7"), 705);

    sandbox.run("export ws --core core").exits(0);
    sandbox.run("core init ws/ip/bundled.zip -o back/core.toml").exits(0);
    assert_eq!(returned(&sandbox, "back", ""), 305);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_wrapped_core_is_synthesised() {
    bundled(BESIDE).run("synth --core core --parameter Index=7").exits(0).says("LUT");
}

#[test]
#[ignore = "needs Verilator"]
fn what_cannot_be_wrapped_is_named() {
    let refused =
        |sandbox: Sandbox, cause| sandbox.run("core run core get n=0").exits(2).says(cause);
    refused(
        bundled("beside.rom.module = 'gone'"),
        "core.toml:4: the sources have no module `gone`",
    );
    refused(bundled("interfaces.other = {}"), "core.toml:4: bundled has no interface port `other`");
    refused(bundled("parameters.Other = 1"), "core.toml:4: bundled has no parameter `Other`");
    for (more, from, to, cause) in [
        ("", "table_if.reader", "table_if", "`lookup` has no modport"),
        ("", "reader lookup", "reader lookup[2]", "`lookup` is an array of interfaces"),
        ("", "rst_ni,", "rst_ni, unpacked[2],", "`unpacked` is of no packed type"),
        (BESIDE, "holder lookup", "holder other", "no interface port of the same name"),
    ] {
        let sandbox = bundled(more);
        sandbox.edit("core/bundled.sv", from, to);
        refused(sandbox, cause);
    }
}
