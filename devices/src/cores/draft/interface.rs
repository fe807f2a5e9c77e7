//! Chooses between a table of registers and steps, by the ports of the top module.

use super::exported::{Exported, Register};
use super::location::Location;
use super::part::{Part, listed};
use super::selection::Selection;
use super::{elaborate, functions, hierarchy, reset, steps};
use crate::cores::BuildError;
use crate::cores::port::Port;
use crate::cores::sources::{Source, listed_ports};
use crate::cores::wiring::{
    has_master, is_interrupt, is_port_of_a_pe, plain_pins, recognise_channels,
};

/// How the ports begin that Vitis adds for its own profiling and debugging.
const VITIS_DEBUG_PREFIXES: [&str; 3] = ["ap_local_", "stall_", "event_"];

/// All of a draft that says how the core is called.
pub(super) struct Interface {
    /// The lines with keys for the whole core.
    pub keys: Vec<String>,
    pub function: Part,
}

/// Drafts a table of registers if that can describe the core, and otherwise channels and steps. The
/// core goes by `names`, of which the first is its own.
pub(super) fn draft(
    names: &[&str],
    selection: &mut Selection,
    exported: &Exported,
    location: &Location,
) -> Result<Interface, BuildError> {
    let top = selection.top_source();
    let has_axi_port = top.is_some_and(hierarchy::has_axi_port);
    let seems_pe = |source: &&Source| {
        has_axi_port && !hierarchy::has_streams(source) && fits_a_table(exported)
    };
    // The text of a PE tells enough, so that it can be drafted even where it cannot be elaborated.
    let mut from_text = None;
    if let Some(source) = top.filter(seems_pe) {
        let mut pins: Vec<_> =
            listed_ports(&source.text, &selection.top).into_iter().map(|port| port.name).collect();
        pins.retain(|pin| !is_port_of_a_pe(pin) && !is_for_debugging(pin));
        let interface = with_registers(names, exported, hierarchy::has_masters(source), &pins);
        if pins.is_empty() && !source.is_vhdl {
            return Ok(interface);
        }
        from_text = Some(interface);
    }

    let ports = match elaborate::ports(selection, location) {
        Ok(ports) => ports,
        Err(error) => return from_text.ok_or(error),
    };
    let mut interface = from_ports(names, &ports, exported, has_axi_port);
    interface.keys.extend(reset::line(&ports, &selection.sources));
    Ok(interface)
}

/// Drafts the interface of a top module with `ports`. Its text `has_axi_port`, or has not.
fn from_ports(
    names: &[&str],
    ports: &[Port],
    exported: &Exported,
    has_axi_port: bool,
) -> Interface {
    let channels = recognise_channels(ports);
    let mut pins: Vec<_> =
        plain_pins(ports, &channels).iter().map(|pin| pin.name.clone()).collect();
    let has_interrupt = pins.iter().any(|pin| is_interrupt(pin));
    pins.retain(|pin| !is_interrupt(pin) && !is_for_debugging(pin));

    let has_only_a_slave = matches!(&channels[..], [only] if only.is_axi_lite());
    // In a kernel that Vitis has made, every pin is an argument.
    let has_arguments_on_pins = !exported.slaves.is_empty() && !pins.is_empty();
    let is_pe = has_only_a_slave && (has_axi_port || has_interrupt) && !has_arguments_on_pins;
    if is_pe && fits_a_table(exported) {
        return with_registers(names, exported, has_master(ports), &pins);
    }
    Interface { keys: Vec::new(), function: steps::draft(names, ports, &channels, exported) }
}

/// Drafts the table of a PE, whose further `pins` the user is told of.
fn with_registers(
    names: &[&str],
    exported: &Exported,
    has_masters: bool,
    pins: &[String],
) -> Interface {
    let mut function = functions::draft(names, exported, has_masters);
    if !pins.is_empty() {
        let pins = listed(pins);
        function.warn(format!(
            "see to the ports that no register holds, of which an input stays 0 unless `ports.tie` \
             sets it: {pins}"
        ));
    }
    Interface { keys: control_lines(exported), function }
}

/// Tells whether a table of registers can describe all that Vitis's comments list.
fn fits_a_table(exported: &Exported) -> bool {
    let mut registers = exported.slaves.iter().flat_map(|slave| &slave.registers);
    exported.slaves.len() <= 1 && registers.all(Register::fits_a_table)
}

fn is_for_debugging(port: &str) -> bool {
    VITIS_DEBUG_PREFIXES.iter().any(|prefix| port.starts_with(prefix))
}

/// Writes the keys `protocol` and `return`, as far as a tool has told them.
fn control_lines(exported: &Exported) -> Vec<String> {
    let mut lines = Vec::new();
    if exported.continues {
        lines.push("protocol = \"ap_ctrl_chain\"".into());
    }
    if let Some(register) = exported.registers.iter().find(|register| register.is_return_value()) {
        lines.push(format!("return = {:#x}", register.offset));
    } else if !exported.registers.is_empty() {
        lines.push("return = false".into());
    }
    lines
}
