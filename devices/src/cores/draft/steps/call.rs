//! Works out from a core's ports what one call needs: the way of each argument, and the steps that start
//! the core and wait for its end.

use crate::cores::draft::argument::{Argument, Bytes, Flow};
use crate::cores::draft::exported::{Access, Exported, RETURN_VALUE, Register, Slave};
use crate::cores::draft::part::{UNKNOWN, bare_key, quoted};
use crate::cores::port::Port;
use crate::cores::wiring::{FoundChannel, has_master, is_active_low, is_interrupt, plain_pins};
use crate::ports::{Addressing, Direction};

/// The pins of Vitis's handshake that a call has no use for.
const UNUSED_HANDSHAKE: [&str; 2] = ["ap_idle", "ap_ready"];

/// The bytes of the widest number, and of an address.
const NUMBER_BYTES: u32 = 8;

/// The way by which an argument reaches the core, or leaves it. Each text is TOML.
pub(super) enum Route {
    /// It is the value of this pin.
    Pin(String),
    /// It moves through this stream while the core runs.
    Stream(String),
    /// Its bytes lie at this place: a channel, and an address if that needs one.
    Memory(String),
    /// It is a number of this many bytes, at this place.
    Number(String, u32),
    /// It lies in device memory, and its address of this many bytes at this place.
    Address(String, u32),
}

/// One call of a core. Each step is TOML, without its braces.
#[derive(Default)]
pub(super) struct Call {
    pub arguments: Vec<(Argument, Route)>,
    pub before: Vec<String>,
    /// The steps that start the core.
    pub start: Vec<String>,
    /// The steps that wait for its end.
    pub end: Vec<String>,
    /// The steps that come right after the end, and leave the return value in `ap_return`.
    pub finish: Vec<String>,
    pub has_return_value: bool,
    pub after: Vec<String>,
}

impl Call {
    pub fn of(ports: &[Port], channels: &[FoundChannel], exported: &Exported) -> Self {
        let (interrupts, pins): (Vec<_>, Vec<_>) = plain_pins(ports, channels)
            .into_iter()
            .partition(|pin| !pin.is_input && is_interrupt(&pin.name));
        let interrupt = interrupts.first().map(|pin| pin.name.as_str());

        let mut call = Self::default();
        for channel in channels {
            let name = quoted(&bare_key(&channel.name));
            let Some(slave) = slave_of(channel, channels, exported) else {
                call.add_channel(&name, channel, ports, exported);
                continue;
            };
            if slave.starts {
                call.add_protocol(&name, slave, interrupt);
            }
            for register in &slave.registers {
                call.add_register(&name, register, exported, has_master(ports));
            }
        }
        for pin in pins {
            call.add_pin(pin);
        }
        // Of several interrupts, only the user knows which ends a call.
        if let [only] = interrupts[..]
            && call.end.is_empty()
        {
            call.end.push(format!("until = {}", quoted(&only.name)));
        }
        call
    }

    /// Adds a channel of which only the ports are known.
    fn add_channel(
        &mut self,
        name: &str,
        channel: &FoundChannel,
        ports: &[Port],
        exported: &Exported,
    ) {
        let flow_of = |direction| if direction == Direction::Write { Flow::In } else { Flow::Out };
        let flows: Vec<_> = channel.directions().into_iter().map(flow_of).collect();
        let route = || match channel.kind.addressing {
            Addressing::None => Route::Stream(name.into()),
            Addressing::Words => Route::Memory(name.into()),
            Addressing::Bytes => Route::Memory(format!("{name}, at = {UNKNOWN}")),
        };
        let bytes = match channel.kind.addressing {
            Addressing::Words => addressed_bytes(channel),
            _ => Bytes::Unknown,
        };
        // A port that Vitis has made, or that a report names, holds just one array of the C function.
        let declared = exported.declaration(&channel.name);
        let first_address = format!("{}address0", channel.prefix);
        let is_one_array =
            declared.is_some() || ports.iter().any(|port| port.name == first_address);
        let reported = declared.and_then(|declared| declared.flow);
        match flows[..] {
            [flow] => {
                self.arguments.push((Argument::buffer(&channel.name, Some(flow), bytes), route()))
            }
            _ if is_one_array => {
                let flow = reported.unwrap_or(Flow::InOut);
                self.arguments.push((Argument::buffer(&channel.name, Some(flow), bytes), route()));
            }
            _ => {
                for (flow, ending) in [(Flow::In, "in"), (Flow::Out, "out")] {
                    let name = format!("{}_{ending}", channel.name);
                    self.arguments
                        .push((Argument::buffer(&name, Some(flow), Bytes::Unknown), route()));
                }
            }
        }
    }

    /// Adds TaPaSCo's protocol, for the slave `name` that has the start bit.
    fn add_protocol(&mut self, name: &str, slave: &Slave, interrupt: Option<&str>) {
        let write =
            |value: u32, offset: u32| format!("put = {value}, to = {name}, at = {offset:#04x}");
        self.start.push(write(1, 0x00));
        if slave.continues {
            self.after.push(write(0x10, 0x00));
        }
        if let Some(interrupt) = interrupt {
            self.before.extend([write(1, 0x04), write(1, 0x08)]);
            self.end.push(format!("until = {}", quoted(interrupt)));
            self.after.push(write(1, 0x0c));
            self.after.push(format!("get = \"ap_isr\", from = {name}, at = 0x0c"));
        } else {
            self.end.push(format!(
                "poll = \"ap_ctrl\", from = {name}, at = 0x00, until = \"ap_ctrl[1]\""
            ));
        }
    }

    fn add_register(
        &mut self,
        channel: &str,
        register: &Register,
        exported: &Exported,
        has_masters: bool,
    ) {
        let Register { name, offset, bits, access } = register;
        let bytes = bits / 8;
        let place = format!("{channel}, at = {offset:#x}");
        if register.is_return_value() {
            self.finish.push(format!("get = \"{RETURN_VALUE}\", from = {place}, bytes = {bytes}"));
            self.has_return_value = true;
            return;
        }
        let declared = exported.declaration(name);
        let reported = declared.and_then(|declared| declared.flow);
        let is_pointer = declared.and_then(|declared| declared.is_pointer);
        let in_place = |flow| Argument::buffer(name, flow, Bytes::Exactly(bytes.into()));
        self.arguments.push(match access {
            Access::Written if is_pointer.unwrap_or(has_masters && bytes == NUMBER_BYTES) => {
                (Argument::buffer(name, reported, Bytes::Unknown), Route::Address(place, bytes))
            }
            Access::Written if bytes <= NUMBER_BYTES => {
                (Argument::number(name), Route::Number(place, bytes))
            }
            Access::Written => (in_place(Some(Flow::In)), Route::Memory(place)),
            Access::Read => (in_place(Some(Flow::Out)), Route::Memory(place)),
            Access::Memory => (in_place(reported), Route::Memory(place)),
        });
    }

    fn add_pin(&mut self, pin: &Port) {
        let name = quoted(&pin.name);
        let active =
            if is_active_low(&pin.name) { quoted(&format!("!{}", pin.name)) } else { name.clone() };
        let lower_case = pin.name.to_ascii_lowercase();
        let has_word = |words: &[&str]| {
            pin.bits == 1 && lower_case.split(['_', '.']).any(|word| words.contains(&word))
        };
        let whole = |flow| {
            Argument::buffer(&pin.name, Some(flow), Bytes::Exactly(pin.bits.div_ceil(8).into()))
        };
        match (pin.name.as_str(), pin.is_input) {
            (known, false) if UNUSED_HANDSHAKE.contains(&known) || known.ends_with("_ap_vld") => {}
            // These only go with the words of an AXI4-Stream.
            (_, false) if lower_case.ends_with("_tstrb") => {}
            ("ap_start", true) => {
                self.start.push("set = { ap_start = 1 }".into());
                self.finish.push("set = { ap_start = 0 }".into());
            }
            ("ap_continue", true) => self.after.push(format!("pulse = {name}")),
            (RETURN_VALUE, false) => self.has_return_value = true,
            (_, true) if has_word(&["start", "go"]) => self.start.push(format!("pulse = {active}")),
            (_, false) if has_word(&["done", "finished"]) => {
                self.end.push(format!("until = {active}"))
            }
            (_, true) if pin.bits <= u64::BITS => {
                self.arguments.push((Argument::number(&pin.name), Route::Pin(name)));
            }
            (_, true) => self.arguments.push((whole(Flow::In), Route::Pin(name))),
            (_, false) => self.arguments.push((whole(Flow::Out), Route::Pin(name))),
        }
    }
}

/// Finds what Vitis's comments say of `channel`, if that is a slave.
fn slave_of<'a>(
    channel: &FoundChannel,
    channels: &[FoundChannel],
    exported: &'a Exported,
) -> Option<&'a Slave> {
    if !channel.is_axi_lite() {
        return None;
    }
    let slave_count = channels.iter().filter(|channel| channel.is_axi_lite()).count();
    if let ([only], 1) = (&exported.slaves[..], slave_count) {
        return Some(only);
    }
    let bundle = channel.name.strip_prefix("s_axi")?;
    exported.slaves.iter().find(|slave| slave.module.ends_with(bundle))
}

/// Returns the size of the array behind a RAM port, as far as its address tells it.
fn addressed_bytes(channel: &FoundChannel) -> Bytes {
    let words = 1u64.checked_shl(channel.wiring.address_bits);
    let bits = words.and_then(|words| words.checked_mul(channel.wiring.word_bits.into()));
    bits.map_or(Bytes::Unknown, |bits| Bytes::Addressed(bits / 8))
}
