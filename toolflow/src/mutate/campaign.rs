//! Takes mutants through their trials, on all cores of the host. Each outcome goes to the cache at
//! once, so a campaign that is stopped goes on where it was.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{env, thread};

use pqcha_devices::BuiltCore;
use pqcha_devices::cores::manifest::Manifest;
use pqcha_kat::Subject;
use pqcha_runtime::Cancel;
use pqcha_system::Advance;
use pqcha_system::cache::Digest;
use serde::{Deserialize, Serialize};

use super::mutant::Mutant;
use super::netlists::Netlists;
use super::proof::Prover;
use super::trial::{Baseline, Effort, Finding, Trial};
use super::{Listener, MutateError};
use crate::error::ToolError;
use crate::tools::version::VersionedProgram;

/// A note tells of the progress this many times in a run.
const NOTES: usize = 10;

/// What has become of one mutant.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Outcome {
    Caught,
    /// It is proved to change nothing.
    Equivalent,
    /// All answers are right, and some call takes other cycles.
    OtherCycles,
    /// It has changed its bit, and nothing else was seen to change.
    Unnoticed,
    /// Its bit would have been the same throughout the run.
    NeverExcited,
}

impl Outcome {
    pub fn has_survived(self) -> bool {
        !matches!(self, Self::Caught | Self::Equivalent)
    }
}

pub(super) struct Campaign<'a> {
    netlists: &'a Netlists,
    prover: Prover<'a>,
    subjects: &'a [Subject],
    /// A digest of what decides an outcome beside the netlist: the manifest, and pqcha's own checks.
    identity: Digest,
    cancel: &'a Cancel,
    listener: Listener<'a>,
}

impl<'a> Campaign<'a> {
    pub fn new(
        manifest: &Manifest,
        netlists: &'a Netlists,
        yosys: &'a VersionedProgram,
        subjects: &'a [Subject],
        cancel: &'a Cancel,
        listener: Listener<'a>,
    ) -> Result<Self, ToolError> {
        let program = env::current_exe().and_then(|path| Digest::of_file(&path));
        let program = program
            .map_err(|error| ToolError::Tool(format!("pqcha cannot read itself: {error}")))?;
        // The manifest of one of our cores is no file, but a part of the program.
        let identity = Digest::of_json(&(program, Digest::of_file(manifest.path()).ok()));
        let prover = Prover { yosys, folder: netlists.folder(), top: &netlists.top, cancel };
        Ok(Self { netlists, prover, subjects, identity, cancel, listener })
    }

    /// Finds the outcome of each of `mutants` under a run with `effort`.
    pub fn run(&self, effort: Effort, mutants: &[&Mutant]) -> Result<Vec<Outcome>, MutateError> {
        let entry = &self.netlists.entry;
        let names: Vec<_> = self.subjects.iter().map(|subject| subject.name()).collect();
        let file_of = |mutant: &Mutant| self.file_name("outcome", &(effort, &names, mutant.number));
        let mut outcomes: Vec<Option<Outcome>> =
            mutants.iter().map(|mutant| entry.read_json(&file_of(mutant))).collect();
        let open: Vec<usize> =
            (0..mutants.len()).filter(|&index| outcomes[index].is_none()).collect();
        let run_name = if effort == Effort::DEFAULT { "the default run" } else { "the longer run" };
        if open.len() < mutants.len() {
            let done = mutants.len() - open.len();
            (self.listener.on_note)(&format!(
                "{run_name}: {done} mutants are done from an earlier campaign"
            ));
        }
        if open.is_empty() {
            return Ok(outcomes.into_iter().flatten().collect());
        }

        let trials: Vec<_> = self
            .subjects
            .iter()
            .map(|&subject| Trial { subject, effort, cancel: self.cancel })
            .collect();
        self.listener.begin("building the netlist with the mutants");
        let core =
            BuiltCore::new(self.netlists.with_mutants.clone(), false).map_err(ToolError::from)?;
        let baselines = self.baselines(&trials, &core)?;

        let judge =
            Judge { core: &core, trials: &trials, baselines: &baselines, prover: &self.prover };
        (self.listener.on_progress)(advance_of(run_name, &outcomes));
        on_all_cores(
            &open,
            |&index| Ok(judge.outcome(mutants[index], effort)?),
            |&index, outcome| {
                entry.write_json(&file_of(mutants[index]), &outcome).map_err(ToolError::from)?;
                outcomes[index] = Some(outcome);
                self.report(run_name, &outcomes);
                Ok(())
            },
        )?;
        Ok(outcomes.into_iter().flatten().collect())
    }

    /// Runs the core without a mutant on each subject whose baseline the cache lacks.
    fn baselines(
        &self,
        trials: &[Trial<'_>],
        with_mutants: &BuiltCore,
    ) -> Result<Vec<Baseline>, MutateError> {
        let entry = &self.netlists.entry;
        let file_of =
            |trial: &Trial<'_>| self.file_name("baseline", &(trial.effort, trial.subject.name()));
        let mut baselines: Vec<Option<Baseline>> =
            trials.iter().map(|trial| entry.read_json(&file_of(trial))).collect();
        let open: Vec<usize> =
            (0..trials.len()).filter(|&index| baselines[index].is_none()).collect();
        if !open.is_empty() {
            self.listener.begin("building the netlist without the mutants");
            let watched =
                BuiltCore::new(self.netlists.watched.clone(), true).map_err(ToolError::from)?;
            self.listener.begin("testing the core without a mutant");
            on_all_cores(
                &open,
                |&index| trials[index].baseline(&watched, with_mutants),
                |&index, baseline| {
                    entry
                        .write_json(&file_of(&trials[index]), &baseline)
                        .map_err(ToolError::from)?;
                    baselines[index] = Some(baseline);
                    Ok(())
                },
            )?;
        }
        Ok(baselines.into_iter().flatten().collect())
    }

    fn file_name(&self, what: &str, key: &impl Serialize) -> String {
        format!("pqcha.{what}-{}.json", Digest::of_json(&(&self.identity, key)).abbreviated(24))
    }

    fn report(&self, run_name: &str, outcomes: &[Option<Outcome>]) {
        let advance = advance_of(run_name, outcomes);
        let done = outcomes.iter().flatten().count();
        if done.is_multiple_of(outcomes.len().div_ceil(NOTES)) {
            (self.listener.on_note)(&advance.text);
        }
        (self.listener.on_progress)(advance);
    }
}

fn advance_of(run_name: &str, outcomes: &[Option<Outcome>]) -> Advance {
    let total = outcomes.len();
    let done = outcomes.iter().flatten().count();
    let caught = outcomes.iter().filter(|&&outcome| outcome == Some(Outcome::Caught)).count();
    Advance::counted(
        format!("{run_name}: {done} of {total} mutants done, {caught} caught"),
        done,
        total,
    )
}

/// All that is needed to find the outcome of one mutant.
struct Judge<'a> {
    core: &'a BuiltCore,
    trials: &'a [Trial<'a>],
    /// The baseline of each of `trials`.
    baselines: &'a [Baseline],
    prover: &'a Prover<'a>,
}

impl Judge<'_> {
    /// Tries the cheapest ways first: a few records, then a proof, and then the whole runs.
    fn outcome(&self, mutant: &Mutant, effort: Effort) -> Result<Outcome, ToolError> {
        let number = mutant.number;
        let all = self.trials.iter().zip(self.baselines);
        let exciting: Vec<_> =
            all.filter(|(_, baseline)| baseline.excited.contains(&number)).collect();
        // A longer run gets only mutants that have passed these two steps already.
        if effort == Effort::DEFAULT {
            for (trial, baseline) in &exciting {
                if trial.catches_at_once(self.core, number, baseline)? {
                    return Ok(Outcome::Caught);
                }
            }
            if self.prover.proves_equivalent(mutant)? {
                return Ok(Outcome::Equivalent);
            }
        }
        let mut outcome =
            if exciting.is_empty() { Outcome::NeverExcited } else { Outcome::Unnoticed };
        for (trial, baseline) in exciting {
            match trial.examine(self.core, number, baseline)? {
                Finding::Caught => return Ok(Outcome::Caught),
                Finding::OtherCycles => outcome = Outcome::OtherCycles,
                Finding::Nothing => {}
            }
        }
        Ok(outcome)
    }
}

/// Does `work` for each of `items` on all cores of the host. `take` gets each result on the calling
/// thread. After the first error no further item is begun.
fn on_all_cores<Item: Sync, Done: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Result<Done, MutateError> + Sync,
    mut take: impl FnMut(&Item, Done) -> Result<(), MutateError>,
) -> Result<(), MutateError> {
    let next = AtomicUsize::new(0);
    let has_failed = AtomicBool::new(false);
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..rayon::current_num_threads() {
            let sender = sender.clone();
            let serve = || {
                let sender = sender;
                while !has_failed.load(Ordering::Relaxed)
                    && let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed))
                    && sender.send((item, work(item))).is_ok()
                {}
            };
            let spawned = thread::Builder::new().spawn_scoped(scope, serve);
            spawned.map_err(|error| ToolError::Tool(format!("no thread for a mutant: {error}")))?;
        }
        drop(sender);
        let result = results.into_iter().try_for_each(|(item, done)| take(item, done?));
        has_failed.store(result.is_err(), Ordering::Relaxed);
        result
    })
}
