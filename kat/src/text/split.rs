//! Splits `key = value` lines into records, holding one record in memory at a time.
//!
//! Not every dialect has empty lines or a `count`, and fields may come in any order. So a record
//! ends where one of its keys comes again, or at a `[section]`.

use std::io::{BufRead, Read};
use std::ops::Range;

use crate::entry::{Entry, Field};
use crate::error::{Problem, excerpt};
use crate::limits;

/// What holding a line costs beyond its text, so that endless empty lines reach the limit too.
const LINE_OVERHEAD: usize = 32;

enum Line {
    Empty,
    /// A comment, or a field that no layout knows.
    Ignored,
    Section,
    Field(&'static str, Range<usize>),
}

pub(super) struct Splitter {
    input: Box<dyn BufRead + Send>,
    known: fn(&str) -> Option<&'static str>,
    number: u64,
    current: Entry,
    /// The keys of the record before, apart from `count`.
    usual: Vec<&'static str>,
    /// Fields since the last empty line.
    paragraph: usize,
    /// The current record is whole, and an empty line has followed it.
    closed: bool,
    ended: bool,
}

impl Splitter {
    /// `known` gives the lower-case form of each key that counts.
    pub fn new(input: Box<dyn BufRead + Send>, known: fn(&str) -> Option<&'static str>) -> Self {
        let (current, usual) = Default::default();
        Self { input, known, number: 0, current, usual, paragraph: 0, closed: false, ended: false }
    }

    /// The next line, and whether it has its line end.
    fn read_line(&mut self) -> Result<Option<(String, bool)>, Problem> {
        let mut bytes = Vec::new();
        if self.input.by_ref().take(limits::LINE as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        let whole = bytes.pop_if(|byte| *byte == b'\n').is_some();
        if bytes.contains(&0) {
            return Err(Problem::at(self.number, "this is not text: it has a zero byte"));
        }
        if bytes.len() > limits::LINE {
            return Err(Problem::at(
                self.number,
                format!("the line is longer than the limit of {} bytes", limits::LINE),
            ));
        }
        Ok(Some((String::from_utf8(bytes).map_err(std::io::Error::other)?, whole)))
    }

    fn classify(&self, line: &str, whole: bool) -> Result<Line, Problem> {
        // Byte-order marks turn up inside files that were joined, and DOS ends a file with Ctrl-Z.
        let blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}');
        let code = &line[..["#", "//", ";"]
            .iter()
            .filter_map(|mark| line.find(mark))
            .min()
            .unwrap_or(line.len())];
        let trimmed = code.trim_matches(blank);
        if trimmed.is_empty() {
            return Ok(if code.len() == line.len() { Line::Empty } else { Line::Ignored });
        }
        if trimmed.starts_with('[') && trimmed.ends_with(']') {
            return Ok(Line::Section);
        }
        let Some(equals) = code.find(['=', ':']) else {
            let hint = match whole {
                false if self.number > 1 => "the file ends inside this line: was it cut short?",
                _ if trimmed.bytes().all(|b| b.is_ascii_hexdigit()) => {
                    "a value must stand on one line: was it wrapped?"
                }
                _ => "a comment starts with `#`",
            };
            return Err(Problem::at(
                self.number,
                format!("expected `key = value`, found {}", excerpt(trimmed)),
            )
            .hint(hint));
        };
        let start = code.len() - code[equals + 1..].trim_start_matches(blank).len();
        let value = start..start + code[start..].trim_end_matches(blank).len();
        Ok((self.known)(code[..equals].trim_matches(blank))
            .map_or(Line::Ignored, |key| Line::Field(key, value)))
    }

    /// Hands out the current record, and begins the next.
    fn finish(&mut self) -> Entry {
        let next = Entry { position: self.current.position + 1, ..Entry::default() };
        let entry = std::mem::replace(&mut self.current, next);
        self.usual =
            entry.fields.iter().map(|field| field.key).filter(|&key| key != "count").collect();
        self.closed = false;
        entry
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, Problem> {
        while let Some((text, whole)) = self.read_line()? {
            let mut finished = None;
            match self.classify(&text, whole)? {
                Line::Ignored => {}
                // A record that lacks only its `count` must not take that of the next.
                Line::Empty => {
                    let is_whole = !self.usual.is_empty()
                        && self.usual.iter().all(|key| self.current.has(key));
                    self.closed |= std::mem::take(&mut self.paragraph) > 1 && is_whole;
                }
                Line::Section => {
                    finished = (!self.current.fields.is_empty()).then(|| self.finish());
                    self.current.opens_section = true;
                }
                Line::Field(key, value) => {
                    let again = self.current.has(key);
                    self.current.ended_by = again.then_some((key, self.number));
                    finished = (again || self.closed).then(|| self.finish());
                    let place = (self.current.lines.len(), value);
                    self.current.fields.push(Field { key, line: self.number, file: None, place });
                    self.paragraph += 1;
                }
            }
            self.current.weight += text.len() + LINE_OVERHEAD;
            self.current.lines.push(text);
            self.current.is_unterminated = !whole;
            if self.current.weight > limits::RECORD {
                return Err(Problem::at(
                    self.number,
                    format!("the record is longer than the limit of {} bytes", limits::RECORD),
                ));
            }
            if finished.is_some() {
                return Ok(finished);
            }
        }
        self.ended = true;
        self.current.is_last = true;
        match &self.current {
            entry if !entry.fields.is_empty() => Ok(Some(self.finish())),
            entry if entry.position > 0 => Ok(None),
            entry if entry.lines.iter().all(|line| line.trim().is_empty()) => {
                Err(Problem::new("the file is empty"))
            }
            _ => Err(Problem::new("the file holds no record of a known kind")),
        }
    }
}

impl Iterator for Splitter {
    type Item = Result<Entry, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        self.next_entry().inspect_err(|_| self.ended = true).transpose()
    }
}
