//! What a page is made of: a section has groups, and a group has exhibits. The section of a result also
//! has a verdict.
//!
//! The template `page.html` reads the fields of these types by their names.

use pqcha_results::{Source, TitledTable};
use pqcha_system::printable;
use serde::Serialize;

use crate::exhibit::Exhibit;

/// The part of the page that is about one result, or that sets several side by side.
#[derive(Serialize)]
pub(crate) struct Section {
    pub title: String,
    /// What the section says, in one sentence each. The most telling comes first.
    pub answers: Vec<String>,
    /// What the result is of, and how it was made.
    pub facts: Vec<Fact>,
    pub groups: Vec<Group>,
}

/// A topic, such as `Host`, and what is known about it.
pub(crate) type Fact = (&'static str, String);

impl Section {
    /// Replaces the control characters that a result file may have brought into the section's texts.
    pub fn make_printable(&mut self) {
        self.title = printable(&self.title);
        for answer in &mut self.answers {
            *answer = printable(answer);
        }
        for (_, text) in &mut self.facts {
            *text = printable(text);
        }
    }

    pub fn exhibits(&self) -> impl Iterator<Item = &Exhibit> {
        self.groups.iter().flat_map(|group| &group.exhibits)
    }

    pub fn exhibits_mut(&mut self) -> impl Iterator<Item = &mut Exhibit> {
        self.groups.iter_mut().flat_map(|group| &mut group.exhibits)
    }
}

/// How much attention a result needs. The page sorts by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    /// A test or a tool has failed.
    Failure,
    /// The result is incomplete, or not to be relied on.
    Doubt,
    Pass,
    /// The result has figures, and passes no judgement.
    Neutral,
}

/// What a result comes to, for its row in the table of verdicts.
pub(crate) struct Verdict {
    pub standing: Standing,
    /// The verdict in a word or two, such as `passed`.
    pub word: &'static str,
    /// The main finding in a few words.
    pub finding: String,
    /// Where the finding comes from.
    pub sources: Vec<Source>,
}

impl Verdict {
    pub fn new(
        standing: Standing,
        word: &'static str,
        finding: String,
        sources: impl IntoIterator<Item = Source>,
    ) -> Self {
        Self { standing, word, finding, sources: sources.into_iter().collect() }
    }

    /// Makes the verdict of a result that passes no judgement.
    pub fn neutral(finding: String, sources: impl IntoIterator<Item = Source>) -> Self {
        Self::new(Standing::Neutral, "figures only", finding, sources)
    }
}

/// Exhibits that the reader opens and closes together. The page leaves out a group that has none.
#[derive(Serialize)]
pub(crate) struct Group {
    title: String,
    /// Whether the group is open when the page is loaded.
    is_open: bool,
    exhibits: Vec<Exhibit>,
}

impl Group {
    /// Makes a group that is open at first.
    pub fn open(title: &str) -> Self {
        Self::open_if(title, true)
    }

    /// Makes a group that is closed at first.
    pub fn closed(title: &str) -> Self {
        Self::open_if(title, false)
    }

    pub fn open_if(title: &str, is_open: bool) -> Self {
        Self { title: printable(title), is_open, exhibits: Vec::new() }
    }

    pub fn with(mut self, exhibits: impl IntoIterator<Item = Exhibit>) -> Self {
        self.exhibits.extend(exhibits);
        self
    }

    /// Adds each of `tables` that has rows.
    pub fn with_tables(self, tables: Vec<TitledTable>) -> Self {
        self.with(tables.into_iter().filter_map(Exhibit::titled_table))
    }
}
