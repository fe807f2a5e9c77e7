//! Tries changes to a manifest, from the cheapest to find, until a failed call is right.

use std::collections::BTreeSet;
use std::num::NonZeroU16;
use std::slice;

use pqcha_runtime::spec::{Function, Kind};

use super::Started;
use super::change::{Change, WORD_BYTES};
use crate::cores::manifest::{Control, FIRST_FREE_OFFSET};
use crate::ports::registers::CONTROL;

/// The alignments that are tried, the likeliest first.
const ALIGNMENTS: [u16; 11] = [8, 16, 32, 64, 128, 256, 512, 1024, 4096, 4, 1];

/// Registers are sought within this many bytes of those that the function writes.
const NEAR_BYTES: u32 = 0x40;

/// The core reads a register if its result is not the same for all of these values.
const PROBING_VALUES: [u64; 3] = [0, 1, 0xffff_fffe];

/// The constants up to this one are tried in a register, since they may choose a mode or a level.
const HIGHEST_SMALL_CONSTANT: u64 = 8;

/// Makes the failed call with some changes. It gives `None` if no simulation can be opened.
type Trial<'a, Wrong> = &'a dyn Fn(&[Change]) -> Option<Result<(), Wrong>>;

pub(super) struct Search<'a, Wrong> {
    pub control: &'a Control,
    pub function: &'a Function,
    /// The width of the control port's address.
    pub address_bits: u32,
    pub trial: Trial<'a, Wrong>,
}

impl<Wrong: PartialEq> Search<'_, Wrong> {
    /// Finds a change with which the call is right. The error lists the registers that the core reads,
    /// that the function does not write, and in which no value has helped.
    pub fn run(&self, started: Started) -> Result<Change, Vec<u32>> {
        let fails_again = matches!((self.trial)(&[]), Some(Err(_)));
        if !fails_again {
            return Err(Vec::new());
        }
        // Any write delays the next start, and that alone could hide a fault of the core.
        let idle_write = Change::Constant { offset: CONTROL, value: 0 };
        if !self.control.continues && self.helps(&Change::Continue) && !self.helps(&idle_write) {
            return Ok(Change::Continue);
        }
        if started == Started::InBatch
            && let Some(change) = self.strides().into_iter().find(|change| self.helps(change))
        {
            return Ok(change);
        }
        let unwritten = self.unwritten_registers();
        let mut changes = unwritten.iter().flat_map(|&offset| self.contents(offset));
        changes.find(|change| self.helps(change)).ok_or_else(|| unwritten.clone())
    }

    fn helps(&self, change: &Change) -> bool {
        matches!((self.trial)(slice::from_ref(change)), Some(Ok(())))
    }

    /// Lists the other strides: first those that keep every buffer's room.
    fn strides(&self) -> Vec<Change> {
        let own = self.function.alignment;
        let others =
            ALIGNMENTS.into_iter().filter_map(NonZeroU16::new).filter(|&other| other != own);
        let mut changes: Vec<_> = others
            .clone()
            .map(|alignment| Change::Stride { alignment, without_room: None })
            .collect();
        for argument in &self.function.arguments {
            let Some(buffer) = argument.kind.buffer() else { continue };
            let is_working_memory = buffer.size.terms() == (None, 0);
            if buffer.room.is_some() && !is_working_memory {
                for alignment in [own].into_iter().chain(others.clone()) {
                    let without_room = Some(argument.name.clone());
                    changes.push(Change::Stride { alignment, without_room });
                }
            }
        }
        changes
    }

    /// Lists the registers that the core reads, and that the function does not write.
    fn unwritten_registers(&self) -> Vec<u32> {
        // Most cores have none, which a write to many at once shows soonest. A write has two words, so
        // neighbours are in different groups.
        let (even, odd): (Vec<_>, Vec<_>) =
            self.free_offsets().into_iter().partition(|offset| offset % (2 * WORD_BYTES) == 0);
        let groups = [even, odd].into_iter().filter(|group| self.reads_any_of(group));
        let mut found: Vec<_> =
            groups.flatten().filter(|&offset| self.reads_any_of(&[offset])).collect();
        found.sort_unstable();
        // The upper half of a register is no register of its own.
        found.dedup_by(|upper, lower| *upper == *lower + WORD_BYTES);
        found
    }

    /// Tells whether the result depends on what is written to `offsets`. All trials make the same
    /// writes, so they differ in nothing but the value.
    fn reads_any_of(&self, offsets: &[u32]) -> bool {
        let with_value = |value| {
            let changes: Vec<_> =
                offsets.iter().map(|&offset| Change::Constant { offset, value }).collect();
            (self.trial)(&changes)
        };
        let [first, others @ ..] = PROBING_VALUES;
        let first_result = with_value(first);
        others.into_iter().any(|value| with_value(value) != first_result)
    }

    /// Lists the offsets near the function's registers that it does not write.
    fn free_offsets(&self) -> Vec<u32> {
        let arguments = &self.function.arguments;
        let is_written = |offset: u32| {
            arguments.iter().any(|argument| {
                let is_number = argument.kind.buffer().is_none();
                let has_one_word = is_number && self.control.narrow.contains(&argument.register);
                offset == argument.register
                    || (offset == argument.register + WORD_BYTES && !has_one_word)
            })
        };
        let mut offsets = BTreeSet::new();
        let registers = arguments.iter().map(|argument| argument.register);
        for register in registers.chain([FIRST_FREE_OFFSET]) {
            let lowest = register.saturating_sub(NEAR_BYTES).max(FIRST_FREE_OFFSET);
            offsets.extend((lowest..=register + NEAR_BYTES).step_by(WORD_BYTES as usize));
        }
        let is_in_port = |offset: u32| u64::from(offset) >> self.address_bits == 0;
        offsets.into_iter().filter(|&offset| is_in_port(offset) && !is_written(offset)).collect()
    }

    /// Lists what the register at `offset` may be meant to hold: a small number, the size of a buffer,
    /// or an address.
    fn contents(&self, offset: u32) -> Vec<Change> {
        let mut values: Vec<_> = (0..=HIGHEST_SMALL_CONSTANT).collect();
        for argument in &self.function.arguments {
            if let Kind::Input(buffer) | Kind::Output(buffer) = &argument.kind
                && let (None, bytes) = buffer.size.terms()
                && !values.contains(&bytes.unsigned_abs())
            {
                values.push(bytes.unsigned_abs());
            }
        }
        let constants = values.into_iter().map(|value| Change::Constant { offset, value });
        constants.chain([Change::Memory { offset }]).collect()
    }
}
