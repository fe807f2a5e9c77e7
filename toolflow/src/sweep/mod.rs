//! Design-space sweeps: what `pqcha sweep` can do with a sweep file. Only this module knows both the
//! flows and the scheduling.

pub(crate) mod file;
pub(crate) mod outcome;
mod pause;
mod results;
pub(crate) mod schedule;
pub(crate) mod versions;
mod worker;

use std::collections::{HashMap, HashSet};
use std::env;
use std::path::Path;
use std::time::{Duration, Instant};

use pause::pause;
use pqcha_results::Document;
use pqcha_results::sweep::SweepResult;
use pqcha_runtime::Cancel;
use pqcha_system::{FileError, cannot_read, printable, write_whole};
pub use worker::work;

use crate::flows::open::{self, Open};
use crate::flows::tapasco::{self, Tapasco};
use crate::sweep::file::{FlowName, SweepFile};
use crate::sweep::outcome::Outcome;
pub use crate::sweep::schedule::slurm::WORKER;
use crate::sweep::schedule::slurm::{self, FILE_DELAY, Queue};
pub use crate::sweep::schedule::{Event, SweepError};
use crate::sweep::schedule::{Flow, Kind, Lock, Store, Task, end_leftovers, local, outdated};

/// How long a wait goes on while `squeue` fails, as it does when the controller restarts.
const LONGEST_SILENCE: Duration = Duration::from_secs(10 * 60);

/// How a sweep is run this time. Nothing here changes a result.
#[derive(Clone, Default)]
pub struct Options {
    /// How many tasks run at once on this machine, if not as in the file.
    pub jobs: Option<u32>,
    /// Run again what has failed or timed out.
    pub retry: bool,
    pub no_card: bool,
    /// Work in a folder that holds something else.
    pub force: bool,
    pub cancel: Cancel,
}

pub struct Sweep<'a> {
    file: SweepFile,
    store: Store,
    options: Options,
    tell: &'a dyn Fn(Event),
}

impl<'a> Sweep<'a> {
    pub fn open(path: &Path, options: Options, tell: &'a dyn Fn(Event)) -> Result<Self, FileError> {
        let file = SweepFile::read(path)?;
        Ok(Self { store: Store::at(&file.folder())?, file, options, tell })
    }

    fn flow(&self) -> &'static dyn Flow {
        match self.file.keys.flow {
            FlowName::Tapasco => &Tapasco,
            FlowName::Open => &Open,
        }
    }

    fn plan(&self) -> Result<Vec<Task>, SweepError> {
        let mut tasks = match self.file.keys.flow {
            FlowName::Tapasco => tapasco::plan(&self.file, self.store.folder())?,
            FlowName::Open => open::plan(&self.file)?,
        };
        // A trial that has run stays in the results.
        let has_run = |task: &Task| self.store.outcome(&task.name).is_ok_and(|it| it.is_some());
        tasks.retain(|task| task.kind != Kind::Trial || !self.options.no_card || has_run(task));
        Ok(tasks)
    }

    /// Those of `tasks` that this run would do.
    fn due<'t>(&self, tasks: &'t [Task], on_slurm: bool) -> Result<Vec<&'t Task>, FileError> {
        let left = self.store.left(tasks, self.options.retry)?;
        let mut names: HashSet<_> = left.iter().map(|task| task.name.as_str()).collect();
        names.extend(outdated(&self.store, self.flow(), tasks)?.keys());
        let leaves_out_trials = on_slurm || self.options.no_card;
        let is_due = |task: &&Task| {
            names.contains(task.name.as_str()) && !(task.kind == Kind::Trial && leaves_out_trials)
        };
        Ok(tasks.iter().filter(is_due).collect())
    }

    /// The tasks whose results come from other versions of the tools. The user is told why.
    fn note_outdated<'t>(&self, tasks: &'t [Task]) -> Result<Vec<&'t str>, FileError> {
        let reasons = outdated(&self.store, self.flow(), tasks)?;
        if let Some(reason) = reasons.values().next() {
            let count = reasons.len();
            self.note(printable(&format!(
                "note: {reason}, so {count} of the steps are out of date"
            )));
        }
        Ok(reasons.into_keys().collect())
    }

    /// The right to change the sweep's folder.
    fn lock(&self) -> Result<Lock, SweepError> {
        if !self.options.force {
            self.store.check_place()?;
        }
        self.store.lock()
    }

    fn missing(&self, due: &[&Task], on_slurm: bool) -> Result<(), SweepError> {
        let mut missing = self.flow().missing(due);
        missing.extend(slurm::missing().filter(|_| on_slurm && !due.is_empty()));
        if missing.is_empty() { Ok(()) } else { Err(SweepError::Missing(missing)) }
    }

    fn note(&self, text: impl Into<String>) {
        (self.tell)(Event::Note(text.into()));
    }

    /// The commands for what is left, as a shell would take them. Nothing is written.
    pub fn dry_run(&self, on_slurm: bool) -> Result<String, SweepError> {
        let tasks = self.plan()?;
        let due = self.due(&tasks, on_slurm)?;
        self.note_outdated(&tasks)?;
        let mut lines = vec![format!("# {} of {} steps are left", due.len(), tasks.len())];
        for task in &due {
            lines.push(format!("\n# {}", printable(&task.title)));
            lines.extend(self.flow().commands(task, &self.store)?);
        }
        if on_slurm && !due.is_empty() {
            lines.push("\n# Each step above is one job of these arrays".into());
            lines.extend(self.file.slurm_request().commands(&self.store, &due));
        }
        if let Err(missing) = self.missing(&due, on_slurm) {
            self.note(format!("note: as things are, {missing}"));
        }
        Ok(lines.join("\n") + "\n")
    }

    /// Runs what is left on this machine.
    pub fn run(&self) -> Result<SweepResult, SweepError> {
        let tasks = self.plan()?;
        if !self.store.is_begun() {
            self.missing(&self.due(&tasks, false)?, false)?;
        }
        let _lock = self.lock()?;
        if !Queue::read(&self.store, true)?.jobs.is_empty() {
            let advice = "--collect shows how far it is, and --cancel stops it";
            return Err(SweepError::Busy(format!("this sweep has jobs on Slurm\n  {advice}")));
        }
        let due = self.begin(&tasks, false)?;
        let jobs = self.options.jobs.or(self.file.keys.jobs.map(|it| it.0)).unwrap_or(1);
        let ran = local::run(
            &self.store,
            self.flow(),
            &due,
            jobs as usize,
            &self.options.cancel,
            self.tell,
        );
        let results = self.results(&tasks, &Queue::default(), true);
        ran.and(results)
    }

    /// With the lock: makes `tasks` the plan, if they can run, and gives those that have to.
    fn begin<'t>(&self, tasks: &'t [Task], on_slurm: bool) -> Result<Vec<&'t Task>, SweepError> {
        let due = self.due(tasks, on_slurm)?;
        self.missing(&due, on_slurm)?;
        end_leftovers(&self.store);
        Queue::forget_ending_jobs(&self.store)?;
        self.store.adopt(tasks)?;
        // Last steps first: if the run is killed here, no result is left whose needs are gone.
        let is_outdated: HashSet<_> = self.note_outdated(tasks)?.into_iter().collect();
        for task in tasks.iter().rev().filter(|task| is_outdated.contains(task.name.as_str())) {
            self.store.start_again(&task.name)?;
        }
        // Trials first: whether one is retried depends on its point's result.
        for task in tasks.iter().rev().filter(|_| self.options.retry) {
            let has_failed =
                self.store.outcome(&task.name)?.is_some_and(|it| it.status.is_mishap());
            let is_left_out = task.kind == Kind::Trial && has_failed && !due.contains(&task);
            if self.store.is_retried(task)? && !is_left_out {
                self.store.retry(&task.name)?;
            }
        }
        // A point that waited in vain for a step with an outdated failure is due now too.
        Ok(self.due(tasks, on_slurm)?)
    }

    /// Sends what is left to Slurm, but for what is in its queue already. The results are those of
    /// [`collect`](Self::collect).
    pub fn submit(&self, wait: bool) -> Result<SweepResult, SweepError> {
        let tasks = self.plan()?;
        if !self.store.is_begun() {
            self.missing(&self.due(&tasks, true)?, true)?;
        }
        let lock = self.lock()?;
        let jobs = Queue::read(&self.store, true)?.jobs;
        let outdated =
            jobs.keys().filter(|name| tasks.iter().all(|task| task.name != **name)).count();
        if outdated > 0 {
            self.note(format!("note: {outdated} jobs in the queue are for an earlier form of this sweep; --cancel ends all"));
        }
        let due = self.begin(&tasks, true)?;
        let program =
            env::current_exe().map_err(|error| cannot_read(Path::new("pqcha"), &error))?;
        self.file.slurm_request().submit(&self.store, &due, jobs, &program, &|array, size| {
            let cluster = array.cluster.as_ref().map(|name| format!(" to {}", printable(name)));
            let cluster = cluster.unwrap_or_default();
            self.note(format!("submitted array {}{cluster}, of size {size}", array.id));
        })?;
        drop(lock);
        self.watch(&tasks, wait)
    }

    /// The results so far. With `wait`, those when Slurm has no job of the sweep left.
    pub fn collect(&self, wait: bool) -> Result<SweepResult, SweepError> {
        let tasks = self.store.tasks()?;
        let names = |tasks: &[Task]| -> Vec<String> {
            tasks.iter().filter(|it| it.kind != Kind::Trial).map(|it| it.name.clone()).collect()
        };
        if self.plan().is_ok_and(|now| names(&now) != names(&tasks)) {
            self.note(
                "note: the sweep file or its sources have changed since these points were started",
            );
        }
        self.watch(&tasks, wait)
    }

    /// The queue and the results as they are now.
    fn look(&self, tasks: &[Task]) -> Result<(Queue, SweepResult), SweepError> {
        let lock = self.store.try_lock();
        let queue = Queue::read(&self.store, lock.is_some())?;
        let results = self.results(tasks, &queue, lock.is_some())?;
        Ok((queue, results))
    }

    fn watch(&self, tasks: &[Task], wait: bool) -> Result<SweepResult, SweepError> {
        let mut interval = Duration::from_millis(500);
        let mut silent_since: Option<Instant> = None;
        // Until when the result of each job that has ended may still come into sight.
        let mut deadlines = HashMap::new();
        loop {
            // Before the look, so that a result which appears after it gets another.
            let left = self.store.left(tasks, false)?;
            match self.look(tasks) {
                Ok((_, results)) if !wait => return Ok(results),
                Ok((queue, results)) => {
                    silent_since = None;
                    for task in queue.unexplained {
                        deadlines.entry(task).or_insert(Instant::now() + FILE_DELAY);
                    }
                    let is_awaited = |task: &&Task| {
                        deadlines.get(&task.name).is_some_and(|until| Instant::now() < *until)
                    };
                    let awaits_a_result = left.iter().any(is_awaited);
                    if !results.is_under_way && !queue.has_ending_jobs && !awaits_a_result {
                        return Ok(results);
                    }
                    (self.tell)(Event::Progress(results.tally()));
                }
                Err(SweepError::NoAnswer(said)) if wait => {
                    if silent_since.is_none() {
                        self.note(format!("note: {said}\n  the jobs go on, and so does the wait"));
                    }
                    if silent_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_SILENCE {
                        return Err(SweepError::NoAnswer(said));
                    }
                }
                Err(error) => return Err(error),
            }
            // A cluster's controller is shared, so a long wait asks it seldom.
            interval = interval.mul_f64(1.2).min(Duration::from_secs(60));
            pause(interval, &self.options.cancel)
                .inspect_err(|_| self.note("note: the jobs go on; --cancel ends them"))?;
        }
    }

    /// Ends the sweep's jobs on Slurm, and what a killed run has left running here.
    pub fn cancel(&self) -> Result<(), SweepError> {
        self.store.tasks()?;
        let _lock = self.lock()?;
        let mut queue = Queue::read(&self.store, true)?;
        let count = queue.jobs.len();
        slurm::cancel(&self.store, &queue)?;
        // Slurm gives a job 30 seconds to end, by default.
        let until = Instant::now() + Duration::from_secs(45);
        while !queue.jobs.is_empty() && Instant::now() < until {
            if pause(Duration::from_millis(500), &self.options.cancel).is_err() {
                break;
            }
            queue = Queue::read(&self.store, true)?;
        }
        end_leftovers(&self.store);
        self.note(format!(
            "jobs cancelled: {count}. What has finished is kept, and another run does the rest"
        ));
        Ok(())
    }

    /// With the lock, the results are also saved in the folder.
    fn results(
        &self,
        tasks: &[Task],
        queue: &Queue,
        has_lock: bool,
    ) -> Result<SweepResult, SweepError> {
        let jobs = &queue.jobs;
        let standing = |task: &Task| -> Result<Option<Outcome>, FileError> {
            let stored = self.store.standing(task, false)?;
            let is_open = stored.as_ref().is_some_and(|outcome| !outcome.status.is_final());
            let queued = jobs.get(&task.name).filter(|_| is_open).map(|job| job.outcome.clone());
            queued
                .or(stored)
                .map(|outcome| self.store.with_interim(&task.name, outcome))
                .transpose()
        };
        let is_under_way = !jobs.is_empty() || (!has_lock && self.store.is_locked());
        let results = results::gather(self.store.folder(), tasks, is_under_way, standing)?;
        if has_lock {
            write_whole(&self.store.path("results.json"), results.to_json().as_bytes())?;
            write_whole(&self.store.path("results.csv"), results.to_csv().as_bytes())?;
        }
        Ok(results)
    }
}
