//! The part of a draft that says which register holds what.

use std::fmt::Write;

use pqcha_runtime::builtin_pes;
use pqcha_runtime::spec::Function;
use pqcha_system::printable;

use super::exported::{Exported, Register};
use crate::cores::name::plain;

const EXAMPLES: &str = r#"# No tool has exported this core's registers, so these are only examples, at TaPaSCo's offsets.
#
# [scheme.ml-kem-768.encaps]
# 0x20 = "ct"
# 0x30 = "ss"
# 0x40 = "pk"
# 0x50 = "coins"
# 0x60 = 3    # a constant
#
# [function.mine]
# 0x20 = { input = "a", bytes = "4 * n" }
# 0x30 = { output = "b", bytes = 32 }
# 0x40 = "n"
"#;

/// The text, and what the user has yet to do.
pub(super) fn draft(
    name: &str,
    exported: &Exported,
    has_masters: bool,
) -> (String, Option<&'static str>) {
    let registers: Vec<_> = exported.registers.iter().filter(|it| it.name != "ap_return").collect();
    if registers.is_empty() {
        return (EXAMPLES.into(), Some("describe its registers, as in the examples at its end"));
    }
    // Vitis adds `_r` to a name that Verilog or VHDL has taken.
    let fitted = |function: &Function, register: &Register| {
        let names = [&register.name, register.name.trim_end_matches("_r"), "buf"];
        let names = &names[..if register.name == "coins" { 3 } else { 2 }];
        names.iter().find_map(|name| Some(function.argument(name)?.name.clone()))
    };
    let fits = |function: &Function| {
        registers.len() > 2 && registers.iter().all(|it| fitted(function, it).is_some())
    };
    let candidates: Vec<_> = builtin_pes().iter().filter(|pe| fits(&pe.functions[0])).collect();
    let is_named = |pe: &&&pqcha_runtime::spec::PeSpec| plain(name).contains(&plain(&pe.name));
    let of_scheme = |pe: &&&pqcha_runtime::spec::PeSpec| {
        pe.functions[0].scheme.is_some_and(|it| plain(name).contains(&plain(it.name())))
    };
    let known = candidates.iter().find(is_named).or(candidates.iter().find(of_scheme));
    let of_any = candidates.iter().find(|pe| pe.functions[0].scheme.is_some());
    let standard = known.or(of_any).map(|pe| &pe.functions[0]);

    let mut text = format!("# The offsets are from {}.\n", printable(&exported.origin));
    let mut to_do = None;
    let _ = match standard.and_then(|it| Some((it.scheme?, &it.name))) {
        Some((scheme, op)) if known.is_some() => writeln!(text, "[scheme.{scheme}.{op}]"),
        None if known.is_some() => {
            writeln!(text, "[function.{}]", standard.map_or("", |it| &it.name))
        }
        Some((_, op)) => {
            to_do = Some("name the scheme, such as ml-kem-768, in place of the \"?\"");
            writeln!(text, "[scheme.\"?\".{op}]")
        }
        None => writeln!(text, "[function.{}]", toml_key(name)),
    };
    for register in registers {
        let Register { name, offset, bits, is_const, .. } = register;
        let name = standard.and_then(|it| fitted(it, register)).unwrap_or(name.clone());
        let quoted = serde_json::json!(printable(&name));
        let is_pointer =
            register.is_pointer.unwrap_or(has_masters && *bits == 64) && standard.is_none();
        let width = if *bits <= 32 { ", bits = 32" } else { "" };
        let _ = match is_pointer {
            _ if *bits > 64 => {
                writeln!(text, "# {offset:#x} holds {quoted}, which is wider than 64 bits")
            }
            true => {
                to_do = Some(
                    "give each buffer's size in place of its \"?\", and see that its direction is right",
                );
                let is_output =
                    ["out", "res", "dst"].iter().any(|it| name.to_ascii_lowercase().contains(it));
                let direction = if is_output && !is_const { "output" } else { "input" };
                let doubt = if register.is_pointer.is_none() {
                    format!("  # or, for a number: {quoted}")
                } else {
                    String::new()
                };
                writeln!(
                    text,
                    "{offset:#x} = {{ {direction} = {quoted}, bytes = \"?\"{width} }}{doubt}"
                )
            }
            false if width.is_empty() => writeln!(text, "{offset:#x} = {quoted}"),
            false => writeln!(text, "{offset:#x} = {{ name = {quoted}{width} }}"),
        };
    }
    (text, to_do)
}

fn toml_key(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
