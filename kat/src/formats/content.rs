//! The bytes of an input, to be read as often as its format needs.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pqcha_runtime::Cancel;
use pqcha_system::decode;
use tempfile::NamedTempFile;

use crate::formats::pipe::Pipe;
use crate::limits;
use crate::problem::Problem;

pub(crate) type Text = Box<dyn BufRead + Send>;

pub(crate) enum Content {
    File(PathBuf),
    Memory(Arc<[u8]>),
    /// Text from a pipe, which can be read once.
    Pipe(Mutex<Option<Text>>),
    /// JSON from a pipe.
    Spooled(NamedTempFile),
}

impl Content {
    /// `-` is standard input.
    pub fn at(path: &Path, cancel: &Cancel) -> Result<Self, Problem> {
        if path != Path::new("-") && path.metadata()?.is_file() {
            return Ok(Self::File(path.into()));
        }
        let mut text = decode(Pipe::open(path, cancel)?)?;
        if !starts_like_json(text.fill_buf()?) {
            return Ok(Self::Pipe(Mutex::new(Some(text))));
        }
        let mut spool = NamedTempFile::new()?;
        if io::copy(&mut text.take(limits::PIPED_JSON + 1), &mut spool)? > limits::PIPED_JSON {
            return Err(Problem::new(format!(
                "JSON from a pipe may have {} bytes",
                limits::PIPED_JSON
            )));
        }
        spool.flush()?;
        Ok(Self::Spooled(spool))
    }

    /// The text from its start, as UTF-8 with LF.
    pub fn open(&self) -> io::Result<Text> {
        match self {
            Self::File(path) => decode(File::open(path)?),
            Self::Memory(bytes) => decode(Cursor::new(Arc::clone(bytes))),
            Self::Spooled(spool) => decode(spool.reopen()?),
            Self::Pipe(text) => {
                let text = text.lock().ok().and_then(|mut text| text.take());
                text.ok_or_else(|| io::Error::other("a pipe gives its text only once"))
            }
        }
    }

    /// Whether it starts like a vector file, sound or not.
    pub fn resembles_vectors(&self, key_of_value: fn(&str) -> Option<&str>) -> bool {
        let resembles = || {
            let start = String::from_utf8_lossy(self.open()?.fill_buf()?).to_ascii_lowercase();
            let keys: BTreeSet<_> = match self.is_json()? {
                true => start
                    .split('"')
                    .filter(|word| ["vsid", "testgroups", "tgid", "tcid"].contains(word))
                    .collect(),
                false => start.lines().filter_map(key_of_value).collect(),
            };
            io::Result::Ok(keys.len() >= 2)
        };
        resembles().unwrap_or(false)
    }

    pub fn is_json(&self) -> io::Result<bool> {
        Ok(!matches!(self, Self::Pipe(_)) && starts_like_json(self.open()?.fill_buf()?))
    }
}

/// `[` alone does not tell: it opens the sections of text files too.
fn starts_like_json(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let code = start.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let mut marks = code.flat_map(str::chars).filter(|c| !c.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('{'), _) | (Some('['), Some('{' | '[' | ']') | None) | (Some('/'), Some('*'))
    )
}
