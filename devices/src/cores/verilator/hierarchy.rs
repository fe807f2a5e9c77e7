//! Lists a design's instances, and tells its registers and memories from its wires.
//!
//! A simulation keeps a variable for all of them alike. Only the elaborated tree shows which are
//! assigned at a clock edge.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::assignments::Assignments;
use super::tree::{Node, Tree};

/// The types of a simulation that hardware does not have, under Verilator's names.
const DYNAMIC_TYPES: [&str; 5] =
    ["QUEUEDTYPE", "DYNARRAYDTYPE", "ASSOCARRAYDTYPE", "WILDCARDARRAYDTYPE", "CLASSREFDTYPE"];

const MOST_VARIABLES: usize = 20_000;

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
    /// It is a queue, a dynamic or associative array, or an object. The model holds only a pointer to it.
    Dynamic,
}

/// The names in a design. Each is a path with dots, which begins below the top module, or with the
/// name of a package and `::`.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Hierarchy {
    pub top: String,
    /// Every instance of a module or an interface, parents before children.
    pub instances: Vec<String>,
    variables: BTreeMap<String, Storage>,
    /// Each module that has registers, with their names in the source.
    pub(super) registers: BTreeMap<String, BTreeSet<String>>,
}

impl Hierarchy {
    pub(super) fn of(tree: &Tree, top: &str) -> Self {
        let definitions = tree.root().children().filter(|node| node.role() == "modulesp");
        let modules: HashMap<_, _> =
            definitions.map(|node| (node.fields.addr.as_str(), node)).collect();
        let mut walk = Walk {
            assignments: Assignments::of(tree),
            dynamic_types: dynamic_types(tree),
            modules: &modules,
            hierarchy: Self { top: top.into(), ..Self::default() },
        };
        if let Some(&module) = modules.values().find(|module| module.fields.name == top) {
            walk.enter(module, "", false);
        }
        for &package in modules.values().filter(|module| module.kind() == "PACKAGE") {
            walk.enter(package, &format!("{}::", package.fields.name), false);
        }
        for &module in modules.values() {
            walk.list_registers(module);
        }
        walk.hierarchy
    }

    /// Tells whether a simulation can keep every wire. With more variables, as in a netlist or in what an HLS
    /// compiler writes, that build would take a quarter of an hour and more.
    pub fn keeps_wires(&self) -> bool {
        self.variables.len() <= MOST_VARIABLES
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

/// Finds the types whose values lie on the heap, and the arrays of them. Each is given by its `addr`.
fn dynamic_types(tree: &Tree) -> HashSet<&str> {
    let types: Vec<_> = tree.nodes().filter(|node| node.kind().ends_with("DTYPE")).collect();
    let mut dynamic = HashSet::new();
    loop {
        let is_new = |node: &&Node<'_>| {
            let is_dynamic = DYNAMIC_TYPES.contains(&node.kind())
                || dynamic.contains(node.fields.element_type.as_str());
            is_dynamic && !dynamic.contains(node.fields.addr.as_str())
        };
        let found: Vec<_> =
            types.iter().filter(is_new).map(|node| node.fields.addr.as_str()).collect();
        if found.is_empty() {
            return dynamic;
        }
        dynamic.extend(found);
    }
}

/// The walk from the top module through all instances.
struct Walk<'a, 'b> {
    assignments: Assignments<'a>,
    dynamic_types: HashSet<&'a str>,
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

    fn list_registers(&mut self, module: Node<'_>) {
        for variable in module.descendants().filter(|node| node.kind() == "VAR") {
            if self.storage_of(variable, false) == Storage::Register {
                let of_module = self.hierarchy.registers.entry(module.fields.source_name.clone());
                of_module.or_default().insert(variable.fields.name.clone());
            }
        }
    }

    fn storage_of(&self, variable: Node<'_>, is_procedural: bool) -> Storage {
        let addr = variable.fields.addr.as_str();
        let is_port = variable.fields.direction != "NONE";
        if self.dynamic_types.contains(variable.fields.data_type.as_str()) {
            Storage::Dynamic
        } else if self.assignments.registers.contains(addr) {
            Storage::Register
        } else if self.assignments.temporaries.contains(addr) {
            // The module above can read a port in any cycle.
            if is_port { Storage::Register } else { Storage::Temporary }
        } else if is_procedural && !self.assignments.carried.contains(addr) {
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
