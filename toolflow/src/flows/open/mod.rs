//! The `open` flow: Verilator and Yosys for each setting of a core, and the link model for each point.
//!
//! A setting gives a value to each of the core's parameters that the file lists. The tools run as
//! `pqcha kat`, `bench` and `synth`, in processes of their own that a timeout can end. This folder
//! may use `sweep` and `tools`, and no other flow.
//!
//! | Module | Job |
//! |---|---|
//! | `command` | Running one of pqcha's commands on a task's copy of the core |
//! | `timing`, `simulate`, `synthesise` | The tasks that all points of one setting share |
//! | `figures` | What those have found |
//! | `project` | The task of one point |
//! | `recipe` | Which of these a task is |
//! | `workload`, `axes`, `plan` | From the sweep file to its tasks |

mod axes;
mod command;
mod figures;
mod plan;
mod project;
mod recipe;
mod simulate;
mod synthesise;
mod timing;
mod workload;

use std::path::Path;

use pqcha_devices::cores::verilator::Tools;
use pqcha_results::sweep::{Design, Status};
use pqcha_system::FileError;

use self::axes::{Axes, budget_to_fill};
use self::project::outcomes_of_needs;
use self::recipe::Recipe;
use self::synthesise::Synthesise;
use crate::sweep::error::{SweepError, on_one_line};
use crate::sweep::file::SweepFile;
use crate::sweep::flow::{Axis, Flow, StepKind};
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::store::Store;
use crate::sweep::task::{Task, TaskKind};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::versions::SweepTool;
use crate::tools::table::{NEXTPNR, YOSYS};

pub(super) struct OpenFlow;

impl Flow for OpenFlow {
    fn plan(&self, file: &SweepFile, folder: &Path) -> Result<Vec<Task>, SweepError> {
        plan::plan(file, folder)
    }

    fn axes(&self, file: &SweepFile, _tasks: &[Task]) -> Result<Vec<Axis>, FileError> {
        let core = plan::core_of(file)?;
        Ok(Axes::read(file, &core)?.describe(file, &core))
    }

    fn step_kind(&self, task: &Task) -> StepKind {
        match task.recipe() {
            Ok(Recipe::Simulate(_)) => StepKind::with_tool("simulation"),
            Ok(Recipe::Time(_)) => StepKind::with_tool("cycle count"),
            Ok(Recipe::Synthesise(Synthesise { route: Some(_), .. })) => {
                StepKind::with_tool("route")
            }
            Ok(Recipe::Synthesise(_)) => StepKind::with_tool("synthesis"),
            Ok(Recipe::Project(_)) | Err(_) => StepKind { name: "projection", runs_tool: false },
        }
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
        for (needed, tool) in [(SweepTool::Yosys, YOSYS), (SweepTool::Nextpnr, NEXTPNR)] {
            if needs(needed) && !tool.is_installed() {
                missing.push(on_one_line(tool.missing, ": "));
            }
        }
        missing
    }

    fn tools(&self, task: &Task) -> &'static [SweepTool] {
        match task.recipe() {
            Ok(Recipe::Simulate(_) | Recipe::Time(_)) => &[SweepTool::Pqcha, SweepTool::Verilator],
            Ok(Recipe::Synthesise(Synthesise { route: Some(_), .. })) => {
                &[SweepTool::Pqcha, SweepTool::Yosys, SweepTool::Nextpnr]
            }
            Ok(Recipe::Synthesise(_)) => &[SweepTool::Pqcha, SweepTool::Yosys],
            Ok(Recipe::Project(_)) | Err(_) => &[SweepTool::Pqcha],
        }
    }

    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError> {
        let folder = store.path(&task.name);
        Ok(match task.recipe()? {
            Recipe::Simulate(simulate) => simulate.commands(store, &task.name)?,
            Recipe::Time(timing) => vec![timing.command(&folder)],
            Recipe::Synthesise(synthesise) => synthesise.commands(&folder),
            Recipe::Project(_) => vec!["# the link model, within pqcha".into()],
        })
    }

    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        match task.recipe()? {
            Recipe::Simulate(simulate) => simulate.run(task_dir),
            Recipe::Time(timing) => timing.run(task_dir),
            Recipe::Synthesise(synthesise) => synthesise.run(task_dir),
            Recipe::Project(project) => project.run(task_dir.store, &task_dir.needs),
        }
    }

    fn why_outdated(&self, task: &Task, stored: &Outcome, store: &Store) -> Option<String> {
        let Ok(Recipe::Project(project)) = task.recipe() else { return None };
        project.why_outdated(task, stored, store)
    }

    fn was_disturbed(&self, task: &Task, store: &Store) -> bool {
        let timing = match task.recipe() {
            Ok(Recipe::Simulate(simulate)) => simulate.timing,
            Ok(Recipe::Time(timing)) => timing,
            Ok(Recipe::Synthesise(_) | Recipe::Project(_)) | Err(_) => return false,
        };
        timing.was_disturbed(&store.path(&task.name))
    }

    /// The point with one instance has a sibling with the best number that the budget allows.
    fn derived_point(
        &self,
        file: &SweepFile,
        task: &Task,
        outcome: &Outcome,
        store: &Store,
    ) -> Option<(Design, Outcome)> {
        let budget = budget_to_fill(file)?;
        let TaskKind::Point(design) = &task.kind else { return None };
        let Ok(Recipe::Project(mut project)) = task.recipe() else { return None };
        if project.count != 1 || outcome.status != Status::Ok {
            return None;
        }
        let pe = design.pes.first()?;
        match project.fill(&budget, store, &outcomes_of_needs(task, store)?) {
            Ok(filled) => (project.count > 1).then(|| (project.design(&pe.name, pe.id), filled)),
            Err(Halt::Outcome(failure)) => Some((design.clone(), *failure)),
            Err(Halt::Interrupted) => None,
        }
    }
}
