//! Decides what `--fail-over` fails on: a figure that is worse beyond the limit, a new or a
//! greater failure, and a figure or a pass that has gone missing.

use pqcha_results::Source;
use pqcha_results::comparison::{Comparison, FigureRow, Regression, Trend, VerdictRow, written};
use pqcha_results::indicators::{Better, Verdict};
use pqcha_system::FileError;

use super::design::Design;

/// Lists the regressions of each design against the first, for a limit in percent.
pub(super) fn beyond(
    limit: f64,
    comparison: &Comparison,
    designs: &[Design<'_>],
) -> Vec<Regression> {
    let mut regressions = Vec::new();
    for (index, design) in designs.iter().enumerate().skip(1) {
        // A whole kind of result that is left out is the user's choice, and gets a warning.
        let verdicts = comparison.verdicts.iter().filter(|row| design.has_kind(&row.result));
        let figures = comparison.figures.iter().filter(|row| design.has_kind(&row.result));
        let figures = figures.filter(|row| !has_moved_to_another_part(row, index, designs));
        let mut messages: Vec<String> = verdicts.filter_map(|row| of_verdict(row, index)).collect();
        messages.extend(figures.filter_map(|row| of_figure(row, index, limit)));
        for message in messages {
            regressions.push(Regression { design: design.name.clone(), message });
        }
    }
    regressions
}

/// Tells whether the design at `index` lacks a routed figure of the first only because it was routed on
/// another part. That too is the user's choice, and gets a warning.
fn has_moved_to_another_part(row: &FigureRow, index: usize, designs: &[Design<'_>]) -> bool {
    let is_routed = row.values[0].is_some_and(|figure| figure.source == Source::Routed);
    let part = designs[index].routed_part(&row.result);
    let is_elsewhere = part.is_some() && part != designs[0].routed_part(&row.result);
    is_routed && row.values[index].is_none() && is_elsewhere
}

/// Fails if the gate would pass a design without having looked at it: because nothing of it can be judged,
/// or because one of its results is older than its sources.
pub(super) fn check_gate(comparison: &Comparison, designs: &[Design<'_>]) -> Result<(), FileError> {
    for (index, design) in designs.iter().enumerate().skip(1) {
        let error = |cause: &str| FileError::new(design.files().join(", "), cause);
        if let Some(core) = design.mixed_core() {
            let cause = format!("holds results of different sources or parameters of {core}");
            return Err(error(&cause).advise("make the older ones again, or remove them"));
        }
        let mut figures = comparison.figures.iter().filter(|row| row.better != Better::Neither);
        let has_judged_figure = figures
            .any(|row| row.changes[index].is_some_and(|change| change.trend != Trend::NotJudged));
        let mut verdicts = comparison.verdicts.iter().filter_map(|row| row.values[index].as_ref());
        let has_judged_verdict = verdicts.any(|verdict| verdict.passed.is_some());
        if !has_judged_figure && !has_judged_verdict && !comparison.has_failed() {
            let advice = "times count only from one idle host; without --fail-over, all is shown";
            return Err(
                error("has no figure and no verdict that --fail-over can judge").advise(advice)
            );
        }
    }
    Ok(())
}

fn of_verdict(row: &VerdictRow, index: usize) -> Option<String> {
    let before = row.values[0].as_ref();
    let now = row.values[index].as_ref();
    let passed_before = before.and_then(|verdict| verdict.passed);
    let passes_now = now.and_then(|verdict| verdict.passed);
    let failures = |verdict: Option<&Verdict>| verdict.and_then(|verdict| verdict.failures);
    let has_more_failures = failures(now) > failures(before);
    let is_new_failure = passes_now == Some(false) && passed_before != Some(false);
    let is_lost_pass = passed_before == Some(true) && passes_now != Some(true);
    let text = now.map_or("is missing", |verdict| &verdict.text);
    (is_new_failure || has_more_failures || is_lost_pass)
        .then(|| format!("{} {}: {text}", row.result, row.subject))
}

fn of_figure(row: &FigureRow, index: usize, limit: f64) -> Option<String> {
    let before = row.values[0].filter(|_| row.better != Better::Neither)?;
    let title = format!("{} {}", row.result, row.title());
    let (Some(after), Some(change)) = (row.values[index], row.changes[index]) else {
        return Some(format!("{title} is missing"));
    };
    // Growth from 0 has no percentage, and is beyond any limit.
    let is_beyond_limit = change.percent.is_none_or(|percent| percent.abs() > limit);
    if change.trend != Trend::Worse || !is_beyond_limit {
        return None;
    }
    let percent = change.written_percent().map(|text| format!(" ({text}%)")).unwrap_or_default();
    Some(format!("{title} from {} to {}{percent}", written(before), written(after)))
}
