//! What long work tells its user while it runs.

/// A message from a running sweep.
pub enum Event {
    /// A line for the log.
    Note(String),
    /// What is running and what is left. It replaces the last such message.
    Progress(String),
}
