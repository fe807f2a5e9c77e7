//! Makes the Verilog that GHDL prints fit among a design's other sources.
//!
//! GHDL begins a line with `module NAME` for each definition, and with the module's name for each
//! instance. The entity itself comes last.

use crate::cores::fixed_parameters;
use crate::cores::manifest::Design;

/// How each netlist begins. That marks it in a copy of the core too, such as one in an IP zip.
const FIRST_LINE: &str = "// Written by pqcha: VHDL, as GHDL has synthesised it.";

/// Tells whether some source of `design` is a netlist from GHDL.
pub(crate) fn has_netlist(design: &Design) -> bool {
    design.files.iter().any(|file| design.text_of(file).contains(FIRST_LINE))
}

/// Returns `printed` with the entity called `module`, and with `generics` as its parameters.
///
/// The modules below it get its name as a prefix, since two entities may use the same one.
pub(super) fn adapt(printed: &str, module: &str, generics: &[(String, String)]) -> String {
    let defined: Vec<_> = printed.lines().filter_map(defined_module).collect();
    let Some((&entity, inner)) = defined.split_last() else { return printed.into() };
    let prefixed = |line: &str, name: &str| {
        let escape = if name.starts_with('\\') { "\\" } else { "" };
        line.replacen(name, &format!("{escape}{module}_{}", name.trim_start_matches('\\')), 1)
    };

    let mut verilog = format!("{FIRST_LINE}\n");
    let mut is_in_entity = false;
    for line in printed.lines() {
        if let Some(name) = defined_module(line) {
            is_in_entity = name == entity;
            verilog += &if is_in_entity {
                format!("module {module}{}", fixed_parameters::declaration(generics))
            } else {
                format!("module {} ", prefixed(name, name))
            };
        } else if let Some(name) = instantiated_module(line).filter(|name| inner.contains(name)) {
            verilog += &prefixed(line, name);
        } else {
            if is_in_entity && line == "endmodule" {
                verilog += &fixed_parameters::guard(module, generics);
            }
            verilog += line;
        }
        verilog.push('\n');
    }
    verilog
}

fn defined_module(line: &str) -> Option<&str> {
    line.strip_prefix("module ").map(str::trim)
}

/// Gives the first word of a line like `  counter first (`.
fn instantiated_module(line: &str) -> Option<&str> {
    line.strip_suffix('(')?.split_whitespace().next()
}
