//! The option `--force`, which every command that writes a file has.

use std::path::PathBuf;

use pqcha_system::Protection;

#[derive(clap::Args)]
pub struct Force {
    /// Replace a file even if it is not an earlier output of this command. An input is never replaced
    #[arg(long = "force", id = "force")]
    pub is_given: bool,
}

impl Force {
    /// Returns which files the outputs must not replace, for a run that reads `inputs`.
    pub fn protection(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Protection {
        Protection::new(inputs, self.is_given)
    }
}
