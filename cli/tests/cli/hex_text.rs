//! The ways in which people write hex, in the files and options of single calls.

use crate::sandbox::{Ran, Sandbox};

const SIGN: &str = "sign ml-dsa-44 --sk sk --deterministic";

/// Returns a sandbox with the ML-DSA-44 keys `pk` and `sk`.
fn with_key() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-dsa-44 --pk pk --sk sk").exits(0);
    sandbox
}

/// Signs the message that `text` gives as hex.
fn sign_hex(sandbox: &Sandbox, text: &str) -> Ran {
    sandbox.write("text", text);
    sandbox.run(&format!("{SIGN} text --hex-message"))
}

/// Returns the signature of the raw `message`.
fn signature_of(sandbox: &Sandbox, message: &[u8]) -> String {
    sandbox.write("raw", message);
    sandbox.run(&format!("{SIGN} raw")).exits(0).out
}

/// Breaks `text` into lines of `width` characters, as `fold` does.
fn folded(text: &str, width: usize) -> String {
    let line = |line| format!("{}\n", String::from_utf8_lossy(line));
    text.as_bytes().chunks(width).map(line).collect()
}

/// Writes each byte with `write`, with `separator` between them.
fn joined(bytes: &[u8], write: fn(&u8) -> String, separator: &str) -> String {
    bytes.iter().map(write).collect::<Vec<_>>().join(separator)
}

#[test]
fn unpadded_bytes_and_c_arrays_are_read_byte_by_byte() {
    let sandbox = with_key();
    let expected = signature_of(&sandbox, &[0x01, 0x02, 0xFF]);
    for text in [
        "0x1 0x2 0xff",
        "1 2 ff\n",
        "0X1\t0X02\u{a0}0XFF",
        "0x1\n0x2\n0xff\n",
        "1\r\n2\r\nff\r\n",
        "1,2,ff",
        "0x01, 0x02, 0xff,\n",
        "{\n  0x1, 0x2,\n  0xff\n};\n",
        "[1, 2, ff]",
        "0x0102 0xff",
        "0x010\n2ff\n\u{1a}",
    ] {
        assert_eq!(sign_hex(&sandbox, text).exits(0).out, expected, "{text:?}");
    }
    // C's `%#x` prints a zero without `0x`.
    assert_eq!(sign_hex(&sandbox, "0x1, 0, 0xa").exits(0).out, signature_of(&sandbox, &[1, 0, 10]));
    assert_eq!(sign_hex(&sandbox, "0x").exits(0).out, signature_of(&sandbox, &[]));
}

#[test]
fn hex_that_is_wrapped_inside_a_byte_runs_on() {
    let sandbox = with_key();
    let message = b"No byte of this sentence has a leading zero.";
    let expected = signature_of(&sandbox, message);
    for separator in ["", " "] {
        let text = joined(message, |byte| format!("{byte:02x}"), separator);
        for width in [3, 5, 7, 29, 79, 87] {
            let signature = sign_hex(&sandbox, &folded(&text, width)).exits(0).out;
            assert_eq!(signature, expected, "{separator:?} at {width}");
        }
    }
}

#[test]
fn hex_with_two_readings_or_none_names_its_line_and_cause() {
    let sandbox = with_key();
    for (text, cause) in [
        ("ff\nff 1\n2 ff", "text:2: has a lone hex digit at a line end"),
        ("1\n2\n", "text:1: has a lone hex digit at a line end"),
        ("00\n0x123 0x456", "text:2: has a group with an odd number of hex digits"),
        ("0x123\n0x456", "text:1: has a group with an odd number of hex digits"),
        ("100 200 255 128", "text:1: has a group with an odd number of hex digits"),
        ("1 0203 4", "text:1: has a group with an odd number of hex digits"),
        ("0102\n030", "text:2: has an odd number of hex digits"),
        ("01 02 0", "text:1: has an odd number of hex digits"),
        ("0x0102, 0x0304", "text:1: lists a number of more than one byte"),
        ("0x1,\n10", "text:2: lists a number without `0x`"),
        ("{1, 2, 10}", "text:1: lists a number without `0x`"),
        ("0x1,, 0x2", "text:1: has two commas"),
        ("0x1, 0x", "text:1: has a `0x` with no digits"),
        ("{0x1,\n0x2", "text:2: ends without its closing '}'"),
        ("{0x1} 0x2", "text:1: has '0' after its end"),
    ] {
        sign_hex(&sandbox, text).exits(2).says(cause);
    }
}

#[test]
fn a_context_is_read_like_a_file() {
    let sandbox = with_key();
    let sign = |option, value| Ran::from(sandbox.command(SIGN).args(["pk", option, value]));
    let expected = sign("--context", "\t\nA").exits(0).out;
    for text in ["090a41", "0x090A41", "9 a 41", "0x9, 0xa, 0x41"] {
        assert_eq!(sign("--context-hex", text).exits(0).out, expected, "{text}");
    }
    sign("--context-hex", "90a 41").exits(2).says("has a group with an odd number of hex digits");
}

#[test]
fn the_length_of_a_key_settles_how_its_hex_is_read() {
    let sandbox = with_key();
    let key = sandbox.bytes("sk");
    let expected = signature_of(&sandbox, b"message");
    let padded = hex::encode(&key);
    for text in [
        format!("{{{}}};", joined(&key, |byte| format!("{byte:#x}"), ", ")),
        joined(&key, |byte| format!("{byte:x}"), "\n"),
        folded(&padded, 1),
        folded(&padded, 75).replace('\n', " "),
    ] {
        sandbox.write("sk", text);
        assert_eq!(signature_of(&sandbox, b"message"), expected);
    }
    // The first has 64 digits and the second 32 characters, but neither is a seed of 32 bytes.
    for (text, cause) in
        [("0x1 ".repeat(64), "holds 64 bytes"), ("0x1,".repeat(8), "holds 8 bytes")]
    {
        sandbox.write("seed", text);
        sandbox.run("keygen ml-dsa-44 --coins seed --pk - --sk new").exits(2).says(cause);
    }
}
