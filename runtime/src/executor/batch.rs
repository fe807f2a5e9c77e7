//! Groups calls that share their transfers into starts of the PE and blocks of device memory.
//!
//! - A *start* is one job of the PE. It stands for one call, or for several if the function has a
//!   count argument.
//! - A *block* is the memory that one register of a start points to: a buffer, or an array of buffers.
//! - A block's *image* is the block together with the guard bytes on both sides.

use std::ops::Range;

use super::guard;
use super::plan::{Operand, Plan, Slot};
use crate::bytes::same_bytes;
use crate::spec::{Argument, Function, Kind, PeSpec};
use crate::{Extent, RegisterWrite};

/// The direction in which a block moves. Packed blocks lie in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    /// An input that may stay on the card for later calls.
    Key,
    Input,
    InOut,
    Output,
}

impl Section {
    fn of(argument: &Argument) -> Self {
        match &argument.kind {
            // The PE may overwrite a buffer that has scratch room, so such a key cannot stay.
            Kind::Input(buffer) if buffer.key && buffer.room.is_none() => Self::Key,
            Kind::Input(_) => Self::Input,
            Kind::InOut(_) => Self::InOut,
            _ => Self::Output,
        }
    }

    /// Says whether the PE reads the block, so that it must be copied to the card.
    pub fn is_input(self) -> bool {
        self != Self::Output
    }

    /// Says whether the block holds results, so that it must be copied from the card.
    pub fn is_output(self) -> bool {
        matches!(self, Self::InOut | Self::Output)
    }
}

/// The buffers of one argument, for one call or for several calls in a row.
pub(super) struct Block<'a> {
    /// The block's index in [`Batch::blocks`].
    pub index: usize,
    pub argument: &'a Argument,
    /// The position of `argument` among the function's arguments.
    pub position: usize,
    pub section: Section,
    /// The calls whose buffers the block holds. If calls share a key, this is only the first of them.
    pub calls: Range<usize>,
    /// The buffer of the block's first call. The buffers of its other calls have the same sizes.
    pub slot: &'a Slot<'a>,
    /// The distance from one call's buffer to the next, in bytes.
    pub stride: usize,
}

impl Block<'_> {
    /// Returns the length of the block if its last buffer counts with `last_buffer_bytes`.
    fn length_with(&self, last_buffer_bytes: usize) -> usize {
        let earlier_buffers = self.calls.len() - 1;
        self.stride.saturating_mul(earlier_buffers).saturating_add(last_buffer_bytes)
    }

    /// Returns the length of the block without the scratch room after its last buffer.
    pub fn content_bytes(&self) -> usize {
        self.length_with(self.slot.size)
    }

    /// Returns where the buffer of `call` starts in the block.
    fn offset_of(&self, call: usize) -> usize {
        if self.calls.len() == 1 { 0 } else { self.stride * (call - self.calls.start) }
    }
}

/// One job of the PE.
pub(super) struct Start {
    /// The calls that the start stands for.
    pub calls: Range<usize>,
    /// For each argument, the index of its block, or `None` if the executor does not transfer it.
    block_indices: Vec<Option<usize>>,
    /// Whether all of the calls use one key, and the function has an argument to tell the PE so.
    has_same_key: bool,
}

/// Calls that share their transfers. A call is known by its index in `plans`.
pub(super) struct Batch<'a> {
    pub pe: &'a PeSpec,
    pub function: &'a Function,
    pub plans: &'a [Plan<'a>],
    /// The number of guard bytes on each side of a block, which is 0 if the check is off.
    pub guard_bytes: usize,
    /// All blocks, in the order of the starts that first use them.
    pub blocks: Vec<Block<'a>>,
    pub starts: Vec<Start>,
}

impl<'a> Batch<'a> {
    pub fn new(
        pe: &'a PeSpec,
        function: &'a Function,
        plans: &'a [Plan<'a>],
        is_guarded: bool,
    ) -> Self {
        let has_count = function.has_count();
        let calls_per_start: Vec<_> = plans
            .chunk_by(|plan, next| has_count && plan.can_share_start_with(next))
            .flat_map(|plans| plans.chunks(function.most_calls.get()))
            .map(|plans| plans.len())
            .collect();
        let guard_bytes = if is_guarded { guard::GUARD_BYTES } else { 0 };
        let mut batch =
            Self { pe, function, plans, guard_bytes, blocks: Vec::new(), starts: Vec::new() };
        let mut first_call = 0;
        for count in calls_per_start {
            batch.add_start(first_call..first_call + count);
            first_call += count;
        }
        batch
    }

    /// Adds a start for `calls`, with the blocks that it needs.
    fn add_start(&mut self, calls: Range<usize>) {
        let arguments = &self.function.arguments;
        let first_call = calls.start;
        let plan = self.plans[first_call];
        let has_same_key = self.can_use_same_key(&calls);
        let needs_one_key = has_same_key || calls.len() == 1;

        let mut block_indices = vec![None; arguments.len()];
        for (position, argument) in arguments.iter().enumerate() {
            let Some(slot) = plan.slot(position) else {
                continue;
            };
            let index = if Section::of(argument) == Section::Key && needs_one_key {
                match self.reusable_key_block(position, first_call) {
                    Some(index) => index,
                    None => self.add_block(position, slot, first_call..first_call + 1),
                }
            } else {
                self.add_block(position, slot, calls.clone())
            };
            block_indices[position] = Some(index);
        }
        self.starts.push(Start { calls, block_indices, has_same_key });
    }

    /// Says whether `calls` are several calls with equal keys, of a function that can be told so.
    fn can_use_same_key(&self, calls: &Range<usize>) -> bool {
        let arguments = &self.function.arguments;
        if calls.len() == 1 || !arguments.iter().any(|argument| argument.kind == Kind::SameKey) {
            return false;
        }
        let mut has_key = false;
        for (position, argument) in arguments.iter().enumerate() {
            if Section::of(argument) != Section::Key {
                continue;
            }
            if !calls.clone().all(|call| self.have_same_input(position, calls.start, call)) {
                return false;
            }
            has_key = true;
        }
        has_key
    }

    /// Returns the previous start's block for the argument at `position`, if it holds just the key of `call`.
    fn reusable_key_block(&self, position: usize, call: usize) -> Option<usize> {
        let previous_start = self.starts.last()?;
        let block = &self.blocks[previous_start.block_indices[position]?];
        if block.calls.len() == 1 && self.have_same_input(position, block.calls.start, call) {
            Some(block.index)
        } else {
            None
        }
    }

    /// Adds a block for the argument at `position`, and returns the block's index.
    fn add_block(&mut self, position: usize, slot: &'a Slot<'a>, calls: Range<usize>) -> usize {
        let argument = &self.function.arguments[position];
        let alignment = usize::from(self.function.alignment.get());
        let stride = match argument.kind {
            // Statuses lie without gaps.
            Kind::Statuses => slot.size,
            _ => slot.reach().next_multiple_of(alignment),
        };
        let index = self.blocks.len();
        let section = Section::of(argument);
        self.blocks.push(Block { index, argument, position, section, calls, slot, stride });
        index
    }

    fn have_same_input(&self, position: usize, call: usize, other_call: usize) -> bool {
        same_bytes(self.input(position, call), self.input(position, other_call))
    }

    /// Returns what `call` gives for the argument at `position`. It is empty unless that argument is
    /// an input from host memory.
    pub fn input(&self, position: usize, call: usize) -> &[u8] {
        self.plans[call].slot(position).map_or(&[], Slot::input)
    }

    pub fn is_guarded(&self) -> bool {
        self.guard_bytes > 0
    }

    /// Returns the blocks of `start`, in the order of the function's arguments.
    pub fn blocks_of<'b>(&'b self, start: &'b Start) -> impl Iterator<Item = &'b Block<'b>> {
        start.block_indices.iter().flatten().map(|&index| &self.blocks[index])
    }

    /// Returns the length of the image of `block`.
    pub fn image_bytes(&self, block: &Block<'_>) -> usize {
        block.length_with(block.slot.reach()).saturating_add(2 * self.guard_bytes)
    }

    /// Returns where the buffer of `call` starts in the image of `block`.
    pub fn offset_in_image(&self, block: &Block<'_>, call: usize) -> usize {
        self.guard_bytes + block.offset_of(call)
    }

    /// Writes the guard pattern and the inputs of `block` to its `image`.
    pub fn fill_image(&self, block: &Block<'_>, image: &mut [u8]) {
        if self.is_guarded() {
            guard::prefill(image);
        }
        for call in block.calls.clone() {
            let input = self.input(block.position, call);
            let offset = self.offset_in_image(block, call);
            image[offset..][..input.len()].copy_from_slice(input);
        }
    }

    /// Returns the argument registers of `start`. `image_address` maps a block's index to the device
    /// address of its image.
    pub fn registers(
        &self,
        start: &Start,
        image_address: impl Fn(usize) -> u64,
    ) -> Vec<RegisterWrite> {
        let plan = self.plans[start.calls.start];
        let mut registers = Vec::with_capacity(self.function.arguments.len());
        for (position, argument) in self.function.arguments.iter().enumerate() {
            let value = match (&argument.kind, &plan.operands[position]) {
                (Kind::Count, _) => start.calls.len() as u64,
                (Kind::SameKey, _) => u64::from(start.has_same_key),
                (_, Operand::Number(value)) => *value,
                (_, Operand::OnCard { address, .. }) => *address,
                (_, Operand::Transferred(_)) => {
                    let image = start.block_indices[position].map_or(0, &image_address);
                    image + self.guard_bytes as u64
                }
            };
            registers.push(RegisterWrite::new(argument.register, value));
        }
        registers
    }

    /// Returns the memory that the PE may touch in `start`, whose arguments are `registers`.
    pub fn extents(&self, start: &Start, registers: &[RegisterWrite]) -> Vec<Extent> {
        let plan = self.plans[start.calls.start];
        let mut extents = Vec::new();
        for (position, argument) in self.function.arguments.iter().enumerate() {
            let (size, room) = match (&plan.operands[position], start.block_indices[position]) {
                (Operand::OnCard { size, room, .. }, _) => (*size, *room),
                (_, Some(index)) => {
                    let block = &self.blocks[index];
                    let has_room = block.slot.room > 0;
                    let room = if has_room { block.length_with(block.slot.room) } else { 0 };
                    (block.content_bytes(), room)
                }
                (_, None) => continue,
            };
            let result = if matches!(argument.kind, Kind::Input(_)) { 0 } else { size };
            extents.push(Extent {
                name: argument.name.clone(),
                register: Some(argument.register),
                address: registers[position].value,
                readable: size.max(room),
                writable: result.max(room),
                result,
            });
        }
        extents
    }
}
