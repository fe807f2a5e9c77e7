//! Shows a sweep on a terminal: its answer, its points, its kernels, its times on a card, and what
//! went wrong.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};
use std::path::Path;

use pqcha_system::printable;

use super::summary::write_rankings;
use super::tables::{area_cells, mix_table};
use super::{Point, Standing, Status, SweepResult, Synthesis, routes};
use crate::paragraph::wrapped;
use crate::units::NS_PER_US;
use crate::{Area, Cell, Column, Figure, Table, Tone, counted};

impl SweepResult {
    /// Counts the points by status, as in `4 points: 3 ok, 1 timing`.
    pub fn tally(&self) -> String {
        use Status::{Failed, Pending, Queued, Running, Timeout, Timing, Wrong};
        let mut counts = Vec::new();
        for status in [Status::Ok, Timing, Wrong, Failed, Timeout, Running, Queued, Pending] {
            let count = self.points.iter().filter(|point| point.standing.status == status).count();
            if count > 0 {
                counts.push(format!("{count} {}", tone_of(status).mark(status)));
            }
        }
        format!("{}: {}", counted(self.points.len(), "point"), counts.join(", "))
    }

    /// Returns the lines of a warning, if software was timed on a busy host for any point.
    pub fn disturbance_warning(&self) -> Option<String> {
        let projections = self.points.iter().filter_map(|point| point.projection.as_ref());
        let disturbed = projections.filter(|projection| projection.disturbed).count();
        if disturbed == 0 {
            return None;
        }
        let warning = format!(
            "warning: the host was busy while software was timed for {disturbed} of {}, so the \
             report withholds their comparison with a CPU. Area, throughput and the answer do not \
             depend on it. When the host is idle, --retry repeats just those timings.",
            counted(self.points.len(), "point")
        );
        Some(wrapped("", &warning))
    }

    /// Displays the sweep with a row for every point, however wide and long that is.
    pub fn details(&self) -> impl fmt::Display {
        Text { sweep: self, has_details: true }
    }
}

impl fmt::Display for SweepResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Text { sweep: self, has_details: false }.fmt(f)
    }
}

struct Text<'a> {
    sweep: &'a SweepResult,
    has_details: bool,
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let sweep = self.sweep;
        for answer in sweep.answers() {
            write!(f, "{}", wrapped("", &answer.sentence))?;
        }
        if !sweep.is_projected() {
            write_built_points(f, sweep)?;
            write_kernels(f, sweep)?;
            write_table(f, &time_table(sweep))?;
        } else if self.has_details {
            write_projected_points(f, sweep)?;
            write_table(f, &mix_table(&sweep.rankings()))?;
        } else {
            write_rankings(f, sweep)?;
        }
        routes::write(f, sweep)?;
        write_causes(f, sweep)?;

        writeln!(f, "\n{}.\nThe sweep's folder is {}", sweep.tally(), printable(&sweep.folder))?;
        if sweep.statuses().any(Status::is_mishap) {
            writeln!(f, "--retry runs again what has failed or timed out.")?;
        }
        if !sweep.is_under_way && sweep.statuses().any(|status| status == Status::Pending) {
            writeln!(
                f,
                "Another run does what is pending; a card's test needs one without --slurm."
            )?;
        }
        Ok(())
    }
}

/// Writes `table` after an empty line, unless it has no rows.
fn write_table(f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
    if table.is_empty() { Ok(()) } else { write!(f, "\n{table}") }
}

fn tone_of(status: Status) -> Tone {
    if status.is_final() { Tone::of_success(status == Status::Ok) } else { Tone::Warning }
}

/// Makes the cell with the status of `point`, and with what else keeps it from being chosen.
fn result_cell(sweep: &SweepResult, point: &Point) -> Cell {
    let fits = point.projection.as_ref().map(|projection| projection.fits);
    let remark = if fits.is_some_and(|fits| point.design.pes.iter().any(|pe| pe.count > fits)) {
        ", does not fit"
    } else if sweep.is_within_budget(point) == Some(false) {
        ", over budget"
    } else {
        ""
    };
    let status = point.standing.status;
    let tone =
        if remark.is_empty() || status != Status::Ok { tone_of(status) } else { Tone::Warning };
    Cell::text(format!("{status}{remark}")).with_tone(tone)
}

/// Makes the columns that [`name_cells`] fills.
fn name_columns() -> Vec<Column> {
    vec![Column::left("platform"), Column::left("design"), Column::right("MHz")]
}

fn name_cells(point: &Point) -> Vec<Cell> {
    let clock = match &point.built {
        Some(built) => Cell::text(built.mhz),
        None => Cell::text(&point.design.clock),
    };
    vec![Cell::text(&point.design.platform), Cell::text(&point.design.design), clock]
}

fn write_built_points(f: &mut Formatter<'_>, sweep: &SweepResult) -> fmt::Result {
    let has_card = sweep.points.iter().any(|point| point.card.is_some());
    let mut columns = name_columns();
    columns.push(Column::right("WNS ns"));
    columns.extend(Area::HEADS.map(Column::right));
    columns.push(Column::left("result"));
    if has_card {
        columns.push(Column::left("card"));
    }

    let mut table = Table::new(columns);
    let mut tools = BTreeSet::new();
    for point in &sweep.points {
        let built = point.built.as_ref();
        let mut row = name_cells(point);
        row.push(Cell::decimals(built.map(|built| built.wns_ns.value), 3));
        row.extend(area_cells(built.map(|built| built.area)));
        row.push(result_cell(sweep, point));
        if has_card {
            let status = point.card.as_ref().map(|test| test.standing.status);
            row.push(Cell::optional_text(status).with_tone(status.map(tone_of)));
        }
        table.push(row.into_iter().map(Cell::or_dash));
        if let Some(built) = built {
            tools.insert(built.tool.as_str());
        }
    }
    write_table(f, &table)?;
    if !tools.is_empty() {
        let tools = Vec::from_iter(tools).join(" and ");
        let legend = format!(
            "Slack and area are estimated, by {tools} after routing. Area counts the PEs alone."
        );
        write!(f, "{}", wrapped("", &legend))?;
    }
    Ok(())
}

fn write_projected_points(f: &mut Formatter<'_>, sweep: &SweepResult) -> fmt::Result {
    let mut columns = name_columns();
    columns.extend(Area::HEADS.map(Column::right));
    columns.extend(["delay ns", "fit", "cycles", "a second"].map(Column::right));
    columns.extend(["bottleneck", "result"].map(Column::left));

    let mut table = Table::new(columns);
    for point in &sweep.points {
        let found = point.projection.as_ref();
        let mut row = name_cells(point);
        row.extend(area_cells(found.map(|found| found.area)));
        row.extend([
            Cell::exact_figure(found.map(|found| found.logic_delay_ns)),
            Cell::exact(found.map(|found| f64::from(found.fits))),
            Cell::decimals(found.map(|found| found.cycles.value), 0),
            Cell::rounded_figure(found.map(|found| found.ops_per_s)),
            Cell::optional_text(found.map(|found| found.bottleneck)),
            result_cell(sweep, point),
        ]);
        table.push(row.into_iter().map(Cell::or_dash));
    }
    write_table(f, &table)?;
    if let Some(found) = sweep.first_projection() {
        let legend = format!(
            "Area and delay are estimated by Yosys, for one instance; `fit` leaves {}% of the card \
             free. Cycles are simulated, for {}. Throughput is modelled, at an assumed clock.",
            found.reserve,
            found.workload()
        );
        write!(f, "{}", wrapped("", &legend))?;
    }
    Ok(())
}

/// Shows each kernel after HLS once, however many points have it.
fn write_kernels(f: &mut Formatter<'_>, sweep: &SweepResult) -> fmt::Result {
    let mut rows = Vec::new();
    let mut sources = BTreeSet::new();
    for point in &sweep.points {
        for kernel in &point.hls {
            let row = kernel_row(&point.design.platform, kernel);
            if !rows.contains(&row) {
                rows.push(row);
            }
            sources.insert(format!("{} by {}", kernel.period_ns.source, kernel.tool));
        }
    }
    let mut columns = vec![Column::left("platform"), Column::left("kernel")];
    columns.extend(["target ns", "period ns", "cycles"].map(Column::right));
    columns.extend(Area::HEADS.map(Column::right));

    let mut table = Table::new(columns);
    for row in rows {
        table.push(row);
    }
    write_table(f, &table)?;
    if !sources.is_empty() {
        let legend = format!("These figures are {}.", Vec::from_iter(sources).join(", and "));
        write!(f, "{}", wrapped("", &legend))?;
    }
    Ok(())
}

fn kernel_row(platform: &str, kernel: &Synthesis) -> Vec<Cell> {
    let cycles = |count: Option<Figure>| count.map_or("?".into(), |count| count.value.to_string());
    let mut row = vec![
        Cell::text(platform),
        Cell::text(&kernel.pe),
        Cell::decimals(kernel.target_period_ns, 3),
        Cell::decimals(kernel.period_ns.value, 3),
        Cell::text(format!("{}..{}", cycles(kernel.best_cycles), cycles(kernel.worst_cycles))),
    ];
    row.extend(area_cells(Some(kernel.area)));
    row
}

/// Shows the phases of each call that was timed on a card.
fn time_table(sweep: &SweepResult) -> Table {
    let mut columns = name_columns();
    columns.push(Column::left("call"));
    columns.extend(["start us", "wait us", "release us"].map(Column::right));
    columns.push(Column::left("source"));

    let mut table = Table::new(columns);
    for point in &sweep.points {
        let Some(trial) = point.card.as_ref().and_then(|test| test.trial.as_ref()) else {
            continue;
        };
        for call in &trial.times {
            let phases = [call.start_ns, call.wait_ns, call.release_ns];
            let mut row = name_cells(point);
            row.push(Cell::text(format!("{} {}", call.scheme, call.op)));
            row.extend(phases.map(|phase| Cell::decimals(phase.value / NS_PER_US, 1)));
            row.push(Cell::text(call.wait_ns.source));
            table.push(row);
        }
    }
    table
}

fn write_causes(f: &mut Formatter<'_>, sweep: &SweepResult) -> fmt::Result {
    let mut shown = BTreeSet::new();
    for point in &sweep.points {
        let design = &point.design;
        // In the `open` flow, all points of one setting fail alike, so each cause is shown once.
        if design.batch.is_some() && !shown.insert(&point.standing.cause) {
            continue;
        }
        let title = format!("{} on {} at {} MHz", design.design, design.platform, design.clock);
        write_cause(f, &title, &point.standing, &sweep.folder)?;
        if let Some(test) = &point.card {
            write_cause(f, &format!("{title}, on the card"), &test.standing, &sweep.folder)?;
        }
    }
    Ok(())
}

fn write_cause(
    f: &mut Formatter<'_>,
    title: &str,
    standing: &Standing,
    folder: &str,
) -> fmt::Result {
    let Some(cause) = &standing.cause else { return Ok(()) };
    let heading = wrapped("", &format!("{title}: {}", standing.status));
    write!(f, "\n{heading}{}", wrapped("  ", cause))?;
    if let Some(see) = &standing.see {
        writeln!(f, "  see {}", printable(&Path::new(folder).join(see).to_string_lossy()))?;
    }
    Ok(())
}
