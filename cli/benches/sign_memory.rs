//! Peak memory of `pqcha sign` and `pqcha verify`, as a multiple of the message's length.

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

/// The peak of resident bytes of `pqcha` in `folder`. The file `piped` reaches it through a pipe.
fn peak(folder: &Path, arguments: &str, piped: Option<&str>) -> Result<f64, Box<dyn Error>> {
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

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    // The digit 7 twice is the hex of the letter w.
    for (name, byte, length) in
        [("empty", 0, 0), ("raw", b'w', MESSAGE_BYTES), ("hex", b'7', 2 * MESSAGE_BYTES)]
    {
        io::copy(&mut io::repeat(byte).take(length), &mut File::create(folder.join(name))?)?;
    }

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
        peak(folder, &format!("keygen {scheme} --pk pk --sk sk"), None)?;
        let message = if options.contains("--hex-message") { "hex" } else { "raw" };
        for (op, key) in [("sign", "--sk sk"), ("verify", "--pk pk")] {
            let call = format!("{op} {scheme} {options} {key} --signature");
            let empty = peak(folder, &format!("{call} empty.sig empty"), None)?;
            let from_file = peak(folder, &format!("{call} file.sig {message}"), None)?;
            let from_pipe = peak(folder, &format!("{call} pipe.sig -"), Some(message))?;
            let cell = |bytes: f64| {
                format!("{:.1} MB (x{:.2})", bytes / 1e6, (bytes - empty) / MESSAGE_BYTES as f64)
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
