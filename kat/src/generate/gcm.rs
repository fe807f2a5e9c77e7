//! Writes a file for AES-256-GCM in CAVP's format, from the reference model.

use std::io::{self, Write};

use pqcha_software::Seeded;

use crate::checks::functions::gcm::Lengths;
use crate::formats::cavp::gcm::OWN_HEADER;

/// Writes `count` records for sealing, whose inputs follow from `entropy`. `on_written` hears how
/// many the file has after each one.
pub fn write_gcm(
    out: &mut dyn Write,
    entropy: &[u8],
    count: usize,
    on_written: &dyn Fn(usize),
) -> io::Result<()> {
    writeln!(out, "{OWN_HEADER}")?;
    let mut random = Seeded::new(0, &hex::encode(entropy));
    for index in 0..count {
        let job = Lengths::at_edges(index).draw_job(&mut random);
        let (ciphertext, tag) = job.sealed();
        let fields = [
            ("Key", &job.key[..]),
            ("IV", &job.iv),
            ("PT", &job.text),
            ("AAD", &job.aad),
            ("CT", &ciphertext),
            ("Tag", &tag),
        ];
        writeln!(out, "\nCount = {index}")?;
        for (name, bytes) in fields {
            writeln!(out, "{name} = {}", hex::encode(bytes))?;
        }
        on_written(index + 1);
    }
    Ok(())
}
