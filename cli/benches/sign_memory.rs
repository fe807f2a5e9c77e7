//! Measures the peak memory of `pqcha sign` and `pqcha verify`, as a multiple of the message's length.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use pqcha_results::{Cell, Column, Table};
use wait4::Wait4;

const MESSAGE_BYTES: u64 = 200_000_000;

/// The scheme and the options of each row.
const CASES: [(&str, &str); 5] = [
    ("ml-dsa-65", ""),
    ("dilithium3", ""),
    ("ml-dsa-65", "--hex-message"),
    ("ml-dsa-65", "--pre-hash SHA2-256"),
    ("ml-dsa-65", "--pre-hash SHA2-256 --hex-message"),
];

/// Runs pqcha in `folder`, and returns its peak of resident memory. If `piped` names a file, pqcha gets
/// that through a pipe as its standard input.
fn peak_bytes(folder: &Path, arguments: &str, piped: Option<&str>) -> Result<f64, Box<dyn Error>> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_pqcha"))
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    if let (Some(name), Some(mut pipe)) = (piped, child.stdin.take()) {
        io::copy(&mut File::open(folder.join(name))?, &mut pipe)?;
    }
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(format!("pqcha {arguments} ended with {}", ended.status).into());
    }
    Ok(ended.rusage.maxrss as f64)
}

/// Writes a file of `length` times `byte`.
fn write_repeated(path: &Path, byte: u8, length: u64) -> io::Result<()> {
    io::copy(&mut io::repeat(byte).take(length), &mut File::create(path)?)?;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    write_repeated(&folder.join("empty"), 0, 0)?;
    // Both files hold the same message, since the hex of the letter w is 77.
    write_repeated(&folder.join("raw"), b'w', MESSAGE_BYTES)?;
    write_repeated(&folder.join("hex"), b'7', 2 * MESSAGE_BYTES)?;

    println!(
        "measured: peak resident memory with a message of {} MB, and in brackets \
         what that adds to the peak with an empty one, in messages",
        MESSAGE_BYTES / 1_000_000
    );
    let mut table = Table::new([
        Column::left(""),
        Column::right("empty"),
        Column::right("from a file"),
        Column::right("from a pipe"),
    ]);
    for (scheme, options) in CASES {
        peak_bytes(folder, &format!("keygen {scheme} --pk pk --sk sk"), None)?;
        let message = if options.contains("--hex-message") { "hex" } else { "raw" };
        for (op, key) in [("sign", "--sk sk"), ("verify", "--pk pk")] {
            let call = format!("{op} {scheme} {options} {key} --signature");
            let empty = peak_bytes(folder, &format!("{call} empty.sig empty"), None)?;
            let from_file = peak_bytes(folder, &format!("{call} file.sig {message}"), None)?;
            let from_pipe = peak_bytes(folder, &format!("{call} pipe.sig -"), Some(message))?;
            let cell = |bytes: f64| {
                let messages = (bytes - empty) / MESSAGE_BYTES as f64;
                format!("{:.1} MB (x{messages:.2})", bytes / 1e6)
            };
            let row = [
                format!("{op} {scheme} {options}"),
                format!("{:.1} MB", empty / 1e6),
                cell(from_file),
                cell(from_pipe),
            ];
            table.push(row.map(Cell::text));
        }
        for name in ["pk", "sk", "empty.sig", "file.sig", "pipe.sig"] {
            fs::remove_file(folder.join(name))?;
        }
    }
    print!("{table}");
    Ok(())
}
