//! Finds the channels among a top module's ports by their names alone, for a draft of its manifest.

use std::collections::BTreeSet;

use pqcha_runtime::spec::ByteOrder;

use super::channels::{ChannelWiring, wire_channel};
use super::names::{AxiName, is_clock, is_interrupt, is_reset};
use super::spelling::{Fit, fit, prefix_of};
use crate::cores::manifest::steps::ChannelSpec;
use crate::cores::port::Port;
use crate::ports::{Direction, KINDS, Kind, Options, Wire};

pub(crate) struct FoundChannel {
    /// No other channel has this name.
    pub name: String,
    pub kind: &'static Kind,
    pub prefix: String,
    pub wiring: ChannelWiring,
}

impl FoundChannel {
    /// Lists the indices of its ports.
    pub fn ports(&self) -> impl Iterator<Item = usize> {
        self.wiring.wires.values().map(|wire| wire.pin.port())
    }

    pub fn is_axi_lite(&self) -> bool {
        self.kind.name == "axi-lite"
    }

    /// Lists the directions in which a step can move words through it.
    pub fn directions(&self) -> Vec<Direction> {
        let all = [Direction::Write, Direction::Read].into_iter();
        all.filter(|&direction| self.wiring.carries(self.kind, direction)).collect()
    }
}

/// Lists the ports that are no clock or reset, and part of no AXI master and of none of `channels`.
pub(crate) fn plain_pins<'a>(ports: &'a [Port], channels: &[FoundChannel]) -> Vec<&'a Port> {
    let mut taken = ports_of_masters(ports);
    taken.extend(channels.iter().flat_map(FoundChannel::ports));
    let bus_of = |port: &Port| AxiName::parse(&port.name).map(|name| name.bus);
    // A slave may have signals that its channel has no use for, such as AWPROT.
    let slaves = channels.iter().filter(|channel| channel.is_axi_lite());
    let buses: BTreeSet<_> =
        slaves.flat_map(FoundChannel::ports).filter_map(|index| bus_of(&ports[index])).collect();
    let is_plain = |port: &&Port| {
        let is_timing = port.seems_clock() || port.seems_active_high_reset().is_some();
        !is_timing && !bus_of(port).is_some_and(|bus| buses.contains(&bus))
    };
    let free = (0..ports.len()).filter(|index| !taken.contains(index));
    free.map(|index| &ports[index]).filter(is_plain).collect()
}

/// Tells whether one of `ports` belongs to an AXI master.
pub(crate) fn has_master(ports: &[Port]) -> bool {
    !ports_of_masters(ports).is_empty()
}

/// Tells whether a port called `name` is one that a TaPaSCo PE has: a clock, a reset, an interrupt or
/// a signal of AXI.
pub(crate) fn is_port_of_a_pe(name: &str) -> bool {
    is_clock(name) || is_reset(name) || is_interrupt(name) || AxiName::parse(name).is_some()
}

/// Finds the channels among `ports`. Kinds that need more signals are tried first, since a part of a
/// bus also looks like a stream.
pub(crate) fn recognise_channels(ports: &[Port]) -> Vec<FoundChannel> {
    let mut kinds: Vec<&'static Kind> = KINDS.iter().collect();
    kinds.sort_by_key(|kind| {
        std::cmp::Reverse(kind.signals.iter().filter(|signal| signal.is_required).count())
    });
    let mut taken = ports_of_masters(ports);
    let mut found: Vec<FoundChannel> = Vec::new();
    for kind in kinds {
        let required = kind.signals.iter().filter(|signal| signal.is_required);
        for prefix in
            required.flat_map(|signal| ports.iter().filter_map(|port| prefix_of(port, signal)))
        {
            let spec = ChannelSpec {
                name: String::new(),
                kind,
                pins: Vec::new(),
                prefix: Some(prefix.into()),
                word_bits: None,
                order: ByteOrder::Little,
                stalls: true,
                options: Options::new(),
                span: 0..0,
            };
            let Ok(wiring) = wire_channel(&spec, ports) else { continue };
            if is_value_with_valid(&spec, prefix, &wiring, ports) {
                continue;
            }
            let mut name = prefix.trim_end_matches(['_', '.']).to_owned();
            if name.is_empty() || found.iter().any(|earlier| earlier.name == name) {
                name = format!("{prefix}{}", kind.name.replace('-', "_"));
            }
            let channel = FoundChannel { name, kind, prefix: prefix.into(), wiring };
            if channel.ports().all(|port| !taken.contains(&port)) {
                taken.extend(channel.ports());
                found.push(channel);
            }
        }
    }
    found
}

/// Tells whether `wiring` is no stream, but a value beside a pin such as `result_valid`.
fn is_value_with_valid(
    spec: &ChannelSpec,
    prefix: &str,
    wiring: &ChannelWiring,
    ports: &[Port],
) -> bool {
    let data = &spec.kind.signals[0];
    let is_bare =
        |wire: &Wire| fit(&ports[wire.pin.port()], spec.kind, prefix, data) == Some(Fit::Bare);
    wiring.wires.get(data.name()).is_some_and(is_bare) && !wiring.wires.contains_key("ready")
}

fn ports_of_masters(ports: &[Port]) -> BTreeSet<usize> {
    let names: Vec<_> = ports.iter().map(|port| AxiName::parse(&port.name)).collect();
    let mut masters = BTreeSet::new();
    for (port, name) in ports.iter().zip(&names) {
        if let Some(AxiName { bus, signal }) = name
            && !port.is_input
            && ["arvalid", "awvalid"].contains(&signal.as_str())
        {
            masters.insert(bus);
        }
    }
    (0..ports.len())
        .filter(|&index| names[index].as_ref().is_some_and(|name| masters.contains(&name.bus)))
        .collect()
}
