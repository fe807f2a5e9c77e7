//! The addresses of an IP: the space that each master reaches, and the block of the control port.

use serde::Serialize;

use crate::cores::package::top::{Interface, Top};

/// The address bits of Vivado's least block, which is 4 KiB.
const LEAST_ADDRESS_BITS: u32 = 12;

/// The address bits of the largest control port, since no argument of libtapasco's lies beyond 64 KiB.
const MOST_CONTROL_ADDRESS_BITS: u32 = 16;

/// The address bits of 1 TiB. From there on a range is written in that unit, as in `16777216T`.
const TEBIBYTE_BITS: u32 = 40;

/// The width that is declared for a signal which the bus lacks.
const DEFAULT_BITS: u32 = 32;

/// One `addressSpace` or `memoryMap` of the template.
#[derive(Serialize)]
pub(super) struct Memory {
    /// The name of the bus that it belongs to.
    name: String,
    /// How many bytes the bus can address.
    range: String,
    /// The width of the bus's data, in bits.
    width: u32,
}

/// Describes the addresses that each master of `top` reaches.
pub(super) fn address_spaces(top: &Top) -> Vec<Memory> {
    let mut spaces = Vec::new();
    for master in top.interfaces.iter().filter(|bus| bus.is_master) {
        let bits = address_bits(master).max(LEAST_ADDRESS_BITS);
        let range = if bits >= TEBIBYTE_BITS {
            format!("{}T", 1u64 << (bits - TEBIBYTE_BITS))
        } else {
            (1u64 << bits).to_string()
        };
        spaces.push(Memory { name: master.name.clone(), range, width: data_bits(master) });
    }
    spaces
}

/// Describes the block of registers of each slave of `top`.
pub(super) fn memory_maps(top: &Top) -> Vec<Memory> {
    let mut maps = Vec::new();
    for slave in top.interfaces.iter().filter(|bus| !bus.is_master) {
        let bits = address_bits(slave).clamp(LEAST_ADDRESS_BITS, MOST_CONTROL_ADDRESS_BITS);
        let range = (1u64 << bits).to_string();
        maps.push(Memory { name: slave.name.clone(), range, width: data_bits(slave) });
    }
    maps
}

fn address_bits(bus: &Interface) -> u32 {
    widest(bus, ["araddr", "awaddr"])
}

fn data_bits(bus: &Interface) -> u32 {
    widest(bus, ["rdata", "wdata"])
}

fn widest(bus: &Interface, signals: [&str; 2]) -> u32 {
    let widths = signals.into_iter().filter_map(|signal| bus.signals.get(signal));
    widths.copied().max().unwrap_or(DEFAULT_BITS)
}
