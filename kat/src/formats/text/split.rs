//! Splits `key = value` lines into records, and holds one record in memory at a time.
//!
//! Not every dialect has empty lines or a `count`, and fields may come in any order. So a record
//! ends where one of its keys comes again, or at a `[section]`. A *paragraph* is the lines between
//! two empty lines.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::line::{KnownKey, Line, LineKind};
use crate::formats::content::Text;
use crate::formats::entry::{Entry, Field, RepeatedKey};
use crate::limits;
use crate::problem::Problem;

/// What it costs to hold a line beyond its text, so that endless empty lines reach the limit too.
const LINE_OVERHEAD: usize = 32;

/// A paragraph of this many unknown fields is taken for a record, and not for a header.
const FIELDS_OF_A_RECORD: usize = 4;

/// An iterator over the records of a text. It ends after its first error.
pub(crate) struct Splitter {
    input: Text,
    known_key: KnownKey,
    /// The number of the last line that was read.
    line_number: u64,
    current: Entry,
    /// If the record before started with `count`, these are its other keys.
    usual_keys: Vec<&'static str>,
    known_in_paragraph: usize,
    unknown_in_paragraph: usize,
    /// The current record has all the usual keys, and an empty line has followed it.
    is_complete: bool,
    has_ended: bool,
}

impl Splitter {
    pub fn new(input: Text, known_key: KnownKey) -> Self {
        Self {
            input,
            known_key,
            line_number: 0,
            current: Entry::default(),
            usual_keys: Vec::new(),
            known_in_paragraph: 0,
            unknown_in_paragraph: 0,
            is_complete: false,
            has_ended: false,
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, Problem> {
        while let Some(line) = self.read_line()? {
            let mut finished = None;
            match line.kind(self.known_key)? {
                LineKind::Comment => {}
                LineKind::UnknownField => self.unknown_in_paragraph += 1,
                LineKind::Empty => self.end_paragraph()?,
                LineKind::Section => finished = self.begin_section(),
                LineKind::Field(key, value) => finished = self.add_field(key, value)?,
            }
            self.keep(line)?;
            if finished.is_some() {
                return Ok(finished);
            }
        }
        self.end_file()
    }

    fn read_line(&mut self) -> Result<Option<Line>, Problem> {
        let mut bytes = Vec::new();
        let mut limited = self.input.by_ref().take(limits::LINE as u64 + 1);
        if limited.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        self.line_number += 1;
        let has_line_end = bytes.pop_if(|byte| *byte == b'\n').is_some();
        if bytes.contains(&0) {
            return Err(self.problem("this is not text: it has a zero byte"));
        }
        if bytes.len() > limits::LINE {
            let limit = limits::LINE;
            return Err(self.problem(format!("the line is longer than the limit of {limit} bytes")));
        }
        let text = String::from_utf8(bytes).map_err(io::Error::other)?;
        Ok(Some(Line { text, number: self.line_number, has_line_end }))
    }

    /// Adds the text of `line` to the current record.
    fn keep(&mut self, line: Line) -> Result<(), Problem> {
        self.current.weight += line.text.len() + LINE_OVERHEAD;
        self.current.lines.push(line.text);
        self.current.is_unterminated = !line.has_line_end;
        if self.current.weight > limits::RECORD {
            let cause = format!("the record is longer than the limit of {} bytes", limits::RECORD);
            return Err(self.problem(cause));
        }
        Ok(())
    }

    /// Returns the record that the section ends, if there is one.
    fn begin_section(&mut self) -> Option<Entry> {
        let has_fields = !self.current.fields.is_empty();
        let finished = has_fields.then(|| self.finish_record());
        self.current.opens_section = true;
        finished
    }

    /// Adds the field of the line that was just read. If it begins a record, returns the one before.
    fn add_field(
        &mut self,
        key: &'static str,
        value: Range<usize>,
    ) -> Result<Option<Entry>, Problem> {
        self.check_repeat(key)?;
        let line = self.line_number;
        let is_repeated = self.current.has(key);
        if is_repeated {
            self.current.ended_by = Some(RepeatedKey { key, line });
        }
        let finished = (is_repeated || self.is_complete).then(|| self.finish_record());
        let line_index = self.current.lines.len();
        self.current.fields.push(Field { key, line, file: None, line_index, value });
        self.known_in_paragraph += 1;
        Ok(finished)
    }

    /// Fails if `key` comes again in a paragraph that starts with `count`. There, only another `count`
    /// can start a record.
    fn check_repeat(&self, key: &str) -> Result<(), Problem> {
        let fields = &self.current.fields;
        let starts_with_count = fields.first().is_some_and(|field| field.key == "count");
        let is_one_paragraph = self.known_in_paragraph == fields.len();
        match self.current.field(key) {
            Some(first) if starts_with_count && is_one_paragraph && key != "count" => Err(self
                .problem(format!(
                    "`{key}` stands twice in record {}; the first is on line {}",
                    self.current.id(),
                    first.line
                ))),
            _ => Ok(()),
        }
    }

    fn end_paragraph(&mut self) -> Result<(), Problem> {
        let known = std::mem::take(&mut self.known_in_paragraph);
        let unknown = std::mem::take(&mut self.unknown_in_paragraph);
        // Such a paragraph would be passed over, and its record would vanish unnoticed.
        if known == 0 && unknown >= FIELDS_OF_A_RECORD {
            let problem = self.problem("the record that ends here has no field that pqcha knows");
            return Err(problem.hint("if it is no record, start its lines with `#`"));
        }
        // A record that lacks only its `count` must not take that of the next record.
        let has_usual_keys =
            !self.usual_keys.is_empty() && self.usual_keys.iter().all(|key| self.current.has(key));
        self.is_complete |= known > 1 && has_usual_keys;
        Ok(())
    }

    /// Returns the current record, and begins the next.
    fn finish_record(&mut self) -> Entry {
        let next = Entry { position: self.current.position + 1, ..Entry::default() };
        let entry = std::mem::replace(&mut self.current, next);
        let mut keys = entry.fields.iter().map(|field| field.key);
        self.usual_keys = if keys.next() == Some("count") { keys.collect() } else { Vec::new() };
        self.is_complete = false;
        entry
    }

    /// Returns the last record, if the file ends in one.
    fn end_file(&mut self) -> Result<Option<Entry>, Problem> {
        self.end_paragraph()?;
        self.has_ended = true;
        self.current.is_last = true;
        if !self.current.fields.is_empty() {
            return Ok(Some(self.finish_record()));
        }
        let rest = &self.current.lines;
        if self.current.position == 0 {
            let is_empty = rest.iter().all(|line| line.trim().is_empty());
            return Err(Problem::new(if is_empty {
                "the file is empty"
            } else {
                "the file holds no record of a known kind"
            }));
        }
        if rest.iter().any(|line| line.starts_with('[')) {
            let problem = self.problem("the last section has no record");
            return Err(problem.hint("was the file cut short?"));
        }
        Ok(None)
    }

    /// Makes a problem on the line that was just read.
    fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::at(self.line_number, cause)
    }
}

impl Iterator for Splitter {
    type Item = Result<Entry, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let entry = self.next_entry();
        self.has_ended |= entry.is_err();
        entry.transpose()
    }
}
