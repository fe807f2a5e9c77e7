//! Logs all that a core's ports show apart from data, and finds where two such logs part.

use pqcha_runtime::Cycles;

use crate::cores::manifest::steps::{Program, Script};
use crate::cores::verilator::Built;
use crate::cores::wiring::Bus;
use crate::ports::{Pin, Pins, Wire};

/// The signals of an AXI bus that carry data.
const AXI_DATA: [&str; 2] = ["rdata", "wdata"];

/// The channels of an AXI bus. The name of each signal begins with one of these.
const AXI_CHANNELS: [&str; 5] = ["ar", "aw", "r", "w", "b"];

/// One signal that is logged.
struct LoggedSignal {
    /// The bus or channel that it belongs to. A lone pin has its own name here.
    port: String,
    wire: Wire,
    /// The signal means nothing while this one is low, and is then logged as 0.
    valid: Option<Wire>,
}

/// A signal has taken a new value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Change {
    /// The cycle, counted from power-up.
    cycle: u64,
    /// The signal's index in the log's list.
    signal: usize,
    value: u64,
}

pub(in crate::simulation) struct PortLogger {
    signals: Vec<LoggedSignal>,
    /// The name of the top module's port that holds each signal.
    pin_names: Vec<String>,
    values: Vec<u64>,
    changes: Vec<Change>,
}

impl PortLogger {
    pub(super) fn new(built: &Built, steps: Option<(&Script, &Program)>) -> Self {
        let mut signals = logged_signals(built, steps);
        // The testbench only reacts to the core. So of two changes in one cycle, an output is the cause,
        // and a handshake is the cause of what it makes valid.
        let port_of = |signal: &LoggedSignal| &built.ports[signal.wire.pin.port()];
        signals.sort_by_key(|signal| (port_of(signal).is_input, signal.valid.is_some()));
        Self {
            pin_names: signals.iter().map(|signal| port_of(signal).name.clone()).collect(),
            values: vec![0; signals.len()],
            signals,
            changes: Vec::new(),
        }
    }

    pub(super) fn sample(&mut self, pins: &Pins, now: u64) {
        for (index, (signal, last_value)) in self.signals.iter().zip(&mut self.values).enumerate() {
            let is_valid = signal.valid.is_none_or(|valid| valid.is_high(pins));
            let value = if is_valid { signal.wire.get(pins) } else { 0 };
            if value != *last_value {
                *last_value = value;
                self.changes.push(Change { cycle: now, signal: index, value });
            }
        }
    }

    pub(super) fn finish(self, start_cycle: u64, cycles: Cycles) -> PortLog {
        let ports = self.signals.into_iter().map(|signal| signal.port);
        let names = ports.zip(self.pin_names).collect();
        PortLog { names, changes: self.changes, start_cycle, cycles }
    }
}

fn logged_signals(built: &Built, steps: Option<(&Script, &Program)>) -> Vec<LoggedSignal> {
    let wiring = &built.wiring;
    let lone_pin = |wire: Wire| LoggedSignal {
        port: built.ports[wire.pin.port()].name.clone(),
        wire,
        valid: None,
    };
    let mut signals = Vec::new();
    signals.extend(wiring.interrupt.map(|port| lone_pin(Wire::whole(Pin::of_port(port), 1))));
    for bus in wiring.masters.iter().chain([&wiring.control]) {
        signals.extend(signals_of_bus(built, bus));
    }

    let Some((script, program)) = steps else { return signals };
    for (channel, wired) in script.channels.iter().zip(&wiring.script.channels) {
        for signal in channel.kind.signals.iter().filter(|signal| signal.carries.is_none()) {
            if let Some(&wire) = wired.wires.get(signal.name()) {
                let valid = signal.valid.and_then(|valid| wired.wires.get(valid)).copied();
                signals.push(LoggedSignal { port: channel.name.clone(), wire, valid });
            }
        }
    }
    signals.extend(program.flags().into_iter().map(|pin| lone_pin(wiring.script.pins[pin])));
    signals
}

fn signals_of_bus(built: &Built, bus: &Bus) -> Vec<LoggedSignal> {
    let mut signals = Vec::new();
    for (name, &port) in bus.signals.iter().filter(|(name, _)| !AXI_DATA.contains(&name.as_str())) {
        let is_handshake = name.ends_with("valid") || name.ends_with("ready");
        let channel = AXI_CHANNELS.into_iter().find(|channel| name.starts_with(channel));
        let valid = channel.and_then(|channel| bus.signals.get(&format!("{channel}valid")));
        signals.push(LoggedSignal {
            port: bus.name.clone(),
            wire: Wire::whole(Pin::of_port(port), built.ports[port].bits),
            valid: valid
                .filter(|_| !is_handshake)
                .map(|&valid| Wire::whole(Pin::of_port(valid), 1)),
        });
    }
    signals
}

/// The addresses and handshakes of a core's ports, in every cycle of one job.
pub struct PortLog {
    /// The port and the pin of each signal.
    names: Vec<(String, String)>,
    changes: Vec<Change>,
    /// The job's cycle 0, counted from power-up.
    start_cycle: u64,
    cycles: Cycles,
}

/// The first thing in which two logs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortDifference {
    /// The cycle, counted from the job's start. It is 0 for any cycle before that.
    pub cycle: u64,
    /// The bus or channel, or the pin if that belongs to none.
    pub port: String,
    /// The port of the top module.
    pub pin: String,
    /// Its value in each of the two logs.
    pub values: [u64; 2],
}

impl PortLog {
    /// Returns the cycles of the job.
    pub fn cycles(&self) -> Cycles {
        self.cycles
    }

    /// Compares its signals with those of `other`. Both must be of the same job of two new instances of one core.
    pub fn first_difference(&self, other: &Self) -> Option<PortDifference> {
        let common = self.changes.iter().zip(&other.changes).take_while(|(a, b)| a == b).count();
        let next_changes = [self, other].into_iter().filter_map(|log| log.changes.get(common));
        let first = next_changes.min_by_key(|change| (change.cycle, change.signal))?;
        let (port, pin) = self.names[first.signal].clone();
        Some(PortDifference {
            cycle: first.cycle.saturating_sub(self.start_cycle),
            port,
            pin,
            values: [self, other].map(|log| log.value(first.signal, first.cycle)),
        })
    }

    fn value(&self, signal: usize, cycle: u64) -> u64 {
        let so_far = self.changes.iter().take_while(|change| change.cycle <= cycle);
        so_far.filter(|change| change.signal == signal).last().map_or(0, |change| change.value)
    }
}
