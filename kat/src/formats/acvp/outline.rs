//! The first pass over an ACVP file: its groups without their tests, and what kind of file it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use pqcha_runtime::Scheme;
use pqcha_system::excerpt;
use serde_json::Value;

use super::walk::{Event, Walker};
use crate::formats::content::Text;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;
use crate::record::VectorSet;

/// The algorithms whose ACVP files are read. Each has its name, and the function that tells what a
/// group of its tests asks for.
const ALGORITHMS: [(&str, TaskOfGroup); 2] =
    [("ML-KEM", Group::kem_task), ("ML-DSA", Group::dsa_task)];

type TaskOfGroup = fn(&Group) -> Result<Task, Problem>;

/// What a group's tests ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    KemKeys,
    Encapsulation,
    Decapsulation,
    EncapsulationKeyCheck,
    DecapsulationKeyCheck,
    DsaKeys,
    Signing,
    Verification,
}

impl Task {
    /// The members of a test that a prompt leaves out.
    pub fn answers(self) -> &'static [&'static str] {
        match self {
            Self::KemKeys => &["ek", "dk"],
            Self::Encapsulation => &["c", "k"],
            Self::Decapsulation => &["k"],
            Self::DsaKeys => &["pk", "sk"],
            Self::Signing => &["signature"],
            Self::EncapsulationKeyCheck | Self::DecapsulationKeyCheck | Self::Verification => {
                &["testPassed"]
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `internalProjection.json`.
    Whole,
    /// `prompt.json`.
    Prompt,
    /// `expectedResults.json`, or a response.
    Results,
}

pub(super) struct Group {
    pub id: u64,
    /// Its members, and those of its vector set.
    pub fields: Entry,
    pub set: Arc<VectorSet>,
    /// The names of the members of its tests.
    keys: BTreeSet<&'static str>,
}

pub(crate) struct Outline {
    pub(super) groups: Vec<Group>,
    pub kind: Kind,
}

impl Outline {
    /// Reads the whole text, so malformed JSON is found before any test runs.
    pub fn read(text: Text) -> Result<Self, Problem> {
        let mut walker = Walker::new(text, None);
        let (mut groups, mut open, mut keys) =
            (Vec::new(), Vec::<(Entry, _)>::new(), BTreeSet::new());
        let (mut protocol, mut weight, mut has_header) = (None, 0, false);
        while let Some(event) = walker.next_event()? {
            match event {
                Event::Test(test) => keys.extend(test.fields.iter().map(|field| field.key)),
                Event::Group(group) if keys.is_empty() => {
                    return Err(Problem::at(
                        group.fields.first().map_or(walker.line(), |field| field.line),
                        "this group has no `tests`",
                    ));
                }
                Event::Group(group) => {
                    weight += group.weight;
                    open.push((group, std::mem::take(&mut keys)));
                }
                Event::Set(set) => {
                    has_header |= set.has("vsId") || (set.has("algorithm") && set.has("mode"));
                    protocol = set.text("acvVersion").map(str::to_owned).or(protocol);
                    let protocol =
                        walker.is_array.then(|| protocol.clone().unwrap_or_else(|| "1.0".into()));
                    let shared = Arc::new(VectorSet { header: header(&set), protocol });
                    weight += set.weight * open.len();
                    for (mut fields, keys) in open.drain(..).filter(|_| weight <= limits::RECORD) {
                        let id = identifier(&fields, "tgId", walker.line())?;
                        fields.inherit(&set);
                        groups.push(Group { id, fields, set: Arc::clone(&shared), keys });
                    }
                }
            }
            if groups.len() + open.len() > limits::JSON_GROUPS || weight > limits::RECORD {
                let (most, bytes) = (limits::JSON_GROUPS, limits::RECORD);
                return Err(Problem::at(
                    walker.line(),
                    format!("the test groups pass the limit of {most}, or of {bytes} bytes"),
                ));
            }
        }
        if groups.is_empty() && has_header {
            return Err(Problem::new("this ACVP file has no `testGroups`, or they are empty"));
        } else if groups.is_empty() {
            return Err(Problem::new("this JSON is no ACVP file: it has no `testGroups`").foreign());
        }
        Ok(Self { kind: kind(&groups)?, groups })
    }

    /// Whether these results could be those of `prompt`.
    pub fn answers(&self, prompt: &Self) -> bool {
        let same = |key| match (self.groups[0].fields.text(key), prompt.groups[0].fields.text(key))
        {
            (Some(ours), Some(theirs)) => ours.eq_ignore_ascii_case(theirs),
            _ => true,
        };
        ["vsId", "algorithm", "mode"].into_iter().all(same)
    }
}

/// `tgId` or `tcId`. `near` is a line to name if the object is empty.
pub(super) fn identifier(entry: &Entry, key: &str, near: u64) -> Result<u64, Problem> {
    let field = entry.fields.iter().find(|field| field.key == key).or(entry.fields.first());
    entry
        .text(key)
        .and_then(|text| text.strip_suffix(".0").unwrap_or(text).parse().ok())
        .ok_or_else(|| Problem {
            file: field.and_then(|field| field.file.clone()),
            ..Problem::at(
                field.map_or(near, |field| field.line),
                format!("`{key}` is missing, or no whole number"),
            )
        })
}

fn header(set: &Entry) -> serde_json::Map<String, Value> {
    let member = |key: &str| {
        let text = set.text(key)?;
        let typed =
            matches!(key, "vsId" | "isSample").then(|| serde_json::from_str(text).ok()).flatten();
        Some((key.to_owned(), typed.unwrap_or_else(|| text.into())))
    };
    ["vsId", "algorithm", "mode", "revision", "isSample"].into_iter().filter_map(member).collect()
}

/// A file with any answer must have them all, so that a lost one is an error and not a question.
fn kind(groups: &[Group]) -> Result<Kind, Problem> {
    let known = ALGORITHMS.map(|(name, _)| name);
    for name in groups.iter().filter_map(|group| group.fields.text("algorithm")) {
        if !known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            let known = known.join(" or ");
            let cause = format!("these are ACVP vectors for {}, not for {known}", excerpt(name));
            return Err(Problem::new(cause));
        }
    }
    if groups.iter().all(|group| !group.fields.has("parameterSet")) {
        return Ok(Kind::Results);
    }
    let mut kind = Kind::Prompt;
    for group in groups {
        if group.task()?.1.answers().iter().any(|key| group.keys.contains(key)) {
            kind = Kind::Whole;
        }
    }
    Ok(kind)
}

impl Group {
    /// Returns the group's scheme, and what its tests ask for.
    pub fn task(&self) -> Result<(Scheme, Task), Problem> {
        let scheme = self.fields.text("parameterSet").and_then(|name| name.parse::<Scheme>().ok());
        for (algorithm, task_of) in ALGORITHMS {
            if let Some(scheme) = scheme.filter(|scheme| scheme.shape().algorithm == algorithm) {
                return Ok((scheme, task_of(self)?));
            }
        }
        Err(self.unknown("parameterSet"))
    }

    fn kem_task(&self) -> Result<Task, Problem> {
        let has_only_seeds = self.keys.contains("d") && !self.keys.contains("c");
        let is_keygen = has_only_seeds || self.word("mode").as_deref() == Some("keygen");
        match self.word("function").as_deref() {
            Some("encapsulation") => Ok(Task::Encapsulation),
            Some("decapsulation") => Ok(Task::Decapsulation),
            Some("encapsulationkeycheck") => Ok(Task::EncapsulationKeyCheck),
            Some("decapsulationkeycheck") => Ok(Task::DecapsulationKeyCheck),
            None if is_keygen => Ok(Task::KemKeys),
            _ => Err(self.unknown("function")),
        }
    }

    fn dsa_task(&self) -> Result<Task, Problem> {
        let has_message = self.keys.contains("message") || self.keys.contains("mu");
        Ok(match self.word("mode").as_deref() {
            _ if !has_message => Task::DsaKeys,
            Some("siggen") => Task::Signing,
            Some("sigver") => Task::Verification,
            _ if self.fields.has("deterministic") => Task::Signing,
            _ => Task::Verification,
        })
    }

    /// Returns the member `key` in lower case.
    fn word(&self, key: &str) -> Option<String> {
        self.fields.text(key).map(str::to_ascii_lowercase)
    }

    /// Returns the problem that the member `key` is missing or has an unknown value.
    fn unknown(&self, key: &str) -> Problem {
        let field = self.fields.fields.iter().find(|field| field.key == key);
        let line = field.map_or(self.fields.line(), |field| field.line);
        let state = match self.fields.text(key) {
            Some(text) => format!("{}, which is unknown", excerpt(text)),
            None => "missing".into(),
        };
        Problem::at(line, format!("`{key}` of group {} is {state}", self.id))
    }
}
