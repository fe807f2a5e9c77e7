//! Gives the bytes of a model's state the names that they have in the Verilog.

use std::ops::Range;

use zeroize::Zeroizing;

use crate::cores::verilator::{Hierarchy, Storage};
use crate::simulation::model::{Model, Variable};

/// Verilator's scope for its copies of the top module's ports.
const SCOPE_OF_PORTS: &str = "TOP";

/// One register, memory or wire.
pub(super) struct Signal {
    /// Its path, which begins below the top module.
    pub name: String,
    /// Where it lies in the model's state.
    pub bytes: Range<usize>,
    pub storage: Storage,
}

/// All named signals of one core.
pub struct Signals {
    /// They are in the order of their bytes, and none overlaps another.
    pub(super) list: Vec<Signal>,
    /// Whether the wires are among them. Of a very large design, only the registers and memories are.
    pub has_wires: bool,
    pub(super) top: String,
    /// The path of each instance, parents before children.
    pub(super) instances: Vec<String>,
}

/// All that a core holds in one cycle.
pub struct State {
    bytes: Zeroizing<Vec<u8>>,
    /// The cycles that have passed since its power-up.
    pub cycle: u64,
}

impl State {
    pub(in crate::simulation) fn new(bytes: &[u8], cycle: u64) -> Self {
        Self { bytes: bytes.to_vec().into(), cycle }
    }
}

impl Signals {
    pub(in crate::simulation) fn of(model: &Model, hierarchy: &Hierarchy) -> Self {
        let mut list = Vec::new();
        for Variable { path, bytes } in model.variables() {
            let name = match path.split_once('.') {
                Some((scope, name)) if scope == hierarchy.top => name.to_owned(),
                Some((package, name)) if package != SCOPE_OF_PORTS => format!("{package}::{name}"),
                _ => continue,
            };
            list.push(Signal { storage: hierarchy.storage(&name), name, bytes });
        }
        // An unpacked struct comes before its members, and stands for them.
        list.sort_by_key(|signal| (signal.bytes.start, usize::MAX - signal.bytes.end));
        list.dedup_by(|later, earlier| later.bytes.start < earlier.bytes.end);
        Self {
            list,
            has_wires: hierarchy.keeps_wires(),
            top: hierarchy.top.clone(),
            instances: hierarchy.instances.clone(),
        }
    }

    /// Counts the registers and memories.
    pub fn register_count(&self) -> usize {
        self.list.iter().filter(|signal| signal.storage == Storage::Register).count()
    }

    /// Names the queues, associative arrays and the like, whose content no instrument sees.
    pub fn unseen(&self) -> Vec<&str> {
        let dynamic = self.list.iter().filter(|signal| signal.storage == Storage::Dynamic);
        dynamic.map(|signal| signal.name.as_str()).collect()
    }

    /// Tells whether `name` is that of a wire.
    pub fn is_wire(&self, name: &str) -> bool {
        self.list.iter().any(|signal| signal.name == name && signal.storage == Storage::Wire)
    }

    /// Names the registers and memories that differ between two states of this core. If only other
    /// signals differ, one of them is a latch that nothing declares, and they are named instead.
    pub fn differing(&self, first: &State, second: &State) -> Vec<&str> {
        let differs = |signal: &&Signal| {
            first.bytes.get(signal.bytes.clone()) != second.bytes.get(signal.bytes.clone())
        };
        let differing = |storage: Storage| -> Vec<&str> {
            let of_kind = self.list.iter().filter(|signal| signal.storage == storage);
            of_kind.filter(differs).map(|signal| signal.name.as_str()).collect()
        };
        let registers = differing(Storage::Register);
        if registers.is_empty() { differing(Storage::Wire) } else { registers }
    }
}
