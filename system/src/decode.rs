//! Text in any encoding that editors and shells write, as UTF-8 with LF line ends.

use std::io::{self, BufRead, BufReader, Cursor, Read};

#[derive(Clone, Copy)]
struct Encoding {
    /// Bytes of a code unit: 1, 2 or 4.
    width: usize,
    big_endian: bool,
}

/// Reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, and turns CRLF and CR into LF.
///
/// What is not UTF-8 is taken for Latin-1. It can only stand in comments, so any code page will do.
struct Decoder<R> {
    input: R,
    encoding: Encoding,
    /// Bytes that do not make a whole character yet.
    partial: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
    /// 0, or how many CRs have just gone by.
    carriage_returns: usize,
}

/// Wraps `input` in a decoder. Archives are refused by name, as the likeliest wrong input.
pub fn decode(mut input: impl Read + Send + 'static) -> io::Result<Box<dyn BufRead + Send>> {
    let mut head = Vec::new();
    input.by_ref().take(4).read_to_end(&mut head)?;
    let archive = |kind| Err(io::Error::other(format!("it is a {kind} archive; unpack it first")));
    let (width, big_endian, mark) = match head[..] {
        [0x1F, 0x8B, ..] => return archive("gzip"),
        [b'P', b'K', 3, 4] => return archive("zip"),
        [0xEF, 0xBB, 0xBF, ..] => (1, false, 3),
        [0xFF, 0xFE, 0, 0] => (4, false, 4),
        [0, 0, 0xFE, 0xFF] => (4, true, 4),
        [0xFF, 0xFE, ..] => (2, false, 2),
        [0xFE, 0xFF, ..] => (2, true, 2),
        // Without a mark, the zeros around the first character tell: it is ASCII.
        [1..=127, 0, 0, 0] => (4, false, 0),
        [0, 0, 0, 1..=127] => (4, true, 0),
        [1..=127, 0, ..] => (2, false, 0),
        [0, 1..=127, ..] => (2, true, 0),
        _ => (1, false, 0),
    };
    Ok(Box::new(BufReader::new(Decoder {
        input: Cursor::new(head.split_off(mark)).chain(input),
        encoding: Encoding { width, big_endian },
        partial: Vec::new(),
        decoded: Cursor::default(),
        carriage_returns: 0,
    })))
}

impl<R: Read> Decoder<R> {
    /// Decodes the next block. False at the end of the input.
    fn refill(&mut self) -> io::Result<bool> {
        let mut block = std::mem::take(&mut self.partial);
        let ended = self.input.by_ref().take(1 << 16).read_to_end(&mut block)? == 0;
        let mut text = if self.encoding.width == 1 {
            self.narrow(block, ended)
        } else {
            self.widen(&block, ended)
        };
        if self.carriage_returns > 0 || text.contains(&b'\r') {
            text = self.unify_line_ends(&text, ended);
        }
        let more = !ended || !text.is_empty();
        self.decoded = Cursor::new(text);
        Ok(more)
    }

    fn narrow(&mut self, mut block: Vec<u8>, ended: bool) -> Vec<u8> {
        if block.is_ascii() {
            return block;
        }
        let unfinished =
            block.utf8_chunks().last().filter(|_| !ended).map_or(0, |last| last.invalid().len());
        self.partial = block.split_off(block.len() - unfinished);
        let chars = block
            .utf8_chunks()
            .flat_map(|run| run.valid().chars().chain(run.invalid().iter().map(|&b| b.into())));
        chars.collect::<String>().into_bytes()
    }

    fn widen(&mut self, block: &[u8], ended: bool) -> Vec<u8> {
        let Encoding { width, big_endian } = self.encoding;
        let value = |unit: &[u8]| {
            let shift = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
            if big_endian { unit.iter().fold(0, shift) } else { unit.iter().rev().fold(0, shift) }
        };
        let mut units: Vec<u32> = block.chunks_exact(width).map(value).collect();
        if width == 2 && !ended {
            units.pop_if(|unit| (0xD800..0xDC00).contains(unit));
        }
        self.partial = block[units.len() * width..].to_vec();
        let mut text: String = if width == 2 {
            String::from_utf16_lossy(&units.iter().map(|&unit| unit as u16).collect::<Vec<_>>())
        } else {
            units.iter().map(|&unit| char::from_u32(unit).unwrap_or('\u{fffd}')).collect()
        };
        if ended && !std::mem::take(&mut self.partial).is_empty() {
            text.push('\u{fffd}');
        }
        text.into_bytes()
    }

    /// CRs before an LF belong to it, however many conversions have put there. Others end a line each.
    fn unify_line_ends(&mut self, text: &[u8], ended: bool) -> Vec<u8> {
        let mut unified = Vec::with_capacity(text.len());
        for &byte in text {
            match byte {
                // The bound keeps a file of nothing but CRs from being read to its end at once.
                b'\r' if self.carriage_returns < 8 => self.carriage_returns += 1,
                b'\r' => unified.push(b'\n'),
                _ => {
                    let waiting = std::mem::take(&mut self.carriage_returns);
                    unified.resize(unified.len() + if byte == b'\n' { 0 } else { waiting }, b'\n');
                    unified.push(byte);
                }
            }
        }
        if ended {
            unified.resize(unified.len() + std::mem::take(&mut self.carriage_returns), b'\n');
        }
        unified
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() && self.refill()? {}
        self.decoded.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: Vec<u8>) -> String {
        io::read_to_string(decode(Cursor::new(bytes)).unwrap()).unwrap()
    }

    #[test]
    fn characters_and_line_ends_survive_every_block_boundary() {
        for padding in 0..6 {
            let text = "a".repeat(padding + 1) + &"\u{1F511}\r\n".repeat(20_000);
            let expected = text.replace('\r', "");
            assert_eq!(decoded(text.encode_utf16().flat_map(u16::to_le_bytes).collect()), expected);
            assert_eq!(
                decoded(text.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect()),
                expected
            );
            assert_eq!(decoded(text.into_bytes()), expected);
        }
    }

    #[test]
    fn every_line_end_counts_as_one() {
        assert_eq!(decoded(b"a\r\nb\rc\r\r\nd\r\re\r".to_vec()), "a\nb\nc\nd\n\ne\n");
    }

    #[test]
    fn half_a_character_at_the_end_does_not_vanish() {
        assert_eq!(decoded(b"\xFF\xFEa\0b".to_vec()), "a\u{fffd}");
    }
}
