//! The option of every command that writes a file.

use std::path::PathBuf;

use pqcha_system::Protection;

#[derive(clap::Args)]
pub struct Force {
    /// Replace a file that is no earlier output of this command. An input is never replaced
    #[arg(long = "force", id = "force")]
    pub is_given: bool,
}

impl Force {
    /// For a run that reads `inputs`.
    pub fn protection(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Protection {
        Protection::new(inputs, self.is_given)
    }
}
