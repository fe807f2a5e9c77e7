//! One record as it stands in its file, and its fields as numbers and bytes.

use std::ops::Range;
use std::sync::Arc;

use pqcha_runtime::{Bytes, Scheme};
use pqcha_system::excerpt;

use crate::formats::hex_words::{self, HexError};
use crate::limits;
use crate::problem::Problem;
use crate::record::Form;

pub(crate) const CUT_SHORT: &str = "the file ends inside this value: was it cut short?";

/// A `key = value` of a record, with a key that the file's reader knows.
#[derive(Clone)]
pub(crate) struct Field {
    pub key: &'static str,
    /// Its line in its file, from 1.
    pub line: u64,
    /// Its file, if that is not the record's own.
    pub file: Option<Arc<str>>,
    /// The index of its line in [`Entry::lines`].
    pub line_index: usize,
    /// Where the value stands in that line.
    pub value: Range<usize>,
}

/// A field whose key the record has had already. It begins the next record.
#[derive(Clone, Copy)]
pub(crate) struct RepeatedKey {
    pub key: &'static str,
    pub line: u64,
}

/// The text of one record. Its values are decoded only when they are asked for.
#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub fields: Vec<Field>,
    /// Every line, comments and unknown fields included.
    pub lines: Vec<String>,
    /// Its place among the file's records, from 0. In JSON, this is its `tcId`.
    pub position: u64,
    /// A `[section]` line stands before it.
    pub opens_section: bool,
    pub ended_by: Option<RepeatedKey>,
    /// It is the last record of its file.
    pub is_last: bool,
    /// Its last line has no line end.
    pub is_unterminated: bool,
    /// Roughly its bytes in memory.
    pub weight: usize,
}

impl Entry {
    /// Adds a line `key = value`.
    pub fn push(&mut self, key: &'static str, value: &str, line: u64, file: Option<Arc<str>>) {
        let text = format!("{key} = {value}");
        let value = text.len() - value.len()..text.len();
        self.fields.push(Field { key, line, file, line_index: self.lines.len(), value });
        self.weight += text.len();
        self.lines.push(text);
    }

    /// Adds those fields of `other` that this record lacks.
    pub fn inherit(&mut self, other: &Self) {
        for field in &other.fields {
            if !self.has(field.key) {
                self.push(field.key, other.text_of(field), field.line, field.file.clone());
            }
        }
    }

    /// Returns the line of its first field.
    pub fn line(&self) -> u64 {
        self.fields.first().map_or(1, |field| field.line)
    }

    /// Returns the line of the field `key`, or the record's line if it has no such field.
    pub fn line_of(&self, key: &str) -> u64 {
        self.field(key).map_or(self.line(), |field| field.line)
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.field(key).is_some()
    }

    /// Returns the value of the field `key` as it is written.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.field(key).map(|field| self.text_of(field))
    }

    fn text_of(&self, field: &Field) -> &str {
        &self.lines[field.line_index][field.value.clone()]
    }

    /// Returns the record's `count`, or its position if it has none.
    pub fn id(&self) -> u64 {
        self.text("count").and_then(|text| text.parse().ok()).unwrap_or(self.position)
    }

    /// Returns the value of the field `key` as it is written, and fails if there is no such field.
    pub fn require(&self, key: &str) -> Result<&str, Problem> {
        if let Some(text) = self.text(key) {
            return Ok(text);
        }
        let problem = Problem::at(self.line(), format!("record {} has no `{key}`", self.id()));
        if self.is_last {
            Err(problem.hint("the file ends inside this record: was it cut short?"))
        } else if let Some(RepeatedKey { key, line }) = self.ended_by {
            Err(problem.hint(format!("it ends where `{key}` comes again, on line {line}")))
        } else {
            Err(problem)
        }
    }

    /// Fails unless the record has a field for each of `keys`.
    pub fn require_all(&self, keys: &[&str]) -> Result<(), Problem> {
        keys.iter().try_for_each(|key| self.require(key).map(drop))
    }

    /// Makes a problem with the field `key`. Its sentence begins with the field, and `cause` goes on
    /// from there: "has 31 bytes".
    pub fn problem(&self, key: &str, cause: impl std::fmt::Display) -> Problem {
        let sentence = format!("`{key}` of record {} {cause}", self.id());
        let mut problem = Problem::at(self.line_of(key), sentence);
        problem.file = self.field(key).and_then(|field| field.file.clone());
        problem
    }

    /// Makes a [`problem`](Self::problem) with a value that may have lost its end.
    pub fn too_short(&self, key: &str, cause: String) -> Problem {
        let problem = self.problem(key, cause);
        if self.ends_with(key) { problem.hint(CUT_SHORT) } else { problem }
    }

    /// Tells whether `key` is the last field of the file.
    pub fn ends_with(&self, key: &str) -> bool {
        self.is_last && self.fields.last().is_some_and(|field| field.key == key)
    }

    /// Tells whether nothing follows the value of `key`, not even a line end. The value may then
    /// have been cut.
    pub fn ends_inside(&self, key: &str) -> bool {
        let Some(field) = self.fields.last() else { return false };
        let is_on_last_line = field.line_index + 1 == self.lines.len();
        let rest_of_line = &self.lines[field.line_index][field.value.end..];
        self.is_unterminated
            && self.ends_with(key)
            && is_on_last_line
            && rest_of_line.trim().is_empty()
    }

    /// Reads the field as a decimal number, if it is there.
    pub fn number(&self, key: &str) -> Result<Option<u64>, Problem> {
        let Some(text) = self.text(key) else { return Ok(None) };
        match text.parse() {
            Ok(number) => Ok(Some(number)),
            Err(_) => Err(self.too_short(key, format!("is {}, not a number", excerpt(text)))),
        }
    }

    /// Reads the field as `true` or `false`, if it is there.
    pub fn flag(&self, key: &str) -> Result<Option<bool>, Problem> {
        let Some(text) = self.text(key) else { return Ok(None) };
        match text.to_ascii_lowercase().parse() {
            Ok(flag) => Ok(Some(flag)),
            Err(_) => Err(self.problem(key, format!("is {}, not true or false", excerpt(text)))),
        }
    }

    /// Reads the field as hex of either case, with or without `0x` and spaces.
    pub fn hex(&self, key: &str) -> Result<Bytes, Problem> {
        let text = self.require(key)?;
        if self.ends_inside(key) && hex_words::ends_in_half_a_byte(text) {
            return Err(self.too_short(key, "ends in half a byte".into()));
        }
        match hex_words::decode(text) {
            Ok(bytes) => Ok(bytes.into()),
            Err(error @ HexError::OddDigits(_)) => Err(self.too_short(key, error.to_string())),
            Err(error) => Err(self.problem(key, error)),
        }
    }

    /// Reads the field as hex of `bytes` bytes, which is the length that `scheme` needs.
    pub fn sized(&self, key: &str, bytes: usize, scheme: Scheme) -> Result<Bytes, Problem> {
        self.of_length(key, bytes, || format!("{scheme} needs {bytes}"))
    }

    /// Reads the field as hex of `bytes` bytes. In an error, `why` says what needs that length.
    pub fn of_length(
        &self,
        key: &str,
        bytes: usize,
        why: impl Fn() -> String,
    ) -> Result<Bytes, Problem> {
        let value = self.hex(key)?;
        if value.len() == bytes {
            return Ok(value);
        }
        let cause = format!("has {} bytes; {}", value.len(), why());
        Err(if value.len() < bytes { self.too_short(key, cause) } else { self.problem(key, cause) })
    }

    /// Reads the field as hex of at most `most` bytes.
    pub fn up_to(&self, key: &str, most: usize) -> Result<Bytes, Problem> {
        let value = self.hex(key)?;
        if value.len() > most {
            let cause = format!("has {} bytes; the limit is {most}", value.len());
            return Err(self.problem(key, cause));
        }
        Ok(value)
    }

    /// Reads the field `msg`, and checks its length if the record has `mlen`.
    pub fn message(&self) -> Result<Bytes, Problem> {
        let mlen = self.number("mlen")?;
        // NIST's harness prints the empty message as 00.
        if mlen == Some(0) && self.text("msg") == Some("00") {
            return Ok(Bytes::default());
        }
        let message = self.up_to("msg", limits::MESSAGE)?;
        if let Some(mlen) = mlen
            && mlen != message.len() as u64
        {
            let cause = format!("has {} bytes; `mlen` says {mlen}", message.len());
            return Err(self.too_short("msg", cause));
        }
        Ok(message)
    }

    /// Reads the field `sm`, which is a signature and then the message. It checks the length against
    /// the two that are given, and against `smlen` if the record has that.
    pub fn signed_message(
        &self,
        signature_bytes: usize,
        message_bytes: usize,
        scheme: Scheme,
    ) -> Result<Bytes, Problem> {
        let why = || format!("{scheme} needs {signature_bytes} and the message's {message_bytes}");
        let sm = self.of_length("sm", signature_bytes + message_bytes, why)?;
        if let Some(smlen) = self.number("smlen")?
            && smlen != sm.len() as u64
        {
            let cause = format!("is {smlen}, but `sm` has {} bytes", sm.len());
            return Err(self.too_short("smlen", cause));
        }
        Ok(sm)
    }

    /// Returns the field's length in bytes, if it is there and is hex.
    pub fn size(&self, key: &str) -> Option<usize> {
        self.hex(key).ok().map(|bytes| bytes.len())
    }

    /// Keeps what it takes to write the record again with other answers.
    pub fn into_form(self) -> Form {
        let mut lines: Vec<_> = self.lines.into_iter().map(|line| (line, None)).collect();
        for field in &self.fields {
            let (_, key) = &mut lines[field.line_index];
            *key = Some(field.key);
        }
        Form::Text(lines)
    }
}
