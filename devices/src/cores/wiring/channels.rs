//! Finds the ports that a manifest's channels and steps name.

use std::collections::BTreeMap;
use std::ops::Range;

use pqcha_system::FileError;
use pqcha_system::settings::suggestion;

use super::spelling::{Fit, fit};
use crate::cores::manifest::Manifest;
use crate::cores::manifest::steps::{Action, ChannelSpec, PinName, PinUse, Script};
use crate::cores::port::Port;
use crate::ports::{Addressing, Direction, Kind, MAX_BUS_BYTES, Pin, Signal, Wire, Wires};

/// The width of a transfer on a bus, unless the manifest gives another.
const USUAL_BUS_WORD_BITS: u32 = 32;

/// What the name of an output that holds a stream up may contain.
const READY_WORDS: [&str; 4] = ["ready", "rdy", "ack", "full"];

/// The ports of one channel.
#[derive(Clone, Debug)]
pub(crate) struct ChannelWiring {
    pub wires: Wires,
    pub word_bits: u32,
    pub address_bits: u32,
}

impl ChannelWiring {
    /// Tells whether the core has the data signal of `kind` for a step's transfers in `direction`.
    pub fn carries(&self, kind: &Kind, direction: Direction) -> bool {
        let mut signals = kind.signals.iter().filter(|signal| signal.carries == Some(direction));
        signals.any(|signal| self.wires.contains_key(signal.name()))
    }
}

/// The ports of a core with steps. For any other core it is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScriptWiring {
    /// The channels, in the order of the script's.
    pub channels: Vec<ChannelWiring>,
    /// The pins that steps name.
    pub pins: BTreeMap<PinName, Wire>,
}

impl ScriptWiring {
    pub(super) fn find(ports: &[Port], manifest: &Manifest) -> Result<Self, FileError> {
        let mut wiring = Self::default();
        let Some(script) = &manifest.script else { return Ok(wiring) };
        let error = |span: &Range<usize>, cause| manifest.error(Some(span.clone()), cause);
        for channel in &script.channels {
            let found = wire_channel(channel, ports).map_err(|cause| {
                error(&channel.span, format!("in the channel `{}`, {cause}", channel.name))
            })?;
            wiring.channels.push(found);
        }
        for used in &script.pins {
            let wire = wire_of_step(used, ports).map_err(|cause| error(&used.span, cause))?;
            wiring.pins.insert(used.pin.clone(), wire);
        }
        wiring.check_directions(script).map_err(|(span, cause)| error(span, cause))?;
        Ok(wiring)
    }

    /// Lists the indices of the ports that belong to a channel.
    pub(super) fn channel_ports(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().flat_map(|channel| channel.wires.values()).map(|wire| wire.pin.port())
    }

    /// Names a stream of `script` that has no ready, and an unused output that may be meant as that.
    pub fn overlooked_ready<'a>(
        &self,
        script: &'a Script,
        ports: &'a [Port],
    ) -> Option<(&'a str, &'a str)> {
        let lacks_ready = |(spec, wiring): &(&ChannelSpec, &ChannelWiring)| {
            let has_one =
                spec.kind.signals.iter().any(|signal| signal.name() == "ready" && !signal.is_input);
            has_one && !wiring.wires.contains_key("ready")
        };
        let (stream, _) = script.channels.iter().zip(&self.channels).find(lacks_ready)?;
        let of_steps = self.pins.values().map(|wire| wire.pin.port());
        let used: Vec<_> = self.channel_ports().chain(of_steps).collect();
        let (_, port) = ports.iter().enumerate().find(|(index, port)| {
            let name = port.name.to_ascii_lowercase();
            let seems_ready = READY_WORDS.iter().any(|word| name.contains(word));
            seems_ready && !port.is_input && port.bits == 1 && !used.contains(index)
        })?;
        Some((&stream.name, &port.name))
    }

    /// Fails if a step moves words in a direction for which its channel has no data.
    fn check_directions<'a>(&self, script: &'a Script) -> Result<(), (&'a Range<usize>, String)> {
        for step in script.programs.iter().flat_map(|program| program.all_steps()) {
            let (index, direction, side) = match &step.action {
                Action::Put(write) => (write.channel, Direction::Write, "into"),
                Action::Get(read) | Action::Poll { read, .. } => {
                    (read.channel, Direction::Read, "out of")
                }
                _ => continue,
            };
            let channel = &script.channels[index];
            if !self.channels[index].carries(channel.kind, direction) {
                return Err((
                    &step.span,
                    format!("`{}` carries no data {side} the core", channel.name),
                ));
            }
        }
        Ok(())
    }
}

pub(super) fn wire_channel(channel: &ChannelSpec, ports: &[Port]) -> Result<ChannelWiring, String> {
    let mut wires = Wires::new();
    let mut data_bits = None;
    let mut address_bits = u64::BITS;
    for signal in channel.kind.signals {
        let Some(wire) = wire_of_signal(channel, signal, ports)? else { continue };
        if signal.carries.is_some() {
            data_bits = Some(wire.bits.min(data_bits.unwrap_or(u32::MAX)));
        }
        if signal.is_address {
            address_bits = address_bits.min(wire.bits);
        }
        wires.insert(signal.name().into(), wire);
    }
    let data_bits = data_bits.ok_or("no signal carries data")?;
    Ok(ChannelWiring { wires, word_bits: word_bits(channel, data_bits)?, address_bits })
}

fn word_bits(channel: &ChannelSpec, data_bits: u32) -> Result<u32, String> {
    let is_bus = channel.kind.addressing == Addressing::Bytes;
    let usual = if is_bus { data_bits.min(USUAL_BUS_WORD_BITS) } else { data_bits };
    let word_bits = channel.word_bits.unwrap_or(usual);
    let most_bits = if is_bus { u64::BITS } else { 8 * MAX_BUS_BYTES as u32 };
    let is_bus_width = |bits: u32| bits >= 8 && bits.is_power_of_two();
    if data_bits > most_bits {
        Err(format!("the data has {data_bits} bits, and may have at most {most_bits}"))
    } else if !(1..=data_bits).contains(&word_bits) {
        Err(format!("`word_bits` must be 1 to {data_bits}"))
    } else if is_bus && !(is_bus_width(data_bits) && is_bus_width(word_bits)) {
        Err("the data and the words must have 8, 16, 32 or 64 bits".into())
    } else {
        Ok(word_bits)
    }
}

/// Finds the pin that the manifest names for `signal`, or else a port with the channel's prefix.
fn wire_of_signal(
    channel: &ChannelSpec,
    signal: &Signal,
    ports: &[Port],
) -> Result<Option<Wire>, String> {
    if let Some((_, pin)) = channel.pins.iter().find(|(name, _)| *name == signal.name()) {
        if pin.is_inverted && (signal.carries.is_some() || signal.is_address) {
            return Err(format!("`{}` is no signal that can be active low", signal.name()));
        }
        return wire_of(pin, Some(signal.is_input), ports).map(Some);
    }
    let fit_of =
        |(index, port)| Some((fit(port, channel.kind, channel.prefix.as_ref()?, signal)?, index));
    match ports.iter().enumerate().filter_map(fit_of).min() {
        Some((fit, index)) => {
            let wire = Wire::whole(Pin::of_port(index), ports[index].bits);
            Ok(Some(Wire { is_inverted: fit == Fit::ActiveLow, ..wire }))
        }
        None if signal.is_required => Err(format!(
            "no {} is found for `{}`: name it in `pins`, or give the ports' `prefix`",
            if signal.is_input { "input" } else { "output" },
            signal.name()
        )),
        None => Ok(None),
    }
}

fn wire_of_step(used: &PinUse, ports: &[Port]) -> Result<Wire, String> {
    let wire = wire_of(&used.pin, used.is_driven.then_some(true), ports)?;
    if wire.is_inverted && wire.bits > 1 {
        return Err(format!(
            "in a step, only one bit can be active low, and `{}` has more",
            used.pin
        ));
    }
    if used.is_number && wire.bits > u64::BITS {
        return Err(format!(
            "`{}` has {} bits, which are too many for a number",
            used.pin, wire.bits
        ));
    }
    Ok(wire)
}

/// Finds `pin`, which must be an input or an output if `is_input` says so.
fn wire_of(pin: &PinName, is_input: Option<bool>, ports: &[Port]) -> Result<Wire, String> {
    let name = &pin.port;
    let Some(index) = ports.iter().position(|port| port.name == *name) else {
        let advice = suggestion(name, ports.iter().map(|port| port.name.as_str()));
        let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        return Err(format!(
            "the top module has no port `{name}`, and nothing else is called so{advice}"
        ));
    };
    let port = &ports[index];
    let (high, low) = pin.bits.unwrap_or((port.bits - 1, 0));
    if is_input.is_some_and(|is_input| is_input != port.is_input) {
        Err(format!(
            "`{name}` is an {} of the core",
            if port.is_input { "input" } else { "output" }
        ))
    } else if high >= port.bits {
        Err(format!("`{name}` has {} bits, and so no bit {high}", port.bits))
    } else {
        Ok(Wire {
            pin: Pin::of_port(index),
            lowest_bit: low,
            bits: high - low + 1,
            is_inverted: pin.is_inverted,
        })
    }
}
