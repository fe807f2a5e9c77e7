//! Writes the manifest of a core behind its adapter, which is a PE like any other.
//!
//! Each function has its arguments in TaPaSCo's registers, in their order and without its constants.
//! If there are several functions, the register after the longest list holds the index of the one meant.

use std::path::PathBuf;

use pqcha_runtime::spec::{Argument, Function, Kind, Meaning, register};
use pqcha_software::functions::StandardFunction;
use pqcha_system::FileError;
use pqcha_system::settings::Settings;
use toml::{Table, Value};

use super::control::parse_offset;
use super::function::{BLOCK_KEYS, ONLY_IF, RETURNS, written_returns, written_size};
use super::keys::{FunctionTable, SCHEMA};
use super::relocate::insert_paths;
use super::{Design, Manifest, title};

/// What an adapter returns for arguments with which it cannot take the steps.
pub(crate) const BAD_ARGUMENT: i32 = -4;

/// What an adapter returns if the memory or the core has answered a transfer with an error.
pub(crate) const BUS_ERROR: i32 = -5;

/// The keys that mean the same behind an adapter.
const KEPT_KEYS: [&str; 7] =
    ["schema", "id", "return_varies", "overread", "address_bits", "on_bus_error", "scratch"];

/// The bursts that the PE shell's master has under way at most.
const OUTSTANDING_OF_SHELL: u32 = 8;

/// A call may take this many cycles beyond `max_cycles`, for the transfers and the uncounted steps.
const CYCLES_OF_ADAPTER: u64 = 1_000_000;

/// Which AXI4 masters a core has behind its adapter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Masters {
    pub of_adapter: bool,
    pub of_core: bool,
}

/// Tells whether the host gives `argument` to an adapter. The adapter knows the constants itself.
pub(crate) fn has_register(argument: &Argument) -> bool {
    !matches!(argument.kind, Kind::Constant(_))
}

impl Manifest {
    /// Lists the functions that an adapter offers, each with its index among the core's functions.
    pub(crate) fn adapted_functions(&self) -> impl Iterator<Item = (usize, &Function)> {
        self.pe.functions.iter().enumerate().filter(|(_, function)| !self.has_word_port(function))
    }

    /// Counts the registers that the longest list of arguments takes.
    pub(crate) fn most_adapted_arguments(&self) -> usize {
        let count =
            |function: &Function| function.arguments.iter().filter(|own| has_register(own)).count();
        self.adapted_functions().map(|(_, function)| count(function)).max().unwrap_or(0)
    }

    /// Tells whether an adapter needs a register that says which function is meant.
    pub(crate) fn has_selector(&self) -> bool {
        self.adapted_functions().count() > 1
    }

    /// Returns the manifest of the adapted core with no sources, which is enough to call it on a card.
    pub(super) fn adapted_interface(&self) -> Result<Self, FileError> {
        self.parse_adapted(&self.adapted_keys(Masters::default())?)
    }

    /// Returns the manifest of `design`, which is the core with its adapter as the top module.
    pub(crate) fn adapted(&self, design: &Design, masters: Masters) -> Result<Self, FileError> {
        let mut keys = self.adapted_keys(masters)?;
        keys.insert("top".into(), design.top.as_str().into());
        insert_paths(&mut keys, "sources", &design.files);
        insert_paths(&mut keys, "include", &design.search);
        if self.lists_data() {
            keys.insert("data".into(), Value::Array(Vec::new()));
            insert_paths(&mut keys, "data", &design.data);
        }
        let defines =
            design.defines.iter().map(|(name, text)| (name.clone(), text.as_str().into()));
        keys.insert("defines".into(), Table::from_iter(defines).into());
        self.parse_adapted(&keys)
    }

    /// Reads `keys` as if they stood beside this manifest. Fails unless each argument has kept its kind.
    fn parse_adapted(&self, keys: &Table) -> Result<Self, FileError> {
        let mut path = self.path().as_os_str().to_owned();
        path.push(" (behind its adapter)");
        let adapted = Self::parse(Settings::new(&PathBuf::from(path), keys.to_string()))?;
        for (index, function) in self.adapted_functions() {
            let again = adapted.pe.functions.iter().find(|again| title(again) == title(function));
            for argument in function.arguments.iter().filter(|argument| has_register(argument)) {
                let name = &argument.name;
                if again
                    .and_then(|again| again.argument(name))
                    .is_none_or(|again| again.kind != argument.kind)
                {
                    let cause =
                        format!("in the registers of a PE, `{name}` has a meaning of its own");
                    return Err(self
                        .error_in(index, cause)
                        .advise("give the argument another name"));
                }
            }
        }
        Ok(adapted)
    }

    /// Writes all keys but those that name the sources.
    fn adapted_keys(&self, masters: Masters) -> Result<Table, FileError> {
        let mut keys: Table = self.text.parse(SCHEMA)?;
        // The steps give the core its byte order. Behind a register adapter, the host still does.
        keys.retain(|key, _| {
            KEPT_KEYS.contains(&key) || (key == "byte_order" && self.script.is_none())
        });
        keys.insert("name".into(), self.pe.name.as_str().into());
        if let Some(cycles) = self.max_cycles {
            let cycles =
                i64::try_from(cycles.saturating_add(CYCLES_OF_ADAPTER)).unwrap_or(i64::MAX);
            keys.insert("max_cycles".into(), cycles.into());
        }
        if self.script.is_none() && self.control.return_register.is_none() {
            keys.insert("return".into(), false.into());
        }
        if self.has_narrow_address() {
            let bits = self.address_bits.unwrap_or(u32::BITS).min(u32::BITS);
            keys.insert("address_bits".into(), bits.into());
        }
        self.describe_masters(masters, &mut keys);

        for (selector, (index, function)) in (0..).zip(self.adapted_functions()) {
            let mut registers = self.adapted_table(index);
            if self.has_selector() {
                registers
                    .insert(offset_key(self.most_adapted_arguments()), Value::Integer(selector));
            }
            match function.scheme {
                Some(scheme) => insert_at(
                    &mut keys,
                    &["scheme", &scheme.to_string(), &function.name],
                    registers,
                ),
                None => insert_at(&mut keys, &["function", &function.name], registers),
            }
        }
        Ok(keys)
    }

    /// Tells whether the core has only 32 bits for the address of some buffer.
    fn has_narrow_address(&self) -> bool {
        let mut arguments = self.pe.functions.iter().flat_map(|function| &function.arguments);
        arguments.any(|argument| {
            argument.kind.buffer().is_some() && self.control.narrow.contains(&argument.register)
        })
    }

    fn describe_masters(&self, masters: Masters, keys: &mut Table) {
        let outstanding = match (masters.of_adapter, masters.of_core) {
            (true, true) => self.outstanding.map(|bursts| bursts.max(OUTSTANDING_OF_SHELL)),
            (true, false) => Some(OUTSTANDING_OF_SHELL),
            (false, _) => self.outstanding,
        };
        if let Some(bursts) = outstanding {
            keys.insert("outstanding".into(), bursts.into());
        }
        if masters.of_adapter && !masters.of_core {
            keys.insert("on_bus_error".into(), BUS_ERROR.into());
        }
    }

    /// Writes the table of the function with `index`, without the register that selects it.
    fn adapted_table(&self, index: usize) -> Table {
        let function = &self.pe.functions[index];
        let written = self.keys.function_at(&self.function_spans[index]);
        let mut table = Table::new();
        let arguments = function.arguments.iter().filter(|argument| has_register(argument));
        for (position, argument) in arguments.enumerate() {
            let entry = written.and_then(|written| written_entry(written, argument));
            table.insert(
                offset_key(position),
                entry.unwrap_or_else(|| entry_of(argument, function)),
            );
        }
        for key in BLOCK_KEYS.into_iter().chain([RETURNS, ONLY_IF]) {
            let value = written.and_then(|written| written.get(key));
            table.extend(value.map(|value| (key.into(), value.clone())));
        }
        if let Some(script) = &self.script {
            table.insert(RETURNS.into(), written_returns(&with_failures(&function.returns)));
            let only_if = script.programs[index].only_if.as_deref();
            table.extend(only_if.map(|condition| (ONLY_IF.into(), condition.into())));
        }
        table
    }
}

fn offset_key(argument: usize) -> String {
    format!("{:#x}", register(argument))
}

/// Returns the entry that `written` has for `argument`. It loses its width, since each of an adapter's
/// registers has 64 bits.
fn written_entry(written: &FunctionTable, argument: &Argument) -> Option<Value> {
    let (_, entry) =
        written.iter().find(|(key, _)| parse_offset(key.get_ref()) == Ok(argument.register))?;
    let mut entry = entry.clone();
    if let Value::Table(keys) = &mut entry {
        keys.remove("bits");
    }
    Some(entry)
}

/// Writes the entry for an argument of a function with steps.
fn entry_of(argument: &Argument, function: &Function) -> Value {
    let name = Value::from(argument.name.as_str());
    let is_known = function.scheme.is_some() || StandardFunction::named(&function.name).is_some();
    let (direction, buffer) = match &argument.kind {
        _ if is_known => return name,
        Kind::Input(buffer) => ("input", buffer),
        Kind::Output(buffer) => ("output", buffer),
        Kind::InOut(buffer) => ("inout", buffer),
        _ => return name,
    };
    let entry = [
        (direction, name),
        ("bytes", written_size(&buffer.size)),
        ("secret", buffer.secret.into()),
    ];
    Table::from_iter(entry.map(|(key, value)| (key.into(), value))).into()
}

/// Adds the failures that an adapter reports to `returns`, unless the function's value is no status.
fn with_failures(returns: &[(i32, Meaning)]) -> Vec<(i32, Meaning)> {
    let failures = [
        (
            BAD_ARGUMENT,
            Meaning::Failed("the arguments do not fit the core's pins or its steps".into()),
        ),
        (BUS_ERROR, Meaning::Failed("the memory or the core has answered with an error".into())),
    ];
    if returns.is_empty() { Vec::new() } else { [returns, &failures].concat() }
}

/// Puts `table` at the end of the dotted key `path`.
fn insert_at(keys: &mut Table, path: &[&str], table: Table) {
    let Some((first, rest)) = path.split_first() else { return keys.extend(table) };
    if let Value::Table(inner) = keys.entry(*first).or_insert(Table::new().into()) {
        insert_at(inner, rest, table);
    }
}
