//! Tests of the functions that belong to no scheme: SHA-3 and SHAKE, AES-256-GCM, and ring arithmetic.

mod case;
pub(crate) mod file;
pub(crate) mod gcm;
pub(crate) mod generated;
mod lines;
mod open_length;
mod ring;

use std::slice;

pub(crate) use case::{Case, Cases};
use case::{Chain, Inexpressible, Question};
use pqcha_devices::standard::{OPEN, SEAL, hash_call};
use pqcha_devices::{Probe, Target};
use pqcha_runtime::{Call, Cycles, Error};
use rayon::prelude::*;

use crate::error::Problem;
use crate::judge::{Outcome, byte_at, is_costly};
use crate::limits;
use crate::plan::Plan;
use crate::record::first_difference;
use crate::summary::{Blame, Failure, Kind, Suite};

pub(crate) type FunctionSuite = Suite<String, String>;

pub(crate) struct FunctionRunner<'a> {
    pub target: &'a Target,
    pub plan: &'a Plan,
}

impl FunctionRunner<'_> {
    /// Whether `function` is asked for, and there.
    pub fn runs(&self, function: &str) -> bool {
        self.plan.has_function(function)
            && (self.target.executor().is_none() || self.target.function(function).is_some())
    }

    /// Runs `cases` on all cores up to the first problem, and adds a suite for each function in them.
    pub fn run(
        &self,
        source: (&str, Kind),
        format: &str,
        cases: Cases,
        suites: &mut Vec<FunctionSuite>,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Problem> {
        let (plan, before, mut done) = (self.plan, suites.len(), 0);
        let (mut lacking, mut seen) = (None, std::collections::HashMap::new());
        let mut cases = cases.filter(|case| {
            let Ok(case) = case else { return true };
            let seen: &mut u64 = seen.entry(case.function).or_default();
            *seen += 1;
            lacking = lacking
                .or(Some(case.function).filter(|it| plan.has_function(it) && !self.runs(it)));
            let is_within =
                source.1 != Kind::Vectors || plan.limit.is_none_or(|limit| *seen <= limit);
            self.runs(case.function) && is_within && plan.has_record(source.1, case.id)
        });
        let mut has_run_out = false;
        while !plan.cancel.is_cancelled() {
            // Few at a time, since one may have megabytes or be a thousand calls.
            let mut is_whole = true;
            let chunk = std::iter::from_fn(|| {
                is_whole.then(|| cases.next())?.inspect(|it| is_whole = it.is_ok())
            });
            let chunk: Vec<_> = chunk.take(8 * rayon::current_num_threads()).collect();
            if chunk.is_empty() {
                break;
            }
            let check = |case: Result<Case, Problem>| {
                case.map(|case| (self.check(&case, has_run_out), case))
            };
            for checked in chunk.into_par_iter().map(check).collect::<Vec<_>>() {
                let ((outcome, cycles), case) = checked?;
                has_run_out |= matches!(&outcome, Outcome::Fault(error) if is_costly(error));
                let known = suites[before..].iter().position(|suite| suite.scheme == case.function);
                let index = known.map_or(suites.len(), |index| before + index);
                suites.extend(
                    known
                        .is_none()
                        .then(|| Suite::new(source, case.function.into(), format.into())),
                );
                let call = suites[index].add_call(case.id, case.op().into(), outcome, cycles);
                suites[index].add_record(call);
                done += 1;
                progress(done);
            }
        }
        drop(cases);
        match lacking.filter(|_| suites.len() == before) {
            Some(function) => Err(Problem::new(format!("the device has no PE for {function}"))
                .hint(match function {
                    SEAL | OPEN => "`--device virtual` has one",
                    _ => "`--device rtl` has one",
                })
                .foreign()),
            None => Ok(()),
        }
    }

    fn check(&self, case: &Case, has_run_out: bool) -> (Outcome<String>, Option<Cycles>) {
        if let Some(why) = case
            .inexpressible
            .map(Inexpressible::reason)
            .or(has_run_out.then_some("the PE has hung, and is not used again"))
        {
            return (Outcome::Skipped(why.into()), None);
        }
        let mut cycles = None;
        let answer = self.ask(case, case.probe, &mut cycles);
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
                    let again = self.ask(&once, Probe::CrossChecked, &mut None).err();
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

    /// `None` is a refusal.
    fn ask(
        &self,
        case: &Case,
        probe: Probe,
        cycles: &mut Option<Cycles>,
    ) -> Result<Option<Vec<u8>>, Error> {
        let Some((executor, (pe, function))) =
            self.target.executor_for(probe).zip(self.target.function(case.function))
        else {
            return Ok(case.modelled());
        };
        let mut run = |call: Call<'_>, outputs: &[&str]| {
            let mut completed = executor.run(pe, function, slice::from_ref(&call)).remove(0)?;
            *cycles = completed.cost.cycles;
            let bytes = outputs.iter().filter_map(|name| completed.take(name));
            let bytes: Vec<u8> = bytes.flat_map(|it| it.to_vec()).collect();
            Ok(completed.refusal.is_none().then(|| case.comparable(bytes)))
        };
        match &case.question {
            Question::Gcm(gcm) => run(gcm.call(), &["pt", "ct", "tag"]),
            Question::Ring(job) => run(job.call(), &["out"]),
            Question::Hash => case
                .answer(|message, length| {
                    run(hash_call(function, message, length), &["out"])
                        .map(Option::unwrap_or_default)
                })
                .map(Some),
        }
    }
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
