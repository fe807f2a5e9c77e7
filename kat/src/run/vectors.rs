//! Runs the vector files, and writes the target's answers to them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use pqcha_system::{FileError, Output, cannot_write, check_distinct, is_stdout, names_folder};

use super::runner::{Checked, Stream};
use super::{Run, gauge};
use crate::formats::checks;
use crate::formats::numbering::Numbering;
use crate::output::answers::Answers;
use crate::output::kinds::ANSWERS;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{Kind, Pending, Records, Subject};
use crate::source::Source;
use crate::summary::Suite;

impl Run<'_> {
    /// Runs every source. It fails, before any has run, only if the answers have nowhere to go.
    pub(super) fn run_vectors(&mut self, sources: &[Source]) -> Result<(), FileError> {
        let destinations = self.destinations(sources)?;
        self.expect_work(sources);
        for (source, destination) in sources.iter().zip(destinations) {
            if self.runner.has_ended() || !self.plan.has_kind(Kind::Vectors) {
                break;
            }
            if let Err(error) = self.run_source(source, destination, sources.len() == 1) {
                self.summary.errors.push(error);
            }
        }
        Ok(())
    }

    /// Tells the gauge the work of `sources`, and of the checks and random cases that will follow them.
    fn expect_work(&mut self, sources: &[Source]) {
        let plan = self.plan;
        let mut subjects: Vec<_> =
            self.functions.iter().map(|function| function.subject()).collect();
        subjects.dedup();
        if self.target.executor().is_none() {
            subjects.clear();
        } else if !plan.files.is_empty() {
            // What a file is about shows only when it is read. Most are about one subject.
            subjects.truncate(sources.len());
        }
        let vectors = sources.iter().map(|source| gauge::work_of_source(&source.length(plan)));
        let beyond = subjects.into_iter().map(|subject| gauge::work_beyond_vectors(subject, plan));
        self.gauge.expect(vectors.chain(beyond.map(Some)));
    }

    /// Decides where each source's answers go, and checks that they may go there.
    fn destinations(&mut self, sources: &[Source]) -> Result<Vec<Option<PathBuf>>, FileError> {
        let destinations = match &self.plan.answers {
            None => vec![None; sources.len()],
            Some(path) if sources.len() <= 1 && !names_folder(path) => {
                vec![Some(path.clone()); sources.len()]
            }
            Some(path) if is_stdout(path) => {
                let cause = "standard output takes the answers to one input; name a folder";
                return Err(FileError::new("-", cause));
            }
            Some(folder) => {
                let paths = sources.iter().map(|source| path_in(folder, source).map(Some));
                paths.collect::<Result<_, _>>()?
            }
        };
        let mut outputs: Vec<_> = destinations.iter().flatten().map(PathBuf::as_path).collect();
        for path in outputs.iter().filter(|path| !is_stdout(path)) {
            self.protection.check(path, &ANSWERS)?;
        }
        outputs.extend(self.plan.junit.as_deref());
        self.summary.took_stdout = outputs.iter().any(|path| is_stdout(path));
        check_distinct(outputs)?;
        Ok(destinations)
    }

    /// Runs one source, writes its answers, and notes the gaps and repeats in its record numbers.
    fn run_source(
        &mut self,
        source: &Source,
        destination: Option<PathBuf>,
        is_only_source: bool,
    ) -> Result<(), FileError> {
        let name = source.name.as_str();
        let length = source.length(self.plan);
        let work = gauge::work_of_source(&length).unwrap_or(0);
        let records = source.open(self.plan).map_err(|problem| problem.in_file(name))?;
        let contents = Rc::new(RefCell::new(Contents::default()));
        let mut records = select(noted(records, Rc::clone(&contents)), self.plan).peekable();

        let first = records.peek().and_then(|first| first.as_ref().ok());
        let mut answers = match self.destination_of(name, first, destination, is_only_source) {
            Some(path) => Some(Answers::new(Output::create(&path, &ANSWERS, &self.protection)?)),
            None => None,
        };
        let mut add_answers = |checked: &Checked| {
            if let Some(answers) = &mut answers {
                answers.add(&checked.record, &checked.answers());
            }
        };

        let first_suite = self.summary.suites.len();
        let functions = &self.functions.clone();
        let stream = Stream { name, kind: Kind::Vectors, records: Box::new(records), functions };
        let gauge = self.gauge.begin(name.into(), length, work);
        let result = self.run_stream(stream, &gauge, &mut add_answers);
        let result = result.and(self.drop_if_unoffered(first_suite));
        let has_run = self.summary.suites.len() > first_suite;
        let Contents { numbering, subjects } = contents.take();
        if self.conclude(source, result, has_run, &subjects)? {
            if let Some(answers) = answers {
                answers.finish()?;
            }
            self.summary.notes.extend(numbering.notes(name));
        }
        Ok(())
    }

    /// Decides where the answers go, now that the `first` record of the source `name` is known.
    /// `named` is where the user has sent them.
    fn destination_of(
        &mut self,
        name: &str,
        first: Option<&Pending>,
        named: Option<PathBuf>,
        is_only_source: bool,
    ) -> Option<PathBuf> {
        let Some(first) = first else { return named };
        self.has_met_request |= first.is_request;
        if named.is_some() && first.subject.scheme().is_none() {
            self.note(format!("no answers are written for {name}, which is of no scheme"));
            return None;
        }
        if named.is_some() && first.format == checks::NAME {
            self.note(format!("no answers are written for {name}, which is a file of checks"));
            return None;
        }
        if named.is_some() || !first.is_request {
            return named;
        }
        if is_only_source && self.plan.respond_on_stdout && !self.summary.took_stdout {
            self.summary.took_stdout = true;
            return Some("-".into());
        }
        self.note(format!("{name} is a request: the model judged the answers, and -o writes them"));
        None
    }

    /// Drops the suites from index `first` on, and fails, if the device has a PE for no call in them.
    fn drop_if_unoffered(&mut self, first: usize) -> Result<(), Problem> {
        let suites = &self.summary.suites[first..];
        let is_offered = |suite: &Suite| self.functions.iter().any(|&function| suite.has(function));
        let Some(suite) = suites.first().filter(|_| !suites.iter().any(is_offered)) else {
            return Ok(());
        };
        let problem = match suite.subject {
            Subject::Scheme(_) => {
                Problem::new("holds no record for this run").hint(self.target.offer())
            }
            Subject::Function(function) => {
                let device = if function.built_in_kernel().is_some() { "virtual" } else { "rtl" };
                Problem::new(format!("the device has no PE for {}", function.name()))
                    .hint(format!("`--device {device}` has one"))
            }
        };
        self.summary.suites.truncate(first);
        Err(problem.foreign())
    }

    /// Tells whether `source` has run to its end. A file that is not for this run is an error if the
    /// user has named it, and gets a note if it was found in a folder. It has records of `subjects`.
    fn conclude(
        &mut self,
        source: &Source,
        result: Result<(), Problem>,
        has_run: bool,
        subjects: &BTreeSet<Subject>,
    ) -> Result<bool, FileError> {
        let is_cancelled = self.plan.cancel.is_cancelled();
        let is_left_out_by_options = result.is_ok();
        let problem = match (result, self.plan.record) {
            (Ok(()), _) if has_run || is_cancelled => return Ok(!is_cancelled),
            (Ok(()), Some((_, id))) => {
                Problem::new(format!("has no record {id} for this run")).foreign()
            }
            (Ok(()), None) => {
                let names: Vec<_> = subjects.iter().map(|subject| subject.name()).collect();
                let cause = "holds no record for the schemes and operations asked for";
                Problem::new(format!("{cause}: its records are of {}", names.join(", "))).foreign()
            }
            (Err(problem), _) => problem,
        };
        if !problem.is_foreign || source.is_named || has_run {
            return Err(problem.in_file(&source.name));
        }
        self.note(format!("passed over {}: {}", source.name, problem.cause));
        if !is_left_out_by_options {
            self.summary.skipped_files += 1;
        }
        Ok(false)
    }
}

/// Returns the path in `folder` for the answers to `source`, and makes the folders above it.
fn path_in(folder: &Path, source: &Source) -> Result<PathBuf, FileError> {
    let path = folder.join(source.answers_name());
    let parent = path.parent().unwrap_or(folder);
    fs::create_dir_all(parent).map_err(|error| cannot_write(parent, &error))?;
    Ok(path)
}

/// What a source holds, whether or not it is run.
#[derive(Default)]
struct Contents {
    numbering: Numbering,
    subjects: BTreeSet<Subject>,
}

/// Notes each record in `contents` as it is read.
fn noted(records: Records, contents: Rc<RefCell<Contents>>) -> Records {
    Box::new(records.inspect(move |pending| {
        if let Ok(pending) = pending {
            let mut contents = contents.borrow_mut();
            contents.numbering.add(pending.subject.name(), pending.number);
            contents.subjects.insert(pending.subject);
        }
    }))
}

/// Drops the records of subjects that `plan` does not ask for, and those past its limit.
fn select(records: Records, plan: &Plan) -> Records {
    let plan = plan.clone();
    let cancel = plan.cancel.clone();
    let mut counts = HashMap::<Subject, u64>::new();
    let is_selected = move |pending: &Result<Pending, Problem>| {
        let Ok(pending) = pending else { return true };
        let count = counts.entry(pending.subject).or_default();
        *count += 1;
        plan.has_subject(pending.subject) && plan.limit.is_none_or(|limit| *count <= limit)
    };
    Box::new(records.take_while(move |_| !cancel.is_cancelled()).filter(is_selected))
}
