//! Has the simulation find out whether a failure comes from the core's manifest, and says so first.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use pqcha_devices::{Amendment, ManifestFinding, Started};
use pqcha_runtime::{Error, Executor, Transfer};

use super::caller::Caller;
use super::examiner::JudgedCall;
use crate::limits;
use crate::record::{Answer, FunctionId, Question};
use crate::summary::{Blame, Failure, Outcome};

/// A batch is tried again with this many calls. Its second item already shows a wrong stride.
const CALLS_IN_A_BATCH: usize = 3;

#[derive(Default)]
pub(super) struct ManifestExaminer {
    /// The kinds of failure that have been looked into. Each has the name of its breach, if any.
    examined: BTreeSet<(FunctionId, Started, Option<&'static str>)>,
    /// The change that has helped each function.
    amendments: BTreeMap<FunctionId, Amendment>,
}

impl ManifestExaminer {
    /// Adds to `outcome` what the manifest has to do with it. Returns whether it is the cause.
    pub fn examine(
        &mut self,
        caller: &Caller<'_>,
        call: &JudgedCall<'_>,
        outcome: &mut Outcome,
    ) -> bool {
        match outcome {
            Outcome::Fault(Error::Hardware(fault)) => {
                let Some(finding) = self.find(caller, call, Some(fault.breach.name())) else {
                    return false;
                };
                finding.add_to(&mut fault.message);
                matches!(finding, ManifestFinding::Cause(_))
            }
            Outcome::Failed(failure) if is_worth_examining(failure, call) => {
                match self.find(caller, call, None) {
                    Some(ManifestFinding::Cause(amendment)) => {
                        failure.blame = Blame::Manifest;
                        failure.diagnosis.push(amendment.to_string());
                    }
                    Some(ManifestFinding::Remark(remark)) => failure.diagnosis.push(remark),
                    None => {}
                }
                failure.blame == Blame::Manifest
            }
            _ => false,
        }
    }

    /// Searches at the first failure of each kind. For a later one, it tries what has helped before.
    fn find(
        &mut self,
        caller: &Caller<'_>,
        call: &JudgedCall<'_>,
        breach: Option<&'static str>,
    ) -> Option<ManifestFinding> {
        let target = caller.target;
        target.conditions()?;
        let function = call.step.function();
        let trial = Trial::of(caller, call);
        let is_first = self.examined.insert((function, trial.started, breach));
        // A summary shows only the first fault of each kind.
        if !is_first && breach.is_some() {
            return None;
        }
        if let Some(amendment) = self.amendments.get(&function)
            && trial.run(&target.amended(amendment)?).is_ok()
        {
            return Some(ManifestFinding::Cause(amendment.clone()));
        }
        if !is_first {
            return None;
        }
        let (pe, interface) = function.find(target.executor()?).ok()?;
        let finding = target
            .examine_manifest(pe, interface, trial.started, |executor| trial.run(executor))?;
        if let ManifestFinding::Cause(amendment) = &finding {
            self.amendments.insert(function, amendment.clone());
        }
        Some(finding)
    }
}

fn is_worth_examining(failure: &Failure, call: &JudgedCall<'_>) -> bool {
    failure.blame == Blame::Pe
        && failure.field != Failure::CYCLES
        && call.earlier_failures < limits::DIAGNOSES
}

/// The calls of one start, with which a failure is repeated.
struct Trial {
    questions: Vec<Question>,
    started: Started,
}

impl Trial {
    fn of(caller: &Caller<'_>, call: &JudgedCall<'_>) -> Self {
        let own = call.step.question.first_call();
        let place = call.response.place_in_batch.as_ref();
        let is_batched = place.is_some() || caller.calling().batch() > 1;
        if !is_batched || !caller.has_count(call.step.function()) {
            return Self { questions: vec![own], started: Started::Alone };
        }
        let mut questions = vec![own; CALLS_IN_A_BATCH];
        // The failed call comes last, after the first ones of its own batch if those are known.
        let earlier = place.iter().flat_map(|place| place.calls.iter()).take(CALLS_IN_A_BATCH - 1);
        for (question, (earlier, _)) in questions.iter_mut().zip(earlier) {
            question.clone_from(earlier);
        }
        Self { questions, started: Started::InBatch }
    }

    /// Makes the start twice. The error is the first result that differs from the model's.
    fn run(&self, executor: &Executor) -> Result<(), Result<Answer, Error>> {
        let mut calling = executor.calling();
        if self.started == Started::InBatch {
            calling.transfer = Transfer::Packed;
            calling.batch = NonZeroUsize::new(self.questions.len()).unwrap_or(NonZeroUsize::MIN);
        }
        let executor = executor.with_calling(calling);
        let questions: Vec<_> = self.questions.iter().collect();
        for _ in 0..2 {
            for (result, question) in
                Question::ask_all(&executor, &questions).into_iter().zip(&questions)
            {
                let answer = result.map(|(answer, _)| answer);
                if answer.is_err() || answer != question.ask_model() {
                    return Err(answer);
                }
            }
        }
        Ok(())
    }
}
