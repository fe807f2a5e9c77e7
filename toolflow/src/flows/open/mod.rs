//! The `open` flow: Verilator and Yosys for each setting of a core, and the link model for each point.
//!
//! A setting gives a value to each of the core's parameters that the file lists. The tools run as
//! `pqcha kat`, `bench` and `synth`, in processes of their own that a timeout can end. This folder
//! may use `sweep` and `tools`, and no other flow.
//!
//! | Module | Job |
//! |---|---|
//! | `command` | Running one of pqcha's commands on a task's copy of the core |
//! | `simulate`, `synthesise` | The two tasks that all points of one setting share |
//! | `project` | The task of one point |
//! | `recipe` | Which of these three a task is |
//! | `axes`, `plan` | From the sweep file to its tasks |

mod axes;
mod command;
mod plan;
mod project;
mod recipe;
mod simulate;
mod synthesise;

use std::path::Path;

use pqcha_devices::cores::verilator::Tools;
use pqcha_system::FileError;

use self::recipe::Recipe;
use crate::sweep::error::{SweepError, on_one_line};
use crate::sweep::file::SweepFile;
use crate::sweep::flow::Flow;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::store::Store;
use crate::sweep::task::Task;
use crate::sweep::task_dir::TaskDir;
use crate::sweep::versions::SweepTool;
use crate::tools::table::YOSYS;

pub(super) struct OpenFlow;

impl Flow for OpenFlow {
    fn plan(&self, file: &SweepFile, _folder: &Path) -> Result<Vec<Task>, SweepError> {
        plan::plan(file)
    }

    fn can_read(&self, task: &Task) -> bool {
        task.recipe::<Recipe>().is_ok()
    }

    fn missing(&self, tasks: &[&Task]) -> Vec<String> {
        let needs = |tool| tasks.iter().any(|task| self.tools(task).contains(&tool));
        let mut missing = Vec::new();
        if needs(SweepTool::Verilator)
            && let Err(message) = Tools::find()
        {
            missing.push(on_one_line(message, ": "));
        }
        if needs(SweepTool::Yosys) && !YOSYS.is_installed() {
            missing.push(on_one_line(YOSYS.missing, ": "));
        }
        missing
    }

    fn tools(&self, task: &Task) -> &'static [SweepTool] {
        match task.recipe() {
            Ok(Recipe::Simulate(_)) => &[SweepTool::Pqcha, SweepTool::Verilator],
            Ok(Recipe::Synthesise(_)) => &[SweepTool::Pqcha, SweepTool::Yosys],
            Ok(Recipe::Project(_)) | Err(_) => &[SweepTool::Pqcha],
        }
    }

    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError> {
        let folder = store.path(&task.name);
        Ok(match task.recipe()? {
            Recipe::Simulate(simulate) => simulate.commands(&folder),
            Recipe::Synthesise(synthesise) => synthesise.commands(&folder),
            Recipe::Project(_) => vec!["# the link model, within pqcha".into()],
        })
    }

    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        match task.recipe()? {
            Recipe::Simulate(simulate) => simulate.run(task_dir),
            Recipe::Synthesise(synthesise) => synthesise.run(task_dir),
            Recipe::Project(project) => project.run(task_dir.store, &task_dir.needs),
        }
    }

    fn why_outdated(&self, task: &Task, stored: &Outcome, store: &Store) -> Option<String> {
        let Ok(Recipe::Project(project)) = task.recipe() else { return None };
        project.why_outdated(task, stored, store)
    }
}
