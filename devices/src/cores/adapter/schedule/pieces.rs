//! The two tables of moves, which `pqcha_putter.sv` and `pqcha_getter.sv` follow.

use serde::Serialize;

use super::formula::{Formulas, Reader};
use super::simplify::constant;
use crate::cores::adapter::subject::Subject;
use crate::cores::manifest::steps::{Expression, Operator, Place, Span};
use crate::ports::Direction;

/// The width of a word in device memory and in the adapter's registers.
const MEMORY_WORD_BITS: u32 = 64;

/// Each table has at most this many lines.
const MOST_PIECES: usize = 4096;

/// The width of `length_t`.
const LENGTH_BITS: u32 = 35;

/// The way that the words of a move take.
pub(super) struct Route {
    pub channel: usize,
    pub word_bits: u32,
    pub address: Expression,
    pub address_step: u64,
    pub ends_packet: bool,
}

/// A string of bits that begins a new word.
pub(super) struct Item {
    pub sources: Vec<Source>,
    pub swap_mask: u8,
    pub pad: u8,
}

/// What one piece of an item stands for.
pub(super) enum Source {
    Bytes(Span),
    Number {
        value: Expression,
        bits: u32,
    },
    /// One word, which this variable keeps as a number.
    Word(Span),
}

impl Route {
    pub fn words_of<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> Expression {
        let word_bits = u64::from(self.word_bits);
        let mut words = Expression::from(0);
        for item in items {
            let rounded_up = self.bits_of(&item.sources).join(Operator::Plus, word_bits - 1);
            words = words.join(Operator::Plus, rounded_up.join(Operator::Quotient, word_bits));
        }
        words
    }

    /// Tells whether some word of `items` would have the address `end`, or a higher one.
    pub fn reaches_beyond(&self, items: &[Item], end: u64) -> Expression {
        let begins_beyond = self.address.clone().join(Operator::AtLeast, end);
        if self.address_step == 0 {
            return begins_beyond;
        }
        let room = Expression::from(end).join(Operator::Minus, self.address.clone());
        let room = room.join(Operator::Quotient, self.address_step);

        // One item of varying length is compared by its bits, which spares a divider.
        let varies = |item: &Item| constant(&self.bits_of(&item.sources)).is_none();
        let (compared, counted): (Vec<_>, Vec<_>) = match items.iter().position(varies) {
            Some(index) => (
                items[index].sources.iter().collect(),
                [&items[..index], &items[index + 1..]].into(),
            ),
            None => (Vec::new(), vec![items]),
        };
        let words = self.words_of(counted.into_iter().flatten());
        let rest = room.clone().join(Operator::Minus, words.clone());
        let rest_bits = rest.join(Operator::Times, u64::from(self.word_bits));
        let ends_beyond = words
            .join(Operator::Greater, room)
            .join(Operator::Or, self.bits_of(compared).join(Operator::Greater, rest_bits));
        begins_beyond.join(Operator::Or, ends_beyond)
    }

    fn bits_of<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) -> Expression {
        let mut bits = Expression::from(0);
        for source in sources {
            let own = match source {
                Source::Bytes(span) => span.length.clone().join(Operator::Times, 8),
                Source::Number { bits, .. } => u64::from(*bits).into(),
                Source::Word(_) => u64::from(self.word_bits.min(u64::BITS)).into(),
            };
            bits = bits.join(Operator::Plus, own);
        }
        bits
    }

    fn are_all_empty<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) -> Expression {
        let is_empty = |source| self.bits_of([source]).join(Operator::Equal, 0);
        sources.into_iter().map(is_empty).fold(1.into(), |all, one| all.join(Operator::And, one))
    }
}

impl Item {
    pub fn plain(sources: Vec<Source>) -> Self {
        Self { sources, swap_mask: 0, pad: 0 }
    }

    /// Lists the strings that it reads or fills.
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.sources.iter().filter_map(|source| match source {
            Source::Bytes(span) | Source::Word(span) => Some(span),
            Source::Number { .. } => None,
        })
    }
}

/// The values of `place_e`.
#[derive(Clone, Copy, PartialEq, Serialize)]
enum Location {
    #[serde(rename = "InMemory")]
    Memory,
    #[serde(rename = "InLocals")]
    Locals,
    #[serde(rename = "InNumber")]
    Number,
}

/// One line of a table, with the fields of `piece_t`. The strings are Verilog.
#[derive(Serialize)]
struct Piece {
    comment: String,
    place: Location,
    address: String,
    bits: String,
    swap_mask: u8,
    pad: u8,
    ends_item: String,
    ends_move: String,
    ends_packet: bool,
    channel: usize,
    word_bits: u32,
    channel_address: String,
    address_step: u64,
}

#[derive(Serialize)]
pub(crate) struct Tables {
    puts: Vec<Piece>,
    gets: Vec<Piece>,
    /// The width of the widest word of any channel.
    pub word_bits: u32,
    /// The index of the channel that leads from the putter straight to the getter, for copies. Its
    /// words have `word_bits` bits, so that it needs no logic of its own.
    pub loop_channel: usize,
}

impl Tables {
    pub(super) fn new(subject: &Subject<'_>) -> Self {
        let widths = subject.channels.iter().map(|(_, wiring)| wiring.word_bits);
        let word_bits = widths.max().unwrap_or(MEMORY_WORD_BITS);
        Self { puts: Vec::new(), gets: Vec::new(), word_bits, loop_channel: subject.channels.len() }
    }

    /// Adds the pieces of one move, and returns the statements that start it.
    pub(super) fn add(
        &mut self,
        direction: Direction,
        route: &Route,
        items: &[Item],
        comment: &str,
        formulas: &mut Formulas<'_>,
    ) -> Result<Vec<String>, String> {
        let (table, unit) = match direction {
            Direction::Write => (&mut self.puts, "put"),
            Direction::Read => (&mut self.gets, "get"),
        };
        let first_index = table.len();
        for (item_index, item) in items.iter().enumerate() {
            for (index, source) in item.sources.iter().enumerate() {
                let rest_of_item = &item.sources[index + 1..];
                let later_items = items[item_index + 1..].iter().flat_map(|item| &item.sources);
                let rest_of_move = rest_of_item.iter().chain(later_items);
                let (place, address) = locate(source, formulas)?;
                table.push(Piece {
                    comment: comment.into(),
                    place,
                    address: formulas.number(&address, u64::BITS, Reader::Table)?,
                    bits: formulas.number(&route.bits_of([source]), LENGTH_BITS, Reader::Table)?,
                    swap_mask: item.swap_mask,
                    pad: item.pad,
                    ends_item: formulas
                        .condition(&route.are_all_empty(rest_of_item), Reader::Table)?,
                    ends_move: formulas
                        .condition(&route.are_all_empty(rest_of_move), Reader::Table)?,
                    ends_packet: route.ends_packet,
                    channel: route.channel,
                    word_bits: route.word_bits,
                    channel_address: formulas.number(&route.address, u64::BITS, Reader::Table)?,
                    address_step: route.address_step,
                });
            }
        }
        if table.len() > MOST_PIECES {
            return Err(format!("an adapter has room for {MOST_PIECES} items in all of its steps"));
        }
        if table.len() == first_index {
            return Ok(Vec::new());
        }
        Ok(vec![format!("starts_{unit} = 1'b1;"), format!("first_{unit} = {first_index};")])
    }

    /// Tells whether the adapter needs a master of its own.
    pub fn use_memory(&self) -> bool {
        self.puts.iter().chain(&self.gets).any(|piece| piece.place == Location::Memory)
    }

    /// Tells whether the putter needs a way to read the adapter's registers.
    pub fn put_locals(&self) -> bool {
        self.puts.iter().any(|piece| piece.place == Location::Locals)
    }

    pub fn longest(&self) -> usize {
        self.puts.len().max(self.gets.len())
    }
}

/// Returns the `place` and the `address` of the piece for `source`.
fn locate(source: &Source, formulas: &mut Formulas<'_>) -> Result<(Location, Expression), String> {
    let span = match source {
        Source::Bytes(span) | Source::Word(span) => span,
        Source::Number { value, .. } => return Ok((Location::Number, value.clone())),
    };
    let (location, start) = match &span.place {
        Place::Argument(name) => (Location::Memory, Expression::Address(name.clone())),
        Place::Variable(name) => (Location::Locals, formulas.locals.bytes_of(name)?.start.into()),
        Place::Zeros => return Ok((Location::Number, 0.into())),
        Place::Random => {
            return Err("an adapter has no source for `random`, and constants in its place would unmask the core".into());
        }
    };
    Ok((location, start.join(Operator::Plus, span.offset.clone())))
}
