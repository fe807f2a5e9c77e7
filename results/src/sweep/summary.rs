//! Shows the short form of a sweep of the `open` flow: the best design of each setting.

use std::fmt::{self, Formatter};

use pqcha_system::printable;

use super::tables::area_cells;
use super::{Candidate, Ranking, SweepResult};
use crate::bench::Bottleneck;
use crate::paragraph::wrapped;
use crate::{Area, Cell, Column, Table, Tone, counted};

/// The most settings that are shown for one board and clock.
const MOST_ROWS: usize = 10;

pub(super) fn write_rankings(f: &mut Formatter<'_>, sweep: &SweepResult) -> fmt::Result {
    let rankings = sweep.rankings();
    for ranking in &rankings {
        write_ranking(f, ranking)?;
    }
    if !rankings.is_empty() {
        let legend = "Area is that of all instances, estimated by Yosys. Throughput is modelled from \
                      simulated cycles. --details shows every point.";
        write!(f, "\n{}", wrapped("", legend))?;
    }
    if let Some(hint) = rankings.iter().find_map(hint_on_counts) {
        write!(f, "{}", wrapped("", &hint))?;
    }
    Ok(())
}

fn write_ranking(f: &mut Formatter<'_>, ranking: &Ranking<'_>) -> fmt::Result {
    let mut columns = vec![Column::left("setting"), Column::right("PEs"), Column::right("batch")];
    columns.extend(Area::HEADS.map(Column::right));
    columns.extend([Column::right("a second"), Column::left("bottleneck")]);

    let best = ranking.best_of_each_setting();
    let mut table = Table::new(columns);
    for candidate in best.iter().take(MOST_ROWS) {
        table.push(row(candidate, ranking));
    }
    let board = printable(&ranking.recommended.point.design.platform);
    let mhz = ranking.recommended.projection.mhz;
    write!(f, "\nThe best design of each setting, on {board} at {mhz} MHz:\n{table}")?;
    if best.len() > MOST_ROWS {
        writeln!(f, "and {}", counted(best.len() - MOST_ROWS, "other setting"))?;
    }
    Ok(())
}

fn row(candidate: &Candidate<'_>, ranking: &Ranking<'_>) -> Vec<Cell> {
    let projection = candidate.projection;
    // The answer has named the core, so its parameters are enough.
    let parameters = projection.setting.split_once(' ').map(|(_core, parameters)| parameters);
    let mut row = vec![
        Cell::text(parameters.unwrap_or(&projection.setting)),
        Cell::exact(f64::from(candidate.count)),
        Cell::exact(candidate.point.design.batch.map(f64::from)),
    ];
    row.extend(area_cells(Some(candidate.area())));
    row.push(Cell::rounded_figure(projection.ops_per_s));
    if candidate.is_within(ranking.budget) {
        row.push(Cell::text(projection.bottleneck));
    } else {
        row.push(Cell::text("over budget").with_tone(Tone::Warning));
    }
    row
}

/// Says so if the sweep's `counts` have kept the recommended design from filling its budget.
fn hint_on_counts(ranking: &Ranking<'_>) -> Option<String> {
    let best = ranking.recommended;
    let room = ranking.budget?.room_for(&best.projection.area).min(best.projection.fits);
    let would_gain = room > best.count && best.projection.bottleneck == Bottleneck::Pe;
    would_gain.then(|| {
        format!(
            "The budget has room for {room} instances of the best setting. Without `counts` in its \
             file, the sweep finds the best number for each setting."
        )
    })
}
