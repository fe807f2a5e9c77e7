//! One design of a comparison: its results, with each figure and verdict under its key.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use pqcha_results::indicators::{Finding, Indicator, Indicators, ROUTED_PART};
use pqcha_results::{AnyDocument, CoreIdentity, StoredResult};

/// The name under which a figure or a verdict of one design is found in another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// The kind of result.
    pub result: &'static str,
    pub subject: String,
    /// It is empty for a verdict.
    pub quantity: &'static str,
}

/// Values under their keys, in the order in which they came.
pub(super) struct Keyed<T> {
    pub keys: Vec<Key>,
    values: HashMap<Key, T>,
}

impl<T> Keyed<T> {
    fn new() -> Self {
        Self { keys: Vec::new(), values: HashMap::new() }
    }

    pub fn get(&self, key: &Key) -> Option<&T> {
        self.values.get(key)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.keys.iter().filter_map(|key| self.get(key))
    }

    /// Adds the `entries` of one `file`. If an earlier file has taken a key, the name of this one sets
    /// the entry apart. Of a key that the file itself repeats, the first value counts.
    fn extend(&mut self, entries: impl Iterator<Item = (Key, T)>, file: &str) {
        let mut entries: Vec<_> = entries.collect();
        for (key, _) in &mut entries {
            if self.values.contains_key(key) {
                key.subject = format!("{} ({file})", key.subject).trim_start().into();
            }
        }
        for (key, value) in entries {
            if let Entry::Vacant(place) = self.values.entry(key) {
                self.keys.push(place.key().clone());
                place.insert(value);
            }
        }
    }

    fn shares_a_key_with(&self, other: &Self) -> bool {
        self.keys.iter().any(|key| other.values.contains_key(key))
    }
}

/// A figure with the processor of the host that it was taken on.
pub(super) struct HostedFigure {
    pub indicator: Indicator,
    pub host_cpu: Option<String>,
}

/// The results of one design.
pub(super) struct Design<'a> {
    pub name: String,
    /// The folder that the user has named for the design, if there is one.
    pub folder: Option<&'a str>,
    pub results: Vec<&'a StoredResult>,
    pub figures: Keyed<HostedFigure>,
    pub verdicts: Keyed<Finding>,
    /// The conditions of the results. The quantity of a key is the condition's name.
    pub conditions: Keyed<String>,
}

impl<'a> Design<'a> {
    /// Makes a design of `results`, with no name yet.
    pub fn of(results: impl IntoIterator<Item = &'a StoredResult>) -> Self {
        let mut design = Self {
            name: String::new(),
            folder: None,
            results: Vec::new(),
            figures: Keyed::new(),
            verdicts: Keyed::new(),
            conditions: Keyed::new(),
        };
        for result in results {
            design.add(result);
        }
        design
    }

    pub fn add(&mut self, stored: &'a StoredResult) {
        let result = stored.document.kind();
        let file = Path::new(&stored.name).file_name().unwrap_or_default().to_string_lossy();
        let Indicators { figures, verdicts, conditions, host_cpu } = stored.document.indicators();

        let figures = figures.into_iter().map(|indicator| {
            let subject = indicator.subject.clone();
            let key = Key { result, subject, quantity: indicator.quantity };
            (key, HostedFigure { indicator, host_cpu: host_cpu.clone() })
        });
        self.figures.extend(figures, &file);
        let verdicts = verdicts.into_iter().map(|finding| {
            (Key { result, subject: finding.subject.clone(), quantity: "" }, finding)
        });
        self.verdicts.extend(verdicts, &file);
        let conditions = conditions
            .into_iter()
            .map(|(name, value)| (Key { result, subject: String::new(), quantity: name }, value));
        self.conditions.extend(conditions, &file);
        self.results.push(stored);
    }

    /// Tells whether both have a figure or a verdict under the same key.
    pub fn shares_a_key_with(&self, other: &Self) -> bool {
        self.figures.shares_a_key_with(&other.figures)
            || self.verdicts.shares_a_key_with(&other.verdicts)
    }

    /// Tells whether one of the results is of this `kind`.
    pub fn has_kind(&self, kind: &str) -> bool {
        self.documents().any(|document| document.kind() == kind)
    }

    /// Names the part on which the result of this `kind` was routed, if it was.
    pub fn routed_part(&self, kind: &str) -> Option<&String> {
        let mut keys = self.conditions.keys.iter();
        self.conditions.get(keys.find(|key| key.result == kind && key.quantity == ROUTED_PART)?)
    }

    pub fn documents(&self) -> impl Iterator<Item = &'a AnyDocument> {
        self.results.iter().map(|result| &result.document)
    }

    /// Lists the folder or the files as the user has named them.
    pub fn files(&self) -> Vec<String> {
        match self.folder {
            Some(folder) => vec![folder.into()],
            None => self.results.iter().map(|result| result.name.clone()).collect(),
        }
    }

    /// Names a core of which one result has another state than a second result has. A single result may
    /// well be of several states, as a sweep over two presets is.
    pub fn mixed_core(&self) -> Option<String> {
        let contradicts = |result: &StoredResult, core: &CoreIdentity| {
            let has_its_name = result.cores().any(|other| other.name == core.name);
            has_its_name && !result.cores().any(|other| other.is_same_hardware(core))
        };
        let mut cores = self.results.iter().flat_map(|result| result.cores());
        let mixed =
            cores.find(|core| self.results.iter().any(|result| contradicts(result, core)))?;
        Some(mixed.name.clone())
    }

    /// Lists the cores that the results are of, each once.
    pub fn cores(&self) -> Vec<CoreIdentity> {
        let mut cores: Vec<CoreIdentity> = Vec::new();
        for core in self.results.iter().flat_map(|result| result.cores()) {
            if !cores.iter().any(|known| known.is_same_hardware(core)) {
                cores.push(core.clone());
            }
        }
        cores
    }
}
