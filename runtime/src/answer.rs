//! Reads a call's result out of the images that have come back from the card.

use crate::batch::{Batch, Block, Section, Start};
use crate::guard::{self, Rules};
use crate::spec::{Kind, Meaning};
use crate::{Bytes, Completed, Cost, Error, Refusal};

/// One call of a start that has ended.
pub(crate) struct Answer<'a> {
    pub batch: &'a Batch<'a>,
    pub start: &'a Start,
    pub call: usize,
    /// By block.
    pub image: &'a dyn Fn(usize) -> &'a [u8],
}

impl Batch<'_> {
    /// A kernel returns a C `int`, and the rest of the register is undefined.
    pub fn meaning(&self, value: u64) -> Result<Option<Refusal>, Error> {
        let (pe, value) = (|| self.pe.name.clone(), value as i32);
        match self.function.returns.iter().find(|(known, _)| *known == value) {
            Some((_, Meaning::Done)) => Ok(None),
            Some((_, Meaning::Refused(refusal))) => Ok(Some(*refusal)),
            Some((_, Meaning::Failed(why))) => {
                Err(Error::Failed { pe: pe(), value, meaning: why.clone() })
            }
            None if self.function.returns.is_empty() => Ok(None),
            None => Err(Error::UnknownReturn { pe: pe(), value }),
        }
    }
}

impl<'a> Answer<'a> {
    /// `returned` is the start's return register. The call's own status counts only if that says done.
    pub fn read(&self, returned: u64) -> Result<Completed, Error> {
        let batch = self.batch;
        let has_run = batch.meaning(returned)?.is_none();
        let status = self.blocks().find(|it| has_run && *self.kind(it.0) == Kind::Statuses);
        let value = status.map_or(returned, |it| self.number(it));
        let refusal = batch.meaning(value)?;
        if batch.margin > 0 {
            self.blocks().try_for_each(|it| self.inspect(it, refusal.is_none()))?;
        }
        let is_result =
            |it: &(&Block, _)| matches!(self.kind(it.0), Kind::Output(_) | Kind::InOut(_));
        let results = self.blocks().filter(|_| refusal.is_none()).filter(is_result);
        let outputs = results.map(|it| self.output(it)).collect::<Result<_, _>>()?;
        Ok(Completed { refusal, outputs, value, cost: Cost::default() })
    }

    fn blocks(&self) -> impl Iterator<Item = (&'a Block<'a>, usize)> {
        self.start.blocks.iter().flatten().map(|&index| (&self.batch.blocks[index], index))
    }

    fn kind(&self, block: &Block<'_>) -> &'a Kind {
        &self.batch.function.arguments[block.argument].kind
    }

    fn name(&self, block: &Block<'_>) -> &'a str {
        &self.batch.function.arguments[block.argument].name
    }

    fn content(&self, (block, index): (&Block<'_>, usize)) -> &'a [u8] {
        &(self.image)(index)[self.batch.margin + block.place(self.call)..][..block.slot.size]
    }

    fn number(&self, block: (&Block<'_>, usize)) -> u64 {
        self.content(block).iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    /// How much of an output the PE says that it has filled.
    fn reported(&self, block: &Block<'_>) -> Option<u64> {
        let is_its = |it: &(&Block, _)| matches!(self.kind(it.0), Kind::LengthOf(name) if name == self.name(block));
        self.blocks().find(is_its).map(|it| self.number(it))
    }

    fn inspect(&self, (block, index): (&Block<'_>, usize), done: bool) -> Result<(), Error> {
        let (slot, image) = (block.slot, (self.image)(index));
        let filled = self.reported(block).map_or(slot.size, |it| it.min(slot.size as u64) as usize);
        let (may_write, must_write) = match block.section {
            Section::Key | Section::Input => (slot.room, 0),
            Section::Output if done => (slot.size, filled),
            Section::InOut | Section::Output => (slot.reach(), 0),
        };
        // A call answers for the gap behind its buffer, and those at the ends for the guard bytes.
        let at = self.batch.margin + block.place(self.call);
        let is_last = block.calls.len() == 1 || self.call + 1 == block.calls.end;
        let from = if at == self.batch.margin { 0 } else { at };
        let around = from..if is_last { image.len() } else { at + block.stride };
        let data = self.batch.data(block.argument, self.call);
        match guard::inspect(image, &Rules { around, at, data, may_write, must_write }) {
            Some((what, offset)) => {
                let (pe, argument) = (self.batch.pe.name.clone(), self.name(block).into());
                Err(Error::Misbehaved { pe, what, argument, offset })
            }
            None => Ok(()),
        }
    }

    fn output(&self, (block, index): (&Block<'_>, usize)) -> Result<(String, Bytes), Error> {
        let (name, capacity) = (self.name(block).to_owned(), block.slot.length);
        let length = self.reported(block).unwrap_or(capacity as u64);
        if length > capacity as u64 {
            let pe = self.batch.pe.name.clone();
            return Err(Error::LengthBeyondBuffer { pe, argument: name, length, capacity });
        }
        let mut bytes = Bytes::from(self.content((block, index)));
        block.slot.buffer.order.swap(&mut bytes);
        bytes.truncate(length as usize);
        Ok((name, bytes))
    }
}
