//! Walks the JSON of an ACVP file, holding one test in memory at a time.

use std::io::{self, Read};
use std::sync::Arc;

use struson::reader::{
    JsonReader, JsonStreamReader, ReaderError, ReaderSettings, SyntaxErrorKind, ValueType,
};

use crate::formats::content::Text;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;

/// Every member that counts, at any level. Others are passed over.
#[rustfmt::skip]
const KEYS: [&str; 32] = [
    "acvVersion", "vsId", "algorithm", "mode", "revision", "isSample",
    "tgId", "parameterSet", "function", "deterministic", "signatureInterface", "preHash", "externalMu",
    "tcId", "reason", "testPassed", "d", "z", "ek", "dk", "m", "c", "k",
    "seed", "pk", "sk", "message", "mu", "rnd", "context", "hashAlg", "signature",
];

/// An object has ended. Members may come in any order, so a group is whole only after its tests.
pub(super) enum Event {
    Test(Entry),
    Group(Entry),
    Set(Entry),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Start,
    Sets,
    Set,
    Groups,
    Group,
    Tests,
    End,
}

/// Fails when one name or value goes on past the limit.
struct Budget {
    text: Text,
    left: usize,
}

impl Read for Budget {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.text.read(buffer)?;
        let too_long = || {
            io::Error::other(format!("a value is longer than the limit of {} bytes", limits::LINE))
        };
        self.left = self.left.checked_sub(read).ok_or_else(too_long)?;
        Ok(read)
    }
}

pub(super) struct Walker {
    json: JsonStreamReader<Budget>,
    /// The file's name, if its fields end up in another file's records.
    file: Option<Arc<str>>,
    place: Place,
    set: Entry,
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
        let json = JsonStreamReader::new_custom(Budget { text, left: limits::LINE }, settings);
        Self {
            json,
            file,
            place: Place::Start,
            set: Entry::default(),
            group: Entry::default(),
            is_array: false,
        }
    }

    /// The next event, or `None` at the end. After an error there is no more.
    pub fn next_event(&mut self) -> Result<Option<Event>, Problem> {
        let event = self.advance().inspect_err(|_| self.place = Place::End);
        event.map_err(|problem| Problem { file: self.file.clone(), ..problem })
    }

    fn advance(&mut self) -> Result<Option<Event>, Problem> {
        loop {
            self.json.reader_mut().left = limits::LINE;
            match self.place {
                Place::End => return Ok(None),
                Place::Start => {
                    self.is_array = self.json.peek()? == ValueType::Array;
                    if self.is_array {
                        self.json.begin_array()?
                    } else {
                        self.json.begin_object()?
                    }
                    self.place = if self.is_array { Place::Sets } else { Place::Set };
                }
                Place::Sets | Place::Groups | Place::Tests if !self.json.has_next()? => {
                    self.json.end_array()?;
                    self.place = match self.place {
                        Place::Tests => Place::Group,
                        Place::Groups => Place::Set,
                        _ => self.end()?,
                    };
                }
                // Any JSON array gets here, and it is for the caller to find no tests in it.
                Place::Sets if self.json.peek()? != ValueType::Object => self.json.skip_value()?,
                Place::Sets | Place::Groups => {
                    self.json.begin_object()?;
                    self.place = if self.place == Place::Sets { Place::Set } else { Place::Group };
                }
                Place::Tests => {
                    let mut test = Entry::default();
                    self.json.begin_object()?;
                    self.members(&mut test, None)?;
                    return Ok(Some(Event::Test(test)));
                }
                Place::Group => {
                    let mut group = std::mem::take(&mut self.group);
                    if !self.members(&mut group, Some("tests"))? {
                        self.place = Place::Groups;
                        return Ok(Some(Event::Group(group)));
                    }
                    (self.group, self.place) = (group, Place::Tests);
                }
                Place::Set => {
                    let mut set = std::mem::take(&mut self.set);
                    if !self.members(&mut set, Some("testGroups"))? {
                        self.place = if self.is_array { Place::Sets } else { self.end()? };
                        return Ok(Some(Event::Set(set)));
                    }
                    (self.set, self.place) = (set, Place::Groups);
                }
            }
        }
    }

    fn end(&mut self) -> Result<Place, Problem> {
        match self.json.has_next()? {
            true => Err(Problem::at(self.line(), "more text follows the JSON")
                .hint("were two files joined?")),
            false => Ok(Place::End),
        }
    }

    /// Reads members into `entry`: up to the start of the array `inner` (true), or the object's end.
    fn members(&mut self, entry: &mut Entry, inner: Option<&str>) -> Result<bool, Problem> {
        while self.json.has_next()? {
            self.json.reader_mut().left = limits::LINE;
            let line = self.line();
            let name = self.json.next_name()?;
            if inner.is_some_and(|inner| inner.eq_ignore_ascii_case(name)) {
                self.json.begin_array()?;
                return Ok(true);
            }
            let key = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(name));
            let (key, value) = match (key, self.json.peek()?) {
                (Some(key), ValueType::String) => (key, self.json.next_string()?),
                (Some(key), ValueType::Number) => (key, self.json.next_number_as_string()?),
                (Some(key), ValueType::Boolean) => (key, self.json.next_bool()?.to_string()),
                // At the top it may be any JSON, but further in a list would hide a wrong value.
                (Some(key), ValueType::Array | ValueType::Object) if self.place != Place::Set => {
                    return Err(Problem::at(line, format!("`{key}` must be a single value")));
                }
                _ => {
                    self.json.skip_value()?;
                    continue;
                }
            };
            match entry.text(key) {
                None => entry.push(key, value.trim(), line, self.file.clone()),
                Some(first) if first == value.trim() => {}
                Some(_) => {
                    return Err(Problem::at(
                        line,
                        format!("`{key}` stands twice, with different values"),
                    ));
                }
            }
        }
        self.json.end_object()?;
        Ok(false)
    }

    pub fn line(&self) -> u64 {
        self.json.current_position(false).line_pos.map_or(1, |position| position.line + 1)
    }
}

impl From<ReaderError> for Problem {
    fn from(error: ReaderError) -> Self {
        let (position, cause, cut) = match &error {
            ReaderError::SyntaxError(error)
                if error.kind == SyntaxErrorKind::IncompleteDocument =>
            {
                (&error.location, "the JSON ends too early".to_owned(), true)
            }
            ReaderError::SyntaxError(error) => {
                (&error.location, format!("malformed JSON: {}", words(&error.kind)), false)
            }
            ReaderError::MaxNestingDepthExceeded { location, .. } => (
                location,
                format!("the JSON is nested deeper than the limit of {}", limits::JSON_DEPTH),
                false,
            ),
            ReaderError::UnexpectedValueType { expected, actual, location } => (
                location,
                format!("expected a JSON {}, found a JSON {}", words(expected), words(actual)),
                false,
            ),
            ReaderError::IoError { error, location } => (location, error.to_string(), false),
            ReaderError::UnsupportedNumberValue { location, .. } => {
                (location, "a number is far too large".into(), false)
            }
            other => return Self::new(other.to_string()),
        };
        let problem = Self { line: position.line_pos.map(|at| at.line + 1), ..Self::new(cause) };
        if cut { problem.hint("was it cut short?") } else { problem }
    }
}

/// `MissingColon` as `missing colon`.
fn words(name: &dyn std::fmt::Display) -> String {
    let spaced = |c: char| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase());
    name.to_string().chars().flat_map(spaced).collect::<String>().trim().to_owned()
}
