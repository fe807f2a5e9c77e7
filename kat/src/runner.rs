//! Runs a stream of records on all cores, a bounded chunk at a time, and counts in their order.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use pqcha_devices::{Probe, Target};
use pqcha_runtime::spec::Meaning;
use pqcha_runtime::{Cycles, Error, Op, Reply, Scheme};
use rayon::prelude::*;

use crate::diagnosis::diagnose;
use crate::error::Problem;
use crate::judge::{CYCLES, Case, Outcome, is_costly};
use crate::limits;
use crate::plan::Plan;
use crate::record::{Pending, Record, Records, Step};
use crate::summary::{Blame, Kind, Suite, Tally};

const UNSTEADY: &str = "the call is right when it is repeated: \
                        state is left from an earlier one, or the fault comes and goes";

/// What a call gave, and its cycles if the device counts them.
type Answer = (Result<Reply, Error>, Option<Cycles>);

/// A record that has run.
pub(crate) struct Checked {
    pub scheme: Scheme,
    pub record: Record,
    /// For each step; `None` where its operation was not asked for.
    calls: Vec<Option<(Answer, Outcome)>>,
}

impl Checked {
    /// Each step with its reply, if it got one.
    pub fn replies(&self) -> impl Iterator<Item = (&Step, Option<&Reply>)> {
        let replies = self
            .calls
            .iter()
            .map(|call| call.as_ref().and_then(|((result, _), _)| result.as_ref().ok()));
        self.record.steps.iter().zip(replies)
    }

    /// Whether a call was wrong, or the device failed at it.
    pub fn went_wrong(&self) -> bool {
        self.calls
            .iter()
            .flatten()
            .any(|(_, outcome)| matches!(outcome, Outcome::Failed(_) | Outcome::Fault(_)))
    }
}

pub(crate) struct Runner<'a> {
    target: &'a Target,
    plan: &'a Plan,
    /// Operations that are not tried again, and why.
    retired: Mutex<HashMap<(Scheme, Op), String>>,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, plan: &'a Plan) -> Self {
        Self { target, plan, retired: Mutex::default() }
    }

    /// Runs the `wanted` calls of `records` up to the first problem, and adds a suite for each
    /// scheme in them to `suites`. `each` sees every record in order.
    pub fn run(
        &self,
        source: (&str, Kind),
        wanted: &[(Scheme, Op)],
        mut records: Records,
        suites: &mut Vec<Suite>,
        each: &mut dyn FnMut(&Checked),
    ) -> Result<(), Problem> {
        let before = suites.len();
        while !self.plan.cancel.is_cancelled() {
            let chunk = next_chunk(&mut records);
            if chunk.is_empty() {
                break;
            }
            let check = |pending: Result<Pending, Problem>| {
                let Pending { scheme, format, build, .. } = pending?;
                let record = build()?;
                let wanted = if self.plan.has_record(source.1, record.id) { wanted } else { &[] };
                Ok((format, self.check(scheme, wanted, record)))
            };
            let results: Vec<Result<_, Problem>> =
                chunk.into_par_iter().with_max_len(1).map(check).collect();
            for result in results {
                let (format, checked) = result?;
                each(&checked);
                if checked.calls.iter().all(Option::is_none) {
                    continue;
                }
                let is_its =
                    |suite: &Suite| suite.scheme == checked.scheme && suite.format == format;
                let index = suites[before..]
                    .iter()
                    .position(is_its)
                    .map_or(suites.len(), |index| before + index);
                if index == suites.len() {
                    suites.push(Suite::new(source, checked.scheme, format));
                }
                self.count(&mut suites[index], checked);
            }
        }
        Ok(())
    }

    fn check(&self, scheme: Scheme, wanted: &[(Scheme, Op)], record: Record) -> Checked {
        let mut calls = Vec::new();
        for steps in record.steps.chunk_by(|a, b| a.request.op() == b.request.op()) {
            let op = steps[0].request.op();
            if !wanted.contains(&(scheme, op)) {
                calls.extend(steps.iter().map(|_| None));
                continue;
            }
            let pe = self.target.executor().and_then(|executor| executor.find(scheme, op).ok());
            let pe = pe.map(|(pe, _)| pe.name.as_str());
            let answers = self.perform(scheme, record.probe, &steps.iter().collect::<Vec<_>>());
            let valid =
                answers.get(1).and_then(|answer| answer.1).filter(|_| record.probe == Probe::Calm);
            for (index, (step, answer)) in steps.iter().zip(answers).enumerate() {
                let case = Case { scheme, record: &record, step, pe };
                let outcome = match valid.zip(answer.1) {
                    Some((valid, altered)) if index > 1 && valid.total != altered.total => {
                        case.leak(valid.total, altered.total)
                    }
                    _ => case.judge(&answer.0),
                };
                calls.push(Some((answer, outcome)));
            }
        }
        Checked { scheme, record, calls }
    }

    fn count(&self, suite: &mut Suite, checked: Checked) {
        let mut steps = Tally::default();
        for (step, call) in checked.record.steps.iter().zip(checked.calls) {
            let Some(((result, cycles), mut outcome)) = call else { continue };
            let op = step.request.op();
            let before = suite.calls.get(&op).map_or(0, |calls| calls.failed);
            if let Outcome::Failed(failure) = &mut outcome
                && before < limits::DIAGNOSES
                && failure.field != CYCLES
            {
                diagnose(failure, suite.scheme, (&checked.record, step), &result);
                if failure.blame == Blame::Pe {
                    failure.diagnosis.extend(self.try_again(suite.scheme, step, before == 0));
                }
            }
            steps = steps + suite.add_call(checked.record.id, op, outcome, cycles);
        }
        suite.add_record(steps);
    }

    /// What more runs of a failed `step` show. Those under other conditions are many, so only the first
    /// failure gets them.
    fn try_again(&self, scheme: Scheme, step: &Step, is_first: bool) -> Option<String> {
        if is_first
            && self.target.conditions().is_some()
            && let Some((Err(error @ Error::Hardware(_)), _)) =
                self.perform(scheme, Probe::CrossChecked, &[step]).pop()
        {
            return Some(error.to_string());
        }
        let twice = self.perform(scheme, Probe::Plain, &[step, step]);
        matches!(twice.last(), Some((Ok(reply), _)) if step.mismatch(reply).is_none())
            .then(|| UNSTEADY.into())
    }

    /// Steps of one operation, on one PE instance.
    fn perform(&self, scheme: Scheme, probe: Probe, steps: &[&Step]) -> Vec<Answer> {
        let op = steps[0].request.op();
        let retired = || self.retired.lock().unwrap_or_else(PoisonError::into_inner);
        let objection = retired().get(&(scheme, op)).cloned();
        if let Some(why) =
            objection.or_else(|| steps.iter().find_map(|step| self.objection(scheme, step)))
        {
            return vec![(Err(Error::Unsupported(why)), None); steps.len()];
        }
        let requests: Vec<_> = steps.iter().map(|step| &step.request).collect();
        let Some(executor) = self.target.executor_for(probe) else {
            return self
                .target
                .backend()
                .perform_all(scheme, &requests)
                .into_iter()
                .map(|it| (it, None))
                .collect();
        };
        let answer = |result: Result<(Reply, pqcha_runtime::Cost), Error>| {
            let why = match &result {
                Err(Error::Hung { pe, .. }) => {
                    Some(format!("`{pe}` has hung, and is not used again"))
                }
                Err(Error::Busy { pe, .. }) => {
                    Some(format!("`{pe}` stayed busy, and is not tried again"))
                }
                Err(error) if is_costly(error) && probe == Probe::Plain => {
                    Some("the core has used up its cycles, and is not tried again".into())
                }
                _ => None,
            };
            why.into_iter().for_each(|why| drop(retired().insert((scheme, op), why)));
            let cycles = result.as_ref().ok().and_then(|(_, cost)| cost.cycles);
            (result.map(|(reply, _)| reply), cycles)
        };
        executor.measure_all(scheme, &requests).into_iter().map(answer).collect()
    }

    /// Why the target cannot be asked `step`.
    fn objection(&self, scheme: Scheme, step: &Step) -> Option<String> {
        step.inexpressible.clone().or_else(|| {
            let refusal = Meaning::Refused(step.refusal.filter(|_| self.target.has_cores())?);
            let (pe, function) = self.target.executor()?.find(scheme, step.request.op()).ok()?;
            let can_refuse = function.returns.iter().any(|(_, meaning)| *meaning == refusal);
            (!can_refuse)
                .then(|| format!("`{}` has no return value with which to refuse an input", pe.name))
        })
    }
}

/// Enough records to keep every core busy. It ends with the first problem.
fn next_chunk(records: &mut Records) -> Vec<Result<Pending, Problem>> {
    let (mut chunk, mut weight) = (Vec::new(), 0);
    while weight < limits::CHUNK && chunk.len() < 64 * rayon::current_num_threads() {
        let Some(next) = records.next() else { break };
        weight += next.as_ref().map_or(limits::CHUNK, |pending| pending.weight);
        chunk.push(next);
    }
    chunk
}
