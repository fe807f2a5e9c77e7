//! Reads result files, names their designs, and merges the benchmarks that belong together.

use std::path::PathBuf;

use pqcha_results::bench::Benchmark;
use pqcha_results::{AnyDocument, Provenance, StoredResult, design_names};
use pqcha_system::FileError;

use crate::section::Fact;

/// The most cores that a design's name lists. A run of `hls` may be of dozens.
const MOST_NAMED_CORES: usize = 4;

/// One result of a page.
pub(crate) struct Input {
    /// The result. For merged benchmarks, its name has all their paths.
    pub stored: StoredResult,
    /// The name of the design that the result is of, such as `mlkem small` or `unknown core`.
    pub design: String,
    /// The command of each file that is part of the result.
    commands: Vec<String>,
}

/// All results of a page.
pub(crate) struct Inputs {
    /// The results, in the order in which they were given.
    pub results: Vec<Input>,
    /// The files that were read.
    pub paths: Vec<PathBuf>,
}

impl Inputs {
    /// Reads the results at `given`. A folder stands for its sweep, or else for all results in it.
    pub fn read(given: &[PathBuf]) -> Result<Self, FileError> {
        let mut all = Vec::new();
        for path in given {
            all.extend(StoredResult::open_all(path)?);
        }
        let paths = all.iter().map(|stored| stored.path.clone()).collect();
        let designs = design_names(&Vec::from_iter(&all));
        let mut results: Vec<Input> = Vec::new();
        for (stored, design) in all.into_iter().zip(designs) {
            let input = Input::new(stored, design);
            match results.iter_mut().find(|earlier| earlier.goes_with(&input)) {
                Some(earlier) => earlier.merge(input),
                None => results.push(input),
            }
        }
        Ok(Self { results, paths })
    }

    /// Lists the benchmarks, each with its input.
    pub fn benchmarks(&self) -> impl Iterator<Item = (&Input, &Benchmark)> {
        self.results.iter().filter_map(|input| Some((input, input.benchmark()?)))
    }

    /// Lists `input` and the other results that are known to be of its design.
    pub fn of_same_design<'a>(&'a self, input: &'a Input) -> impl Iterator<Item = &'a Input> {
        let is_same = |other: &&Input| {
            std::ptr::eq(*other, input) || other.stored.is_of_same_design(&input.stored)
        };
        self.results.iter().filter(is_same)
    }

    /// Tells whether the page has a known-answer test that the design of `input` did not pass.
    pub fn has_failed_test(&self, input: &Input) -> bool {
        self.of_same_design(input).any(
            |other| matches!(&other.stored.document, AnyDocument::Kat(kat) if kat.has_failed()),
        )
    }
}

impl Input {
    fn new(stored: StoredResult, mut design: String) -> Self {
        let count = stored.cores().count();
        if let Some(first) = stored.cores().next().filter(|_| count > 1) {
            if stored.cores().all(|core| core.name == first.name) {
                design = format!("{} in {count} settings", first.name);
            } else if count > MOST_NAMED_CORES {
                design = format!("{} and {} more", first.label(), count - 1);
            }
        }
        let commands = stored.provenance.iter().map(Provenance::command_line).collect();
        Self { stored, design, commands }
    }

    pub fn benchmark(&self) -> Option<&Benchmark> {
        match &self.stored.document {
            AnyDocument::Bench(run) => Some(run),
            _ => None,
        }
    }

    /// Tells whether the result names the cores that it is of.
    pub fn has_core(&self) -> bool {
        self.stored.cores().next().is_some()
    }

    /// Tells whether both are benchmarks of one design that one command could have given.
    fn goes_with(&self, other: &Self) -> bool {
        let Some((ours, theirs)) = self.benchmark().zip(other.benchmark()) else { return false };
        // Two simulations of unknown cores may well be of two presets.
        let are_of_no_core = !self.has_core()
            && !other.has_core()
            && self.design == other.design
            && ours.simulation.is_none();
        (are_of_no_core || self.stored.is_of_same_design(&other.stored)) && ours.goes_with(theirs)
    }

    /// Takes in a benchmark that [`goes_with`](Self::goes_with) this one.
    fn merge(&mut self, other: Self) {
        self.stored.name += &format!(", {}", other.stored.name);
        self.commands.extend(other.commands);
        if let (AnyDocument::Bench(ours), AnyDocument::Bench(theirs)) =
            (&mut self.stored.document, other.stored.document)
        {
            ours.merge(*theirs);
        }
    }

    /// Writes a title such as `Benchmark of mlkem small on rtl: small.json`.
    pub fn title(&self, subject: &str, device: Option<&str>) -> String {
        let mut title = subject.to_owned();
        if self.has_core() {
            title += &format!(" of {}", self.design);
        }
        if let Some(device) = device {
            title += &format!(" on {device}");
        }
        format!("{title}: {}", self.stored.name)
    }

    /// Says what the result is of, and what has made it.
    pub fn facts(&self) -> Vec<Fact> {
        let Some(provenance) = &self.stored.provenance else {
            return vec![("Design", format!("{}: the file does not record it", self.design))];
        };
        let mut facts = vec![("Design", self.design.clone())];
        let mut digests = Vec::new();
        let first_name = provenance.core.as_ref().map(|core| &core.name);
        let has_several = provenance.cores().any(|core| Some(&core.name) != first_name);
        for core in provenance.cores() {
            let owner = if has_several { format!("{}: ", core.name) } else { String::new() };
            let parameters = core.parameters.iter().map(|(name, value)| format!("{name}={value}"));
            let parameters: Vec<_> = parameters.collect();
            if !parameters.is_empty() {
                facts.push(("Parameters", format!("{owner}{}", parameters.join(" "))));
            }
            let digest = ("Digest", format!("{owner}{}", core.digest));
            if !digests.contains(&digest) {
                digests.push(digest);
            }
        }
        facts.extend(digests);
        let mut tools = vec![match &provenance.commit {
            Some(commit) => format!("pqcha {}, commit {commit}", provenance.pqcha),
            None => format!("pqcha {}", provenance.pqcha),
        }];
        for (name, version) in &provenance.tools {
            let is_named = version.to_lowercase().contains(&name.to_lowercase());
            tools.push(if is_named { version.clone() } else { format!("{name} {version}") });
        }
        facts.push(("Tools", tools.join("; ")));
        facts.extend(self.commands.iter().map(|command| ("Command", command.clone())));
        facts
    }
}
