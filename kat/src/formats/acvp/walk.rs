//! Walks the JSON of an ACVP file, holding one test in memory at a time.

use std::io::{self, Read};
use std::sync::Arc;

use struson::reader::{
    JsonReader, JsonReaderPosition, JsonStreamReader, ReaderError, ReaderSettings, SyntaxErrorKind,
    ValueType,
};

use crate::formats::content::Text;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;

/// The members that are read, of a vector set, a group or a test. All others are passed over.
#[rustfmt::skip]
const KEYS: [&str; 32] = [
    "acvVersion", "vsId", "algorithm", "mode", "revision", "isSample",
    "tgId", "parameterSet", "function", "deterministic", "signatureInterface", "preHash", "externalMu",
    "tcId", "reason", "testPassed", "d", "z", "ek", "dk", "m", "c", "k",
    "seed", "pk", "sk", "message", "mu", "rnd", "context", "hashAlg", "signature",
];

/// The end of an object, with its members. A group ends after its tests, and a set after its groups.
pub(super) enum Event {
    Test(Entry),
    Group(Entry),
    Set(Entry),
}

/// The array or object that the walker is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Start,
    /// The array at the top, if the file has one.
    Sets,
    Set,
    /// The array `testGroups`.
    Groups,
    Group,
    /// The array `tests`.
    Tests,
    End,
}

/// Why the reading of an object's members has stopped.
#[derive(PartialEq, Eq)]
enum Stop {
    /// The array of its groups or tests has begun.
    InnerArray,
    EndOfObject,
}

/// A text that fails to be read when one name or value goes on past the limit.
struct LimitedText {
    text: Text,
    /// The bytes that the current name or value may still take.
    left: usize,
}

impl Read for LimitedText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let Some(left) = self.left.checked_sub(count) else {
            let cause = format!("a value is longer than the limit of {} bytes", limits::LINE);
            return Err(io::Error::other(cause));
        };
        self.left = left;
        Ok(count)
    }
}

pub(super) struct Walker {
    json: JsonStreamReader<LimitedText>,
    /// The file's name, if its fields end up in another file's records.
    file: Option<Arc<str>>,
    place: Place,
    /// The members so far of the current set.
    set: Entry,
    /// The members so far of the current group.
    group: Entry,
    /// The top level is an array of sets, as the protocol sends it.
    pub is_array: bool,
}

impl Walker {
    pub fn new(text: Text, file: Option<Arc<str>>) -> Self {
        let settings = ReaderSettings {
            allow_comments: true,
            allow_trailing_comma: true,
            allow_multiple_top_level: true,
            track_path: false,
            max_nesting_depth: Some(limits::JSON_DEPTH),
            restrict_number_values: true,
        };
        let json = JsonStreamReader::new_custom(LimitedText { text, left: limits::LINE }, settings);
        Self {
            json,
            file,
            place: Place::Start,
            set: Entry::default(),
            group: Entry::default(),
            is_array: false,
        }
    }

    /// Returns the next event, or `None` at the end. After an error there is no more.
    pub fn next_event(&mut self) -> Result<Option<Event>, Problem> {
        let event = self.advance().inspect_err(|_| self.place = Place::End);
        event.map_err(|problem| Problem { file: self.file.clone(), ..problem })
    }

    /// Returns the line that the walker has reached.
    pub fn line(&self) -> u64 {
        self.json.current_position(false).line_pos.map_or(1, |position| position.line + 1)
    }

    fn advance(&mut self) -> Result<Option<Event>, Problem> {
        loop {
            self.json.reader_mut().left = limits::LINE;
            let event = match self.place {
                Place::End => return Ok(None),
                Place::Start => self.begin_file().map(|()| None),
                Place::Sets => self.walk_sets().map(|()| None),
                Place::Set => self.walk_set(),
                Place::Groups => self.walk_groups().map(|()| None),
                Place::Group => self.walk_group(),
                Place::Tests => self.walk_tests(),
            }?;
            if event.is_some() {
                return Ok(event);
            }
        }
    }

    fn begin_file(&mut self) -> Result<(), Problem> {
        self.is_array = self.json.peek()? == ValueType::Array;
        if self.is_array {
            self.json.begin_array()?;
            self.place = Place::Sets;
        } else {
            self.json.begin_object()?;
            self.place = Place::Set;
        }
        Ok(())
    }

    fn walk_sets(&mut self) -> Result<(), Problem> {
        if !self.json.has_next()? {
            self.json.end_array()?;
            self.end_file()?;
        } else if self.json.peek()? == ValueType::Object {
            self.json.begin_object()?;
            self.place = Place::Set;
        } else {
            // The file may be any JSON array. The caller then finds no tests in it, and says so.
            self.json.skip_value()?;
        }
        Ok(())
    }

    fn walk_set(&mut self) -> Result<Option<Event>, Problem> {
        let mut set = std::mem::take(&mut self.set);
        if self.read_members(&mut set, Some("testGroups"))? == Stop::InnerArray {
            self.set = set;
            self.place = Place::Groups;
            return Ok(None);
        }
        if self.is_array {
            self.place = Place::Sets;
        } else {
            self.end_file()?;
        }
        Ok(Some(Event::Set(set)))
    }

    fn walk_groups(&mut self) -> Result<(), Problem> {
        if self.json.has_next()? {
            self.json.begin_object()?;
            self.place = Place::Group;
        } else {
            self.json.end_array()?;
            self.place = Place::Set;
        }
        Ok(())
    }

    fn walk_group(&mut self) -> Result<Option<Event>, Problem> {
        let mut group = std::mem::take(&mut self.group);
        if self.read_members(&mut group, Some("tests"))? == Stop::InnerArray {
            self.group = group;
            self.place = Place::Tests;
            return Ok(None);
        }
        self.place = Place::Groups;
        Ok(Some(Event::Group(group)))
    }

    fn walk_tests(&mut self) -> Result<Option<Event>, Problem> {
        if !self.json.has_next()? {
            self.json.end_array()?;
            self.place = Place::Group;
            return Ok(None);
        }
        let mut test = Entry::default();
        self.json.begin_object()?;
        self.read_members(&mut test, None)?;
        Ok(Some(Event::Test(test)))
    }

    fn end_file(&mut self) -> Result<(), Problem> {
        if self.json.has_next()? {
            let problem = Problem::at(self.line(), "more text follows the JSON");
            return Err(problem.hint("were two files joined?"));
        }
        self.place = Place::End;
        Ok(())
    }

    /// Reads members into `entry`, until the array called `inner` begins or the object ends.
    fn read_members(&mut self, entry: &mut Entry, inner: Option<&str>) -> Result<Stop, Problem> {
        while self.json.has_next()? {
            self.json.reader_mut().left = limits::LINE;
            let line = self.line();
            let name = self.json.next_name()?;
            if inner.is_some_and(|inner| inner.eq_ignore_ascii_case(name)) {
                self.json.begin_array()?;
                return Ok(Stop::InnerArray);
            }
            let Some(key) = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(name)) else {
                self.json.skip_value()?;
                continue;
            };
            let Some(value) = self.read_value(key, line)? else { continue };
            match entry.text(key) {
                None => entry.push(key, value.trim(), line, self.file.clone()),
                Some(first) if first == value.trim() => {}
                Some(_) => {
                    let cause = format!("`{key}` stands twice, with different values");
                    return Err(Problem::at(line, cause));
                }
            }
        }
        self.json.end_object()?;
        Ok(Stop::EndOfObject)
    }

    /// Reads the value of the member `key` as text. Returns `None` for one that is passed over.
    fn read_value(&mut self, key: &str, line: u64) -> Result<Option<String>, Problem> {
        match self.json.peek()? {
            ValueType::String => Ok(Some(self.json.next_string()?)),
            ValueType::Number => Ok(Some(self.json.next_number_as_string()?)),
            ValueType::Boolean => Ok(Some(self.json.next_bool()?.to_string())),
            // At the top, the file may still be any JSON. In a group or a test, to pass over a list
            // would hide a wrong value.
            ValueType::Array | ValueType::Object if self.place != Place::Set => {
                Err(Problem::at(line, format!("`{key}` must be a single value")))
            }
            _ => {
                self.json.skip_value()?;
                Ok(None)
            }
        }
    }
}

/// Reads `tgId` or `tcId`. An error names `fallback_line` if the object has no members.
pub(super) fn identifier(entry: &Entry, key: &str, fallback_line: u64) -> Result<u64, Problem> {
    // Some JSON writers print every number as a float.
    let digits = entry.text(key).map(|text| text.strip_suffix(".0").unwrap_or(text));
    if let Some(number) = digits.and_then(|digits| digits.parse().ok()) {
        return Ok(number);
    }
    let field = entry.field(key).or(entry.fields.first());
    let line = field.map_or(fallback_line, |field| field.line);
    let mut problem = Problem::at(line, format!("`{key}` is missing, or no whole number"));
    problem.file = field.and_then(|field| field.file.clone());
    Err(problem)
}

impl From<ReaderError> for Problem {
    fn from(error: ReaderError) -> Self {
        let at = |position: &JsonReaderPosition, cause: String| Self {
            line: position.line_pos.map(|position| position.line + 1),
            ..Self::new(cause)
        };
        match &error {
            ReaderError::SyntaxError(error)
                if error.kind == SyntaxErrorKind::IncompleteDocument =>
            {
                at(&error.location, "the JSON ends too early".into()).hint("was it cut short?")
            }
            ReaderError::SyntaxError(error) => {
                at(&error.location, format!("malformed JSON: {}", in_words(&error.kind)))
            }
            ReaderError::MaxNestingDepthExceeded { location, .. } => {
                let limit = limits::JSON_DEPTH;
                at(location, format!("the JSON is nested deeper than the limit of {limit}"))
            }
            ReaderError::UnexpectedValueType { expected, actual, location } => {
                let expected = in_words(expected);
                let actual = in_words(actual);
                at(location, format!("expected a JSON {expected}, found a JSON {actual}"))
            }
            ReaderError::IoError { error, location } => at(location, error.to_string()),
            ReaderError::UnsupportedNumberValue { location, .. } => {
                at(location, "a number is far too large".into())
            }
            other => Self::new(other.to_string()),
        }
    }
}

/// Turns a name such as `MissingColon` into `missing colon`.
fn in_words(name: &dyn std::fmt::Display) -> String {
    let mut words = String::new();
    for letter in name.to_string().chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.extend(letter.to_lowercase());
    }
    words
}
