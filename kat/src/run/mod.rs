//! One whole run: every source in turn, and then the checks and random cases for what they held.
//!
//! | File | Its job |
//! |---|---|
//! | `selection` | Finds the functions that are both asked for and offered |
//! | `vectors`, `generated` | Run the vector files; run the checks and the random cases |
//! | `runner`, `window`, `tasks` | Run any stream of records: a chunk at a time, in batches, on all cores |
//! | `caller`, `one_start` | Make calls on the target: one by one, or many in one start |
//! | `timing` | Makes the calls of a check of timing, and compares them |
//! | `judge`, `examiner` | Hold an answer against the expected one; look into a failure |
//! | `manifest_blame` | Finds out whether a failure comes from the core's manifest |
//! | `untested` | Finds what was asked for and never ran |
//! | `gauge`, `rerun` | Work out how far the run has come; write the commands that run a failure again |

mod caller;
mod examiner;
mod gauge;
mod generated;
mod judge;
mod manifest_blame;
mod one_start;
mod rerun;
mod runner;
mod selection;
mod tasks;
mod timing;
mod untested;
mod vectors;
mod window;

use std::path::PathBuf;

use pqcha_devices::Target;
use pqcha_runtime::Executor;
use pqcha_system::{Advance, FileError, Output, Protection};

use crate::output::{junit, junit_file};
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{FunctionId, Kind, Subject};
use crate::source::{Source, Sources};
use crate::summary::{Summary, Verdict};
use gauge::{Gauge, StreamGauge, Watcher};
use runner::{Checked, Runner, Stream};

/// A note names this many of the files that are no vector files, and counts the rest.
const IGNORED_FILES_NAMED: usize = 8;

/// Runs `plan` on `target`, which should be open with guard bytes. `progress` hears the name of the
/// current source and its records so far.
pub fn run(target: &Target, plan: &Plan, progress: &mut dyn FnMut(&str, u64)) -> Summary {
    run_with_listeners(target, plan, progress, &|_| ())
}

/// Does what [`run`] does, and tells `watcher` how much of the whole run is done. Every thread of the run
/// calls it, as each record ends.
pub fn run_watched(target: &Target, plan: &Plan, watcher: &(dyn Fn(Advance) + Sync)) -> Summary {
    run_with_listeners(target, plan, &mut |_, _| (), watcher)
}

fn run_with_listeners(
    target: &Target,
    plan: &Plan,
    progress: &mut dyn FnMut(&str, u64),
    watcher: Watcher<'_>,
) -> Summary {
    let mut summary = Summary {
        device: target.name(),
        label: target.label(),
        is_emulated: target.is_stand_in(),
        conditions: target.conditions(),
        calling: target.executor().map(Executor::calling),
        single: plan.record.map(|(kind, _)| kind),
        strict: plan.strict,
        ..Summary::default()
    };
    let functions = selection::functions_to_run(target, plan, &mut summary);
    let Sources { sources, inputs, errors, ignored } =
        Sources::gather(plan, &selection::built_in_subjects(target, &functions));
    summary.errors = errors;
    summary.notes.extend(note_on_ignored(&ignored));

    let mut run = Run {
        target,
        plan,
        functions,
        runner: Runner::new(target, plan),
        protection: plan.protection.clone().with_inputs(inputs),
        has_met_request: false,
        summary,
        progress,
        gauge: Gauge::new(watcher),
    };
    let mut report = None;
    if let Err(error) = run.test_everything(&sources, &mut report) {
        run.summary.errors.push(error);
    }
    run.finish(&sources, report)
}

/// The state of a run.
struct Run<'a> {
    target: &'a Target,
    plan: &'a Plan,
    /// The functions that are asked for and offered. Each runs wherever a record calls it.
    functions: Vec<FunctionId>,
    runner: Runner<'a>,
    protection: Protection,
    /// Some source was a request file.
    has_met_request: bool,
    summary: Summary,
    progress: &'a mut dyn FnMut(&str, u64),
    gauge: Gauge<'a>,
}

impl Run<'_> {
    /// Begins the JUnit `report`, and runs all tests. A bad output is found before the work, and not
    /// after it.
    fn test_everything(
        &mut self,
        sources: &[Source],
        report: &mut Option<Output>,
    ) -> Result<(), FileError> {
        let plan = self.plan;
        if let Some(path) = &plan.junit {
            *report = Some(junit_file::begin(path, &self.protection)?);
        }
        self.run_vectors(sources)?;
        if plan.hedged && !self.has_met_request {
            self.note("--hedged changed nothing: no input is a request file");
        }
        if self.target.executor().is_some() {
            self.run_generated();
            self.summary.notes.extend(self.runner.examiner.patterns());
            self.summary.notes.extend(self.runner.examiner.conventions());
            self.note_short_batches();
        } else if !plan.vectors_only || plan.random > 0 {
            self.note("the model is not checked against itself, so only the vectors ran");
        }
        self.summary.suites.sort_by_key(|suite| matches!(suite.subject, Subject::Function(_)));
        self.find_untested();
        Ok(())
    }

    /// Runs `stream`, and reports its progress. `each` sees every record, in order.
    fn run_stream(
        &mut self,
        stream: Stream<'_>,
        gauge: &StreamGauge<'_>,
        each: &mut dyn FnMut(&Checked),
    ) -> Result<(), Problem> {
        let name = stream.name;
        let mut done = 0;
        self.runner.run(stream, gauge, &mut self.summary.suites, &mut |checked| {
            each(checked);
            done += 1;
            (self.progress)(name, done);
        })
    }

    fn note(&mut self, note: impl Into<String>) {
        self.summary.notes.push(note.into());
    }

    /// Notes that the records were too few to test the batch size that was asked for.
    fn note_short_batches(&mut self) {
        let asked = self.summary.calling.map_or(1, |calling| calling.batch());
        let largest = self.runner.caller.largest_batch();
        if (1..asked).contains(&largest) {
            self.note(format!(
                "the largest batch had {largest} calls, not {asked}; `--random {asked}` fills one"
            ));
        }
    }

    /// Enters what was asked for and never ran, and the operations that the device lacks.
    fn find_untested(&mut self) {
        if self.runner.has_ended() || self.summary.device_error.is_some() {
            return;
        }
        let summary = &mut self.summary;
        summary.untested = untested::find(self.target, self.plan, &self.functions, &summary.suites);
        let mut tested = self.functions.clone();
        tested.retain(|function| {
            summary.suites.iter().any(|suite| suite.subject == function.subject())
        });
        summary.unoffered = selection::calls_left_out(self.plan, &tested);
    }

    /// Gives the device's memory back, adds the last notes, and writes the JUnit `report`.
    fn finish(mut self, sources: &[Source], report: Option<Output>) -> Summary {
        let given_back = self.target.give_back();
        if self.summary.device_error.is_none() {
            self.summary.device_error = given_back.err();
        }
        let has_failed = matches!(self.summary.verdict(), Verdict::Failed | Verdict::DeviceFailed);
        let can_show_waveform = self.summary.conditions.is_some()
            && self.plan.record.is_none()
            && self.summary.device_error.is_none();
        if has_failed
            && can_show_waveform
            && let Some(hint) = rerun::with_waveform(self.plan, sources, &self.summary.suites)
        {
            self.note(format!("{hint} writes the signals of the first failure"));
        }
        if let Some((Kind::Checks, id)) = self.plan.record
            && self.summary.count(Kind::Checks).total() == 0
        {
            self.note(format!("there is no check {id} for this run"));
        }

        let mut summary = self.summary;
        summary.interrupted = self.plan.cancel.is_cancelled();
        if summary.interrupted {
            // A file that was left in the middle is not at fault.
            summary.errors.clear();
        } else if let Some(mut report) = report {
            let written = report.write(|out| junit::write(&summary, out));
            if let Err(error) = written.and_then(|()| report.finish()) {
                summary.errors.push(error);
            }
        }
        summary
    }
}

/// Names the files in folders that are no vector files, if there are any.
fn note_on_ignored(ignored: &[PathBuf]) -> Option<String> {
    let named = ignored.iter().take(IGNORED_FILES_NAMED);
    let mut names: Vec<_> = named.map(|path| path.display().to_string()).collect();
    if ignored.len() > names.len() {
        names.push(format!("and {} more", ignored.len() - names.len()));
    }
    (!names.is_empty()).then(|| format!("not vector files: {}", names.join(", ")))
}
