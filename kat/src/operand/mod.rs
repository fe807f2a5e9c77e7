//! The files of a single call: keys, ciphertexts, signatures and messages, raw or as hex.

mod given;
mod readings;
mod words;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::Path;

use pqcha_runtime::{Bytes, Cancel, Error};
use pqcha_system::{FileError, decode};

use crate::formats::pipe::Pipe;
use crate::problem::Problem;
pub use given::Given;
use readings::decode_hex;

/// Far more than the longest key takes as a C array in UTF-32.
const LONGEST_VALUE: usize = 1 << 18;

/// The message and its signed copy are both in device memory.
const LONGEST_MESSAGE: usize = 256 << 20;

/// How much of a message is read at once.
const PIECE_BYTES: usize = 1 << 16;

/// A file of a single call; `-` is standard input.
pub struct Operand<'a> {
    path: &'a Path,
    cancel: &'a Cancel,
}

impl<'a> Operand<'a> {
    /// `cancel` ends the reading, and a wait for input.
    pub fn new(path: &'a Path, cancel: &'a Cancel) -> Self {
        Self { path, cancel }
    }

    /// Hex from the command line, which may be written in every way that a file's may.
    pub fn from_hex_argument(text: &str) -> Result<Bytes, String> {
        let value = decode_hex(text.as_bytes(), None, || Collector::new(&[], text.len()));
        value.map(Collector::into_bytes).map_err(|problem| match problem.hint {
            Some(hint) => format!("it {}; {hint}", problem.cause),
            None => format!("it {}", problem.cause),
        })
    }

    /// A value of `bytes` bytes, raw or as hex. `what` names it in an error, as in "a kyber512 public key".
    pub fn sized(&self, bytes: usize, what: &str) -> Result<Bytes, FileError> {
        let content = self.read_value().map_err(|problem| self.error(problem))?;
        // Hex for a shorter value can have this length too, and random bytes are never all hex text.
        // Typed bytes such as `xxxx` have its characters, but no digit, and are raw.
        let is_text = content.iter().copied().all(words::is_of_hex_text)
            && content.iter().any(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace());
        if content.len() == bytes && !is_text {
            return Ok(content);
        }
        let problem = match value_from_hex(&content, bytes) {
            Ok(value) if value.len() == bytes => return Ok(value),
            _ if content.is_empty() => Problem::new(format!("is empty; {what} has {bytes} bytes")),
            Ok(value) => {
                Problem::new(format!("holds {} bytes as hex; {what} has {bytes}", value.len()))
            }
            Err(_) if !is_unicode(&content) => {
                Problem::new(format!("has {} bytes; {what} has {bytes}", content.len()))
            }
            Err(problem) if problem.hint.is_some() => problem,
            Err(problem) => problem.hint(format!("{what} is {bytes} raw bytes, or their hex")),
        };
        Err(self.error(problem))
    }

    /// A message. Nothing in it tells whether it is hex, so the caller does.
    pub fn message(&self, is_hex: bool) -> Result<Bytes, FileError> {
        self.message_after(&[], is_hex)
    }

    /// `head` and then the [`message`](Self::message), in one buffer.
    pub fn message_after(&self, head: &[u8], is_hex: bool) -> Result<Bytes, FileError> {
        let file_bytes = self.regular_file_bytes().filter(|_| !is_hex).unwrap_or(0);
        if file_bytes > LONGEST_MESSAGE as u64 {
            return Err(self.error(Problem::new(too_long(LONGEST_MESSAGE))));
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
            match is_hex {
                true => decode_hex(decode(input)?, None, new_sink),
                false => copy(BufReader::with_capacity(PIECE_BYTES, input), new_sink()),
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

    /// `None` for standard input, a pipe or a device.
    fn regular_file_bytes(&self) -> Option<u64> {
        let file = self.path.metadata().ok().filter(|_| self.path != Path::new("-"))?;
        file.is_file().then_some(file.len())
    }

    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.regular_file_bytes() {
            Some(_) => Box::new(Cancellable(File::open(self.path)?, self.cancel.clone())),
            None => Box::new(Pipe::open(self.path, self.cancel)?),
        })
    }

    fn read_value(&self) -> Result<Bytes, Problem> {
        // A key fits at once, so growing leaves no copy of it.
        let mut content = Vec::with_capacity(LONGEST_VALUE + 1);
        let result = self.open()?.take(LONGEST_VALUE as u64 + 1).read_to_end(&mut content);
        let content = Bytes::from(content);
        if result? > LONGEST_VALUE {
            return Err(Problem::new(too_long(LONGEST_VALUE)));
        }
        Ok(content)
    }
}

fn too_long(limit: usize) -> String {
    format!("is longer than the limit of {limit} bytes")
}

/// Whether `content` is UTF-8, or has the byte-order mark of UTF-16 or UTF-32.
fn is_unicode(content: &[u8]) -> bool {
    let marks: [&[u8]; 3] = [b"\xFF\xFE", b"\xFE\xFF", b"\0\0\xFE\xFF"];
    std::str::from_utf8(content).is_ok() || marks.iter().any(|mark| content.starts_with(mark))
}

/// The hex of a value that should have `bytes` bytes, in any encoding.
fn value_from_hex(content: &Bytes, bytes: usize) -> Result<Bytes, Problem> {
    let new_sink = || Collector::new(&[], content.len());
    // The decoder's buffers are not wiped, so a key that needs no decoding stays out of them.
    let value = match content.is_ascii() && !content.contains(&0) {
        true => decode_hex(&content[..], Some(bytes), new_sink),
        false => decode_hex(decode(Cursor::new(content.clone()))?, Some(bytes), new_sink),
    };
    value.map(Collector::into_bytes)
}

/// Unlike [`io::copy`], it tells the errors of the sink from those of the input.
fn copy<W: Write>(mut input: impl BufRead, mut sink: W) -> Result<W, Problem> {
    loop {
        let piece = input.fill_buf()?;
        if piece.is_empty() {
            return Ok(sink);
        }
        sink.write_all(piece).map_err(|error| Problem::new(error.to_string()))?;
        let taken = piece.len();
        input.consume(taken);
    }
}

/// A file whose reading fails once it has been cancelled.
struct Cancellable(File, Cancel);

impl Read for Cancellable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            return Err(io::Error::other(Error::Cancelled));
        }
        self.0.read(buffer)
    }
}

/// A sink that keeps up to [`LONGEST_MESSAGE`] bytes in memory, and wipes them when it is dropped.
struct Collector {
    bytes: Vec<u8>,
    /// The length at which it is full.
    limit: usize,
}

impl Collector {
    /// It begins with `head`, and takes `expected` more bytes without moving.
    fn new(head: &[u8], expected: usize) -> Self {
        let mut bytes = Vec::with_capacity(head.len() + expected);
        bytes.extend_from_slice(head);
        Self { bytes, limit: head.len() + LONGEST_MESSAGE }
    }

    fn into_bytes(mut self) -> Bytes {
        self.take()
    }

    fn take(&mut self) -> Bytes {
        let mut bytes = std::mem::take(&mut self.bytes);
        // `Bytes` wipes its spare capacity too, which would make a long message's resident.
        if bytes.capacity() > LONGEST_VALUE {
            bytes.shrink_to_fit();
        }
        bytes.into()
    }
}

impl Write for Collector {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let length = self.bytes.len() + piece.len();
        if length > self.limit {
            return Err(io::Error::other(too_long(LONGEST_MESSAGE)));
        }
        if length > self.bytes.capacity() {
            // Doubling would ask for up to twice the address space that the message needs.
            self.bytes.reserve_exact(piece.len().max(length / 8));
        }
        self.bytes.extend_from_slice(piece);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        drop(self.take());
    }
}
