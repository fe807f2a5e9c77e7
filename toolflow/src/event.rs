//! What long work tells its user while it runs.

/// A message from a running sweep or route.
pub enum Event {
    /// A line for the log.
    Note(String),
    /// What is running. It replaces the last such message.
    Progress(String),
    /// How far the steps are that run a tool.
    Count {
        /// The steps that have ended.
        done: usize,
        /// All steps of this run.
        total: usize,
    },
}
