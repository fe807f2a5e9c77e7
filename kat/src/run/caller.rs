//! Makes the calls of steps on the target, and stops calling a PE that has hung.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::{StreamExt, stream};
use pqcha_devices::{Probe, Target};
use pqcha_runtime::spec::Meaning;
use pqcha_runtime::{Breach, Calling, Cost, Cycles, Error, Executor, Stage, block_on};

use crate::diagnosis::PlaceInBatch;
use crate::record::{Answer, FunctionId, Question, Step};

/// What a call gave.
#[derive(Clone)]
pub(super) struct Response {
    pub result: Result<Answer, Error>,
    /// The call's cycles, if the device counts them.
    pub cycles: Option<Cycles>,
    /// Where it stood in its start, if a check has made it share one with other calls.
    pub place_in_batch: Option<PlaceInBatch>,
}

impl Response {
    fn uncounted(result: Result<Answer, Error>) -> Self {
        Self { result, cycles: None, place_in_batch: None }
    }
}

pub(super) struct Caller<'a> {
    pub target: &'a Target,
    /// The functions that are not tried again, each with the reason.
    retired: Mutex<HashMap<FunctionId, String>>,
    largest_batch: AtomicUsize,
}

impl<'a> Caller<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self { target, retired: Mutex::default(), largest_batch: AtomicUsize::new(0) }
    }

    /// Returns the most calls that have gone to the device together.
    pub fn largest_batch(&self) -> usize {
        self.largest_batch.load(Ordering::Relaxed)
    }

    pub fn calling(&self) -> Calling {
        self.target.executor().map(Executor::calling).unwrap_or_default()
    }

    /// Returns the name of the PE that offers `function`. The model has no PEs.
    pub fn pe_name(&self, function: FunctionId) -> Option<&'a str> {
        let (pe, _) = function.find(self.target.executor()?).ok()?;
        Some(&pe.name)
    }

    /// Makes the calls of `steps`, which are of one function, on one PE instance.
    pub fn call_steps(&self, steps: &[&Step], probe: Probe) -> Vec<Response> {
        if let Some(reason) = steps.iter().find_map(|step| self.objection(step)) {
            return vec![Response::uncounted(Err(Error::Unsupported(reason))); steps.len()];
        }
        let questions: Vec<_> = steps.iter().map(|step| &step.question).collect();
        self.call(&questions, probe)
    }

    /// Asks `questions`, which are of one function, on one PE instance.
    pub fn call(&self, questions: &[&Question], probe: Probe) -> Vec<Response> {
        let Some(executor) = self.target.executor_for(probe) else {
            let answers = questions.iter().map(|question| question.ask_model());
            return answers.map(Response::uncounted).collect();
        };
        let results = Question::ask_all(executor, questions).into_iter().zip(questions);
        results.map(|(result, question)| self.note(question.function(), probe, result)).collect()
    }

    /// Sends `questions`, which are of `function`, in batches over all instances of its PE.
    pub fn call_in_batches(
        &self,
        executor: &Executor,
        function: FunctionId,
        questions: &[&Question],
    ) -> Vec<Response> {
        let mut responses = Vec::with_capacity(questions.len());
        if let Err(error) = self.run_pipeline(executor, function, questions, &mut responses) {
            // If only the clearing of secrets has failed, the last call answers for it.
            responses.truncate(questions.len() - 1);
            responses.resize(questions.len(), Response::uncounted(Err(error)));
        }
        responses
    }

    fn run_pipeline(
        &self,
        executor: &Executor,
        function: FunctionId,
        questions: &[&Question],
        responses: &mut Vec<Response>,
    ) -> Result<Cost, Error> {
        let (pe, _) = function.find(executor)?;
        let stage = Stage::new(executor, pe, |executor, batch: Vec<Question>| {
            Question::ask_all(executor, &batch.iter().collect::<Vec<_>>())
        })?;
        let batch = questions.len().min(self.calling().batch());
        self.largest_batch.fetch_max(batch, Ordering::Relaxed);

        let results = stage.run(stream::iter(questions.iter().copied().cloned()));
        block_on(results.for_each(|result| {
            responses.push(self.note(function, Probe::Plain, result));
            std::future::ready(())
        }))?;
        block_on(stage.close())?
    }

    /// Makes a response of `result`, and retires `function` if another try would cost a whole deadline.
    pub fn note(
        &self,
        function: FunctionId,
        probe: Probe,
        result: Result<(Answer, Cost), Error>,
    ) -> Response {
        let error = match result {
            Ok((answer, cost)) => {
                return Response { cycles: cost.cycles, ..Response::uncounted(Ok(answer)) };
            }
            Err(error) => error,
        };
        let reason = match &error {
            Error::Hung { pe, .. } => Some(format!("`{pe}` has hung, and is not used again")),
            Error::Busy { pe, .. } => Some(format!("`{pe}` stayed busy, and is not tried again")),
            Error::Hardware(fault) if fault.breach == Breach::Deadline && probe == Probe::Plain => {
                Some("the core has used up its cycles, and is not tried again".into())
            }
            _ => None,
        };
        if let Some(reason) = reason {
            self.retired().insert(function, reason);
        }
        Response::uncounted(Err(error))
    }

    fn retired(&self) -> MutexGuard<'_, HashMap<FunctionId, String>> {
        self.retired.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells whether the PE for `function` has any return value with which to refuse an input.
    pub fn can_refuse(&self, function: FunctionId) -> bool {
        let found = self.target.executor().and_then(|executor| function.find(executor).ok());
        found.is_none_or(|(_, function)| {
            function.returns.iter().any(|(_, meaning)| matches!(meaning, Meaning::Refused(_)))
        })
    }

    /// Says why the target cannot be asked `step`, if it cannot.
    pub fn objection(&self, step: &Step) -> Option<String> {
        let retired = self.retired().get(&step.function()).cloned();
        retired.or_else(|| self.cannot_express(step))
    }

    /// Says why the PE's interface cannot hold `step` or its answer, if it cannot.
    pub fn cannot_express(&self, step: &Step) -> Option<String> {
        if let Some(inexpressible) = &step.inexpressible {
            return Some(inexpressible.reason.clone());
        }
        // A user's core for a NIST call may leave the checks of its inputs to the host. A core that
        // opens a GCM message cannot, so it is not excused.
        let refusal = step.refusal?;
        if !self.target.has_cores() || step.question.request().is_none() {
            return None;
        }
        let (pe, function) = step.function().find(self.target.executor()?).ok()?;
        if function.returns.iter().any(|(_, meaning)| *meaning == Meaning::Refused(refusal)) {
            return None;
        }
        Some(format!("`{}` has no return value with which to refuse an input", pe.name))
    }
}
