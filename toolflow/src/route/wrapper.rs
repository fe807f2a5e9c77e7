//! Writes the top module that holds the core, with a register on each bit of each port.

use std::collections::HashSet;

use minijinja::render;
use pqcha_devices::cores::is_clock;
use serde::Serialize;

use super::clocks::Clocks;
use super::design::{Bit, Direction, Module, Net};

pub(super) const TEMPLATE: &str = include_str!("wrapper.v.j2");

pub(super) struct Wrapper {
    ports: Vec<Port>,
}

#[derive(Serialize)]
struct Port {
    name: String,
    direction: Direction,
    width: usize,
    /// The indices of the most and the least significant bit.
    left: i64,
    right: i64,
    /// The indices of the bits that get the clock, and no register.
    clock_bits: Vec<i64>,
}

impl Wrapper {
    /// Plans the registers around `core`. As in a simulation, one clock drives all clock inputs.
    ///
    /// These are the input that the manifest calls `named_clock`, and each input that clocks a flip-flop or a
    /// memory. Of the inputs that do so only through a gate, those with a clock's name count.
    pub fn around(core: &Module, named_clock: Option<&str>) -> Self {
        let clocks = Clocks::of(core);
        let mut ports = Vec::new();
        for (name, net) in &core.ports {
            let Some(direction) = net.direction else { continue };
            let Some(top_position) = net.bits.len().checked_sub(1) else { continue };
            let is_one_bit = net.bits.len() == 1;
            let clock_bits = match direction {
                Direction::Input if is_one_bit && named_clock == Some(name) => {
                    vec![net.index_of(0)]
                }
                Direction::Input if is_one_bit && named_clock.is_none() && is_clock(name) => {
                    indices_among(net, &clocks.through_logic)
                }
                Direction::Input => indices_among(net, &clocks.direct),
                Direction::Output | Direction::Inout => Vec::new(),
            };
            ports.push(Port {
                name: name.clone(),
                direction,
                width: net.bits.len(),
                left: net.index_of(top_position),
                right: net.index_of(0),
                clock_bits,
            });
        }
        Self { ports }
    }

    pub fn verilog(&self) -> String {
        render!(TEMPLATE, ports => self.ports)
    }

    /// Counts the flip-flops that the wrapper adds.
    pub fn registers(&self) -> u64 {
        let of_port = |port: &Port| match port.direction {
            Direction::Input | Direction::Output => port.width - port.clock_bits.len(),
            // Each bit is driven, enabled and read.
            Direction::Inout => 3 * port.width,
        };
        self.ports.iter().map(of_port).sum::<usize>() as u64
    }
}

/// Lists the indices of those bits of `net` that are among `bits`.
fn indices_among(net: &Net, bits: &HashSet<&Bit>) -> Vec<i64> {
    let positions = (0..net.bits.len()).filter(|&position| bits.contains(&net.bits[position]));
    positions.map(|position| net.index_of(position)).collect()
}
