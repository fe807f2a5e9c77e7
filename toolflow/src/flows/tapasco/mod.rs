//! The `tapasco` flow: `tapasco hls` for each kernel, `tapasco import` for each RTL core,
//! `tapasco compose` for each point, and a test on the card.
//!
//! This folder may use `sweep`, `hls`, `ip`, `reports` and `tools`, and no other flow.
//!
//! | Module | Job |
//! |---|---|
//! | `platform`, `requirements` | TaPaSCo's platforms, and what must be installed for each kind of task |
//! | `workspace` | The workspace in which one call of `tapasco` runs |
//! | `failure` | Finding the line of a log that says why a call has failed |
//! | `hls`, `import` | The tasks that make a core of a kernel, or of RTL |
//! | `bitstream` | Building one design at one clock |
//! | `search`, `compose` | The task of a point, which may try several clocks |
//! | `card` | The task that tests a point on the card |
//! | `recipe` | Which of these a task is |
//! | `plan` | From the sweep file to its tasks |

mod bitstream;
mod card;
mod compose;
mod failure;
mod hls;
mod import;
mod plan;
mod platform;
mod recipe;
mod requirements;
mod search;
mod workspace;

use std::path::Path;

use pqcha_system::FileError;

use self::recipe::Recipe;
use self::requirements::Work;
use crate::sweep::error::SweepError;
use crate::sweep::file::SweepFile;
use crate::sweep::flow::{Axis, Flow, StepKind};
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::store::Store;
use crate::sweep::task::{Task, TaskKind};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::versions::SweepTool;

pub(super) struct TapascoFlow;

impl Flow for TapascoFlow {
    fn plan(&self, file: &SweepFile, folder: &Path) -> Result<Vec<Task>, SweepError> {
        plan::plan(file, folder)
    }

    fn axes(&self, _file: &SweepFile, tasks: &[Task]) -> Result<Vec<Axis>, FileError> {
        let designs = tasks.iter().filter_map(|task| match &task.kind {
            TaskKind::Point(design) => Some(design),
            _ => None,
        });
        Ok(vec![
            Axis::new("platforms", designs.clone().map(|design| &design.platform)),
            Axis::new("designs", designs.clone().map(|design| &design.design)),
            Axis::new("clocks, MHz", designs.map(|design| &design.clock)),
        ])
    }

    fn step_kind(&self, task: &Task) -> StepKind {
        StepKind::with_tool(match task.recipe() {
            Ok(Recipe::Hls(_)) => "HLS",
            Ok(Recipe::Import(_)) => "import",
            Ok(Recipe::Compose(_)) | Err(_) => "bitstream",
            Ok(Recipe::Card(_)) => "card test",
        })
    }

    fn has_vendor_commands(&self) -> bool {
        true
    }

    fn can_read(&self, task: &Task) -> bool {
        task.recipe::<Recipe>().is_ok()
    }

    fn missing(&self, tasks: &[&Task]) -> Vec<String> {
        let mut work = Work::default();
        for recipe in tasks.iter().filter_map(|task| task.recipe().ok()) {
            match recipe {
                Recipe::Hls(_) => work.runs_hls = true,
                Recipe::Import(_) => work.imports = true,
                Recipe::Compose(compose) => {
                    work.composes = true;
                    work.platforms.push(compose.platform);
                }
                Recipe::Card(_) => work.uses_card = true,
            }
        }
        work.missing()
    }

    fn tools(&self, task: &Task) -> &'static [SweepTool] {
        match task.recipe() {
            Ok(Recipe::Hls(_)) => &[SweepTool::Tapasco, SweepTool::Hls],
            Ok(Recipe::Import(_)) => &[SweepTool::Tapasco],
            Ok(Recipe::Compose(_)) => &[SweepTool::Tapasco, SweepTool::Vivado],
            Ok(Recipe::Card(_)) | Err(_) => &[SweepTool::Pqcha],
        }
    }

    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError> {
        let folder = store.path(&task.name);
        Ok(match task.recipe()? {
            Recipe::Hls(hls) => hls.commands(&folder),
            Recipe::Import(import) => import.commands(&folder),
            Recipe::Compose(compose) => compose.commands(&folder),
            Recipe::Card(card) => card.commands(&folder),
        })
    }

    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        match task.recipe()? {
            Recipe::Hls(hls) => hls.run(task_dir),
            Recipe::Import(import) => import.run(task_dir),
            Recipe::Compose(compose) => compose.run(task_dir),
            Recipe::Card(card) => card.run(task_dir),
        }
    }
}
