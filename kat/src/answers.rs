//! Writes a vector file again with a target's answers in it, so that `diff` shows what is wrong.

use std::io::{self, Write};

use pqcha_runtime::Bytes;

use crate::error::FileError;
use crate::output::Output;
use crate::record::Form;
use crate::runner::Checked;

pub(crate) struct Answers {
    output: Output,
    /// The first error. Writing stops there, and the run goes on.
    result: Result<(), FileError>,
}

impl Answers {
    pub fn new(output: Output) -> Self {
        Self { output, result: Ok(()) }
    }

    pub fn add(&mut self, checked: &Checked) {
        if self.result.is_ok() {
            let Form::Text(lines) = &checked.record.form;
            self.result = self.output.write(|out| write_text(out, lines, checked));
        }
    }

    pub fn finish(self) -> Result<(), FileError> {
        self.result.and_then(|()| self.output.finish())
    }
}

/// The target's value for the field `label`, or `None` if the field is no answer.
///
/// Where two calls give one field, a wrong value wins. Where none gave it, the value is empty.
fn answer(checked: &Checked, label: &str) -> Option<Bytes> {
    let steps = checked.record.steps.iter().zip(&checked.replies);
    let wanted =
        steps.flat_map(|(step, reply)| step.wanted.iter().map(move |wanted| (wanted, reply)));
    let found = wanted.filter(|(wanted, _)| wanted.label.eq_ignore_ascii_case(label)).map(
        |(wanted, reply)| match reply
            .as_ref()
            .map(|reply| wanted.found_in(reply).unwrap_or_default())
        {
            Some(found) => (u8::from(found == wanted.value), found),
            None => (2, Bytes::default()),
        },
    );
    found.min_by_key(|(rank, _)| *rank).map(|(_, found)| found)
}

fn write_text(
    out: &mut dyn Write,
    lines: &[(String, Option<&str>)],
    checked: &Checked,
) -> io::Result<()> {
    for (line, key) in lines {
        let (name, old) = line.split_at(line.find(['=', ':']).map_or(0, |equals| equals + 1));
        let new = match *key {
            Some("smlen") => answer(checked, "sm").map(|sm| sm.len().to_string()),
            Some(key) if old.bytes().any(|b| b.is_ascii_lowercase()) => {
                answer(checked, key).map(|v| hex::encode(&*v))
            }
            Some(key) => answer(checked, key).map(|value| hex::encode_upper(&*value)),
            None => None,
        };
        match new.filter(|new| new.is_empty() || new != old.trim()) {
            Some(new) => writeln!(out, "{name} {new}")?,
            None => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}
