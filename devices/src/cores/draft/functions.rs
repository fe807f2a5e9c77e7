//! Writes the part of a draft that says which register holds what.

use pqcha_runtime::builtin_pes;
use pqcha_runtime::fold_name;
use pqcha_runtime::spec::Function;
use pqcha_system::printable;

use super::argument::{Argument, Bytes, Flow};
use super::exported::{Exported, Register};
use super::part::{Part, UNKNOWN, bare_key, listed, quoted};
use super::proposal::{Form, Proposal};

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
# 0x40 = "n""#;

const DESCRIBE_REGISTERS: &str = "describe its registers, as in the examples at its end";
const GIVE_SIZES: &str = "give each buffer's size in place of its \"?\"";

/// The arguments with which any function takes batches.
const BATCH_ARGUMENTS: [&str; 3] = ["count", "statuses", "same_key"];

/// One register, and what is known of the argument in it.
struct Row<'a> {
    register: &'a Register,
    argument: Argument,
    /// Whether it is taken for an address, where that is not known.
    seems_pointer: bool,
}

/// Drafts the function of a core that goes by `names`, of which the first is its own. Where no tool has
/// said whether a register holds a pointer, one of 64 bits is taken for that if the core `has_masters`.
pub(super) fn draft(names: &[&str], exported: &Exported, has_masters: bool) -> Part {
    let registers = exported.registers.iter().filter(|register| !register.is_return_value());
    let (registers, left_out): (Vec<_>, Vec<_>) =
        registers.partition(|register| register.fits_a_table());
    let rows: Vec<_> =
        registers.iter().map(|register| Row::new(register, exported, has_masters)).collect();

    let mut part = if rows.is_empty() {
        Part {
            lines: vec![EXAMPLES.into()],
            to_do: vec![DESCRIBE_REGISTERS.into()],
            ..Part::default()
        }
    } else {
        let mut part = table(names, &rows);
        let mut origins = format!("# The offsets are from {}", exported.origin);
        if let Some(report) = &exported.report {
            origins += &format!(", and the directions from {report}");
        }
        part.lines.insert(0, printable(&origins) + ".");
        part
    };
    for Register { name, offset, .. } in left_out {
        part.warn(format!(
            "describe `{name}` at {offset:#x} with steps, since it is read-only or wider than 64 bits"
        ));
    }
    part.arguments = exported.registers.iter().map(|register| register.name.clone()).collect();
    part
}

/// Writes the table of the function that fits `rows` best.
fn table(names: &[&str], rows: &[Row]) -> Part {
    if let Some(function) = our_function(names, rows) {
        let mut lines = vec![format!("[function.{}]", function.name)];
        lines.extend(rows.iter().map(|row| row.name_line(name_in_c(row.register))));
        return Part { lines, ..Part::default() };
    }
    let arguments: Vec<_> = rows.iter().map(|row| row.argument.clone()).collect();
    let Some(proposal) = Proposal::find(names, &arguments, Form::Registers) else {
        return own_table(names[0], rows);
    };
    let nist = nist_table(&proposal, rows);
    if proposal.is_named || proposal.values.iter().all(Option::is_some) {
        return nist;
    }
    // With further arguments, the names may fit by chance.
    let mut own = own_table(names[0], rows);
    own.lines.push(format!(
        "\n# `pqcha kat` tests only functions that it knows. These arguments would fit {}:",
        proposal.op
    ));
    own.lines.extend(nist.lines.iter().map(|line| format!("# {line}")));
    own
}

/// Finds the function of one of our PEs that is no NIST call, if the core has its name and arguments.
fn our_function(names: &[&str], rows: &[Row]) -> Option<&'static Function> {
    let is_in_a_name =
        |part: &str| names.iter().any(|name| fold_name(name).contains(&fold_name(part)));
    let named = builtin_pes().iter().filter(|pe| is_in_a_name(&pe.name));
    named.map(|pe| &pe.functions[0]).find(|function| {
        let has_row = |row: &Row| function.argument(name_in_c(row.register)).is_some();
        function.scheme.is_none() && rows.iter().all(has_row)
    })
}

/// Vitis adds `_r` to a name that Verilog or VHDL has taken.
fn name_in_c(register: &Register) -> &str {
    register.name.trim_end_matches("_r")
}

fn nist_table(proposal: &Proposal, rows: &[Row]) -> Part {
    let mut part = Part::default();
    part.lines.push(proposal.heading());
    part.to_do.extend(proposal.to_do());
    let mut unknown = Vec::new();
    for (row, value) in rows.iter().zip(&proposal.values) {
        let Register { name, offset, .. } = row.register;
        let width = width_key(row.register);
        let line = match value {
            Some(value) if value.name == name => row.name_line(name),
            Some(value) => format!("{}  # {}", row.name_line(value.name), printable(name)),
            None if BATCH_ARGUMENTS.contains(&name.as_str()) => row.name_line(name),
            None if row.seems_pointer => {
                unknown.push(name);
                format!("{offset:#x} = {{ output = {}, bytes = {UNKNOWN}{width} }}", quoted(name))
            }
            None => {
                unknown.push(name);
                format!("{offset:#x} = {{ constant = {UNKNOWN}{width} }}  # {}", printable(name))
            }
        };
        part.lines.push(line);
    }
    if !unknown.is_empty() {
        let op = proposal.op;
        part.to_do.push(format!(
            "give a constant, or the size of working memory, for what {op} does not have: {}",
            listed(unknown)
        ));
    }
    part
}

fn own_table(core: &str, rows: &[Row]) -> Part {
    let mut part = Part::default();
    part.lines.push(format!("[function.{}]", bare_key(core)));
    for row in rows {
        let line =
            if row.seems_pointer { row.buffer_line() } else { row.name_line(&row.register.name) };
        part.lines.push(line);
    }
    let buffers = || rows.iter().filter(|row| row.seems_pointer).map(|row| &row.argument);
    if buffers().next().is_some() {
        part.to_do.push(GIVE_SIZES.into());
    }
    let guessed =
        listed(buffers().filter(|buffer| buffer.flow.is_none()).map(|buffer| &buffer.name));
    if !guessed.is_empty() {
        part.to_do
            .push(format!("check the directions of {guessed}, which are guessed from the names"));
    }
    part
}

impl<'a> Row<'a> {
    fn new(register: &'a Register, exported: &Exported, has_masters: bool) -> Self {
        let declared = exported.declaration(&register.name);
        let is_buffer = declared.and_then(|declared| declared.is_pointer);
        let argument = Argument {
            name: register.name.clone(),
            flow: declared.and_then(|declared| declared.flow),
            is_buffer,
            bytes: Bytes::Unknown,
        };
        let seems_pointer = is_buffer.unwrap_or(has_masters && register.bits == 64);
        Self { register, argument, seems_pointer }
    }

    /// Writes the line of a register that holds a number, or an argument of a known function.
    fn name_line(&self, name: &str) -> String {
        let offset = self.register.offset;
        let name = quoted(name);
        match width_key(self.register) {
            "" => format!("{offset:#x} = {name}"),
            width => format!("{offset:#x} = {{ name = {name}{width} }}"),
        }
    }

    /// Writes the line of a register that points to a buffer of unknown size.
    fn buffer_line(&self) -> String {
        let direction = match self.argument.likely_flow() {
            Flow::In => "input",
            Flow::Out => "output",
            Flow::InOut => "inout",
        };
        let offset = self.register.offset;
        let name = quoted(&self.register.name);
        let width = width_key(self.register);
        let line = format!("{offset:#x} = {{ {direction} = {name}, bytes = {UNKNOWN}{width} }}");
        match self.argument.is_buffer {
            Some(_) => line,
            None => format!("{line}  # or, for a number: {name}"),
        }
    }
}

/// Returns what a register's table needs at its end to give its width. 64 bits need nothing.
fn width_key(register: &Register) -> &'static str {
    if register.bits <= 32 { ", bits = 32" } else { "" }
}
