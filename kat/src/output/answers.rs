//! Writes a target's answers in the format of their file: the response to a request, or a copy of a
//! vector file in which `diff` shows what is wrong.

use std::io::{self, Write};
use std::sync::Arc;

use pqcha_runtime::Bytes;
use pqcha_system::{FileError, Output};
use serde_json::{Value, json};

use crate::record::{Answer, Form, Record, Step, VectorSet, View};

/// A record that has run.
struct Checked<'a> {
    record: &'a Record,
    /// The answer to each step, if it got one.
    answers: &'a [Option<&'a Answer>],
}

impl Checked<'_> {
    fn replies(&self) -> impl Iterator<Item = (&Step, Option<&Answer>)> {
        self.record.steps.iter().zip(self.answers.iter().copied())
    }
}

pub(crate) struct Answers {
    output: Output,
    /// The vector set and group of the last ACVP test.
    open: Option<(Arc<VectorSet>, u64)>,
    /// The first error. Writing stops there, and the run goes on.
    result: Result<(), FileError>,
}

impl Answers {
    pub fn new(output: Output) -> Self {
        Self { output, open: None, result: Ok(()) }
    }

    /// Writes `record` with the `answers` to its steps.
    pub fn add(&mut self, record: &Record, answers: &[Option<&Answer>]) {
        let checked = &Checked { record, answers };
        if self.result.is_err() {
            return;
        }
        self.result = self.output.write(|out| match &checked.record.form {
            Form::None => Ok(()),
            Form::Text(lines) => write_text(out, lines, checked),
            Form::Acvp { set, group, is_verdict } => {
                let Some(test) = acvp_test(checked, *is_verdict) else { return Ok(()) };
                let before = self.open.replace((Arc::clone(set), *group));
                write_between_tests(
                    out,
                    before.as_ref().map(|(set, group)| (&**set, *group)),
                    (set, *group),
                )?;
                let test = format!("{test:#}");
                write!(out, "        {}", test.replace('\n', "\n        "))
            }
        });
    }

    pub fn finish(mut self) -> Result<(), FileError> {
        self.result?;
        if let Some((set, _)) = &self.open {
            self.output.write(|out| {
                writeln!(out, "{END_OF_SET}{}", if set.protocol.is_some() { "]" } else { "" })
            })?;
        }
        self.output.finish()
    }
}

/// The target's value for the field `label`, or `None` if the field is no answer.
///
/// Where two calls give one field, a wrong value wins. Where none gave it, the value is empty.
fn answer(checked: &Checked, label: &str) -> Option<Bytes> {
    let steps = checked.replies();
    let wanted =
        steps.flat_map(|(step, reply)| step.expected.iter().map(move |wanted| (wanted, reply)));
    // The `m` of a verification is an input of the file, under any name.
    let found = wanted
        .filter(|(wanted, _)| wanted.label.eq_ignore_ascii_case(label) && wanted.output != "m")
        .filter(|(wanted, _)| !matches!(wanted.view, View::Modelled))
        .map(|(wanted, reply)| {
            match reply.map(|reply| wanted.found_in(reply).unwrap_or_default()) {
                Some(found) => (u8::from(found == wanted.value), found),
                None => (2, Bytes::default()),
            }
        });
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

const END_OF_GROUP: &str = "\n      ]\n    }";
const END_OF_SET: &str = "\n      ]\n    }\n  ]\n}";

/// Closes and opens whatever lies between the test before, if there is one, and the next.
fn write_between_tests(
    out: &mut dyn Write,
    before: Option<(&VectorSet, u64)>,
    (set, group): (&VectorSet, u64),
) -> io::Result<()> {
    let same_set = before.is_some_and(|(other, _)| std::ptr::eq(other, set));
    match (before, &set.protocol) {
        (Some((_, other)), _) if same_set && other == group => return writeln!(out, ","),
        (Some(_), _) => writeln!(out, "{},", if same_set { END_OF_GROUP } else { END_OF_SET })?,
        (None, Some(version)) => writeln!(out, "[{},", json!({"acvVersion": version}))?,
        (None, None) => {}
    }
    if !same_set {
        writeln!(out, "{{")?;
        set.header.iter().try_for_each(|(key, value)| writeln!(out, "  \"{key}\": {value},"))?;
        writeln!(out, "  \"testGroups\": [")?;
    }
    writeln!(out, "    {{\n      \"tgId\": {group},\n      \"tests\": [")
}

/// A test that the target did not answer is left out.
fn acvp_test(checked: &Checked, is_verdict: bool) -> Option<Value> {
    let mut test = json!({"tcId": checked.record.id});
    for (step, reply) in checked.replies() {
        match reply {
            Some(reply) if is_verdict => test["testPassed"] = reply.refusal.is_none().into(),
            // A wrong length is for the host to refuse.
            None if is_verdict && step.inexpressible.is_some() => test["testPassed"] = false.into(),
            Some(reply) => {
                let found = step
                    .expected
                    .iter()
                    .filter_map(|wanted| Some((wanted.label, wanted.found_in(reply)?)));
                found.for_each(|(label, value)| test[label] = hex::encode_upper(&*value).into());
            }
            None => {}
        }
    }
    Some(test).filter(|test| test.as_object().is_some_and(|members| members.len() > 1))
}
