//! One whole run: every source in turn, then the checks and random cases for what they held.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use pqcha_devices::Target;
use pqcha_files::{FileError, Output, cannot_write, names_folder};
use pqcha_runtime::{Op, Scheme};

use crate::answers::Answers;
use crate::error::Problem;
use crate::plan::Plan;
use crate::record::Records;
use crate::runner::{Checked, Runner};
use crate::source::{Source, Sources};
use crate::summary::{Kind, Summary};
use crate::{beyond, junit, limits, random};

/// Runs `plan` on `target`, which should be open with guard bytes. `progress` hears the name of the
/// current source and its records so far.
pub fn run(target: &Target, plan: &Plan, progress: &mut dyn FnMut(&str, u64)) -> Summary {
    let (mut calls, mut summary) =
        (plan.calls(), Summary { device: target.name(), ..Summary::default() });
    if plan.files.is_empty() && plan.schemes.is_empty() {
        match target.keep_held(&mut calls) {
            Ok(note) => summary.notes.extend(note),
            Err(error) => summary.device_error = Some(error),
        }
    }
    let Sources { sources, inputs, errors, ignored } = Sources::gather(plan, &calls);
    summary.errors = errors;
    let mut run =
        Run { plan, calls, runner: Runner::new(target, &plan.cancel), inputs, summary, progress };
    run.note_ignored(&ignored);

    // A bad output is found before the work, not after it, and the report says so too.
    let report = plan.junit.as_ref().map(|path| Output::create(path, &run.inputs)).transpose();
    match report.as_ref().map_err(FileError::clone).and_then(|_| run.destinations(&sources)) {
        Ok(destinations) => run.everything(&sources, destinations, target),
        Err(error) => run.summary.errors.push(error),
    }

    let mut summary = run.summary;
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
    plan: &'a Plan,
    /// What is to run, wherever a record has it.
    calls: Vec<(Scheme, Op)>,
    runner: Runner<'a>,
    inputs: Vec<PathBuf>,
    summary: Summary,
    progress: &'a mut dyn FnMut(&str, u64),
}

impl Run<'_> {
    fn everything(
        &mut self,
        sources: &[Source],
        destinations: Vec<Option<PathBuf>>,
        target: &Target,
    ) {
        let plan = self.plan;
        for (source, destination) in
            sources.iter().zip(destinations).take_while(|_| !plan.cancel.is_cancelled())
        {
            let result = self.vectors(source, destination, sources.len() == 1);
            self.summary.errors.extend(result.err());
        }
        self.note_untested();
        if target.executor().is_some() {
            self.generated();
        } else if !plan.vectors_only || plan.random > 0 {
            self.summary
                .notes
                .push("the model is not checked against itself, so only the vectors ran".into());
        }
    }

    /// What was asked for by name, and met no record.
    fn note_untested(&mut self) {
        let (plan, suites) = (self.plan, &self.summary.suites);
        let schemes = plan
            .schemes
            .iter()
            .filter(|&&scheme| suites.iter().all(|suite| suite.scheme != scheme));
        let ops =
            plan.ops.iter().filter(|op| suites.iter().all(|suite| !suite.calls.contains_key(op)));
        let names: Vec<_> =
            schemes.map(|scheme| scheme.name()).chain(ops.map(|op| op.name())).collect();
        self.summary.notes.extend(
            (!names.is_empty()).then(|| format!("asked for, but not tested: {}", names.join(", "))),
        );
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
            Some(path) if Output::is_stdout(path) => {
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
        all().try_for_each(|path| Output::check(path, &self.inputs))?;
        self.summary.took_stdout = all().any(Output::is_stdout);
        Output::check_distinct(all())?;
        Ok(destinations)
    }

    fn vectors(
        &mut self,
        source: &Source,
        mut destination: Option<PathBuf>,
        is_alone: bool,
    ) -> Result<(), FileError> {
        let (plan, name) = (self.plan, source.name.as_str());
        let mut records =
            select(source.open(plan).map_err(|problem| problem.in_file(name))?, plan).peekable();
        if destination.is_none() && matches!(records.peek(), Some(Ok(first)) if first.is_request) {
            if is_alone && plan.respond_on_stdout && !self.summary.took_stdout {
                (destination, self.summary.took_stdout) = (Some("-".into()), true);
            } else {
                self.summary.notes.push(format!(
                    "{name} is a request: the model judged the answers, and -o writes them"
                ));
            }
        }
        let mut answers = destination
            .map(|path| Output::create(&path, &self.inputs).map(Answers::new))
            .transpose()?;

        let calls = self.calls.clone();
        let before = self.summary.suites.len();
        let mut add =
            |checked: &Checked| answers.iter_mut().for_each(|answers| answers.add(checked));
        let problem =
            match self.stream((name, Kind::Vectors), &calls, Box::new(records), &mut add) {
                Ok(()) if plan.cancel.is_cancelled() => return Ok(()),
                Ok(()) if self.summary.suites.len() > before => {
                    return answers.map_or(Ok(()), Answers::finish);
                }
                Ok(()) => Problem::new("holds no record for the schemes and operations asked for")
                    .foreign(),
                Err(problem) => problem,
            };
        if problem.is_foreign && !source.is_named && self.summary.suites.len() == before {
            self.summary.notes.push(format!("passed over {name}: {}", problem.cause));
            return Ok(());
        }
        Err(problem.in_file(name))
    }

    /// The checks and the random cases, for the PEs that the vectors were for.
    fn generated(&mut self) {
        let plan = self.plan;
        let mut tested = BTreeMap::<Scheme, Vec<_>>::new();
        for suite in &self.summary.suites {
            tested
                .entry(suite.scheme)
                .or_default()
                .extend(suite.calls.keys().map(|&op| (suite.scheme, op)));
        }
        for (&scheme, calls) in
            tested.iter().filter(|_| !plan.vectors_only && !plan.cancel.is_cancelled())
        {
            let name = beyond::NAME;
            let records = beyond::records(scheme, plan.seed.unwrap_or(0));
            let result = records
                .and_then(|records| self.stream((name, Kind::Checks), calls, records, &mut |_| ()));
            self.summary.errors.extend(result.err().map(|problem| problem.in_file(name)));
        }
        // 32 bits are easy to type again, and exact in every reader of JSON.
        let seed = plan.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        tested.iter().for_each(|(&scheme, calls)| self.random(scheme, calls, seed));
    }

    fn random(&mut self, scheme: Scheme, calls: &[(Scheme, Op)], seed: u64) {
        let (plan, name, inputs) = (self.plan, "random cases", self.inputs.clone());
        let (mut saved, mut unsaved) = (Vec::new(), 0);
        let mut save = |checked: &Checked| match checked.went_wrong() {
            true if saved.len() < limits::SAVED_CASES => {
                saved.push(random::save(
                    &checked.record,
                    (scheme, seed),
                    &plan.failed_cases,
                    &inputs,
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
