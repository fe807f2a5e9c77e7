//! Records that come from no file: the checks beyond the vectors, and random cases.
//!
//! Every input and every expected answer comes from the reference model, so each check tests one PE.
//! What is particular to a scheme's checks stands in its folder of `pqcha-software`. This folder uses
//! `record`, `secrets` and `formats`.

pub(crate) mod functions;
mod random;
mod simulation;
mod timing;

use pqcha_runtime::spec::{Convention, Limits};
use pqcha_runtime::{Op, Scheme};
use pqcha_software::algorithm::{Check, Checks, Scope};
use pqcha_software::schemes::algorithm;

use crate::problem::Problem;
use crate::record::{Manner, Pending, Question, Record, Records, Stated, Step, Subject};
use functions::Series;

/// What stands for the file of a check.
pub(crate) const CHECKS_NAME: &str = "checks beyond the vectors";

/// What stands for the file of a random case.
pub(crate) const RANDOM_NAME: &str = "random cases";

/// What the summary shows in place of a file's dialect, for vectors that the model has made.
const MODELLED_FORMAT: &str = "the model's answers";

/// An official set has this many records.
pub(crate) const CASES_FOR_OFFICIAL_SET: u64 = 100;

/// Which checks are wanted. Only the seed and the thoroughness change which check has which number.
pub(crate) struct CheckChoice {
    pub scope: Scope,
    /// The convention of a lone block.
    pub convention: Option<Convention>,
    /// The checks that only a simulation can make are wanted too.
    pub is_simulated: bool,
    /// Only the check with this number is needed, so the others may be left out.
    pub only: Option<u64>,
}

/// Makes the checks for `subject`: the wrong inputs and rare paths that no official file reaches.
pub(crate) fn checks(subject: Subject, choice: &CheckChoice) -> Result<Records, Problem> {
    let CheckChoice { scope, convention, is_simulated, .. } = choice;
    let stated = Stated { limits: scope.limits.clone(), convention: convention.clone() };
    match subject {
        Subject::Scheme(scheme) => checks_of_scheme(scheme, choice, &stated),
        Subject::Function(function) => {
            let Scope { seed, is_thorough, .. } = *scope;
            let series = Series::Checks { seed, is_simulated: *is_simulated, is_thorough };
            let mut records: Vec<_> = functions::records(function, series, &stated).collect();
            if *is_simulated {
                let first_id = records.len() as u64;
                let timing = timing::records(subject, scope, &stated, &seed_label(seed), first_id)?;
                records.extend(timing.into_iter().map(|(_, pending)| Ok(pending)));
            }
            Ok(Box::new(records.into_iter()))
        }
    }
}

/// Makes `count` random cases for `subject`.
pub(crate) fn random_cases(subject: Subject, stated: Stated, seed: u64, count: u64) -> Records {
    match subject {
        Subject::Scheme(scheme) => Box::new((0..count).map(move |id| {
            let limits = stated.limits.clone();
            let build = move || random::case(scheme, &limits, seed, id);
            Ok(Pending::generated(subject, &seed_label(seed), build))
        })),
        Subject::Function(function) => {
            functions::records(function, Series::Random { seed, count }, &stated)
        }
    }
}

/// Makes the cases that stand for the official set of `scheme`, on PEs that do not take its messages.
pub(crate) fn cases_within(scheme: Scheme, limits: Limits) -> Records {
    Box::new((0..CASES_FOR_OFFICIAL_SET).map(move |id| {
        let limits = limits.clone();
        let build = move || random::plain_case(scheme, &limits, id);
        Ok(Pending::generated(Subject::Scheme(scheme), MODELLED_FORMAT, build))
    }))
}

/// Makes one call of `op` with valid random inputs.
pub(crate) fn valid_call(scheme: Scheme, op: Op, limits: &Limits, seed: u64) -> Option<Question> {
    let questions = random::plain_case(scheme, limits, seed).ok()?.steps.into_iter();
    let mut questions = questions.map(|step| step.question);
    // The damaged input of a case comes after the valid one.
    questions.find(|question| question.request().is_some_and(|request| request.op() == op))
}

/// Returns what the summary shows in place of a file's dialect.
fn seed_label(seed: u64) -> String {
    format!("seed {seed}")
}

/// Numbers the checks that every PE gets first, then those under other conditions, then the batches,
/// and last those of timing.
fn checks_of_scheme(
    scheme: Scheme,
    choice: &CheckChoice,
    stated: &Stated,
) -> Result<Records, Problem> {
    let scope = &choice.scope;
    let mut checks = Checks::new(scheme, scope.clone());
    algorithm(scheme).add_checks(&mut checks)?;
    let (batches, for_every_pe): (Vec<_>, Vec<_>) =
        checks.into_list().into_iter().partition(|check| check.is_batch);

    let subject = Subject::Scheme(scheme);
    let mut label = seed_label(scope.seed);
    if scope.is_thorough {
        label += ", thorough";
    }
    let pending = |id: u64, check: Check| {
        let pack = check.pack;
        let pending = Pending::generated(subject, &label, move || record_of(scheme, id, check));
        // The inputs of all checks are in memory already, so they need not be run in chunks.
        Pending { pack, weight: 0, ..pending }
    };
    let mut numbered = Vec::new();
    let mut ids = 0..;
    for (check, id) in for_every_pe.into_iter().zip(&mut ids) {
        numbered.push((id, pending(id, check)));
    }
    for (record, id) in simulation::records(scheme, scope)?.into_iter().zip(&mut ids) {
        if choice.is_simulated {
            let build = move || Ok(Record { id, ..record });
            numbered.push((id, Pending::generated(subject, &label, build)));
        }
    }
    for (check, id) in batches.into_iter().zip(&mut ids) {
        if !check.is_left_out || choice.only.is_some() {
            numbered.push((id, pending(id, check)));
        }
    }
    if choice.is_simulated {
        numbered.extend(timing::records(subject, scope, stated, &label, ids.start)?);
    }
    numbered.retain(|&(id, _)| choice.only.is_none_or(|only| only == id));
    Ok(Box::new(numbered.into_iter().map(|(_, pending)| Ok(pending))))
}

/// Gives each call of `check` the model's answer, which must be the kind that the check is made for.
fn record_of(scheme: Scheme, id: u64, check: Check) -> Result<Record, Problem> {
    let Check { title, calls, is_batch, aim, .. } = check;
    let mut steps = Vec::with_capacity(calls.len());
    for call in calls {
        let step = Step::modelled(Question::Nist(scheme, call.request))?;
        if step.refusal != call.refusal {
            let cause = format!("the model contradicts the check `{title}`: a fault in pqcha");
            return Err(Problem::new(cause));
        }
        steps.push(step);
    }
    let manner = if is_batch { Manner::Batch } else { Manner::Sequence };
    Ok(Record { id, steps, title: Some(title), manner, aim, ..Record::default() })
}
