//! The task that has Yosys estimate the area and the logic delay of one setting of a core.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::command::CoreCommand;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;

const SYNTH: CoreCommand = CoreCommand { name: "synth", options: Vec::new() };

#[derive(Serialize, Deserialize)]
pub(super) struct Synthesise {
    /// How long the synthesis may take.
    pub seconds: u64,
}

impl Synthesise {
    pub fn commands(&self, folder: &Path) -> Vec<String> {
        vec![SYNTH.line(folder).to_string()]
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        Ok(SYNTH.run(task_dir, self.seconds)?.outcome(task_dir))
    }
}
