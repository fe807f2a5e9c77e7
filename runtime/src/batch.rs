//! Calls that travel together, as starts of the PE and blocks of device memory.
//!
//! A start is one call, or with a count argument a run of them. A block is what one register of a
//! start points to: a buffer, or an array of them. Its image is the block between its guard bytes.

use std::ops::Range;

use crate::bytes::same_bytes;
use crate::guard;
use crate::plan::{Operand, Plan, Slot};
use crate::spec::{Argument, Function, Kind, PeSpec};
use crate::{Extent, RegisterWrite};

/// Which way a block moves. Packed blocks lie in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Key,
    Input,
    InOut,
    Output,
}

pub(crate) struct Block<'a> {
    pub argument: usize,
    pub section: Section,
    /// The calls whose buffers it holds. A key that several calls share is that of the first.
    pub calls: Range<usize>,
    /// That of the first call. The others have the same sizes.
    pub slot: &'a Slot<'a>,
    pub stride: usize,
}

impl Block<'_> {
    /// From the first buffer's start to `bytes` into the last.
    fn up_to(&self, bytes: usize) -> usize {
        self.stride.saturating_mul(self.calls.len() - 1).saturating_add(bytes)
    }

    /// The bytes up to the end of its content.
    pub fn filled(&self) -> usize {
        self.up_to(self.slot.size)
    }

    /// Where the buffer of `call` starts.
    pub fn place(&self, call: usize) -> usize {
        if self.calls.len() == 1 { 0 } else { self.stride * (call - self.calls.start) }
    }
}

pub(crate) struct Start {
    pub calls: Range<usize>,
    /// For each argument that the executor moves.
    pub blocks: Vec<Option<usize>>,
    same_key: bool,
}

pub(crate) struct Batch<'a> {
    pub pe: &'a PeSpec,
    pub function: &'a Function,
    pub plans: Vec<&'a Plan<'a>>,
    /// Guard bytes on each side of a block; 0 without them.
    pub margin: usize,
    /// In the order of their starts.
    pub blocks: Vec<Block<'a>>,
    pub starts: Vec<Start>,
}

impl<'a> Batch<'a> {
    pub fn new(
        (pe, function): (&'a PeSpec, &'a Function),
        plans: Vec<&'a Plan<'a>>,
        guarded: bool,
    ) -> Self {
        let has_count = function.has_count();
        let runs: Vec<_> =
            plans.chunk_by(|a, b| has_count && a.goes_with(b)).map(<[_]>::len).collect();
        let margin = if guarded { guard::WIDTH } else { 0 };
        let mut batch =
            Self { pe, function, plans, margin, blocks: Vec::new(), starts: Vec::new() };
        let mut first = 0;
        for run in runs {
            batch.add_start(first..first + run);
            first += run;
        }
        batch
    }

    fn add_start(&mut self, calls: Range<usize>) {
        let arguments = &self.function.arguments;
        let plan = self.plans[calls.start];
        let is_shared = |at| calls.clone().all(|call| self.agree(at, calls.start, call));
        let mut keys = (0..arguments.len()).filter(|&at| section(&arguments[at]) == Section::Key);
        let same_key = calls.len() > 1
            && arguments.iter().any(|it| it.kind == Kind::SameKey)
            && keys.clone().next().is_some()
            && keys.all(is_shared);

        let mut blocks = vec![None; arguments.len()];
        for (at, argument) in arguments.iter().enumerate() {
            let Some(slot) = plan.slot(at) else { continue };
            let section = section(argument);
            let is_one_key = section == Section::Key && (same_key || calls.len() == 1);
            let before = self.starts.last().and_then(|start| start.blocks[at]).filter(|&block| {
                let theirs = &self.blocks[block].calls;
                is_one_key && theirs.len() == 1 && self.agree(at, theirs.start, calls.start)
            });
            blocks[at] = before.or_else(|| {
                let calls = if is_one_key { calls.start..calls.start + 1 } else { calls.clone() };
                let stride = match argument.kind {
                    Kind::Statuses => slot.size,
                    _ => slot.reach().next_multiple_of(self.function.alignment.get().into()),
                };
                self.blocks.push(Block { argument: at, section, calls, slot, stride });
                Some(self.blocks.len() - 1)
            });
        }
        self.starts.push(Start { calls, blocks, same_key });
    }

    /// Whether two calls have the same input for an argument.
    fn agree(&self, argument: usize, a: usize, b: usize) -> bool {
        same_bytes(self.data(argument, a), self.data(argument, b))
    }

    /// Empty unless it is an input from the host.
    pub fn data(&self, argument: usize, call: usize) -> &[u8] {
        self.plans[call].slot(argument).and_then(Slot::data).unwrap_or_default()
    }

    pub fn image_bytes(&self, block: &Block<'_>) -> usize {
        block.up_to(block.slot.reach()).saturating_add(2 * self.margin)
    }

    /// Writes what the PE is to find in `image`.
    pub fn fill(&self, block: &Block<'_>, image: &mut [u8]) {
        if self.margin > 0 {
            guard::prefill(image);
        }
        for call in block.calls.clone() {
            let data = self.data(block.argument, call);
            image[self.margin + block.place(call)..][..data.len()].copy_from_slice(data);
        }
    }

    /// `address` gives the place of a block's image on the card.
    pub fn registers(&self, start: &Start, address: impl Fn(usize) -> u64) -> Vec<RegisterWrite> {
        let operands = self.plans[start.calls.start].0.iter().zip(&start.blocks);
        let write = |(argument, (operand, block)): (&Argument, (&Operand<'_>, &Option<usize>))| {
            let value = match (&argument.kind, operand) {
                (Kind::Count, _) => start.calls.len() as u64,
                (Kind::SameKey, _) => start.same_key.into(),
                (_, &Operand::Number(value) | &Operand::OnCard { address: value, .. }) => value,
                _ => block.map_or(0, &address) + self.margin as u64,
            };
            RegisterWrite::new(argument.register, value)
        };
        self.function.arguments.iter().zip(operands).map(write).collect()
    }

    /// What a start may touch, given its registers.
    pub fn extents(&self, start: &Start, registers: &[RegisterWrite]) -> Vec<Extent> {
        let extent = |(at, Argument { name, register, kind }): (usize, &Argument)| {
            let (size, room) = match (&self.plans[start.calls.start].0[at], start.blocks[at]) {
                (&Operand::OnCard { size, room, .. }, _) => (size, room),
                (_, block) => {
                    let block = &self.blocks[block?];
                    let room = block.slot.room;
                    (block.filled(), if room > 0 { block.up_to(room) } else { 0 })
                }
            };
            let result = if matches!(kind, Kind::Input(_)) { 0 } else { size };
            Some(Extent {
                name: name.clone(),
                register: Some(*register),
                address: registers[at].value,
                readable: size.max(room),
                writable: result.max(room),
                result,
            })
        };
        self.function.arguments.iter().enumerate().filter_map(extent).collect()
    }
}

fn section(argument: &Argument) -> Section {
    match &argument.kind {
        Kind::Input(buffer) if buffer.key && buffer.room.is_none() => Section::Key,
        Kind::Input(_) => Section::Input,
        Kind::InOut(_) => Section::InOut,
        _ => Section::Output,
    }
}
