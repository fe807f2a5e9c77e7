//! Runs a stream of records on all cores, a bounded chunk at a time, and counts in their order.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pqcha_devices::{Probe, Target};
use pqcha_runtime::spec::Meaning;
use pqcha_runtime::{Calling, Cost, Cycles, Error, Executor, Op, Pipeline, Reply, Request, Scheme};
use rayon::prelude::*;

use crate::diagnosis::diagnose;
use crate::error::Problem;
use crate::judge::{CYCLES, Case, Outcome, is_costly};
use crate::limits;
use crate::plan::Plan;
use crate::record::{Pending, Record, Records, Step};
use crate::summary::{Blame, Kind, Suite, Tally};
use crate::{batches, coverage};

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
    /// Roughly its bytes in memory.
    weight: usize,
    /// For each step, what a pipeline has already given.
    answers: Vec<Option<Answer>>,
}

/// The records that have been read and not yet counted, in their order.
#[derive(Default)]
struct Window<'a> {
    records: VecDeque<Due<'a>>,
    /// How the source has ended, once it has.
    end: Option<Result<(), Problem>>,
}

/// A call that is to go through a pipeline.
struct Waiting<'a> {
    /// The place of its record in the window.
    record: usize,
    request: &'a Request,
    answer: &'a mut Option<Answer>,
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
    largest_batch: AtomicUsize,
}

impl<'a> Runner<'a> {
    pub fn new(target: &'a Target, plan: &'a Plan) -> Self {
        Self { target, plan, retired: Mutex::default(), largest_batch: AtomicUsize::new(0) }
    }

    /// The most calls that have gone to the device together.
    pub fn largest_batch(&self) -> usize {
        self.largest_batch.load(Ordering::Relaxed)
    }

    fn calling(&self) -> Calling {
        self.target.executor().map(Executor::calling).unwrap_or_default()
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
        let asked = self.plan.calls();
        let build = |pending: Pending| {
            let Pending { scheme, format, weight, build, .. } = pending;
            let record = build()?;
            let is_wanted = |step: &Step| wanted.contains(&(scheme, step.request.op()));
            let wanted = if !self.plan.has_record(source.1, record.id) {
                &[]
            } else if source.1 == Kind::Vectors && !record.steps.iter().any(is_wanted) {
                // The device has no PE for any call of the record, so those asked for are skipped.
                &asked[..]
            } else {
                wanted
            };
            let answers = vec![None; record.steps.len()];
            Ok(Due { scheme, format, wanted, record, weight, answers })
        };
        let mut window = Window::default();
        while !self.plan.cancel.is_cancelled() {
            window.fill(&mut records, self.calling(), build);
            if window.records.is_empty() {
                return window.end.unwrap_or(Ok(()));
            }
            let ready_count = self.send_batches(&mut window);
            let ready: Vec<_> = window.records.drain(..ready_count).collect();
            let check = |due: Due| (due.format.clone(), self.check(due));
            let results: Vec<_> = ready.into_par_iter().with_max_len(1).map(check).collect();
            for (format, checked) in results {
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

    /// With batches or a number of instances, sends the window's calls through a pipeline for each PE.
    /// Gives the number of records at its front of which no call waits for a batch to fill.
    fn send_batches(&self, window: &mut Window) -> usize {
        let mut ready = window.records.len();
        let Some(executor) = self.target.executor().filter(|_| self.calling().is_pipelined())
        else {
            return ready;
        };
        let has_ended = window.end.is_some();
        for (call, mut queue) in self.queues(window) {
            if !has_ended {
                let sent = batches::sent_now(self.calling(), queue.len(), queue[0].record == 0);
                ready = queue.get(sent).map_or(ready, |left| ready.min(left.record));
                queue.truncate(sent);
            }
            if !queue.is_empty() {
                self.send(executor, call, queue);
            }
        }
        ready
    }

    /// The unanswered calls of each PE, but for those that need an order or other conditions.
    fn queues<'w>(&self, window: &'w mut Window) -> BTreeMap<(Scheme, Op), Vec<Waiting<'w>>> {
        let mut queues = BTreeMap::<_, Vec<_>>::new();
        for (place, due) in window.records.iter_mut().enumerate() {
            let record = &due.record;
            let needs_order = record.is_sequence && record.steps.len() > 1;
            let needs_conditions =
                record.probe != Probe::Plain && self.target.conditions().is_some();
            if needs_order || needs_conditions {
                continue;
            }
            for (step, answer) in record.steps.iter().zip(&mut due.answers) {
                let call = (due.scheme, step.request.op());
                if answer.is_none()
                    && due.wanted.contains(&call)
                    && self.objection(due.scheme, &[step]).is_none()
                {
                    let waiting = Waiting { record: place, request: &step.request, answer };
                    queues.entry(call).or_default().push(waiting);
                }
            }
        }
        queues
    }

    fn send(&self, executor: &Executor, (scheme, op): (Scheme, Op), mut queue: Vec<Waiting>) {
        let requests: Vec<_> = queue.iter().map(|waiting| waiting.request).collect();
        let mut done = 0;
        let ended = Pipeline::new(executor, scheme, op).and_then(|pipeline| {
            let batch = requests.len().min(self.calling().batch());
            self.largest_batch.fetch_max(batch, Ordering::Relaxed);
            pipeline.measure_blocking(requests.into_iter().cloned(), |result| {
                *queue[done].answer = Some(self.answer((scheme, op), Probe::Plain, result));
                done += 1;
            })?;
            pipeline.close_blocking()
        });
        if let Err(error) = ended {
            // If only the clearing of secrets has failed, the last call answers for it.
            let first_failed = done.min(queue.len() - 1);
            for waiting in &mut queue[first_failed..] {
                *waiting.answer = Some((Err(error.clone()), None));
            }
        }
    }

    /// The steps of `record`, in groups that run back to back on one PE instance. Outside a sequence,
    /// a step that is batched or cannot be expressed stands alone.
    fn groups<'r>(&self, scheme: Scheme, record: &'r Record) -> Vec<&'r [Step]> {
        let stands_alone = |step: &Step| {
            self.calling().is_pipelined() || self.cannot_express(scheme, step).is_some()
        };
        let go_together = |first: &Step, second: &Step| {
            first.request.op() == second.request.op()
                && (record.is_sequence || !(stands_alone(first) || stands_alone(second)))
        };
        record.steps.chunk_by(go_together).collect()
    }

    fn check(&self, Due { scheme, wanted, record, mut answers, .. }: Due) -> Checked {
        let mut calls = Vec::new();
        for steps in self.groups(scheme, &record) {
            let op = steps[0].request.op();
            if !wanted.contains(&(scheme, op)) {
                calls.extend(steps.iter().map(|_| None));
                continue;
            }
            let pe = self.target.executor().and_then(|executor| executor.find(scheme, op).ok());
            let pe = pe.map(|(pe, _)| pe.name.as_str());
            let answers = match answers[calls.len()].take() {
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
            let call = suite.add_call(checked.record.id, op, outcome, cycles);
            if self.target.describes(suite.scheme, op) {
                suite.add_features(op, coverage::features(suite.scheme, step), call);
            }
            steps = steps + call;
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

impl<'a> Window<'a> {
    /// Reads and builds as many records as there is room for. The first problem ends the source.
    fn fill(
        &mut self,
        source: &mut Records,
        calling: Calling,
        build: impl Fn(Pending) -> Result<Due<'a>, Problem> + Sync + Send,
    ) {
        let mut weight: usize = self.records.iter().map(|due| due.weight).sum();
        let mut read = Vec::new();
        while self.end.is_none()
            && batches::has_room(calling, self.records.len() + read.len(), weight)
        {
            match source.next() {
                Some(Ok(pending)) => {
                    weight += pending.weight;
                    read.push(pending);
                }
                Some(Err(problem)) => self.end = Some(Err(problem)),
                None => self.end = Some(Ok(())),
            }
        }
        let built: Vec<_> = read.into_par_iter().with_max_len(1).map(build).collect();
        for due in built {
            match due {
                Ok(due) => self.records.push_back(due),
                Err(problem) => {
                    self.end = Some(Err(problem));
                    return;
                }
            }
        }
    }
}
