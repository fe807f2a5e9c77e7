//! Where an elaborated design reads files as it runs, and by which names.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::branches::{reachable, reachable_children};
use super::tree::{Node, Tree};

/// A `$readmemh`, a `$readmemb`, or a `$fopen` for reading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileAccess {
    pub file: PathBuf,
    pub line: u64,
    /// The constant names that it may open.
    pub names: Vec<String>,
    /// It may also open a name that is computed while the design runs.
    pub is_computed: bool,
    /// The design goes on without the file, as it does after a `$fopen`.
    pub is_optional: bool,
}

/// The expressions that each variable is set to, by its `addr`.
type Assignments<'a> = HashMap<&'a str, Vec<Node<'a>>>;

pub(super) fn accesses(tree: &Tree) -> Vec<FileAccess> {
    let nodes = reachable(tree);
    let only_writes = |node: &Node| {
        let mode = node.operand("modep").and_then(Node::text);
        mode.is_some_and(|mode| mode.starts_with(['w', 'a']))
    };
    let is_read = |node: &&Node| ["READMEM", "FOPEN"].contains(&node.kind()) && !only_writes(node);
    let assignments = assignments(&nodes);
    nodes.iter().filter(is_read).map(|node| access(*node, &assignments)).collect()
}

fn assignments<'a>(nodes: &[Node<'a>]) -> Assignments<'a> {
    let tasks = nodes.iter().filter(|node| node.is_task());
    let tasks: HashMap<_, _> = tasks.map(|task| (task.fields.addr.as_str(), *task)).collect();
    let is_argument = |node: &Node| node.kind() == "VAR" && node.fields.direction != "NONE";
    let is_written = |node: &Node| ["WR", "RW"].contains(&node.fields.access.as_str());

    let mut assignments = Assignments::new();
    let mut set = |variable: &'a str, value| assignments.entry(variable).or_default().push(value);
    for &node in nodes {
        if node.kind() == "VAR" {
            node.operands("valuep").for_each(|value| set(&node.fields.addr, value));
        }
        // The arguments of a call are in the order of the task's own.
        if let Some(task) = tasks.get(node.fields.target.as_str()) {
            let given = node.children().filter(|child| child.kind() == "ARG");
            let given = given.map(|argument| argument.operand("exprp").unwrap_or(argument));
            for (variable, value) in task.operands("stmtsp").filter(is_argument).zip(given) {
                set(&variable.fields.addr, value);
            }
        }
        // For any write but a plain assignment, the value is the node that writes.
        for written in node.children().filter(is_written) {
            let assigned = node.operand("rhsp").filter(|_| node.kind().starts_with("ASSIGN"));
            set(&written.fields.target, assigned.unwrap_or(node));
        }
    }
    assignments
}

/// Follows the name that `read` opens back to its constants.
fn access(read: Node<'_>, assignments: &Assignments<'_>) -> FileAccess {
    let (file, line) = read.place();
    let is_optional = read.kind() == "FOPEN";
    let mut access = FileAccess { file, line, names: Vec::new(), is_computed: false, is_optional };
    let mut followed = HashSet::new();
    let mut waiting: Vec<_> = read.operands("filenamep").collect();
    while let Some(value) = waiting.pop() {
        let variable = value.fields.target.as_str();
        match value.kind() {
            "CONST" => access.names.extend(value.text()),
            "CVTPACKSTRING" | "EXTEND" => waiting.extend(value.children()),
            "COND" => {
                let choices = reachable_children(value).into_iter();
                waiting.extend(choices.filter(|choice| choice.role() != "condp"));
            }
            "VARREF" | "VARXREF" => match assignments.get(variable) {
                Some(values) if followed.insert(variable) => waiting.extend(values),
                Some(_) => {}
                // It is a port of its module.
                None => access.is_computed = true,
            },
            // There are no plusargs, so it leaves its variable as it is.
            "VALUEPLUSARGS" => {}
            _ => access.is_computed = true,
        }
    }
    access
}
