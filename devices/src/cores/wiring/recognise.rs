//! Finds the channels among a top module's ports by their names alone, for a draft of its manifest.

use std::collections::BTreeSet;

use pqcha_runtime::spec::ByteOrder;

use super::channels::{ChannelWiring, wire_channel, without_direction};
use super::names::AxiName;
use crate::cores::manifest::steps::ChannelSpec;
use crate::cores::port::Port;
use crate::ports::{Direction, KINDS, Kind, Options};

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

    /// Lists the directions in which a step can move words through it.
    pub fn directions(&self) -> Vec<Direction> {
        let all = [Direction::Write, Direction::Read].into_iter();
        all.filter(|&direction| self.wiring.carries(self.kind, direction)).collect()
    }
}

/// Tells whether `port` is a clock, a reset or a signal of an AXI bus.
pub(crate) fn is_of_no_argument(port: &Port) -> bool {
    let is_timing = port.seems_clock() || port.seems_active_high_reset().is_some();
    is_timing || AxiName::parse(&port.name).is_some()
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
        for prefix in ports.iter().filter_map(|port| prefix_of(port, kind)) {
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

/// Returns what stands before the name of the first signal of `kind`, if `port` ends in that.
fn prefix_of<'a>(port: &'a Port, kind: &Kind) -> Option<&'a str> {
    let name = without_direction(&port.name);
    let lower_case = name.to_ascii_lowercase();
    let lengths = kind.signals[0]
        .names
        .iter()
        .filter_map(|ending| lower_case.strip_suffix(ending))
        .map(str::len);
    name.get(..lengths.min()?)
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
