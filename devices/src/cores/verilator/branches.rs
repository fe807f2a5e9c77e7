//! Which parts of an elaborated design can run.
//!
//! Verilator removes the branch of an `if` whose condition is constant. It keeps those of a `case`,
//! and those that depend on a plusarg, of which neither a simulation here nor a synthesis has any.

use std::collections::{HashMap, HashSet};

use super::tree::{Node, Tree};

/// Every node that can run. A task or a function does once a node that can run has its name.
pub(super) fn reachable(tree: &Tree) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    let mut named = HashSet::new();
    let mut uncalled: HashMap<&str, Vec<Node>> = HashMap::new();
    let mut waiting = vec![tree.root()];
    while let Some(node) = waiting.pop() {
        let name = node.fields.name.as_str();
        if node.is_task() && !named.contains(name) {
            uncalled.entry(name).or_default().push(node);
            continue;
        }
        found.push(node);
        named.insert(name);
        waiting.extend(uncalled.remove(name).into_iter().flatten());
        waiting.extend(reachable_children(node).into_iter().rev());
    }
    found
}

pub(super) fn reachable_children(node: Node<'_>) -> Vec<Node<'_>> {
    if node.kind() == "CASE" {
        return reachable_items(node);
    }
    let not_taken = match node.operand("condp").and_then(truth) {
        // A statement has the first of each, and a `?:` the second.
        Some(true) => ["elsesp", "elsep"],
        Some(false) => ["thensp", "thenp"],
        None => return node.children().collect(),
    };
    node.children().filter(|child| !not_taken.contains(&child.role())).collect()
}

/// The expression of a `case`, and those of its items that may be chosen.
fn reachable_items(case: Node<'_>) -> Vec<Node<'_>> {
    let Some(value) = case.operand("exprp").and_then(Node::bytes) else {
        return case.children().collect();
    };
    let (mut items, mut default) = (Vec::new(), None);
    for item in case.operands("itemsp") {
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
    items.extend(default);
    items
}

/// Whether `condition` holds, if that is certain.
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
            (left, right) => left.and(right),
        },
        "LOGOR" => match (operand("lhsp"), operand("rhsp")) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (left, right) => left.and(right),
        },
        _ => None,
    }
}
