//! Reads the comments with which Vitis heads the source of each AXI4-Lite slave, such as
//! `// 0x10 : Data signal of a`.

use super::{Access, DATA_SIGNAL_OF, Register, Slave, WORD_BITS, add_register, parse_number};
use crate::cores::sources::Source;

/// The comments of a slave that has the start bit, and of one that has `ap_continue`.
const START_BIT: &str = "- ap_start";
const CONTINUE_BIT: &str = "- ap_continue";

/// Reads the slave that the comments of `source` describe, if they describe one.
pub(super) fn read(source: &Source) -> Option<Slave> {
    let mark = if source.is_vhdl { "--" } else { "//" };
    let comments: Vec<_> =
        source.text.lines().filter_map(|line| line.strip_prefix(mark)).map(str::trim).collect();
    let mut registers = Vec::new();
    for (index, line) in comments.iter().enumerate() {
        let next = comments.get(index + 1).unwrap_or(&"");
        if let Some(register) = word(line, next).or_else(|| memory(line, next)) {
            add_register(&mut registers, register);
        }
    }
    let has_bit =
        |name| comments.iter().any(|line| line.starts_with("bit ") && line.contains(name));
    let starts = has_bit(START_BIT);
    if !starts && registers.is_empty() {
        return None;
    }
    let module = source.modules.iter().find_map(|name| name.strip_suffix("_s_axi"));
    Some(Slave {
        file_name: source.path.file_name().unwrap_or_default().display().to_string(),
        module: module.unwrap_or_default().into(),
        starts,
        continues: has_bit(CONTINUE_BIT),
        registers,
    })
}

/// The two lines are like `0x10 : Data signal of a` and `bit 31~0 - a[31:0] (Read/Write)`.
fn word(line: &str, next: &str) -> Option<Register> {
    let (offset, description) = line.split_once(" : ")?;
    let name = description.strip_prefix(DATA_SIGNAL_OF)?;
    let access = if next.ends_with("(Read)") { Access::Read } else { Access::Written };
    Some(Register { access, ..Register::new(name, parse_number(offset)?, WORD_BITS) })
}

/// The two lines are like `0x40 ~` and `0x5f : Memory 'in_r' (32 * 8b)`. An element takes a power of
/// two of bytes.
fn memory(line: &str, next: &str) -> Option<Register> {
    let offset = parse_number(line.strip_suffix('~')?.trim())?;
    let (name, size) = next.split_once(" : Memory '")?.1.split_once("' (")?;
    let (count, bits) = size.strip_suffix("b)")?.split_once(" * ")?;
    let element_bits = u32::from(bits.parse::<u16>().ok()?).next_power_of_two().max(8);
    let bits = count.parse::<u32>().ok()?.checked_mul(element_bits)?;
    Some(Register { access: Access::Memory, ..Register::new(name, offset, bits) })
}
