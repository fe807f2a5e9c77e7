//! Turns CRLF and CR into LF, as text is read.

use std::io::{self, BufRead, Cursor, Read};

/// How many bytes are read and converted at a time.
pub(super) const BLOCK_BYTES: usize = 1 << 16;

/// The most CRs that can belong to one LF. The bound keeps a file of nothing but CRs from being read
/// to its end at once.
const MOST_PENDING_CRS: usize = 8;

/// A reader whose lines all end in LF.
///
/// It always takes a whole block from its input, however little that gives in one read. Callers rely
/// on that: they tell a file's format from the first piece that they get.
pub(super) struct LineEnds<R> {
    input: R,
    /// The converted block, and how much of it has been passed on.
    block: Cursor<Vec<u8>>,
    /// How many CRs have just been read. The byte after them decides what they mean.
    pending_crs: usize,
}

impl<R: Read> LineEnds<R> {
    pub fn new(input: R) -> Self {
        Self { input, block: Cursor::default(), pending_crs: 0 }
    }

    /// Reads and converts the next block. Gives false at the end of the input.
    fn refill(&mut self) -> io::Result<bool> {
        let mut text = Vec::with_capacity(BLOCK_BYTES);
        self.input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut text)?;
        let has_ended = text.is_empty();
        if has_ended {
            self.end_a_line_for_each_cr(&mut text);
        } else if self.pending_crs > 0 || text.contains(&b'\r') {
            text = self.convert(&text);
        }
        let has_more = !has_ended || !text.is_empty();
        self.block = Cursor::new(text);
        Ok(has_more)
    }

    /// Drops the CRs before an LF, however many conversions have put there. Others end a line each.
    fn convert(&mut self, text: &[u8]) -> Vec<u8> {
        let mut converted = Vec::with_capacity(text.len());
        for &byte in text {
            match byte {
                b'\r' if self.pending_crs < MOST_PENDING_CRS => self.pending_crs += 1,
                b'\r' => converted.push(b'\n'),
                b'\n' => {
                    self.pending_crs = 0;
                    converted.push(b'\n');
                }
                _ => {
                    self.end_a_line_for_each_cr(&mut converted);
                    converted.push(byte);
                }
            }
        }
        converted
    }

    fn end_a_line_for_each_cr(&mut self, text: &mut Vec<u8>) {
        while self.pending_crs > 0 {
            text.push(b'\n');
            self.pending_crs -= 1;
        }
    }
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() {
            if !self.refill()? {
                return Ok(0);
            }
        }
        self.block.read(buffer)
    }
}
