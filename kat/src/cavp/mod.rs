//! Tests of the functions that belong to no scheme: SHA-3 and SHAKE, AES-256-GCM, and ring arithmetic.

mod case;
pub(crate) mod file;
pub(crate) mod gcm;
pub(crate) mod generated;
mod lines;
mod open_length;
mod ring;

use std::collections::HashMap;
use std::slice;

pub(crate) use case::{Case, Cases};
use case::{Chain, Inexpressible, Question};
use pqcha_devices::cores::standard::{OPEN, SEAL, hash_call};
use pqcha_devices::{Probe, Target};
use pqcha_runtime::spec::Function;
use pqcha_runtime::{Call, Completed, Cycles, Error, Executor};
use rayon::prelude::*;

use crate::batches;
use crate::error::Problem;
use crate::judge::{Outcome, byte_at, is_costly};
use crate::limits;
use crate::plan::Plan;
use crate::record::first_difference;
use crate::summary::{Blame, Failure, Kind, Suite};

pub(crate) type FunctionSuite = Suite<String, String>;

/// What a case gave, where `None` is a refusal, and its cycles if the device counts them.
type Answer = (Result<Option<Vec<u8>>, Error>, Option<Cycles>);

pub(crate) struct FunctionRunner<'a> {
    target: &'a Target,
    plan: &'a Plan,
    /// The most calls that have gone to the device together.
    pub largest_batch: usize,
}

/// The cases of one function that have been read, and the suite that they count in.
struct Queue {
    suite: FunctionSuite,
    cases: Vec<Case>,
    /// How many of `cases` go in batches.
    batched: usize,
    /// The PE has hung.
    is_retired: bool,
}

impl<'a> FunctionRunner<'a> {
    pub fn new(target: &'a Target, plan: &'a Plan) -> Self {
        Self { target, plan, largest_batch: 0 }
    }

    /// Whether `function` is asked for, and there.
    pub fn runs(&self, function: &str) -> bool {
        self.plan.has_function(function)
            && (self.target.executor().is_none() || self.target.function(function).is_some())
    }

    /// Runs `cases` on all cores up to the first problem, and adds a suite for each function in them.
    /// Those of a function that the device lacks are skipped, unless it lacks all: that is a problem.
    pub fn run(
        &mut self,
        source: (&str, Kind),
        format: &str,
        cases: Cases,
        suites: &mut Vec<FunctionSuite>,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Problem> {
        let plan = self.plan;
        let mut queues: Vec<Queue> = Vec::new();
        let mut result = Ok(());
        let mut done = 0;
        for case in select(cases, plan, source.1) {
            let case = match case {
                Ok(case) => case,
                Err(problem) => {
                    result = Err(problem);
                    break;
                }
            };
            let known = queues.iter().position(|queue| queue.suite.scheme == case.function);
            let index = known.unwrap_or(queues.len());
            if known.is_none() {
                let suite = Suite::new(source, case.function.into(), format.into());
                queues.push(Queue { suite, cases: Vec::new(), batched: 0, is_retired: false });
            }
            let queue = &mut queues[index];
            queue.batched += usize::from(self.is_batched(&case));
            queue.cases.push(case);
            if self.is_full(queue) {
                done += self.empty(queue);
                progress(done);
            }
        }
        for queue in queues.iter_mut().take_while(|_| !plan.cancel.is_cancelled()) {
            done += self.empty(queue);
            progress(done);
        }
        if let Some(first) = queues.first()
            && queues.iter().all(|queue| !self.runs(&queue.suite.scheme))
        {
            return result.and(Err(lacking(&first.suite.scheme)));
        }
        suites.extend(queues.into_iter().map(|queue| queue.suite));
        result
    }

    /// The executor, if it sends batches.
    fn batching(&self) -> Option<&'a Executor> {
        self.target.executor().filter(|executor| executor.calling().batch() > 1)
    }

    /// A Monte Carlo chain needs its order, and a cross-check its own conditions.
    fn is_batched(&self, case: &Case) -> bool {
        self.batching().is_some()
            && self.runs(case.function)
            && case.inexpressible.is_none()
            && case.probe == Probe::Plain
            && matches!(case.chain, Chain::Single)
    }

    /// Apart from batches, few cases wait, since one may have megabytes or be a thousand calls.
    fn is_full(&self, queue: &Queue) -> bool {
        let for_all_cores = 8 * rayon::current_num_threads();
        let for_batches = self.batching().map_or(0, |executor| {
            let calling = executor.calling();
            batches::calls_at_once(calling).max(for_all_cores.next_multiple_of(calling.batch()))
        });
        let most = for_batches.max(for_all_cores);
        queue.batched >= most || queue.cases.len() - queue.batched >= most
    }

    /// Runs and counts the cases of `queue`, and gives their number.
    fn empty(&mut self, queue: &mut Queue) -> u64 {
        let cases = std::mem::take(&mut queue.cases);
        queue.batched = 0;
        let is_retired = queue.is_retired;
        let is_sent = |case: &&Case| !is_retired && self.is_batched(case);
        let sent: Vec<_> = cases.iter().filter(is_sent).collect();
        let mut answers = self.ask_in_batches(&sent).into_iter();
        let answer_of = |case| if is_sent(&case) { answers.next() } else { None };
        let answers: Vec<_> = cases.iter().map(answer_of).collect();
        let check = |(case, answer)| self.check(case, answer, is_retired);
        let outcomes: Vec<_> = cases.par_iter().zip(answers).map(check).collect();

        let batch = self.batching().map_or(1, |executor| executor.calling().batch());
        self.largest_batch = self.largest_batch.max(sent.len().min(batch));
        for (case, (outcome, cycles)) in cases.iter().zip(outcomes) {
            queue.is_retired |= matches!(&outcome, Outcome::Fault(error) if is_costly(error));
            let call = queue.suite.add_call(case.id, case.op().into(), outcome, cycles);
            let feature = case.inexpressible.map(Inexpressible::feature);
            queue.suite.add_features(case.op().into(), feature, call);
            queue.suite.add_record(call);
        }
        cases.len() as u64
    }

    /// `cases` are of one function, and each is a single call.
    fn ask_in_batches(&self, cases: &[&Case]) -> Vec<Answer> {
        let function = cases.first().and_then(|case| self.target.function(case.function));
        let Some((executor, (pe, function))) = self.batching().zip(function) else {
            return Vec::new();
        };
        let ask = |batch: &[&Case]| {
            let calls: Vec<_> = batch.iter().map(|case| single_call(case, function)).collect();
            let results = executor.run(pe, function, &calls);
            batch.iter().zip(results).map(|(case, result)| answer(case, result)).collect::<Vec<_>>()
        };
        cases.par_chunks(executor.calling().batch()).flat_map_iter(ask).collect()
    }

    /// Judges `answer`. A case that has none from a batch is asked now.
    fn check(
        &self,
        case: &Case,
        answer: Option<Answer>,
        is_retired: bool,
    ) -> (Outcome<String>, Option<Cycles>) {
        if !self.runs(case.function) {
            return (Outcome::Skipped(lacking(case.function).cause), None);
        }
        let retirement = is_retired.then_some("the PE has hung, and is not used again");
        if let Some(why) = case.inexpressible.map(Inexpressible::reason).or(retirement) {
            return (Outcome::Skipped(why.into()), None);
        }
        let (answer, cycles) = answer.unwrap_or_else(|| self.ask(case, case.probe));
        let failure = |field: &str, offset, message, blame| Failure {
            record: case.id,
            line: case.line,
            op: case.op().to_owned(),
            pe: self.target.function(case.function).map(|(pe, _)| pe.name.clone()),
            field: field.into(),
            offset,
            message,
            blame,
            title: case.title.clone(),
            part: None,
            diagnosis: Vec::new(),
        };
        let outcome = match answer {
            Ok(value) if value.as_deref() == case.wanted() => Outcome::Passed,
            Ok(value) => {
                let right = case.modelled();
                let blame = Blame::of(right == value, right.as_deref() == case.wanted());
                let (field, offset, message) = difference(case, value.as_deref());
                let mut failure = failure(field, offset as i64, message, blame);
                if blame == Blame::Pe
                    && self.target.conditions().is_some()
                    && case.id < limits::DIAGNOSES
                {
                    let once = Case { chain: Chain::Single, ..case.clone() };
                    let again = self.ask(&once, Probe::CrossChecked).0.err();
                    failure.diagnosis.extend(
                        again
                            .filter(|it| matches!(it, Error::Hardware(_)))
                            .map(|it| it.to_string()),
                    );
                }
                Outcome::Failed(Box::new(failure))
            }
            Err(error) => Outcome::of_error(&error, |field, offset, message| {
                failure(field, offset, message, Blame::Pe)
            }),
        };
        (outcome, cycles)
    }

    fn ask(&self, case: &Case, probe: Probe) -> Answer {
        let Some((executor, (pe, function))) =
            self.target.executor_for(probe).zip(self.target.function(case.function))
        else {
            return (Ok(case.modelled()), None);
        };
        let run = |call: Call<'_>| {
            answer(case, executor.run(pe, function, slice::from_ref(&call)).remove(0))
        };
        if matches!(case.chain, Chain::Single) {
            return run(single_call(case, function));
        }
        let mut last_cycles = None;
        let value = case.answer(|message, length| {
            let (output, cycles) = run(hash_call(function, message, length));
            last_cycles = cycles;
            output.map(Option::unwrap_or_default)
        });
        (value.map(Some), last_cycles)
    }
}

/// The cases that `plan` asks for, until it is cancelled.
fn select(cases: Cases, plan: &Plan, kind: Kind) -> impl Iterator<Item = Result<Case, Problem>> {
    let mut seen = HashMap::new();
    cases.take_while(|_| !plan.cancel.is_cancelled()).filter(move |case| {
        let Ok(case) = case else { return true };
        let seen: &mut u64 = seen.entry(case.function).or_default();
        *seen += 1;
        let is_within = kind != Kind::Vectors || plan.limit.is_none_or(|limit| *seen <= limit);
        plan.has_function(case.function) && is_within && plan.has_record(kind, case.id)
    })
}

fn lacking(function: &str) -> Problem {
    let hint = match function {
        SEAL | OPEN => "`--device virtual` has one",
        _ => "`--device rtl` has one",
    };
    Problem::new(format!("the device has no PE for {function}")).hint(hint).foreign()
}

/// The call of a case that is no chain.
fn single_call<'a>(case: &'a Case, function: &Function) -> Call<'a> {
    match &case.question {
        Question::Gcm(gcm) => gcm.call(),
        Question::Ring(job) => job.call(),
        Question::Hash => hash_call(function, &case.message, case.expected.len()),
    }
}

/// The outputs of one call of `case`, joined as its expected value is.
fn answer(case: &Case, result: Result<Completed, Error>) -> Answer {
    let mut completed = match result {
        Ok(completed) => completed,
        Err(error) => return (Err(error), None),
    };
    let names: &[&str] = match case.question {
        Question::Gcm(_) => &["pt", "ct", "tag"],
        Question::Ring(_) | Question::Hash => &["out"],
    };
    let outputs = names.iter().filter_map(|name| completed.take(name));
    let bytes: Vec<u8> = outputs.flat_map(|output| output.to_vec()).collect();
    (Ok(completed.refusal.is_none().then(|| case.comparable(bytes))), completed.cost.cycles)
}

/// The field, the offset and the message for a wrong answer.
fn difference(case: &Case, answer: Option<&[u8]>) -> (&'static str, usize, String) {
    match case.wanted().zip(answer) {
        Some((wanted, answer)) => {
            let at = first_difference(wanted, answer).unwrap_or(0);
            let ([expected, got], (field, offset)) =
                ([wanted, answer].map(|bytes| byte_at(bytes, at)), case.locate(at));
            (
                field,
                offset,
                format!("`{field}` differs at byte {offset}: expected {expected}, got {got}"),
            )
        }
        None if case.is_refused => ("return", 0, "expected a refused tag, got success".into()),
        None => ("return", 0, "expected success, got a refusal".into()),
    }
}
