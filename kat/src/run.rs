//! One whole run: every source in turn, then the checks and random cases for what they held.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::rc::Rc;

use pqcha_devices::Target;
use pqcha_devices::cores::standard;
use pqcha_runtime::{Executor, Op, Scheme};
use pqcha_system::{
    FileError, Output, Protection, cannot_write, check_distinct, is_stdout, names_folder,
};

use crate::answers::Answers;
use crate::cavp::{Cases, FunctionRunner, generated};
use crate::error::Problem;
use crate::numbering::Numbering;
use crate::plan::Plan;
use crate::record::Records;
use crate::runner::{Checked, Runner};
use crate::source::{Opened, Source, Sources};
use crate::summary::{Kind, Suite, Summary, Verdict};
use crate::{beyond, junit, junit_file, limits, outputs, random, untested};

/// What stands for the file of a random case.
const RANDOM: &str = "random cases";

/// Runs `plan` on `target`, which should be open with guard bytes. `progress` hears the name of the
/// current source and its records so far.
pub fn run(target: &Target, plan: &Plan, progress: &mut dyn FnMut(&str, u64)) -> Summary {
    let (mut calls, mut summary) =
        (plan.calls(), Summary { device: target.name(), ..Summary::default() });
    (summary.conditions, summary.single) = (target.conditions(), plan.record.map(|it| it.0));
    summary.strict = plan.strict;
    summary.is_emulated = target.is_stand_in();
    summary.calling = target.executor().map(Executor::calling);
    let of_functions = FunctionRunner::new(target, plan);
    // The model could only be held against itself.
    let is_offered = |name: &&str| of_functions.runs(name) && target.executor().is_some();
    // With nothing named, our own PEs get just the official sets.
    let is_wanted = target.has_cores() || !plan.is_open() || !plan.files.is_empty();
    let functions: Vec<_> = standard::names().filter(|_| is_wanted).filter(is_offered).collect();
    let pes = summary.calling.and_then(|it| it.instances);
    summary.notes.extend(pes.and_then(|pes| target.fewer_instances(&calls, pes.get())));
    if target.has_cores() {
        calls.retain(|&(scheme, op)| target.describes(scheme, op));
        let offer = target.offer();
        if calls.is_empty() && functions.is_empty() && plan.files.is_empty() && plan.is_open() {
            summary.notes.push(format!(
                "{offer}, for which pqcha has no vectors; `pqcha core run` makes a call"
            ));
        } else if !plan.calls_beside(&calls).is_empty() {
            summary.notes.push(format!("{offer}, so the other operations were not run"));
        }
    } else if plan.files.is_empty() && plan.schemes.is_empty() {
        match target.keep_held(&mut calls) {
            Ok(note) => summary.notes.extend(note),
            Err(error) => summary.device_error = Some(error),
        }
    }
    let Sources { sources, inputs, errors, ignored } = Sources::gather(plan, &calls, &functions);
    summary.errors = errors;
    let mut run = Run {
        target,
        plan,
        calls,
        runner: Runner::new(target, plan),
        of_functions,
        functions,
        protection: plan.protection.clone().with_inputs(inputs),
        has_met_request: false,
        summary,
        progress,
    };
    run.note_ignored(&ignored);

    // A bad output is found before the work, not after it, and the report says so too.
    let report = plan.junit.as_ref().map(|path| junit_file::begin(path, &run.protection));
    let report = report.transpose();
    match report.as_ref().map_err(FileError::clone).and_then(|_| run.destinations(&sources)) {
        Ok(destinations) => run.everything(&sources, destinations),
        Err(error) => run.summary.errors.push(error),
    }

    let mut summary = run.summary;
    summary.device_error = summary.device_error.or(target.give_back().err());
    if summary.conditions.is_some()
        && plan.record.is_none()
        && matches!(summary.verdict(), Verdict::Failed | Verdict::DeviceFailed)
        && summary.device_error.is_none()
    {
        summary.notes.push("`--record N --waveform FILE` shows one record's signals; a check is `--record checks:N`".into());
    }
    if let Some((Kind::Checks, id)) =
        plan.record.filter(|_| summary.count(Kind::Checks).total() == 0)
    {
        summary.notes.push(format!("there is no check {id} for this run"));
    }
    summary.interrupted = plan.cancel.is_cancelled();
    if summary.interrupted {
        // A file that was left in the middle is not at fault.
        summary.errors.clear();
    } else if let Ok(Some(mut report)) = report {
        let written = report.write(|out| junit::write(&summary, out));
        summary.errors.extend(written.and_then(|()| report.finish()).err());
    }
    summary
}

struct Run<'a> {
    target: &'a Target,
    plan: &'a Plan,
    /// What is to run, wherever a record has it.
    calls: Vec<(Scheme, Op)>,
    runner: Runner<'a>,
    of_functions: FunctionRunner<'a>,
    /// The functions of no scheme that are to run.
    functions: Vec<&'static str>,
    protection: Protection,
    has_met_request: bool,
    summary: Summary,
    progress: &'a mut dyn FnMut(&str, u64),
}

impl Run<'_> {
    fn everything(&mut self, sources: &[Source], destinations: Vec<Option<PathBuf>>) {
        let plan = self.plan;
        for (source, destination) in sources
            .iter()
            .zip(destinations)
            .take_while(|_| !plan.cancel.is_cancelled() && plan.has_kind(Kind::Vectors))
        {
            let result = self.vectors(source, destination, sources.len() == 1);
            self.summary.errors.extend(result.err());
        }
        if plan.hedged && !self.has_met_request {
            self.summary.notes.push("--hedged changed nothing: no input is a request file".into());
        }
        if self.target.executor().is_some() {
            self.generated();
            self.note_short_batches();
        } else if !plan.vectors_only || plan.random > 0 {
            self.summary
                .notes
                .push("the model is not checked against itself, so only the vectors ran".into());
        }
        self.find_untested();
    }

    /// Enters what was asked for and never ran, and the operations that the device lacks.
    fn find_untested(&mut self) {
        if self.plan.cancel.is_cancelled() || self.summary.device_error.is_some() {
            return;
        }
        self.summary.untested = untested::find(self.target, self.plan, &self.calls, &self.summary);
        let mut tested = self.calls.clone();
        tested.retain(|call| self.summary.suites.iter().any(|suite| suite.scheme == call.0));
        self.summary.unoffered = self.plan.calls_beside(&tested);
    }

    /// Notes that the records were too few to test the batch size that was asked for.
    fn note_short_batches(&mut self) {
        let asked = self.summary.calling.map_or(1, |calling| calling.batch());
        let largest = self.runner.largest_batch().max(self.of_functions.largest_batch);
        if (1..asked).contains(&largest) {
            self.summary.notes.push(format!(
                "the largest batch had {largest} calls, not {asked}; `--random {asked}` fills one"
            ));
        }
    }

    fn note_ignored(&mut self, ignored: &[PathBuf]) {
        const NAMED: usize = 8;
        let mut names: Vec<_> =
            ignored.iter().take(NAMED).map(|path| path.display().to_string()).collect();
        names
            .extend((ignored.len() > NAMED).then(|| format!("and {} more", ignored.len() - NAMED)));
        self.summary
            .notes
            .extend((!names.is_empty()).then(|| format!("not vector files: {}", names.join(", "))));
    }

    /// Where each source's answers go.
    fn destinations(&mut self, sources: &[Source]) -> Result<Vec<Option<PathBuf>>, FileError> {
        let in_folder = |folder: &PathBuf, source: &Source| {
            let path = folder.join(source.answers_name());
            let parent = path.parent().unwrap_or(folder);
            fs::create_dir_all(parent)
                .map_err(|error| cannot_write(parent, &error))
                .map(|()| Some(path.clone()))
        };
        let destinations: Vec<_> = match &self.plan.answers {
            None => vec![None; sources.len()],
            Some(path) if sources.len() <= 1 && !names_folder(path) => {
                vec![Some(path.clone()); sources.len()]
            }
            Some(path) if is_stdout(path) => {
                return Err(Problem::new(
                    "standard output takes the answers to one input; name a folder",
                )
                .in_file("-"));
            }
            Some(folder) => {
                sources.iter().map(|source| in_folder(folder, source)).collect::<Result<_, _>>()?
            }
        };
        let all = || destinations.iter().chain([&self.plan.junit]).flatten().map(PathBuf::as_path);
        for path in destinations.iter().flatten().filter(|path| !is_stdout(path)) {
            self.protection.check(path, &outputs::ANSWERS)?;
        }
        self.summary.took_stdout = all().any(is_stdout);
        check_distinct(all())?;
        Ok(destinations)
    }

    /// Runs one source, and notes the gaps and repeats in its record numbers.
    fn vectors(
        &mut self,
        source: &Source,
        destination: Option<PathBuf>,
        is_alone: bool,
    ) -> Result<(), FileError> {
        let name = source.name.as_str();
        let numbering = Rc::new(RefCell::new(Numbering::default()));
        let opened = source.open(self.plan).map_err(|problem| problem.in_file(name))?;
        let is_whole = match opened.numbered_in(Rc::clone(&numbering)) {
            Opened::Records(records) => self.records(source, records, destination, is_alone)?,
            Opened::Cases(cases, format) => {
                if destination.is_some() {
                    let note = format!("no answers are written for {name}, which is of no scheme");
                    self.summary.notes.push(note);
                }
                let before = self.summary.function_suites.len();
                let result = self.stream_cases((name, Kind::Vectors), format, cases);
                self.conclude(source, result, self.summary.function_suites.len() > before)?
            }
        };
        if is_whole {
            self.summary.notes.extend(numbering.take().notes(name));
        }
        Ok(())
    }

    /// Runs the `records` of `source`, and writes their answers. Gives whether they ran to their end.
    fn records(
        &mut self,
        source: &Source,
        records: Records,
        mut destination: Option<PathBuf>,
        is_alone: bool,
    ) -> Result<bool, FileError> {
        let plan = self.plan;
        let name = source.name.as_str();
        let mut records = select(records, plan).peekable();
        let is_request = matches!(records.peek(), Some(Ok(first)) if first.is_request);
        self.has_met_request |= is_request;
        if destination.is_none() && is_request {
            if is_alone && plan.respond_on_stdout && !self.summary.took_stdout {
                (destination, self.summary.took_stdout) = (Some("-".into()), true);
            } else {
                self.summary.notes.push(format!(
                    "{name} is a request: the model judged the answers, and -o writes them"
                ));
            }
        }
        let mut answers = destination
            .map(|path| {
                Output::create(&path, &outputs::ANSWERS, &self.protection).map(Answers::new)
            })
            .transpose()?;

        let calls = self.calls.clone();
        let before = self.summary.suites.len();
        let mut add =
            |checked: &Checked| answers.iter_mut().for_each(|answers| answers.add(checked));
        let result = self.stream((name, Kind::Vectors), &calls, Box::new(records), &mut add);
        let offered = self.drop_if_unoffered(before);
        let result = result.and(offered);
        let is_whole = self.conclude(source, result, self.summary.suites.len() > before)?;
        answers.filter(|_| is_whole).map_or(Ok(()), Answers::finish)?;
        Ok(is_whole)
    }

    /// Drops the suites from index `first` on, and fails, if the device has a PE for no call in them.
    fn drop_if_unoffered(&mut self, first: usize) -> Result<(), Problem> {
        let suites = &self.summary.suites[first..];
        let is_offered =
            |suite: &Suite| suite.calls.keys().any(|&op| self.calls.contains(&(suite.scheme, op)));
        if suites.is_empty() || suites.iter().any(is_offered) {
            return Ok(());
        }
        self.summary.suites.truncate(first);
        Err(Problem::new("holds no record for this run").hint(self.target.offer()).foreign())
    }

    /// Whether `source` has run to its end. A file in a folder that is not for this run gets a note.
    fn conclude(
        &mut self,
        source: &Source,
        result: Result<(), Problem>,
        has_run: bool,
    ) -> Result<bool, FileError> {
        let is_left_out_by_options = result.is_ok();
        let problem = match (result, self.plan.record) {
            (Ok(()), _) if has_run || self.plan.cancel.is_cancelled() => {
                return Ok(!self.plan.cancel.is_cancelled());
            }
            (Ok(()), Some((_, id))) => {
                Problem::new(format!("has no record {id} for this run")).foreign()
            }
            (Ok(()), None) => {
                Problem::new("holds no record for the schemes and operations asked for").foreign()
            }
            (Err(problem), _) => problem,
        };
        if problem.is_foreign && !source.is_named && !has_run {
            self.summary.notes.push(format!("passed over {}: {}", source.name, problem.cause));
            self.summary.skipped_files += u64::from(!is_left_out_by_options);
            return Ok(false);
        }
        Err(problem.in_file(&source.name))
    }

    /// The checks and the random cases, for the PEs that the vectors were for.
    fn generated(&mut self) {
        let plan = self.plan;
        let mut tested = BTreeMap::<Scheme, Vec<_>>::new();
        for suite in &self.summary.suites {
            let calls = suite.calls.keys().map(|&op| (suite.scheme, op));
            for call in calls.filter(|call| self.calls.contains(call)) {
                tested.entry(suite.scheme).or_default().push(call);
            }
        }
        let mut functions = self.functions.clone();
        if plan.has_kind(Kind::Vectors) {
            functions.retain(|name| {
                self.summary.function_suites.iter().any(|suite| suite.scheme == *name)
            });
        } else {
            self.calls.iter().for_each(|&call| tested.entry(call.0).or_default().push(call));
        }
        let (is_simulated, seed) = (self.summary.conditions.is_some(), plan.seed.unwrap_or(0));
        let is_checking =
            || !plan.vectors_only && plan.has_kind(Kind::Checks) && !plan.cancel.is_cancelled();
        for &function in functions.iter().filter(|_| is_checking()) {
            self.generated_cases(
                (beyond::NAME, Kind::Checks),
                seed,
                generated::checks(function, seed, is_simulated),
            );
        }
        for (&scheme, calls) in tested.iter().filter(|_| is_checking()) {
            let name = beyond::NAME;
            let case = is_simulated.then(|| random::case(scheme, seed, 0));
            let records = case.transpose().and_then(|case| beyond::records(scheme, seed, case));
            let result = records
                .and_then(|records| self.stream((name, Kind::Checks), calls, records, &mut |_| ()));
            self.summary.errors.extend(result.err().map(|problem| problem.in_file(name)));
        }
        // 32 bits are easy to type again, and exact in every reader of JSON.
        let seed = plan.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        tested.iter().for_each(|(&scheme, calls)| self.random(scheme, calls, seed));
        for function in functions {
            self.generated_cases(
                (RANDOM, Kind::Random),
                seed,
                generated::random(function, seed, plan.random),
            );
        }
    }

    fn generated_cases(&mut self, source: (&str, Kind), seed: u64, cases: Cases) {
        let result = self.stream_cases(source, &format!("seed {seed}"), cases);
        self.summary.errors.extend(result.err().map(|problem| problem.in_file(source.0)));
    }

    fn stream_cases(
        &mut self,
        source: (&str, Kind),
        format: &str,
        cases: Cases,
    ) -> Result<(), Problem> {
        self.of_functions.run(
            source,
            format,
            cases,
            &mut self.summary.function_suites,
            &mut |done| (self.progress)(source.0, done),
        )
    }

    fn random(&mut self, scheme: Scheme, calls: &[(Scheme, Op)], seed: u64) {
        let (plan, name, protection) = (self.plan, RANDOM, self.protection.clone());
        let (mut saved, mut unsaved) = (Vec::new(), 0);
        let mut save = |checked: &Checked| match checked.went_wrong() {
            true if saved.len() < limits::SAVED_CASES => {
                saved.push(random::save(
                    &checked.record,
                    (scheme, seed),
                    &plan.failed_cases,
                    &protection,
                ));
            }
            went_wrong => unsaved += u64::from(went_wrong),
        };
        let result = self.stream(
            (name, Kind::Random),
            calls,
            random::records(scheme, seed, plan.random),
            &mut save,
        );
        self.summary.errors.extend(result.err().map(|problem| problem.in_file(name)));
        self.summary.errors.extend(saved.iter().find_map(|result| result.clone().err()));
        let mut paths = saved.iter().flatten();
        if let Some(first) = paths.next() {
            let mut note = format!("`pqcha kat {}` replays a failed random case", first.display());
            note.extend(
                Some(paths.count())
                    .filter(|&more| more > 0)
                    .map(|more| format!("; {more} more are beside it")),
            );
            note.extend(
                (unsaved > 0).then(|| format!(", and --seed {seed} repeats the other {unsaved}")),
            );
            self.summary.notes.push(note);
        }
    }

    fn stream(
        &mut self,
        source: (&str, Kind),
        calls: &[(Scheme, Op)],
        records: Records,
        each: &mut dyn FnMut(&Checked),
    ) -> Result<(), Problem> {
        let mut done = 0;
        self.runner.run(source, calls, records, &mut self.summary.suites, &mut |checked| {
            each(checked);
            done += 1;
            (self.progress)(source.0, done);
        })
    }
}

/// Drops the records of other schemes, and those past the limit.
fn select(records: Records, plan: &Plan) -> Records {
    let (plan, mut seen) = (plan.clone(), HashMap::new());
    let cancel = plan.cancel.clone();
    Box::new(records.take_while(move |_| !cancel.is_cancelled()).filter(move |pending| {
        let Ok(pending) = pending else { return true };
        let seen: &mut u64 = seen.entry(pending.scheme).or_default();
        *seen += 1;
        plan.has_scheme(pending.scheme) && plan.limit.is_none_or(|limit| *seen <= limit)
    }))
}
