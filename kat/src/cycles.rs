//! The cycles that a simulation has counted for the vectors.

use std::fmt;

use pqcha_runtime::Cycles;
use serde_json::{Value, json};

use crate::summary::{Kind, Summary, in_order};

/// The least, the median and the greatest.
fn spread(calls: &[Cycles], part: fn(&Cycles) -> u64) -> [f64; 3] {
    let mut sorted: Vec<_> = calls.iter().map(part).collect();
    sorted.sort_unstable();
    let last = sorted.len() - 1;
    [(0, 0), (last / 2, last.div_ceil(2)), (last, last)]
        .map(|(a, b)| (sorted[a] + sorted[b]) as f64 / 2.0)
}

impl Summary {
    /// For each scheme and operation that has any.
    fn cycles(&self) -> Vec<((String, String), Vec<Cycles>)> {
        let mut all = Vec::<(_, Vec<Cycles>)>::new();
        for suite in self.all_suites().into_iter().filter(|suite| suite.kind == Kind::Vectors) {
            for (op, calls) in in_order(&suite.cycles) {
                let key = (suite.scheme.clone(), op.clone());
                match all.iter_mut().find(|it| it.0 == key) {
                    Some((_, known)) => known.extend(calls),
                    None => all.push((key, calls.clone())),
                }
            }
        }
        all
    }

    pub(crate) fn write_cycles(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.cycles();
        if !rows.is_empty() {
            writeln!(
                f,
                "\ncycles (simulated)       median      least       most  on memory   calls"
            )?;
        }
        rows.iter().try_for_each(|((scheme, op), calls)| {
            let ([least, median, most], waiting) =
                (spread(calls, |it| it.total), spread(calls, |it| it.waiting)[1]);
            writeln!(
                f,
                "{scheme:<11} {op:<8}{median:>11}{least:>11}{most:>11}{waiting:>11}{:>8}",
                calls.len()
            )
        })
    }

    pub(crate) fn cycles_json(&self) -> Value {
        let row = |((scheme, op), calls): &((String, String), Vec<Cycles>)| {
            let figure = |part| {
                let [min, value, max] = spread(calls, part);
                json!({"value": value, "source": "simulated", "min": min, "max": max, "n": calls.len()})
            };
            json!({"scheme": scheme, "op": op, "cycles": figure(|it| it.total), "memory_wait_cycles": figure(|it| it.waiting)})
        };
        self.cycles().iter().map(row).collect()
    }
}
