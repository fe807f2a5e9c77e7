//! A plain Verilog module around a core, with the port names that Vivado expects.

use std::collections::BTreeMap;

use super::flat::Flat;
use crate::cores::manifest::is_identifier;
use crate::cores::wiring::{Bus, Port, Wiring};

pub(super) const CLOCK: &str = "clk";
pub(super) const RESET: &str = "rst_n";
pub(super) const INTERRUPT: &str = "irq";

/// One AXI interface. Its ports are called `<name>_<signal>`.
pub(super) struct Interface {
    pub name: String,
    pub is_master: bool,
    /// The bits of each signal.
    pub signals: BTreeMap<String, u32>,
}

pub(super) struct Top {
    pub module: String,
    pub interfaces: Vec<Interface>,
    pub ports: Vec<Port>,
    /// The core's module and parameters.
    core: String,
    /// Each of the core's ports, and what it is connected to.
    connections: Vec<(String, String)>,
}

/// `name` as Verilog has to spell it. The space ends an escaped name.
fn escaped(name: &str) -> String {
    if is_identifier(name) { name.into() } else { format!("\\{name} ") }
}

impl Top {
    pub fn new(module: &str, flat: &Flat, inner: &[Port], wiring: &Wiring) -> Self {
        let pin = |name: &str, is_input| Port { name: name.into(), bits: 1, is_input };
        let mut ports = vec![pin(CLOCK, true), pin(RESET, true), pin(INTERRUPT, false)];
        // An input that nothing drives is 0, as in the simulation.
        let idle =
            |port: &Port| if port.is_input { format!("{}'d0", port.bits) } else { String::new() };
        let mut wires: Vec<_> = inner.iter().map(idle).collect();
        wiring.clocks.iter().for_each(|&port| wires[port] = CLOCK.into());
        wiring.interrupt.iter().for_each(|&port| wires[port] = INTERRUPT.into());
        for &(port, is_high) in &wiring.resets {
            wires[port] = format!("{}{RESET}", if is_high { "!" } else { "" });
        }
        for &(port, value) in &wiring.ties {
            wires[port] = format!("{}'d{value}", inner[port].bits);
        }

        let mut interface = |name: String, bus: &Bus, is_master| {
            for (signal, &port) in &bus.signals {
                wires[port] = format!("{name}_{signal}");
                ports.push(Port { name: wires[port].clone(), ..inner[port] });
            }
            let signals =
                bus.signals.iter().map(|(signal, &port)| (signal.clone(), inner[port].bits));
            Interface { name, is_master, signals: signals.collect() }
        };
        let mut interfaces = vec![interface("s_axi".into(), &wiring.control, false)];
        for (index, bus) in wiring.masters.iter().enumerate() {
            let number = if wiring.masters.len() > 1 { index.to_string() } else { String::new() };
            interfaces.push(interface(format!("m{number}_axi"), bus, true));
        }

        let parameters: Vec<_> =
            flat.parameters.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        let parameters = (!parameters.is_empty()).then(|| format!(" #({})", parameters.join(", ")));
        Self {
            module: module.into(),
            interfaces,
            ports,
            core: format!("{}{}", escaped(&flat.top), parameters.unwrap_or_default()),
            connections: inner.iter().map(|port| escaped(&port.name)).zip(wires).collect(),
        }
    }

    pub fn verilog(&self) -> String {
        let port = |Port { name, bits, is_input }: &Port| {
            let range = if *bits > 1 { format!("[{}:0] ", bits - 1) } else { String::new() };
            format!("    {} wire {range}{name}", if *is_input { "input" } else { "output" })
        };
        let connection = |(port, wire): &(String, String)| format!("      .{port}({wire})");
        format!(
            "// Written by pqcha: the core with its parameters set, for Vivado's IP integrator.\n\
             module {} (\n{}\n);\n  {} core (\n{}\n  );\nendmodule\n",
            self.module,
            self.ports.iter().map(port).collect::<Vec<_>>().join(",\n"),
            self.core,
            self.connections.iter().map(connection).collect::<Vec<_>>().join(",\n"),
        )
    }
}
