//! Finds where an elaborated design reads files as it runs, and by which names.
//!
//! The kinds of node, such as `READMEM`, and the roles of operands, such as `filenamep`, are Verilator's.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use pqcha_system::FileError;
use serde::{Deserialize, Serialize};

use super::branches::{certain_at_start, reachable, reachable_children};
use super::tree::{Node, Tree};
use crate::cores::manifest::Design;

/// A `$readmemh`, a `$readmemb`, or a `$fopen` for reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileAccess {
    /// The source in which the access stands.
    pub file: PathBuf,
    /// The line of the access in that source.
    pub line: u64,
    /// The constant names that the access may open.
    pub names: Vec<String>,
    /// Whether the access may also open a name that is computed while the design runs.
    pub is_computed: bool,
    /// Whether the design goes on without the file, as it does after a `$fopen`.
    pub is_optional: bool,
    /// Whether every run makes the access, because it stands in an `initial` block under no condition.
    pub is_certain: bool,
}

impl FileAccess {
    /// Returns an error if the access needs a file, and none of the names that it may open leads to one.
    pub fn missing_rom(&self, design: &Design) -> Option<FileError> {
        if self.is_optional || self.is_computed {
            return None;
        }
        // An empty name stands for a ROM with no content.
        if self.names.iter().any(|name| name.is_empty() || design.find_data(name).is_some()) {
            return None;
        }
        let name = self.names.first()?;
        let cause = format!("reads `{name}`, which is not beside the manifest or the sources");
        let error = FileError::new(design.shown(&self.file), cause).at(self.line);
        Some(error.advise("put it there, or name its folder as `include` in the manifest"))
    }
}

/// The expressions that each variable is set to, by its `addr`.
type Assignments<'a> = HashMap<&'a str, Vec<Node<'a>>>;

/// Lists each read of a file that can run.
pub(super) fn accesses(tree: &Tree) -> Vec<FileAccess> {
    let nodes = reachable(tree);
    let assignments = assignments(&nodes);
    let certain = certain_at_start(&nodes);
    let is_certain =
        |read: Node<'_>| certain.iter().any(|node| node.fields.addr == read.fields.addr);
    let reads = nodes.into_iter().filter(|&node| reads_a_file(node));
    reads.map(|read| access(read, &assignments, is_certain(read))).collect()
}

fn reads_a_file(node: Node<'_>) -> bool {
    if !matches!(node.kind(), "READMEM" | "FOPEN") {
        return false;
    }
    let mode = node.operand("modep").and_then(Node::text).unwrap_or_default();
    let only_writes = mode.starts_with(['w', 'a']);
    !only_writes
}

/// Collects every value that one of `nodes` gives to a variable.
fn assignments<'a>(nodes: &[Node<'a>]) -> Assignments<'a> {
    let mut tasks = HashMap::new();
    for &task in nodes.iter().filter(|node| node.is_task()) {
        tasks.insert(task.fields.addr.as_str(), task);
    }

    let mut assignments = Assignments::new();
    let mut assign =
        |variable: &'a str, value| assignments.entry(variable).or_default().push(value);
    for &node in nodes {
        if node.kind() == "VAR" {
            for initial_value in node.operands("valuep") {
                assign(&node.fields.addr, initial_value);
            }
        }
        if let Some(&task) = tasks.get(node.fields.target.as_str()) {
            // The arguments of a call are in the order of the task's own.
            for (variable, value) in formal_arguments(task).zip(actual_arguments(node)) {
                assign(&variable.fields.addr, value);
            }
        }
        for operand in node.children() {
            if matches!(operand.fields.access.as_str(), "WR" | "RW") {
                assign(&operand.fields.target, written_value(node));
            }
        }
    }
    assignments
}

/// Gives the variables that `task` declares as its arguments.
fn formal_arguments(task: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    task.operands("stmtsp").filter(|node| node.kind() == "VAR" && node.fields.direction != "NONE")
}

/// Gives the expressions that `call` passes.
fn actual_arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let arguments = call.children().filter(|child| child.kind() == "ARG");
    arguments.map(|argument| argument.operand("exprp").unwrap_or(argument))
}

/// Gives the right side of a plain assignment. Any other `writer` itself stands for what it writes.
fn written_value(writer: Node<'_>) -> Node<'_> {
    match writer.operand("rhsp") {
        Some(right_side) if writer.kind().starts_with("ASSIGN") => right_side,
        _ => writer,
    }
}

/// Follows the name that `read` opens back to its constants.
fn access(read: Node<'_>, assignments: &Assignments<'_>, is_certain: bool) -> FileAccess {
    let mut names = Vec::new();
    let mut is_computed = false;
    let mut followed = HashSet::new();
    let mut waiting: Vec<_> = read.operands("filenamep").collect();
    while let Some(value) = waiting.pop() {
        match value.kind() {
            "CONST" => {
                if let Some(name) = value.text() {
                    names.push(name);
                }
            }
            "CVTPACKSTRING" | "EXTEND" => waiting.extend(value.children()),
            "COND" => {
                let choices = reachable_children(value).into_iter();
                waiting.extend(choices.filter(|choice| choice.role() != "condp"));
            }
            "VARREF" | "VARXREF" => {
                let variable = value.fields.target.as_str();
                match assignments.get(variable) {
                    Some(values) if followed.insert(variable) => waiting.extend(values),
                    Some(_) => {}
                    // A variable that nothing sets is a port of its module.
                    None => is_computed = true,
                }
            }
            // There are no plusargs, so `$value$plusargs` leaves its variable as it is.
            "VALUEPLUSARGS" => {}
            _ => is_computed = true,
        }
    }
    let (file, line) = read.file_and_line();
    let is_optional = read.kind() == "FOPEN";
    FileAccess { file, line, names, is_computed, is_optional, is_certain }
}
