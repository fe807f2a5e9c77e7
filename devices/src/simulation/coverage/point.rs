//! Reads the file in which Verilator writes its coverage.
//!
//! Each point is a line `C '<keys>' <count>`. A byte 1 stands before each key, and a byte 2 between
//! the key and its value.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// What a point counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PointKind {
    /// The runs of a block of statements.
    Block,
    /// The runs of one side of an `if`.
    Branch,
    /// The changes of one bit of a signal.
    Toggle,
}

/// One place in the Verilog that is counted, over all instances of its module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// The source file.
    pub file: PathBuf,
    /// The line on which the statement or the declaration begins.
    pub line: u32,
    column: u32,
    /// What is counted.
    pub kind: PointKind,
    /// Verilator's word for the point, such as `if`, or the name of a bit.
    pub label: String,
    /// The name of its module, whatever the parameters are.
    pub module: String,
    /// The lines of its statements.
    pub(super) lines: Vec<u32>,
}

/// Lists each point in `text` with its count. The paths in it count from `folder`.
pub(super) fn parse(text: &str, folder: &Path) -> Vec<(Point, u64)> {
    text.lines().filter_map(|line| parse_line(line, folder)).collect()
}

fn parse_line(line: &str, folder: &Path) -> Option<(Point, u64)> {
    let (keys, count) = line.strip_prefix("C '")?.rsplit_once("' ")?;
    let keys: HashMap<_, _> = keys.split('\x01').filter_map(|key| key.split_once('\x02')).collect();
    let (page, module) = keys.get("page")?.split_once('/')?;
    let kind = match page {
        "v_line" => PointKind::Block,
        "v_branch" => PointKind::Branch,
        "v_toggle" => PointKind::Toggle,
        _ => return None,
    };
    let point = Point {
        file: folder.join(unescaped(keys.get("f")?)).components().collect(),
        line: keys.get("l")?.parse().ok()?,
        column: keys.get("n").and_then(|column| column.parse().ok()).unwrap_or(0),
        kind,
        label: unescaped(keys.get("o").unwrap_or(&"")),
        module: module_name(module),
        lines: keys.get("S").map(|list| numbers_in(list)).unwrap_or_default(),
    };
    Some((point, count.parse().ok()?))
}

/// Verilator writes a byte that is not printable, and `%` itself, as `%` and hex. For a byte above
/// 127 it has eight digits, of which the first six are `F`.
fn unescaped(text: &str) -> String {
    let text = text.replace("%FFFFFF", "%");
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Verilator puts `__` and the parameters behind a module's name. A `__` in the name itself becomes
/// `___05F`.
fn module_name(mangled: &str) -> String {
    let mut name = Vec::new();
    for piece in mangled.split("___05F") {
        let (start, parameters) = piece.split_once("__").unzip();
        name.push(start.unwrap_or(piece));
        if parameters.is_some() {
            break;
        }
    }
    name.join("__")
}

/// Reads a list such as `3,7-9`.
fn numbers_in(list: &str) -> Vec<u32> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    list.split(',').filter_map(range).flatten().collect()
}
