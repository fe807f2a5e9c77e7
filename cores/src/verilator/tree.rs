//! What the tree of an elaborated design, from `verilator --json-only`, says about files.
//!
//! In the tree, parameters and macros have their values, and branches that are not taken are gone.
//! Verilator begins a line for each node, parents before children. So the tree is read a line at a
//! time, and a large design takes little memory.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A `$readmemh`, a `$readmemb`, or a `$fopen` for reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileAccess {
    pub file: PathBuf,
    pub line: u64,
    /// The names that it may open. With none, the name is computed while the design runs.
    pub names: Vec<String>,
}

pub(super) struct Tree {
    /// Every Verilog file that was read, by the path that Verilator used.
    pub files: Vec<PathBuf>,
    pub accesses: Vec<FileAccess>,
}

#[derive(Deserialize)]
struct Index {
    /// By the letters that stand for each in a node's `loc`.
    files: BTreeMap<String, IndexedFile>,
}

#[derive(Deserialize)]
struct IndexedFile {
    filename: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Node {
    #[serde(rename = "type")]
    kind: String,
    name: String,
    /// Such as `e,6:10,6:19`: the file, and the line and column where it begins and ends.
    loc: String,
    /// For a use of a variable, that variable.
    varp: String,
}

/// Where the name of an accessed file comes from.
enum Name {
    Constant(String),
    Variable(String),
    Computed,
}

#[derive(Default)]
struct Scan {
    accesses: Vec<(Node, Name)>,
    /// The constant texts that each variable is set to.
    assigned: HashMap<String, Vec<String>>,
    /// The constant texts that tasks and functions are called with.
    passed: Vec<String>,
}

impl Tree {
    pub fn read(work: &Path) -> io::Result<Self> {
        let index: Index = serde_json::from_slice(&fs::read(work.join("Vcore.tree.meta.json"))?)?;
        let mut scan = Scan::default();
        let mut window: [Node; 3] = Default::default();
        for line in BufReader::new(File::open(work.join("Vcore.tree.json"))?).split(b'\n') {
            // A cast to a string stands between a task and a name that is kept in a vector.
            if let Some(node) = Node::parse(&line?).filter(|node| node.kind != "CVTPACKSTRING") {
                window.rotate_left(1);
                window[2] = node;
                scan.look_at(&window);
            }
        }

        let access = |(node, name): &(Node, Name)| {
            let mut place = node.loc.split([',', ':']);
            let file = place.next().and_then(|letters| index.files.get(letters));
            FileAccess {
                file: file.map(|file| file.filename.clone().into()).unwrap_or_default(),
                line: place.next().and_then(|line| line.parse().ok()).unwrap_or(1),
                names: scan.values(name),
            }
        };
        let accesses = scan.accesses.iter().map(access).collect();
        let names = index.files.into_values().map(|file| file.filename);
        let files = names.filter(|name| !is_verilators_own(name)).map(PathBuf::from).collect();
        Ok(Self { files, accesses })
    }
}

/// Such as `<command-line>`. Older releases give the paths of their standard package and waivers.
fn is_verilators_own(name: &str) -> bool {
    name.starts_with('<') || name.contains("/include/verilated_std")
}

impl Scan {
    /// The first of three nodes in a row, with its first operands.
    fn look_at(&mut self, [node, first, second]: &[Node; 3]) {
        let name = || match first.text() {
            Some(text) => Name::Constant(text),
            None if first.kind == "VARREF" => Name::Variable(first.varp.clone()),
            None => Name::Computed,
        };
        let only_writes = || second.text().is_some_and(|mode| mode.starts_with(['w', 'a']));
        match node.kind.as_str() {
            "READMEM" => self.accesses.push((node.clone(), name())),
            "FOPEN" if !only_writes() => self.accesses.push((node.clone(), name())),
            "ASSIGN" if second.kind == "VARREF" => {
                if let Some(text) = first.text() {
                    self.assigned.entry(second.varp.clone()).or_default().push(text);
                }
            }
            "ARG" => self.passed.extend(first.text()),
            _ => {}
        }
    }

    fn values(&self, name: &Name) -> Vec<String> {
        match name {
            Name::Constant(text) => vec![text.clone()],
            // A variable that nothing sets is an argument of its task.
            Name::Variable(variable) => self.assigned.get(variable).unwrap_or(&self.passed).clone(),
            Name::Computed => Vec::new(),
        }
    }
}

impl Node {
    /// The node that begins on this line, without its children.
    fn parse(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line);
        let head = line.trim().trim_end_matches(',');
        if !head.starts_with("{\"type\":") {
            return None;
        }
        let closed = if head.ends_with('}') { head.to_owned() } else { format!("{head}}}") };
        // One that cannot be read still takes its place in the row.
        Some(serde_json::from_str(&closed).unwrap_or_default())
    }

    /// The text that a constant spells: a string, or the bytes of a vector.
    fn text(&self) -> Option<String> {
        if self.kind != "CONST" {
            return None;
        }
        let bytes = match self.name.strip_prefix("\\\"") {
            Some(string) => unescape(string.strip_suffix("\\\"")?),
            None => hex::decode(self.name.split_once("'h")?.1).ok()?,
        };
        String::from_utf8(bytes).ok().filter(|text| !text.contains(char::is_control))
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
