//! The ways in which a port's name can spell a signal of a channel.

use crate::cores::port::Port;
use crate::ports::{Addressing, Kind, Signal};

/// Words that mark a direction wherever they stand, and those that do so only at a name's end.
const MARKS: [&str; 2] = ["i", "o"];
const FINAL_MARKS: [&str; 2] = ["in", "out"];

/// Words that mark a signal as active low at a name's end.
const LOW_MARKS: [&str; 3] = ["n", "ni", "no"];

/// How a port fits a signal. The closest fit is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    /// It fits without the marks of a direction.
    Unmarked,
    ActiveLow,
    /// It is a stream's data and has the bare prefix as its name, as `din` beside `din_valid`.
    Bare,
}

/// Tells how `port` fits `signal` of a channel of `kind` whose ports begin with `prefix`, if it does.
pub(super) fn fit(port: &Port, kind: &Kind, prefix: &str, signal: &Signal) -> Option<Fit> {
    if port.is_input != signal.is_input {
        return None;
    }
    let spells = |given: &[String], prefix: &[String]| {
        signal.names.iter().any(|name| {
            let name = words(name);
            // `we_n` is no `wen`.
            is_marked_low(given) == is_marked_low(&name)
                && given.concat() == prefix.concat() + &name.concat()
        })
    };
    let name = words(&port.name);
    let plain_name = unmarked(&name);
    let mut plain_prefix = words(prefix);
    plain_prefix.retain(|word| !MARKS.contains(&word.as_str()));
    let is_control = signal.carries.is_none() && !signal.is_address;
    let is_stream_data = signal.carries.is_some() && kind.addressing == Addressing::None;

    if spells(&name, &words(prefix)) {
        Some(Fit::Exact)
    } else if spells(&plain_name, &plain_prefix) {
        Some(Fit::Unmarked)
    } else if is_control
        && is_marked_low(&plain_name)
        && spells(&plain_name[..plain_name.len() - 1], &plain_prefix)
    {
        Some(Fit::ActiveLow)
    } else {
        (is_stream_data && (name == plain_prefix || plain_name == plain_prefix))
            .then_some(Fit::Bare)
    }
}

/// Tells whether the name of a port marks it as active low.
pub(crate) fn is_active_low(name: &str) -> bool {
    is_marked_low(&unmarked(&words(name)))
}

/// Lists what may stand before the name of `signal` in `port`, if the port ends in such a name.
pub(super) fn prefix_of<'a>(port: &'a Port, signal: &Signal) -> Option<&'a str> {
    let without_suffix =
        port.name.rsplit_once('_').filter(|(_, last)| is_final_mark(&last.to_ascii_lowercase()));
    let without_prefix = port
        .name
        .split_once('_')
        .filter(|(first, _)| MARKS.contains(&first.to_ascii_lowercase().as_str()));
    let name = without_suffix
        .map(|(name, _)| name)
        .or(without_prefix.map(|(_, name)| name))
        .unwrap_or(&port.name);
    let lower_case = name.to_ascii_lowercase();
    let lengths =
        signal.names.iter().filter_map(|ending| lower_case.strip_suffix(ending)).map(str::len);
    name.get(..lengths.min()?)
}

fn words(name: &str) -> Vec<String> {
    name.split(['_', '.']).filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}

fn unmarked(words: &[String]) -> Vec<String> {
    let mut words = words.to_vec();
    if words.len() > 1 {
        words.pop_if(|last| is_final_mark(last));
    }
    words.retain(|word| !MARKS.contains(&word.as_str()));
    words
}

fn is_final_mark(word: &str) -> bool {
    MARKS.contains(&word) || FINAL_MARKS.contains(&word)
}

fn is_marked_low(words: &[String]) -> bool {
    words.last().is_some_and(|last| LOW_MARKS.contains(&last.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ports::KINDS;

    #[test]
    fn a_port_fits_a_signal_in_any_case_with_any_marks_and_keeps_its_polarity() {
        for (kind, prefix, signal, name, expected) in [
            ("ram", "mem_", "write", "mem_wen", Some(Fit::Exact)),
            ("ram", "mem_", "write", "mem_we_n", Some(Fit::ActiveLow)),
            ("ram", "mem_", "read", "mem_re_ni", Some(Fit::ActiveLow)),
            ("ram", "mem_", "address", "mem_addr_n", None),
            ("ram", "", "write_data", "data_in", Some(Fit::Exact)),
            ("stream-in", "a_", "valid", "a_empty_n", Some(Fit::Exact)),
            ("stream-in", "in_", "ready", "IN_READY_O", Some(Fit::Unmarked)),
            ("stream-in", "in_i.", "ready", "in_ready_o", Some(Fit::Unmarked)),
            ("stream-in", "", "ready", "ready_out", Some(Fit::Unmarked)),
            ("stream-in", "in_", "ready", "in_ready_n", Some(Fit::ActiveLow)),
            ("stream-in", "din_", "data", "din", Some(Fit::Bare)),
            ("stream-in", "in_", "ready", "out_ready", None),
        ] {
            let kind = KINDS.iter().find(|known| known.name == kind).unwrap();
            let signal = kind.signals.iter().find(|known| known.name() == signal).unwrap();
            let port = Port { name: name.into(), bits: 1, is_input: signal.is_input };
            assert!(fit(&port, kind, prefix, signal) == expected, "{name}");
        }
    }
}
