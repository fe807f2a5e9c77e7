//! Writes a sweep as one CSV table for scripts, which rely on the names and the order of its columns.

use std::ptr;

use super::tables::area_cells;
use super::{Point, SweepResult};
use crate::{Area, Cell, Table};

type Row = Vec<(&'static str, Cell)>;

impl SweepResult {
    /// Writes one row for each point. A figure that is not known is empty.
    pub fn to_csv(&self) -> String {
        let row = if self.is_projected() { projected_row } else { built_row };
        let answers = self.answers();
        let choices: Vec<_> = answers.iter().filter_map(|answer| answer.choice.as_ref()).collect();
        let has_routes = self.has_routes();
        let whole_row = |point: &Point| {
            let is_named = choices.iter().any(|choice| ptr::eq(choice.point, point));
            let mut cells = row(point);
            cells.push(("within_budget", Cell::optional_text(self.is_within_budget(point))));
            cells.push(("is_answer", Cell::text(is_named)));
            if has_routes {
                let clock = point.projection.as_ref().and_then(|found| found.routed.as_ref());
                cells.push((
                    "routed_fmax_mhz",
                    Cell::exact_figure(clock.map(|clock| clock.fmax_mhz)),
                ));
                cells.push(("routed_part", Cell::optional_text(clock.map(|clock| &clock.part))));
            }
            cells
        };
        Table::from_rows(self.points.iter().map(whole_row)).to_csv()
    }
}

fn projected_row(point: &Point) -> Row {
    let design = &point.design;
    let found = point.projection.as_ref();
    let [lut, ff, bram36, dsp] = area_cells(found.map(|found| found.area));
    vec![
        ("platform", Cell::text(&design.platform)),
        ("design", Cell::text(&design.design)),
        ("count", Cell::exact(design.pes.first().map(|pe| f64::from(pe.count)))),
        ("batch", Cell::exact(design.batch.map(f64::from))),
        ("clock", Cell::text(&design.clock)),
        ("status", Cell::text(point.standing.status)),
        ("simulated_cycles", Cell::exact_figure(found.map(|found| found.cycles))),
        ("modelled_ops_per_s", Cell::exact_figure(found.map(|found| found.ops_per_s))),
        ("bottleneck", Cell::optional_text(found.map(|found| found.bottleneck))),
        ("fits", Cell::exact(found.map(|found| f64::from(found.fits)))),
        ("estimated_logic_delay_ns", Cell::exact_figure(found.map(|found| found.logic_delay_ns))),
        ("estimated_lut", lut),
        ("estimated_ff", ff),
        ("estimated_bram36", bram36),
        ("estimated_dsp", dsp),
        ("cause", Cell::optional_text(point.standing.cause.as_ref())),
        ("modelled_host_cores", Cell::exact_figure(found.and_then(|found| found.host_cores))),
    ]
}

fn built_row(point: &Point) -> Row {
    let built = point.built.as_ref();
    let card = point.card.as_ref().map(|test| &test.standing);
    let bitstream = built.and_then(|built| built.bitstream.as_ref());
    let cause = card.and_then(|card| card.cause.as_ref()).or(point.standing.cause.as_ref());
    let mut row = vec![
        ("platform", Cell::text(&point.design.platform)),
        ("design", Cell::text(&point.design.design)),
        ("clock", Cell::text(&point.design.clock)),
        ("status", Cell::text(point.standing.status)),
        ("mhz", Cell::exact(built.map(|built| f64::from(built.mhz)))),
        ("wns_ns", Cell::exact_figure(built.map(|built| built.wns_ns))),
        ("whs_ns", Cell::exact_figure(built.map(|built| built.whs_ns))),
        ("wpws_ns", Cell::exact_figure(built.map(|built| built.wpws_ns))),
    ];
    row.extend(area_columns(["lut", "ff", "bram36", "dsp", "uram"], built.map(|built| built.area)));
    row.extend(area_columns(
        ["total_lut", "total_ff", "total_bram36", "total_dsp", "total_uram"],
        built.map(|built| built.total_area),
    ));
    row.extend([
        ("source", Cell::optional_text(built.map(|built| built.wns_ns.source))),
        ("tool", Cell::optional_text(built.map(|built| &built.tool))),
        ("card", Cell::optional_text(card.map(|card| card.status))),
        ("bitstream", Cell::optional_text(bitstream.map(|path| path.display()))),
        ("cause", Cell::optional_text(cause)),
    ]);
    row
}

fn area_columns(heads: [&'static str; 5], area: Option<Area>) -> Row {
    let [lut, ff, bram36, dsp] = area_cells(area);
    let uram = Cell::exact_figure(area.and_then(|area| area.uram));
    heads.into_iter().zip([lut, ff, bram36, dsp, uram]).collect()
}
