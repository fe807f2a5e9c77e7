//! Decoding and quoting.

use std::io::{self, BufRead, Cursor};

use pqcha_system::tool::{Program, QUERY_DEADLINE, Run};
use pqcha_system::{decode, shell_word};

fn decoded(bytes: impl Into<Vec<u8>>) -> String {
    io::read_to_string(decode(Cursor::new(bytes.into())).unwrap()).unwrap()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    decode(Cursor::new(bytes.into())).err().unwrap().to_string()
}

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn utf_32(text: &str, to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    text.chars().map(u32::from).flat_map(to_bytes).collect()
}

#[test]
fn characters_and_line_ends_survive_every_block_boundary() {
    for padding in 1..=6 {
        let text = "a".repeat(padding) + &"\u{1F511}\r\n".repeat(20_000);
        let marked = format!("\u{feff}{text}");
        let expected = text.replace('\r', "");
        assert_eq!(decoded(utf_16(&marked, u16::to_le_bytes)), expected);
        assert_eq!(decoded(utf_16(&marked, u16::to_be_bytes)), expected);
        assert_eq!(decoded(marked), expected);
        assert_eq!(decoded(text), expected);
    }
}

#[test]
fn every_line_end_counts_as_one() {
    assert_eq!(decoded("a\r\nb\rc\r\r\nd\r\re\r"), "a\nb\nc\nd\n\ne\n");
}

#[test]
fn half_a_character_at_the_end_does_not_vanish() {
    assert_eq!(decoded(b"\xFF\xFEa\0b"), "a\u{fffd}");
}

#[test]
fn a_latin_1_byte_spoils_nothing_around_it() {
    assert_eq!(decoded(b"# caf\xE9\ncount = 1\n"), "# caf\u{fffd}\ncount = 1\n");
}

#[test]
fn the_first_piece_is_long_enough_to_tell_a_format() {
    let text = "count = 0\nseed = 00\n";
    let mut reader = decode(Cursor::new(text)).unwrap();
    assert_eq!(reader.fill_buf().unwrap(), text.as_bytes());
}

#[test]
fn what_is_not_read_is_refused_by_name() {
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        for text in ["count = 0", "\u{feff}count = 0"] {
            assert_eq!(refusal(utf_32(text, to_bytes)), "it is UTF-32; save it as UTF-8");
        }
    }
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let expected = "it is UTF-16 with no byte-order mark; save it as UTF-8";
        assert_eq!(refusal(utf_16("count = 0", to_bytes)), expected);
    }
    assert_eq!(refusal(b"\x1F\x8B\x08\0"), "it is a gzip archive; unpack it first");
    assert_eq!(refusal(b"PK\x03\x04"), "it is a zip archive; unpack it first");
}

#[test]
fn bash_reads_a_quoted_word_back() {
    for text in ["plain", "a b'c\"$HOME`id`", "a\nb\u{1b}[31m'\\é", ""] {
        let word = shell_word(text);
        assert!(!word.contains(char::is_control), "{word}");
        let mut bash = Program::named("bash").command();
        bash.args(["-c", &format!("printf %s {word}")]);
        assert_eq!(Run::new(bash, QUERY_DEADLINE).finish().unwrap().stdout, text);
    }
}
