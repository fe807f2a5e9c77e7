//! What goes into one simulated job, and what comes out.

use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Cycles, RegisterWrite};

use super::buffers::Buffers;

/// One start of a core.
#[derive(Clone)]
pub(super) struct Job {
    pub arguments: Vec<RegisterWrite>,
    pub buffers: Buffers,
}

/// A job that has run to its end.
pub(super) struct FinishedJob {
    pub return_value: u64,
    pub cycles: Cycles,
    /// The job's buffers, as the core has left them.
    pub buffers: Buffers,
}

/// Counts the calls that a start with `arguments` stands for, on a core with `functions`.
///
/// The count comes from a function that has exactly the registers of `arguments`. A host that knows
/// no functions writes the registers of all of them, and then the count of any function is taken.
pub(super) fn call_count(functions: &[Function], arguments: &[RegisterWrite]) -> u64 {
    let mut candidates: Vec<_> =
        functions.iter().filter(|function| has_same_registers(function, arguments)).collect();
    if candidates.is_empty() {
        candidates = functions.iter().collect();
    }
    let count = candidates.into_iter().find_map(|function| count_argument(function, arguments));
    count.unwrap_or(1).max(1)
}

fn has_same_registers(function: &Function, arguments: &[RegisterWrite]) -> bool {
    let expected = function.arguments.iter().map(|argument| argument.register);
    let written = arguments.iter().map(|write| write.register);
    expected.eq(written)
}

/// Finds the value that `arguments` give to the count register of `function`, if it has one.
fn count_argument(function: &Function, arguments: &[RegisterWrite]) -> Option<u64> {
    let count = function.arguments.iter().find(|argument| argument.kind == Kind::Count)?;
    let write = arguments.iter().find(|write| write.register == count.register)?;
    Some(write.value)
}
