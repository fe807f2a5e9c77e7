//! How a core's control port is driven, and which offsets in it a manifest may name.

use std::collections::BTreeSet;

use pqcha_system::FileError;
use pqcha_system::settings::Settings;
use toml::Value;

use super::keys::Keys;

/// The registers below this offset start the core and handle its interrupt, in TaPaSCo and Vitis.
pub(crate) const FIRST_FREE_OFFSET: u32 = 0x10;

/// No register lies at or above this offset.
const OFFSET_LIMIT: u32 = 1 << 30;

/// The bytes of one word of the control port. Every register lies at a multiple of this.
pub(super) const WORD_BYTES: u32 = 4;

/// Where TaPaSCo reads the return value, which has two words.
pub(super) const TAPASCO_RETURN_REGISTER: u32 = 0x10;

/// How the control port is driven. Registers are given by their offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control {
    /// Whether each job ends with a write of `ap_continue`.
    pub continues: bool,
    /// Whether the end of a job is read from `ap_done`, and not from an interrupt.
    pub polls: bool,
    /// The register with the return value, if the core has one.
    pub return_register: Option<u32>,
    /// Whether the return value may differ between runs with the same inputs, as a timer's does.
    pub return_varies: bool,
    /// The registers that take 32 bits. All others take 64.
    pub narrow: BTreeSet<u32>,
    /// The registers through which a buffer passes word by word, in place of its address.
    pub word_ports: BTreeSet<u32>,
}

/// Reads the offset of a register, such as `0x20` or `32`.
pub(super) fn parse_offset(key: &str) -> Result<u32, String> {
    let number = match key.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => key.parse(),
    };
    let Ok(offset @ ..OFFSET_LIMIT) = number else {
        return Err(format!(
            "`{key}` is no register like 0x20; the register stands left of the `=`"
        ));
    };
    if offset < FIRST_FREE_OFFSET {
        return Err(format!("{offset:#x} is one of the control registers, which end at 0xf"));
    }
    if offset % WORD_BYTES != 0 {
        return Err(format!("{offset:#x} is no multiple of {WORD_BYTES}"));
    }
    Ok(offset)
}

/// Returns the offset of the return register, or `None` if the core has none.
pub(super) fn return_register(text: &Settings, keys: &Keys) -> Result<Option<u32>, FileError> {
    let Some(key) = &keys.return_register else { return Ok(default_return_register(keys)) };
    let register = match key.get_ref() {
        Value::Boolean(false) => Ok(None),
        Value::Integer(offset) => parse_offset(&offset.to_string()).map(Some),
        _ => Err("`return` is a register such as 0x10, or false".into()),
    };
    register.map_err(|cause| text.error(key.span(), cause))
}

/// Returns TaPaSCo's return register, unless an argument lies there, as in kernels for XRT.
fn default_return_register(keys: &Keys) -> Option<u32> {
    let nist_calls = keys.scheme.values().flat_map(|ops| ops.values());
    let functions = nist_calls.chain(keys.function.values());
    for key in functions.flat_map(|function| function.keys()) {
        if let Ok(offset) = parse_offset(key.get_ref())
            && offset < TAPASCO_RETURN_REGISTER + 2 * WORD_BYTES
        {
            return None;
        }
    }
    Some(TAPASCO_RETURN_REGISTER)
}
