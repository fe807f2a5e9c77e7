//! Lays a sweep out as tables for a page or a paper.

use super::{Build, Candidate, Choice, Point, Projection, Ranking, Status, SweepResult, routes};
use crate::published::designs::PublishedDesign;
use crate::{Area, Cell, Table, TitledTable};

type Row = Vec<(&'static str, Cell)>;

pub(super) fn all(sweep: &SweepResult) -> Vec<TitledTable> {
    let answers = sweep.answers();
    let choices = answers.iter().filter_map(|answer| answer.choice.as_ref());
    let best =
        TitledTable::new("best", "The best design", Table::from_rows(choices.map(choice_row)))
            .with_caption("The area is that of all PEs, without TaPaSCo's own logic.");
    if !sweep.is_projected() {
        let builds = Table::from_rows(sweep.builds().iter().map(build_row));
        return vec![best, TitledTable::new("area", "Every point", builds)];
    }
    let rankings = sweep.rankings();
    let on_front = rankings.iter().flat_map(|ranking| &ranking.front);
    let front = Table::from_rows(on_front.map(|candidate| point_row(sweep, candidate.point)));
    let records = Table::from_rows(sweep.published_records().iter().map(record_row));
    let points = Table::from_rows(sweep.points.iter().map(|point| point_row(sweep, point)));
    vec![
        best,
        TitledTable::new("mix", "The calls of the mix, on the best design", mix_table(&rankings)),
        TitledTable::new("front", "The Pareto front", front),
        TitledTable::new("fit", "One instance, and how many fit", fit_table(sweep)),
        TitledTable::new("routed", "The routed clock of each setting", routes::table(sweep))
            .with_caption(routes::CAVEAT),
        TitledTable::new("records", "Published designs", records)
            .with_caption("Faster ones exist that are not listed."),
        TitledTable::new("points", "Every point", points),
    ]
}

fn choice_row(choice: &Choice<'_>) -> Row {
    let mut row = vec![
        ("Card", Cell::text(choice.platform)),
        ("Design", Cell::text(choice.design)),
        ("MHz", Cell::exact(f64::from(choice.mhz))),
    ];
    row.extend(Area::HEADS.into_iter().zip(area_cells(Some(choice.area))));
    row.push(("Source", Cell::text(choice.area.lut.source)));
    if let Some(ops_per_s) = choice.ops_per_s {
        row.push(("Throughput, 1/s (modelled)", Cell::rounded_figure(ops_per_s)));
    }
    if let Some(is_within) = choice.within_budget {
        row.push(("Budget", Cell::text(if is_within { "within" } else { "over" })));
    }
    row
}

/// Makes one row for each call of the mix on each recommended design. A single call has no rows.
pub(super) fn mix_table(rankings: &[Ranking<'_>]) -> Table {
    let mut rows = Vec::new();
    for Candidate { point, projection, .. } in rankings.iter().map(|ranking| ranking.recommended) {
        for call in &projection.mix {
            rows.push([
                ("Card", Cell::text(&point.design.platform)),
                ("MHz", Cell::exact(f64::from(projection.mhz))),
                ("Call", Cell::text(format!("{} {}", call.scheme, call.op))),
                ("Weight", Cell::exact(call.weight)),
                ("Cycles (simulated)", Cell::exact(call.cycles.value.round())),
                ("In the mix, 1/s (modelled)", Cell::rounded_figure(call.ops_per_s)),
                ("Alone, 1/s (modelled)", Cell::rounded_figure(call.alone_ops_per_s)),
            ]);
        }
    }
    Table::from_rows(rows)
}

/// Makes the cells of an area, in the order of [`Area::HEADS`]. Without an area they are empty.
pub(super) fn area_cells(area: Option<Area>) -> [Cell; 4] {
    match area {
        Some(area) => area.figures().map(Cell::exact_figure),
        None => Area::HEADS.map(|_| Cell::exact(None)),
    }
}

fn build_row(build: &Build<'_>) -> Row {
    let figures = build.figures;
    let mut row = vec![
        ("Card", Cell::text(build.platform)),
        ("Design", Cell::text(&build.name)),
        ("Status", Cell::text(&build.status)),
        ("MHz", Cell::exact(figures.map(|figures| f64::from(figures.mhz)))),
    ];
    row.extend(Area::HEADS.into_iter().zip(area_cells(figures.map(|figures| figures.area))));
    row.push(("Source", Cell::optional_text(figures.map(|figures| figures.source()))));
    row
}

fn point_row(sweep: &SweepResult, point: &Point) -> Row {
    let found = point.projection.as_ref();
    let count = f64::from(point.design.pes.first().map_or(1, |pe| pe.count));
    let status = match point.standing.status {
        Status::Ok if Candidate::of(point).is_none() => Cell::text("does not fit"),
        Status::Ok if sweep.is_within_budget(point) == Some(false) => Cell::text("over budget"),
        status => Cell::text(status),
    };
    vec![
        ("Card", Cell::text(&point.design.platform)),
        ("Design", Cell::text(&point.design.design)),
        ("Status", status),
        ("MHz (assumed)", Cell::exact(found.map(|found| f64::from(found.mhz)))),
        ("LUT (estimated)", Cell::exact(found.map(|found| count * found.area.lut.value))),
        ("Cycles (simulated)", Cell::exact(found.map(|found| found.cycles.value.round()))),
        ("Throughput, 1/s (modelled)", Cell::rounded_figure(found.map(|found| found.ops_per_s))),
        ("Bottleneck", Cell::optional_text(found.map(|found| found.bottleneck))),
    ]
}

/// Makes one row for each board and each setting of the core.
fn fit_table(sweep: &SweepResult) -> Table {
    let mut settings: Vec<(&str, &Projection)> = Vec::new();
    for point in &sweep.points {
        let Some(projection) = &point.projection else { continue };
        let platform = point.design.platform.as_str();
        let is_listed = settings.iter().any(|(listed_platform, listed)| {
            *listed_platform == platform && listed.setting == projection.setting
        });
        if !is_listed {
            settings.push((platform, projection));
        }
    }
    settings.sort_by_key(|&(platform, _)| platform);
    Table::from_rows(settings.into_iter().map(|(platform, found)| fit_row(platform, found)))
}

fn fit_row(platform: &str, projection: &Projection) -> Row {
    let mut row = vec![
        ("Card", Cell::text(platform)),
        ("Setting", Cell::text(&projection.setting)),
        ("Instances that fit", Cell::exact(f64::from(projection.fits))),
    ];
    row.extend(Area::HEADS.into_iter().zip(area_cells(Some(projection.area))));
    row.push(("Logic delay, ns", Cell::exact_figure(projection.logic_delay_ns)));
    row.push(("Source", Cell::text(projection.area.lut.source)));
    row
}

fn record_row(record: &PublishedDesign) -> Row {
    vec![
        ("Design", Cell::text(record.design)),
        ("Cycles", Cell::exact(record.cycles_in_a_batch)),
        ("MHz", Cell::exact(record.mhz)),
        ("LUT", Cell::exact(record.area.lut.map(|count| count.value))),
        ("DSP", Cell::exact(record.area.dsp.map(|count| count.value))),
        ("BRAM36", Cell::exact(record.area.bram36.map(|count| count.value))),
        ("Source", Cell::text(record.source_label())),
        ("Remark", Cell::text(record.remark)),
    ]
}
