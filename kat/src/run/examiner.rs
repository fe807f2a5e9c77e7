//! Looks into the failures of a run. It runs a failed call again, has it diagnosed, and sums up what
//! a series of checks, or the search for a block's convention, has shown.

use std::collections::BTreeMap;

use pqcha_devices::Probe;
use pqcha_runtime::{Bytes, Error};
use pqcha_software::algorithm::Scope;
use pqcha_software::blocks::BlockJob;
use pqcha_software::functions::{HashJob, Job, StandardFunction};

use super::caller::{Caller, Response};
use super::manifest_blame::ManifestExaminer;
use crate::checks::functions::Series;
use crate::diagnosis::{
    ConventionSearch, Trial, describe_pattern, diagnose, find_hash_order, takes_input_for_valid,
};
use crate::limits;
use crate::plan::Plan;
use crate::record::{Answer, FunctionId, Question, Record, Stated, Step};
use crate::summary::{Blame, Failure, Outcome};

const UNSTEADY: &str = "the call is right when it is repeated: \
                        state is left from an earlier one, or the fault comes and goes";

/// What is known of one function so far.
#[derive(Default)]
struct History {
    /// The suspicion that its first failure has raised, once it has had one. A later failure with
    /// another suspicion may have the same cause, so that suspicion is not voiced.
    first_suspicion: Option<Option<&'static str>>,
    /// It has failed for a reason that would blur the pattern of a series: on the vectors, only within
    /// a batch, or otherwise than by taking an invalid input for valid.
    is_blurred: bool,
    /// The checks of each series that have run, by the name of the series.
    series: BTreeMap<&'static str, Vec<Trial>>,
    /// The search for its convention, once it has failed as a lone block.
    convention: Option<ConventionSearch>,
}

pub(super) struct Examiner {
    /// The run is of one record. Suspicions and patterns rest on other checks, so none is voiced.
    is_of_one_record: bool,
    /// The checks that a lone block must pass under another convention, for that to be named.
    block_checks: Series,
    histories: BTreeMap<FunctionId, History>,
    manifests: ManifestExaminer,
}

/// One call that has been judged.
pub(super) struct JudgedCall<'a> {
    pub record: &'a Record,
    pub step: &'a Step,
    pub response: &'a Response,
    /// The calls of its operation that have failed before it, in its suite.
    pub earlier_failures: u64,
}

impl Examiner {
    pub fn new(plan: &Plan) -> Self {
        let Scope { seed, is_thorough, .. } = plan.scope_of_checks();
        let block_checks = Series::Checks { seed, is_thorough, is_simulated: false };
        Self {
            is_of_one_record: plan.record.is_some(),
            block_checks,
            histories: BTreeMap::new(),
            manifests: ManifestExaminer::default(),
        }
    }

    /// Takes note of `outcome`, and adds a diagnosis to it if it is among the first failures.
    pub fn examine(&mut self, caller: &Caller<'_>, call: &JudgedCall<'_>, outcome: &mut Outcome) {
        let history = self.histories.entry(call.step.function()).or_default();
        if self.manifests.examine(caller, call, outcome) {
            history.is_blurred = true;
            return;
        }
        if let Some(place) = call.record.aim.place
            && matches!(outcome, Outcome::Passed | Outcome::Failed(_))
        {
            let trial = Trial { place, has_failed: !matches!(outcome, Outcome::Passed) };
            if trial.has_failed && !history.is_blurred {
                let answer = call.response.result.as_ref();
                history.is_blurred =
                    !answer.is_ok_and(|answer| takes_input_for_valid(call.step, answer));
            }
            history.series.entry(place.series).or_default().push(trial);
        }
        let Outcome::Failed(failure) = outcome else { return };
        if failure.field == Failure::CYCLES {
            return;
        }
        let output = call.response.result.as_ref().ok().and_then(Answer::only_output);
        // The search makes many calls, which have no place in the waveform of one record.
        if let Question::Job(function, Job::Block(job)) = &call.step.question
            && !self.is_of_one_record
            && (output.is_some() || history.convention.is_some())
        {
            let ask = |job: &BlockJob| ask(caller, *function, Job::Block(job.clone()));
            let search = || ConventionSearch::new(job, self.block_checks, &ask);
            let title = call.record.title.as_deref().unwrap_or_default();
            history.convention.get_or_insert_with(search).add_failure(title, job, output);
        }
        let suspicion = call.record.aim.suspicion.filter(|_| !self.is_of_one_record);
        let mut is_first_suspicion = true;
        if failure.blame != Blame::File {
            is_first_suspicion = *history.first_suspicion.get_or_insert(suspicion) == suspicion;
            history.is_blurred |= call.record.line.is_some();
        }
        if call.earlier_failures >= limits::DIAGNOSES {
            return;
        }

        if let Some(place) = &call.response.place_in_batch
            && failure.blame == Blame::Pe
            && is_right_alone(caller, call.step)
        {
            history.is_blurred = true;
            failure.diagnosis.extend(place.explain(&call.response.result));
            return;
        }
        let is_close = call.earlier_failures < limits::CLOSE_DIAGNOSES;
        diagnose(failure, call.record, call.step, &call.response.result, is_close);
        if failure.blame == Blame::Pe {
            if let (Question::Job(function, Job::Hash(job)), Some(output)) =
                (&call.step.question, output)
            {
                failure.diagnosis.extend(hash_order(caller, *function, job, output));
            }
            let repeated = try_again(caller, call.step, call.earlier_failures == 0);
            let suspicion = suspicion.filter(|_| is_first_suspicion).map(str::to_owned);
            failure.diagnosis.extend(repeated.or(suspicion));
        }
    }

    /// Says for each lone block that has failed whether it only has another convention.
    pub fn conventions(&self) -> Vec<String> {
        let searches = self.histories.values().filter_map(|history| history.convention.as_ref());
        searches.flat_map(ConventionSearch::notes).collect()
    }

    /// Says what the failures of each series of checks have in common.
    pub fn patterns(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.is_of_one_record {
            return notes;
        }
        for (function, history) in self.histories.iter().filter(|(_, history)| !history.is_blurred)
        {
            for pattern in history.series.values().filter_map(|trials| describe_pattern(trials)) {
                notes.push(format!(
                    "in {} {}, {pattern}",
                    function.subject(),
                    function.operation()
                ));
            }
        }
        notes
    }
}

/// Makes one more call of a function that has one output, and returns that output if the PE gives it.
fn ask(caller: &Caller<'_>, function: StandardFunction, job: Job) -> Option<Bytes> {
    let step = Step::new(Question::Job(function, job), []);
    let response = caller.call_steps(&[&step], Probe::Plain).pop()?;
    response.result.ok()?.only_output().cloned()
}

/// Says in which order the PE has the bytes of a hash, if that is why `job` has given `output`.
fn hash_order(
    caller: &Caller<'_>,
    function: StandardFunction,
    job: &HashJob,
    output: &[u8],
) -> Option<String> {
    let id = FunctionId::Standard(function);
    let Stated { limits, .. } = Stated::of(caller.target, id.subject(), &[id]);
    find_hash_order(job, output, &limits, |job| ask(caller, function, Job::Hash(job.clone())))
}

fn is_right_alone(caller: &Caller<'_>, step: &Step) -> bool {
    let response = caller.call_steps(&[step], Probe::Plain).pop();
    response.is_some_and(|response| response.result.is_ok_and(|answer| step.accepts(&answer)))
}

/// Says what more runs of a failed `step` show. The runs under other conditions are many, so only
/// the first failure gets them.
fn try_again(caller: &Caller<'_>, step: &Step, is_first: bool) -> Option<String> {
    if caller.objection(step).is_some() {
        return None;
    }
    if is_first && caller.target.conditions().is_some() {
        let response = caller.call(&[&step.question.first_call()], Probe::CrossChecked).pop()?;
        if let Err(error @ Error::Hardware(_)) = response.result {
            return Some(error.to_string());
        }
    }
    let second = caller.call_steps(&[step, step], Probe::Plain).pop()?;
    second.result.is_ok_and(|answer| step.accepts(&answer)).then(|| UNSTEADY.into())
}
