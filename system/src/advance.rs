//! What long work tells the one who watches it.

/// How far long work has come. The command line shows it as a line of progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advance {
    /// What is being done, with its own count if it has one: `trace 40 of 200`.
    pub text: String,
    /// The work that is done and all of the work, in any one unit, if the total is known.
    pub share: Option<(u64, u64)>,
}

impl Advance {
    /// Tells of work whose total is not known.
    pub fn uncounted(text: impl Into<String>) -> Self {
        Self { text: text.into(), share: None }
    }

    /// Tells of work of which `done` of `total` units are done.
    pub fn counted(text: impl Into<String>, done: usize, total: usize) -> Self {
        Self { text: text.into(), share: Some((done as u64, total as u64)) }
    }
}
