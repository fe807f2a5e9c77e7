//! A plain Verilog module around a core, with the port names that Vivado expects. Its text is in
//! `top.v.j2`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::flat::Flat;
use crate::cores::wiring::{Bus, Port, Wiring};

pub(super) const CLOCK: &str = "clk";
pub(super) const RESET: &str = "rst_n";
pub(super) const INTERRUPT: &str = "irq";

/// One AXI interface of the top module. Its ports are called `<name>_<signal>`.
pub(super) struct Interface {
    pub name: String,
    pub is_master: bool,
    /// The bits of each signal.
    pub signals: BTreeMap<String, u32>,
}

/// The top module of an IP, which holds one instance of the core.
#[derive(Serialize)]
pub(super) struct Top {
    pub module: String,
    #[serde(skip)]
    pub interfaces: Vec<Interface>,
    pub ports: Vec<Port>,
    /// The core's own top module.
    core: String,
    /// The name of each parameter that is set, and its value as Verilog text.
    parameters: Vec<(String, String)>,
    /// One for each port of the core, in the core's order.
    connections: Vec<Connection>,
}

/// A port of the core, and what it is connected to.
#[derive(Serialize)]
struct Connection {
    port: String,
    bits: u32,
    net: Net,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Net {
    Open,
    Constant { value: u64 },
    Port { name: String },
    InvertedPort { name: String },
}

impl Connection {
    /// Leaves an output open. An input is 0, as in the simulation.
    fn unused(port: &Port) -> Self {
        let net = if port.is_input { Net::Constant { value: 0 } } else { Net::Open };
        Self { port: port.name.clone(), bits: port.bits, net }
    }
}

impl Top {
    /// Plans the module `module` around the core in `flat`, whose ports have the roles in `wiring`.
    pub fn new(module: &str, flat: &Flat, core_ports: &[Port], wiring: &Wiring) -> Self {
        let mut top = Self {
            module: module.into(),
            interfaces: Vec::new(),
            ports: vec![
                Port { name: CLOCK.into(), bits: 1, is_input: true },
                Port { name: RESET.into(), bits: 1, is_input: true },
                Port { name: INTERRUPT.into(), bits: 1, is_input: false },
            ],
            core: flat.top.clone(),
            parameters: flat.parameters.clone(),
            connections: core_ports.iter().map(Connection::unused).collect(),
        };
        top.connect_single_ports(wiring);
        top.add_interface("s_axi".into(), &wiring.control, core_ports, false);
        for (index, bus) in wiring.masters.iter().enumerate() {
            let is_only_master = wiring.masters.len() == 1;
            let name = if is_only_master { "m_axi".into() } else { format!("m{index}_axi") };
            top.add_interface(name, bus, core_ports, true);
        }
        top
    }

    /// Connects the core's clocks, resets, interrupt and tied inputs.
    fn connect_single_ports(&mut self, wiring: &Wiring) {
        for &port in &wiring.clocks {
            self.connections[port].net = Net::Port { name: CLOCK.into() };
        }
        if let Some(port) = wiring.interrupt {
            self.connections[port].net = Net::Port { name: INTERRUPT.into() };
        }
        for &(port, is_active_high) in &wiring.resets {
            let name = RESET.into();
            self.connections[port].net =
                if is_active_high { Net::InvertedPort { name } } else { Net::Port { name } };
        }
        for &(port, value) in &wiring.ties {
            self.connections[port].net = Net::Constant { value };
        }
    }

    /// Gives the top module a port for each signal of the core's `bus`, and connects the two.
    fn add_interface(&mut self, name: String, bus: &Bus, core_ports: &[Port], is_master: bool) {
        let mut signals = BTreeMap::new();
        for (signal, &port) in &bus.signals {
            let Port { bits, is_input, .. } = core_ports[port];
            let port_name = format!("{name}_{signal}");
            self.connections[port].net = Net::Port { name: port_name.clone() };
            self.ports.push(Port { name: port_name, bits, is_input });
            signals.insert(signal.clone(), bits);
        }
        self.interfaces.push(Interface { name, is_master, signals });
    }

    /// Returns the module's source.
    pub fn verilog(&self) -> String {
        minijinja::render!(include_str!("top.v.j2"), top => self)
    }
}
