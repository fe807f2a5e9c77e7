//! Reads a call's result out of the images that have come back from the card.

use super::batch::{Batch, Block, Section, Start};
use super::guard::{self, Rules};
use super::transport::Transport;
use crate::spec::{Kind, Meaning};
use crate::{Bytes, Error, Refusal};

/// Looks a return value up in the batch's function. Returns `None` for "done", the refusal if the PE
/// turned its input down, and an error for any other value.
pub(super) fn decode_return_value(batch: &Batch<'_>, value: u64) -> Result<Option<Refusal>, Error> {
    let meanings = &batch.function.returns;
    if meanings.is_empty() {
        // The return register of this function is not a status.
        return Ok(None);
    }
    // A kernel returns a C `int`, and the rest of the register is undefined.
    let value = value as i32;
    let Some((_, meaning)) = meanings.iter().find(|(listed, _)| *listed == value) else {
        return Err(Error::UnknownReturn { pe: batch.pe.name.clone(), value });
    };
    match meaning {
        Meaning::Done => Ok(None),
        Meaning::Refused(refusal) => Ok(Some(*refusal)),
        Meaning::Unsupported(limit) => {
            Err(Error::Unsupported(format!("`{}` {limit}", batch.pe.name)))
        }
        Meaning::Failed(reason) => {
            Err(Error::Failed { pe: batch.pe.name.clone(), value, meaning: reason.clone() })
        }
    }
}

/// Makes the caller's kind of result out of an answer. It copies the outputs straight to where they
/// belong, so no call pays for a list of them.
pub(crate) type Reader<'a, R> = &'a dyn Fn(&Answer<'_>) -> Result<R, Error>;

/// The answer to one call. Its status and its guard bytes have been checked, and its outputs still lie
/// in the fetched images.
pub(crate) struct Answer<'a> {
    /// Why the PE turned the input down, if it did.
    pub refusal: Option<Refusal>,
    /// The content of the return register, or the call's own status.
    pub value: u64,
    fetched: Fetched<'a>,
}

impl Answer<'_> {
    /// Copies the output called `name`, which the function must have.
    pub fn output(&self, name: &str) -> Result<Bytes, Error> {
        match self.output_blocks().find(|block| block.argument.name == name) {
            Some(block) => self.fetched.output(block),
            None => {
                let pe = &self.fetched.batch.pe.name;
                Err(Error::InvalidCall(format!("`{pe}` has no output `{name}`")))
            }
        }
    }

    /// Copies all outputs, with their names. A refused call has none.
    pub fn outputs(&self) -> Result<Vec<(String, Bytes)>, Error> {
        let mut outputs = Vec::new();
        for block in self.output_blocks() {
            outputs.push((block.argument.name.clone(), self.fetched.output(block)?));
        }
        Ok(outputs)
    }

    fn output_blocks(&self) -> impl Iterator<Item = &Block<'_>> {
        let is_done = self.refusal.is_none();
        self.fetched.blocks().filter(move |block| {
            is_done && matches!(block.argument.kind, Kind::Output(_) | Kind::InOut(_))
        })
    }
}

/// One call whose start has ended, and whose blocks have been fetched.
pub(super) struct Fetched<'a> {
    pub batch: &'a Batch<'a>,
    pub start: &'a Start,
    /// The call's position in the batch.
    pub call: usize,
    /// The transport, which holds the fetched images.
    pub transport: &'a dyn Transport,
}

impl<'a> Fetched<'a> {
    /// Reads the call's status, and checks its guard bytes. `start_value` is the content of the return
    /// register.
    pub fn check(self, start_value: u64) -> Result<Answer<'a>, Error> {
        let value = self.return_value(start_value)?;
        let refusal = decode_return_value(self.batch, value)?;
        if self.batch.is_guarded() {
            for block in self.blocks() {
                self.check_guard_bytes(block, refusal.is_none())?;
            }
        }
        Ok(Answer { refusal, value, fetched: self })
    }

    /// Returns the call's own status if the function has an array of statuses and the start says
    /// "done". Otherwise the start's return value stands for the call.
    fn return_value(&self, start_value: u64) -> Result<u64, Error> {
        if decode_return_value(self.batch, start_value)?.is_some() {
            return Ok(start_value);
        }
        match self.blocks().find(|block| block.argument.kind == Kind::Statuses) {
            Some(statuses) => Ok(self.read_number(statuses)),
            None => Ok(start_value),
        }
    }

    fn blocks(&self) -> impl Iterator<Item = &'a Block<'a>> {
        self.batch.blocks_of(self.start)
    }

    /// Returns the call's buffer in `block`.
    fn buffer(&self, block: &Block<'_>) -> &'a [u8] {
        let image = self.transport.image(block.index);
        let offset = self.batch.offset_in_image(block, self.call);
        &image[offset..][..block.slot.size]
    }

    /// Reads the call's buffer in `block` as a little-endian number.
    fn read_number(&self, block: &Block<'_>) -> u64 {
        let mut number = 0;
        for &byte in self.buffer(block).iter().rev() {
            number = (number << 8) | u64::from(byte);
        }
        number
    }

    /// Returns how many bytes of `output` the PE says that it has filled, if it reports that.
    fn reported_length(&self, output: &Block<'_>) -> Option<u64> {
        let name = &output.argument.name;
        let length = self.blocks().find(|block| block.argument.kind.is_length_of(name))?;
        Some(self.read_number(length))
    }

    /// Fails if the PE has written where it may not, or has left an output unwritten.
    fn check_guard_bytes(&self, block: &Block<'_>, is_done: bool) -> Result<(), Error> {
        let slot = block.slot;
        let image = self.transport.image(block.index);
        let filled = match self.reported_length(block) {
            Some(length) => length.min(slot.size as u64) as usize,
            None => slot.size,
        };
        let is_working_memory = slot.buffer.size.terms() == (None, 0);
        let (may_write, must_write) = match block.section {
            Section::Key | Section::Input => (slot.room, 0),
            Section::Output if is_done && !is_working_memory => (slot.size, filled),
            Section::InOut | Section::Output => (slot.reach(), 0),
        };

        // A call is blamed for the gap after its buffer. The first and the last call of a block are
        // also blamed for the guard bytes at their end of the image.
        let buffer_start = self.batch.offset_in_image(block, self.call);
        let is_first = buffer_start == self.batch.guard_bytes;
        let is_last = block.calls.len() == 1 || self.call + 1 == block.calls.end;
        let checked_start = if is_first { 0 } else { buffer_start };
        let checked_end = if is_last { image.len() } else { buffer_start + block.stride };

        let rules = Rules {
            checked: checked_start..checked_end,
            buffer_start,
            input: self.batch.input(block.position, self.call),
            may_write,
            must_write,
        };
        match guard::find_violation(image, &rules) {
            Some(violation) => Err(Error::Misbehaved {
                pe: self.batch.pe.name.clone(),
                what: violation.misconduct,
                argument: block.argument.name.clone(),
                offset: violation.offset,
            }),
            None => Ok(()),
        }
    }

    /// Copies an output, puts it in the standard's byte order, and cuts it to its reported length.
    fn output(&self, block: &Block<'_>) -> Result<Bytes, Error> {
        let capacity = block.slot.length;
        let length = self.reported_length(block).unwrap_or(capacity as u64);
        if length > capacity as u64 {
            return Err(Error::LengthBeyondBuffer {
                pe: self.batch.pe.name.clone(),
                argument: block.argument.name.clone(),
                length,
                capacity,
            });
        }
        let mut bytes = Bytes::from(self.buffer(block));
        block.slot.buffer.order.swap(&mut bytes);
        bytes.truncate(length as usize);
        Ok(bytes)
    }
}
