//! A core's manifest: its sources, its control port, and which register holds what in each function.
//!
//! `docs/reference/manifests.md` describes the format. This module may use the readers of Verilog text, the
//! built-in cores' files and the standard functions. It starts no tool.
//!
//! | Module | Job |
//! |---|---|
//! | `keys`, `source_keys` | The TOML as it is written. A new key starts here |
//! | `find` | From what `--core` names to a manifest |
//! | `parse` | Checking the keys, and making a [`Manifest`] of them |
//! | `control` | How the control port is driven, and which offsets are registers |
//! | `function` | From a table of registers to a function |
//! | `steps` | The channels and the steps of a core that is no TaPaSCo PE |
//! | `profile` | The output that tells which units are busy |
//! | `value`, `parameters` | Values of parameters and macros; presets and overrides |
//! | `design`, `paths` | What a tool needs to elaborate the core; the paths that lead to it |
//! | `file_list` | Reading a simulator's file list |
//! | `assembly` | How VHDL is read, and what is joined to the top module |
//! | `relocate` | The manifest again, for a copy or a netlist of the core |
//! | `tapasco` | Whether libtapasco can drive the core |
//! | `adapted` | The manifest of the core behind an adapter, which libtapasco can drive |

mod adapted;
mod assembly;
mod control;
mod design;
mod file_list;
mod find;
mod function;
mod keys;
mod parameters;
mod parse;
mod paths;
mod profile;
mod relocate;
mod source_keys;
pub(crate) mod steps;
mod tapasco;
mod value;

use std::ops::Range;
use std::path::Path;

pub(super) use adapted::{BAD_ARGUMENT, BUS_ERROR, Masters, has_register};
pub(super) use assembly::{Beside, Configured, VhdlOptions};
pub use control::Control;
pub(crate) use control::FIRST_FREE_OFFSET;
pub use design::Design;
pub(crate) use design::dotted;
pub(super) use file_list::{SurveyedList, is_file_list};
pub(super) use function::known_argument;
pub use function::title;
use keys::Keys;
pub use keys::Scratch;
pub(super) use keys::{Level, PortKeys, SCHEMA};
pub use parameters::Override;
use pqcha_runtime::fold_name;
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};
pub use profile::Profile;
pub use value::ParameterValue;
pub(crate) use value::is_identifier;

use crate::cores::built_in;
use crate::cores::port::Port;

/// What a folder's manifest is called.
pub const FILE_NAME: &str = "core.toml";

/// The most bursts that Vivado's interconnect accepts from one master, in each direction.
pub const MOST_OUTSTANDING: u32 = 32;

/// The description of one Verilog core, read and checked.
#[derive(Clone)]
pub struct Manifest {
    /// The core's name, id and functions. The id is 0 if the manifest gives none.
    pub pe: PeSpec,
    /// How the control port is driven.
    pub control: Control,
    /// Its channels and steps, if it is not driven through TaPaSCo's registers.
    pub(crate) script: Option<steps::Script>,
    /// How many bytes beyond each buffer's end the core may read.
    pub overread: u32,
    /// How many bits of an address the core keeps, if that is fewer than its ports have.
    pub address_bits: Option<u32>,
    /// How many bursts each master has under way at most, in each direction.
    pub outstanding: Option<u32>,
    /// What a job returns if the memory has answered with an error.
    pub on_bus_error: Option<i32>,
    /// Memory at a fixed address that the core may use as it likes.
    pub scratch: Option<Scratch>,
    /// The deadline of one call, in cycles.
    pub max_cycles: Option<u64>,
    /// The output that tells which of the core's units are busy.
    pub profile: Option<Profile>,
    /// Where in the text each function of `pe` is named.
    function_spans: Vec<Range<usize>>,
    /// Parameters from the command line or a sweep file, in the order in which they were set.
    overrides: Vec<Override>,
    /// The preset that was chosen last.
    preset: Option<String>,
    is_built_in: bool,
    /// Whether its sources are a netlist that Yosys has written.
    pub(crate) is_netlist: bool,
    /// The keys as they are written, except that a chosen preset has been merged into `parameters`.
    keys: Keys,
    /// The file's path and text, from which an error gets its line.
    text: Settings,
}

impl Manifest {
    /// Returns the path of the manifest's file.
    pub fn path(&self) -> &Path {
        self.text.path()
    }

    /// Returns the manifest's text.
    pub(super) fn written(&self) -> &str {
        self.text.whole()
    }

    /// Tells whether the core has an id, and so is meant for a bitstream.
    pub fn is_for_card(&self) -> bool {
        self.keys.id.is_some()
    }

    /// Tells whether this is one of our cores, as the binary carries it.
    pub fn is_built_in(&self) -> bool {
        self.is_built_in
    }

    /// Tells whether the core gets randomness: on a random input, or from `random(n)` in its steps.
    pub fn takes_randomness(&self) -> bool {
        let programs = self.script.iter().flat_map(|script| &script.programs);
        let mut steps = programs.flat_map(|program| program.all_steps());
        !self.ports().random.is_empty() || steps.any(|step| step.reads(&steps::Place::Random))
    }

    /// Finds the function whose [`title`] is `name`, and returns it with that title. If no title is
    /// exactly `name`, case, `-` and `_` do not count. The error lists the core's functions.
    pub fn function_named(&self, name: &str) -> Result<(String, &Function), String> {
        let titles: Vec<_> = self.pe.functions.iter().map(title).collect();
        let exact = titles.iter().position(|title| title == name);
        let similar = titles.iter().position(|title| fold_name(title) == fold_name(name));
        match exact.or(similar) {
            Some(index) => Ok((titles[index].clone(), &self.pe.functions[index])),
            None => {
                let core = &self.pe.name;
                Err(format!("{core} has no function `{name}`\n  it has {}", titles.join(", ")))
            }
        }
    }

    /// Makes an error on the line that names the function with the index `function`.
    pub fn error_in(&self, function: usize, cause: String) -> FileError {
        self.text.error(self.function_spans[function].clone(), cause)
    }

    /// Makes an error on the line of `span`, or else on the line that names the top module.
    pub(crate) fn error(&self, span: Option<Range<usize>>, cause: impl Into<String>) -> FileError {
        let span_of_top = self.keys.top.as_ref().map(Spanned::span);
        match span.or(span_of_top) {
            Some(span) => self.text.error(span, cause),
            None => FileError::new(self.path().display(), cause),
        }
    }

    /// Names the file and the line of `span`.
    pub(crate) fn place_of(&self, span: &Range<usize>) -> String {
        let (line, _) = self.quote(span);
        format!("{}:{line}", self.path().display())
    }

    /// Returns the number of the line on which `span` begins, and what is written there.
    pub(super) fn quote(&self, span: &Range<usize>) -> (u64, &str) {
        (self.text.error(span.clone(), "").line.unwrap_or(1), self.text.excerpt(span.clone()))
    }

    /// Returns the port that the manifest names as the clock, if it names one.
    pub fn named_clock(&self) -> Option<&str> {
        self.keys.ports.clock.as_ref().map(|name| name.get_ref().as_str())
    }

    /// Returns the manifest's `[ports]` table.
    pub(super) fn ports(&self) -> &PortKeys {
        &self.keys.ports
    }

    /// Tells whether the manifest has the key `data`, and so vouches that no other file is read unseen.
    pub(super) fn lists_data(&self) -> bool {
        self.keys.data.is_some()
    }

    /// Returns the ports of the top module, if they are known without Verilator. They are for one of
    /// our cores, unless a parameter is set otherwise than by a preset.
    pub(crate) fn known_ports(&self) -> Option<Vec<Port>> {
        if !self.is_built_in || !self.overrides.is_empty() {
            return None;
        }
        let mut ports = built_in::ports(&self.parameters_as_verilog().ok()?)?;
        if let Some(profile) = &self.profile {
            ports.push(Port {
                name: profile.port.get_ref().clone(),
                bits: profile.units.len() as u32,
                is_input: false,
            });
        }
        Some(ports)
    }
}
