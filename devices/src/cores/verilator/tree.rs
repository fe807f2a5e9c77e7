//! Reads the tree of an elaborated design, from `verilator --json-only`.
//!
//! In it, parameters and macros have their values. Verilator begins a line for each node, parents
//! before children, and indents it by its depth. So the tree is read a line at a time, and only the
//! few fields that are needed take memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// An elaborated design.
pub(super) struct Tree {
    /// All nodes, parents before children. The first is the root.
    nodes: Vec<Fields>,
    /// The sources, by the letters that stand for each in a node's `loc`.
    files: BTreeMap<String, IndexedFile>,
}

/// What is needed of the file that Verilator writes beside the tree.
#[derive(Deserialize)]
struct Index {
    files: BTreeMap<String, IndexedFile>,
}

#[derive(Deserialize)]
struct IndexedFile {
    filename: String,
}

/// The fields of a node, under Verilator's names.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    /// What the node is, such as `VAR` or `CONST`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The name of what the node declares or uses. For a constant, it is the value.
    pub name: String,
    /// For a module or a variable, its name in the source. Each set of parameters gives a module another `name`.
    #[serde(rename = "origName")]
    pub source_name: String,
    /// The identifier by which other nodes refer to this one.
    pub addr: String,
    /// For a use of a variable or a call of a task, the `addr` of that variable or task.
    #[serde(alias = "varp", alias = "taskp")]
    pub target: String,
    /// For a use of a variable: `RD`, `WR` or `RW`.
    pub access: String,
    /// For a variable: `NONE`, or the direction of a port or an argument.
    pub direction: String,
    /// For a variable or a type, the `addr` of its type.
    #[serde(rename = "dtypep")]
    pub data_type: String,
    /// For an array, the `addr` of the type of its elements.
    #[serde(rename = "refDTypep")]
    pub element_type: String,
    /// For an instance, the `addr` of its module or interface.
    #[serde(rename = "modp")]
    pub module: String,
    /// For a vector or an array, its range, as in `7:0` or `[7:0]`.
    #[serde(alias = "declRange")]
    pub range: String,
    /// For a block of statements, the word that begins it, such as `always_ff`.
    pub keyword: String,
    /// For an event that a block waits for, its edge, such as `POS`.
    #[serde(rename = "edgeType")]
    pub edge: String,
    /// For a struct or a union, whether it is packed.
    pub packed: bool,
    /// The file, and the line and column where the node begins and ends, as in `e,6:10,6:19`.
    loc: String,
    /// Which operand of its parent the node is, such as `condp`.
    #[serde(skip)]
    role: String,
    /// The indices of the node's children in the tree.
    #[serde(skip)]
    children: Vec<usize>,
}

/// One node, with the way to those below it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    tree: &'a Tree,
    pub fields: &'a Fields,
}

/// A node whose children may still follow, while the tree is read.
struct OpenNode {
    indent: usize,
    /// The node's index in the tree.
    index: usize,
    /// The role of the children that are being listed.
    listed_role: String,
}

/// Reads the nodes from the lines of `Vcore.tree.json`.
fn read_nodes(input: impl BufRead) -> io::Result<Vec<Fields>> {
    let mut nodes: Vec<Fields> = Vec::new();
    // These are the nodes from the root down to the last one that was read.
    let mut open: Vec<OpenNode> = Vec::new();
    for bytes in input.split(b'\n') {
        let bytes = bytes?;
        let line = String::from_utf8_lossy(&bytes);
        let indent = line.len() - line.trim_start().len();
        if let Some(mut fields) = Fields::parse(&line) {
            close_nodes(&mut open, indent);
            let index = nodes.len();
            if let Some(parent) = open.last() {
                fields.role = parent.listed_role.clone();
                nodes[parent.index].children.push(index);
            }
            nodes.push(fields);
            open.push(OpenNode { indent, index, listed_role: String::new() });
        } else if let Some(role) = role_of_list(&line) {
            close_nodes(&mut open, indent);
            if let Some(parent) = open.last_mut() {
                parent.listed_role = role.into();
            }
        }
    }
    Ok(nodes)
}

/// Closes each node that a line with `indent` cannot belong to.
fn close_nodes(open: &mut Vec<OpenNode>, indent: usize) {
    while open.last().is_some_and(|node| node.indent >= indent) {
        open.pop();
    }
}

/// Gives the role in a line like `"condp": [`, which begins a list of children.
fn role_of_list(line: &str) -> Option<&str> {
    line.strip_suffix("\": [")?.rsplit('"').next()
}

impl Tree {
    /// Reads the two files that Verilator has written into `work`.
    pub fn read(work: &Path) -> io::Result<Self> {
        let index: Index = serde_json::from_slice(&fs::read(work.join("Vcore.tree.meta.json"))?)?;
        let nodes = read_nodes(BufReader::new(File::open(work.join("Vcore.tree.json"))?))?;
        if nodes.is_empty() {
            return Err(io::Error::other("Verilator's tree has no node"));
        }
        Ok(Self { nodes, files: index.files })
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, fields: &self.nodes[0] }
    }

    /// Gives all nodes, parents before children.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes.iter().map(|fields| Node { tree: self, fields })
    }

    /// Gives every Verilog file that was read, by the path that Verilator used.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let names = self.files.values().map(|file| file.filename.as_str());
        names.filter(|name| !is_verilators_own(name)).map(Path::new)
    }

    /// Names a module that is instantiated but has no source, such as a vendor's primitive.
    pub fn missing_module(&self) -> Option<&str> {
        let missing = self.nodes.iter().find(|node| node.kind == "NOTFOUNDMODULE");
        missing.map(|node| node.name.as_str())
    }
}

/// Tells whether `name` is no file of the user's, such as `<command-line>`. Older releases also give
/// the paths of their standard package and waivers.
fn is_verilators_own(name: &str) -> bool {
    name.starts_with('<') || name.contains("/include/verilated_std")
}

impl Fields {
    /// Reads the node that begins on this line, without its children.
    fn parse(line: &str) -> Option<Self> {
        let head = line.trim().trim_end_matches(',');
        if !head.starts_with("{\"type\":") {
            return None;
        }
        let closed = if head.ends_with('}') { head.to_owned() } else { format!("{head}}}") };
        // A struct's member has the key `name` twice, which only the slower way through a `Value` allows.
        let fields = serde_json::from_str(&closed)
            .or_else(|_| serde_json::from_str(&closed).and_then(serde_json::from_value));
        // A node that cannot be read still takes its place in the tree.
        Some(fields.unwrap_or_default())
    }
}

impl<'a> Node<'a> {
    pub fn kind(self) -> &'a str {
        &self.fields.kind
    }

    /// Tells whether the node is the definition of a task or a function.
    pub fn is_task(self) -> bool {
        ["TASK", "FUNC"].contains(&self.kind())
    }

    /// Tells which operand of its parent the node is.
    pub fn role(self) -> &'a str {
        &self.fields.role
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        let tree = self.tree;
        self.fields.children.iter().map(move |&index| Self { tree, fields: &tree.nodes[index] })
    }

    /// Gives the node and all below it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.descendants_except(|_| false)
    }

    /// Gives the node and all below it, but nothing of a branch that `is_left_out`.
    pub fn descendants_except(self, is_left_out: fn(Self) -> bool) -> impl Iterator<Item = Self> {
        // An expression may be too deep for recursion.
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().filter(|&child| !is_left_out(child)));
            Some(next)
        })
    }

    /// Gives the children that have `role`.
    pub fn operands(self, role: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == role)
    }

    /// Gives the first child that has `role`.
    pub fn operand(self, role: &'a str) -> Option<Self> {
        self.operands(role).next()
    }

    /// Gives the file and the line where the node begins.
    pub fn file_and_line(self) -> (PathBuf, u64) {
        let mut parts = self.fields.loc.split([',', ':']);
        let letters = parts.next().unwrap_or_default();
        let line = parts.next().unwrap_or_default();
        let file = match self.tree.files.get(letters) {
            Some(file) => PathBuf::from(&file.filename),
            None => PathBuf::new(),
        };
        (file, line.parse().unwrap_or(1))
    }

    /// Gives the value of a constant without leading zeros: a string, or the bytes of a vector. A
    /// constant with an `x` or a `z` has none.
    pub fn bytes(self) -> Option<Vec<u8>> {
        if self.kind() != "CONST" {
            return None;
        }
        if let Some(string) = self.fields.name.strip_prefix("\\\"") {
            return Some(unescape(string.strip_suffix("\\\"")?));
        }
        // A vector is written like `32'sh1f`.
        let (_, number) = self.fields.name.split_once('\'')?;
        let digits = number.trim_start_matches('s').strip_prefix('h')?.trim_start_matches('0');
        let padding = "0".repeat(digits.len() % 2);
        hex::decode(format!("{padding}{digits}")).ok()
    }

    /// Gives the text that a constant spells, unless it has control characters.
    pub fn text(self) -> Option<String> {
        let text = String::from_utf8(self.bytes()?).ok()?;
        if text.contains(char::is_control) { None } else { Some(text) }
    }
}

/// Undoes Verilator's escapes: it writes a byte that is not ASCII as a backslash and three octal digits.
fn unescape(string: &str) -> Vec<u8> {
    let mut pieces = string.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        if let Some((digits, rest)) = piece.split_at_checked(3)
            && let Ok(byte) = u8::from_str_radix(digits, 8)
        {
            bytes.push(byte);
            bytes.extend(rest.bytes());
        } else {
            bytes.push(b'\\');
            bytes.extend(piece.bytes());
        }
    }
    bytes
}
