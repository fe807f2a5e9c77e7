//! The tree of an elaborated design, from `verilator --json-only`.
//!
//! In it, parameters and macros have their values. Verilator begins a line for each node, parents
//! before children, and indents it by its depth. So the tree is read a line at a time, and only the
//! few fields that are needed take memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub(super) struct Tree {
    /// Parents before children. The first is the root.
    nodes: Vec<Fields>,
    /// By the letters that stand for each in a node's `loc`.
    files: BTreeMap<String, IndexedFile>,
}

#[derive(Deserialize)]
struct Index {
    files: BTreeMap<String, IndexedFile>,
}

#[derive(Deserialize)]
struct IndexedFile {
    filename: String,
}

/// The names are Verilator's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    /// What other nodes call this one.
    pub addr: String,
    /// For a use of a variable or a call of a task, the `addr` of that.
    #[serde(alias = "varp", alias = "taskp")]
    pub target: String,
    /// For a use of a variable: `RD`, `WR` or `RW`.
    pub access: String,
    /// For a variable: `NONE`, or the direction of a port or an argument.
    pub direction: String,
    /// Such as `e,6:10,6:19`: the file, and the line and column where it begins and ends.
    loc: String,
    /// Which operand of its parent it is, such as `condp`.
    #[serde(skip)]
    role: String,
    #[serde(skip)]
    children: Vec<usize>,
}

/// One node, with the way to those below it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    tree: &'a Tree,
    pub fields: &'a Fields,
}

impl Tree {
    pub fn read(work: &Path) -> io::Result<Self> {
        let index: Index = serde_json::from_slice(&fs::read(work.join("Vcore.tree.meta.json"))?)?;
        let mut nodes: Vec<Fields> = Vec::new();
        // From the root down to the last node: its indent, its index, and the operand being listed.
        let mut open: Vec<(usize, usize, String)> = Vec::new();
        for line in BufReader::new(File::open(work.join("Vcore.tree.json"))?).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            let indent = line.len() - line.trim_start().len();
            let role = line.strip_suffix("\": [").and_then(|head| head.rsplit('"').next());
            let fields = Fields::parse(&line);
            if fields.is_some() || role.is_some() {
                open.truncate(open.partition_point(|(above, ..)| *above < indent));
            }
            if let Some(mut fields) = fields {
                let index = nodes.len();
                if let Some((_, parent, role)) = open.last() {
                    fields.role = role.clone();
                    nodes[*parent].children.push(index);
                }
                nodes.push(fields);
                open.push((indent, index, String::new()));
            } else if let Some((role, (_, _, listed))) = role.zip(open.last_mut()) {
                *listed = role.into();
            }
        }
        if nodes.is_empty() {
            return Err(io::Error::other("Verilator's tree has no node"));
        }
        Ok(Self { nodes, files: index.files })
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, fields: &self.nodes[0] }
    }

    /// Every Verilog file that was read, by the path that Verilator used.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let names = self.files.values().map(|file| file.filename.as_str());
        names.filter(|name| !is_verilators_own(name)).map(Path::new)
    }

    /// A module that is instantiated but has no source, such as a vendor's primitive.
    pub fn missing_module(&self) -> Option<&str> {
        let missing = self.nodes.iter().find(|node| node.kind == "NOTFOUNDMODULE");
        missing.map(|node| node.name.as_str())
    }
}

/// Such as `<command-line>`. Older releases give the paths of their standard package and waivers.
fn is_verilators_own(name: &str) -> bool {
    name.starts_with('<') || name.contains("/include/verilated_std")
}

impl Fields {
    /// The node that begins on this line, without its children.
    fn parse(line: &str) -> Option<Self> {
        let head = line.trim().trim_end_matches(',');
        if !head.starts_with("{\"type\":") {
            return None;
        }
        let closed = if head.ends_with('}') { head.to_owned() } else { format!("{head}}}") };
        // One that cannot be read still takes its place in the tree.
        Some(serde_json::from_str(&closed).unwrap_or_default())
    }
}

impl<'a> Node<'a> {
    pub fn kind(self) -> &'a str {
        &self.fields.kind
    }

    /// Whether it is the definition of a task or a function.
    pub fn is_task(self) -> bool {
        ["TASK", "FUNC"].contains(&self.kind())
    }

    pub fn role(self) -> &'a str {
        &self.fields.role
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        let tree = self.tree;
        self.fields.children.iter().map(move |&index| Self { tree, fields: &tree.nodes[index] })
    }

    pub fn operands(self, role: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn operand(self, role: &'a str) -> Option<Self> {
        self.operands(role).next()
    }

    /// The file and the line where it begins.
    pub fn place(self) -> (PathBuf, u64) {
        let mut parts = self.fields.loc.split([',', ':']);
        let file = parts.next().and_then(|letters| self.tree.files.get(letters));
        let line = parts.next().and_then(|line| line.parse().ok());
        (file.map(|file| file.filename.clone().into()).unwrap_or_default(), line.unwrap_or(1))
    }

    /// The value of a constant without leading zeros: a string, or the bytes of a vector. A constant
    /// with an `x` or a `z` has none.
    pub fn bytes(self) -> Option<Vec<u8>> {
        if self.kind() != "CONST" {
            return None;
        }
        if let Some(string) = self.fields.name.strip_prefix("\\\"") {
            return Some(unescape(string.strip_suffix("\\\"")?));
        }
        let (_, number) = self.fields.name.split_once('\'')?;
        let digits = number.trim_start_matches('s').strip_prefix('h')?.trim_start_matches('0');
        hex::decode(format!("{}{digits}", "0".repeat(digits.len() % 2))).ok()
    }

    /// The text that a constant spells.
    pub fn text(self) -> Option<String> {
        String::from_utf8(self.bytes()?).ok().filter(|text| !text.contains(char::is_control))
    }
}

/// Verilator writes a byte that is not ASCII as a backslash and three octal digits.
fn unescape(string: &str) -> Vec<u8> {
    let mut pieces = string.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece
            .split_at_checked(3)
            .and_then(|(digits, rest)| u8::from_str_radix(digits, 8).ok().map(|byte| (byte, rest)));
        let (byte, rest) = escaped.unwrap_or((b'\\', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    bytes
}
