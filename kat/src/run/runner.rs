//! The one runner for NIST calls, hashes, GCM and ring jobs. It runs a stream of records on all
//! cores, a bounded chunk at a time, and counts them in their order.

use pqcha_devices::{Probe, Target};
use pqcha_runtime::Error;
use rayon::prelude::*;

use super::caller::{Caller, Response};
use super::judge::Judge;
use super::window::{CallState, Due, Window};
use crate::diagnosis::diagnose;
use crate::limits;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{Answer, FunctionId, Kind, Pending, Record, Records, Step, Subject};
use crate::summary::{Blame, Failure, Feature, Outcome, Suite, Tally};

const UNSTEADY: &str = "the call is right when it is repeated: \
                        state is left from an earlier one, or the fault comes and goes";

/// Records to run, and where they come from.
pub(super) struct Stream<'a> {
    /// The file, or what stands for one.
    pub name: &'a str,
    pub kind: Kind,
    pub records: Records,
    /// The functions to call. The steps of any other are left out.
    pub functions: &'a [FunctionId],
}

/// A record that has run.
pub(super) struct Checked {
    pub subject: Subject,
    format: String,
    pub record: Record,
    /// What came of each step, or `None` if it was not asked for.
    calls: Vec<Option<(Response, Outcome)>>,
}

impl Checked {
    /// Lists each step's answer, if it got one.
    pub fn answers(&self) -> Vec<Option<&Answer>> {
        let responses = self.calls.iter().map(|call| call.as_ref().map(|(response, _)| response));
        responses.map(|response| response?.result.as_ref().ok()).collect()
    }

    /// Tells whether a call was wrong, or the device failed at it.
    pub fn went_wrong(&self) -> bool {
        let mut outcomes = self.calls.iter().flatten().map(|(_, outcome)| outcome);
        outcomes.any(|outcome| matches!(outcome, Outcome::Failed(_) | Outcome::Fault(_)))
    }
}

pub(super) struct Runner<'a> {
    caller: Caller<'a>,
    plan: &'a Plan,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, plan: &'a Plan) -> Self {
        Self { caller: Caller::new(target), plan }
    }

    /// Returns the most calls that have gone to the device together.
    pub fn largest_batch(&self) -> usize {
        self.caller.largest_batch()
    }

    /// Runs `stream` up to its first problem, and adds to `suites` one for each subject in it.
    /// `each` sees every record, in order.
    pub fn run(
        &self,
        stream: Stream<'_>,
        suites: &mut Vec<Suite>,
        each: &mut dyn FnMut(&Checked),
    ) -> Result<(), Problem> {
        let Stream { name, kind, mut records, functions } = stream;
        let first_suite = suites.len();
        let mut window = Window::default();
        while !self.plan.cancel.is_cancelled() {
            let build = |pending| self.build(pending, kind, functions);
            window.fill(&mut records, self.caller.calling(), build);
            if window.records.is_empty() {
                return window.end.unwrap_or(Ok(()));
            }
            let ready_count = window.send_batches(&self.caller);
            let ready: Vec<_> = window.records.drain(..ready_count).collect();
            let results: Vec<_> =
                ready.into_par_iter().with_max_len(1).map(|due| self.check(due)).collect();
            for checked in results {
                each(&checked);
                if checked.calls.iter().all(Option::is_none) {
                    continue;
                }
                let is_its_suite = |&index: &usize| {
                    suites[index].subject == checked.subject
                        && suites[index].format == checked.format
                };
                let index = (first_suite..suites.len()).find(is_its_suite).unwrap_or(suites.len());
                if index == suites.len() {
                    suites.push(Suite::new(name, kind, checked.subject, &checked.format));
                }
                self.count(&mut suites[index], checked);
            }
        }
        Ok(())
    }

    /// Decodes a record, and marks the steps that are to run.
    fn build(
        &self,
        pending: Pending,
        kind: Kind,
        functions: &[FunctionId],
    ) -> Result<Due, Problem> {
        let Pending { subject, format, weight, build, .. } = pending;
        let record = build()?;
        let is_offered = |step: &Step| functions.contains(&step.function());
        // If the device has no PE for any call of a file's record, those calls count as skipped.
        let is_skipped_whole = kind == Kind::Vectors && !record.steps.iter().any(is_offered);
        let state = |step: &Step| {
            let is_wanted = self.plan.has_record(kind, record.id)
                && if is_skipped_whole {
                    self.plan.asks_for(step.function())
                } else {
                    is_offered(step)
                };
            if is_wanted { CallState::Waiting } else { CallState::Unwanted }
        };
        let calls = record.steps.iter().map(state).collect();
        Ok(Due { subject, format, record, weight, calls })
    }

    /// Makes the calls of a record that no pipeline has made, and judges all its answers.
    fn check(&self, due: Due) -> Checked {
        let Due { subject, format, record, calls: mut states, .. } = due;
        let mut calls = Vec::with_capacity(record.steps.len());
        for steps in self.groups(&record) {
            let responses = match std::mem::replace(&mut states[calls.len()], CallState::Unwanted) {
                CallState::Unwanted => {
                    calls.extend(steps.iter().map(|_| None));
                    continue;
                }
                CallState::Waiting => {
                    self.caller.call_steps(&steps.iter().collect::<Vec<_>>(), record.probe)
                }
                CallState::Answered(response) => vec![*response],
            };
            let outcomes = self.judge_group(&record, steps, &responses);
            calls.extend(responses.into_iter().zip(outcomes).map(Some));
        }
        Checked { subject, format, record, calls }
    }

    /// Splits the steps of `record` into groups that run back to back on one PE instance. Outside a
    /// sequence, a step that is batched or cannot be expressed stands alone.
    fn groups<'r>(&self, record: &'r Record) -> Vec<&'r [Step]> {
        let stands_alone = |step: &Step| {
            self.caller.calling().is_pipelined() || self.caller.cannot_express(step).is_some()
        };
        let go_together = |first: &Step, second: &Step| {
            first.function() == second.function()
                && (record.is_sequence || !(stands_alone(first) || stands_alone(second)))
        };
        record.steps.chunk_by(go_together).collect()
    }

    fn judge_group(&self, record: &Record, steps: &[Step], responses: &[Response]) -> Vec<Outcome> {
        // In a check of timing, the first call only warms the core, and the second sets the standard.
        const STANDARD: usize = 1;
        let standard = match (record.probe, responses.get(STANDARD)) {
            (Probe::Calm, Some(response)) => response.cycles,
            _ => None,
        };
        let pe = self.caller.pe_name(steps[0].function());
        let mut outcomes = Vec::with_capacity(steps.len());
        for (index, (step, response)) in steps.iter().zip(responses).enumerate() {
            let judge = Judge { record, step, pe };
            outcomes.push(match standard.zip(response.cycles) {
                Some((valid, altered)) if index > STANDARD && valid.total != altered.total => {
                    judge.timing_leak(valid.total, altered.total)
                }
                _ => judge.judge(&response.result),
            });
        }
        outcomes
    }

    /// Counts a record in `suite`, and diagnoses its failures while they are among the first.
    fn count(&self, suite: &mut Suite, checked: Checked) {
        let record = &checked.record;
        let mut all_calls = Tally::default();
        for (step, call) in record.steps.iter().zip(checked.calls) {
            let Some((response, mut outcome)) = call else { continue };
            let op = step.function().operation();
            let earlier_failures = suite.calls.get(&op).map_or(0, |calls| calls.failed);
            if let Outcome::Failed(failure) = &mut outcome
                && earlier_failures < limits::DIAGNOSES
                && failure.field != Failure::CYCLES
            {
                diagnose(failure, record, step, &response.result);
                if failure.blame == Blame::Pe {
                    failure.diagnosis.extend(self.try_again(step, earlier_failures == 0));
                }
            }
            let call = suite.add_call(record.id, op, outcome, response.cycles);
            if step.function().is_offered_by(self.caller.target) {
                suite.add_features(op, Feature::all_of(step), call);
            }
            all_calls += call;
        }
        suite.add_record(all_calls);
    }

    /// Says what more runs of a failed `step` show. The runs under other conditions are many, so only
    /// the first failure gets them.
    fn try_again(&self, step: &Step, is_first: bool) -> Option<String> {
        if self.caller.objection(step).is_some() {
            return None;
        }
        if is_first && self.caller.target.conditions().is_some() {
            let response =
                self.caller.call(&[&step.question.first_call()], Probe::CrossChecked).pop()?;
            if let Err(error @ Error::Hardware(_)) = response.result {
                return Some(error.to_string());
            }
        }
        let second = self.caller.call_steps(&[step, step], Probe::Plain).pop()?;
        second.result.is_ok_and(|answer| step.accepts(&answer)).then(|| UNSTEADY.into())
    }
}
