//! Whether a card can connect a core's masters to its memory.

use pqcha_system::FileError;

use crate::cores::manifest::Manifest;
use crate::cores::wiring::{Bus, Port, Wiring};

/// TaPaSCo's limit for all PEs of a design together.
pub const MOST_MASTERS: u32 = 128;

/// libtapasco puts buffers anywhere in 4 GiB.
const LEAST_ADDRESS_BITS: u32 = 32;

/// Fails with the first reason why the core would be built, and then not work.
pub fn check(manifest: &Manifest, ports: &[Port], wiring: &Wiring) -> Result<(), FileError> {
    let count = wiring.masters.len();
    if count > MOST_MASTERS as usize {
        let cause = format!("it has {count} masters, and TaPaSCo connects at most {MOST_MASTERS}");
        return Err(manifest.error(None, cause));
    }
    for master in &wiring.masters {
        let name = &master.name;
        if !has_bursts(master) {
            let cause = format!(
                "the master {name} is AXI4-Lite, which TaPaSCo leaves unconnected: \
                 it has neither ARLEN nor AWLEN"
            );
            let advice = "give it those outputs; they may always be 0";
            return Err(manifest.error(None, cause).advise(advice));
        }
        let addresses = ["araddr", "awaddr"].iter().filter_map(|name| master.signals.get(*name));
        for Port { name, bits, .. } in addresses.map(|&port| &ports[port]) {
            if *bits < LEAST_ADDRESS_BITS {
                let cause = format!(
                    "`{name}` has {bits} address bits, and cannot reach all of a card's memory"
                );
                let advice = format!(
                    "buffers lie anywhere in 4 GiB, so a master needs {LEAST_ADDRESS_BITS} or more"
                );
                return Err(manifest.error(None, cause).advise(advice));
            }
        }
    }
    Ok(())
}

fn has_bursts(master: &Bus) -> bool {
    ["arlen", "awlen"].iter().any(|signal| master.signals.contains_key(*signal))
}
