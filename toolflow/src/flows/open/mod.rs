//! The `open` flow: Verilator and Yosys for each setting of a core, and the link model for each point.
//!
//! The tools run as `pqcha kat`, `bench` and `synth`, in processes of their own that a timeout can end.

mod plan;
mod project;
mod tools;

pub(crate) use plan::plan;
use pqcha_system::FileError;
use serde::{Deserialize, Serialize};

use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Flow, Halt, Store, Task, TaskDir};
use crate::sweep::versions::SweepTool;

/// A task's recipe.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step {
    Simulate(tools::Simulate),
    Size(tools::Size),
    Project(project::Project),
}

pub(crate) struct Open;

impl Open {
    pub fn has(task: &Task) -> bool {
        task.read::<Step>().is_ok()
    }
}

impl Flow for Open {
    fn missing(&self, tasks: &[&Task]) -> Vec<String> {
        let steps: Vec<Step> = tasks.iter().filter_map(|task| task.read().ok()).collect();
        let verilator = steps
            .iter()
            .any(|it| matches!(it, Step::Simulate(_)))
            .then(pqcha_devices::cores::verilator::Tools::find);
        let lacks_yosys =
            steps.iter().any(|it| matches!(it, Step::Size(_))) && which::which("yosys").is_err();
        let missing = [verilator.and_then(Result::err), lacks_yosys.then(crate::synth::missing)];
        missing.into_iter().flatten().map(|it| it.replace("\n  ", ": ")).collect()
    }

    fn tools(&self, task: &Task) -> &'static [SweepTool] {
        match task.read() {
            Ok(Step::Simulate(_)) => &[SweepTool::Pqcha, SweepTool::Verilator],
            Ok(Step::Size(_)) => &[SweepTool::Pqcha, SweepTool::Yosys],
            Ok(Step::Project(_)) | Err(_) => &[SweepTool::Pqcha],
        }
    }

    fn commands(&self, task: &Task, store: &Store) -> Result<Vec<String>, FileError> {
        let folder = store.path(&task.name);
        Ok(match task.read()? {
            Step::Simulate(it) => it.calls(&folder).map(|call| call.to_string()).into(),
            Step::Size(it) => vec![it.call(&folder).to_string()],
            Step::Project(_) => vec!["# the link model, within pqcha".into()],
        })
    }

    fn run(&self, task: &Task, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        match task.read()? {
            Step::Simulate(it) => it.run(task_dir),
            Step::Size(it) => it.run(task_dir),
            Step::Project(it) => it.run(task_dir.store, &task_dir.needs),
        }
    }

    fn objection(&self, task: &Task, stored: &Outcome, store: &Store) -> Option<String> {
        let Ok(Step::Project(project)) = task.read() else { return None };
        let promised = stored.projection.as_ref().filter(|point| point.host_cores.is_none())?;
        let needs: Option<Vec<_>> =
            task.needs.iter().map(|need| store.outcome(need).ok()?).collect();
        let possible = project.run(store, &needs?).ok()?.projection?;
        // A number that has been through JSON may differ in its last digit.
        (possible.ops_per_s.value < 0.999 * promised.ops_per_s.value)
            .then(|| "some points promise more than the path to memory carries".into())
    }
}
