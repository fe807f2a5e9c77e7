//! NIST's CAVP response files, for the functions that belong to no scheme: SHA-3, SHAKE and
//! AES-256-GCM. They are split into records as the files of `text` are.

pub(crate) mod gcm;
mod hash;
mod lines;
mod open_length;

use std::io::BufRead;

use super::content::Text;
use super::entry::Entry;
use super::numbering::stated_number;
use super::text::Splitter;
use crate::problem::Problem;
use crate::record::{Pending, Record, Records, Step};

/// What a file is, if it is a CAVP file.
pub(crate) enum Recognised {
    Records(Records),
    /// The text is of another kind, and nothing of it has been consumed.
    Other(Text),
}

/// Reads `text` if it starts like a CAVP file.
pub(crate) fn recognise(mut text: Text) -> Result<Recognised, Problem> {
    let start = text.fill_buf()?;
    let records: Records = if hash::resembles(start) {
        let mut reader = hash::Reader::default();
        Box::new(Splitter::new(text, hash::known_key).map(move |entry| {
            let entry = entry?;
            Ok(pending(&entry, entry.id(), reader.step(&entry)?))
        }))
    } else if gcm::resembles(start) {
        let mut reader = gcm::Reader::default();
        Box::new(Splitter::new(text, gcm::known_key).map(move |entry| {
            let entry = entry?;
            // The counts of a GCM file start again in every section.
            Ok(pending(&entry, entry.position, reader.step(&entry)?))
        }))
    } else {
        return Ok(Recognised::Other(text));
    };
    Ok(Recognised::Records(records))
}

/// Makes the record `id`, whose one call is `step`.
fn pending(entry: &Entry, id: u64, step: Step) -> Pending {
    let subject = step.function().subject();
    let record = Record { id, line: Some(entry.line()), steps: vec![step], ..Record::default() };
    Pending {
        subject,
        format: "CAVP".into(),
        weight: entry.weight,
        is_request: false,
        number: stated_number(entry),
        pack: None,
        build: Box::new(move || Ok(record)),
    }
}
