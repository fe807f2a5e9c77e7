//! The first pass over an ACVP file. It finds the groups, and what kind of file this is.

use std::collections::BTreeSet;
use std::sync::Arc;

use pqcha_system::excerpt;
use serde_json::Value;

use super::group::{ALGORITHMS, Group};
use super::walk::{Event, Walker, identifier};
use crate::formats::content::Text;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;
use crate::record::VectorSet;

/// Which of a vector set's three files this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// `internalProjection.json`, which has inputs and answers.
    Whole,
    /// `prompt.json`, which has only inputs.
    Prompt,
    /// `expectedResults.json` or a response, which have only answers.
    Results,
}

/// All of an ACVP file but its tests.
pub(crate) struct Outline {
    /// The groups of all its vector sets, in the file's order. There is at least one.
    pub(super) groups: Vec<Group>,
    pub kind: FileKind,
}

impl Outline {
    /// Reads the whole text, so that malformed JSON is found before any test runs.
    pub fn read(text: Text) -> Result<Self, Problem> {
        let mut walker = Walker::new(text, None);
        let mut collector = GroupCollector::default();
        while let Some(event) = walker.next_event()? {
            match event {
                Event::Test(test) => collector.add_test(&test),
                Event::Group(fields) => collector.end_group(fields, walker.line())?,
                Event::Set(fields) => collector.end_set(&fields, &walker)?,
            }
            collector.check_limits(walker.line())?;
        }
        let groups = collector.finish()?;
        check_algorithms(&groups)?;
        Ok(Self { kind: kind_of_file(&groups)?, groups })
    }

    /// Tells whether these results could be those of `prompt`.
    pub fn may_answer(&self, prompt: &Self) -> bool {
        let agrees = |key| match (self.set_member(key), prompt.set_member(key)) {
            (Some(ours), Some(theirs)) => ours.eq_ignore_ascii_case(theirs),
            _ => true,
        };
        ["vsId", "algorithm", "mode"].into_iter().all(agrees)
    }

    /// Returns the member `key` of the file's first vector set.
    pub(super) fn set_member(&self, key: &str) -> Option<&str> {
        self.groups[0].fields.text(key)
    }
}

/// A group that has ended, and still lacks the members of its set, which may come after it.
struct WaitingGroup {
    fields: Entry,
    test_keys: BTreeSet<&'static str>,
}

/// Puts groups together from the walker's events.
#[derive(Default)]
struct GroupCollector {
    groups: Vec<Group>,
    waiting: Vec<WaitingGroup>,
    /// The names of the members of the tests of the current group.
    test_keys: BTreeSet<&'static str>,
    /// The last `acvVersion` that the file has stated.
    protocol: Option<String>,
    /// Roughly the bytes that all groups take.
    weight: usize,
    /// Some object has had the members with which a vector set begins.
    has_header: bool,
}

impl GroupCollector {
    fn add_test(&mut self, test: &Entry) {
        self.test_keys.extend(test.fields.iter().map(|field| field.key));
    }

    fn end_group(&mut self, fields: Entry, current_line: u64) -> Result<(), Problem> {
        if self.test_keys.is_empty() {
            let line = fields.fields.first().map_or(current_line, |field| field.line);
            return Err(Problem::at(line, "this group has no `tests`"));
        }
        self.weight += fields.weight;
        let test_keys = std::mem::take(&mut self.test_keys);
        self.waiting.push(WaitingGroup { fields, test_keys });
        Ok(())
    }

    /// Gives the members of a set that has ended to each of its groups.
    fn end_set(&mut self, members: &Entry, walker: &Walker) -> Result<(), Problem> {
        self.has_header |= members.has("vsId") || (members.has("algorithm") && members.has("mode"));
        if let Some(version) = members.text("acvVersion") {
            self.protocol = Some(version.into());
        }
        self.weight += members.weight * self.waiting.len();
        self.check_limits(walker.line())?;

        let version = self.protocol.as_deref().unwrap_or("1.0");
        let protocol = walker.is_array.then(|| version.to_owned());
        let set = Arc::new(VectorSet { header: header(members), protocol });
        for WaitingGroup { mut fields, test_keys } in self.waiting.drain(..) {
            let id = identifier(&fields, "tgId", walker.line())?;
            fields.inherit(members);
            self.groups.push(Group { id, fields, set: Arc::clone(&set), test_keys });
        }
        Ok(())
    }

    fn check_limits(&self, line: u64) -> Result<(), Problem> {
        let count = self.groups.len() + self.waiting.len();
        if count <= limits::JSON_GROUPS && self.weight <= limits::RECORD {
            return Ok(());
        }
        let cause = format!(
            "the test groups pass the limit of {}, or of {} bytes",
            limits::JSON_GROUPS,
            limits::RECORD
        );
        Err(Problem::at(line, cause))
    }

    fn finish(self) -> Result<Vec<Group>, Problem> {
        if !self.groups.is_empty() {
            Ok(self.groups)
        } else if self.has_header {
            Err(Problem::new("this ACVP file has no `testGroups`, or they are empty"))
        } else {
            Err(Problem::new("this JSON is no ACVP file: it has no `testGroups`").foreign())
        }
    }
}

/// Returns the members of a vector set that a response repeats.
fn header(set: &Entry) -> serde_json::Map<String, Value> {
    let mut header = serde_json::Map::new();
    for key in ["vsId", "algorithm", "mode", "revision", "isSample"] {
        let Some(text) = set.text(key) else { continue };
        let value = match key {
            // These two are a number and a Boolean, which the walker has turned into text.
            "vsId" | "isSample" => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            _ => text.into(),
        };
        header.insert(key.into(), value);
    }
    header
}

/// Fails if a group names an algorithm whose files are not read.
fn check_algorithms(groups: &[Group]) -> Result<(), Problem> {
    let known = ALGORITHMS.map(|(name, _)| name);
    for name in groups.iter().filter_map(|group| group.fields.text("algorithm")) {
        if !known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            let known = known.join(" or ");
            let cause = format!("these are ACVP vectors for {}, not for {known}", excerpt(name));
            return Err(Problem::new(cause));
        }
    }
    Ok(())
}

/// A file with any answer counts as whole. An answer that it has lost is then an error, and is not
/// taken from the model.
fn kind_of_file(groups: &[Group]) -> Result<FileKind, Problem> {
    if groups.iter().all(|group| !group.fields.has("parameterSet")) {
        return Ok(FileKind::Results);
    }
    let mut kind = FileKind::Prompt;
    for group in groups {
        if group.has_answers()? {
            kind = FileKind::Whole;
        }
    }
    Ok(kind)
}
