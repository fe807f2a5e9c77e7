//! The long test of timing. It compares more values of each secret than `kat` does, and repeats some with
//! stalls and in a batch.

use pqcha_devices::simulation::{Conditions, Instrument};
use pqcha_results::leak::{LeakResult, TimingDependence, TimingLeak, TimingTest};
use pqcha_runtime::Error;
use pqcha_software::secrets::{Choice, Secret};
use pqcha_system::Advance;
use rayon::prelude::*;

use super::call::AnyCall;
use super::selection::Tested;
use super::session::{Session, all_secrets, call_with};
use crate::secrets::timing::{Effort, dependence, jobs_per_instance};

/// The second call of each batch has this value, which no first call has. So the
/// host treats all batches alike.
const SECOND_IN_BATCH: Choice = Choice::Drawn(u64::MAX);

/// One series of calls that are compared with each other.
struct Round {
    effort: Effort,
    conditions: Conditions,
    is_batch: bool,
    /// The words that a finding's message begins with. Only a repeat has any.
    opening: String,
}

pub(super) fn run(
    session: &Session<'_>,
    functions: &[&Tested],
    result: &mut LeakResult,
) -> Result<(), Error> {
    let secrets = all_secrets(functions);
    for (index, &(function, secret)) in secrets.iter().enumerate() {
        let description = &secret.description;
        let text = format!(
            "timing, secret {} of {}: {function}, {}",
            index + 1,
            secrets.len(),
            description.title
        );
        (session.progress)(Advance::counted(text, index, secrets.len()));
        let mut test = TimingTest {
            operation: function.operation(),
            secret: description.name.clone(),
            jobs: 0,
            may_show: description.may_show.into(),
        };
        for round in rounds(session, function) {
            let (jobs, dependence) = match compare(session, function, secret, &round) {
                // Such a fault is a matter for `kat`, and does not undo the round before it.
                Err(fault @ Error::Hardware(_)) if !round.opening.is_empty() => {
                    let name = &description.name;
                    let opening = &round.opening;
                    result
                        .notes
                        .push(format!("{function}, `{name}`: {opening}the core fails: {fault}"));
                    continue;
                }
                outcome => outcome?,
            };
            test.jobs += jobs;
            if let Some(mut dependence) = dependence {
                dependence.message.insert_str(0, &round.opening);
                result.timing.push(TimingLeak { operation: function.operation(), dependence });
                break;
            }
        }
        result.timing_tests.push(test);
    }
    Ok(())
}

fn rounds(session: &Session<'_>, function: &Tested) -> Vec<Round> {
    let calm = session.calm;
    let repeat = |conditions, is_batch, opening: &str| Round {
        effort: Effort::REPEAT,
        conditions,
        is_batch,
        opening: opening.into(),
    };
    let stalled = Conditions { stalls: Some(session.settings.seed), ..calm };
    let mut rounds = vec![
        Round { effort: Effort::LONG, ..repeat(calm, false, "") },
        repeat(stalled, false, "with the same stalls in every call, "),
    ];
    if function.takes_batches() {
        rounds.push(repeat(calm, true, "in a batch of 2, "));
    }
    rounds
}

/// Runs one round, and returns the number of its jobs with what they show.
fn compare(
    session: &Session<'_>,
    function: &Tested,
    secret: &Secret<AnyCall>,
    round: &Round,
) -> Result<(usize, Option<TimingDependence>), Error> {
    let (varied, calls) = secret.calls(&round.effort.choices(secret.description.variation))?;
    let second = round.is_batch.then(|| call_with(secret, SECOND_IN_BATCH)).transpose()?;
    let jobs = jobs_per_instance(varied.secret.variation);
    let log_jobs = |call: &AnyCall| -> Result<Vec<_>, Error> {
        let calls: Vec<_> = [call].into_iter().chain(&second).collect();
        let Round { conditions, .. } = *round;
        let instance =
            session.power_up(Instrument::Ports, conditions, session.settings.seed, calls.len())?;
        let mut logs = Vec::new();
        for _ in 0..jobs {
            logs.extend(session.read_on(&instance, function, &calls, conditions)?.into_ports());
        }
        Ok(logs)
    };
    let logs: Vec<_> = calls.par_iter().map(log_jobs).collect::<Result<_, _>>()?;
    Ok((jobs * logs.len(), dependence(&varied, &logs).map(|(_, found)| found)))
}
