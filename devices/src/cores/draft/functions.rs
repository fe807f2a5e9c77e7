//! Writes the part of a draft that says which register holds what.

use pqcha_runtime::spec::{Argument, Function};
use pqcha_runtime::{builtin_pes, fold_name};
use pqcha_system::printable;
use serde_json::json;

use super::exported::{Exported, Register};
use crate::cores::manifest::known_argument;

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

const DESCRIBE_REGISTERS: &str = "describe its registers, as in the examples at its end";
const NAME_THE_SCHEME: &str = "name the scheme, such as ml-kem-768, in place of the \"?\"";
const GIVE_SIZES: &str =
    "give each buffer's size in place of its \"?\", and see that its direction is right";

/// With fewer arguments than this, names that fit one of our functions may do so by chance.
const LEAST_ARGUMENTS_TO_RECOGNISE: usize = 3;

/// A buffer with one of these in its name is taken for an output.
const OUTPUT_HINTS: [&str; 3] = ["out", "res", "dst"];

/// The drafted table of a core's function.
pub(super) struct FunctionDraft {
    /// The table as TOML, with comments.
    pub text: String,
    /// What only the user can fill in, if anything.
    pub to_do: Option<&'static str>,
}

/// Drafts the function of the core called `core`. Where no tool has said whether a register holds a
/// pointer, one of 64 bits is taken for that if the core `has_masters`.
pub(super) fn draft(core: &str, exported: &Exported, has_masters: bool) -> FunctionDraft {
    let arguments: Vec<_> =
        exported.registers.iter().filter(|register| !register.is_return_value()).collect();
    if arguments.is_empty() {
        return FunctionDraft { text: EXAMPLES.into(), to_do: Some(DESCRIBE_REGISTERS) };
    }

    let mut lines = vec![format!("# The offsets are from {}.", printable(&exported.origin))];
    let mut to_do = None;
    let known = match recognise(core, &arguments) {
        Recognised::Function(function) => {
            lines.push(match function.scheme {
                Some(scheme) => format!("[scheme.{scheme}.{}]", function.name),
                None => format!("[function.{}]", function.name),
            });
            Some(function)
        }
        Recognised::OperationOnly(function) => {
            lines.push(format!("[scheme.\"?\".{}]", function.name));
            to_do = Some(NAME_THE_SCHEME);
            Some(function)
        }
        Recognised::Nothing => {
            lines.push(format!("[function.{}]", bare_key(core)));
            None
        }
    };

    for register in arguments {
        let argument = known.and_then(|function| argument_in(function, register));
        let name = argument.map_or(&register.name, |argument| &argument.name);
        let is_pointer = register.is_pointer.unwrap_or(has_masters && register.bits == 64);
        if register.bits > 64 {
            let offset = register.offset;
            lines
                .push(format!("# {offset:#x} holds {}, which is wider than 64 bits", quoted(name)));
        } else if is_pointer && known.is_none() {
            lines.push(buffer_line(register));
            to_do = Some(GIVE_SIZES);
        } else {
            lines.push(name_line(register, name));
        }
    }
    FunctionDraft { text: lines.join("\n") + "\n", to_do }
}

/// How much the names of a core and of its arguments tell about its function.
enum Recognised {
    /// The core has this function of one of our PEs.
    Function(&'static Function),
    /// The core has the operation of this NIST call, but its name does not tell for which scheme.
    OperationOnly(&'static Function),
    /// The function is one of the user's own.
    Nothing,
}

/// Looks for one of our PEs that has all `arguments`. The name `core` picks among those: best if it
/// holds the PE's name, and next if it holds the scheme's.
fn recognise(core: &str, arguments: &[&Register]) -> Recognised {
    if arguments.len() < LEAST_ARGUMENTS_TO_RECOGNISE {
        return Recognised::Nothing;
    }
    let core = fold_name(core);
    let mut by_scheme_name = None;
    let mut by_arguments_alone = None;
    for pe in builtin_pes() {
        let function = &pe.functions[0];
        if !arguments.iter().all(|register| argument_in(function, register).is_some()) {
            continue;
        }
        if core.contains(&fold_name(&pe.name)) {
            return Recognised::Function(function);
        }
        if let Some(scheme) = function.scheme {
            if core.contains(&fold_name(scheme.name())) {
                by_scheme_name.get_or_insert(function);
            }
            by_arguments_alone.get_or_insert(function);
        }
    }
    match (by_scheme_name, by_arguments_alone) {
        (Some(function), _) => Recognised::Function(function),
        (None, Some(function)) => Recognised::OperationOnly(function),
        (None, None) => Recognised::Nothing,
    }
}

/// Finds the argument of `function` that `register` holds.
fn argument_in<'a>(function: &'a Function, register: &Register) -> Option<&'a Argument> {
    // Vitis adds `_r` to a name that Verilog or VHDL has taken.
    let name_in_c = register.name.trim_end_matches("_r");
    known_argument(function, &register.name).or_else(|| function.argument(name_in_c))
}

/// Writes the line of a register that holds a number, or an argument of a known function.
fn name_line(register: &Register, name: &str) -> String {
    let offset = register.offset;
    let name = quoted(name);
    match width_key(register) {
        "" => format!("{offset:#x} = {name}"),
        width => format!("{offset:#x} = {{ name = {name}{width} }}"),
    }
}

/// Writes the line of a register that points to a buffer of unknown size, and guesses its direction.
fn buffer_line(register: &Register) -> String {
    let is_output = is_named_as_output(&register.name) && !register.is_const;
    let direction = if is_output { "output" } else { "input" };
    let offset = register.offset;
    let name = quoted(&register.name);
    let width = width_key(register);
    let line = format!("{offset:#x} = {{ {direction} = {name}, bytes = \"?\"{width} }}");
    match register.is_pointer {
        Some(_) => line,
        None => format!("{line}  # or, for a number: {name}"),
    }
}

pub(super) fn is_named_as_output(name: &str) -> bool {
    let lower_case = name.to_ascii_lowercase();
    OUTPUT_HINTS.iter().any(|hint| lower_case.contains(hint))
}

/// Returns what a register's table needs at its end to give its width. 64 bits need nothing.
fn width_key(register: &Register) -> &'static str {
    if register.bits <= 32 { ", bits = 32" } else { "" }
}

/// Writes `name` as a string of TOML, which has JSON's escapes.
pub(super) fn quoted(name: &str) -> String {
    json!(printable(name)).to_string()
}

/// Makes of `name` a key that TOML takes without quotes.
pub(super) fn bare_key(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}
