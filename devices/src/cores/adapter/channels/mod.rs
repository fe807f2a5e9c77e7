//! The adapter's logic for each kind of channel.
//!
//! Each kind has a file of SystemVerilog, which `top.sv.j2` puts into a block of its own. The block has
//! the core's signals under their names in a manifest, and a constant such as `ReadyBits` for each,
//! which is 0 if the core lacks it. Towards the adapter, the block has these:
//!
//! | Signal | Meaning |
//! |---|---|
//! | `transfer_valid`, `transfer_ready` | A transfer is asked for. It stays as it is until its last cycle, in which ready is high |
//! | `transfer_writes`, `transfer_address`, `transfer_data`, `transfer_keep`, `transfer_last` | What it is |
//! | `word_valid`, `word` | The word of a read, in that last cycle or later |
//! | `error` | The core answers a transfer with an error |
//!
//! A block clears the data that it holds between jobs: its registers while the adapter's `wipe` is high,
//! and a memory with a `pqcha_wiper` of that memory's size.

use pqcha_system::FileError;
use serde::Serialize;

use super::library::with_own_prefix;
use super::nets::Nets;
use super::schedule::as_comment;
use super::subject::Subject;
use crate::cores::manifest::steps::ChannelSpec;
use crate::cores::wiring::ChannelWiring;

const STREAM_OUT: &str = "stream-out";
const SERVED_RAM: &str = "served-ram";

/// The name of each kind that an adapter can drive, and its logic.
const LOGIC: [(&str, &str); 7] = [
    ("stream-in", include_str!("stream_in.svh")),
    (STREAM_OUT, include_str!("stream_out.svh")),
    ("ram", include_str!("ram.svh")),
    (SERVED_RAM, include_str!("served_ram.svh")),
    ("axi-lite", include_str!("axi_lite.svh")),
    ("ahb-lite", include_str!("ahb_lite.svh")),
    ("apb", include_str!("apb.svh")),
];

/// An adapter holds at most this many words for one channel.
const MOST_WORDS: u64 = 1 << 16;

/// One channel of an adapter.
#[derive(Serialize)]
pub(super) struct Channel {
    name: String,
    word_bits: u32,
    /// The name and the value of each further constant.
    constants: Vec<(String, u64)>,
    signals: Vec<Signal>,
    logic: String,
}

#[derive(Serialize)]
struct Signal {
    name: &'static str,
    /// The name of the constant that holds `bits`.
    constant: String,
    bits: u32,
    is_input: bool,
    is_inverted: bool,
    /// The bits of the core's port, unless the core lacks the signal.
    net: Option<String>,
}

impl Channel {
    /// Plans the channel with `index`. No call reads more than `most_words_read` words from it, if
    /// that is known.
    pub fn new(
        subject: &Subject<'_>,
        nets: &Nets,
        index: usize,
        most_words_read: Option<u64>,
    ) -> Result<Self, FileError> {
        let (spec, wiring) = &subject.channels[index];
        let error = |cause: String| {
            subject.error(&spec.span, format!("in the channel `{}`, {cause}", spec.name))
        };
        let Some((_, logic)) = LOGIC.iter().find(|(kind, _)| *kind == spec.kind.name) else {
            return Err(error(format!("an adapter cannot drive {}", spec.kind.name)));
        };
        let option = |name: &str| u64::from(spec.options.get(name).copied().unwrap_or(1));
        let constants = vec![
            ("Latency".into(), option("latency")),
            ("Hold".into(), option("hold").max(1)),
            ("HeldWords".into(), held_words(spec, wiring, most_words_read).map_err(error)?),
        ];

        let mut signals = Vec::new();
        for signal in spec.kind.signals {
            let wire = wiring.wires.get(signal.name());
            signals.push(Signal {
                name: signal.name(),
                constant: format!("{}Bits", camel_case(signal.name())),
                bits: wire.map_or(0, |wire| wire.bits),
                is_input: signal.is_input,
                is_inverted: wire.is_some_and(|wire| wire.is_inverted),
                net: wire.map(|wire| nets.bits(*wire)),
            });
        }
        let name = as_comment(&spec.name);
        Ok(Self {
            name,
            word_bits: wiring.word_bits,
            constants,
            signals,
            logic: with_own_prefix(logic),
        })
    }
}

/// Tells how many words the adapter holds for a channel: a served RAM, or all that comes from a
/// stream which cannot wait.
fn held_words(
    spec: &ChannelSpec,
    wiring: &ChannelWiring,
    most_words_read: Option<u64>,
) -> Result<u64, String> {
    let words = match spec.kind.name {
        SERVED_RAM => match spec.options.get("words") {
            Some(&words) => words.into(),
            None => 1u64.checked_shl(wiring.address_bits).unwrap_or(u64::MAX),
        },
        STREAM_OUT if !spec.stalls || !wiring.wires.contains_key("ready") => most_words_read.ok_or(
            "the core cannot wait, so an adapter has to hold all of a call's words, whose number must be fixed",
        )?,
        _ if !spec.stalls => {
            return Err("`stalls = false` is more than an adapter can promise: a card's memory may be late".into());
        }
        _ => 0,
    };
    if words > MOST_WORDS {
        let advice =
            if spec.kind.name == SERVED_RAM { ": give the RAM's size as `words`" } else { "" };
        return Err(format!(
            "an adapter would hold {words} words, and can hold {MOST_WORDS}{advice}"
        ));
    }
    Ok(words)
}

/// Turns `write_data` into `WriteData`.
fn camel_case(name: &str) -> String {
    let words = name.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect()
}
