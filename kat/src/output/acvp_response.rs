//! Writes an ACVP response test by test, so that no more than one test is in memory.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::record::{Answer, Record, VectorSet};

const END_OF_GROUP: &str = "\n      ]\n    }";
const END_OF_SET: &str = "\n      ]\n    }\n  ]\n}";
const TEST_INDENT: &str = "        ";

/// A group of a vector set.
#[derive(Clone)]
pub(super) struct GroupId {
    pub set: Arc<VectorSet>,
    pub group: u64,
}

/// What has been written of a response so far.
#[derive(Default)]
pub(super) struct AcvpResponse {
    /// The group of the last test, whose brackets are still open.
    open: Option<GroupId>,
}

impl AcvpResponse {
    pub fn add(&mut self, out: &mut dyn Write, group: GroupId, test: &Value) -> io::Result<()> {
        self.move_to(out, &group)?;
        self.open = Some(group);
        let indented = format!("{test:#}").replace('\n', &format!("\n{TEST_INDENT}"));
        write!(out, "{TEST_INDENT}{indented}")
    }

    /// Closes all brackets. It writes nothing if there has been no test.
    pub fn finish(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.open {
            Some(last) if last.set.protocol.is_some() => writeln!(out, "{END_OF_SET}]"),
            Some(_) => writeln!(out, "{END_OF_SET}"),
            None => Ok(()),
        }
    }

    /// Closes and opens whatever lies between the last test and a test of the group `next`.
    fn move_to(&self, out: &mut dyn Write, next: &GroupId) -> io::Result<()> {
        match &self.open {
            None => {
                if let Some(version) = &next.set.protocol {
                    writeln!(out, "[{},", json!({"acvVersion": version}))?;
                }
                begin_set(out, &next.set)?;
            }
            Some(last) if !Arc::ptr_eq(&last.set, &next.set) => {
                writeln!(out, "{END_OF_SET},")?;
                begin_set(out, &next.set)?;
            }
            Some(last) if last.group != next.group => writeln!(out, "{END_OF_GROUP},")?,
            Some(_) => return writeln!(out, ","),
        }
        writeln!(out, "    {{\n      \"tgId\": {},\n      \"tests\": [", next.group)
    }
}

fn begin_set(out: &mut dyn Write, set: &VectorSet) -> io::Result<()> {
    writeln!(out, "{{")?;
    for (key, value) in &set.header {
        writeln!(out, "  \"{key}\": {value},")?;
    }
    writeln!(out, "  \"testGroups\": [")
}

/// Returns the response to one test, or `None` if the target did not answer it.
pub(super) fn test_response(
    record: &Record,
    answers: &[Option<&Answer>],
    is_verdict: bool,
) -> Option<Value> {
    let mut members = serde_json::Map::new();
    members.insert("tcId".into(), record.id.into());
    for (step, answer) in record.steps.iter().zip(answers) {
        match answer {
            Some(answer) if is_verdict => {
                members.insert("testPassed".into(), answer.refusal.is_none().into());
            }
            // An input of a wrong length never reaches a PE. The host refuses it.
            None if is_verdict && step.inexpressible.is_some() => {
                members.insert("testPassed".into(), false.into());
            }
            Some(answer) => {
                for expected in &step.expected {
                    if let Some(value) = expected.found_in(answer) {
                        members.insert(expected.label.into(), hex::encode_upper(&*value).into());
                    }
                }
            }
            None => {}
        }
    }
    (members.len() > 1).then_some(members.into())
}
