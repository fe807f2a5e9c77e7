//! All that steps drive and watch of a core: its channels, and the pins that they name.

use std::collections::BTreeMap;

use crate::cores::manifest::steps::{PinName, Script};
use crate::cores::wiring::ScriptWiring;
use crate::ports::{Activity, Channel, Connection, Fault, Pins, Port, StallSource, Wire};
use crate::simulation::testbench::Testbench;

pub(super) struct Attached<'a> {
    pub wiring: &'a ScriptWiring,
    pub channels: Vec<Box<dyn Channel>>,
    /// Each output that a step names, with its bits as they were before the latest rising edge.
    outputs: BTreeMap<&'a PinName, (Wire, Vec<u8>)>,
    /// A step holds the reset, so the core's outputs follow no protocol.
    pub is_resetting: bool,
    /// The index of the channel that a step polls. Its reads move no data, and are no progress.
    pub polled: Option<usize>,
}

impl<'a> Attached<'a> {
    pub fn new(script: &Script, testbench: &mut Testbench<'a>) -> Self {
        let built = testbench.built();
        let wiring = &built.wiring.script;
        let pins = testbench.pins_mut();
        let mut outputs = BTreeMap::new();
        for (name, &wire) in &wiring.pins {
            if !built.ports[wire.pin.port()].is_input {
                outputs.insert(name, (wire, vec![0; wire.bits.div_ceil(8) as usize]));
            } else if wire.is_inverted {
                wire.drive(pins, false);
            }
        }
        let mut channels = Vec::new();
        for (spec, wired) in script.channels.iter().zip(&wiring.channels) {
            let connection =
                Connection { name: &spec.name, pins, wires: &wired.wires, options: &spec.options };
            let mut channel = (spec.kind.connect)(connection);
            // An input that is active low must be high during the reset.
            channel.drive(pins, 0);
            channels.push(channel);
        }
        Self { wiring, channels, outputs, is_resetting: false, polled: None }
    }

    pub fn begin_job(&mut self, script: &Script, stalls: &mut StallSource) {
        for (channel, spec) in self.channels.iter_mut().zip(&script.channels) {
            if spec.stalls {
                channel.begin_job(stalls);
            } else {
                channel.begin_job(&mut StallSource::off());
            }
        }
    }

    pub fn wire(&self, pin: &PinName) -> Wire {
        self.wiring.pins[pin]
    }

    /// Copies the bits of `pin` to `bytes`, which have room for them: of an input as it is, and of an
    /// output as a register would have taken them at the latest edge.
    pub fn read(&self, pin: &PinName, pins: &Pins, bytes: &mut [u8]) {
        match self.outputs.get(pin) {
            Some((_, seen)) => bytes[..seen.len()].copy_from_slice(seen),
            None => self.wire(pin).read_into(pins, bytes),
        }
        bytes[0] ^= u8::from(pin.is_inverted);
    }
}

impl Port for Attached<'_> {
    fn drive(&mut self, pins: &mut Pins, now: u64) {
        for channel in &mut self.channels {
            channel.drive(pins, now);
        }
    }

    fn needs_feedback(&self) -> bool {
        self.channels.iter().any(|channel| channel.needs_feedback())
    }

    fn feed_back(&mut self, pins: &mut Pins) {
        for channel in self.channels.iter_mut().filter(|channel| channel.needs_feedback()) {
            channel.feed_back(pins);
        }
    }

    fn sample(&mut self, pins: &Pins, now: u64, activity: &mut Activity) -> Result<(), Fault> {
        for (wire, seen) in self.outputs.values_mut() {
            wire.read_into(pins, seen);
        }
        for (index, channel) in self.channels.iter_mut().enumerate() {
            if self.is_resetting {
                channel.after_reset();
            } else if self.polled == Some(index) {
                channel.sample(pins, now, &mut Activity::default())?;
            } else {
                channel.sample(pins, now, activity)?;
            }
        }
        Ok(())
    }
}
