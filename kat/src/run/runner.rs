//! The one runner for NIST calls, hashes, GCM, ring jobs and lone blocks. It runs a stream of
//! records on all cores, a bounded chunk at a time, and counts them in their order.

use std::sync::atomic::{AtomicBool, Ordering};

use pqcha_devices::{Probe, Target};
use rayon::prelude::*;

use super::caller::{Caller, Response};
use super::examiner::{Examiner, JudgedCall};
use super::gauge::StreamGauge;
use super::judge::Judge;
use super::tasks::{self, Task};
use super::timing;
use super::window::{CallState, Due, Window};
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{Answer, FunctionId, Kind, Manner, Pending, Record, Records, Step, Subject};
use crate::summary::{Feature, Outcome, Suite, Tally};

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
    pub caller: Caller<'a>,
    pub examiner: Examiner,
    plan: &'a Plan,
    /// The plan stops at the first failure, and there has been one.
    has_stopped: AtomicBool,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, plan: &'a Plan) -> Self {
        Self {
            caller: Caller::new(target),
            examiner: Examiner::new(plan),
            plan,
            has_stopped: AtomicBool::new(false),
        }
    }

    /// Tells whether nothing more is to run: the run is cancelled, or has met the failure that it sought.
    pub fn has_ended(&self) -> bool {
        self.plan.cancel.is_cancelled() || self.has_stopped.load(Ordering::Relaxed)
    }

    /// Runs `stream` up to its first problem, and adds to `suites` one for each subject in it.
    /// `each` sees every record, in order.
    pub fn run(
        &mut self,
        stream: Stream<'_>,
        gauge: &StreamGauge<'_>,
        suites: &mut Vec<Suite>,
        each: &mut dyn FnMut(&Checked),
    ) -> Result<(), Problem> {
        let Stream { name, kind, records, functions } = stream;
        let mut records = records.peekable();
        let first_suite = suites.len();
        let mut window = Window::default();
        while !self.has_ended() {
            let build = |pending| {
                gauge.count_read();
                self.build(pending, kind, functions)
            };
            window.fill(&mut records, self.caller.calling(), build);
            if window.records.is_empty() {
                return window.end.unwrap_or(Ok(()));
            }
            let ready_count = window.send_batches(&self.caller);
            let ready: Vec<_> = window.records.drain(..ready_count).collect();
            for checked in self.check_all(ready, gauge) {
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
        let Pending { subject, format, weight, pack, build, .. } = pending;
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
        Ok(Due { subject, format, record, weight, pack, calls })
    }

    /// Runs `records` on all cores, and returns them in their order.
    fn check_all(&self, records: Vec<Due>, gauge: &StreamGauge<'_>) -> Vec<Checked> {
        let tasks = tasks::divide(records, &self.caller, self.plan.stops_at_first_failure);
        let run = |task: Task| {
            let checked = self.check_task(task.records);
            gauge.count_done(checked.len());
            (task.position, checked)
        };
        let mut done: Vec<_> = tasks.into_iter().par_bridge().map(run).collect();
        done.sort_by_key(|&(position, _)| position);
        done.into_iter().flat_map(|(_, checked)| checked).collect()
    }

    /// Runs one record, or the records of a pack.
    fn check_task(&self, mut records: Vec<Due>) -> Vec<Checked> {
        if self.has_stopped.load(Ordering::Relaxed) {
            return Vec::new();
        }
        if records.len() > 1 {
            // A call that the PE cannot be asked is skipped alone, and does not hold up its pack.
            let can_be_asked =
                |due: &&mut Due| self.caller.objection(&due.record.steps[0]).is_none();
            let sharing: Vec<_> = records.iter_mut().filter(can_be_asked).collect();
            let steps: Vec<_> = sharing.iter().map(|due| &due.record.steps[0]).collect();
            let responses = self.caller.call_in_one_start(&steps, Probe::Plain);
            for (due, response) in sharing.into_iter().zip(responses) {
                due.calls[0] = CallState::Answered(response.into());
            }
        }
        let checked: Vec<_> = records.into_iter().map(|due| self.check(due)).collect();
        if self.plan.stops_at_first_failure && checked.iter().any(Checked::went_wrong) {
            self.has_stopped.store(true, Ordering::Relaxed);
        }
        checked
    }

    /// Makes the calls of a record that no pipeline has made, and judges all its answers.
    fn check(&self, due: Due) -> Checked {
        let Due { subject, format, record, calls: mut states, .. } = due;
        if let (Some(varied), Some(CallState::Waiting)) = (&record.timing, states.first()) {
            let calls =
                timing::check(&self.caller, &record, varied).into_iter().map(Some).collect();
            return Checked { subject, format, record, calls };
        }
        let mut calls = Vec::with_capacity(record.steps.len());
        for steps in self.groups(&record) {
            let responses = match std::mem::replace(&mut states[calls.len()], CallState::Unwanted) {
                CallState::Unwanted => {
                    calls.extend(steps.iter().map(|_| None));
                    continue;
                }
                CallState::Waiting => {
                    let steps: Vec<_> = steps.iter().collect();
                    match record.manner {
                        Manner::Batch => self.caller.call_in_one_start(&steps, record.probe),
                        _ => self.caller.call_steps(&steps, record.probe),
                    }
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
                && (record.manner != Manner::Independent
                    || !(stands_alone(first) || stands_alone(second)))
        };
        record.steps.chunk_by(go_together).collect()
    }

    fn judge_group(&self, record: &Record, steps: &[Step], responses: &[Response]) -> Vec<Outcome> {
        let pe = self.caller.pe_name(steps[0].function());
        let judge =
            |(step, response): (_, &Response)| Judge { record, step, pe }.judge(&response.result);
        steps.iter().zip(responses).map(judge).collect()
    }

    /// Counts a record in `suite`, and has its failures examined.
    fn count(&mut self, suite: &mut Suite, checked: Checked) {
        let record = &checked.record;
        let mut all_calls = Tally::default();
        for (step, call) in record.steps.iter().zip(checked.calls) {
            let Some((response, mut outcome)) = call else { continue };
            let op = step.function().operation();
            if !self.plan.stops_at_first_failure {
                let earlier_failures = suite.calls.get(&op).map_or(0, |calls| calls.failed);
                let call = JudgedCall { record, step, response: &response, earlier_failures };
                self.examiner.examine(&self.caller, &call, &mut outcome);
            }
            let call = suite.add_call(record.id, op, outcome, response.cycles);
            if step.function().is_offered_by(self.caller.target) {
                suite.add_features(op, Feature::all_of(step), call);
            }
            all_calls += call;
        }
        suite.add_record(all_calls);
    }
}
