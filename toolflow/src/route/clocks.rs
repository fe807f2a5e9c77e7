//! Finds the bits of a core from which its flip-flops and memories get their clocks.

use std::collections::{HashMap, HashSet};

use super::design::{Bit, Cell, Module};

/// The inputs on which Yosys's flip-flops and memory ports take their clocks.
const CLOCK_PINS: [&str; 3] = ["CLK", "RD_CLK", "WR_CLK"];

/// The output of each of Yosys's combinational cells.
const OUTPUT_PIN: &str = "Y";

/// The cells whose output is their input `A`, bit by bit, or its inverse.
const BUFFERS_AND_INVERTERS: [&str; 5] = ["$not", "$logic_not", "$_NOT_", "$pos", "$buf"];

pub(super) struct Clocks<'a> {
    /// The bits that are a clock, or its inverse.
    pub direct: HashSet<&'a Bit>,
    /// The bits that reach a clock through any logic. A gate's enable is among them, beside its clock.
    pub through_logic: HashSet<&'a Bit>,
}

impl<'a> Clocks<'a> {
    pub fn of(core: &'a Module) -> Self {
        let mut drivers: HashMap<&Bit, (&Cell, usize)> = HashMap::new();
        for cell in core.cells.values() {
            let outputs = cell.connections.get(OUTPUT_PIN).into_iter().flatten();
            drivers.extend(outputs.enumerate().map(|(position, bit)| (bit, (cell, position))));
        }

        let direct = trace_back(core, |bit| {
            let driver = drivers.get(bit);
            let buffer = driver.filter(|(cell, _)| BUFFERS_AND_INVERTERS.contains(&&*cell.kind));
            let input =
                buffer.and_then(|(cell, position)| cell.connections.get("A")?.get(*position));
            input.into_iter().collect()
        });
        let through_logic = trace_back(core, |bit| {
            let pins = drivers.get(bit).into_iter().flat_map(|(cell, _)| &cell.connections);
            pins.filter(|(pin, _)| *pin != OUTPUT_PIN).flat_map(|(_, bits)| bits).collect()
        });
        Self { direct, through_logic }
    }
}

/// Collects the bits at all clock pins, and then the `sources` of each bit that it has collected.
fn trace_back<'a>(core: &'a Module, sources: impl Fn(&Bit) -> Vec<&'a Bit>) -> HashSet<&'a Bit> {
    let connections = core.cells.values().flat_map(|cell| &cell.connections);
    let to_clock_pins = connections.filter(|(pin, _)| CLOCK_PINS.contains(&pin.as_str()));
    let mut waiting: Vec<&Bit> = to_clock_pins.flat_map(|(_, bits)| bits).collect();
    let mut found = HashSet::new();
    while let Some(bit) = waiting.pop() {
        if found.insert(bit) {
            waiting.extend(sources(bit));
        }
    }
    found
}
