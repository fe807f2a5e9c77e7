//! Follows a sweep that has been started: shows its results, waits for its jobs, or cancels them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Gathered, Sweep};
use crate::event::Event;
use crate::sweep::error::SweepError;
use crate::sweep::pause::pause;
use crate::sweep::perform::end_leftovers;
use crate::sweep::slurm::{FILE_DELAY, Queue};
use crate::sweep::task::Task;

/// The pause between two looks at the queue. A cluster's controller is shared, so in a long wait the
/// pause grows from the shortest to the longest.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const PAUSE_GROWTH: f64 = 1.2;

/// How long a wait goes on while `squeue` fails, as it does when the controller restarts.
const LONGEST_SILENCE: Duration = Duration::from_secs(10 * 60);

/// How long cancelled jobs are waited for. Slurm gives a job 30 seconds to end, by default.
const CANCEL_PATIENCE: Duration = Duration::from_secs(45);

impl Sweep<'_> {
    /// Returns the results so far. With `wait`, it first waits until Slurm has no job of the sweep left.
    pub fn collect(&self, wait: bool) -> Result<Gathered, SweepError> {
        let tasks = self.store.tasks()?;
        if let Ok(planned) = self.plan()
            && names_without_trials(&planned) != names_without_trials(&tasks)
        {
            self.note(
                "note: the sweep file or its sources have changed since these points were started",
            );
        }
        self.watch(&tasks, wait)
    }

    /// Ends the sweep's jobs on Slurm, and what a killed run has left running on this machine.
    pub fn cancel(&self) -> Result<(), SweepError> {
        // This fails for a sweep that has not been started.
        self.store.tasks()?;
        let lock = self.lock()?;
        let mut queue = Queue::read(&self.store, Some(&lock))?;
        let count = queue.jobs.len();
        queue.cancel(&self.store)?;

        let until = Instant::now() + CANCEL_PATIENCE;
        while !queue.jobs.is_empty() && Instant::now() < until {
            if pause(SHORTEST_PAUSE, &self.options.cancel).is_err() {
                break;
            }
            queue = Queue::read(&self.store, Some(&lock))?;
        }
        end_leftovers(&self.store);
        self.note(format!(
            "jobs cancelled: {count}. What has finished is kept, and another run does the rest"
        ));
        Ok(())
    }

    /// Returns the results of `tasks`: at once, or with `wait` when nothing is under way any more.
    pub(super) fn watch(&self, tasks: &[Task], wait: bool) -> Result<Gathered, SweepError> {
        if wait {
            return self.wait_for_the_end(tasks);
        }
        let (_, results) = self.look(tasks)?;
        Ok(results)
    }

    fn wait_for_the_end(&self, tasks: &[Task]) -> Result<Gathered, SweepError> {
        let mut pause_length = SHORTEST_PAUSE;
        let mut silent_since = None;
        let mut late_results = LateResults::default();
        let mut most_left = 0;
        loop {
            // This comes before the look, so that a result which appears after it gets another look.
            let unfinished = self.store.progress().unfinished(tasks)?;
            match self.look(tasks) {
                Ok((queue, gathered)) => {
                    silent_since = None;
                    late_results.expect(queue.unexplained);
                    let may_change = gathered.results.is_under_way
                        || queue.has_ending_jobs
                        || unfinished.iter().any(|task| late_results.may_yet_come(task));
                    if !may_change {
                        return Ok(gathered);
                    }
                    let left = unfinished.iter().filter(|task| self.is_long_job(task)).count();
                    most_left = most_left.max(left);
                    if most_left > 0 {
                        (self.tell)(Event::Count { done: most_left - left, total: most_left });
                    }
                    (self.tell)(Event::Progress(gathered.results.tally()));
                }
                Err(SweepError::NoAnswer(message)) => {
                    let since = silent_since.get_or_insert_with(|| {
                        self.note(format!(
                            "note: {message}\n  the jobs go on, and so does the wait"
                        ));
                        Instant::now()
                    });
                    if since.elapsed() > LONGEST_SILENCE {
                        return Err(SweepError::NoAnswer(message));
                    }
                }
                Err(error) => return Err(error),
            }

            pause_length = pause_length.mul_f64(PAUSE_GROWTH).min(LONGEST_PAUSE);
            if let Err(interrupted) = pause(pause_length, &self.options.cancel) {
                self.note("note: the jobs go on; --cancel ends them");
                return Err(interrupted);
            }
        }
    }

    /// Tells whether `task` is one that Slurm runs, and that takes time.
    fn is_long_job(&self, task: &Task) -> bool {
        !task.is_trial() && self.flow.step_kind(task).runs_tool
    }

    /// Reads the queue and the results as they are now.
    fn look(&self, tasks: &[Task]) -> Result<(Queue, Gathered), SweepError> {
        let lock = self.store.try_lock();
        let queue = Queue::read(&self.store, lock.as_ref())?;
        let results = self.results(tasks, &queue, lock.as_ref())?;
        Ok((queue, results))
    }
}

/// The tasks whose jobs have ended on other nodes, and whose results may still come into sight.
#[derive(Default)]
struct LateResults {
    /// Until when each is waited for, by the task's name.
    deadlines: HashMap<String, Instant>,
}

impl LateResults {
    fn expect(&mut self, task_names: Vec<String>) {
        for name in task_names {
            self.deadlines.entry(name).or_insert(Instant::now() + FILE_DELAY);
        }
    }

    fn may_yet_come(&self, task: &Task) -> bool {
        self.deadlines.get(&task.name).is_some_and(|&deadline| Instant::now() < deadline)
    }
}

fn names_without_trials(tasks: &[Task]) -> Vec<&str> {
    tasks.iter().filter(|task| !task.is_trial()).map(|task| task.name.as_str()).collect()
}
