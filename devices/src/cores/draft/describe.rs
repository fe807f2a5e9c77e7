//! Writes the text of a manifest for a core.
//!
//! A draft has comments for the person who completes it, so it is written line by line.

use serde_json::json;

use super::carried::CarriedManifest;
use super::exported::{Exported, Register};
use super::location::Location;
use super::part::{Part, listed};
use super::selection::Selection;
use super::{Draft, elaborate, functions, hierarchy, reset, steps};
use crate::cores::BuildError;
use crate::cores::manifest::SCHEMA;
use crate::cores::sources::listed_ports;
use crate::cores::wiring::{
    has_master, is_interrupt, is_port_of_a_pe, plain_pins, recognise_channels,
};

/// How the ports begin that Vitis adds for its own profiling and debugging.
const VITIS_DEBUG_PREFIXES: [&str; 3] = ["ap_local_", "stall_", "event_"];

/// Returns the text of a manifest for the core at `location`, and what the user is told about it.
/// The top module is guessed unless `given_top` names it.
pub(super) fn describe(
    location: &Location,
    given_top: Option<&str>,
) -> Result<(String, Draft), BuildError> {
    if given_top.is_none()
        && location.file_list.is_none()
        && let Some(CarriedManifest { text, top }) = CarriedManifest::find(location)?
    {
        return Ok((text, Draft { top, unpacked: None, to_do: Vec::new() }));
    }
    let mut exported = Exported::read(location.on_disk)?;
    let mut selection = Selection::find(location, given_top, exported.top.as_deref())?;
    let top = selection.top.clone();
    exported.add_comments(&selection.sources);
    exported.add_report(location.on_disk, &top)?;

    let name = core_name(&exported, &top);
    let (keys, mut function) = interface(&[name, &top], &mut selection, &exported, location)?;
    warn_of_lost_arguments(&exported, &mut function);
    for beside in &selection.beside {
        let module = &beside.module;
        function.to_do.push(format!(
            "see that the parameters of `{module}`, which is put beside the top, suit the top's"
        ));
    }

    let mut lines = vec![
        format!("schema = {SCHEMA}"),
        format!("name = {}", json!(name)),
        format!("top = {}", json!(top)),
        "# id = 1    # for the tapasco device: as given to `tapasco import`".into(),
    ];
    lines.extend(selection.lines(&|path| location.in_manifest(path)));
    lines.extend(keys);
    let text = format!("{}\n\n{}", lines.join("\n"), function.text());
    Ok((text, Draft { top, unpacked: None, to_do: function.to_do }))
}

/// Drafts a table of registers if that can describe the core, and otherwise channels and steps. Returns
/// the keys that they need for the whole core too. The core goes by `names`.
fn interface(
    names: &[&str],
    selection: &mut Selection,
    exported: &Exported,
    location: &Location,
) -> Result<(Vec<String>, Part), BuildError> {
    let with_registers =
        |has_masters| (control_lines(exported), functions::draft(names, exported, has_masters));
    let mut registers = exported.slaves.iter().flat_map(|slave| &slave.registers);
    let fits_a_table = exported.slaves.len() <= 1 && registers.all(Register::fits_a_table);
    let top_source = selection.top_source();
    let has_axi_port = top_source.is_some_and(hierarchy::has_axi_port);
    // The text of a plain PE tells enough, so that it can be drafted where Verilator is missing.
    let plain_pe = top_source.filter(|source| {
        let mut ports = listed_ports(&source.text, &selection.top).into_iter();
        let is_usual = |name: &str| is_port_of_a_pe(name) || is_for_debugging(name);
        has_axi_port
            && !source.is_vhdl
            && !hierarchy::has_streams(source)
            && ports.all(|port| is_usual(&port.name))
    });
    if fits_a_table && let Some(source) = plain_pe {
        return Ok(with_registers(hierarchy::has_masters(source)));
    }

    let ports = elaborate::ports(selection, location)?;
    let channels = recognise_channels(&ports);
    let mut pins: Vec<_> =
        plain_pins(&ports, &channels).iter().map(|pin| pin.name.clone()).collect();
    let has_interrupt = pins.iter().any(|pin| is_interrupt(pin));
    pins.retain(|pin| !is_interrupt(pin) && !is_for_debugging(pin));
    let has_only_a_slave = matches!(&channels[..], [only] if only.is_axi_lite());
    // In a kernel that Vitis has made, every pin is an argument.
    let has_arguments_on_pins = !exported.slaves.is_empty() && !pins.is_empty();
    let is_pe = has_only_a_slave && (has_axi_port || has_interrupt) && !has_arguments_on_pins;
    let (mut keys, mut part) = if fits_a_table && is_pe {
        with_registers(has_master(&ports))
    } else {
        (Vec::new(), steps::draft(names, &ports, &channels, exported))
    };
    if fits_a_table && is_pe && !pins.is_empty() {
        part.warn(format!("see to the ports that no register holds: {}; an input stays 0 unless `ports.tie` sets it", listed(&pins)));
    }
    keys.extend(reset::line(&ports, &selection.sources));
    Ok((keys, part))
}

fn is_for_debugging(port: &str) -> bool {
    VITIS_DEBUG_PREFIXES.iter().any(|prefix| port.starts_with(prefix))
}

/// Names each argument that a tool lists, and that `function` does not have.
fn warn_of_lost_arguments(exported: &Exported, function: &mut Part) {
    let lost = exported
        .declared
        .iter()
        .filter(|declared| !function.arguments.iter().any(|name| declared.is_part(name)));
    let lost = listed(lost.map(|declared| &declared.name));
    if !lost.is_empty() {
        function.warn(format!(
            "add the arguments of the C function for which no register or port was found: {lost}"
        ));
    }
}

/// Returns the name that a tool has given the core, if a manifest can have it, or else `top`.
fn core_name<'a>(exported: &'a Exported, top: &'a str) -> &'a str {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    match &exported.name {
        Some(name) if name.chars().all(is_allowed) => name,
        _ => top,
    }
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
