//! Tells from their names what the ports of a top module are for. It may use the manifest, whose
//! `[ports]` table settles what the names do not.
//!
//! | Module | Job |
//! |---|---|
//! | `names` | Which names mean a clock, a reset, an interrupt or an AXI signal |
//! | `bus` | Grouping the AXI signals into buses, and checking each bus |
//! | `spelling` | How a port's name can spell a signal of a channel |
//! | `channels` | Finding the ports that a manifest's channels and steps name |
//! | `recognise` | Finding channels that no manifest names yet |
//! | `pins` | Finding the ports that belong to no bus |
//! | `for_card` | Whether a card can connect the core |

mod bus;
mod channels;
mod for_card;
mod names;
mod pins;
mod recognise;
mod spelling;

pub use bus::Bus;
use bus::Buses;
pub(super) use bus::has_bursts;
pub(crate) use channels::{ChannelWiring, ScriptWiring};
pub(crate) use for_card::check_for_card;
pub use names::is_clock;
pub(super) use names::is_interrupt;
use pins::PinFinder;
use pqcha_system::FileError;
pub(super) use recognise::{
    FoundChannel, has_master, is_port_of_a_pe, plain_pins, recognise_channels,
};
pub(super) use spelling::is_active_low;

use crate::cores::manifest::Manifest;
pub use crate::cores::port::Port;
use crate::ports::{Pin, Wire};

/// What each port of a top module is for. A port is given by its index in the list of ports.
#[derive(Clone, Debug)]
pub struct Wiring {
    /// The clock inputs, which are all driven by the same clock.
    pub clocks: Vec<usize>,
    /// Each reset input, and whether it is active high.
    pub resets: Vec<(usize, bool)>,
    /// The interrupt output. A core that is polled has none.
    pub interrupt: Option<usize>,
    /// The output that says which units are busy.
    pub profile: Option<usize>,
    /// The AXI4-Lite slave with the core's registers. For a core with steps it has no signals.
    pub control: Bus,
    /// The AXI masters, through which the core reaches device memory.
    pub masters: Vec<Bus>,
    pub(crate) script: ScriptWiring,
    /// Each input that the manifest ties to a constant, and that constant.
    pub ties: Vec<(usize, u64)>,
    /// The inputs that get fresh random bits in every cycle.
    pub random: Vec<usize>,
    /// The names of the inputs and of the further slaves that nothing drives. They stay 0.
    pub unknown: Vec<String>,
}

impl Wiring {
    /// Works out what each of `ports` is for. Fails if a port that every core needs is missing or
    /// ambiguous, or if a bus is malformed.
    pub fn recognise(ports: &[Port], manifest: &Manifest) -> Result<Self, FileError> {
        let script = ScriptWiring::find(ports, manifest)?;
        let buses = Buses::find(ports, manifest, &script.channel_ports().collect())?;
        let of_steps = script.pins.values().map(|wire| wire.pin.port());
        let taken = buses.ports().chain(script.channel_ports()).chain(of_steps);
        let mut pins = PinFinder::new(ports, manifest, taken.collect());
        let profile = pins.profile()?;
        let ties = pins.take_ties()?;
        let random = pins.take_random_inputs()?;
        let clocks = pins.take_clocks()?;
        let resets = pins.take_resets()?;
        let interrupt = pins.take_interrupt()?;

        let mut unknown = pins.remaining_inputs();
        unknown.extend(buses.other_slaves.into_iter().map(|bus| bus.name));
        Ok(Self {
            clocks,
            resets,
            interrupt,
            profile,
            control: buses.control,
            masters: buses.masters,
            script,
            ties,
            random,
            unknown,
        })
    }

    /// Lists the inputs on which the core gets data: of its buses, of its channels, and the pins to
    /// which the steps of the function with the index `function` give data.
    pub(crate) fn data_inputs(
        &self,
        ports: &[Port],
        manifest: &Manifest,
        function: usize,
    ) -> Vec<Wire> {
        let of_masters = self.masters.iter().filter_map(|bus| bus.signals.get("rdata"));
        let of_buses = of_masters.chain(self.control.signals.get("wdata"));
        let mut wires: Vec<_> =
            of_buses.map(|&port| Wire::whole(Pin::of_port(port), ports[port].bits)).collect();
        let Some(script) = &manifest.script else { return wires };
        for (channel, wired) in script.channels.iter().zip(&self.script.channels) {
            let signals = channel.kind.signals.iter();
            let data = signals.filter(|signal| signal.is_input && signal.carries.is_some());
            wires.extend(data.filter_map(|signal| wired.wires.get(signal.name())));
        }
        let pins = script.programs[function].data_pins(&manifest.pe.functions[function]);
        wires.extend(pins.into_iter().map(|pin| self.script.pins[pin]));
        wires
    }
}
