//! Tells from their names what the ports of a top module are for.

use std::collections::BTreeMap;

use pqcha_system::FileError;
use pqcha_system::settings::{Spanned, suggestion};

use crate::cores::manifest::{Level, Manifest, Profile};
pub use crate::cores::port::Port;

/// One AXI interface.
#[derive(Clone, Debug, Default)]
pub struct Bus {
    pub name: String,
    /// The port of each signal, such as `arvalid`.
    pub signals: BTreeMap<String, usize>,
}

/// Ports are given by their places in the list of ports.
#[derive(Clone, Debug)]
pub struct Wiring {
    pub clocks: Vec<usize>,
    /// Each with the level at which it resets.
    pub resets: Vec<(usize, bool)>,
    pub interrupt: Option<usize>,
    /// The output that says which units are busy.
    pub profile: Option<usize>,
    pub control: Bus,
    pub masters: Vec<Bus>,
    pub ties: Vec<(usize, u64)>,
    /// The names of the inputs that nothing drives. They stay 0.
    pub unknown: Vec<String>,
}

const CHANNELS: [&str; 5] = ["aw", "ar", "w", "r", "b"];
const FIELDS: [&str; 17] = [
    "valid", "ready", "addr", "data", "strb", "last", "resp", "id", "len", "size", "burst", "lock",
    "cache", "prot", "qos", "region", "user",
];

/// The lower-case words of a name, without those that only mark a direction or a bundle's payload.
fn words(name: &str) -> Vec<String> {
    let is_filler = |word: &str| ["", "i", "o", "in", "out", "bits", "payload"].contains(&word);
    name.to_ascii_lowercase().split('_').filter(|it| !is_filler(it)).map(String::from).collect()
}

/// The bus and the signal, for names like `m_axi_gmem_ARVALID`, `io_mem_ar_bits_addr` or `arvalid_m0_o`.
fn axi_signal(name: &str) -> Option<(String, String)> {
    let is_signal = |word: &str| {
        CHANNELS.iter().any(|it| word.strip_prefix(it).is_some_and(|rest| FIELDS.contains(&rest)))
    };
    let mut parts: Vec<_> = name.split('_').filter(|it| !it.is_empty()).collect();
    for filler in ["bits", "payload"] {
        parts.retain(|part| *part != filler);
    }
    let is_direction =
        |part: &&str| ["i", "o", "in", "out"].iter().any(|it| part.eq_ignore_ascii_case(it));
    parts.pop_if(|last| is_direction(last));
    let parts =
        &parts[usize::from(parts.first().is_some_and(|it| it.len() == 1 && is_direction(it)))..];
    (0..parts.len()).rev().flat_map(|at| [(at, 1), (at, 2)]).find_map(|(at, count)| {
        let signal = parts.get(at..at + count)?.concat().to_ascii_lowercase();
        is_signal(&signal)
            .then(|| ([&parts[..at], &parts[at + count..]].concat().join("_"), signal))
    })
}

fn is_clock(name: &str) -> bool {
    let words = words(name);
    let has = |names: &[&str]| {
        words.iter().any(|it| names.contains(&it.trim_end_matches(char::is_numeric)))
    };
    has(&["clk", "aclk", "clock", "sysclk"])
        && !has(&["en", "enable", "ce"])
        && reset_level(name).is_none()
}

/// The level at which a reset of this name resets.
fn reset_level(name: &str) -> Option<bool> {
    let words = words(name);
    let stems = ["rst", "reset", "arst", "areset", "srst"];
    let is_low = |word: &String| {
        let stem =
            word.strip_suffix("ni").or(word.strip_suffix(['n', 'b'])).or(word.strip_prefix('n'));
        stem.is_some_and(|stem| stems.contains(&stem))
    };
    match words.iter().position(|word| stems.contains(&&**word) || is_low(word))? {
        at if is_low(&words[at]) => Some(false),
        _ => Some(!words.iter().any(|word| ["n", "ni", "b", "l"].contains(&&**word))),
    }
}

pub(crate) fn is_interrupt(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|it| {
        ["interrupt", "irq", "intr", "int"].contains(&it.trim_end_matches(char::is_numeric))
    })
}

impl Wiring {
    pub fn recognise(ports: &[Port], manifest: &Manifest) -> Result<Self, FileError> {
        let keys = manifest.ports();
        let (control, masters, slaves) = buses(ports, manifest)?;
        let named = |name: &Spanned<String>, is_input: bool| {
            let fitting = || ports.iter().enumerate().filter(|(_, port)| port.is_input == is_input);
            fitting()
                .find(|(_, port)| port.name == *name.get_ref())
                .map(|(index, _)| index)
                .ok_or_else(|| {
                    let kind = if is_input { "input" } else { "output" };
                    let mut error = manifest
                        .error(Some(name.span()), format!("the top module has no {kind} `{name}`"));
                    error.hint = suggestion(name.get_ref(), fitting().map(|(_, port)| &*port.name));
                    error
                })
        };
        let profile = |it: &Profile| match named(&it.port, false)? {
            port if ports[port].bits as usize == it.units.len() => Ok(port),
            port => {
                let (bits, units) = (ports[port].bits, it.units.len());
                let cause =
                    format!("`{}` has {bits} bits, and the profile names {units} units", it.port);
                Err(manifest.error(Some(it.port.span()), cause))
            }
        };
        let profile = manifest.profile.as_ref().map(profile).transpose()?;
        let ties = keys.tie.iter().map(|(name, value)| Ok((named(name, true)?, *value)));
        let ties: Vec<_> = ties.collect::<Result<_, FileError>>()?;
        let all_buses = || masters.iter().chain(&slaves).chain([&control]);
        let mut taken: Vec<_> = all_buses().flat_map(|bus| bus.signals.values().copied()).collect();
        taken.extend(ties.iter().map(|(port, _)| port));

        let mut pins =
            |what: &str, key: &Option<Spanned<String>>, is_input, fits: fn(&str) -> bool| {
                let is_one = |index: &usize| {
                    let port = &ports[*index];
                    port.bits == 1
                        && port.is_input == is_input
                        && fits(&port.name)
                        && !taken.contains(index)
                };
                let found: Vec<_> = match key {
                    Some(name) => vec![named(name, is_input)?],
                    None => (0..ports.len()).filter(is_one).collect(),
                };
                taken.extend(&found);
                if found.is_empty() {
                    let or_poll =
                        if is_input { "" } else { ", or set `poll = true` if there is none" };
                    let error = manifest
                        .error(None, format!("no port of the top module looks like its {what}"));
                    return Err(error
                        .advise(format!("name it with `{what} = \"...\"` in [ports]{or_poll}")));
                }
                Ok(found)
            };
        let clocks = pins("clock", &keys.clock, true, is_clock)?;
        let resets = pins("reset", &keys.reset, true, |name| reset_level(name).is_some())?;
        let interrupts = (!manifest.control.polls)
            .then(|| pins("interrupt", &keys.interrupt, false, is_interrupt));
        let interrupts = interrupts.transpose()?.unwrap_or_default();
        if let [first, second, ..] = interrupts[..] {
            let cause = format!(
                "both `{}` and `{}` look like the interrupt",
                ports[first].name, ports[second].name
            );
            return Err(manifest
                .error(None, cause)
                .advise("name it with `interrupt = \"...\"` in [ports]"));
        }
        let level = |port: usize| {
            let given = keys.reset_active.map(|level| level == Level::High);
            (port, given.or(reset_level(&ports[port].name)).unwrap_or(false))
        };
        let is_unknown = |index: &usize| ports[*index].is_input && !taken.contains(index);
        let unknown = (0..ports.len()).filter(is_unknown).map(|index| ports[index].name.clone());
        let unknown = unknown.chain(slaves.iter().map(|bus| bus.name.clone())).collect();
        let (resets, interrupt) =
            (resets.into_iter().map(level).collect(), interrupts.first().copied());
        Ok(Self { profile, clocks, resets, interrupt, control, masters, ties, unknown })
    }
}

/// The control port, the masters, and any other slaves.
fn buses(ports: &[Port], manifest: &Manifest) -> Result<(Bus, Vec<Bus>, Vec<Bus>), FileError> {
    let mut all = BTreeMap::<String, Bus>::new();
    for (index, port) in ports.iter().enumerate() {
        let Some((name, signal)) = axi_signal(&port.name) else { continue };
        let bus = all.entry(name.to_ascii_lowercase()).or_default();
        bus.name = if name.is_empty() { "axi".into() } else { name };
        bus.signals.insert(signal, index);
    }
    let (mut masters, mut slaves) = (Vec::new(), Vec::new());
    for bus in all.into_values() {
        match bus.signals.get("arvalid").or(bus.signals.get("awvalid")) {
            Some(&valid) if ports[valid].is_input => slaves.push(bus),
            Some(_) => masters.push(bus),
            None => {}
        }
    }

    let wanted = manifest.ports().control.as_ref();
    let is_control = |bus: &Bus| match wanted {
        Some(name) => bus.name.eq_ignore_ascii_case(name.get_ref()),
        None => {
            slaves.len() == 1 || words(&bus.name).iter().any(|it| it == "control" || it == "ctrl")
        }
    };
    let Some(control) = slaves.iter().position(is_control) else {
        let names: Vec<_> = slaves.iter().map(|bus| &*bus.name).collect();
        let span = wanted.map(Spanned::span);
        return Err(match names.is_empty() {
            true => manifest
                .error(span, "the top module has no AXI4-Lite slave")
                .advise("its signals must be ports of their own, with names like s_axi_awvalid"),
            false => manifest
                .error(span, format!("the control port must be one of {}", names.join(", ")))
                .advise("name it with `control = \"...\"` in [ports]"),
        });
    };
    let control = slaves.remove(control);
    for (bus, is_master) in masters.iter().map(|bus| (bus, true)).chain([(&control, false)]) {
        check(bus, is_master, ports)
            .map_err(|cause| manifest.error(None, format!("the bus {} {cause}", bus.name)))?;
    }
    Ok((control, masters, slaves))
}

/// What is missing from `bus`, or wrong with it. A master may only read, or only write.
fn check(bus: &Bus, is_master: bool, ports: &[Port]) -> Result<(), String> {
    let halves = [
        "arvalid arready araddr rvalid rready rdata",
        "awvalid awready awaddr wvalid wready wdata bvalid",
    ];
    let has = |signal: &str| bus.signals.contains_key(signal);
    let needed = halves.iter().filter(|half| !is_master || half.split(' ').take(1).all(has));
    if let Some(lacking) = needed.flat_map(|half| half.split(' ')).find(|signal| !has(signal)) {
        return Err(format!("has no {}", lacking.to_uppercase()));
    }
    for (signal, &port) in &bus.signals {
        let Port { name, bits, is_input } = &ports[port];
        let from_master = signal.starts_with(['a', 'w']) != signal.ends_with("ready");
        let fits = match signal.trim_start_matches(['a', 'w', 'r']) {
            "data" if is_master => bits.is_power_of_two() && (8..=512).contains(bits),
            "data" => [32, 64].contains(bits),
            "strb" => bus.signals.get("wdata").is_none_or(|&data| ports[data].bits == 8 * bits),
            _ if signal.ends_with("valid") || signal.ends_with("ready") => *bits == 1,
            _ => *bits <= 64 || signal.ends_with("user"),
        };
        if (from_master == is_master) == *is_input {
            return Err(format!("has `{name}` in the wrong direction"));
        } else if !fits {
            return Err(format!("cannot have {bits} bits in `{name}`"));
        }
    }
    Ok(())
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
            ("AWADDR", "", "awaddr"),
        ] {
            assert_eq!(axi_signal(name), Some((bus.into(), signal.into())));
        }
        assert_eq!(["s_axis_tvalid", "s_axi_aclk", "wr_data"].map(axi_signal), [None, None, None]);
    }

    #[test]
    fn a_resets_name_tells_its_level() {
        for low in ["ap_rst_n", "RST_N", "s_axi_aresetn", "rst_ni", "rstn_i", "nRST", "reset_b"] {
            assert_eq!(reset_level(low), Some(false), "{low}");
        }
        for high in ["ap_rst", "reset", "i_rst", "areset"] {
            assert_eq!(reset_level(high), Some(true), "{high}");
        }
        assert_eq!(reset_level("burst"), None);
        assert!(["CLK", "ap_clk", "m00_axi_aclk", "clk_i", "clock"].into_iter().all(is_clock));
        assert!(!["clk_en", "aclken", "ap_rst_n_clk2"].into_iter().any(is_clock));
    }
}
