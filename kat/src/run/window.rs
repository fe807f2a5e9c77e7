//! The records that have been read and are not yet counted. Their calls are gathered into batches.

use std::collections::{BTreeMap, VecDeque};
use std::iter::Peekable;

use pqcha_devices::Probe;
use pqcha_runtime::Calling;
use rayon::prelude::*;

use super::caller::{Caller, Response};
use crate::limits;
use crate::problem::Problem;
use crate::record::{FunctionId, Manner, Pending, Question, Record, Records, Subject};

/// Without `--pes`, this many batches of a PE are under way together, so that transfers overlap.
const BATCHES_AT_ONCE: usize = 2;

/// This many records keep one of the host's cores busy.
const RECORDS_FOR_A_CORE: usize = 64;

/// A record that is about to run.
pub(super) struct Due {
    pub subject: Subject,
    pub format: String,
    pub record: Record,
    /// Roughly the record's bytes in memory.
    pub weight: usize,
    pub pack: Option<u64>,
    /// The state of each step.
    pub calls: Vec<CallState>,
}

impl Due {
    /// Returns the record's pack and function, if its call is to share a start with its neighbours'.
    pub fn shared_start(&self, caller: &Caller<'_>) -> Option<(u64, FunctionId)> {
        let ([step], [CallState::Waiting]) = (&self.record.steps[..], &self.calls[..]) else {
            return None;
        };
        let function = step.function();
        Some((self.pack?, function)).filter(|_| caller.has_count(function))
    }
}

/// How far one step has come.
pub(super) enum CallState {
    /// The step is not asked for.
    Unwanted,
    Waiting,
    /// The step has gone through a pipeline.
    Answered(Box<Response>),
}

/// Where a step stands in the window.
#[derive(Clone, Copy)]
struct Place {
    record: usize,
    step: usize,
}

#[derive(Default)]
pub(super) struct Window {
    /// The records, in the order of their source.
    pub records: VecDeque<Due>,
    /// How the source has ended, once it has.
    pub end: Option<Result<(), Problem>>,
}

impl Window {
    /// Reads as many records as there is room for, and builds them on all cores. The first problem
    /// ends the source. A pack takes the room of one record, and is never cut.
    pub fn fill(
        &mut self,
        source: &mut Peekable<Records>,
        calling: Calling,
        build: impl Fn(Pending) -> Result<Due, Problem> + Sync + Send,
    ) {
        let mut weight: usize = self.records.iter().map(|due| due.weight).sum();
        let mut read = Vec::new();
        let mut count = self.records.len();
        let mut last_pack = None;
        while self.end.is_none() {
            let continues_pack = last_pack.is_some()
                && matches!(source.peek(), Some(Ok(next)) if next.pack == last_pack);
            if !continues_pack && !has_room(calling, count, weight) {
                break;
            }
            match source.next() {
                Some(Ok(pending)) => {
                    count += usize::from(!continues_pack);
                    last_pack = pending.pack;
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

    /// Sends the waiting calls through a pipeline for each PE, if batches or a number of instances
    /// are asked for. Returns how many records at the front have no call that waits for a batch to fill.
    pub fn send_batches(&mut self, caller: &Caller<'_>) -> usize {
        let mut ready = self.records.len();
        let calling = caller.calling();
        let Some(executor) = caller.target.executor().filter(|_| calling.is_pipelined()) else {
            return ready;
        };
        for (function, mut queue) in self.queues(caller) {
            if self.end.is_none() {
                let holds_oldest = queue[0].record == 0;
                let sent = sent_now(calling, queue.len(), holds_oldest);
                if let Some(first_left) = queue.get(sent) {
                    ready = ready.min(first_left.record);
                }
                queue.truncate(sent);
            }
            if queue.is_empty() {
                continue;
            }
            let question =
                |place: &Place| &self.records[place.record].record.steps[place.step].question;
            let questions: Vec<_> = queue.iter().map(question).collect();
            let responses = caller.call_in_batches(executor, function, &questions);
            for (place, response) in queue.into_iter().zip(responses) {
                self.records[place.record].calls[place.step] = CallState::Answered(response.into());
            }
        }
        ready
    }

    /// Lists the waiting calls of each function, but for those that need an order, a start of their
    /// own pack, or other conditions.
    fn queues(&self, caller: &Caller<'_>) -> BTreeMap<FunctionId, Vec<Place>> {
        let is_simulated = caller.target.conditions().is_some();
        let mut queues = BTreeMap::<_, Vec<_>>::new();
        for (record_index, due) in self.records.iter().enumerate() {
            let record = &due.record;
            let needs_order = record.manner != Manner::Independent && record.steps.len() > 1;
            let needs_conditions = record.probe != Probe::Plain && is_simulated;
            if needs_order || needs_conditions || due.shared_start(caller).is_some() {
                continue;
            }
            for (step_index, (step, state)) in record.steps.iter().zip(&due.calls).enumerate() {
                let is_chain = matches!(step.question, Question::Chain(_));
                let is_waiting = matches!(state, CallState::Waiting);
                if is_waiting && !is_chain && caller.objection(step).is_none() {
                    let place = Place { record: record_index, step: step_index };
                    queues.entry(step.function()).or_default().push(place);
                }
            }
        }
        queues
    }
}

/// Tells whether to read another record, with `records` of `bytes` bytes in memory. Batches get the
/// records that they need. Beyond that, a bounded chunk keeps the host's cores busy.
fn has_room(calling: Calling, records: usize, bytes: usize) -> bool {
    let for_batches = if calling.is_pipelined() {
        calling.batch().saturating_mul(calling.instances.map_or(BATCHES_AT_ONCE, usize::from))
    } else {
        1
    };
    let for_one_core = calling.batch().max(RECORDS_FOR_A_CORE);
    let for_all_cores = for_one_core.saturating_mul(rayon::current_num_threads());
    records < for_batches || (bytes < limits::CHUNK && records < for_all_cores)
}

/// Returns how many of a PE's `waiting` calls are sent now. Those that fill no batch wait for more
/// records, unless they hold up the oldest record, which has to make room for more.
fn sent_now(calling: Calling, waiting: usize, holds_oldest: bool) -> usize {
    let in_full_batches = waiting - waiting % calling.batch();
    if in_full_batches == 0 && holds_oldest { waiting } else { in_full_batches }
}
