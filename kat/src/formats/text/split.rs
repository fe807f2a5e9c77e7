//! Splits `key = value` lines into records, holding one record in memory at a time.
//!
//! Not every dialect has empty lines or a `count`, and fields may come in any order. So a record
//! ends where one of its keys comes again, or at a `[section]`.

use std::io::{BufRead, Read};
use std::ops::Range;

use pqcha_runtime::Scheme;
use pqcha_system::excerpt;

use crate::formats::entry::{Entry, Field};
use crate::limits;
use crate::problem::Problem;

/// What holding a line costs beyond its text, so that endless empty lines reach the limit too.
const LINE_OVERHEAD: usize = 32;

const LINE_CUT_SHORT: &str = "the file ends inside this line: was it cut short?";

enum Line {
    Empty,
    Comment,
    /// A field that no layout knows.
    Unknown,
    /// `[section]`, or a header such as `# Kyber768`.
    Section,
    Field(&'static str, Range<usize>),
}

pub(crate) struct Splitter {
    input: Box<dyn BufRead + Send>,
    known: fn(&str) -> Option<&'static str>,
    number: u64,
    current: Entry,
    /// The keys of the record before that follow its `count`, if it starts with that.
    usual: Vec<&'static str>,
    /// Fields since the last empty line.
    paragraph: usize,
    /// Unknown fields since then.
    strangers: usize,
    /// The current record is whole, and an empty line has followed it.
    closed: bool,
    ended: bool,
}

impl Splitter {
    /// `known` gives the lower-case form of each key that counts.
    pub fn new(input: Box<dyn BufRead + Send>, known: fn(&str) -> Option<&'static str>) -> Self {
        let (current, usual) = Default::default();
        Self {
            input,
            known,
            number: 0,
            current,
            usual,
            paragraph: 0,
            strangers: 0,
            closed: false,
            ended: false,
        }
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
        // Quotes come with values that were pasted from a program.
        let blank = |c: char| {
            c.is_whitespace() || c == '"' || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
        };
        let code = &line[..["#", "//", ";"]
            .iter()
            .filter_map(|mark| line.find(mark))
            .min()
            .unwrap_or(line.len())];
        let trimmed = code.trim_matches(blank);
        if trimmed.is_empty() {
            return Ok(match line[code.len()..].trim_start_matches('#') {
                _ if code.len() == line.len() => Line::Empty,
                comment if comment.len() < 20 && comment.parse::<Scheme>().is_ok() => Line::Section,
                _ => Line::Comment,
            });
        }
        if trimmed.starts_with('[') && trimmed.ends_with(']') {
            return Ok(Line::Section);
        }
        if trimmed.starts_with('[') && !whole && !trimmed.contains(']') {
            let cause = format!("{} lacks its `]`", excerpt(trimmed));
            return Err(Problem::at(self.number, cause).hint(LINE_CUT_SHORT));
        }
        // CAVP marks a forgery with this word alone.
        if let Some(key) = (self.known)(trimmed).filter(|&key| key == "fail") {
            return Ok(Line::Field(key, 0..0));
        }
        let Some(equals) = code.find(['=', ':']) else {
            let hint = match whole {
                false if self.number > 1 => LINE_CUT_SHORT,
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
            .map_or(Line::Unknown, |key| Line::Field(key, value)))
    }

    /// Hands out the current record, and begins the next.
    fn finish(&mut self) -> Entry {
        let next = Entry { position: self.current.position + 1, ..Entry::default() };
        let entry = std::mem::replace(&mut self.current, next);
        let mut keys = entry.fields.iter().map(|field| field.key);
        self.usual = if keys.next() == Some("count") { keys.collect() } else { Vec::new() };
        self.closed = false;
        entry
    }

    /// A paragraph of nothing but unknown fields may be a record, which must not vanish.
    fn end_paragraph(&mut self) -> Result<(), Problem> {
        if std::mem::take(&mut self.strangers) >= 4 && self.paragraph == 0 {
            let problem =
                Problem::at(self.number, "the record that ends here has no field that pqcha knows");
            return Err(problem.hint("if it is no record, start its lines with `#`"));
        }
        Ok(())
    }

    /// In a paragraph that starts with `count`, only another `count` can start a record.
    fn check_repeat(&self, key: &str) -> Result<(), Problem> {
        let fields = &self.current.fields;
        let is_led = fields.first().is_some_and(|field| field.key == "count")
            && self.paragraph == fields.len();
        match fields.iter().find(|field| field.key == key).filter(|_| is_led && key != "count") {
            Some(first) => {
                let cause = format!(
                    "`{key}` stands twice in record {}; the first is on line {}",
                    self.current.id(),
                    first.line
                );
                Err(Problem::at(self.number, cause))
            }
            None => Ok(()),
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, Problem> {
        while let Some((text, whole)) = self.read_line()? {
            let mut finished = None;
            match self.classify(&text, whole)? {
                Line::Comment => {}
                Line::Unknown => self.strangers += 1,
                // A record that lacks only its `count` must not take that of the next.
                Line::Empty => {
                    self.end_paragraph()?;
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
                    self.check_repeat(key)?;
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
        self.end_paragraph()?;
        self.ended = true;
        self.current.is_last = true;
        match &self.current {
            entry if !entry.fields.is_empty() => Ok(Some(self.finish())),
            entry if entry.position > 0 && entry.lines.iter().any(|line| line.starts_with('[')) => {
                let problem = Problem::at(self.number, "the last section has no record");
                Err(problem.hint("was the file cut short?"))
            }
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
