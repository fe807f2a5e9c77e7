//! Turns the bytes of a text file into UTF-8 with LF line ends.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::line_ends::{BLOCK_BYTES, LineEnds};

/// How many bytes of a file [`reason_to_refuse`] looks at.
const HEAD_BYTES: u64 = 4;

/// Reads `input` as UTF-8, or as UTF-16 if it has that byte-order mark. CRLF and CR become LF.
///
/// A byte that is not valid becomes U+FFFD, so a comment may be in any 8-bit code page. Archives,
/// UTF-32 and UTF-16 with no mark are refused by name.
pub fn decode(mut input: impl Read + Send + 'static) -> io::Result<Box<dyn BufRead + Send>> {
    let mut head = Vec::new();
    input.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    if let Some(reason) = reason_to_refuse(&head) {
        return Err(io::Error::other(reason));
    }
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build_with_buffer(Cursor::new(head).chain(input), vec![0; BLOCK_BYTES])?;
    Ok(Box::new(BufReader::new(LineEnds::new(text))))
}

/// Names the likeliest wrong inputs, which would otherwise be reported as a malformed first line.
fn reason_to_refuse(head: &[u8]) -> Option<&'static str> {
    const UTF_32: &str = "it is UTF-32; save it as UTF-8";
    match head {
        [0x1F, 0x8B, ..] => Some("it is a gzip archive; unpack it first"),
        [b'P', b'K', 3, 4] => Some("it is a zip archive; unpack it first"),
        [0xFF, 0xFE, 0, 0] | [0, 0, 0xFE, 0xFF] => Some(UTF_32),
        // Without a byte-order mark, zeros stand around the first character, which is ASCII.
        [1..=127, 0, 0, 0] | [0, 0, 0, 1..=127] => Some(UTF_32),
        [1..=127, 0, ..] | [0, 1..=127, ..] => {
            Some("it is UTF-16 with no byte-order mark; save it as UTF-8")
        }
        _ => None,
    }
}
