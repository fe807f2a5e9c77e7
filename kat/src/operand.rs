//! The files of a single call: keys, ciphertexts, signatures and messages, raw or as hex.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use pqcha_files::{FileError, decode};
use pqcha_runtime::{Bytes, Cancel};

use crate::error::Problem;
use crate::pipe::Pipe;

/// Far more than the longest key takes as spaced hex in UTF-32.
const LONGEST_VALUE: usize = 1 << 17;

/// The message and its signed copy are both in device memory.
const LONGEST_MESSAGE: usize = 256 << 20;

/// A file of a single call; `-` is standard input.
pub struct Operand<'a> {
    path: &'a Path,
    cancel: &'a Cancel,
}

impl<'a> Operand<'a> {
    /// `cancel` ends a wait for input.
    pub fn new(path: &'a Path, cancel: &'a Cancel) -> Self {
        Self { path, cancel }
    }

    /// A value of `bytes` bytes, raw or as hex. `what` names it in an error, as in "a kyber512 public key".
    pub fn sized(&self, bytes: usize, what: &str) -> Result<Bytes, FileError> {
        let content = self.read(LONGEST_VALUE).map_err(|problem| self.error(problem))?;
        // Hex for a value of half the size has this length too, and random bytes are never all hex digits.
        let is_text =
            content.iter().all(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace());
        if content.len() == bytes && !is_text {
            return Ok(content);
        }
        let problem = match from_hex(&content) {
            Ok(value) if value.len() == bytes => return Ok(value),
            _ if content.is_empty() => Problem::new(format!("is empty; {what} has {bytes} bytes")),
            Ok(value) => {
                Problem::new(format!("holds {} bytes as hex; {what} has {bytes}", value.len()))
            }
            Err(_) if std::str::from_utf8(&content).is_err() => {
                Problem::new(format!("has {} bytes; {what} has {bytes}", content.len()))
            }
            Err(problem) => problem.hint(format!("{what} is {bytes} raw bytes, or their hex")),
        };
        Err(self.error(problem))
    }

    /// A message. Nothing in it tells whether it is hex, so the caller does.
    pub fn message(&self, is_hex: bool) -> Result<Bytes, FileError> {
        let content = self.read(LONGEST_MESSAGE);
        content
            .and_then(|content| if is_hex { from_hex(&content) } else { Ok(content) })
            .map_err(|problem| self.error(problem))
    }

    fn error(&self, problem: Problem) -> FileError {
        if self.path == Path::new("-") {
            problem.in_file("standard input")
        } else {
            problem.in_file(self.path.display())
        }
    }

    fn read(&self, most: usize) -> Result<Bytes, Problem> {
        let input: Box<dyn Read> = match self.path != Path::new("-") && self.path.is_file() {
            true => Box::new(File::open(self.path)?),
            false => Box::new(Pipe::open(self.path, self.cancel)?),
        };
        // A key fits at once, so growing leaves no copy of it.
        let mut content = Vec::with_capacity(LONGEST_VALUE + 1);
        let result = input.take(most as u64 + 1).read_to_end(&mut content);
        let content = Bytes::from(content);
        if result? > most {
            Err(Problem::new(format!("is longer than the limit of {most} bytes")))
        } else {
            Ok(content)
        }
    }
}

/// Hex of either case and in any encoding, with any spacing, and with or without `0x`.
fn from_hex(content: &Bytes) -> Result<Bytes, Problem> {
    let is_plain = content.is_ascii() && !content.contains(&0);
    let decoded = (!is_plain)
        .then(|| io::read_to_string(decode(Cursor::new(content.clone()))?))
        .transpose()?;
    let decoded = decoded.map(|text| Bytes::from(text.into_bytes()));
    let text = std::str::from_utf8(decoded.as_ref().unwrap_or(content))
        .unwrap_or_default()
        .trim_end_matches('\u{1a}');
    let (mut value, mut high) = (Vec::with_capacity(text.len() / 2), None);
    for (line, number) in text.split('\n').zip(1..) {
        let words = line
            .split_whitespace()
            .map(|word| word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word));
        for c in words.flat_map(str::chars) {
            let Some(digit) = c.to_digit(16) else {
                return Err(Problem::at(
                    number,
                    format!("is not hex: byte {} has {c:?}", Bytes::from(value).len()),
                ));
            };
            match high.take() {
                Some(high) => value.push((high << 4 | digit) as u8),
                None => high = Some(digit),
            }
        }
    }
    let value = Bytes::from(value);
    high.map_or(Ok(value), |_| {
        Err(Problem::new("has an odd number of hex digits").hint("was it cut short?"))
    })
}
