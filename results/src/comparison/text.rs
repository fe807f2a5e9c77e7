//! Says what a comparison has found: in a few sentences, and as the text for a terminal.

use std::fmt::{self, Formatter};

use pqcha_system::printable;

use super::{Comparison, FigureRow, Place, Ranked, Ranking, Trend, VerdictRow};
use crate::indicators::{Better, Verdict};
use crate::paragraph::{COLUMNS, listed, wrapped};
use crate::tone::without_colour;
use crate::{Cell, Column, Table, Tone, counted, significant};

/// A table with more rows than this shows only those that differ, unless all are asked for.
const MOST_ROWS: usize = 30;

/// With more designs than this, only their ranking is shown, unless all is asked for.
const MOST_COLUMNS: usize = 3;

/// The most regressions that are listed, unless all are asked for.
const MOST_REGRESSIONS: usize = 10;

impl Comparison {
    /// Says how the designs differ from the first, or which of many are the best.
    pub fn answer(&self) -> String {
        let mut sentences: Vec<_> =
            (0..self.designs.len()).filter_map(|index| self.failures_of(index)).collect();
        match (self.designs.as_slice(), self.rankings.first()) {
            ([_, _, _, ..], Some(ranking)) => sentences.extend(ranking.answer()),
            _ => sentences.extend((1..self.designs.len()).map(|index| self.summary_of(index))),
        }
        sentences.extend(self.trade_off());
        sentences.extend(self.gate_verdict());
        sentences.join(" ")
    }

    /// Tells whether `--fail-over` has found a regression.
    pub fn has_failed(&self) -> bool {
        !self.regressions.is_empty()
    }

    /// Shows the comparison on a terminal. With `is_whole`, nothing is left out.
    pub fn text(&self, is_whole: bool) -> ComparisonText<'_> {
        ComparisonText { comparison: self, is_whole }
    }

    /// Names the commands whose verdict the design at `index` fails, if there are any.
    fn failures_of(&self, index: usize) -> Option<String> {
        let has_failed = |row: &&VerdictRow| {
            row.verdict_of(index).is_some_and(|verdict| verdict.passed == Some(false))
        };
        let mut kinds: Vec<String> =
            self.verdicts.iter().filter(has_failed).map(|row| row.result.clone()).collect();
        kinds.dedup();
        (!kinds.is_empty())
            .then(|| format!("{} has a failure in {}.", self.designs[index].name, listed(&kinds)))
    }

    /// Counts how the figures and the verdicts of the design at `index` differ from those of the first.
    fn summary_of(&self, index: usize) -> String {
        let changes = self.figures.iter().filter_map(|row| *row.changes.get(index)?);
        let trends: Vec<Trend> = changes.map(|change| change.trend).collect();
        let mut parts = Vec::new();
        for (trend, words) in [
            (Trend::Better, "better"),
            (Trend::Worse, "worse"),
            (Trend::Same, "the same"),
            (Trend::WithinNoise, "within noise"),
            (Trend::NotJudged, "not judged"),
        ] {
            let count = trends.iter().filter(|found| **found == trend).count();
            match count {
                0 => {}
                _ if parts.is_empty() => {
                    parts.push(format!("{} {words}", counted(count, "figure")))
                }
                _ => parts.push(format!("{count} {words}")),
            }
        }
        let shared: Vec<_> = self
            .verdicts
            .iter()
            .filter_map(|row| row.verdict_of(0).zip(row.verdict_of(index)))
            .collect();
        match shared.iter().filter(|(first, other)| first != other).count() {
            0 if shared.is_empty() => {}
            0 => parts.push("the same verdicts".into()),
            count => parts.push(counted(count, "other verdict")),
        }
        if parts.is_empty() {
            parts.push("no figure in common".into());
        }
        let (name, first) = (&self.designs[index].name, &self.designs[0].name);
        format!("Against {first}, {name} has {}.", listed(&parts))
    }

    /// Gives the time and the area of the second of two designs as multiples of those of the first.
    fn trade_off(&self) -> Option<String> {
        let [old, new] = self.designs.as_slice() else { return None };
        let ranking = self.rankings.first()?;
        if ranking.places.iter().any(|place| place.has_failed) {
            return None;
        }
        let place_of = |name: &str| ranking.places.iter().find(|place| place.design == name);
        let before = place_of(&old.name)?;
        let after = place_of(&new.name)?;
        let ratio = |measure: fn(&Place) -> Option<Ranked>| {
            let ratio = measure(after)?.figure.value / measure(before)?.figure.value;
            ratio.is_finite().then(|| significant(ratio))
        };
        Some(format!(
            "For {} it takes {} times the time, in {} times the LUTs.",
            ranking.calls,
            ratio(|place| place.time_us)?,
            ratio(|place| place.lut)?
        ))
    }

    fn gate_verdict(&self) -> Option<String> {
        let limit = self.fail_over?;
        let judged_rows = self.figures.iter().filter(|row| row.better != Better::Neither);
        let changes = judged_rows.flat_map(|row| row.changes.iter().flatten());
        let unjudged = changes.filter(|change| change.trend == Trend::NotJudged).count();
        Some(match self.regressions.len() {
            0 if unjudged > 0 => format!(
                "{} could not be judged, and nothing else is worse by more than {limit}%.",
                counted(unjudged, "figure")
            ),
            0 => format!("Nothing is worse by more than {limit}%."),
            count => format!("A limit of {limit}% finds {}.", counted(count, "regression")),
        })
    }
}

impl Ranking {
    /// Names the best designs by each measure. Returns `None` if no design has a rank.
    fn answer(&self) -> Option<String> {
        let mut parts = Vec::new();
        let mut name_best = |words: &str, measure: fn(&Place) -> Option<Ranked>| {
            let is_best = |place: &&Place| measure(place).and_then(|ranked| ranked.rank) == Some(1);
            let best: Vec<_> =
                self.places.iter().filter(is_best).map(|place| &*place.design).collect();
            if !best.is_empty() {
                parts.push(format!("the {words} is {}", best.join(" or ")));
            }
        };
        name_best("fastest", |place| place.time_us);
        name_best("smallest", |place| place.lut);
        name_best("best by the product of time and area", |place| place.lut_ms);
        let calls = if self.calls.is_empty() {
            "Of these designs".into()
        } else {
            format!("For {}", self.calls)
        };
        (!parts.is_empty()).then(|| format!("{calls}, {}.", listed(&parts)))
    }
}

impl VerdictRow {
    fn verdict_of(&self, design: usize) -> Option<&Verdict> {
        self.values.get(design)?.as_ref()
    }

    /// Tells whether the designs differ, or one has failed.
    fn is_notable(&self) -> bool {
        let has_failure = self.values.iter().flatten().any(|verdict| verdict.passed == Some(false));
        has_failure || self.values.windows(2).any(|pair| pair[0] != pair[1])
    }
}

impl FigureRow {
    /// Tells whether a design lacks the figure, or has another beyond the noise.
    fn is_notable(&self) -> bool {
        self.changes.iter().skip(1).any(|change| {
            change.is_none_or(|change| !matches!(change.trend, Trend::Same | Trend::WithinNoise))
        })
    }
}

/// A comparison as the text for a terminal.
pub struct ComparisonText<'a> {
    comparison: &'a Comparison,
    is_whole: bool,
}

impl fmt::Display for ComparisonText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let comparison = self.comparison;
        write!(f, "{}", wrapped("", &comparison.answer()))?;
        self.write_regressions(f)?;
        self.write_designs(f)?;

        let has_too_many_designs =
            comparison.designs.len() > MOST_COLUMNS && !comparison.rankings.is_empty();
        let mut left_out = comparison.verdicts.len() + comparison.figures.len();
        if self.is_whole || !has_too_many_designs {
            let verdicts = self.shown(&comparison.verdicts, VerdictRow::is_notable);
            self.write_verdicts(f, &verdicts)?;
            let figures = self.shown(&comparison.figures, FigureRow::is_notable);
            self.write_figures(f, &figures)?;
            left_out -= verdicts.len() + figures.len();
        }
        for ranking in &comparison.rankings {
            let measure = if ranking.calls.is_empty() { "area" } else { &ranking.calls };
            write!(f, "\nRanked by {}:\n{}", printable(measure), ranking.table(""))?;
        }

        if left_out > 0 || !comparison.warnings.is_empty() {
            writeln!(f)?;
        }
        if left_out > 0 {
            writeln!(f, "--details shows {} more.", counted(left_out, "row"))?;
        }
        for warning in &comparison.warnings {
            write!(f, "{}", wrapped("warning: ", warning))?;
        }
        Ok(())
    }
}

impl ComparisonText<'_> {
    /// Picks the rows to show: all of a short table, and the notable ones of a long one.
    fn shown<'r, Row>(&self, rows: &'r [Row], is_notable: fn(&Row) -> bool) -> Vec<&'r Row> {
        let shows_all = self.is_whole || rows.len() <= MOST_ROWS;
        rows.iter().filter(|row| shows_all || is_notable(row)).collect()
    }

    fn write_regressions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let regressions = &self.comparison.regressions;
        let most = if self.is_whole { regressions.len() } else { MOST_REGRESSIONS };
        for regression in regressions.iter().take(most) {
            let line = match self.comparison.designs.len() {
                2 => regression.message.clone(),
                _ => format!("{}: {}", regression.design, regression.message),
            };
            writeln!(f, "  {}  {}", Tone::Fail.mark("FAIL"), printable(&line))?;
        }
        if regressions.len() > most {
            writeln!(f, "  and {} more", regressions.len() - most)?;
        }
        Ok(())
    }

    fn write_designs(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        for (design, head) in self.comparison.designs.iter().zip(self.comparison.heads()) {
            let letter =
                if self.comparison.has_letters() { format!("{head} is ") } else { String::new() };
            let line = format!("{letter}{}: {}", design.name, design.files.join(", "));
            write!(f, "{}", wrapped("", &line))?;
        }
        Ok(())
    }

    fn write_verdicts(&self, f: &mut Formatter<'_>, rows: &[&VerdictRow]) -> fmt::Result {
        let mut narrow =
            Table::new([Column::left("")].into_iter().chain(self.comparison.verdict_columns()));
        for row in rows {
            narrow.push([Cell::default()].into_iter().chain(row.value_cells()));
        }
        let headings = rows.iter().map(|row| format!("{} {}", row.result, row.subject));
        write_within_width(f, &self.comparison.verdict_table(rows), &narrow, headings)
    }

    fn write_figures(&self, f: &mut Formatter<'_>, rows: &[&FigureRow]) -> fmt::Result {
        let mut narrow = Table::new(
            [Column::left("").gap(2)].into_iter().chain(self.comparison.value_columns()),
        );
        for row in rows {
            narrow.push([Cell::text(&row.quantity)].into_iter().chain(row.value_cells()));
        }
        let headings = rows.iter().map(|row| format!("{} {}", row.result, row.subject));
        write_within_width(f, &self.comparison.figure_table(rows), &narrow, headings)
    }
}

/// Writes the `whole` table if it fits a terminal. Otherwise it writes `narrow`, which lacks the subjects,
/// with each row below its heading. A heading that repeats stands once.
fn write_within_width(
    f: &mut Formatter<'_>,
    whole: &Table,
    narrow: &Table,
    headings: impl Iterator<Item = String>,
) -> fmt::Result {
    if whole.is_empty() {
        return Ok(());
    }
    if without_colour(whole).lines().all(|line| line.chars().count() <= COLUMNS) {
        return write!(f, "\n{whole}");
    }
    let mut lines = narrow.lines().into_iter();
    writeln!(f, "\n{}", lines.next().unwrap_or_default())?;
    let mut last_heading = String::new();
    for (heading, line) in headings.zip(lines) {
        if heading != last_heading {
            write!(f, "{}", wrapped("", heading.trim_end()))?;
        }
        writeln!(f, "{line}")?;
        last_heading = heading;
    }
    Ok(())
}
