//! From one line of a function's table to the name and the kind of an argument.

use std::num::NonZeroU8;
use std::ops::RangeInclusive;

use pqcha_runtime::spec::{Buffer, ByteOrder, Function, Kind, Size};
use pqcha_system::settings::suggestion;

use super::entry::{COUNT, Entry};
use super::known::known_argument;
use super::size::parse_size;
use super::title;

/// The name of the register that points to the return values of a batch's operations.
pub(super) const STATUSES: &str = "statuses";

/// The arguments with which any function takes batches.
const BATCH_ARGUMENTS: [(&str, Kind); 3] =
    [(COUNT, Kind::Count), (STATUSES, Kind::Statuses), ("same_key", Kind::SameKey)];

/// The widths of a big-endian word, of which it must have a power of two.
const BIG_ENDIAN_WORD_BITS: RangeInclusive<u16> = 16..=512;

/// Returns the name and the kind of the argument that `entry` describes for the register `offset`.
///
/// `known` is pqcha's own description of the function, if it has one. A buffer gets
/// `default_order` unless the entry gives another.
pub(super) fn read_argument(
    offset: u32,
    entry: &Entry,
    known: Option<&Function>,
    default_order: ByteOrder,
) -> Result<(String, Kind), String> {
    let (name, mut kind) = if let Some(constant) = entry.constant {
        (format!("{offset:#x}"), Kind::Constant(constant as u64))
    } else if let Some(batch_argument) = batch_argument(entry) {
        batch_argument
    } else if let Some(known) = known {
        argument_of_known_function(entry, known)?
    } else {
        argument_of_own_function(entry)?
    };

    match &mut kind {
        Kind::Input(buffer) | Kind::Output(buffer) | Kind::InOut(buffer) => {
            apply_buffer_keys(buffer, entry, default_order)?;
        }
        _ if entry.describes_a_buffer() => {
            return Err(format!("`{name}` is a number; a buffer is an `input` or an `output`"));
        }
        _ => {}
    }
    Ok((name, kind))
}

/// Reads the value of `byte_order`.
pub(crate) fn parse_byte_order(text: &str) -> Result<ByteOrder, String> {
    let order = match text {
        "little" => Some(ByteOrder::Little),
        "reversed" => Some(ByteOrder::Reversed),
        _ => big_endian_word_bytes(text).map(ByteOrder::Big),
    };
    order.ok_or_else(|| {
        format!("`{text}` is none of \"little\", \"reversed\", and \"big16\" to \"big512\"")
    })
}

/// Returns the bytes of one word for a byte order such as `big32`.
fn big_endian_word_bytes(text: &str) -> Option<NonZeroU8> {
    let bits: u16 = text.strip_prefix("big")?.parse().ok()?;
    if !bits.is_power_of_two() || !BIG_ENDIAN_WORD_BITS.contains(&bits) {
        return None;
    }
    NonZeroU8::new((bits / 8) as u8)
}

fn batch_argument(entry: &Entry) -> Option<(String, Kind)> {
    let given = entry.name.as_ref()?;
    let (name, kind) = BATCH_ARGUMENTS.into_iter().find(|(name, _)| name == given)?;
    Some((name.into(), kind))
}

/// Reads an argument of a known function: one that pqcha knows by its name, or working memory.
fn argument_of_known_function(entry: &Entry, known: &Function) -> Result<(String, Kind), String> {
    if let Some(name) = &entry.name
        && entry.bytes.is_none()
    {
        return match known_argument(known, name) {
            Some(argument) => Ok((argument.name.clone(), argument.kind.clone())),
            None => Err(unknown_argument(name, known)),
        };
    }
    // An output that the function does not have is memory to work in: all room, and no content.
    if let Some(name) = &entry.output
        && known.argument(name).is_none()
    {
        let memory = Buffer::new(Size::fixed(0)).with_room(written_size(entry)?).secret();
        return Ok((name.clone(), Kind::Output(memory)));
    }
    Err("pqcha knows this function's buffers: give only the name, as in 0x20 = \"pk\"".into())
}

/// Reads an argument of a function of the user's own: a buffer with its size, or a number.
fn argument_of_own_function(entry: &Entry) -> Result<(String, Kind), String> {
    let buffer = || written_size(entry).map(Buffer::new);
    if let Some(name) = &entry.input {
        Ok((name.clone(), Kind::Input(buffer()?)))
    } else if let Some(name) = &entry.output {
        Ok((name.clone(), Kind::Output(buffer()?)))
    } else if let Some(name) = &entry.inout {
        Ok((name.clone(), Kind::InOut(buffer()?)))
    } else {
        // An entry that is neither a constant nor a buffer always has a `name`.
        Ok((entry.name.clone().unwrap_or_default(), Kind::Scalar))
    }
}

fn written_size(entry: &Entry) -> Result<Size, String> {
    match &entry.bytes {
        Some(bytes) => parse_size(bytes),
        None => Err("a buffer needs its size: `bytes = ...`".into()),
    }
}

/// Gives `buffer` the `byte_order`, `room` and `secret` of `entry`, as far as it has them.
fn apply_buffer_keys(
    buffer: &mut Buffer,
    entry: &Entry,
    default_order: ByteOrder,
) -> Result<(), String> {
    buffer.order = match &entry.byte_order {
        Some(order) => parse_byte_order(order)?,
        None => default_order,
    };
    if let Some(room) = &entry.room {
        buffer.room = Some(parse_size(room)?);
    }
    if let Some(is_secret) = entry.secret {
        buffer.secret = is_secret;
    }
    Ok(())
}

/// Says that `known` has no argument `name`, and which ones it has.
fn unknown_argument(name: &str, known: &Function) -> String {
    let mut names: Vec<_> = known.arguments.iter().map(|argument| argument.name.as_str()).collect();
    names.extend(BATCH_ARGUMENTS.map(|(name, _)| name));
    let cause = format!("{} has no `{name}`, only {}", title(known), names.join(", "));
    match suggestion(name, names) {
        Some(suggestion) => format!("{cause}; {suggestion}"),
        None => cause,
    }
}
