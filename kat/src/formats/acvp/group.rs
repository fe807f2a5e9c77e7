//! A group of ACVP tests: its scheme, and what its tests ask for.

use std::collections::BTreeSet;
use std::sync::Arc;

use pqcha_runtime::Scheme;
use pqcha_system::excerpt;

use crate::formats::entry::Entry;
use crate::problem::Problem;
use crate::record::VectorSet;

/// The algorithms whose ACVP files are read. Each has its name, and the function that tells what a
/// group of its tests asks for.
pub(super) const ALGORITHMS: [(&str, TaskOfGroup); 2] =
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
    /// Lists the members of a test that hold its answer, and that a prompt therefore leaves out.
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

    /// Tells whether the answer is only that the input is valid or not.
    pub fn is_verdict(self) -> bool {
        self.answers() == ["testPassed"]
    }
}

/// One element of `testGroups`, without its tests.
pub(super) struct Group {
    /// Its `tgId`.
    pub id: u64,
    /// Its members, and those of its vector set.
    pub fields: Entry,
    pub set: Arc<VectorSet>,
    /// The names of the members that any of its tests has.
    pub test_keys: BTreeSet<&'static str>,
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

    /// Tells whether any of its tests holds an answer.
    pub fn has_answers(&self) -> Result<bool, Problem> {
        let (_, task) = self.task()?;
        Ok(task.answers().iter().any(|key| self.test_keys.contains(key)))
    }

    fn kem_task(&self) -> Result<Task, Problem> {
        let has_only_seeds = self.test_keys.contains("d") && !self.test_keys.contains("c");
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
        let has_message = self.test_keys.contains("message") || self.test_keys.contains("mu");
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
        let state = match self.fields.text(key) {
            Some(text) => format!("{}, which is unknown", excerpt(text)),
            None => "missing".into(),
        };
        Problem::at(self.fields.line_of(key), format!("`{key}` of group {} is {state}", self.id))
    }
}
