//! The task of one point: it builds the design at one clock, or at those that a search leads to.

use std::path::Path;

use pqcha_results::sweep::{Attempt, Instances, Status};
use serde::{Deserialize, Serialize};

use super::bitstream::Build;
use super::search::{self, Tried};
use super::workspace::Limits;
use crate::stored::{load, save};
use crate::sweep::file::Effort;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::store::JOURNAL_FILE;
use crate::sweep::task_dir::TaskDir;

/// The line that follows the first command of a search in a dry run.
const SEARCH_GOES_ON: &str =
    "# and again at other clocks, by the slack, until the highest that closes is known";

#[derive(Serialize, Deserialize)]
pub(super) struct Compose {
    pub platform: String,
    pub pes: Vec<Instances>,
    /// The clocks that may be tried, in ascending order. The point has the highest that closes timing.
    pub clocks: Vec<u32>,
    pub effort: Effort,
    pub keep_projects: bool,
    pub limits: Limits,
}

impl Compose {
    pub fn commands(&self, folder: &Path) -> Vec<String> {
        let first_mhz = search::next_clock(&self.clocks, &[]).unwrap_or_default();
        let mut lines = vec![self.build(first_mhz).command(folder)];
        if self.is_search() {
            lines.push(SEARCH_GOES_ON.into());
        }
        lines
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let journal_path = task_dir.path().join(JOURNAL_FILE);
        let round = task_dir.store.retries(task_dir.name);
        let mut journal: Journal = load(&journal_path)?.unwrap_or_default();
        // `--retry` gives the clocks that have timed out another try.
        journal
            .entries
            .retain(|entry| entry.outcome.status != Status::Timeout || entry.round == round);

        while let Some(mhz) = search::next_clock(&self.clocks, &journal.tried()) {
            task_dir.report_progress(&format!("{mhz} MHz"));
            let outcome = match self.build(mhz).run(task_dir) {
                Ok(outcome) => outcome,
                Err(Halt::Outcome(outcome)) => *outcome,
                Err(Halt::Interrupted) => return Err(Halt::Interrupted),
            };
            let has_failed = outcome.status == Status::Failed;
            journal.entries.push(Entry { mhz, round, outcome });
            // A failure such as a lost licence says nothing about a clock, so the search neither goes
            // on from it nor keeps it.
            if has_failed {
                break;
            }
            save(&journal_path, &journal)?;
            task_dir.record_interim(self.conclusion(&journal))?;
        }
        Ok(self.conclusion(&journal))
    }

    fn is_search(&self) -> bool {
        self.clocks.len() > 1
    }

    fn build(&self, mhz: u32) -> Build<'_> {
        Build {
            platform: &self.platform,
            pes: &self.pes,
            mhz,
            effort: self.effort,
            keep_project: self.keep_projects,
            is_part_of_search: self.is_search(),
            limits: self.limits,
        }
    }

    /// Makes the point's outcome from all its builds so far.
    fn conclusion(&self, journal: &Journal) -> Outcome {
        let Some(decisive) = journal.decisive() else {
            return Outcome::because(Status::Failed, "there is no clock to try");
        };
        let mut outcome = decisive.outcome.clone();
        outcome.attempts = journal.entries.iter().map(Entry::attempt).collect();
        if let Some(best) = journal.best() {
            outcome.implementation = best.outcome.implementation.clone();
        }
        if self.is_search() {
            outcome.cause = journal.cause_of_search(decisive);
        }
        outcome
    }
}

/// The clocks that have been built, so that a search goes on where it was stopped.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    entries: Vec<Entry>,
}

/// One build of a point.
#[derive(Serialize, Deserialize)]
struct Entry {
    mhz: u32,
    /// How often the task had been retried when this build ran.
    round: usize,
    outcome: Outcome,
}

impl Entry {
    fn attempt(&self) -> Attempt {
        let wns_ns = self.outcome.implementation.as_ref().map(|built| built.wns_ns);
        Attempt { mhz: self.mhz, status: self.outcome.status, wns_ns }
    }

    fn tried(&self) -> Tried {
        let Attempt { mhz, status, wns_ns } = self.attempt();
        Tried { mhz, closed: status == Status::Ok, slack: wns_ns.map(|slack| slack.value) }
    }
}

impl Journal {
    fn tried(&self) -> Vec<Tried> {
        self.entries.iter().map(Entry::tried).collect()
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.outcome.status == status)
    }

    /// Finds the build with the highest clock that closes timing.
    fn best(&self) -> Option<&Entry> {
        self.with_status(Status::Ok).max_by_key(|entry| entry.mhz)
    }

    /// Finds the build that gives the point its status: a failure, or else the best, or else the one
    /// with the lowest clock.
    fn decisive(&self) -> Option<&Entry> {
        let failure = self.with_status(Status::Failed).next();
        let lowest = self.entries.iter().min_by_key(|entry| entry.mhz);
        failure.or(self.best()).or(lowest)
    }

    /// Says why a search has the status of its `decisive` build, or gives a caveat if that is `ok`.
    fn cause_of_search(&self, decisive: &Entry) -> Option<String> {
        let mhz = decisive.mhz;
        let cause = decisive.outcome.cause.as_deref().unwrap_or_default();
        Some(match (decisive.outcome.status, self.best()) {
            (Status::Ok, _) => {
                let timed_out = self.with_status(Status::Timeout).map(|entry| entry.mhz);
                let next_higher = timed_out.filter(|&other| other > mhz).min()?;
                format!("{next_higher} MHz timed out, and might close too")
            }
            (Status::Failed, Some(best)) => {
                format!("{} MHz closes, but at {mhz} MHz: {cause}", best.mhz)
            }
            (Status::Failed, None) => format!("at {mhz} MHz: {cause}"),
            _ => format!("no clock closes; at {mhz} MHz: {cause}"),
        })
    }
}
