//! The usual names of clocks, resets, interrupts and AXI signals.

use crate::cores::port::Port;

/// The channels of AXI. A signal's name is a channel and a field, as in `arvalid`.
const AXI_CHANNELS: [&str; 5] = ["aw", "ar", "w", "r", "b"];
const AXI_FIELDS: [&str; 17] = [
    "valid", "ready", "addr", "data", "strb", "last", "resp", "id", "len", "size", "burst", "lock",
    "cache", "prot", "qos", "region", "user",
];

/// Words that only mark a port's direction.
const DIRECTION_WORDS: [&str; 4] = ["i", "o", "in", "out"];
/// Words that Chisel and SpinalHDL put before the fields of a bundle.
const PAYLOAD_WORDS: [&str; 2] = ["bits", "payload"];
/// Words that tell apart the two structs of one bus, as in `mem_req_o` and `mem_rsp_i`.
const HALF_WORDS: [&str; 9] =
    ["req", "rsp", "resp", "request", "response", "m2s", "s2m", "mosi", "miso"];

const CLOCK_WORDS: [&str; 4] = ["clk", "aclk", "clock", "sysclk"];
const ENABLE_WORDS: [&str; 3] = ["en", "enable", "ce"];
const RESET_WORDS: [&str; 5] = ["rst", "reset", "arst", "areset", "srst"];
/// Words that mark a reset as active low, as in `rst_n`.
const ACTIVE_LOW_WORDS: [&str; 4] = ["n", "ni", "b", "l"];
const INTERRUPT_WORDS: [&str; 4] = ["interrupt", "irq", "intr", "int"];
const CONTROL_WORDS: [&str; 2] = ["control", "ctrl"];

/// The name of a port that is part of an AXI bus, taken apart.
#[derive(Debug, PartialEq)]
pub(super) struct AxiName {
    /// The name of the bus, such as `m_axi_gmem`. It is empty for a port such as `AWADDR`.
    pub bus: String,
    /// The signal in lower case, such as `arvalid`.
    pub signal: String,
}

impl AxiName {
    /// Takes apart names like `m_axi_gmem_ARVALID`, `io_mem_ar_bits_addr`, `arvalid_m0_o` or
    /// `mem_req_o.ar.addr`.
    pub fn parse(name: &str) -> Option<Self> {
        let (port, field) = name.split_once('.').unwrap_or(("", name));
        let mut parts: Vec<&str> = port.split('_').collect();
        parts.retain(|part| !marks_half_of_bus(part));
        parts.extend(field.split(['_', '.']));
        parts.retain(|part| !part.is_empty() && !PAYLOAD_WORDS.contains(part));
        if parts.last().is_some_and(|last| is_direction(last)) {
            parts.pop();
        }
        // At the front, `in` or `out` may well be the name of the bus.
        if parts.first().is_some_and(|first| first.len() == 1 && is_direction(first)) {
            parts.remove(0);
        }

        // A signal is one part or two, as in `ar_valid`. The one nearest to the end counts.
        for start in (0..parts.len()).rev() {
            for end in [start + 1, start + 2] {
                let Some(signal_parts) = parts.get(start..end) else { continue };
                let signal = signal_parts.concat().to_ascii_lowercase();
                if is_axi_signal(&signal) {
                    parts.drain(start..end);
                    return Some(Self { bus: parts.join("_"), signal });
                }
            }
        }
        None
    }
}

impl Port {
    /// Tells whether the port is an input of one bit with the name of a clock.
    pub(crate) fn seems_clock(&self) -> bool {
        self.is_input && self.bits == 1 && is_clock(&self.name)
    }

    /// Tells whether the port's name is that of a reset that is active high. Returns `None` if the
    /// port does not seem to be a reset.
    pub(crate) fn seems_active_high_reset(&self) -> Option<bool> {
        if self.is_input && self.bits == 1 { is_active_high_reset(&self.name) } else { None }
    }
}

/// Tells whether a port called `name` is a clock, and neither a clock's enable nor its reset.
pub fn is_clock(name: &str) -> bool {
    has_numbered_word(name, &CLOCK_WORDS)
        && !has_numbered_word(name, &ENABLE_WORDS)
        && !is_reset(name)
}

/// Tells whether a port called `name` is a reset.
pub(super) fn is_reset(name: &str) -> bool {
    is_active_high_reset(name).is_some()
}

/// Tells whether a reset called `name` is active high. Returns `None` if that is no name of a reset.
pub(super) fn is_active_high_reset(name: &str) -> Option<bool> {
    let words = significant_words(name);
    for word in &words {
        if is_active_low_reset_word(word) {
            return Some(false);
        }
        if RESET_WORDS.contains(&word.as_str()) {
            let is_marked_low = words.iter().any(|word| ACTIVE_LOW_WORDS.contains(&word.as_str()));
            return Some(!is_marked_low);
        }
    }
    None
}

/// Tells whether a port called `name` is an interrupt.
pub(crate) fn is_interrupt(name: &str) -> bool {
    has_numbered_word(name, &INTERRUPT_WORDS)
}

/// Tells whether a slave called `name` is the control port.
pub(super) fn is_control_bus(name: &str) -> bool {
    significant_words(name).iter().any(|word| CONTROL_WORDS.contains(&word.as_str()))
}

fn is_axi_signal(word: &str) -> bool {
    let mut fields = AXI_CHANNELS.iter().filter_map(|channel| word.strip_prefix(channel));
    fields.any(|field| AXI_FIELDS.contains(&field))
}

/// Tells whether `word`, in the name of a struct port, only says which way the struct goes.
fn marks_half_of_bus(word: &str) -> bool {
    ["i", "o"].iter().chain(&HALF_WORDS).any(|mark| word.eq_ignore_ascii_case(mark))
}

fn is_direction(word: &str) -> bool {
    DIRECTION_WORDS.iter().any(|direction| word.eq_ignore_ascii_case(direction))
}

/// Tells whether one word has both a reset and the mark of its level, as `aresetn` and `nrst` do.
fn is_active_low_reset_word(word: &str) -> bool {
    let unmarked = word
        .strip_suffix("ni")
        .or_else(|| word.strip_suffix(['n', 'b']))
        .or_else(|| word.strip_prefix('n'));
    unmarked.is_some_and(|unmarked| RESET_WORDS.contains(&unmarked))
}

/// Tells whether a word of `name` is one of `wanted`, perhaps with a number after it, as in `clk2`.
fn has_numbered_word(name: &str, wanted: &[&str]) -> bool {
    let words = significant_words(name);
    words.iter().any(|word| wanted.contains(&word.trim_end_matches(char::is_numeric)))
}

/// Splits `name` into lower-case words, without those that only mark a direction or a payload.
fn significant_words(name: &str) -> Vec<String> {
    let is_significant =
        |word: &&str| !word.is_empty() && !is_direction(word) && !PAYLOAD_WORDS.contains(word);
    name.to_ascii_lowercase().split(['_', '.']).filter(is_significant).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axi_signals_are_known_by_the_usual_names() {
        for (name, bus, signal) in [
            ("m_axi_gmem_AWVALID", "m_axi_gmem", "awvalid"),
            ("S_AXI_arready", "S_AXI", "arready"),
            ("m_axi_maxi_out_RDATA", "m_axi_maxi_out", "rdata"),
            ("m_axi_r_RID", "m_axi_r", "rid"),
            ("io_mem_ar_bits_addr", "io_mem", "araddr"),
            ("axi_w_payload_strb", "axi", "wstrb"),
            ("o_m0_bready", "m0", "bready"),
            ("rlast_mem_i", "mem", "rlast"),
            ("mem_req_o.aw.addr", "mem", "awaddr"),
            ("mem_resp_i.b.resp", "mem", "bresp"),
            ("gmem.ar_valid", "gmem", "arvalid"),
            ("AWADDR", "", "awaddr"),
        ] {
            let expected = AxiName { bus: bus.into(), signal: signal.into() };
            assert_eq!(AxiName::parse(name), Some(expected));
        }
        for name in ["s_axis_tvalid", "s_axi_aclk", "wr_data"] {
            assert_eq!(AxiName::parse(name), None, "{name}");
        }
    }

    #[test]
    fn a_resets_name_tells_its_level() {
        for low in ["ap_rst_n", "RST_N", "s_axi_aresetn", "rst_ni", "rstn_i", "nRST", "reset_b"] {
            assert_eq!(is_active_high_reset(low), Some(false), "{low}");
        }
        for high in ["ap_rst", "reset", "i_rst", "areset"] {
            assert_eq!(is_active_high_reset(high), Some(true), "{high}");
        }
        assert_eq!(is_active_high_reset("burst"), None);
    }

    #[test]
    fn a_clocks_enable_or_reset_is_no_clock() {
        assert!(["CLK", "ap_clk", "m00_axi_aclk", "clk_i", "clock"].into_iter().all(is_clock));
        assert!(!["clk_en", "aclken", "ap_rst_n_clk2"].into_iter().any(is_clock));
    }
}
