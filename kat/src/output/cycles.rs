//! The cycles that a simulation has counted for the vectors.

use pqcha_results::kat::{CallCycles, CycleRange};
use pqcha_results::{Cell, Column, Source, Table};
use pqcha_runtime::Cycles;

use crate::record::{Kind, Operation, Subject};
use crate::summary::Summary;

/// Sums up the cycles of each subject and operation that has any, over all vector files.
pub(super) fn of_vectors(summary: &Summary) -> Vec<CallCycles> {
    let mut all: Vec<((Subject, Operation), Vec<Cycles>)> = Vec::new();
    for suite in summary.suites.iter().filter(|suite| suite.kind == Kind::Vectors) {
        for (&op, calls) in &suite.cycles {
            match all.iter_mut().find(|(function, _)| *function == (suite.subject, op)) {
                Some((_, earlier_calls)) => earlier_calls.extend(calls),
                None => all.push(((suite.subject, op), calls.clone())),
            }
        }
    }
    let entry = |((subject, op), calls): ((Subject, Operation), Vec<Cycles>)| CallCycles {
        scheme: subject.to_string(),
        op: op.to_string(),
        cycles: range(calls.iter().map(|call| call.total).collect()),
        memory_wait_cycles: range(calls.iter().map(|call| call.waiting).collect()),
    };
    all.into_iter().map(entry).collect()
}

/// Finds the median, the least and the greatest of `counts`, which are at least one.
fn range(mut counts: Vec<u64>) -> CycleRange {
    counts.sort_unstable();
    let last = counts.len() - 1;
    CycleRange {
        value: (counts[last / 2] + counts[last.div_ceil(2)]) as f64 / 2.0,
        source: Source::Simulated,
        min: counts[0] as f64,
        max: counts[last] as f64,
        n: counts.len(),
    }
}

pub(super) fn table(entries: &[CallCycles]) -> Table {
    let number = |head| Column::right(head).gap(1).width(10);
    let mut table = Table::new([
        Column::left("cycles (simulated)").width(20),
        number("median"),
        number("least"),
        number("most"),
        number("on memory"),
        Column::right("calls").gap(1).width(7),
    ]);
    for entry in entries {
        table.push([
            Cell::text(format!("{} {}", entry.scheme, entry.op)),
            Cell::exact(entry.cycles.value),
            Cell::exact(entry.cycles.min),
            Cell::exact(entry.cycles.max),
            Cell::exact(entry.memory_wait_cycles.value),
            Cell::exact(entry.cycles.n as f64),
        ]);
    }
    table
}
