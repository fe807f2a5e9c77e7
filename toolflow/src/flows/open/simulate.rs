//! The task that tests one scheme on one setting of a core in Verilator, and then times one call.

use pqcha_results::kat::{Failure, Fault, KatResult};
use pqcha_results::sweep::Status;
use pqcha_system::FileError;
use serde::{Deserialize, Serialize};

use super::command::CoreCommand;
use super::timing::Timing;
use crate::stored::load_document;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::outdated::has_succeeded_before;
use crate::sweep::store::Store;
use crate::sweep::task_dir::TaskDir;

#[derive(Serialize, Deserialize)]
pub(super) struct Simulate {
    /// The call that is timed. All calls of its scheme are tested.
    #[serde(flatten)]
    pub timing: Timing,
    /// How many records the test takes from each file.
    pub records: u32,
}

impl Simulate {
    /// Returns what would be run for the task `name`.
    pub fn commands(&self, store: &Store, name: &str) -> Result<Vec<String>, FileError> {
        let folder = store.path(name);
        let mut commands = Vec::new();
        if !has_succeeded_before(store, name)? {
            commands.push(self.kat().line(&folder).to_string());
        }
        commands.push(self.timing.command(&folder));
        Ok(commands)
    }

    /// Tests and times. A task that runs again because its timing was disturbed only times.
    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        if has_succeeded_before(task_dir.store, task_dir.name)? {
            return self.timing.run(task_dir);
        }
        let kat = self.kat().run(task_dir, self.timing.seconds)?;
        if let Ok(result) = load_document(&kat.result_file)
            && let Some(cause) = first_wrong_call(&result)
        {
            let file = task_dir.relative(&kat.result_file);
            return Ok(Outcome::because(Status::Wrong, cause).see(file.display()));
        }
        let tested = kat.outcome(task_dir);
        if tested.status != Status::Ok {
            return Ok(tested);
        }
        self.timing.run(task_dir)
    }

    fn kat(&self) -> CoreCommand {
        let largest_batch = self.timing.batches.iter().max().unwrap_or(&1);
        let options = vec![
            format!("--scheme={}", self.timing.scheme),
            format!("--limit={}", self.records),
            format!("--batch={largest_batch}"),
        ];
        CoreCommand { name: "kat", options }
    }
}

/// Names the first call of a test that went wrong. A fault of the hardware makes `kat` exit with 3,
/// but is as much the core's doing as a wrong byte.
fn first_wrong_call(result: &KatResult) -> Option<String> {
    match (result.failures.first(), result.faults.first()) {
        (Some(Failure { scheme, op, file, message, .. }), _)
        | (None, Some(Fault { scheme, op, file, message, .. })) => {
            Some(format!("{scheme} {op} fails in {file}: {message}"))
        }
        (None, None) => None,
    }
}
