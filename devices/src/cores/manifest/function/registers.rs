//! What all functions of a core together say of each register: its width, and whether it is a word
//! port. These belong to the control port, so they cannot differ from one function to the next.

use std::collections::BTreeSet;
use std::ops::Range;

use pqcha_system::FileError;
use pqcha_system::settings::Settings;

use super::entry::Entry;
use crate::cores::manifest::control::WORD_BYTES;

/// Every use of a register by a function, in the order in which they were read.
#[derive(Default)]
pub(super) struct RegisterUses {
    uses: Vec<RegisterUse>,
}

struct RegisterUse {
    offset: u32,
    /// The width that the line gives, if any.
    bits: Option<u32>,
    is_word_port: bool,
    /// Where the line stands in the text.
    span: Range<usize>,
}

impl RegisterUses {
    /// Notes that the line at `span` puts `entry` into the register `offset`. Fails if another
    /// function disagrees about whether that register is a word port.
    pub fn add(&mut self, offset: u32, entry: &Entry, span: Range<usize>) -> Result<(), String> {
        let is_word_port = entry.is_word_port();
        let disagrees = |earlier: &RegisterUse| {
            earlier.offset == offset && earlier.is_word_port != is_word_port
        };
        if self.uses.iter().any(disagrees) {
            return Err(format!("{offset:#x} is a `port` in only one of two functions"));
        }
        self.uses.push(RegisterUse { offset, bits: entry.bits, is_word_port, span });
        Ok(())
    }

    /// Returns the offsets of the word ports.
    pub fn word_ports(&self) -> BTreeSet<u32> {
        self.uses.iter().filter(|used| used.is_word_port).map(|used| used.offset).collect()
    }

    /// Returns the offsets at which only 32 bits may be written: where a line says so, and one word
    /// before any register. Fails if a line gives 64 bits to one of them.
    pub fn narrow_registers(
        &self,
        text: &Settings,
        return_register: Option<u32>,
    ) -> Result<BTreeSet<u32>, FileError> {
        let mut narrow = BTreeSet::new();
        if let Some(offset) = return_register {
            narrow.insert(offset - WORD_BYTES);
        }
        for used in &self.uses {
            narrow.insert(used.offset - WORD_BYTES);
            if used.bits == Some(32) {
                narrow.insert(used.offset);
            }
        }

        for RegisterUse { offset, bits, span, .. } in &self.uses {
            if *bits == Some(64) && narrow.contains(offset) {
                let next = offset + WORD_BYTES;
                let cause = format!(
                    "{offset:#x} cannot have 64 bits: it has 32 elsewhere, or {next:#x} is used"
                );
                return Err(text.error(span.clone(), cause));
            }
        }
        Ok(narrow)
    }
}
