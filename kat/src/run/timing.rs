//! Runs a check of timing: each call on a new instance, whose ports are logged.

use std::num::NonZeroUsize;

use pqcha_devices::Probe;
use pqcha_devices::simulation::{Instrument, PortLog, Reading};
use pqcha_runtime::Error;
use pqcha_software::secrets::Varied;
use rayon::prelude::*;

use super::caller::{Caller, Response};
use super::judge::Judge;
use crate::record::{Question, Record, Step};
use crate::secrets::timing::{dependence, jobs_per_instance};
use crate::summary::Outcome;

/// Every call of a check gives a masked core the masks of this seed.
const MASK_SEED: u64 = 0;

/// Makes the calls of `record`, and judges them. A dependence fails one call that shows it.
pub(super) fn check(
    caller: &Caller<'_>,
    record: &Record,
    varied: &Varied,
) -> Vec<(Response, Outcome)> {
    let jobs = jobs_per_instance(varied.secret.variation);
    let (responses, logs): (Vec<_>, Vec<_>) =
        record.steps.par_iter().map(|step| caller.call_logged(step, jobs)).unzip();
    let judge = |index: usize| {
        let step = &record.steps[index];
        Judge { record, step, pe: caller.pe_name(step.function()) }
    };
    let judged = responses.iter().enumerate();
    let mut outcomes: Vec<_> =
        judged.map(|(index, response)| judge(index).judge(&response.result)).collect();

    if let Some((index, dependence)) = dependence(varied, &logs) {
        outcomes[index] = judge(index).timing_leak(dependence, varied.secret.may_show);
    }
    responses.into_iter().zip(outcomes).collect()
}

impl Caller<'_> {
    /// Makes the call of `step` `jobs` times on a new instance. A job that has not ended has no log.
    fn call_logged(&self, step: &Step, jobs: usize) -> (Response, Vec<PortLog>) {
        let function = step.function();
        let mut logs = Vec::new();
        let mut call = || {
            if let Some(reason) = self.objection(step) {
                return Err(Error::Unsupported(reason));
            }
            let (Some(executor), Some(conditions)) =
                (self.target.executor(), self.target.conditions())
            else {
                return Err(Error::Unsupported("only a simulation shows a core's ports".into()));
            };
            let (pe, _) = function.find(executor)?;
            let observed = self.target.observe(
                pe,
                Instrument::Ports,
                conditions.calm(),
                Some(MASK_SEED),
                NonZeroUsize::MIN,
            )?;
            let mut ask = || {
                let answer = Question::ask_all(observed.executor(), &[&step.question]).remove(0)?;
                logs.extend(observed.take_reading().and_then(Reading::into_ports));
                Ok(answer)
            };
            for _ in 1..jobs {
                ask()?;
            }
            ask()
        };
        (self.note(function, Probe::Plain, call()), logs)
    }
}
