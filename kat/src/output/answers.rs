//! Writes a target's answers in the format of their file: the response to a request, or a copy of a
//! vector file in which `diff` shows what is wrong.

use std::io::{self, Write};
use std::sync::Arc;

use pqcha_runtime::Bytes;
use pqcha_system::{FileError, Output};

use super::acvp_response::{AcvpResponse, GroupId, test_response};
use crate::record::{Answer, Form, Record, View};

/// The file of answers to one source.
pub(crate) struct Answers {
    output: Output,
    acvp: AcvpResponse,
    /// The first error. Writing stops there, and the run goes on.
    result: Result<(), FileError>,
}

impl Answers {
    pub fn new(output: Output) -> Self {
        Self { output, acvp: AcvpResponse::default(), result: Ok(()) }
    }

    /// Writes `record` with `answers`, which has an entry for each of its steps.
    pub fn add(&mut self, record: &Record, answers: &[Option<&Answer>]) {
        if self.result.is_err() {
            return;
        }
        self.result = self.output.write(|out| match &record.form {
            Form::None => Ok(()),
            Form::Text(lines) => write_text(out, lines, record, answers),
            Form::Acvp { set, group, is_verdict } => {
                let Some(test) = test_response(record, answers, *is_verdict) else { return Ok(()) };
                self.acvp.add(out, GroupId { set: Arc::clone(set), group: *group }, &test)
            }
        });
    }

    pub fn finish(mut self) -> Result<(), FileError> {
        self.result?;
        self.output.write(|out| self.acvp.finish(out))?;
        self.output.finish()
    }
}

/// Writes the lines of a text record, with the target's value in each field that is an answer.
fn write_text(
    out: &mut dyn Write,
    lines: &[(String, Option<&str>)],
    record: &Record,
    answers: &[Option<&Answer>],
) -> io::Result<()> {
    let value_of = |key| field_value(record, answers, key);
    for (line, key) in lines {
        let value_start = line.find(['=', ':']).map_or(0, |equals| equals + 1);
        let (name, old) = line.split_at(value_start);
        let is_lower_case = || old.bytes().any(|byte| byte.is_ascii_lowercase());
        let new = match *key {
            Some("smlen") => value_of("sm").map(|sm| sm.len().to_string()),
            Some(key) if is_lower_case() => value_of(key).map(|value| hex::encode(&*value)),
            Some(key) => value_of(key).map(|value| hex::encode_upper(&*value)),
            None => None,
        };
        // A line whose value is the same keeps its spacing, so that `diff` does not show it.
        match new {
            Some(new) if new.is_empty() || new != old.trim() => writeln!(out, "{name} {new}")?,
            _ => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}

/// Returns the target's value for the field `key`, or `None` if that field is no answer.
///
/// Where two calls give one field, a wrong value wins. Where none has given it, the value is empty.
fn field_value(record: &Record, answers: &[Option<&Answer>], key: &str) -> Option<Bytes> {
    let mut value = None;
    for (step, answer) in record.steps.iter().zip(answers) {
        for expected in &step.expected {
            // The `m` that a verification gives back is an input of the file, under whatever name.
            let is_answer = expected.output != "m" && !matches!(expected.view, View::Modelled);
            if !is_answer || !expected.label.eq_ignore_ascii_case(key) {
                continue;
            }
            let Some(answer) = answer else {
                value.get_or_insert_default();
                continue;
            };
            let found = expected.found_in(answer).unwrap_or_default();
            if found != expected.value {
                return Some(found);
            }
            value = Some(found);
        }
    }
    value
}
