//! Reads all that the comments at the head of Vitis's `*_s_axi.v` say, with the direction of each value.

use crate::cores::sources::Source;

/// The arguments behind one AXI4-Lite slave.
pub(super) struct Map {
    /// The module's name without its ending. It ends in the name of the bundle.
    pub module: String,
    /// Whether the slave has the start bit.
    pub starts: bool,
    pub continues: bool,
    pub entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub name: String,
    pub offset: u32,
    pub bytes: u32,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntryKind {
    Written,
    /// The host can only read it.
    Read,
    /// An array, whose direction the comments do not give.
    Memory,
}

impl Map {
    /// Tells whether a table of registers would leave something out.
    pub fn has_more_than_registers(&self) -> bool {
        self.entries.iter().any(|entry| {
            entry.name != "ap_return" && (entry.kind != EntryKind::Written || entry.bytes > 8)
        })
    }
}

pub(super) fn read_all(sources: &[Source]) -> Vec<Map> {
    let mut maps = Vec::new();
    for source in sources {
        let Some(module) = source.modules.iter().find_map(|name| name.strip_suffix("_s_axi"))
        else {
            continue;
        };
        maps.push(Map {
            module: module.into(),
            starts: source.text.contains("- ap_start"),
            continues: source.text.contains("- ap_continue"),
            entries: entries(&source.text),
        });
    }
    maps
}

/// Reads lines such as `0x10 : Data signal of a` and `0x40 ~`, each with the line after it.
fn entries(text: &str) -> Vec<Entry> {
    let comments: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("//")).map(str::trim).collect();
    let mut entries: Vec<Entry> = Vec::new();
    for entry in comments
        .windows(2)
        .filter_map(|pair| word(pair[0], pair[1]).or_else(|| memory(pair[0], pair[1])))
    {
        match entries.last_mut() {
            Some(last) if last.name == entry.name => last.bytes += entry.bytes,
            _ => entries.push(entry),
        }
    }
    entries
}

fn word(line: &str, next: &str) -> Option<Entry> {
    let (offset, name) = line.split_once(" : Data signal of ")?;
    let kind = if next.contains("Write") { EntryKind::Written } else { EntryKind::Read };
    Some(Entry { name: name.into(), offset: parse_offset(offset)?, bytes: 4, kind })
}

/// The second line is like `0x5f : Memory 'in_r' (32 * 8b)`. An element takes a power of two of bytes.
fn memory(line: &str, next: &str) -> Option<Entry> {
    let offset = parse_offset(line.strip_suffix('~')?)?;
    let (name, size) = next.split_once(" : Memory '")?.1.split_once("' (")?;
    let (count, bits) = size.strip_suffix("b)")?.split_once(" * ")?;
    let element_bytes = bits.parse::<u16>().ok()?.div_ceil(8).next_power_of_two();
    let bytes = count.parse::<u32>().ok()?.checked_mul(element_bytes.into())?;
    Some(Entry { name: name.into(), offset, bytes, kind: EntryKind::Memory })
}

fn parse_offset(text: &str) -> Option<u32> {
    u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
}
