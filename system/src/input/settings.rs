//! TOML files that people write: each mistake gets its line and cause.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use toml::Spanned;

use super::text_file::{TextFile, check_schema};
use crate::error::FileError;

/// The largest file that is read, in MiB.
const MOST_MIB: u64 = 1;

/// The Jaro similarity, from 0 to 1, above which a known word is suggested for an unknown one.
const SIMILAR_ENOUGH: f64 = 0.8;

/// The no-break space and the curly quotes, which come with text that is pasted from a document.
const PASTED_CHARACTERS: [char; 3] = ['\u{a0}', '\u{201c}', '\u{201d}'];

/// Phrases of serde's messages, each with the phrase that stands in its place.
const PLAIN_PHRASES: [(&str, &str); 8] = [
    (" field `", " key `"),
    ("unknown variant", "unknown value"),
    ("expected a sequence", "expected a list in [ ]"),
    ("invalid type: sequence", "invalid type: a list"),
    ("invalid type: map", "invalid type: a table"),
    ("expected a map", "expected a table"),
    ("expected u32", "expected a whole number, 0 or more"),
    ("expected u64", "expected a whole number, 0 or more"),
];

/// The text of a settings file, kept so that later checks can name a line too.
#[derive(Clone, Debug)]
pub struct Settings {
    file: TextFile,
}

impl Settings {
    /// Reads the file at `path`, without parsing it yet.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Ok(Self { file: TextFile::read(path, MOST_MIB)? })
    }

    /// Returns the whole text.
    pub fn whole(&self) -> &str {
        &self.file.text
    }

    /// Returns what is written at `span`.
    pub fn excerpt(&self, span: Range<usize>) -> &str {
        self.file.text.get(span).unwrap_or_default()
    }

    /// Takes `text` as if it had been read from `path`.
    pub fn new(path: &Path, text: String) -> Self {
        Self { file: TextFile { path: path.into(), text } }
    }

    /// Gives the path of the file, as the user gave it.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Tells where a path that the file names leads: it counts from the file's own folder.
    pub fn resolve(&self, named: impl AsRef<Path>) -> PathBuf {
        self.path().parent().unwrap_or(Path::new("")).join(named)
    }

    /// Parses a file whose `schema`, 1 if it has none, is at most `newest`.
    pub fn parse<T: DeserializeOwned>(&self, newest: u32) -> Result<T, FileError> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: Option<Spanned<u32>>,
        }
        if let Some(schema) = self.deserialize::<Versioned>()?.schema {
            let number = u64::from(*schema.get_ref());
            check_schema(number, newest, |cause| self.error(schema.span(), cause))?;
        }
        self.deserialize()
    }

    /// Makes an error about the text at `span`.
    pub fn error(&self, span: Range<usize>, cause: impl Into<String>) -> FileError {
        self.file.error_at(span.start, cause)
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        toml::from_str(&self.file.text).map_err(|failure| self.explain(&failure))
    }

    /// Puts the parser's `failure` into plain words, with its line and a hint where there is one.
    fn explain(&self, failure: &toml::de::Error) -> FileError {
        let message = failure.message().trim().replace('\n', ": ");
        let span = failure.span().unwrap_or_default();
        let is_missing_at_top = message.starts_with("missing") && span.start == 0;
        let mut error = if is_missing_at_top {
            self.file.error(plain(&message))
        } else {
            self.error(span, plain(&message))
        };

        let line_index = error.line.unwrap_or(1) as usize - 1;
        let line = self.file.text.lines().nth(line_index).unwrap_or_default();
        if line.contains(PASTED_CHARACTERS) {
            error.hint = Some("the line has a no-break space or curly quotes".into());
        } else if message.starts_with("unknown") {
            // The message quotes first the unknown word, then those that are known.
            let mut quoted = message.split('`').skip(1).step_by(2);
            error.hint = quoted.next().and_then(|unknown| suggestion(unknown, quoted));
        }
        error
    }
}

/// Rewords one of serde's messages, which name Rust's types, for a reader who knows TOML's.
pub fn plain(cause: &str) -> String {
    let mut cause = cause.to_owned();
    for (serdes_phrase, plain_phrase) in PLAIN_PHRASES {
        cause = cause.replace(serdes_phrase, plain_phrase);
    }
    cause
}

/// Asks "did you mean ...", if one of `known` is close to `word`. Of equals, the first is named.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word = word.to_lowercase();
    let mut closest = None;
    let mut highest_similarity = SIMILAR_ENOUGH;
    for name in known {
        let similarity = strsim::jaro(&word, &name.to_lowercase());
        if similarity > highest_similarity {
            closest = Some(name);
            highest_similarity = similarity;
        }
    }
    closest.map(|name| format!("did you mean `{name}`?"))
}
