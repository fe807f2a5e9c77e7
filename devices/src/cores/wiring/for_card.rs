//! Whether a card can connect a core: its masters to the memory, and its random inputs to anything.

use pqcha_results::MOST_MASTERS;
use pqcha_system::FileError;

use super::Wiring;
use super::bus::{Bus, has_bursts};
use crate::cores::manifest::Manifest;
use crate::cores::port::Port;

/// The address bits that a master needs, since libtapasco puts buffers anywhere in 4 GiB.
const LEAST_ADDRESS_BITS: u32 = 32;

/// Fails with the first reason why a bitstream with the core would be built, and then not work.
pub(crate) fn check_for_card(
    manifest: &Manifest,
    ports: &[Port],
    wiring: &Wiring,
) -> Result<(), FileError> {
    if let Some(name) = manifest.ports().random.first() {
        let cause = format!("`{name}` needs random bits, and a TaPaSCo card has no source of them");
        let advice = "give the core a generator of its own, or it would run with its masks off";
        return Err(manifest.error(Some(name.span()), cause).advise(advice));
    }
    let count = wiring.masters.len();
    if count > MOST_MASTERS as usize {
        let cause = format!("it has {count} masters, and TaPaSCo connects at most {MOST_MASTERS}");
        return Err(manifest.error(None, cause));
    }
    for master in &wiring.masters {
        check_protocol(manifest, master)?;
        check_address_bits(manifest, master, ports)?;
    }
    Ok(())
}

fn check_protocol(manifest: &Manifest, master: &Bus) -> Result<(), FileError> {
    if has_bursts(&master.signals) {
        return Ok(());
    }
    let cause = format!(
        "the master {} is AXI4-Lite, which TaPaSCo leaves unconnected: \
         it has neither ARLEN nor AWLEN",
        master.name
    );
    Err(manifest.error(None, cause).advise("give it those outputs; they may always be 0"))
}

fn check_address_bits(manifest: &Manifest, master: &Bus, ports: &[Port]) -> Result<(), FileError> {
    for signal in ["araddr", "awaddr"] {
        let Some(&port) = master.signals.get(signal) else { continue };
        let Port { name, bits, .. } = &ports[port];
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
    Ok(())
}
