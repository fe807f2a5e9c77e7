//! The outside tools: which are installed, which work together, and how one is run.

pub(crate) mod compatibility;
pub(crate) mod installed;
pub(crate) mod work_folder;
