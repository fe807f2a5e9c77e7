//! Runs a stream of records on all cores, a bounded chunk at a time, and counts in their order.

use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::{Mutex, PoisonError};

use pqcha_devices::Target;
use pqcha_runtime::{Cancel, Error, Op, Reply, Scheme};
use rayon::prelude::*;

use crate::diagnosis::diagnose;
use crate::error::Problem;
use crate::judge::{Case, Outcome};
use crate::limits;
use crate::record::{Pending, Record, Records, Step};
use crate::summary::{Blame, Fault, Kind, Suite, Tally};

const UNSTEADY: &str = "the call is right when it is repeated: \
                        state is left from an earlier one, or the fault comes and goes";

/// A record that has run.
pub(crate) struct Checked {
    pub scheme: Scheme,
    pub record: Record,
    /// For each step; `None` where its operation was not asked for.
    calls: Vec<Option<(Result<Reply, Error>, Outcome)>>,
}

impl Checked {
    /// Each step with its reply, if it got one.
    pub fn replies(&self) -> impl Iterator<Item = (&Step, Option<&Reply>)> {
        let replies = self
            .calls
            .iter()
            .map(|call| call.as_ref().and_then(|(result, _)| result.as_ref().ok()));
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
    cancel: &'a Cancel,
    /// Operations that are not tried again, and why.
    retired: Mutex<HashMap<(Scheme, Op), String>>,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, cancel: &'a Cancel) -> Self {
        Self { target, cancel, retired: Mutex::default() }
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
        while !self.cancel.is_cancelled() {
            let chunk = next_chunk(&mut records);
            if chunk.is_empty() {
                break;
            }
            let check = |pending: Result<Pending, Problem>| {
                let Pending { scheme, format, build, .. } = pending?;
                Ok((format, self.check(scheme, wanted, build()?)))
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
                count(&mut suites[index], checked, |scheme, step| {
                    self.is_right_again(scheme, step)
                });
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
            for (step, result) in
                steps.iter().zip(self.perform(scheme, op, &steps.iter().collect::<Vec<_>>()))
            {
                let outcome = Case { scheme, record: &record, step, pe }.judge(&result);
                calls.push(Some((result, outcome)));
            }
        }
        Checked { scheme, record, calls }
    }

    /// Whether `step` passes when it follows itself on one instance.
    fn is_right_again(&self, scheme: Scheme, step: &Step) -> bool {
        let twice = self.perform(scheme, step.request.op(), &[step, step]);
        matches!(twice.last(), Some(Ok(reply)) if step.mismatch(reply).is_none())
    }

    /// Steps of one operation, on one PE instance.
    fn perform(&self, scheme: Scheme, op: Op, steps: &[&Step]) -> Vec<Result<Reply, Error>> {
        let retired = || self.retired.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(why) = retired().get(&(scheme, op)) {
            return vec![Err(Error::Unsupported(why.clone())); steps.len()];
        }
        if let Some(why) = steps.iter().find_map(|step| step.inexpressible.clone()) {
            return vec![Err(Error::Unsupported(why)); steps.len()];
        }
        let requests: Vec<_> = steps.iter().map(|step| &step.request).collect();
        let results = self.target.backend().perform_all(scheme, &requests);
        for result in &results {
            // Each further try would cost a deadline, and with a hang another instance.
            let why = match result {
                Err(Error::Hung { pe, .. }) => format!("`{pe}` has hung, and is not used again"),
                Err(Error::Busy { pe, .. }) => {
                    format!("`{pe}` stayed busy, and is not tried again")
                }
                _ => continue,
            };
            retired().insert((scheme, op), why);
        }
        results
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

fn count(suite: &mut Suite, checked: Checked, is_right_again: impl Fn(Scheme, &Step) -> bool) {
    let mut steps = Tally::default();
    for (step, call) in checked.record.steps.iter().zip(checked.calls) {
        let Some((result, outcome)) = call else { continue };
        let (op, mut one) = (step.request.op(), Tally::default());
        match outcome {
            Outcome::Passed => one.passed = 1,
            Outcome::Failed(mut failure) => {
                one.failed = 1;
                if suite.calls.get(&op).is_none_or(|calls| calls.failed < limits::DIAGNOSES) {
                    diagnose(&mut failure, suite.scheme, (&checked.record, step), &result);
                    if failure.blame == Blame::Pe && is_right_again(suite.scheme, step) {
                        failure.diagnosis.push(UNSTEADY.into());
                    }
                }
                if suite.failures.len() < limits::FAILURES {
                    suite.failures.push(*failure);
                }
            }
            Outcome::Skipped(why) => {
                one.skipped = 1;
                *suite.skips.entry((op, why)).or_default() += 1;
            }
            Outcome::Fault(error) => {
                one.skipped = 1;
                let alike = |fault: &&mut Fault| {
                    fault.op == op && discriminant(&fault.error) == discriminant(&error)
                };
                match suite.faults.iter_mut().find(alike) {
                    Some(fault) => fault.calls += 1,
                    None => {
                        suite.faults.push(Fault { record: checked.record.id, op, error, calls: 1 })
                    }
                }
            }
        }
        let calls = suite.calls.entry(op).or_default();
        (*calls, steps) = (*calls + one, steps + one);
    }
    match steps {
        Tally { failed: 1.., .. } => suite.records.failed += 1,
        Tally { skipped: 1.., .. } => suite.records.skipped += 1,
        _ => suite.records.passed += 1,
    }
}
