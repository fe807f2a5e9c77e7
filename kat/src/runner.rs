//! Runs a stream of records on all cores, a bounded chunk at a time, and counts in their order.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pqcha_devices::{Probe, Target};
use pqcha_runtime::spec::Meaning;
use pqcha_runtime::{Cost, Cycles, Error, Op, Pipeline, Reply, Scheme};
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

/// A record that is about to run.
struct Due<'a> {
    scheme: Scheme,
    format: String,
    wanted: &'a [(Scheme, Op)],
    record: Record,
    /// For each run of steps of one operation, what a pipeline has already given.
    answers: Vec<Option<Answer>>,
}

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
            let chunk = next_chunk(
                &mut records,
                self.target.executor().map_or(1, |it| it.calling().batch()),
            );
            if chunk.is_empty() {
                break;
            }
            let build = |pending: Result<Pending, Problem>| {
                let Pending { scheme, format, build, .. } = pending?;
                let record = build()?;
                let wanted = if self.plan.has_record(source.1, record.id) { wanted } else { &[] };
                Ok(Due { scheme, format, wanted, record, answers: Vec::new() })
            };
            let mut due: Vec<_> = chunk.into_par_iter().with_max_len(1).map(build).collect();
            self.stream(&mut due);
            let check =
                |due: Result<Due, Problem>| due.map(|it| (it.format.clone(), self.check(it)));
            let results: Vec<_> = due.into_par_iter().with_max_len(1).map(check).collect();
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

    /// With batches or a number of instances, streams the calls of `due` through a pipeline for each PE. Calls
    /// that must follow each other on one instance, or need other conditions, are left.
    fn stream(&self, due: &mut [Result<Due, Problem>]) {
        let Some(executor) = self.target.executor().filter(|it| it.calling().is_pipelined()) else {
            return;
        };
        let mut queues = BTreeMap::<_, Vec<_>>::new();
        for Due { scheme, wanted, record, answers, .. } in due.iter_mut().flatten() {
            let is_plain = record.probe == Probe::Plain || self.target.conditions().is_none();
            let groups = record.steps.chunk_by(|a, b| a.request.op() == b.request.op());
            answers.resize(groups.clone().count(), None);
            for (steps, answer) in groups.zip(answers) {
                let call = (*scheme, steps[0].request.op());
                if let [step] = steps
                    && is_plain
                    && wanted.contains(&call)
                    && self.objection(*scheme, &[step]).is_none()
                {
                    queues.entry(call).or_default().push((&step.request, answer));
                }
            }
        }
        for ((scheme, op), queue) in queues {
            let (requests, mut answers): (Vec<_>, Vec<_>) = queue.into_iter().unzip();
            let mut done = 0;
            let ended = Pipeline::new(executor, scheme, op).and_then(|pipeline| {
                pipeline.measure_blocking(requests.into_iter().cloned(), |result| {
                    *answers[done] = Some(self.answer((scheme, op), Probe::Plain, result));
                    done += 1;
                })?;
                pipeline.close_blocking()
            });
            if let Err(error) = ended {
                // If only the clearing of secrets has failed, the last call answers for it.
                let from = done.min(answers.len() - 1);
                answers.drain(from..).for_each(|it| *it = Some((Err(error.clone()), None)));
            }
        }
    }

    fn check(&self, Due { scheme, wanted, record, answers, .. }: Due) -> Checked {
        let (mut calls, mut streamed) = (Vec::new(), answers.into_iter());
        for steps in record.steps.chunk_by(|a, b| a.request.op() == b.request.op()) {
            let (op, streamed) = (steps[0].request.op(), streamed.next().flatten());
            if !wanted.contains(&(scheme, op)) {
                calls.extend(steps.iter().map(|_| None));
                continue;
            }
            let pe = self.target.executor().and_then(|executor| executor.find(scheme, op).ok());
            let pe = pe.map(|(pe, _)| pe.name.as_str());
            let answers = match streamed {
                Some(answer) => vec![answer],
                None => self.perform(scheme, record.probe, &steps.iter().collect::<Vec<_>>()),
            };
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
        if let Some(why) = self.objection(scheme, steps) {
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
        let results = executor.measure_all(scheme, &requests);
        results.into_iter().map(|result| self.answer((scheme, op), probe, result)).collect()
    }

    /// Retires the operation if `result` shows that another try would cost as much.
    fn answer(
        &self,
        call: (Scheme, Op),
        probe: Probe,
        result: Result<(Reply, Cost), Error>,
    ) -> Answer {
        let why = match &result {
            Err(Error::Hung { pe, .. }) => Some(format!("`{pe}` has hung, and is not used again")),
            Err(Error::Busy { pe, .. }) => {
                Some(format!("`{pe}` stayed busy, and is not tried again"))
            }
            Err(error) if is_costly(error) && probe == Probe::Plain => {
                Some("the core has used up its cycles, and is not tried again".into())
            }
            _ => None,
        };
        why.into_iter().for_each(|why| drop(self.retired().insert(call, why)));
        let cycles = result.as_ref().ok().and_then(|(_, cost)| cost.cycles);
        (result.map(|(reply, _)| reply), cycles)
    }

    fn retired(&self) -> MutexGuard<'_, HashMap<(Scheme, Op), String>> {
        self.retired.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Why the target cannot be asked `steps`, which are of one operation.
    fn objection(&self, scheme: Scheme, steps: &[&Step]) -> Option<String> {
        let retired = self.retired().get(&(scheme, steps[0].request.op())).cloned();
        retired.or_else(|| steps.iter().find_map(|step| self.cannot_express(scheme, step)))
    }

    fn cannot_express(&self, scheme: Scheme, step: &Step) -> Option<String> {
        step.inexpressible.clone().or_else(|| {
            let refusal = Meaning::Refused(step.refusal.filter(|_| self.target.has_cores())?);
            let (pe, function) = self.target.executor()?.find(scheme, step.request.op()).ok()?;
            let can_refuse = function.returns.iter().any(|(_, meaning)| *meaning == refusal);
            (!can_refuse)
                .then(|| format!("`{}` has no return value with which to refuse an input", pe.name))
        })
    }
}

/// Enough records to keep every core busy, and to fill batches. It ends with the first problem.
fn next_chunk(records: &mut Records, batch: usize) -> Vec<Result<Pending, Problem>> {
    let (mut chunk, mut weight) = (Vec::new(), 0);
    while weight < limits::CHUNK && chunk.len() < batch.max(64) * rayon::current_num_threads() {
        let Some(next) = records.next() else { break };
        weight += next.as_ref().map_or(limits::CHUNK, |pending| pending.weight);
        chunk.push(next);
    }
    chunk
}
