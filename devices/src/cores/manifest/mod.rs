//! A core's manifest: its sources, its control port, and which register holds what in each function.

mod design;
mod function;
mod keys;
mod moved;
mod parameter;
mod profile;
mod register;
mod tapasco;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

pub use design::Design;
pub(crate) use design::dotted;
use function::Reader;
pub use keys::Scratch;
use keys::{Keys, Protocol};
pub(crate) use keys::{Level, PortKeys};
pub use parameter::ParameterValue;
pub(crate) use parameter::is_identifier;
use pqcha_runtime::spec::{ByteOrder, Function, PeSpec};
use pqcha_system::FileError;
use pqcha_system::settings::Settings;
pub use profile::Profile;
use toml::Value;

use crate::cores::built_in;
use crate::cores::name::plain;
use crate::cores::port::Port;

/// What a folder's manifest is called.
pub const FILE_NAME: &str = "core.toml";

/// Where TaPaSCo reads the return value.
const RETURN: u32 = 0x10;

/// The most bursts that Vivado's interconnect accepts from one master, in each direction.
pub const MOST_OUTSTANDING: u32 = 32;

#[derive(Clone)]
pub struct Manifest {
    /// Its id is 0 if the manifest gives none.
    pub pe: PeSpec,
    pub control: Control,
    /// Bytes beyond each buffer's end that the core may read.
    pub overread: u32,
    /// How many bursts each master has under way at most, in each direction.
    pub outstanding: Option<u32>,
    /// What a job returns if the memory has answered with an error.
    pub on_bus_error: Option<i32>,
    pub scratch: Option<Scratch>,
    pub max_cycles: Option<u64>,
    pub profile: Option<Profile>,
    /// Where each function is written.
    places: Vec<Range<usize>>,
    /// Parameters from the command line or a sweep file.
    overrides: Vec<Override>,
    is_built_in: bool,
    keys: Keys,
    text: Settings,
}

/// A value for a parameter, in place of the manifest's.
#[derive(Clone, PartialEq)]
pub struct Override {
    pub name: String,
    pub value: ParameterValue,
    /// The file or the option that gives it, and the line there.
    pub origin: (String, Option<u64>),
}

/// How the control port is driven.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control {
    /// Each job ends with a write of `ap_continue`.
    pub continues: bool,
    /// The end of a job is read from `ap_done`, and not from an interrupt.
    pub polls: bool,
    pub return_register: Option<u32>,
    /// It may differ between runs with the same inputs, as a timer's does.
    pub return_varies: bool,
    /// The registers that take 32 bits, not 64.
    pub narrow: BTreeSet<u32>,
    /// Those through which a buffer passes word by word, in place of its address.
    pub word_ports: BTreeSet<u32>,
}

/// What `pqcha core run` and messages call a function: `shake128`, or `ml-kem-768.encaps`.
pub fn title(function: &Function) -> String {
    function.scheme.map_or(function.name.clone(), |scheme| format!("{scheme}.{}", function.name))
}

impl Manifest {
    pub fn built_in() -> Result<Vec<Self>, FileError> {
        let parse = |(path, text): (&str, &str)| {
            let manifest = Self::parse(Settings::new(Path::new(path), text.into()))?;
            Ok(Self { is_built_in: true, ..manifest })
        };
        built_in::manifests().map(parse).collect()
    }

    /// What `--core` names: a manifest, a folder with one, or one of our cores.
    pub fn find(path: &Path) -> Result<Self, FileError> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
        let ours = Self::built_in()?;
        if let Some(named) = ours.iter().find(|it| Path::new(&it.pe.name) == path && !file.exists())
        {
            return Ok(named.clone());
        }
        if path.extension().is_some_and(|ending| ending == "json") {
            let error = FileError::new(path.display(), "is no manifest, and this needs Verilog");
            return Err(error.advise("`pqcha hls` makes both from a kernel.json"));
        }
        if path.extension().is_some_and(|ending| ["c", "h", "cpp"].iter().any(|c| ending == *c)) {
            let error = FileError::new(path.display(), "is a source, and no description of a core");
            return Err(error.advise("name the kernel.json that lists it, or that file's folder"));
        }
        let is_design = |ending: &str| ["v", "sv", "zip", "xo"].contains(&ending);
        if path.extension().and_then(|it| it.to_str()).is_some_and(is_design)
            || path.is_dir() && !file.exists()
        {
            let error =
                FileError::new(path.display(), format!("is no manifest, and has no {FILE_NAME}"));
            return Err(error.advise("`pqcha core init` drafts one"));
        }
        Self::parse(Settings::read(&file)?)
    }

    pub(crate) fn parse(text: Settings) -> Result<Self, FileError> {
        let keys: Keys = text.parse(1)?;
        for name in keys.name.iter().chain(&keys.top) {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-$".contains(c);
            if !name.get_ref().chars().all(is_plain) || !name.get_ref().starts_with(|c| c != '-') {
                return Err(text.error(
                    name.span(),
                    format!("`{name}` is no name of letters, digits and `_`"),
                ));
            }
        }
        if let Some(id) = keys.id.as_ref().filter(|id| *id.get_ref() == 0) {
            return Err(text.error(id.span(), "TaPaSCo's ids start at 1"));
        }
        if let Some(cycles) = keys.max_cycles.as_ref().filter(|it| *it.get_ref() == 0) {
            return Err(text.error(cycles.span(), "must be 1 or more"));
        }
        let order = match &keys.byte_order {
            Some(order) => {
                register::byte_order(order.get_ref()).map_err(|it| text.error(order.span(), it))?
            }
            None => ByteOrder::Little,
        };
        let return_register = return_register(&text, &keys)?;
        if let Some(count) = &keys.outstanding
            && !(1..=MOST_OUTSTANDING).contains(count.get_ref())
        {
            return Err(text.error(count.span(), format!("must be 1 to {MOST_OUTSTANDING}")));
        }
        if let Some(value) = keys.on_bus_error.as_ref().filter(|_| return_register.is_none()) {
            return Err(text.error(value.span(), "the core has no return register"));
        }
        let mut reader = Reader::new(&text, order, return_register);
        for (scheme, ops) in &keys.scheme {
            ops.iter().try_for_each(|(op, registers)| reader.add_nist(scheme, op, registers))?;
        }
        keys.function.iter().try_for_each(|(name, registers)| reader.add(name, registers))?;
        let (functions, places, narrow, word_ports) = reader.finish()?;

        let name = keys.name.as_ref().or(keys.top.as_ref()).map_or("core", |name| name.get_ref());
        Ok(Self {
            pe: PeSpec::new(name, keys.id.as_ref().map_or(0, |id| *id.get_ref()), functions),
            control: Control {
                continues: keys
                    .protocol
                    .as_ref()
                    .is_some_and(|it| *it.get_ref() == Protocol::ApCtrlChain),
                polls: keys.poll.as_ref().is_some_and(|poll| *poll.get_ref()),
                return_register,
                return_varies: keys.return_varies,
                narrow,
                word_ports,
            },
            overread: keys.overread,
            outstanding: keys.outstanding.as_ref().map(|count| *count.get_ref()),
            on_bus_error: keys.on_bus_error.as_ref().map(|value| *value.get_ref()),
            scratch: keys.scratch.as_ref().map(|scratch| *scratch.get_ref()),
            max_cycles: keys.max_cycles.as_ref().map(|cycles| *cycles.get_ref()),
            profile: keys.profile.as_ref().map(|it| Profile::read(&text, it)).transpose()?,
            places,
            overrides: Vec::new(),
            is_built_in: false,
            keys,
            text,
        })
    }

    /// Gives a parameter of the top module another value than the manifest does.
    pub fn set_parameter(&mut self, parameter: Override) {
        self.overrides.push(parameter);
    }

    /// Takes the parameters of the preset `name`, if it has one. Later calls of `set_parameter` go first.
    pub fn choose_preset(&mut self, name: &str) -> bool {
        let found = self.keys.presets.iter().find(|it| it.0.get_ref().eq_ignore_ascii_case(name));
        found
            .map(|(_, preset)| {
                preset.iter().for_each(|(key, value)| {
                    self.keys.parameters.remove(key);
                    self.keys.parameters.insert(key.clone(), value.clone());
                })
            })
            .is_some()
    }

    /// Those of one of our cores, unless a parameter beyond its presets is set.
    pub(crate) fn known_ports(&self) -> Option<Vec<Port>> {
        let profile = self.profile.iter().map(|it| Port {
            name: it.port.get_ref().clone(),
            bits: it.units.len() as u32,
            is_input: false,
        });
        (self.is_built_in && self.overrides.is_empty())
            .then(|| built_in::ports().chain(profile).collect())
    }

    /// Whether it has an id, and so is meant for a bitstream.
    pub fn is_for_card(&self) -> bool {
        self.keys.id.is_some()
    }

    /// Whether it is one of our cores, as the binary carries it.
    pub fn is_built_in(&self) -> bool {
        self.is_built_in
    }

    pub fn presets(&self) -> impl Iterator<Item = &str> {
        self.keys.presets.keys().map(|name| name.get_ref().as_str())
    }

    /// The title and the function that `name` stands for, whatever its case, `-` and `_`.
    pub fn function_named(&self, name: &str) -> Result<(String, &Function), String> {
        let titled = || self.pe.functions.iter().map(|function| (title(function), function));
        titled()
            .find(|it| it.0 == name)
            .or_else(|| titled().find(|it| plain(&it.0) == plain(name)))
            .ok_or_else(|| {
                let titles: Vec<_> = titled().map(|it| it.0).collect();
                format!("{} has no function `{name}`\n  it has {}", self.pe.name, titles.join(", "))
            })
    }

    pub fn path(&self) -> &Path {
        self.text.path()
    }

    /// An error about the function with this index.
    pub fn error_in(&self, function: usize, cause: String) -> FileError {
        self.text.error(self.places[function].clone(), cause)
    }

    /// An error at `span`, or else about the top module.
    pub(crate) fn error(&self, span: Option<Range<usize>>, cause: impl Into<String>) -> FileError {
        match span.or(self.keys.top.as_ref().map(|top| top.span())) {
            Some(span) => self.text.error(span, cause),
            None => FileError::new(self.path().display(), cause),
        }
    }

    pub(crate) fn ports(&self) -> &PortKeys {
        &self.keys.ports
    }
}

/// By default it is TaPaSCo's, unless an argument lies there, as in kernels for XRT.
fn return_register(text: &Settings, keys: &Keys) -> Result<Option<u32>, FileError> {
    let Some(given) = &keys.return_register else {
        let tables =
            keys.scheme.values().flat_map(|ops| ops.values()).chain(keys.function.values());
        let mut offsets =
            tables.flat_map(|it| it.keys()).filter_map(|key| register::offset(key.get_ref()).ok());
        return Ok((!offsets.any(|offset| offset < RETURN + 8)).then_some(RETURN));
    };
    match given.get_ref() {
        Value::Boolean(false) => Ok(None),
        Value::Integer(offset) => register::offset(&offset.to_string()).map(Some),
        _ => Err("`return` is a register such as 0x10, or false".into()),
    }
    .map_err(|cause| text.error(given.span(), cause))
}
