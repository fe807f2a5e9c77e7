//! TOML files that people write: each mistake gets its line and cause.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use toml::Spanned;

use crate::decode::decode;
use crate::error::{FileError, cannot_read};

const MOST_BYTES: u64 = 1 << 20;

/// The text of a settings file, kept so that later checks can name a line too.
#[derive(Clone, Debug)]
pub struct Settings {
    path: PathBuf,
    text: String,
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut text = String::new();
        File::open(path)
            .and_then(decode)
            .and_then(|input| input.take(MOST_BYTES + 1).read_to_string(&mut text))
            .map_err(|error| cannot_read(path, &error))?;
        if text.len() as u64 > MOST_BYTES {
            return Err(FileError::new(path.display(), "is above 1 MiB: is it the right file?"));
        }
        Ok(Self::new(path, text))
    }

    pub fn new(path: &Path, text: String) -> Self {
        Self { path: path.into(), text }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where a path that the file names leads: it counts from the file's own folder.
    pub fn resolve(&self, named: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(named)
    }

    /// Parses a file whose `schema`, 1 if it has none, is at most `newest`.
    pub fn parse<T: DeserializeOwned>(&self, newest: u32) -> Result<T, FileError> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: Option<Spanned<u32>>,
        }
        match self.deserialize::<Versioned>()?.schema {
            Some(schema) if !(1..=newest).contains(schema.get_ref()) => {
                let cause = format!("schema {schema} is unknown: this pqcha reads up to {newest}");
                Err(self.error(schema.span(), cause).advise("install a newer pqcha"))
            }
            _ => self.deserialize(),
        }
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        toml::from_str(&self.text).map_err(|failure| {
            let cause = failure.message().trim().replace('\n', ": ");
            let span = failure.span().unwrap_or_default();
            let mut error = self.error(span.clone(), plain(&cause));
            if cause.starts_with("missing") && span.start == 0 {
                error.line = None;
            }
            // The message quotes first the unknown word, then those that are known.
            let mut quoted = cause.split('`').skip(1).step_by(2);
            let unknown = quoted.next().filter(|_| cause.starts_with("unknown"));
            error.hint = unknown.and_then(|word| suggestion(word, quoted));
            let line =
                self.text.lines().nth(error.line.unwrap_or(1) as usize - 1).unwrap_or_default();
            if line.contains(['\u{a0}', '\u{201c}', '\u{201d}']) {
                error.hint = Some("the line has a no-break space or curly quotes".into());
            }
            error
        })
    }

    /// An error about the text at `span`.
    pub fn error(&self, span: Range<usize>, cause: impl Into<String>) -> FileError {
        let before = self.text.bytes().take(span.start);
        let line = 1 + before.filter(|&byte| byte == b'\n').count() as u64;
        FileError::new(self.path.display(), cause).at(line)
    }
}

/// serde names Rust's types, and a reader knows TOML's.
pub fn plain(cause: &str) -> String {
    let words = [
        (" field `", " key `"),
        ("unknown variant", "unknown value"),
        ("expected a sequence", "expected a list in [ ]"),
        ("invalid type: sequence", "invalid type: a list"),
        ("invalid type: map", "invalid type: a table"),
        ("expected a map", "expected a table"),
        ("expected u32", "expected a whole number, 0 or more"),
        ("expected u64", "expected a whole number, 0 or more"),
    ];
    words.iter().fold(cause.to_owned(), |cause, (theirs, ours)| cause.replace(theirs, ours))
}

/// "did you mean ...", if one of `known` is close to `word`.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word = word.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro(&word, &name.to_lowercase()), name));
    let (score, best) = scored.min_by(|a, b| b.0.total_cmp(&a.0))?;
    (score > 0.8).then(|| format!("did you mean `{best}`?"))
}
