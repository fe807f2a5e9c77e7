//! How the outcome of each call goes into a suite.

use std::mem::discriminant;

use pqcha_runtime::{Cycles, Error};

use crate::coverage::Feature;
use crate::judge::Outcome;
use crate::limits;
use crate::summary::{Fault, Suite, Tally};

impl<S, O: Ord + Clone> Suite<S, O> {
    /// Gives the call's own count.
    pub(crate) fn add_call(
        &mut self,
        record: u64,
        op: O,
        outcome: Outcome<O>,
        cycles: Option<Cycles>,
    ) -> Tally {
        let mut one = Tally::default();
        match outcome {
            Outcome::Passed => {
                one.passed = 1;
                cycles
                    .into_iter()
                    .for_each(|cycles| self.cycles.entry(op.clone()).or_default().push(cycles));
            }
            Outcome::Failed(failure) => {
                one.failed = 1;
                self.failures.extend((self.failures.len() < limits::FAILURES).then_some(*failure));
            }
            Outcome::Skipped(why) => {
                one.skipped = 1;
                *self.skips.entry((op.clone(), why)).or_default() += 1;
            }
            Outcome::Fault(error) => {
                one.skipped = 1;
                match self
                    .faults
                    .iter_mut()
                    .find(|fault| fault.op == op && is_alike(&fault.error, &error))
                {
                    Some(fault) => fault.calls += 1,
                    None => self.faults.push(Fault { record, op: op.clone(), error, calls: 1 }),
                }
            }
        }
        let calls = self.calls.entry(op).or_default();
        *calls = *calls + one;
        one
    }

    /// Counts `call` for each of the `features` that it exercises.
    pub(crate) fn add_features(
        &mut self,
        op: O,
        features: impl IntoIterator<Item = Feature>,
        call: Tally,
    ) {
        for feature in features {
            let calls = self.features.entry((op.clone(), feature)).or_default();
            *calls = *calls + call;
        }
    }

    /// Counts a record, by the sum of its calls.
    pub(crate) fn add_record(&mut self, calls: Tally) {
        match calls {
            Tally { failed: 1.., .. } => self.records.failed += 1,
            Tally { skipped: 1.., .. } => self.records.skipped += 1,
            _ => self.records.passed += 1,
        }
    }
}

fn is_alike(a: &Error, b: &Error) -> bool {
    match (a, b) {
        (Error::Hardware(a), Error::Hardware(b)) => a.breach == b.breach,
        _ => discriminant(a) == discriminant(b),
    }
}
