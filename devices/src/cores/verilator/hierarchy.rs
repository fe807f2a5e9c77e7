//! Lists a design's instances, and tells its registers and memories from its wires.
//!
//! A simulation keeps a variable for all of them alike. Only the elaborated tree shows which are
//! assigned at a clock edge.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::tree::{Node, Tree};

/// The edges that make a block of code a clocked one, under Verilator's names.
const CLOCK_EDGES: [&str; 3] = ["POS", "NEG", "BOTH"];

/// What a variable of the Verilog is in hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Storage {
    /// It is a register, a memory or a declared latch.
    Register,
    /// It follows from other variables, unless it is a latch that nothing declares.
    Wire,
    /// It carries a value from one statement of a block to the next. The simulation keeps its last
    /// value, and hardware does not.
    Temporary,
}

/// The names in a design. Each is a path with dots, which begins below the top module.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Hierarchy {
    pub top: String,
    /// Every instance of a module or an interface, parents before children.
    pub instances: Vec<String>,
    variables: BTreeMap<String, Storage>,
}

impl Hierarchy {
    pub(super) fn of(tree: &Tree, top: &str) -> Self {
        let definitions = tree.root().children().filter(|node| node.role() == "modulesp");
        let modules: HashMap<_, _> =
            definitions.map(|node| (node.fields.addr.as_str(), node)).collect();
        let mut walk = Walk {
            assignments: Assignments::of(tree),
            modules: &modules,
            hierarchy: Self { top: top.into(), ..Self::default() },
        };
        if let Some(&module) = modules.values().find(|module| module.fields.name == top) {
            walk.enter(module, "", false);
        }
        walk.hierarchy
    }

    /// Tells what the variable at `path` is. A member of a struct is what the struct is. A variable
    /// that the tree does not show is taken for a register, so that it is never overlooked.
    pub fn storage(&self, path: &str) -> Storage {
        let member_starts = path.rmatch_indices(['.', '[']).map(|(start, _)| start);
        let mut ends = [path.len()].into_iter().chain(member_starts);
        let found = ends.find_map(|end| self.variables.get(&path[..end]));
        found.copied().unwrap_or(Storage::Register)
    }
}

/// How the variables are assigned. Each is named by its `addr` in the tree.
#[derive(Default)]
struct Assignments<'a> {
    registers: HashSet<&'a str>,
    temporaries: HashSet<&'a str>,
}

impl<'a> Assignments<'a> {
    fn of(tree: &'a Tree) -> Self {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for reference in references(tree.root()) {
            *uses.entry(reference.variable).or_default() += 1;
        }
        let mut assignments = Self::default();
        for node in tree.nodes() {
            if is_clocked(node) {
                assignments.add_clocked_block(node, &uses);
            } else if node.is_task() {
                let delayed = references(node).into_iter().filter(|used| used.is_delayed_write);
                assignments.registers.extend(delayed.map(|used| used.variable));
            }
        }
        assignments
    }

    /// Whatever a clocked block assigns is a register, unless the block overwrites all of it before
    /// reading it, and nothing else uses it. `uses` counts the references in the whole design.
    fn add_clocked_block(&mut self, block: Node<'a>, uses: &HashMap<&str, usize>) {
        let mut by_variable: HashMap<_, Vec<_>> = HashMap::new();
        for used in references(block) {
            by_variable.entry(used.variable).or_default().push(used);
        }
        for (variable, own_uses) in by_variable {
            if !own_uses.iter().any(|used| used.is_write) {
                continue;
            }
            let is_temporary = own_uses[0].overwrites_at_once
                && own_uses.len() == uses[variable]
                && own_uses.iter().any(|used| !used.is_write)
                && !own_uses.iter().any(|used| used.is_delayed_write);
            if is_temporary {
                self.temporaries.insert(variable);
            } else {
                self.registers.insert(variable);
            }
        }
    }
}

/// One place where a block reads or writes a variable.
struct Reference<'a> {
    variable: &'a str,
    is_write: bool,
    /// It is the target of a non-blocking assignment.
    is_delayed_write: bool,
    /// The whole variable is the target of a blocking assignment.
    overwrites_at_once: bool,
}

/// Lists the references in `block`, in the order in which they take effect.
fn references(block: Node<'_>) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    // Each node to visit comes with its parent, and with the kind of the assignment around it.
    let mut pending = vec![(block, block, "")];
    while let Some((node, parent, assignment)) = pending.pop() {
        // A variable's first value says nothing about what it is in hardware.
        if node.kind().starts_with("INITIAL") {
            continue;
        }
        if is_reference(node) {
            let is_write = node.fields.access != "RD";
            found.push(Reference {
                variable: &node.fields.target,
                is_write,
                is_delayed_write: is_write && assignment == "ASSIGNDLY",
                overwrites_at_once: is_write && parent.kind() == "ASSIGN",
            });
        }
        let assignment = if node.kind().starts_with("ASSIGN") { node.kind() } else { assignment };
        pending.extend(node.children().rev().map(|child| (child, node, assignment)));
    }
    found
}

fn is_reference(node: Node<'_>) -> bool {
    ["VARREF", "VARXREF"].contains(&node.kind())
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

/// The walk from the top module through all instances.
struct Walk<'a, 'b> {
    assignments: Assignments<'a>,
    /// The definition of each module and interface, by its `addr`.
    modules: &'b HashMap<&'a str, Node<'a>>,
    hierarchy: Hierarchy,
}

impl Walk<'_, '_> {
    /// Notes what `scope` declares. `prefix` is its path with a dot, and `is_procedural` tells whether it
    /// lies within a block of statements.
    fn enter(&mut self, scope: Node<'_>, prefix: &str, is_procedural: bool) {
        for node in scope.children() {
            let name = &node.fields.name;
            match node.kind() {
                "VAR" => {
                    let storage = self.storage_of(node, is_procedural);
                    self.hierarchy.variables.insert(format!("{prefix}{name}"), storage);
                }
                "CELL" => self.enter_instances(node, prefix),
                "BEGIN" | "GENBLOCK" | "TASK" | "FUNC" if !name.is_empty() => {
                    let is_procedural = is_procedural || node.is_task();
                    self.enter(node, &format!("{prefix}{name}."), is_procedural);
                }
                "ALWAYS" => self.enter(node, prefix, true),
                // An expression declares nothing, and may be very deep.
                kind if kind.starts_with("ASSIGN") => {}
                _ => self.enter(node, prefix, is_procedural),
            }
        }
    }

    fn storage_of(&self, variable: Node<'_>, is_procedural: bool) -> Storage {
        let addr = variable.fields.addr.as_str();
        let is_port = variable.fields.direction != "NONE";
        if self.assignments.registers.contains(addr) {
            Storage::Register
        } else if self.assignments.temporaries.contains(addr) {
            // The module above can read a port in any cycle.
            if is_port { Storage::Register } else { Storage::Temporary }
        } else if is_procedural {
            Storage::Temporary
        } else {
            Storage::Wire
        }
    }

    /// Enters the instance `cell`, or each one if it is an array of them.
    fn enter_instances(&mut self, cell: Node<'_>, prefix: &str) {
        let Some(&module) = self.modules.get(cell.fields.module.as_str()) else { return };
        let name = &cell.fields.name;
        let paths = match cell.children().find(|child| child.kind() == "RANGE") {
            Some(range) => indices(range).map(|index| format!("{prefix}{name}[{index}]")).collect(),
            None => vec![format!("{prefix}{name}")],
        };
        for path in paths {
            let prefix = format!("{path}.");
            self.hierarchy.instances.push(path);
            self.enter(module, &prefix, false);
        }
    }
}

/// Lists the indices from one end of `range` to the other.
fn indices(range: Node<'_>) -> impl Iterator<Item = i32> {
    let number = |bytes: Vec<u8>| bytes.iter().fold(0, |high, &low| high << 8 | i32::from(low));
    let ends: Vec<_> = range.children().filter_map(Node::bytes).map(number).collect();
    let lowest = ends.iter().copied().min().unwrap_or(0);
    let highest = ends.iter().copied().max().unwrap_or(0);
    lowest..=highest
}
