//! Gathers the outcomes of a sweep's tasks into its result.

use std::collections::HashMap;

use pqcha_results::sweep::{CardTest, Design, Point, Standing, SweepResult};
use pqcha_results::{Document, Provenance, SWEEP_RESULTS};
use pqcha_system::{FileError, write_whole};

use super::Sweep;
use crate::sweep::outcome::Outcome;
use crate::sweep::slurm::Queue;
use crate::sweep::store::Lock;
use crate::sweep::task::{Task, TaskKind};

/// The results of a sweep so far, with what they are of.
pub struct Gathered {
    /// The answer and the points.
    pub results: SweepResult,
    /// The command, and the tools and the cores that the steps have recorded.
    pub provenance: Provenance,
}

impl Sweep<'_> {
    /// Returns the results of `tasks` as they are now. With the sweep's `lock`, it also saves them in
    /// the folder.
    pub(super) fn results(
        &self,
        tasks: &[Task],
        queue: &Queue,
        lock: Option<&Lock>,
    ) -> Result<Gathered, FileError> {
        // This is asked first, so that a run which ends meanwhile is not shown as over and unfinished.
        let is_run_elsewhere = lock.is_none() && self.store.is_locked();
        let mut outcomes = Outcomes::default();
        for task in tasks {
            if let Some(outcome) = self.current_outcome(task, queue)? {
                outcomes.insert(task, outcome);
            }
        }
        let results = SweepResult {
            pqcha: env!("CARGO_PKG_VERSION").into(),
            folder: self.store.folder().display().to_string(),
            budget: self.file.budget(),
            points: self.points(tasks, &outcomes),
            is_under_way: is_run_elsewhere || !queue.jobs.is_empty(),
        };
        let all_outcomes = outcomes.of_tasks.values().chain(outcomes.of_trials.values());
        let provenance = self.provenance(tasks, all_outcomes);
        if lock.is_some() {
            let json = results.to_json(&provenance);
            write_whole(&self.store.path(SWEEP_RESULTS), json.as_bytes())?;
            write_whole(&self.store.path("results.csv"), results.to_csv().as_bytes())?;
        }
        Ok(Gathered { results, provenance })
    }

    /// Lists the points of `tasks`, each followed by the one that the flow derives from it.
    fn points(&self, tasks: &[Task], outcomes: &Outcomes<'_>) -> Vec<Point> {
        let mut points = Vec::new();
        for task in tasks {
            let TaskKind::Point(design) = &task.kind else { continue };
            let Some(outcome) = outcomes.of_tasks.get(&task.name) else { continue };
            points.push(outcomes.point(task, design.clone(), outcome));
            let derived = self.flow.derived_point(&self.file, task, outcome, &self.store);
            points.extend(derived.map(|(design, outcome)| outcomes.point(task, design, &outcome)));
        }
        points
    }

    /// Tells where `task` stands, by the folder and by the queue. Returns `None` for a trial that will
    /// never run.
    fn current_outcome(&self, task: &Task, queue: &Queue) -> Result<Option<Outcome>, FileError> {
        let Some(mut outcome) = self.store.progress().standing(task)? else { return Ok(None) };
        if !outcome.status.is_final()
            && let Some(job) = queue.jobs.get(&task.name)
        {
            outcome = job.outcome.clone();
        }
        self.store.with_interim(&task.name, outcome).map(Some)
    }
}

/// The outcomes of a sweep's tasks.
#[derive(Default)]
struct Outcomes<'t> {
    /// Those of the shared tasks and the points, by their names.
    of_tasks: HashMap<&'t String, Outcome>,
    /// Those of the trials, by the names of their points.
    of_trials: HashMap<&'t String, Outcome>,
}

impl<'t> Outcomes<'t> {
    fn insert(&mut self, task: &'t Task, outcome: Outcome) {
        match task.needs.first() {
            Some(point) if task.is_trial() => self.of_trials.insert(point, outcome),
            _ => self.of_tasks.insert(&task.name, outcome),
        };
    }

    /// Makes a row of the table, for a `design` whose work is in the folder of `task`.
    fn point(&self, task: &Task, design: Design, outcome: &Outcome) -> Point {
        let needs = task.needs.iter().filter_map(|need| self.of_tasks.get(need));
        Point {
            design,
            standing: standing(outcome),
            folder: task.name.clone(),
            built: outcome.implementation.clone(),
            attempts: outcome.attempts.clone(),
            hls: needs.filter_map(|need| need.synthesis.clone()).collect(),
            card: self.of_trials.get(&task.name).map(card_test),
            projection: outcome.projection.clone(),
        }
    }
}

fn standing(outcome: &Outcome) -> Standing {
    Standing { status: outcome.status, cause: outcome.cause.clone(), see: outcome.see.clone() }
}

fn card_test(outcome: &Outcome) -> CardTest {
    CardTest { standing: standing(outcome), trial: outcome.trial.clone() }
}
