//! Makes many calls in one start of a PE that has a count.

use std::num::NonZeroUsize;

use pqcha_devices::Probe;
use pqcha_runtime::spec::Function;
use pqcha_runtime::{Breach, Cost, Error, HardwareFault, Transfer};

use super::caller::{Caller, Response};
use crate::diagnosis::{BatchCalls, PlaceInBatch};
use crate::record::{Answer, FunctionId, Question, Step, inputs};

impl Caller<'_> {
    /// Tells whether one start of the PE can stand for many calls of `function`.
    pub fn has_count(&self, function: FunctionId) -> bool {
        let found = self.target.executor().and_then(|executor| function.find(executor).ok());
        found.is_some_and(|(_, function)| function.has_count())
    }

    /// Makes the calls of `steps`, which are of one function, in one start. Without a count, they
    /// follow each other on one instance.
    pub fn call_in_one_start(&self, steps: &[&Step], probe: Probe) -> Vec<Response> {
        let Some(function) = steps.first().map(|step| step.function()) else { return Vec::new() };
        let can_share = steps.len() > 1
            && self.has_count(function)
            && steps.iter().all(|step| self.objection(step).is_none());
        let Some(usual) = self.target.executor_for(probe).filter(|_| can_share) else {
            return self.call_steps(steps, probe);
        };
        let mut calling = usual.calling();
        calling.transfer = Transfer::Packed;
        calling.batch = NonZeroUsize::new(steps.len()).unwrap_or(NonZeroUsize::MIN);
        let executor = usual.with_calling(calling);

        let questions: Vec<_> = steps.iter().map(|step| &step.question).collect();
        let mut results = Question::ask_all(&executor, &questions);
        if let Ok((pe, interface)) = function.find(&executor)
            && was_run_again(interface, steps, &results)
        {
            let message = "it does not return done, though it does for each of the calls alone; \
                           if its count has a limit, give that as `most` in the manifest";
            let mut fault = HardwareFault::new(Breach::Batch, None, message);
            fault.pe.clone_from(&pe.name);
            results[0] = Err(Error::Hardware(fault.into()));
        }
        if let Err(error) = executor.give_back() {
            results[0] = Err(error);
        }

        let calls: BatchCalls =
            steps.iter().map(|step| (step.question.clone(), step.refusal)).collect();
        let respond = |(index, mut result): (usize, Result<_, Error>)| {
            if let Err(Error::Hardware(fault)) = &mut result {
                fault.message = format!("in a batch of {}, {}", steps.len(), fault.message);
            }
            let place_in_batch = Some(PlaceInBatch { calls: calls.clone(), index });
            Response { place_in_batch, ..self.note(function, probe, result) }
        };
        results.into_iter().enumerate().map(respond).collect()
    }
}

/// Tells whether the executor has had to run a batch again call by call, although the PE had no
/// call to refuse. The answers are then right, and would hide that the batch has failed.
fn was_run_again(
    function: &Function,
    steps: &[&Step],
    results: &[Result<(Answer, Cost), Error>],
) -> bool {
    let mut starts = 0;
    for result in results {
        match result {
            Ok((answer, cost)) if answer.refusal.is_none() => starts += cost.bus.interrupts,
            _ => return false,
        }
    }
    // Calls with inputs of other lengths cannot share a start.
    let lengths = |step: &Step| -> Vec<usize> {
        let inputs = step.question.request().map(inputs).unwrap_or_default();
        inputs.iter().map(|(_, bytes)| bytes.len()).collect()
    };
    let is_uniform = steps.iter().all(|step| lengths(step) == lengths(steps[0]));
    is_uniform && starts > steps.len().div_ceil(function.most_calls.get()) as u64
}
