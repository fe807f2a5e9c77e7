//! The bus interfaces of an IP: each AXI bus, and the clock, the reset and the interrupt, which
//! IP-XACT treats as buses of one signal.

use serde::Serialize;

use crate::cores::package::top::{CLOCK, INTERRUPT, Interface, RESET, Top};
use crate::cores::wiring::has_bursts;

/// One `busInterface` of the template.
#[derive(Serialize)]
pub(super) struct BusInterface {
    name: String,
    /// The library of Xilinx's that defines the kind of bus: `interface` or `signal`.
    library: &'static str,
    /// The kind of bus in that library, such as `aximm` or `clock`.
    kind: &'static str,
    is_master: bool,
    /// Whether an address space or a memory map of the same name belongs to the interface.
    has_addresses: bool,
    ports: Vec<PortMap>,
    parameters: Vec<Parameter>,
}

/// Which port of the top module carries one signal of a bus.
#[derive(Serialize)]
struct PortMap {
    /// The signal's name in the definition of the bus, such as `ARVALID`.
    logical: String,
    /// The name of the port.
    physical: String,
}

#[derive(Serialize)]
struct Parameter {
    name: &'static str,
    value: String,
}

impl Parameter {
    fn new(name: &'static str, value: impl ToString) -> Self {
        Self { name, value: value.to_string() }
    }
}

/// Describes every interface of `top`. Each master declares `outstanding` bursts in each direction.
pub(super) fn of(top: &Top, outstanding: u32) -> Vec<BusInterface> {
    let mut interfaces: Vec<_> = top.interfaces.iter().map(|bus| axi(bus, outstanding)).collect();
    let bus_names: Vec<_> = top.interfaces.iter().map(|bus| bus.name.as_str()).collect();

    let mut clock = input_signal(CLOCK, "clock", "CLK");
    clock.parameters.push(Parameter::new("ASSOCIATED_BUSIF", bus_names.join(":")));
    clock.parameters.push(Parameter::new("ASSOCIATED_RESET", RESET));

    let mut reset = input_signal(RESET, "reset", "RST");
    reset.parameters.push(Parameter::new("POLARITY", "ACTIVE_LOW"));

    let mut interrupt = output_signal(INTERRUPT, "interrupt", "INTERRUPT");
    interrupt.parameters.push(Parameter::new("SENSITIVITY", "LEVEL_HIGH"));

    interfaces.extend([clock, reset, interrupt]);
    interfaces
}

fn axi(bus: &Interface, outstanding: u32) -> BusInterface {
    let mut ports = Vec::new();
    for signal in bus.signals.keys() {
        let physical = format!("{}_{signal}", bus.name);
        ports.push(PortMap { logical: signal.to_uppercase(), physical });
    }
    let protocol = if has_bursts(&bus.signals) { "AXI4" } else { "AXI4LITE" };
    let mut parameters = vec![Parameter::new("PROTOCOL", protocol)];
    // Vivado gives room for only two bursts to a master that declares no number.
    if bus.is_master {
        parameters.push(Parameter::new("NUM_READ_OUTSTANDING", outstanding));
        parameters.push(Parameter::new("NUM_WRITE_OUTSTANDING", outstanding));
    }
    BusInterface {
        name: bus.name.clone(),
        library: "interface",
        kind: "aximm",
        is_master: bus.is_master,
        has_addresses: true,
        ports,
        parameters,
    }
}

/// Describes the input `port` as a bus of `kind`, whose definition calls its one signal `logical`.
fn input_signal(port: &str, kind: &'static str, logical: &str) -> BusInterface {
    BusInterface {
        name: port.into(),
        library: "signal",
        kind,
        is_master: false,
        has_addresses: false,
        ports: vec![PortMap { logical: logical.into(), physical: port.into() }],
        parameters: Vec::new(),
    }
}

/// Describes the output `port` as [`input_signal`] describes an input.
fn output_signal(port: &str, kind: &'static str, logical: &str) -> BusInterface {
    BusInterface { is_master: true, ..input_signal(port, kind, logical) }
}
