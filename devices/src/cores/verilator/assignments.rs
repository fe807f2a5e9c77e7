//! Finds out from a design's assignments which variables keep a value from one cycle to the next.

use std::collections::{HashMap, HashSet};

use super::tree::{Node, Tree};

/// The edges that make a block of code a clocked one, under Verilator's names.
const CLOCK_EDGES: [&str; 3] = ["POS", "NEG", "BOTH"];

/// Some variables, each by its `addr` in the tree.
type Variables<'a> = HashSet<&'a str>;

/// What the blocks and tasks of a design do with its variables.
#[derive(Default)]
pub(super) struct Assignments<'a> {
    pub registers: Variables<'a>,
    /// Those that one clocked block alone uses, and that it overwrites on every path before it reads them.
    pub temporaries: Variables<'a>,
    /// Those that a block without a clock may read before it has assigned them, as it does with a latch.
    pub carried: Variables<'a>,
}

impl<'a> Assignments<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let uses = count_uses(tree.root());
        let mut assignments = Self::default();
        for node in tree.nodes() {
            if is_clocked(node) {
                assignments.add_clocked_block(node, &uses);
            } else if node.kind() == "ALWAYS" {
                follow_statements(node.children(), &mut Variables::new(), &mut assignments.carried);
            } else if node.is_task() {
                assignments.add_task(node);
            }
        }
        assignments
    }

    /// `uses` counts the references to each variable in the whole design.
    fn add_clocked_block(&mut self, block: Node<'a>, uses: &HashMap<&str, usize>) {
        let mut carried = Variables::new();
        follow_statements(block.children(), &mut Variables::new(), &mut carried);
        let own_uses = count_uses(block);
        let (writes, reads): (Vec<_>, Vec<_>) = references(block).partition(|&used| is_write(used));
        let read: Variables<'_> = reads.into_iter().map(variable_of).collect();
        for variable in writes.into_iter().map(variable_of) {
            let is_temporary = read.contains(variable)
                && !carried.contains(variable)
                && own_uses[variable] == uses[variable];
            if is_temporary {
                self.temporaries.insert(variable);
            } else {
                self.registers.insert(variable);
            }
        }
    }

    /// A clocked block may call the task. So whatever it assigns outside itself may be a register.
    fn add_task(&mut self, task: Node<'a>) {
        let declarations = task.descendants().filter(|node| node.kind() == "VAR");
        let own: Variables<'_> = declarations.map(|node| node.fields.addr.as_str()).collect();
        let written = references(task).filter(|&used| is_write(used)).map(variable_of);
        self.registers.extend(written.filter(|variable| !own.contains(variable)));
    }
}

/// Goes through `statements` in order. `fresh` holds the variables that have been overwritten on every path
/// so far. One that is read before that is added to `carried`, since its value is from an earlier cycle.
fn follow_statements<'a>(
    statements: impl Iterator<Item = Node<'a>>,
    fresh: &mut Variables<'a>,
    carried: &mut Variables<'a>,
) {
    for statement in statements.filter(|&statement| !is_first_value(statement)) {
        match statement.kind() {
            "BEGIN" | "CASEITEM" => follow_statements(statement.children(), fresh, carried),
            "IF" => {
                follow_statements(statement.operands("condp"), fresh, carried);
                let [if_true, if_false] = ["thensp", "elsesp"].map(|role| {
                    let mut on_path = fresh.clone();
                    follow_statements(statement.operands(role), &mut on_path, carried);
                    on_path
                });
                fresh.extend(if_true.intersection(&if_false));
            }
            // An arm may not be taken, a loop may not run, and a `disable` may leave its block early.
            "CASE" => {
                for part in statement.children() {
                    follow_statements([part].into_iter(), &mut fresh.clone(), carried);
                }
            }
            "LOOP" | "WHILE" | "JUMPBLOCK" => {
                follow_statements(statement.children(), &mut fresh.clone(), carried)
            }
            kind => {
                let read = references(statement).filter(|used| used.fields.access != "WR");
                carried.extend(read.map(variable_of).filter(|variable| !fresh.contains(variable)));
                let target = statement.operand("lhsp").filter(|&target| is_reference(target));
                if kind == "ASSIGN" {
                    fresh.extend(target.map(variable_of));
                }
            }
        }
    }
}

fn references(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.descendants_except(is_first_value).filter(|&node| is_reference(node))
}

fn count_uses(node: Node<'_>) -> HashMap<&str, usize> {
    let mut uses = HashMap::new();
    for reference in references(node) {
        *uses.entry(variable_of(reference)).or_default() += 1;
    }
    uses
}

/// A variable's first value says nothing about what it is in hardware.
fn is_first_value(node: Node<'_>) -> bool {
    node.kind().starts_with("INITIAL")
}

fn is_reference(node: Node<'_>) -> bool {
    ["VARREF", "VARXREF"].contains(&node.kind())
}

fn is_write(reference: Node<'_>) -> bool {
    reference.fields.access != "RD"
}

fn variable_of(reference: Node<'_>) -> &str {
    &reference.fields.target
}

fn is_clocked(node: Node<'_>) -> bool {
    if node.kind() != "ALWAYS" {
        return false;
    }
    let lists = node.children().filter(|child| child.kind() == "SENTREE");
    let mut events = lists.flat_map(Node::children);
    node.fields.keyword == "always_latch"
        || events.any(|event| CLOCK_EDGES.contains(&event.fields.edge.as_str()))
}
