//! Records that come from no file: the checks beyond the vectors, and random cases.
//!
//! Every input and every expected answer comes from the reference model, so each check tests one PE.
//! What is particular to a scheme's checks stands in its folder of `pqcha-software`. This folder uses
//! `record` and `formats`.

pub(crate) mod functions;
mod random;
mod simulation;

use pqcha_runtime::Scheme;
use pqcha_software::algorithm::{Check, Checks};
use pqcha_software::schemes::algorithm;

use crate::problem::Problem;
use crate::record::{Pending, Question, Record, Records, Step, Subject};
use functions::Series;

/// What stands for the file of a check.
pub(crate) const CHECKS_NAME: &str = "checks beyond the vectors";

/// What stands for the file of a random case.
pub(crate) const RANDOM_NAME: &str = "random cases";

/// Makes the checks for `subject`: the wrong inputs and rare paths that no official file reaches.
/// `seed` picks the keys, messages and positions. A simulation gets a few more.
pub(crate) fn checks(subject: Subject, seed: u64, is_simulated: bool) -> Result<Records, Problem> {
    match subject {
        Subject::Scheme(scheme) => checks_of_scheme(scheme, seed, is_simulated),
        Subject::Function(function) => {
            Ok(functions::records(function, Series::Checks { seed, is_simulated }))
        }
    }
}

/// Makes `count` random cases for `subject`.
pub(crate) fn random_cases(subject: Subject, seed: u64, count: u64) -> Records {
    match subject {
        Subject::Scheme(scheme) => Box::new((0..count).map(move |id| {
            let build = move || random::case(scheme, seed, id);
            Ok(Pending::generated(subject, &seed_label(seed), build))
        })),
        Subject::Function(function) => functions::records(function, Series::Random { seed, count }),
    }
}

/// Returns what the summary shows in place of a file's dialect.
fn seed_label(seed: u64) -> String {
    format!("seed {seed}")
}

fn checks_of_scheme(scheme: Scheme, seed: u64, is_simulated: bool) -> Result<Records, Problem> {
    let mut checks = Checks::new(scheme, seed);
    algorithm(scheme).add_checks(&mut checks)?;
    let subject = Subject::Scheme(scheme);
    let label = seed_label(seed);
    let mut records = Vec::new();
    for check in checks.into_list() {
        let id = records.len() as u64;
        records.push(Pending::generated(subject, &label, move || record_of(scheme, id, check)));
    }
    if is_simulated {
        for record in simulation::records(scheme, random::case(scheme, seed, 0)?) {
            let id = records.len() as u64;
            records.push(Pending::generated(subject, &label, move || Ok(Record { id, ..record })));
        }
    }
    Ok(Box::new(records.into_iter().map(Ok)))
}

/// Gives each call of `check` the model's answer, which must be the kind that the check is made for.
fn record_of(scheme: Scheme, id: u64, check: Check) -> Result<Record, Problem> {
    let Check { title, calls } = check;
    let mut steps = Vec::with_capacity(calls.len());
    for call in calls {
        let step = Step::modelled(Question::Nist(scheme, call.request))?;
        if step.refusal != call.refusal {
            let cause = format!("the model contradicts the check `{title}`: a fault in pqcha");
            return Err(Problem::new(cause));
        }
        steps.push(step);
    }
    Ok(Record { id, steps, title: Some(title), is_sequence: true, ..Record::default() })
}
