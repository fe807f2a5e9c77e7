//! Writes the probe and the wrapper.

use serde::Serialize;

use super::plan::{Instance, Plan, label};
use super::signals::{Signal, Signals};
use crate::cores::fixed_parameters;
use crate::cores::manifest::{Level, Manifest, is_identifier};
use crate::cores::port::Port;

/// The name of the probe's module.
pub(super) const PROBE: &str = "pqcha_probe";

/// The clock and the reset that a manifest names, in place of those that are known by their names.
#[derive(Serialize)]
pub(super) struct NamedPins<'a> {
    clock: Option<&'a str>,
    reset: Option<&'a str>,
    is_reset_active_high: Option<bool>,
}

impl<'a> NamedPins<'a> {
    pub fn of(manifest: &'a Manifest) -> Self {
        let keys = manifest.ports();
        Self {
            clock: keys.clock.as_ref().map(|name| name.get_ref().as_str()),
            reset: keys.reset.as_ref().map(|name| name.get_ref().as_str()),
            is_reset_active_high: keys
                .reset_active
                .as_ref()
                .map(|level| matches!(level, Level::High)),
        }
    }
}

/// Names the wrapper of the module `top`.
pub(super) fn wrapper_name(top: &str) -> String {
    format!("{top}_wrapped")
}

/// Writes a module that has the instances of `plan`, and connects only their interfaces.
pub(super) fn probe(plan: &Plan) -> String {
    let instances = plan.interfaces.iter().chain(plan.modules());
    let body: String = instances.map(|instance| instantiation(instance, Vec::new())).collect();
    format!("module {PROBE};\n{body}endmodule\n")
}

/// Writes the wrapper. The error names a port that cannot be made plain.
pub(super) fn wrapper(
    manifest: &Manifest,
    plan: &Plan,
    signals: &Signals,
) -> Result<String, String> {
    let mut wrapper = Wrapper { named: NamedPins::of(manifest), ports: Vec::new() };
    let mut connections = Vec::new();
    for signal in signals.ports(&plan.top.name, "")? {
        connections.push((signal.name.clone(), wrapper.expose(signal)));
    }
    let top = instantiation(&plan.top, connections);

    let mut body = String::new();
    for interface in &plan.interfaces {
        body += &wrapper.attach(interface, signals)?;
        body += &wrapper.expose_interface(&interface.name, plan, signals)?;
    }
    body += &top;
    for module in &plan.beside {
        body += &wrapper.attach(module, signals)?;
    }

    let name = wrapper_name(&plan.top.module);
    let parameters = fixed_parameters::declaration(&plan.top.parameters);
    let guard = fixed_parameters::guard(&name, &plan.top.parameters);
    let ports: Vec<_> = wrapper.ports.iter().map(declaration).collect();
    Ok(format!(
        "// Written by pqcha: {} with plain ports.\n\
         module {name}{parameters} (\n{}\n);\n{body}{guard}endmodule\n",
        plan.top.module,
        ports.join(",\n")
    ))
}

/// The ports of a wrapper that is being written.
struct Wrapper<'a> {
    named: NamedPins<'a>,
    ports: Vec<Port>,
}

impl Wrapper<'_> {
    /// Makes a port of each field of `signal`, and gives the expression that joins them.
    fn expose(&mut self, signal: Signal) -> String {
        let names: Vec<_> = signal.fields.iter().map(|field| escaped(&field.name)).collect();
        self.ports.extend(signal.fields);
        match (&names[..], signal.enum_type) {
            ([name], Some(enum_type)) if signal.is_input => format!("{enum_type}'({name})"),
            ([name], _) => name.clone(),
            _ => format!("{{{}}}", names.join(", ")),
        }
    }

    /// Instantiates an interface, or a module beside the top. It gets the top's clock and reset, and
    /// its other ports become the wrapper's.
    fn attach(&mut self, instance: &Instance, signals: &Signals) -> Result<String, String> {
        let mut connections = Vec::new();
        for signal in signals.ports(&instance.name, &format!("{}.", instance.name))? {
            let name = signal.name.clone();
            let net = self.clock_or_reset_for(&signal).unwrap_or_else(|| self.expose(signal));
            connections.push((name, net));
        }
        Ok(instantiation(instance, connections))
    }

    /// Makes ports of the signals of the interface `name`, unless it joins two modules.
    fn expose_interface(
        &mut self,
        name: &str,
        plan: &Plan,
        signals: &Signals,
    ) -> Result<String, String> {
        let [port] = plan.ports_on(name)[..] else { return Ok(String::new()) };
        let Some(modport) = &port.modport else {
            return Err(format!(
                "the interface port `{name}` has no modport, so its inputs cannot be told from \
                 its outputs"
            ));
        };
        let mut assignments = String::new();
        for signal in signals.modport(name, modport)? {
            let inner = format!("{}.{}", label(name), escaped(&signal.name));
            let is_input = signal.is_input;
            let outer = self.expose(signal);
            let (left, right) = if is_input { (inner, outer) } else { (outer, inner) };
            assignments += &format!("  assign {left} = {right};\n");
        }
        Ok(assignments)
    }

    /// Gives the wrapper's clock or reset, if `signal` is such an input and the wrapper has one.
    fn clock_or_reset_for(&self, signal: &Signal) -> Option<String> {
        let [field] = &signal.fields[..] else { return None };
        let pin = Port { name: signal.name.clone(), ..field.clone() };
        if pin.seems_clock() || self.named.clock == Some(&pin.name) {
            return Some(escaped(&self.find(self.named.clock, Port::seems_clock)?.name));
        }
        let reset = self.find(self.named.reset, |port| port.seems_active_high_reset().is_some())?;
        if pin.name == reset.name {
            return Some(escaped(&reset.name));
        }
        let is_active_high = self.named.is_reset_active_high.or(reset.seems_active_high_reset())?;
        let inversion = if pin.seems_active_high_reset()? == is_active_high { "" } else { "!" };
        Some(format!("{inversion}{}", escaped(&reset.name)))
    }

    /// Finds the port called `name`, or without a name, the first that `seems_right`.
    fn find(&self, name: Option<&str>, seems_right: fn(&Port) -> bool) -> Option<&Port> {
        self.ports.iter().find(|port| name.map_or(seems_right(port), |name| port.name == name))
    }
}

/// Instantiates `instance` with its interfaces, and with the net of each port in `connections`.
fn instantiation(instance: &Instance, mut connections: Vec<(String, String)>) -> String {
    let named = |pairs: &[(String, String)]| -> Vec<String> {
        pairs.iter().map(|(name, value)| format!(".{}({value})", escaped(name))).collect()
    };
    let interfaces = instance.interface_ports.iter();
    connections.extend(interfaces.map(|port| (port.name.clone(), label(&port.name))));
    let parameters = match named(&instance.parameters).join(", ") {
        list if list.is_empty() => list,
        list => format!(" #({list})"),
    };
    let module = &instance.module;
    let name = label(&instance.name);
    format!("  {module}{parameters} {name} (\n    {}\n  );\n", named(&connections).join(",\n    "))
}

fn declaration(port: &Port) -> String {
    let direction = if port.is_input { "input" } else { "output" };
    let range = if port.bits > 1 { format!("[{}:0] ", port.bits - 1) } else { String::new() };
    format!("  {direction} wire {range}{}", escaped(&port.name))
}

/// Writes `name` as an identifier. A space ends an escaped one.
fn escaped(name: &str) -> String {
    if is_identifier(name) { name.into() } else { format!("\\{name} ") }
}
