//! One record as it stands in its file, and its fields as numbers and bytes.

use std::sync::Arc;

use pqcha_runtime::{Bytes, Scheme};
use pqcha_system::excerpt;

use crate::formats::hex_words::{self, HexError};
use crate::limits;
use crate::problem::Problem;
use crate::record::Form;

pub(crate) const CUT_SHORT: &str = "the file ends inside this value: was it cut short?";

/// A field that some layout knows.
#[derive(Clone)]
pub(crate) struct Field {
    pub key: &'static str,
    pub line: u64,
    /// Its file, if that is not the record's own.
    pub file: Option<Arc<str>>,
    /// The index of its line in [`Entry::lines`], and where the value stands in that line.
    pub place: (usize, std::ops::Range<usize>),
}

#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub fields: Vec<Field>,
    /// Every line, comments and unknown fields included.
    pub lines: Vec<String>,
    /// Its place among the file's records, from 0; in JSON, its `tcId`.
    pub position: u64,
    /// A `[section]` line stands before it.
    pub opens_section: bool,
    /// The field that ended it by standing there a second time.
    pub ended_by: Option<(&'static str, u64)>,
    /// Nothing follows it.
    pub is_last: bool,
    /// Its last line has no line end.
    pub is_unterminated: bool,
    pub weight: usize,
}

impl Entry {
    /// Adds a line `key = value`.
    pub fn push(&mut self, key: &'static str, value: &str, line: u64, file: Option<Arc<str>>) {
        let text = format!("{key} = {value}");
        let place = (self.lines.len(), key.len() + 3..text.len());
        self.fields.push(Field { key, line, file, place });
        self.weight += text.len();
        self.lines.push(text);
    }

    /// Adds the fields of `other` that it lacks.
    pub fn inherit(&mut self, other: &Self) {
        for field in &other.fields {
            if let Some(value) = other.text(field.key).filter(|_| !self.has(field.key)) {
                self.push(field.key, value, field.line, field.file.clone());
            }
        }
    }

    pub fn line(&self) -> u64 {
        self.fields.first().map_or(1, |field| field.line)
    }

    pub fn has(&self, key: &str) -> bool {
        self.text(key).is_some()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        let (index, range) = &self.fields.iter().find(|field| field.key == key)?.place;
        Some(&self.lines[*index][range.clone()])
    }

    /// The record's `count`, or its position.
    pub fn id(&self) -> u64 {
        self.text("count").and_then(|text| text.parse().ok()).unwrap_or(self.position)
    }

    pub fn require(&self, key: &str) -> Result<&str, Problem> {
        self.text(key).ok_or_else(|| {
            let problem = Problem::at(self.line(), format!("record {} has no `{key}`", self.id()));
            match self.ended_by {
                _ if self.is_last => {
                    problem.hint("the file ends inside this record: was it cut short?")
                }
                Some((key, line)) => {
                    problem.hint(format!("it ends where `{key}` comes again, on line {line}"))
                }
                None => problem,
            }
        })
    }

    /// A problem with the field `key`, which `cause` continues as a sentence.
    pub fn problem(&self, key: &str, cause: impl std::fmt::Display) -> Problem {
        let field = self.fields.iter().find(|field| field.key == key);
        let line = field.map_or(self.line(), |field| field.line);
        let problem = Problem::at(line, format!("`{key}` of record {} {cause}", self.id()));
        Problem { file: field.and_then(|field| field.file.clone()), ..problem }
    }

    /// Whether `key` is the last field of the file.
    pub fn ends_with(&self, key: &str) -> bool {
        self.is_last && self.fields.last().is_some_and(|field| field.key == key)
    }

    /// Whether nothing follows the value of `key`, not even a line end. It may then have been cut.
    pub fn ends_inside(&self, key: &str) -> bool {
        let is_open = |field: &Field| {
            let (index, value) = &field.place;
            index + 1 == self.lines.len() && self.lines[*index][value.end..].trim().is_empty()
        };
        self.is_unterminated && self.ends_with(key) && self.fields.last().is_some_and(is_open)
    }

    /// Like [`problem`](Self::problem), for a value that may have lost its end.
    pub fn too_short(&self, key: &str, cause: String) -> Problem {
        let problem = self.problem(key, cause);
        if self.ends_with(key) { problem.hint(CUT_SHORT) } else { problem }
    }

    /// The field as a decimal number, if it is there.
    pub fn number(&self, key: &str) -> Result<Option<u64>, Problem> {
        let parse = |text: &str| {
            text.parse()
                .map_err(|_| self.too_short(key, format!("is {}, not a number", excerpt(text))))
        };
        self.text(key).map(parse).transpose()
    }

    /// The field as `true` or `false`, if it is there.
    pub fn flag(&self, key: &str) -> Result<Option<bool>, Problem> {
        let neither = |text| self.problem(key, format!("is {}, not true or false", excerpt(text)));
        self.text(key)
            .map(|text| text.to_ascii_lowercase().parse().map_err(|_| neither(text)))
            .transpose()
    }

    /// The field as hex of either case, with or without `0x` and spaces.
    pub fn hex(&self, key: &str) -> Result<Bytes, Problem> {
        let text = self.require(key)?;
        if self.ends_inside(key) && hex_words::ends_in_half_a_byte(text) {
            return Err(self.too_short(key, "ends in half a byte".into()));
        }
        hex_words::decode(text).map(Bytes::from).map_err(|error| match error {
            HexError::OddDigits(_) => self.too_short(key, error.to_string()),
            _ => self.problem(key, error),
        })
    }

    /// The field as hex, of the length that `scheme` needs.
    pub fn sized(&self, key: &str, bytes: usize, scheme: Scheme) -> Result<Bytes, Problem> {
        self.of_length(key, bytes, || format!("{scheme} needs {bytes}"))
    }

    /// The field as hex of `bytes` bytes. `why` says who wants that length.
    pub fn of_length(
        &self,
        key: &str,
        bytes: usize,
        why: impl Fn() -> String,
    ) -> Result<Bytes, Problem> {
        let value = self.hex(key)?;
        let cause = || format!("has {} bytes; {}", value.len(), why());
        match value.len().cmp(&bytes) {
            std::cmp::Ordering::Equal => Ok(value),
            std::cmp::Ordering::Less => Err(self.too_short(key, cause())),
            std::cmp::Ordering::Greater => Err(self.problem(key, cause())),
        }
    }

    /// The field as hex of at most `most` bytes.
    pub fn up_to(&self, key: &str, most: usize) -> Result<Bytes, Problem> {
        let value = self.hex(key)?;
        let too_long =
            || self.problem(key, format!("has {} bytes; the limit is {most}", value.len()));
        if value.len() <= most { Ok(value) } else { Err(too_long()) }
    }

    /// The field `msg`, held against `mlen` where there is one.
    pub fn message(&self) -> Result<Bytes, Problem> {
        let stated = self.number("mlen")?;
        // NIST's harness prints the empty message as 00.
        if stated == Some(0) && self.text("msg") == Some("00") {
            return Ok(Bytes::default());
        }
        let message = self.up_to("msg", limits::MESSAGE)?;
        match stated.filter(|&mlen| mlen != message.len() as u64) {
            Some(mlen) => {
                Err(self
                    .too_short("msg", format!("has {} bytes; `mlen` says {mlen}", message.len())))
            }
            None => Ok(message),
        }
    }

    /// The field `sm`, a signature and then a message of `message` bytes, held against `smlen`.
    pub fn signed_message(
        &self,
        signature: usize,
        message: usize,
        scheme: Scheme,
    ) -> Result<Bytes, Problem> {
        let why = || format!("{scheme} needs {signature} and the message's {message}");
        let sm = self.of_length("sm", signature + message, why)?;
        match self.number("smlen")?.filter(|&smlen| smlen != sm.len() as u64) {
            Some(smlen) => {
                Err(self.too_short("smlen", format!("is {smlen}, but `sm` has {} bytes", sm.len())))
            }
            None => Ok(sm),
        }
    }

    /// The field's length in bytes, if it is hex.
    pub fn size(&self, key: &str) -> Option<usize> {
        self.hex(key).ok().map(|bytes| bytes.len())
    }

    pub fn into_form(self) -> Form {
        let mut lines: Vec<_> = self.lines.into_iter().map(|line| (line, None)).collect();
        for field in &self.fields {
            lines[field.place.0].1 = Some(field.key);
        }
        Form::Text(lines)
    }
}
