//! Finds the RTL's name, file and line for a cell at the end of a path.

use std::collections::HashSet;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_results::route::{EndKind, PathEnd};

use super::design::{Cell, Module};
use super::netlist::Netlist;
use crate::error::ToolError;
use crate::yosys::{Places, Sources};

/// What the names of the wrapper's registers begin with, as `wrapper.v.j2` has them.
const PORT_PREFIXES: [(&str, EndKind); 3] =
    [("input.", EndKind::Input), ("enable.", EndKind::Input), ("output.", EndKind::Output)];

/// What every name inside the core begins with.
const CORE_PREFIX: &str = "core.";

const FLIP_FLOP: &str = "TRELLIS_FF";
const MEMORY_CELLS: [&str; 3] = ["DP16KD", "PDPW16KD", "TRELLIS_DPR16X4"];

pub(super) struct Names<'a> {
    mapped: Module,
    /// The core before the synthesis.
    outline: &'a Module,
    places: Places<'a>,
}

impl<'a> Names<'a> {
    pub fn read(
        netlist: &'a Netlist,
        manifest: &Manifest,
        sources: &'a Sources,
    ) -> Result<Self, ToolError> {
        Ok(Self {
            mapped: netlist.parse()?,
            outline: &netlist.outline,
            places: Places::new(manifest, sources, &netlist.folder),
        })
    }

    /// Describes the cell that nextpnr calls `packed_name`. One that is no register or memory of the RTL
    /// keeps the name that Yosys has made up.
    pub fn end(&self, packed_name: &str) -> PathEnd {
        let Some((name, cell)) = self.cell(packed_name) else {
            return self.end_in_core(packed_name, EndKind::Cell, "");
        };
        if cell.kind == FLIP_FLOP
            && let Some(register) = self.register(cell)
        {
            return register;
        }
        if MEMORY_CELLS.contains(&cell.kind.as_str()) {
            return self.memory(name);
        }
        self.end_in_core(name, EndKind::Cell, &cell.attributes.src)
    }

    /// Finds Yosys's cell. nextpnr splits some cells, and names the pieces `NAME$PIECE`.
    fn cell(&self, packed_name: &str) -> Option<(&String, &Cell)> {
        let whole = || self.mapped.cells.get_key_value(packed_name.rsplit_once('$')?.0);
        self.mapped.cells.get_key_value(packed_name).or_else(whole)
    }

    /// Names a flip-flop by a wire that it drives: the declared register, or else the shortest name.
    fn register(&self, flip_flop: &Cell) -> Option<PathEnd> {
        let output = flip_flop.connections.get("Q")?.first()?;
        let driven = self.mapped.netnames.iter().filter_map(|(name, net)| {
            let position = net.bits.iter().position(|bit| bit == output)?;
            Some((name, net, position))
        });
        let (name, net, position) = driven.min_by_key(|(name, net, _)| {
            (net.attributes.pqcha_register.is_none(), name.starts_with('$'), name.len())
        })?;
        let written_at = self.place_in_outline(name).unwrap_or_default();
        let name = match net.bits.len() {
            1 => name.clone(),
            _ => format!("{name}[{}]", net.index_of(position)),
        };
        for (prefix, kind) in PORT_PREFIXES {
            if let Some(port) = name.strip_prefix(prefix) {
                return Some(PathEnd { name: port.into(), kind, file: None, line: None });
            }
        }
        let sources =
            [flip_flop.attributes.src.as_str(), written_at, &net.attributes.src].join("|");
        Some(self.end_in_core(&name, EndKind::Register, &sources))
    }

    /// Finds the place of the block that assigns the register `name`. A flip-flop has lost it if Yosys
    /// has made it anew, for a state machine or for the address of a memory.
    fn place_in_outline(&self, name: &str) -> Option<&str> {
        let register = self.outline.netnames.get(name.strip_prefix(CORE_PREFIX)?)?;
        let bits: HashSet<_> = register.bits.iter().collect();
        let drives_it = |cell: &&Cell| {
            cell.connections
                .get("Q")
                .is_some_and(|output| output.iter().any(|bit| bits.contains(bit)))
        };
        Some(&self.outline.cells.values().find(drives_it)?.attributes.src)
    }

    /// Names a memory by one of its blocks, which Yosys calls `MEMORY.0.0`, `MEMORY.0.1` and so on.
    fn memory(&self, block: &str) -> PathEnd {
        let name = block.rsplitn(3, '.').last().unwrap_or(block);
        match name.strip_prefix(CORE_PREFIX).and_then(|name| self.outline.memories.get(name)) {
            Some(memory) => self.end_in_core(name, EndKind::Memory, &memory.attributes.src),
            None => self.end_in_core(block, EndKind::Memory, ""),
        }
    }

    fn end_in_core(&self, name: &str, kind: EndKind, sources: &str) -> PathEnd {
        let (file, line) = self.places.find(sources).map(|place| (place.file, place.line)).unzip();
        PathEnd { name: name.strip_prefix(CORE_PREFIX).unwrap_or(name).into(), kind, file, line }
    }
}
