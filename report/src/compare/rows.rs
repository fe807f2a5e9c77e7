//! Sets each figure and each verdict of a design beside the same one of the other designs.

use std::collections::HashSet;

use pqcha_results::comparison::{FigureRow, VerdictRow};
use pqcha_results::indicators::{Finding, Verdict};

use super::change;
use super::design::{Design, Key, Keyed};

pub(super) fn figures(designs: &[Design<'_>]) -> Vec<FigureRow> {
    let mut rows = Vec::new();
    for (key, found) in by_key(designs.iter().map(|design| &design.figures).collect()) {
        let Some(any) = found.iter().flatten().next() else { continue };
        let mut changes = vec![None];
        for later in &found[1..] {
            changes.push(found[0].zip(*later).map(|(old, new)| change::between(old, new)));
        }
        rows.push(FigureRow {
            result: key.result.into(),
            subject: key.subject.clone(),
            quantity: key.quantity.into(),
            better: any.indicator.better,
            values: found.iter().map(|hosted| Some((*hosted)?.indicator.figure)).collect(),
            changes,
        });
    }
    rows
}

pub(super) fn verdicts(designs: &[Design<'_>]) -> Vec<VerdictRow> {
    let mut rows = Vec::new();
    for (key, found) in by_key(designs.iter().map(|design| &design.verdicts).collect()) {
        let values = found.iter().map(|finding| Some(shown((*finding)?, &found))).collect();
        rows.push(VerdictRow { result: key.result.into(), subject: key.subject.clone(), values });
    }
    rows
}

/// Returns the verdict of `finding`. A private one gets the number of the first of `all` that equals it.
fn shown(finding: &Finding, all: &[Option<&Finding>]) -> Verdict {
    if !finding.is_private {
        return finding.verdict.clone();
    }
    let mut present = all.iter().flatten();
    let first_equal = present.position(|other| other.verdict == finding.verdict).unwrap_or(0);
    Verdict::statement(format!("value {}", first_equal + 1))
}

/// Lists each key of any of `lists`, with what each of them has under it. The keys of one kind of
/// result stand together.
pub(super) fn by_key<T>(lists: Vec<&Keyed<T>>) -> Vec<(&Key, Vec<Option<&T>>)> {
    let mut seen = HashSet::new();
    let mut kinds = Vec::new();
    let mut rows = Vec::new();
    for key in lists.iter().flat_map(|list| &list.keys) {
        if !kinds.contains(&key.result) {
            kinds.push(key.result);
        }
        if seen.insert(key) {
            rows.push((key, lists.iter().map(|list| list.get(key)).collect()));
        }
    }
    rows.sort_by_key(|(key, _)| kinds.iter().position(|kind| *kind == key.result));
    rows
}
