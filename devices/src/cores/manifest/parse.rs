//! Checks the keys of a manifest, and makes a [`Manifest`] of them.

use pqcha_runtime::spec::{ByteOrder, PeSpec};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};

use super::control::{Control, return_register};
use super::function::{parse_byte_order, read_functions};
use super::keys::{Keys, Protocol, SCHEMA};
use super::profile::Profile;
use super::steps::{add_limits, has_steps, read_script};
use super::{MOST_OUTSTANDING, Manifest};

/// The name of a core whose manifest has neither `name` nor `top`.
const DEFAULT_NAME: &str = "core";

impl Manifest {
    /// Reads the manifest in `text`. No other file is opened until the design is asked for.
    pub(crate) fn parse(text: Settings) -> Result<Self, FileError> {
        let keys: Keys = text.parse(SCHEMA)?;
        check_names(&text, &keys)?;
        check_not_zero(&text, &keys)?;
        let byte_order = default_byte_order(&text, &keys)?;
        let return_register = return_register(&text, &keys)?;
        check_bus_keys(&text, &keys, return_register)?;
        check_keys_suit_the_script(&text, &keys)?;
        let (script, functions) = if has_steps(&keys) {
            let (script, functions) = read_script(&text, &keys, byte_order)?;
            (Some(script), functions)
        } else {
            let mut functions = read_functions(&text, &keys, byte_order, return_register)?;
            add_limits(&text, &keys, &mut functions)?;
            (None, functions)
        };
        let profile = match &keys.profile {
            Some(profile) => Some(Profile::read(&text, profile)?),
            None => None,
        };

        let name = match keys.name.as_ref().or(keys.top.as_ref()) {
            Some(name) => name.get_ref(),
            None => DEFAULT_NAME,
        };
        let id = value_of(&keys.id).unwrap_or(0);
        let control = Control {
            continues: value_of(&keys.protocol) == Some(Protocol::ApCtrlChain),
            polls: value_of(&keys.poll).unwrap_or(false),
            return_register,
            return_varies: keys.return_varies,
            narrow: functions.narrow_registers,
            word_ports: functions.word_ports,
        };
        Ok(Self {
            pe: PeSpec::new(name, id, functions.functions),
            control,
            script,
            overread: keys.overread,
            address_bits: value_of(&keys.address_bits),
            outstanding: value_of(&keys.outstanding),
            on_bus_error: value_of(&keys.on_bus_error),
            scratch: value_of(&keys.scratch),
            max_cycles: value_of(&keys.max_cycles),
            profile,
            function_spans: functions.spans,
            overrides: Vec::new(),
            preset: None,
            is_built_in: false,
            is_netlist: false,
            keys,
            text,
        })
    }
}

/// Returns the value of an optional key, without its place in the text.
fn value_of<T: Copy>(key: &Option<Spanned<T>>) -> Option<T> {
    key.as_ref().map(|key| *key.get_ref())
}

/// Fails if `name` or `top` is empty, could pass for an option, or has an unusual character.
fn check_names(text: &Settings, keys: &Keys) -> Result<(), FileError> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_-$".contains(letter);
    for key in keys.name.iter().chain(&keys.top) {
        let name = key.get_ref();
        if name.is_empty() || name.starts_with('-') || !name.chars().all(is_allowed) {
            let cause = format!("`{name}` is no name of letters, digits and `_`");
            return Err(text.error(key.span(), cause));
        }
    }
    Ok(())
}

/// Fails if `id` or `max_cycles` is 0.
fn check_not_zero(text: &Settings, keys: &Keys) -> Result<(), FileError> {
    if let Some(id) = &keys.id
        && *id.get_ref() == 0
    {
        return Err(text.error(id.span(), "TaPaSCo's ids start at 1"));
    }
    if let Some(cycles) = &keys.max_cycles
        && *cycles.get_ref() == 0
    {
        return Err(text.error(cycles.span(), "must be 1 or more"));
    }
    Ok(())
}

/// Fails if `address_bits` or `outstanding` is out of range, or if `on_bus_error` has no register to be returned in.
fn check_bus_keys(
    text: &Settings,
    keys: &Keys,
    return_register: Option<u32>,
) -> Result<(), FileError> {
    // libtapasco puts buffers anywhere in 4 GiB. Any core needs room for a few keys.
    let least_bits = if keys.id.is_some() { 32 } else { 12 };
    if let Some(bits) = &keys.address_bits
        && !(least_bits..=u64::BITS).contains(bits.get_ref())
    {
        let which = if keys.id.is_some() { ", for a core that has an `id` for a card" } else { "" };
        return Err(text.error(bits.span(), format!("must be {least_bits} to 64{which}")));
    }
    if let Some(count) = &keys.outstanding
        && !(1..=MOST_OUTSTANDING).contains(count.get_ref())
    {
        return Err(text.error(count.span(), format!("must be 1 to {MOST_OUTSTANDING}")));
    }
    if let Some(value) = &keys.on_bus_error
        && return_register.is_none()
    {
        return Err(text.error(value.span(), "the core has no return register"));
    }
    Ok(())
}

/// Fails if a manifest with steps has a key of the register protocol, or one without has a channel.
fn check_keys_suit_the_script(text: &Settings, keys: &Keys) -> Result<(), FileError> {
    if !has_steps(keys) {
        return match keys.channel.keys().chain(keys.steps.keys()).next() {
            Some(name) => {
                Err(text.error(name.span(), "no function has `steps` that could use this"))
            }
            None => Ok(()),
        };
    }
    let spans = [
        keys.protocol.as_ref().map(Spanned::span),
        keys.poll.as_ref().map(Spanned::span),
        keys.return_register.as_ref().map(Spanned::span),
        keys.on_bus_error.as_ref().map(Spanned::span),
        keys.ports.interrupt.as_ref().map(Spanned::span),
        keys.ports.control.as_ref().map(Spanned::span),
    ];
    match spans.into_iter().flatten().next() {
        Some(span) => {
            Err(text.error(span, "this key is for TaPaSCo's registers, and the core has steps"))
        }
        None => Ok(()),
    }
}

/// Returns the byte order of each buffer that has none of its own.
fn default_byte_order(text: &Settings, keys: &Keys) -> Result<ByteOrder, FileError> {
    let Some(order) = &keys.byte_order else { return Ok(ByteOrder::Little) };
    parse_byte_order(order.get_ref()).map_err(|cause| text.error(order.span(), cause))
}
