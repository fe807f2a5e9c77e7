//! The two ways to read the words of hex text, and the choice between them.
//!
//! | Reading | Meaning | Example |
//! |---|---|---|
//! | Pairs | The digits run on, two for each byte. Only a line end may split a byte | `010`, `2ff` on two lines |
//! | Bytes | Each word is a byte, with or without its leading zero | `0x1 0x2 0xff` |
//!
//! Only the whole text tells which is meant. So both are written as it streams by, each to a sink of
//! its own, and one is dropped as soon as a word rules it out.

use std::io::{self, BufRead, Write};

use pqcha_runtime::Bytes;

use super::words::{Gap, Layout, Listener, Splitter, Word};
use crate::problem::Problem;

/// Bytes that are gathered before they go to a sink.
const BLOCK_BYTES: usize = 4096;

/// Two lines of one width show that the text was wrapped, if they are at least this long.
const LEAST_TELLING_WIDTH: u64 = 16;

const PAD_THE_BYTES: &str = "write each byte with two digits";

/// Decodes `text`, which is UTF-8, into a sink that `new_sink` makes.
///
/// `length` is the number of bytes that it should hold, if that is known. Where both readings are
/// possible, the one with that length is taken.
pub(super) fn decode_hex<W: Write>(
    mut text: impl BufRead,
    length: Option<usize>,
    new_sink: impl Fn() -> W,
) -> Result<W, Problem> {
    let mut splitter = Splitter::default();
    let mut readings = Readings {
        pairs: Some(Output::new(new_sink())),
        bytes: Some(Output::new(new_sink())),
        high_digit: None,
        length: length.map(|length| length as u64),
        evidence: Evidence::default(),
    };
    loop {
        let piece = text.fill_buf()?;
        if piece.is_empty() {
            let layout = splitter.finish(&mut readings)?;
            return readings.choose(&layout);
        }
        splitter.feed(piece, &mut readings)?;
        let taken = piece.len();
        text.consume(taken);
        readings.check()?;
    }
}

/// The bytes of one reading, on their way to its sink.
struct Output<W> {
    sink: W,
    block: Bytes,
    filled: usize,
    /// The sink's first error.
    error: Option<io::Error>,
}

impl<W: Write> Output<W> {
    fn new(sink: W) -> Self {
        Self { sink, block: Bytes::zeroed(BLOCK_BYTES), filled: 0, error: None }
    }

    fn push(&mut self, byte: u8) {
        self.block[self.filled] = byte;
        self.filled += 1;
        if self.filled == BLOCK_BYTES {
            self.write_block();
        }
    }

    fn write_block(&mut self) {
        if self.error.is_none() {
            self.error = self.sink.write_all(&self.block[..self.filled]).err();
        }
        self.filled = 0;
    }

    fn check(&self) -> Result<(), Problem> {
        self.error.as_ref().map_or(Ok(()), |error| Err(Problem::new(error.to_string())))
    }

    fn finish(mut self) -> Result<W, Problem> {
        self.write_block();
        self.check()?;
        Ok(self.sink)
    }
}

/// What the words so far say about how they were written. Each field whose name ends in `_line`
/// holds the first line that has such a word.
#[derive(Default)]
struct Evidence {
    words: u64,
    digits: u64,
    last: Word,
    /// Words of one digit.
    lone_digits: u64,
    lone_digit_line: Option<u64>,
    /// A word with an odd number of digits, after which the digits cannot run on.
    odd_word_line: Option<u64>,
    /// A word of `0x` and more than two digits.
    wide_number_line: Option<u64>,
    /// A word from 10 to 99 without `0x`.
    decimal_line: Option<u64>,
    /// Some word is a byte with a leading zero, so its writer pads.
    has_padding: bool,
    has_prefix: bool,
    has_comma: bool,
    /// Some word has a letter and no `0x`, so such words are not decimal.
    has_bare_letter: bool,
    has_line_of_several_words: bool,
}

impl Evidence {
    fn add(&mut self, word: &Word) {
        let splits_a_byte = self.digits % 2 == 1;
        if splits_a_byte && (word.gap != Gap::LineEnd || word.is_prefixed) {
            self.odd_word_line.get_or_insert(self.last.line);
        }
        if word.digits == 1 {
            self.lone_digits += 1;
            self.lone_digit_line.get_or_insert(word.line);
        }
        if word.is_prefixed && word.digits > 2 {
            self.wide_number_line.get_or_insert(word.line);
        }
        let has_letter = word.low_byte >> 4 > 9 || word.low_byte & 0xF > 9;
        if !word.is_prefixed && word.digits == 2 && word.low_byte >= 0x10 && !has_letter {
            self.decimal_line.get_or_insert(word.line);
        }
        self.has_padding |= word.digits == 2 && word.low_byte < 0x10;
        self.has_prefix |= word.is_prefixed;
        self.has_comma |= self.words > 0 && word.gap == Gap::Comma;
        self.has_bare_letter |= !word.is_prefixed && has_letter;
        self.has_line_of_several_words |= word.line == self.last.line;
        self.words += 1;
        self.digits += word.digits;
        self.last = *word;
    }

    /// Refuses a list whose items a compiler would take for something other than hex bytes.
    fn check_list(&self, layout: &Layout) -> Result<(), Problem> {
        if let Some(line) = self.wide_number_line.filter(|_| self.has_comma) {
            let cause = "lists a number of more than one byte, whose byte order is unknown";
            return Err(Problem::at(line, cause).hint("list the bytes one by one"));
        }
        let could_be_decimal_array = layout.is_bracketed && !self.has_bare_letter;
        let is_source_code = self.has_comma && (self.has_prefix || could_be_decimal_array);
        match self.decimal_line.filter(|_| is_source_code) {
            Some(line) => {
                let cause = "lists a number without `0x`, which could be decimal or hex";
                Err(Problem::at(line, cause).hint("write each byte as hex, with `0x`"))
            }
            None => Ok(()),
        }
    }

    /// Returns the reason why the text cannot be read as pairs, if there is one.
    fn objection_to_pairs(&self) -> Option<Problem> {
        if let Some(line) = self.odd_word_line {
            let cause = "has a group with an odd number of hex digits, \
                         which could lack a leading zero or run on into the next group";
            return Some(Problem::at(line, cause).hint(PAD_THE_BYTES));
        }
        (self.digits % 2 == 1).then(|| {
            Problem::at(self.last.line, "has an odd number of hex digits").hint("was it cut short?")
        })
    }

    /// Tells whether padded bytes are followed by half a byte, as in `01 02 f`.
    fn seems_cut_short(&self) -> bool {
        self.has_padding && self.lone_digits == 1 && self.last.digits == 1 && !self.last.is_prefixed
    }

    /// Tells whether spaced bytes were wrapped at one column, with no regard for where they begin.
    fn seems_wrapped(&self, layout: &Layout) -> bool {
        let is_no_chance =
            self.has_padding || layout.lines > 2 || layout.first_width >= LEAST_TELLING_WIDTH;
        self.has_line_of_several_words && !layout.is_ragged && is_no_chance
    }

    /// Tells whether each line is one unpadded byte. Lone digits alone could be wrapped at the first column.
    fn seems_one_byte_a_line(&self) -> bool {
        !self.has_line_of_several_words && !self.has_padding && self.lone_digits < self.words
    }
}

/// Both readings of a text. One that is ruled out is `None`.
struct Readings<W> {
    pairs: Option<Output<W>>,
    bytes: Option<Output<W>>,
    /// The first digit of an unfinished pair.
    high_digit: Option<u8>,
    length: Option<u64>,
    evidence: Evidence,
}

impl<W: Write> Listener for Readings<W> {
    fn digit(&mut self, digit: u8) {
        match (self.high_digit.take(), &mut self.pairs) {
            (Some(high), Some(pairs)) => pairs.push(high << 4 | digit),
            _ => self.high_digit = Some(digit),
        }
    }

    fn word(&mut self, word: &Word) {
        self.evidence.add(word);
        match &mut self.bytes {
            Some(bytes) if word.digits <= 2 => bytes.push(word.low_byte),
            _ => self.bytes = None,
        }
        // After an odd word, pairs are kept only if a known length could still confirm them.
        if self.evidence.odd_word_line.is_some() && self.length.is_none() {
            self.pairs = None;
        }
    }

    fn bytes(&self) -> u64 {
        if self.bytes.is_some() { self.evidence.words } else { self.evidence.digits / 2 }
    }
}

impl<W: Write> Readings<W> {
    /// Fails as soon as there is no point in reading on.
    fn check(&self) -> Result<(), Problem> {
        if self.pairs.is_none() && self.bytes.is_none() {
            return self.evidence.objection_to_pairs().map_or(Ok(()), Err);
        }
        self.pairs.iter().chain(&self.bytes).try_for_each(Output::check)
    }

    /// Returns the sink of the reading that is meant, or fails if that is in doubt.
    fn choose(self, layout: &Layout) -> Result<W, Problem> {
        let evidence = &self.evidence;
        evidence.check_list(layout)?;
        let pairs_fit = self.length.is_some_and(|length| evidence.digits == 2 * length);
        let bytes_fit = self.length == Some(evidence.words);
        let doubt = || {
            let cause = "has a lone hex digit at a line end, \
                         which could be a byte or half of one that goes on in the next line";
            let problem = Problem::new(cause).hint(format!("{PAD_THE_BYTES}, on one line"));
            Problem { line: evidence.lone_digit_line, ..problem }
        };
        let chosen = match (evidence.objection_to_pairs(), self.bytes) {
            // Some word has more than two digits, so only pairs are left.
            (None, None) => self.pairs,
            (Some(_), None) if pairs_fit => self.pairs,
            (Some(objection), None) => return Err(objection),
            // The digits do not pair up, so only bytes are left.
            (Some(objection), Some(_)) if evidence.seems_cut_short() => return Err(objection),
            (Some(_), bytes) => bytes,
            // Both readings are possible. Without a lone digit they are the same.
            (None, bytes) if evidence.lone_digits == 0 || bytes_fit => bytes,
            (None, _) if pairs_fit || evidence.seems_wrapped(layout) => self.pairs,
            (None, bytes) if evidence.seems_one_byte_a_line() => bytes,
            (None, _) => None,
        };
        chosen.ok_or_else(doubt)?.finish()
    }
}
