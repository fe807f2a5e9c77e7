//! Splits hex text into words, which are runs of digits, as the text streams by.
//!
//! Spaces, line ends and commas part the words. Each may begin with `0x`, and all may stand in one pair
//! of braces or brackets. What the words mean is decided in [`readings`](super::readings).

use crate::problem::Problem;

/// Some editors end a file with it.
const CONTROL_Z: char = '\u{1a}';

/// What stands between a word and the one before it. Where there are several of these, the one that
/// is listed last counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    Space,
    LineEnd,
    Comma,
}

/// A run of digits.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub line: u64,
    pub gap: Gap,
    /// It begins with `0x`.
    pub is_prefixed: bool,
    pub digits: u64,
    /// The value of its last two digits.
    pub low_byte: u8,
}

/// What the shape of the whole text says about its words.
#[derive(Default)]
pub(super) struct Layout {
    pub is_bracketed: bool,
    /// The lines that are not empty.
    pub lines: u64,
    /// The characters of the first of them.
    pub first_width: u64,
    last_width: u64,
    /// A line before the last is shorter than the first, or any is longer.
    pub is_ragged: bool,
}

impl Layout {
    fn add_line(&mut self, width: u64) {
        if self.lines == 0 {
            self.first_width = width;
        } else if self.last_width != self.first_width || width > self.first_width {
            self.is_ragged = true;
        }
        self.last_width = width;
        self.lines += 1;
    }
}

/// What the splitter reports to: first each digit, and then the word that those digits were in.
pub(super) trait Listener {
    fn digit(&mut self, digit: u8);
    fn word(&mut self, word: &Word);
    /// Returns the number of whole bytes so far, by which an error names its place.
    fn bytes(&self) -> u64;
}

/// Splits a text that comes in pieces. A word may go on from one piece into the next.
#[derive(Default)]
pub(super) struct Splitter {
    /// The word under way. Between two words it has only its gap.
    word: Word,
    has_words: bool,
    lines_ended: u64,
    column: u64,
    is_after_carriage_return: bool,
    /// Commas on this line since its last word.
    commas: u64,
    /// The bracket that has to close the list.
    awaited_bracket: Option<char>,
    /// No more words may come.
    is_closed: bool,
    /// The first bytes of a character that is not ASCII.
    partial: Vec<u8>,
    layout: Layout,
}

/// Tells whether `byte` can stand in hex text.
pub(super) fn is_of_hex_text(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || byte.is_ascii_whitespace() || b"xX,{}[];".contains(&byte)
}

impl Splitter {
    /// Takes the next piece of the text, which is UTF-8.
    pub fn feed(&mut self, piece: &[u8], listener: &mut impl Listener) -> Result<(), Problem> {
        for &byte in piece {
            let character = match byte {
                ..0x80 => char::from(byte),
                _ => match self.assemble(byte) {
                    Some(character) => character,
                    None => continue,
                },
            };
            match character.to_digit(16) {
                Some(digit) if !self.is_closed => self.take_digit(digit as u8, listener)?,
                _ => self.take_mark(character, listener)?,
            }
            self.is_after_carriage_return = character == '\r';
        }
        Ok(())
    }

    /// Ends the text.
    pub fn finish(mut self, listener: &mut impl Listener) -> Result<Layout, Problem> {
        // `0x` alone is a value of no bytes.
        if self.has_words || self.word.digits > 0 {
            self.end_word(listener)?;
        }
        if let Some(bracket) = self.awaited_bracket {
            let cause = format!("ends without its closing {bracket:?}");
            return Err(Problem::at(self.line(), cause).hint("was it cut short?"));
        }
        self.end_line();
        Ok(self.layout)
    }

    fn line(&self) -> u64 {
        self.lines_ended + 1
    }

    /// Gives a character that is not ASCII once its last byte has come.
    fn assemble(&mut self, byte: u8) -> Option<char> {
        self.partial.push(byte);
        let character = match std::str::from_utf8(&self.partial) {
            Ok(text) => text.chars().next(),
            Err(error) => error.error_len().map(|_| char::REPLACEMENT_CHARACTER),
        }?;
        self.partial.clear();
        Some(character)
    }

    fn take_digit(&mut self, digit: u8, listener: &mut impl Listener) -> Result<(), Problem> {
        self.column += 1;
        match self.word.digits {
            0 if self.commas > 1 && self.has_words => {
                return Err(Problem::at(self.line(), "has two commas with no byte between them"));
            }
            // The first digit is held back, since it may be the 0 of `0x`.
            0 => self.word.line = self.line(),
            1 => {
                listener.digit(self.word.low_byte);
                listener.digit(digit);
            }
            _ => listener.digit(digit),
        }
        self.word.digits += 1;
        self.word.low_byte = self.word.low_byte << 4 | digit;
        Ok(())
    }

    /// Takes a character that is not part of a word's digits.
    fn take_mark(&mut self, mark: char, listener: &mut impl Listener) -> Result<(), Problem> {
        if mark.is_whitespace() {
            return self.take_space(mark, listener);
        }
        self.column += 1;
        let is_after_zero = self.word.digits == 1 && self.word.low_byte == 0;
        let has_begun = self.has_words || self.word.digits > 0 || self.word.is_prefixed;
        match mark {
            'x' | 'X' if is_after_zero && !self.word.is_prefixed => {
                self.word.is_prefixed = true;
                self.word.digits = 0;
            }
            ',' => {
                self.end_word(listener)?;
                self.word.gap = Gap::Comma;
                self.commas += 1;
            }
            '{' | '[' if !has_begun && !self.layout.is_bracketed => {
                self.layout.is_bracketed = true;
                self.awaited_bracket = Some(if mark == '{' { '}' } else { ']' });
            }
            _ if Some(mark) == self.awaited_bracket => {
                self.end_word(listener)?;
                self.awaited_bracket = None;
                self.is_closed = true;
            }
            ';' if self.is_closed => {}
            CONTROL_Z => {
                self.end_word(listener)?;
                self.is_closed = true;
            }
            _ if self.is_closed => {
                return Err(Problem::at(self.line(), format!("has {mark:?} after its end")));
            }
            _ => {
                let cause = format!("is not hex: byte {} has {mark:?}", listener.bytes());
                return Err(Problem::at(self.line(), cause));
            }
        }
        Ok(())
    }

    fn take_space(&mut self, space: char, listener: &mut impl Listener) -> Result<(), Problem> {
        // A line may have been wrapped between `0x` and its digits.
        if self.word.digits > 0 {
            self.end_word(listener)?;
        }
        match space {
            '\n' if self.is_after_carriage_return => {}
            '\n' | '\r' => {
                self.end_line();
                self.lines_ended += 1;
                self.word.gap = self.word.gap.max(Gap::LineEnd);
            }
            _ => self.column += 1,
        }
        Ok(())
    }

    fn end_word(&mut self, listener: &mut impl Listener) -> Result<(), Problem> {
        match self.word.digits {
            0 if self.word.is_prefixed => {
                return Err(Problem::at(self.word.line, "has a `0x` with no digits after it"));
            }
            0 => return Ok(()),
            1 => listener.digit(self.word.low_byte),
            _ => {}
        }
        listener.word(&std::mem::take(&mut self.word));
        self.has_words = true;
        self.commas = 0;
        Ok(())
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.layout.add_line(self.column);
        }
        self.column = 0;
        self.commas = 0;
    }
}
