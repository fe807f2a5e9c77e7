//! A `put` or a `get` that is under way. Each of its items is a string of bits, the lowest bit of the
//! first byte first, which is cut into words.

use pqcha_runtime::spec::ByteOrder;

use zeroize::Zeroizing;

use super::values::{Stretch, Surroundings, Values, total_length};
use crate::cores::manifest::steps::{Item, Move, Step};
use crate::ports::{
    Addressing, Channel, Direction, Fault, MAX_BUS_BYTES, Pins, Transfer, copy_bits,
};
use crate::simulation::buffers::Buffers;

/// One item, in the order in which the channel has its bytes.
struct Piece<'a> {
    /// It is padded to whole words.
    bytes: Zeroizing<Vec<u8>>,
    /// How many bytes it has without padding.
    length: usize,
    order: ByteOrder,
    words: usize,
    target: Target<'a>,
}

/// Where a piece goes once it has been read.
enum Target<'a> {
    Nowhere,
    Bytes(Vec<Stretch<'a>>),
    /// To the variable with this name, as a number.
    Word(&'a str),
}

/// A word of a move.
#[derive(Clone, Copy, Default)]
struct Position {
    piece: usize,
    word: usize,
    /// How many words of the move come before it.
    count: u64,
}

pub(super) struct ActiveMove<'a> {
    pub step: &'a Step,
    pub channel: usize,
    direction: Direction,
    /// None of them is empty.
    pieces: Vec<Piece<'a>>,
    word_bits: usize,
    address: u64,
    address_step: u64,
    ends_packet: bool,
    next_to_begin: Position,
    next_to_arrive: Position,
}

impl<'a> ActiveMove<'a> {
    /// Works out all that `step` moves. The error is the end of a sentence that begins with the step.
    pub fn plan(
        step: &'a Step,
        written: &'a Move,
        direction: Direction,
        addressing: Addressing,
        values: &mut Values<'_>,
        around: Surroundings<'_>,
    ) -> Result<Self, String> {
        let wiring = &around.attached.wiring.channels[written.channel];
        let word_bits = wiring.word_bits as usize;
        let mut pieces = Vec::new();
        for item in &written.items {
            let mut piece = Piece::of(item, written, direction, word_bits, values, around)?;
            let padded = piece.bytes.len().max((piece.words * word_bits).div_ceil(8));
            piece.bytes.resize(padded, written.pad);
            if piece.words > 0 {
                pieces.push(piece);
            } else if let Target::Bytes(targets) = &piece.target {
                values.store(targets, &[], &mut Buffers::default());
            }
        }

        let address = values.number(&written.address, around)?;
        let word_size = if addressing == Addressing::Bytes { word_bits as u64 / 8 } else { 1 };
        let moves_on = addressing != Addressing::None && !written.is_fixed;
        let address_step = if moves_on { word_size } else { 0 };
        let words: u64 = pieces.iter().map(|piece| piece.words as u64).sum();
        let last_address = u128::from(address) + u128::from(words.saturating_sub(1) * address_step);
        if last_address >> wiring.address_bits != 0 {
            return Err(format!(
                "needs the address {last_address:#x}, and its channel has {} address bits",
                wiring.address_bits
            ));
        }
        if !address.is_multiple_of(word_size) {
            return Err(format!(
                "has the address {address:#x}, which is no multiple of {word_size}"
            ));
        }
        Ok(Self {
            step,
            channel: written.channel,
            direction,
            pieces,
            word_bits,
            address,
            address_step,
            ends_packet: written.ends_packet,
            next_to_begin: Position::default(),
            next_to_arrive: Position::default(),
        })
    }

    /// Takes the words that have arrived and begins the next transfers. Tells whether the move has ended.
    pub fn advance(&mut self, channel: &mut dyn Channel, pins: &mut Pins) -> Result<bool, Fault> {
        loop {
            while let Some(word) = channel.take_word() {
                let Position { piece, word: index, .. } = self.next_to_arrive;
                copy_bits(
                    &word,
                    0,
                    &mut self.pieces[piece].bytes,
                    index * self.word_bits,
                    self.word_bits,
                );
                self.next_to_arrive = self.after(self.next_to_arrive);
            }
            if self.next_to_begin.piece == self.pieces.len() {
                return Ok(!channel.is_busy());
            }
            if !channel.can_begin() {
                return Ok(false);
            }
            channel.begin(pins, self.transfer_at(self.next_to_begin))?;
            self.next_to_begin = self.after(self.next_to_begin);
        }
    }

    /// Puts what a `get` has read where it belongs.
    pub fn finish(self, values: &mut Values<'_>, buffers: &mut Buffers) {
        for mut piece in self.pieces {
            match piece.target {
                Target::Nowhere => {}
                Target::Word(name) => values.keep(name, &piece.bytes[..size_of::<u64>()]),
                Target::Bytes(targets) => {
                    piece.order.swap(&mut piece.bytes[..piece.order.padded(piece.length)]);
                    values.store(&targets, &piece.bytes, buffers);
                }
            }
        }
    }

    /// Says how far it has come.
    pub fn progress(&self) -> String {
        let words: usize = self.pieces.iter().map(|piece| piece.words).sum();
        format!("at word {} of {words}", self.next_to_begin.count)
    }

    fn after(&self, Position { piece, word, count }: Position) -> Position {
        if word + 1 < self.pieces[piece].words {
            Position { piece, word: word + 1, count: count + 1 }
        } else {
            Position { piece: piece + 1, word: 0, count: count + 1 }
        }
    }

    fn transfer_at(&self, position: Position) -> Transfer {
        let piece = &self.pieces[position.piece];
        let first_bit = position.word * self.word_bits;
        let mut data = [0; MAX_BUS_BYTES];
        if self.direction == Direction::Write {
            copy_bits(&piece.bytes, first_bit, &mut data, 0, self.word_bits);
        }
        let lanes = 0..self.word_bits.div_ceil(8);
        let kept = lanes.filter(|lane| piece.is_content(first_bit / 8 + lane));
        Transfer {
            direction: self.direction,
            address: self.address + position.count * self.address_step,
            bits: self.word_bits as u32,
            data,
            keep: kept.fold(0, |keep, lane| keep | 1 << lane),
            is_last: self.ends_packet && self.after(position).piece == self.pieces.len(),
        }
    }
}

impl<'a> Piece<'a> {
    fn of(
        item: &'a Item,
        written: &Move,
        direction: Direction,
        word_bits: usize,
        values: &mut Values<'_>,
        around: Surroundings<'_>,
    ) -> Result<Self, String> {
        let spans = match item {
            Item::Bytes(spans) => spans,
            Item::Word(name) => {
                return Ok(Self::number(0, word_bits, word_bits, Target::Word(name)));
            }
            Item::Number { value, bytes } => {
                let value = values.number(value, around)?;
                let bits = bytes.map_or(word_bits, |bytes| 8 * bytes as usize);
                if value.checked_shr(bits as u32).unwrap_or(0) != 0 {
                    return Err(format!("puts {value}, which does not fit {bits} bits"));
                }
                return Ok(Self::number(value, bits, word_bits, Target::Nowhere));
            }
        };
        let (mut bytes, target) = match direction {
            Direction::Write => (values.bytes(spans, around)?, Target::Nowhere),
            Direction::Read => {
                let targets = values.stretches(spans, around)?;
                (vec![0; total_length(&targets)], Target::Bytes(targets))
            }
        };
        let length = bytes.len();
        let order = written.order;
        bytes.resize(order.padded(length), written.pad);
        order.swap(&mut bytes);
        Ok(Self {
            words: (8 * bytes.len()).div_ceil(word_bits),
            bytes: bytes.into(),
            length,
            order,
            target,
        })
    }

    /// Makes the piece for a number of `bits` bits. Its lowest word comes first, in any byte order.
    fn number(value: u64, bits: usize, word_bits: usize, target: Target<'a>) -> Self {
        let words = bits.div_ceil(word_bits);
        let mut bytes = value.to_le_bytes().to_vec();
        bytes.resize(bytes.len().max((words * word_bits).div_ceil(8)), 0);
        Self {
            bytes: bytes.into(),
            length: bits.div_ceil(8),
            order: ByteOrder::Little,
            words,
            target,
        }
    }

    /// Tells whether the byte at `index` is no padding.
    fn is_content(&self, index: usize) -> bool {
        let before_swap = match self.order {
            ByteOrder::Big(word_bytes) => index ^ usize::from(word_bytes.get() - 1),
            _ => index,
        };
        before_swap < self.length
    }
}
