//! The bytes of an input, to be read as often as its format needs.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use pqcha_runtime::Cancel;
use pqcha_system::decode;
use tempfile::NamedTempFile;

use crate::formats::pipe::Pipe;
use crate::limits;
use crate::problem::Problem;

/// Members that show JSON to be ACVP's, in lower case.
const ACVP_KEYS: [&str; 4] = ["vsid", "testgroups", "tgid", "tcid"];

/// Text in UTF-8, with LF as its line end.
pub(crate) type Text = Box<dyn BufRead + Send>;

pub(crate) enum Content {
    File {
        path: PathBuf,
        size: u64,
        /// The bytes that have been read since the file was last opened.
        bytes_read: Arc<AtomicU64>,
    },
    Memory(Arc<[u8]>),
    /// Text from a pipe, which can be read once.
    Pipe(Mutex<Option<Text>>),
    /// JSON from a pipe. JSON is read twice, so it has been copied to a temporary file.
    Spooled(NamedTempFile),
}

impl Content {
    /// Finds the content of `path`, where `-` is standard input.
    pub fn at(path: &Path, cancel: &Cancel) -> Result<Self, Problem> {
        if path != Path::new("-") {
            let metadata = path.metadata()?;
            if metadata.is_file() {
                let size = metadata.len();
                return Ok(Self::File { path: path.into(), size, bytes_read: Arc::default() });
            }
        }
        let mut text = decode(Pipe::open(path, cancel)?)?;
        if !starts_like_json(text.fill_buf()?) {
            return Ok(Self::Pipe(Mutex::new(Some(text))));
        }
        let mut spool = NamedTempFile::new()?;
        let copied = io::copy(&mut text.take(limits::PIPED_JSON + 1), &mut spool)?;
        if copied > limits::PIPED_JSON {
            let cause = format!("JSON from a pipe may have {} bytes", limits::PIPED_JSON);
            return Err(Problem::new(cause));
        }
        spool.flush()?;
        Ok(Self::Spooled(spool))
    }

    /// Returns the text from its start.
    pub fn open(&self) -> io::Result<Text> {
        match self {
            Self::File { path, bytes_read, .. } => {
                bytes_read.store(0, Ordering::Relaxed);
                decode(CountedFile { file: File::open(path)?, bytes_read: Arc::clone(bytes_read) })
            }
            Self::Memory(bytes) => decode(Cursor::new(Arc::clone(bytes))),
            Self::Spooled(spool) => decode(spool.reopen()?),
            Self::Pipe(text) => {
                let text = text.lock().ok().and_then(|mut text| text.take());
                text.ok_or_else(|| io::Error::other("a pipe gives its text only once"))
            }
        }
    }

    /// Returns its length in bytes, if it is a file.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::File { size, .. } => Some(*size),
            _ => None,
        }
    }

    /// Returns how much of its [`size`](Self::size) has been read.
    pub fn bytes_read(&self) -> u64 {
        match self {
            Self::File { bytes_read, .. } => bytes_read.load(Ordering::Relaxed),
            _ => 0,
        }
    }

    /// Tells whether it starts like a vector file, even a damaged one: with two different keys that
    /// such files have. `key_of_value` gives the key of a line of a text file, if that is one.
    pub fn resembles_vectors(&self, key_of_value: fn(&str) -> Option<&str>) -> io::Result<bool> {
        let start = String::from_utf8_lossy(self.open()?.fill_buf()?).to_ascii_lowercase();
        let keys: BTreeSet<_> = if self.is_json()? {
            start.split('"').filter(|word| ACVP_KEYS.contains(word)).collect()
        } else {
            start.lines().filter_map(key_of_value).collect()
        };
        Ok(keys.len() >= 2)
    }

    pub fn is_json(&self) -> io::Result<bool> {
        match self {
            // JSON from a pipe would have been spooled.
            Self::Pipe(_) => Ok(false),
            _ => Ok(starts_like_json(self.open()?.fill_buf()?)),
        }
    }
}

/// A file that counts the bytes that are read from it.
struct CountedFile {
    file: File,
    bytes_read: Arc<AtomicU64>,
}

impl Read for CountedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes_read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// Looks at the first two characters after any `//` comments. A `[` alone decides nothing, because it
/// also opens a section of a text file.
fn starts_like_json(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let lines = start.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let mut characters = lines.flat_map(str::chars).filter(|character| !character.is_whitespace());
    match characters.next() {
        Some('{') => true,
        Some('[') => matches!(characters.next(), Some('{' | '[' | ']') | None),
        Some('/') => characters.next() == Some('*'),
        _ => false,
    }
}
