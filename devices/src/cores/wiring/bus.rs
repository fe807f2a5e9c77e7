//! Groups the AXI signals of a top module into buses, and checks that each bus can be driven.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use pqcha_system::FileError;
use pqcha_system::settings::Spanned;

use super::names::{AxiName, is_control_bus};
use crate::cores::manifest::Manifest;
use crate::cores::port::Port;

/// The signals without which a bus cannot read.
const READ_SIGNALS: [&str; 6] = ["arvalid", "arready", "araddr", "rvalid", "rready", "rdata"];
/// The signals without which a bus cannot write.
const WRITE_SIGNALS: [&str; 7] =
    ["awvalid", "awready", "awaddr", "wvalid", "wready", "wdata", "bvalid"];

/// The widths of a master's data, of which it must have a power of two.
const MASTER_DATA_BITS: RangeInclusive<u32> = 8..=512;
/// The widths of data that AXI4-Lite allows.
const CONTROL_DATA_BITS: [u32; 2] = [32, 64];
/// The greatest width of an address, an id or another such field.
const MOST_FIELD_BITS: u32 = 64;

/// One AXI interface of a top module.
#[derive(Clone, Debug, Default)]
pub struct Bus {
    /// The part that the names of the bus's ports share, such as `m_axi_gmem`.
    pub name: String,
    /// The index of the port for each signal, by the signal's lower-case name, such as `arvalid`.
    pub signals: BTreeMap<String, usize>,
}

/// Tells whether an interface with `signals` is AXI4, which has bursts, and not AXI4-Lite.
pub(crate) fn has_bursts<T>(signals: &BTreeMap<String, T>) -> bool {
    signals.contains_key("arlen") || signals.contains_key("awlen")
}

/// All AXI interfaces of a top module.
pub(super) struct Buses {
    /// The slave with the core's registers.
    pub control: Bus,
    /// The masters, in the order of their names.
    pub masters: Vec<Bus>,
    /// The slaves beside the control port. Nothing drives them.
    pub other_slaves: Vec<Bus>,
}

impl Buses {
    /// Finds the buses among `ports`. Fails if the control port is missing or ambiguous, or if it or
    /// a master is malformed. A bus with a port among `of_channels` is left to its channel.
    pub fn find(
        ports: &[Port],
        manifest: &Manifest,
        of_channels: &BTreeSet<usize>,
    ) -> Result<Self, FileError> {
        let mut masters = Vec::new();
        let mut slaves = Vec::new();
        for bus in group_by_name(ports) {
            match bus.signals.get("arvalid").or(bus.signals.get("awvalid")) {
                Some(valid) if of_channels.contains(valid) => {}
                Some(&valid) if ports[valid].is_input => slaves.push(bus),
                Some(_) => masters.push(bus),
                // These ports only happen to be named like AXI signals.
                None => {}
            }
        }
        let control = match manifest.script {
            Some(_) => None,
            None => Some(slaves.remove(control_index(&slaves, manifest)?)),
        };

        let check = |bus: &Bus, role| {
            check_bus(bus, role, ports)
                .map_err(|cause| manifest.error(None, format!("the bus {} {cause}", bus.name)))
        };
        for master in &masters {
            check(master, Role::Master)?;
        }
        if let Some(control) = &control {
            check(control, Role::Control)?;
        }
        Ok(Self { control: control.unwrap_or_default(), masters, other_slaves: slaves })
    }

    /// Lists the indices of all ports that belong to one of the buses.
    pub fn ports(&self) -> impl Iterator<Item = usize> {
        let buses = self.masters.iter().chain(&self.other_slaves).chain([&self.control]);
        buses.flat_map(|bus| bus.signals.values().copied())
    }
}

/// What a bus is for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Master,
    Control,
}

/// Groups the ports that are named like AXI signals by the name of their bus, whatever its case.
fn group_by_name(ports: &[Port]) -> Vec<Bus> {
    let mut buses = BTreeMap::<String, Bus>::new();
    for (index, port) in ports.iter().enumerate() {
        let Some(name) = AxiName::parse(&port.name) else { continue };
        let bus = buses.entry(name.bus.to_ascii_lowercase()).or_default();
        bus.name = if name.bus.is_empty() { "axi".into() } else { name.bus };
        bus.signals.insert(name.signal, index);
    }
    buses.into_values().collect()
}

/// Picks the control port among `slaves`: the one that the manifest names, or else the only one, or
/// else the first with a name such as `s_axi_control`.
fn control_index(slaves: &[Bus], manifest: &Manifest) -> Result<usize, FileError> {
    let named = manifest.ports().control.as_ref();
    let is_control = |slave: &Bus| match named {
        Some(name) => slave.name.eq_ignore_ascii_case(name.get_ref()),
        None => slaves.len() == 1 || is_control_bus(&slave.name),
    };
    if let Some(index) = slaves.iter().position(is_control) {
        return Ok(index);
    }

    let span = named.map(Spanned::span);
    if slaves.is_empty() {
        let advice = "its ports need names like s_axi_awvalid; a core with other ports needs channels and steps";
        return Err(manifest.error(span, "the top module has no AXI4-Lite slave").advise(advice));
    }
    let names: Vec<_> = slaves.iter().map(|slave| slave.name.as_str()).collect();
    let cause = format!("the control port must be one of {}", names.join(", "));
    Err(manifest.error(span, cause).advise("name it with `control = \"...\"` in [ports]"))
}

/// Fails if `bus` lacks a signal, or has one with the wrong direction or width. The error is the
/// end of a sentence that begins with the bus.
fn check_bus(bus: &Bus, role: Role, ports: &[Port]) -> Result<(), String> {
    let has = |signal: &str| bus.signals.contains_key(signal);
    // A master may only read, or only write.
    let mut needed = Vec::new();
    if role == Role::Control || has("arvalid") {
        needed.extend(READ_SIGNALS);
    }
    if role == Role::Control || has("awvalid") {
        needed.extend(WRITE_SIGNALS);
    }
    if let Some(missing) = needed.into_iter().find(|signal| !has(signal)) {
        return Err(format!("has no {}", missing.to_uppercase()));
    }

    let write_data_bits = bus.signals.get("wdata").map(|&port| ports[port].bits);
    for (signal, &port) in &bus.signals {
        let Port { name, bits, is_input } = &ports[port];
        let must_be_input = match role {
            Role::Master => !is_driven_by_master(signal),
            Role::Control => is_driven_by_master(signal),
        };
        if *is_input != must_be_input {
            return Err(format!("has `{name}` in the wrong direction"));
        }
        if !is_valid_width(signal, *bits, role, write_data_bits) {
            return Err(format!("cannot have {bits} bits in `{name}`"));
        }
    }
    Ok(())
}

/// Tells whether the master drives `signal`. It drives the channels AR, AW and W, and the slave
/// drives R and B; READY goes against its channel.
fn is_driven_by_master(signal: &str) -> bool {
    let is_request_channel = signal.starts_with(['a', 'w']);
    if signal.ends_with("ready") { !is_request_channel } else { is_request_channel }
}

fn is_valid_width(signal: &str, bits: u32, role: Role, write_data_bits: Option<u32>) -> bool {
    // A field is what follows the letters of the channel. No signal of B has data or strobes.
    match signal.trim_start_matches(['a', 'w', 'r']) {
        "data" if role == Role::Master => {
            bits.is_power_of_two() && MASTER_DATA_BITS.contains(&bits)
        }
        "data" => CONTROL_DATA_BITS.contains(&bits),
        "strb" => write_data_bits.is_none_or(|data_bits| data_bits == 8 * bits),
        _ if signal.ends_with("valid") || signal.ends_with("ready") => bits == 1,
        _ => bits <= MOST_FIELD_BITS || signal.ends_with("user"),
    }
}
