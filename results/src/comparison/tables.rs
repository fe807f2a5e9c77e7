//! Lays a comparison out as tables.

use super::{Change, Comparison, FigureRow, Place, Ranked, Ranking, Trend, VerdictRow};
use crate::indicators::Verdict;
use crate::numbers::grouped;
use crate::{Cell, Column, Figure, Source, Table, TitledTable, Tone, significant};

/// Designs are called by letters at the heads of columns if a name is longer than this.
const LONGEST_HEAD: usize = 16;

const RANKING_CAPTION: &str =
    "The time is that of one of each call, and the product counts only LUTs.";

pub(super) fn all(comparison: &Comparison) -> Vec<TitledTable> {
    let verdicts = comparison.verdict_table(&comparison.verdicts.iter().collect::<Vec<_>>());
    let figures = comparison.figure_table(&comparison.figures.iter().collect::<Vec<_>>());
    let mut tables = vec![
        TitledTable::new("designs", "The designs", comparison.design_table()),
        TitledTable::new("compare-verdicts", "Verdicts side by side", verdicts),
        TitledTable::new("compare", "Figures side by side", figures)
            .with_caption("Each change is from the first design."),
    ];
    for ranking in &comparison.rankings {
        let titled = TitledTable::new(
            "ranking",
            "Time, area and their product",
            ranking.table(&ranking.calls),
        );
        tables.push(titled.with_caption(RANKING_CAPTION));
    }
    tables
}

impl Comparison {
    /// Tells whether the columns are headed by letters, since the designs' names would be too wide.
    pub(super) fn has_letters(&self) -> bool {
        self.designs.iter().any(|design| design.name.chars().count() > LONGEST_HEAD)
    }

    /// Gives each design the head of its column: its name, or a letter, or a number beyond the letters.
    pub(super) fn heads(&self) -> Vec<String> {
        if !self.has_letters() {
            return self.designs.iter().map(|design| design.name.clone()).collect();
        }
        let letter = |index| ('A'..='Z').nth(index).map(String::from);
        (0..self.designs.len())
            .map(|index| letter(index).unwrap_or((index + 1).to_string()))
            .collect()
    }

    fn design_table(&self) -> Table {
        Table::from_rows(self.designs.iter().zip(self.heads()).map(|(design, head)| {
            let mut row = Vec::new();
            if self.has_letters() {
                row.push(("Column", Cell::text(head)));
            }
            row.push(("Design", Cell::text(&design.name)));
            row.push(("Results", Cell::text(design.files.join(", "))));
            row
        }))
    }

    pub(super) fn verdict_table(&self, rows: &[&VerdictRow]) -> Table {
        let mut columns = vec![Column::left("Result"), Column::left("Verdict on")];
        columns.extend(self.verdict_columns());
        let mut table = Table::new(columns);
        for row in rows {
            let mut cells = vec![Cell::text(&row.result), Cell::text(&row.subject)];
            cells.extend(row.value_cells());
            table.push(cells);
        }
        table
    }

    pub(super) fn figure_table(&self, rows: &[&FigureRow]) -> Table {
        let mut columns = vec![Column::left("Result"), Column::left("Figure")];
        columns.extend(self.value_columns());
        let mut table = Table::new(columns);
        for row in rows {
            let mut cells = vec![Cell::text(&row.result), Cell::text(row.title())];
            cells.extend(row.value_cells());
            table.push(cells);
        }
        table
    }

    /// Lists the columns that [`VerdictRow::value_cells`] fills.
    pub(super) fn verdict_columns(&self) -> Vec<Column> {
        self.heads().iter().map(|head| Column::left(head)).collect()
    }

    /// Lists the columns that [`FigureRow::value_cells`] fills.
    pub(super) fn value_columns(&self) -> Vec<Column> {
        let mut columns = Vec::new();
        for (index, head) in self.heads().iter().enumerate() {
            columns.push(Column::right(head));
            if index > 0 {
                columns.push(Column::right("Change, %"));
                columns.push(Column::left("Trend"));
            }
        }
        columns.push(Column::left("Source"));
        columns
    }
}

impl VerdictRow {
    /// Lists each design's verdict.
    pub(super) fn value_cells(&self) -> Vec<Cell> {
        let cell = |verdict: &Option<Verdict>| match verdict {
            Some(Verdict { text, passed, .. }) => {
                Cell::text(text).with_tone(passed.map(Tone::of_success))
            }
            None => Cell::default().or_dash(),
        };
        self.values.iter().map(cell).collect()
    }
}

impl FigureRow {
    /// Lists each design's figure, each change with its trend, and the sources.
    pub(super) fn value_cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (index, value) in self.values.iter().enumerate() {
            cells.push(value_cell(*value));
            if index > 0 {
                cells.extend(change_cells(self.changes.get(index).copied().flatten()));
            }
        }
        cells.push(sources_cell(self.values.iter().flatten()));
        cells
    }
}

/// Writes a figure for people. What is counted keeps its digits, so that a change of one cycle shows.
pub fn written(figure: Figure) -> String {
    let is_counted =
        matches!(figure.source, Source::Simulated | Source::Estimated | Source::Routed);
    if is_counted { grouped(figure.value) } else { significant(figure.value) }
}

fn value_cell(figure: Option<Figure>) -> Cell {
    let Some(figure) = figure else { return Cell::exact(None).or_dash() };
    Cell::worded(figure.value, written(figure))
}

impl Change {
    /// Writes the percentage with its sign. The smallest change still shows a digit other than 0.
    pub fn written_percent(&self) -> Option<String> {
        let percent = self.percent?;
        if percent == 0.0 {
            return Some("0".into());
        }
        let decimals = (-percent.abs().log10().floor()).clamp(1.0, 6.0) as usize;
        Some(format!("{percent:+.decimals$}"))
    }
}

fn change_cells(change: Option<Change>) -> [Cell; 2] {
    let Some(change) = change else { return [Cell::exact(None), Cell::default()] };
    let percent = match change.percent.zip(change.written_percent()) {
        Some((percent, text)) => Cell::worded(percent, text),
        None => Cell::exact(None),
    };
    let trend = match change.trend {
        Trend::Same => Cell::default(),
        Trend::WithinNoise => Cell::text("noise"),
        Trend::Better => Cell::text("better").with_tone(Tone::Pass),
        Trend::Worse => Cell::text("worse").with_tone(Tone::Fail),
        Trend::NotJudged => Cell::text("unjudged"),
    };
    [percent, trend]
}

fn sources_cell<'a>(figures: impl Iterator<Item = &'a Figure>) -> Cell {
    let mut names: Vec<String> = Vec::new();
    for name in figures.map(|figure| figure.source.to_string()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Cell::text(names.join(", "))
}

impl Ranking {
    /// Lays the ranking out. `calls` heads the column of the designs, unless it is empty.
    pub(super) fn table(&self, calls: &str) -> Table {
        let has = |part: fn(&Place) -> bool| self.places.iter().any(part);
        let has_time = has(|place| place.time_us.is_some());
        let has_area = has(|place| place.lut.is_some());
        let first_head = if calls.is_empty() { "Design" } else { calls };

        Table::from_rows(self.places.iter().map(|place| {
            let mark = if place.has_failed { " (fails kat)" } else { "" };
            let mut row = vec![(first_head, Cell::text(format!("{}{mark}", place.design)))];
            if has_time {
                row.push(("MHz", Cell::exact(place.mhz).or_dash()));
                row.extend(ranked_cells("Time, us", place.time_us));
            }
            if has_area {
                row.extend(ranked_cells("LUT", place.lut));
                row.push(("DSP", value_cell(place.dsp)));
                row.push(("BRAM36", value_cell(place.bram36)));
            }
            if has_time && has_area {
                row.extend(ranked_cells("LUT x ms", place.lut_ms));
            }
            let figures = [&place.time_us, &place.lut].into_iter().flatten();
            row.push(("Source", sources_cell(figures.map(|ranked| &ranked.figure))));
            row
        }))
    }
}

fn ranked_cells(head: &str, ranked: Option<Ranked>) -> [(&str, Cell); 2] {
    let rank = Cell::exact(ranked.and_then(|ranked| ranked.rank).map(|rank| rank as f64));
    [(head, value_cell(ranked.map(|ranked| ranked.figure))), ("Rank", rank)]
}
