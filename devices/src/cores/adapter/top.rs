//! The adapter's top module, whose text is in `top.sv.j2`.

use serde::Serialize;

use super::channels::Channel;
use super::library::with_own_prefix;
use super::nets::{Nets, escaped};
use super::schedule::Schedule;
use super::subject::Subject;
use crate::cores::error::BuildError;
use crate::cores::manifest::{BAD_ARGUMENT, BUS_ERROR, Design, Masters};
use crate::cores::template::render;
use crate::cores::words::underscored;
use crate::ports::Addressing;

/// A piece names its channel in 8 bits, and copies have a channel of their own.
const MOST_CHANNELS: usize = 255;

#[derive(Serialize)]
pub(super) struct Top {
    pub module: String,
    /// The core's own top module.
    core: String,
    /// The name of each parameter that is set, and its value as Verilog text.
    parameters: Vec<(String, String)>,
    nets: Nets,
    channels: Vec<Channel>,
    schedule: Schedule,
    #[serde(skip)]
    pub masters: Masters,
    has_master: bool,
    puts_locals: bool,
    /// How many argument registers there are, and which of them selects the function.
    arguments: usize,
    selector: Option<usize>,
    widths: Widths,
    bad_argument: i32,
    bus_error: i32,
}

/// The sizes of the adapter's units.
#[derive(Serialize)]
struct Widths {
    word_bytes: u32,
    address_bits: u32,
    index_bits: u32,
    line_bits: u32,
    /// Every word has a multiple of this many bits.
    grain: u32,
}

impl Top {
    pub fn new(subject: &Subject<'_>, design: &Design) -> Result<Self, BuildError> {
        if let Some((spec, _)) = subject.channels.get(MOST_CHANNELS) {
            return Err(subject
                .error(&spec.span, format!("an adapter has at most {MOST_CHANNELS} channels"))
                .into());
        }
        let nets = Nets::new(subject)?;
        let schedule = Schedule::new(subject, &nets)?;
        let mut channels = Vec::new();
        for (index, most_words_read) in schedule.most_words_read.iter().enumerate() {
            channels.push(Channel::new(subject, &nets, index, *most_words_read)?);
        }

        let manifest = subject.manifest;
        let selector = manifest.has_selector().then(|| manifest.most_adapted_arguments());
        let has_master = schedule.tables.use_memory();
        let plain_name = underscored(&manifest.pe.name);
        Ok(Self {
            module: format!("pqcha_{plain_name}_adapter"),
            core: escaped(&design.top),
            parameters: design
                .parameters
                .iter()
                .map(|(name, value)| (escaped(name), value.clone()))
                .collect(),
            masters: Masters {
                of_adapter: has_master,
                of_core: !subject.wiring.masters.is_empty(),
            },
            has_master,
            puts_locals: schedule.tables.put_locals(),
            arguments: (manifest.most_adapted_arguments() + usize::from(selector.is_some())).max(1),
            selector,
            widths: Widths::new(subject, &schedule),
            bad_argument: BAD_ARGUMENT,
            bus_error: BUS_ERROR,
            nets,
            channels,
            schedule,
        })
    }

    pub fn verilog(&self) -> Result<String, BuildError> {
        render("adapter.sv", &with_own_prefix(include_str!("top.sv.j2")), self)
    }
}

impl Widths {
    fn new(subject: &Subject<'_>, schedule: &Schedule) -> Self {
        let addressed =
            subject.channels.iter().filter(|(spec, _)| spec.kind.addressing != Addressing::None);
        let has_whole_bytes =
            subject.channels.iter().all(|(_, wiring)| wiring.word_bits.is_multiple_of(8));
        Self {
            word_bytes: schedule.tables.word_bits.div_ceil(8),
            address_bits: addressed.map(|(_, wiring)| wiring.address_bits).max().unwrap_or(1),
            index_bits: bits_for(schedule.tables.longest()),
            // One value stands for no job, and one for a job that has finished.
            line_bits: bits_for(schedule.timed_lines + 1),
            grain: if has_whole_bytes { 8 } else { 1 },
        }
    }
}

/// Counts the bits of a signal whose greatest value is `value`.
fn bits_for(value: usize) -> u32 {
    value.max(1).ilog2() + 1
}
