//! Drafts one function that uses every port of a core: it puts all inputs, starts the core, waits for
//! its end, and gets all outputs.

use std::collections::BTreeSet;

use super::vitis_map::{Entry, EntryKind, Map};
use crate::cores::draft::functions::{FunctionDraft, bare_key, is_named_as_output, quoted};
use crate::cores::port::Port;
use crate::cores::wiring::{FoundChannel, is_interrupt, is_of_no_argument};
use crate::ports::{Addressing, Direction};

const FILL_IN: &str = "fill in each \"?\", and put the steps into the order that the core needs";
const CHECK_GUESSES: &str = "check the directions and the order of the steps, which are guesses";

const NIST_EXAMPLE: &str = r#"
# `pqcha kat` tests only functions that it knows. For a NIST call, give the table a name such as
# [scheme.ml-kem-768.encaps], remove `inputs`, `outputs` and `numbers`, and let the steps name the
# call's values and their parts: `put = ["pk.t", "pk.rho", "coins"]`, `get = ["ct", "ss"]`.
"#;

/// What stands for all that only the user knows.
const UNKNOWN: &str = "\"?\"";

/// The pins of Vitis's handshake that a call has no use for.
const UNUSED_HANDSHAKE: [&str; 2] = ["ap_idle", "ap_ready"];

/// The lines of a function, each as TOML.
#[derive(Default)]
struct Lines {
    arguments: Vec<String>,
    numbers: Vec<String>,
    before: Vec<String>,
    /// The steps before the start, and those after the end.
    puts: Vec<String>,
    gets: Vec<String>,
    /// The steps that start the core, and those that wait for its end.
    start: Vec<String>,
    end: Vec<String>,
    /// The steps that move a stream while the core runs.
    streams: Vec<String>,
    after: Vec<String>,
    /// A direction or the order rests on a name, and on no tool's word.
    is_guessed: bool,
}

pub(super) fn draft(
    core: &str,
    ports: &[Port],
    channels: &[FoundChannel],
    maps: &[Map],
) -> FunctionDraft {
    let taken: BTreeSet<_> = channels.iter().flat_map(FoundChannel::ports).collect();
    let free = (0..ports.len()).filter(|index| !taken.contains(index)).map(|index| &ports[index]);
    let pins: Vec<_> = free.filter(|port| !is_of_no_argument(port)).collect();
    let has_masters = ports
        .iter()
        .any(|port| port.name.to_ascii_lowercase().ends_with("len") && is_of_no_argument(port));
    let interrupt = pins.iter().find(|pin| !pin.is_input && is_interrupt(&pin.name));

    let mut text = String::new();
    let mut lines = Lines::default();
    for channel in channels {
        let name = bare_key(&channel.name);
        text += &format!(
            "[channel.{name}]\nkind = \"{}\"\nprefix = {}\n\n",
            channel.kind.name,
            quoted(&channel.prefix)
        );
        let bundle = channel.name.strip_prefix("s_axi").unwrap_or(" ");
        match maps.iter().find(|map| map.module.ends_with(bundle)) {
            Some(map) => {
                lines.add_slave(&name, map, has_masters, interrupt.map(|pin| pin.name.as_str()))
            }
            None => lines.add_channel(&name, channel),
        }
    }
    for pin in pins.iter().filter(|pin| !is_interrupt(&pin.name) || pin.is_input) {
        lines.add_pin(pin);
    }
    if let Some(pin) = interrupt.filter(|_| lines.end.is_empty()) {
        lines.end.push(format!("until = {}", quoted(&pin.name)));
    }

    let is_guessed = lines.is_guessed;
    text += &lines.into_table(core);
    let to_do =
        if text.contains(UNKNOWN) { Some(FILL_IN) } else { is_guessed.then_some(CHECK_GUESSES) };
    FunctionDraft { text: text + NIST_EXAMPLE, to_do }
}

impl Lines {
    /// Declares a buffer of `bytes`, or of a size that the user must give. Returns its quoted name.
    fn buffer(&mut self, name: &str, direction: Direction, bytes: Option<u64>) -> String {
        let name = bare_key(name).replace('-', "_");
        let table = if direction == Direction::Write { "inputs" } else { "outputs" };
        let size = bytes.map_or(UNKNOWN.into(), |bytes| bytes.to_string());
        self.arguments.push(format!("{table}.{name} = {size}"));
        quoted(&name)
    }

    fn number(&mut self, name: &str) -> String {
        let name = quoted(&bare_key(name).replace('-', "_"));
        self.numbers.push(name.clone());
        name
    }

    /// Adds a channel of which only the ports are known.
    fn add_channel(&mut self, name: &str, channel: &FoundChannel) {
        let directions = channel.directions();
        let words = 1u64.checked_shl(channel.wiring.address_bits);
        let is_one_array = directions.len() == 1 && channel.kind.addressing == Addressing::Words;
        let bytes = words
            .filter(|_| is_one_array)
            .and_then(|words| words.checked_mul(channel.wiring.word_bits.into()))
            .map(|bits| bits / 8);
        let at = if channel.kind.addressing == Addressing::Bytes { ", at = \"?\"" } else { "" };
        for &direction in &directions {
            let suffix = match (directions.len(), direction) {
                (1, _) => "",
                (_, Direction::Write) => "_in",
                (_, Direction::Read) => "_out",
            };
            let buffer = self.buffer(&format!("{name}{suffix}"), direction, bytes);
            let (put, get) = (format!("put = {buffer}, to"), format!("get = {buffer}, from"));
            match (channel.kind.addressing, direction) {
                (Addressing::None, Direction::Write) => {
                    self.streams.push(format!("{put} = \"{name}\", background = true"))
                }
                (Addressing::None, Direction::Read) => {
                    self.streams.push(format!("{get} = \"{name}\", background = true"))
                }
                (_, Direction::Write) => self.puts.push(format!("{put} = \"{name}\"{at}")),
                (_, Direction::Read) => self.gets.push(format!("{get} = \"{name}\"{at}")),
            }
        }
    }

    /// Adds an AXI4-Lite slave that Vitis has described. One with the start bit gets TaPaSCo's protocol.
    fn add_slave(&mut self, name: &str, map: &Map, has_masters: bool, interrupt: Option<&str>) {
        let write =
            |value: u32, offset: u32| format!("put = {value}, to = \"{name}\", at = {offset:#04x}");
        if map.starts {
            self.start.push(write(1, 0x00));
            if map.continues {
                self.after.push(write(0x10, 0x00));
            }
            if let Some(interrupt) = interrupt {
                self.before.extend([write(1, 0x04), write(1, 0x08)]);
                self.end.push(format!("until = {}", quoted(interrupt)));
                self.after.push(write(1, 0x0c));
                self.after.push(format!("get = \"ap_isr\", from = \"{name}\", at = 0x0c"));
            } else {
                self.end.push(format!(
                    "poll = \"ap_ctrl\", from = \"{name}\", at = 0x00, until = \"ap_ctrl[1]\""
                ));
            }
        }
        for entry in &map.entries {
            self.add_entry(name, entry, has_masters);
        }
    }

    fn add_entry(&mut self, channel: &str, entry: &Entry, has_masters: bool) {
        let Entry { name, offset, bytes, kind } = entry;
        let place = format!("\"{channel}\", at = {offset:#x}");
        let guessed_direction =
            if is_named_as_output(name) { Direction::Read } else { Direction::Write };
        let direction = match kind {
            EntryKind::Read if name == "ap_return" => {
                self.gets.push(format!("get = \"ap_return\", from = {place}, bytes = {bytes}"));
                return self.gets.push("return = \"ap_return\"".into());
            }
            EntryKind::Written if *bytes == 8 && has_masters => {
                self.buffer(name, guessed_direction, None);
                let address = quoted(&format!("address({})", bare_key(name)));
                return self.puts.push(format!("put = {address}, to = {place}, bytes = 8"));
            }
            EntryKind::Written if *bytes <= 8 => {
                let number = self.number(name);
                return self.puts.push(format!("put = {number}, to = {place}, bytes = {bytes}"));
            }
            EntryKind::Written => Direction::Write,
            EntryKind::Read => Direction::Read,
            EntryKind::Memory => guessed_direction,
        };
        self.is_guessed |= *kind == EntryKind::Memory;
        let buffer = self.buffer(name, direction, Some((*bytes).into()));
        match direction {
            Direction::Write => self.puts.push(format!("put = {buffer}, to = {place}")),
            Direction::Read => self.gets.push(format!("get = {buffer}, from = {place}")),
        }
    }

    fn add_pin(&mut self, pin: &Port) {
        let name = quoted(&pin.name);
        let lower_case = pin.name.to_ascii_lowercase();
        let has_word = |words: &[&str]| {
            pin.bits == 1 && lower_case.split('_').any(|word| words.contains(&word))
        };
        let bytes = Some(pin.bits.div_ceil(8).into());
        match (pin.name.as_str(), pin.is_input) {
            (known, false) if UNUSED_HANDSHAKE.contains(&known) || known.ends_with("_ap_vld") => {}
            ("ap_start", true) => {
                self.start.push("set = { ap_start = 1 }".into());
                self.gets.insert(0, "set = { ap_start = 0 }".into());
            }
            ("ap_continue", true) => self.after.push(format!("pulse = {name}")),
            ("ap_return", false) => self.gets.push(format!("return = {name}")),
            (_, true) if has_word(&["start", "go"]) => self.start.push(format!("pulse = {name}")),
            (_, false) if has_word(&["done", "finished"]) => {
                self.end.push(format!("until = {name}"))
            }
            (_, true) if pin.bits <= u64::BITS => {
                let number = self.number(&pin.name);
                self.puts.insert(0, format!("set = {{ {name} = {number} }}"));
            }
            (_, true) => {
                let buffer = self.buffer(&pin.name, Direction::Write, bytes);
                self.puts.push(format!("put = {buffer}, to = {name}"));
            }
            (_, false) => {
                let buffer = self.buffer(&pin.name, Direction::Read, bytes);
                self.gets.push(format!("get = {buffer}, from = {name}"));
            }
        }
    }

    fn into_table(mut self, core: &str) -> String {
        if self.end.is_empty() && !self.gets.is_empty() {
            self.end.push(format!("until = {UNKNOWN}"));
        }
        let mut text = format!("[function.{}]\n", bare_key(core));
        for argument in &self.arguments {
            text += &format!("{argument}\n");
        }
        if !self.numbers.is_empty() {
            text += &format!("numbers = [{}]\n", self.numbers.join(", "));
        }
        let steps = [self.puts, self.start, self.streams, self.end, self.gets].concat();
        for (key, list) in [("before", self.before), ("steps", steps), ("after", self.after)] {
            if key == "steps" || !list.is_empty() {
                let rows: Vec<_> = list.iter().map(|step| format!("  {{ {step} }},\n")).collect();
                text += &format!("{key} = [\n{}]\n", rows.concat());
            }
        }
        text
    }
}
