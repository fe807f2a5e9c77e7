//! The net at each port of the core, and what drives each input.

use std::collections::BTreeSet;
use std::ops::Range;

use pqcha_system::FileError;
use serde::Serialize;

use super::subject::Subject;
use crate::cores::words::underscored;
use crate::ports::Wire;

/// The net at one port of the core.
#[derive(Serialize)]
pub(super) struct Net {
    /// The port's name, as Verilog has to spell it.
    port: String,
    name: String,
    bits: u32,
    is_input: bool,
    /// Whether it is a port of the adapter too, as the signals of the core's masters are.
    is_passed_on: bool,
    /// Whether steps set it. It then has a register, whose name ends in `_q`.
    is_set: bool,
    /// The bits of that register that are high after a reset.
    high_bits: BTreeSet<u32>,
    /// Each range of an input's bits that no channel drives, and its value.
    assignments: Vec<(String, String)>,
}

/// The nets of all ports, in the order of the ports.
#[derive(Serialize)]
pub(super) struct Nets(Vec<Net>);

impl Nets {
    /// Fails if an input would have two drivers.
    pub fn new(subject: &Subject<'_>) -> Result<Self, FileError> {
        let mut nets = Self::named(subject);
        let mut driven = nets.take_channels(subject)?;
        for used in subject.manifest.script.iter().flat_map(|script| &script.pins) {
            let wire = subject.pins[&used.pin];
            if used.is_driven && bits_of(wire).any(|bit| driven.contains(&(wire.pin.port(), bit))) {
                let cause = format!(
                    "in an adapter, no step can set `{}`, which belongs to a channel",
                    used.pin
                );
                return Err(subject.error(&used.span, cause));
            }
            let net = &mut nets.0[wire.pin.port()];
            net.is_set |= used.is_driven;
            if net.is_input && wire.is_inverted {
                net.high_bits.insert(wire.lowest_bit);
            }
        }
        for &(port, value) in &subject.wiring.ties {
            let high_bits =
                (0..u64::BITS.min(subject.ports[port].bits)).filter(|bit| value >> bit & 1 == 1);
            nets.0[port].high_bits.extend(high_bits);
        }
        nets.pass_on_masters(subject, &mut driven);
        for (port, net) in nets.0.iter_mut().enumerate().filter(|(_, net)| net.is_input) {
            let free = (0..net.bits).filter(|&bit| !driven.contains(&(port, bit)));
            for range in runs(free) {
                let value = if net.is_set {
                    select(&format!("{}_q", net.name), net.bits, &range)
                } else {
                    fixed_value(subject, port, &range)
                };
                net.assignments.push((select(&net.name, net.bits, &range), value));
            }
        }
        Ok(nets)
    }

    /// Names the bits of `wire`, whatever their polarity.
    pub fn bits(&self, wire: Wire) -> String {
        let net = &self.0[wire.pin.port()];
        select(&net.name, net.bits, &bits_of(wire))
    }

    /// Names the bits of `wire` as a step sees them. For an input, they are the register's next value.
    pub fn in_step(&self, wire: Wire) -> String {
        let net = &self.0[wire.pin.port()];
        let suffix = if net.is_set { "_d" } else { "" };
        select(&format!("{}{suffix}", net.name), net.bits, &bits_of(wire))
    }

    /// Gives each port a net with a plain name of its own.
    fn named(subject: &Subject<'_>) -> Self {
        let mut nets = Vec::new();
        for (index, port) in subject.ports.iter().enumerate() {
            let plain = underscored(&port.name);
            nets.push(Net {
                port: escaped(&port.name),
                name: format!("pin{index}_{plain}"),
                bits: port.bits,
                is_input: port.is_input,
                is_passed_on: false,
                is_set: false,
                high_bits: BTreeSet::new(),
                assignments: Vec::new(),
            });
        }
        Self(nets)
    }

    /// Returns the port and the bit of every input that a channel drives.
    fn take_channels(&self, subject: &Subject<'_>) -> Result<BTreeSet<(usize, u32)>, FileError> {
        let mut driven = BTreeSet::new();
        for (spec, wiring) in &subject.channels {
            for wire in wiring.wires.values().filter(|wire| self.0[wire.pin.port()].is_input) {
                let port = wire.pin.port();
                if !bits_of(*wire).all(|bit| driven.insert((port, bit))) {
                    let name = &subject.ports[port].name;
                    let cause = format!(
                        "in an adapter, two signals of channels cannot share the input `{name}`"
                    );
                    return Err(subject.error(&spec.span, cause));
                }
            }
        }
        Ok(driven)
    }

    fn pass_on_masters(&mut self, subject: &Subject<'_>, driven: &mut BTreeSet<(usize, u32)>) {
        for (index, master) in subject.wiring.masters.iter().enumerate() {
            for (signal, &port) in &master.signals {
                let net = &mut self.0[port];
                net.name = format!("m{index}_axi_{signal}");
                net.is_passed_on = true;
                driven.extend((0..net.bits).map(|bit| (port, bit)));
            }
        }
    }
}

/// Spells a name from the user's Verilog, which may be a keyword of SystemVerilog. An escaped name is
/// the same as the plain one, and a space ends it.
pub(super) fn escaped(name: &str) -> String {
    format!("\\{name} ")
}

/// Returns what drives the bits `range` of an input that no step sets.
fn fixed_value(subject: &Subject<'_>, port: usize, range: &Range<u32>) -> String {
    let wiring = subject.wiring;
    if wiring.clocks.contains(&port) {
        return "clk".into();
    }
    if let Some(&(_, is_active_high)) = wiring.resets.iter().find(|(reset, _)| *reset == port) {
        return if is_active_high { "resets_core_q" } else { "!resets_core_q" }.into();
    }
    match wiring.ties.iter().find(|(tied, _)| *tied == port) {
        Some((_, value)) => format!("{}'(64'd{value} >> {})", range.len(), range.start),
        None => "'0".into(),
    }
}

fn bits_of(wire: Wire) -> Range<u32> {
    wire.lowest_bit..wire.lowest_bit + wire.bits
}

/// Names `range` of the signal `name`, which has `bits` bits.
fn select(name: &str, bits: u32, range: &Range<u32>) -> String {
    if *range == (0..bits) {
        name.into()
    } else {
        format!("{name}[{}:{}]", range.end - 1, range.start)
    }
}

/// Joins rising numbers into ranges without gaps.
fn runs(numbers: impl Iterator<Item = u32>) -> Vec<Range<u32>> {
    let mut runs: Vec<Range<u32>> = Vec::new();
    for number in numbers {
        match runs.last_mut() {
            Some(run) if run.end == number => run.end += 1,
            _ => runs.push(number..number + 1),
        }
    }
    runs
}
