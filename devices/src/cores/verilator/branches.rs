//! Tells which parts of an elaborated design can run.
//!
//! Verilator removes the branch of an `if` whose condition is constant. It keeps those of a `case`,
//! and those that depend on a plusarg, of which neither a simulation here nor a synthesis has any.

use std::collections::{HashMap, HashSet};

use super::tree::{Node, Tree};

/// Lists every node that can run. A task or a function can, once a node that can run has its name.
pub(super) fn reachable(tree: &Tree) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    let mut names_in_use = HashSet::new();
    let mut uncalled: HashMap<&str, Vec<Node>> = HashMap::new();
    let mut waiting = vec![tree.root()];
    while let Some(node) = waiting.pop() {
        let name = node.fields.name.as_str();
        if node.is_task() && !names_in_use.contains(name) {
            uncalled.entry(name).or_default().push(node);
            continue;
        }
        found.push(node);
        names_in_use.insert(name);
        if let Some(tasks) = uncalled.remove(name) {
            waiting.extend(tasks);
        }
        waiting.extend(reachable_children(node).into_iter().rev());
    }
    found
}

/// Lists the statements that every run executes: those of the `initial` blocks among `nodes` that stand
/// under no condition.
pub(super) fn certain_at_start<'a>(nodes: &[Node<'a>]) -> Vec<Node<'a>> {
    let mut certain = Vec::new();
    let mut blocks: Vec<_> =
        nodes.iter().copied().filter(|node| node.kind() == "INITIAL").collect();
    while let Some(block) = blocks.pop() {
        for statement in block.children() {
            match statement.kind() {
                "BEGIN" => blocks.push(statement),
                _ => certain.push(statement),
            }
        }
    }
    certain
}

/// Lists the children of `node`, without the branches that are certain not to be taken.
pub(super) fn reachable_children(node: Node<'_>) -> Vec<Node<'_>> {
    if node.kind() == "CASE" {
        return reachable_items(node);
    }
    let not_taken = match node.operand("condp").and_then(truth) {
        // The first role of each pair is that in an `if`, and the second that in a `?:`.
        Some(true) => ["elsesp", "elsep"],
        Some(false) => ["thensp", "thenp"],
        None => return node.children().collect(),
    };
    node.children().filter(|child| !not_taken.contains(&child.role())).collect()
}

/// Lists the items of a `case` that may be chosen, or all its children if its value is not constant.
fn reachable_items(case: Node<'_>) -> Vec<Node<'_>> {
    let Some(value) = case.operand("exprp").and_then(Node::bytes) else {
        return case.children().collect();
    };
    let mut items = Vec::new();
    let mut default = None;
    for item in case.operands("itemsp") {
        // A label that is not constant has no bytes.
        let labels: Vec<_> = item.operands("condsp").map(Node::bytes).collect();
        if labels.is_empty() {
            default = Some(item);
        } else if labels.iter().flatten().any(|label| *label == value) {
            items.push(item);
            return items;
        } else if labels.contains(&None) {
            items.push(item);
        }
    }
    if let Some(default) = default {
        items.push(default);
    }
    items
}

/// Tells whether `condition` holds, if that is certain.
fn truth(condition: Node<'_>) -> Option<bool> {
    let operand = |role| condition.operand(role).and_then(truth);
    let is_zero = |role| condition.operand(role).and_then(Node::bytes) == Some(Vec::new());
    match condition.kind() {
        "TESTPLUSARGS" | "VALUEPLUSARGS" => Some(false),
        "REDOR" | "EXTEND" | "EXTENDS" => operand("lhsp"),
        "LOGNOT" => operand("lhsp").map(|holds| !holds),
        // Verilator puts the constant of a comparison on its left.
        "NEQ" if is_zero("lhsp") => operand("rhsp"),
        "EQ" if is_zero("lhsp") => operand("rhsp").map(|holds| !holds),
        "LOGAND" => match (operand("lhsp"), operand("rhsp")) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (Some(true), Some(true)) => Some(true),
            _ => None,
        },
        "LOGOR" => match (operand("lhsp"), operand("rhsp")) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (Some(false), Some(false)) => Some(false),
            _ => None,
        },
        _ => None,
    }
}
