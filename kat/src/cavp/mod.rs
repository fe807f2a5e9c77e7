//! Tests of SHA-3 and SHAKE, which are functions of a core and belong to no scheme.

mod case;
pub(crate) mod file;
pub(crate) mod generated;

use std::slice;

use case::model;
pub(crate) use case::{Case, Cases};
use pqcha_devices::{Probe, Target};
use pqcha_runtime::spec::Kind as Holds;
use pqcha_runtime::{Call, Cycles, Error};
use rayon::prelude::*;

use crate::error::Problem;
use crate::judge::{Outcome, byte_at, is_costly};
use crate::limits;
use crate::plan::Plan;
use crate::record::first_difference;
use crate::summary::{Blame, Failure, Kind, Suite};

/// What stands for the operation in results.
const OP: &str = "hash";

pub(crate) type HashSuite = Suite<String, String>;

pub(crate) struct HashRunner<'a> {
    pub target: &'a Target,
    pub plan: &'a Plan,
}

impl HashRunner<'_> {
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
        suites: &mut Vec<HashSuite>,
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
                let call = suites[index].add_call(case.id, OP.into(), outcome, cycles);
                suites[index].add_record(call);
                done += 1;
                progress(done);
            }
        }
        drop(cases);
        match lacking.filter(|_| suites.len() == before) {
            Some(function) => Err(Problem::new(format!("the device has no PE for {function}"))
                .hint("`--device rtl` has one")
                .foreign()),
            None => Ok(()),
        }
    }

    fn check(&self, case: &Case, has_run_out: bool) -> (Outcome<String>, Option<Cycles>) {
        if let Some(why) =
            case.inexpressible.or(has_run_out.then_some("the PE has hung, and is not used again"))
        {
            return (Outcome::Skipped(why.into()), None);
        }
        let mut cycles = None;
        let answer = case
            .answer(|message, length| self.hash(case, case.probe, message, length, &mut cycles));
        let failure = |field: &str, offset, message, blame| Failure {
            record: case.id,
            line: case.line,
            op: OP.to_owned(),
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
            Ok(value) => {
                first_difference(&case.expected, &value).map_or(Outcome::Passed, |offset| {
                    let (label, right) = (case.label, case.modelled());
                    let [expected, got] =
                        [&case.expected, &value].map(|bytes| byte_at(bytes, offset));
                    let message = format!(
                        "`{label}` differs at byte {offset}: expected {expected}, got {got}"
                    );
                    let blame = Blame::of(right == value, right == case.expected);
                    let mut failure = failure(label, offset as i64, message, blame);
                    if blame == Blame::Pe
                        && self.target.conditions().is_some()
                        && case.id < limits::DIAGNOSES
                    {
                        let again = self.hash(
                            case,
                            Probe::CrossChecked,
                            &case.message,
                            case.expected.len(),
                            &mut None,
                        );
                        failure.diagnosis.extend(
                            again
                                .err()
                                .filter(|it| matches!(it, Error::Hardware(_)))
                                .map(|it| it.to_string()),
                        );
                    }
                    Outcome::Failed(Box::new(failure))
                })
            }
            Err(error) => Outcome::of_error(&error, |field, offset, message| {
                failure(field, offset, message, Blame::Pe)
            }),
        };
        (outcome, cycles)
    }

    fn hash(
        &self,
        case: &Case,
        probe: Probe,
        message: &[u8],
        length: usize,
        cycles: &mut Option<Cycles>,
    ) -> Result<Vec<u8>, Error> {
        let Some((executor, (pe, function))) =
            self.target.executor_for(probe).zip(self.target.function(case.function))
        else {
            return Ok(model(case.function, message, length));
        };
        let mut call = Call::new().input("m", message).scalar("mlen", message.len() as u64);
        if function.argument("outlen").is_some_and(|it| it.kind == Holds::Scalar) {
            call = call.scalar("outlen", length as u64);
        }
        let mut completed = executor.run(pe, function, slice::from_ref(&call)).remove(0)?;
        *cycles = completed.cost.cycles;
        Ok(completed.take("out").unwrap_or_default().to_vec())
    }
}
