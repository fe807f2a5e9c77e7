//! The task that counts the cycles of one call on one setting of a core, in Verilator.

use std::path::Path;

use pqcha_results::bench::Benchmark;
use serde::{Deserialize, Serialize};

use super::command::CoreCommand;
use crate::stored::load_document;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;

#[derive(Serialize, Deserialize)]
pub(super) struct Timing {
    pub scheme: String,
    pub op: String,
    /// The batch sizes that are timed.
    pub batches: Vec<u32>,
    /// How long each command may take.
    pub seconds: u64,
}

impl Timing {
    pub fn command(&self, folder: &Path) -> String {
        self.bench().line(folder).to_string()
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        Ok(self.bench().run(task_dir, self.seconds)?.outcome(task_dir))
    }

    /// Tells whether the last run in `folder` has timed software on a busy host.
    pub fn was_disturbed(&self, folder: &Path) -> bool {
        let benchmark = load_document::<Benchmark>(&self.bench().result_file(folder));
        benchmark.is_ok_and(|benchmark| benchmark.results.iter().any(|call| call.disturbed))
    }

    fn bench(&self) -> CoreCommand {
        let batches: Vec<_> = self.batches.iter().map(u32::to_string).collect();
        let options = vec![
            format!("--scheme={}", self.scheme),
            format!("--op={}", self.op),
            format!("--batch={}", batches.join(",")),
        ];
        CoreCommand { name: "bench", options }
    }
}
