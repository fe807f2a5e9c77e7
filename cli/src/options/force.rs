//! The option `--force`, which every command that writes a file has.

use std::path::PathBuf;

use pqcha_system::Protection;

use super::heading;

#[derive(clap::Args)]
pub struct Force {
    /// Replace a file even if it is no earlier output of this command. An input is never replaced
    #[arg(long = "force", id = "force", help_heading = heading::OUTPUT)]
    pub is_given: bool,
}

impl Force {
    /// Returns which files the outputs must not replace, for a run that reads `inputs`.
    pub fn protection(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Protection {
        Protection::new(inputs, self.is_given)
    }
}
