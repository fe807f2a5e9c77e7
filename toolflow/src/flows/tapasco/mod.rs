//! The `tapasco` flow: `tapasco hls` for each kernel, `tapasco import` for each RTL core,
//! `tapasco compose` for each point, and a card.
//!
//! Every call of TaPaSCo gets a new workspace. It would skip HLS wherever it finds an old core, and it
//! watches every folder of a workspace, so two calls cannot share one.

mod call;
mod card;
mod compose;
mod cores;
mod hls;
mod import;
mod install;
mod plan;
mod search;

use plan::Step;
pub(crate) use plan::plan;
use pqcha_results::Board;
use pqcha_system::FileError;

use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Flow, Halt, Store, Task, TaskDir};
use crate::sweep::versions::SweepTool;

pub(crate) struct Tapasco;

impl Flow for Tapasco {
    fn missing(&self, tasks: &[&Task]) -> Vec<String> {
        let steps: Vec<Step> = tasks.iter().filter_map(|task| task.read().ok()).collect();
        let has = |kind: fn(&Step) -> bool| steps.iter().any(kind);
        install::missing(install::Needs {
            hls: has(|step| matches!(step, Step::Hls(_))),
            import: has(|step| matches!(step, Step::Import(_))),
            compose: has(|step| matches!(step, Step::Compose(_))),
            u280: has(
                |step| matches!(step, Step::Compose(design) if design.platform == Board::AU280.platform),
            ),
            card: has(|step| matches!(step, Step::Card(_))),
        })
    }

    fn tools(&self, task: &Task) -> &'static [SweepTool] {
        match task.read() {
            Ok(Step::Hls(_)) => &[SweepTool::Tapasco, SweepTool::Hls],
            Ok(Step::Import(_)) => &[SweepTool::Tapasco],
            Ok(Step::Compose(_)) => &[SweepTool::Tapasco, SweepTool::Vivado],
            Ok(Step::Card(_)) | Err(_) => &[SweepTool::Pqcha],
        }
    }

    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError> {
        let folder = store.path(&task.name);
        Ok(match task.read()? {
            Step::Hls(hls) => hls.commands(&folder),
            Step::Import(import) => import.commands(&folder),
            Step::Compose(compose) => compose.commands(&folder),
            Step::Card(card) => card.commands(&folder),
        })
    }

    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        match task.read()? {
            Step::Hls(hls) => hls.run(task_dir),
            Step::Import(import) => import.run(task_dir),
            Step::Compose(compose) => compose.run(task_dir),
            Step::Card(card) => card.run(task_dir),
        }
    }
}
