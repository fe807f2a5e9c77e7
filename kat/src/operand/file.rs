//! Reads one input of a single call from a file or from standard input, raw or as hex.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use pqcha_runtime::{Bytes, Cancel, Error};
use pqcha_system::{FileError, decode};

use super::collector::{Collector, too_long};
use super::readings::decode_hex;
use super::words::is_of_hex_text;
use crate::formats::pipe::Pipe;
use crate::limits;
use crate::problem::Problem;

/// How much of a message is read at once.
const PIECE_BYTES: usize = 1 << 16;

/// A file of a single call; `-` is standard input.
pub struct Operand<'a> {
    path: &'a Path,
    cancel: &'a Cancel,
}

impl<'a> Operand<'a> {
    /// Names the file. Nothing is read yet. `cancel` ends the reading, and any wait for input.
    pub fn new(path: &'a Path, cancel: &'a Cancel) -> Self {
        Self { path, cancel }
    }

    /// Decodes hex from the command line, which may be written in every way that a file's may.
    pub fn from_hex_argument(text: &str) -> Result<Bytes, String> {
        let value = decode_hex(text.as_bytes(), None, || Collector::new(&[], text.len()));
        value.map(Collector::into_bytes).map_err(|problem| match problem.hint {
            Some(hint) => format!("it {}; {hint}", problem.cause),
            None => format!("it {}", problem.cause),
        })
    }

    /// Reads a value of `bytes` bytes, raw or as hex. `what` names it in an error, as in "a kyber512
    /// public key".
    pub fn sized(&self, bytes: usize, what: &str) -> Result<Bytes, FileError> {
        let value = self.read_value().and_then(|content| value_of_length(content, bytes, what));
        value.map_err(|problem| self.error(problem))
    }

    /// Reads a message. Nothing in it tells whether it is hex, so the caller must say.
    pub fn message(&self, is_hex: bool) -> Result<Bytes, FileError> {
        self.message_after(&[], is_hex)
    }

    /// Returns `head` and then the [`message`](Self::message), in one buffer.
    pub fn message_after(&self, head: &[u8], is_hex: bool) -> Result<Bytes, FileError> {
        let file_bytes = self.regular_file_bytes().filter(|_| !is_hex).unwrap_or(0);
        if file_bytes > limits::OPERAND_MESSAGE as u64 {
            return Err(self.error(Problem::new(too_long(limits::OPERAND_MESSAGE))));
        }
        let collector = self.stream(is_hex, || Collector::new(head, file_bytes as usize))?;
        Ok(collector.into_bytes())
    }

    /// Writes a message of any length to a sink, piece by piece, and gives that sink.
    ///
    /// Hex can have two readings until its end, so `new_sink` may be asked for more than one.
    pub fn stream<W: Write>(&self, is_hex: bool, new_sink: impl Fn() -> W) -> Result<W, FileError> {
        let read = || {
            let input = self.open()?;
            if is_hex {
                decode_hex(decode(input)?, None, new_sink)
            } else {
                copy(input, new_sink())
            }
        };
        read().map_err(|problem| self.error(problem))
    }

    fn error(&self, problem: Problem) -> FileError {
        if self.path == Path::new("-") {
            problem.in_file("standard input")
        } else {
            problem.in_file(self.path.display())
        }
    }

    /// Returns the file's length, or `None` for standard input, a pipe or a device.
    fn regular_file_bytes(&self) -> Option<u64> {
        let file = self.path.metadata().ok().filter(|_| self.path != Path::new("-"))?;
        file.is_file().then_some(file.len())
    }

    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.regular_file_bytes() {
            Some(_) => {
                let file = File::open(self.path)?;
                Box::new(CancellableFile { file, cancel: self.cancel.clone() })
            }
            None => Box::new(Pipe::open(self.path, self.cancel)?),
        })
    }

    fn read_value(&self) -> Result<Bytes, Problem> {
        // The buffer never grows, since that would leave a copy of a key behind.
        let mut content = Vec::with_capacity(limits::OPERAND_VALUE + 1);
        let result = self.open()?.take(limits::OPERAND_VALUE as u64 + 1).read_to_end(&mut content);
        let content = Bytes::from(content);
        if result? > limits::OPERAND_VALUE {
            return Err(Problem::new(too_long(limits::OPERAND_VALUE)));
        }
        Ok(content)
    }
}

/// Returns the value of `bytes` bytes that `content` holds, raw or as hex.
fn value_of_length(content: Bytes, bytes: usize, what: &str) -> Result<Bytes, Problem> {
    if content.len() == bytes && !looks_like_hex(&content) {
        return Ok(content);
    }
    Err(match value_from_hex(&content, bytes) {
        Ok(value) if value.len() == bytes => return Ok(value),
        _ if content.is_empty() => Problem::new(format!("is empty; {what} has {bytes} bytes")),
        Ok(value) => {
            Problem::new(format!("holds {} bytes as hex; {what} has {bytes}", value.len()))
        }
        Err(_) if is_binary(&content) => {
            Problem::new(format!("has {} bytes; {what} has {bytes}", content.len()))
        }
        Err(problem) if problem.hint.is_some() => problem,
        Err(problem) => problem.hint(format!("{what} is {bytes} raw bytes, or their hex")),
    })
}

/// Tells whether `content` is hex text, whatever its length. The hex of a shorter value can be as long
/// as the raw value, and random bytes are never all hex text.
fn looks_like_hex(content: &[u8]) -> bool {
    // Typed bytes such as `xxxx` have only the characters of hex text. They have no digit, and are raw.
    let has_digit_or_space =
        content.iter().any(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace());
    content.iter().copied().all(is_of_hex_text) && has_digit_or_space
}

/// Tells whether `content` was never meant as text. An error then speaks of its length, and not of a
/// character that is no hex digit.
fn is_binary(content: &[u8]) -> bool {
    let byte_order_marks: [&[u8]; 3] = [b"\xFF\xFE", b"\xFE\xFF", b"\0\0\xFE\xFF"];
    let has_mark = byte_order_marks.iter().any(|mark| content.starts_with(mark));
    std::str::from_utf8(content).is_err() && !has_mark
}

/// Decodes the hex of a value that should have `bytes` bytes.
fn value_from_hex(content: &Bytes, bytes: usize) -> Result<Bytes, Problem> {
    let new_sink = || Collector::new(&[], content.len());
    // The text decoder's buffers are not wiped, so a key that needs no decoding stays out of them.
    let collector = if content.is_ascii() && !content.contains(&0) {
        decode_hex(&content[..], Some(bytes), new_sink)?
    } else {
        decode_hex(decode(Cursor::new(content.clone()))?, Some(bytes), new_sink)?
    };
    Ok(collector.into_bytes())
}

/// Copies `input` to `sink`. Unlike [`io::copy`], it tells the errors of the sink from those of the input,
/// and it wipes its buffer.
fn copy<W: Write>(mut input: impl Read, mut sink: W) -> Result<W, Problem> {
    let mut buffer = Bytes::zeroed(PIECE_BYTES);
    loop {
        let length = input.read(&mut buffer)?;
        if length == 0 {
            return Ok(sink);
        }
        sink.write_all(&buffer[..length]).map_err(|error| Problem::new(error.to_string()))?;
    }
}

/// A file whose reading fails once it has been cancelled.
struct CancellableFile {
    file: File,
    cancel: Cancel,
}

impl Read for CancellableFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(io::Error::other(Error::Cancelled));
        }
        self.file.read(buffer)
    }
}
