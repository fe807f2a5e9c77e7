//! A sweep's results for a terminal.

use std::collections::BTreeSet;
use std::fmt;

use pqcha_bench::{Figure, significant};
use pqcha_system::printable;

use super::results::{Point, Results, Standing};
use crate::findings::{Area, Status};

/// Writes `rows` under `heads`, if there are any. A head that begins with `>` is set flush right.
fn table(f: &mut fmt::Formatter<'_>, heads: &[&str], rows: &[Vec<String>]) -> fmt::Result {
    let names: Vec<_> = heads.iter().map(|head| head.trim_start_matches('>').to_owned()).collect();
    let all = || [&names].into_iter().chain(rows);
    let widths: Vec<_> =
        (0..heads.len()).map(|at| all().map(|row| row[at].len()).max().unwrap_or(0)).collect();
    for row in all().filter(|_| !rows.is_empty()) {
        let cells = row.iter().zip(heads).zip(&widths).map(|((cell, head), &width)| {
            if head.starts_with('>') { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        });
        writeln!(f, "{}", printable(cells.collect::<Vec<_>>().join("  ").trim_end()))?;
    }
    Ok(())
}

fn area(area: Option<Area>) -> [String; 4] {
    let figures = area.map(|it| [it.lut, it.ff, it.bram36, it.dsp].map(|it| it.value.to_string()));
    figures.unwrap_or_else(|| ["-"; 4].map(str::to_owned))
}

impl Point {
    fn name(&self) -> Vec<String> {
        let clock = self.built.as_ref().map_or(self.design.clock.clone(), |it| it.mhz.to_string());
        vec![self.design.platform.clone(), self.design.design.clone(), clock]
    }

    fn row(&self) -> Vec<String> {
        let (mut row, built) = (self.name(), self.built.as_ref());
        row.push(built.map_or("-".into(), |it| format!("{:.3}", it.wns_ns.value)));
        row.extend(area(built.map(|it| it.area)));
        row.push(self.standing.status.to_string());
        row.push(self.card.as_ref().map_or("-".into(), |card| card.standing.status.to_string()));
        row
    }
}

impl Results {
    /// Such as `4 points: 3 ok, 1 timing`.
    pub fn tally(&self) -> String {
        use Status::{Failed, Pending, Queued, Running, Timeout, Timing, Wrong};
        let counted =
            [Status::Ok, Timing, Wrong, Failed, Timeout, Running, Queued, Pending].map(|status| {
                let count = self.points.iter().filter(|it| it.standing.status == status).count();
                (count > 0).then(|| format!("{count} {status}"))
            });
        let plural = if self.points.len() == 1 { "" } else { "s" };
        let counted: Vec<_> = counted.into_iter().flatten().collect();
        format!("{} point{plural}: {}", self.points.len(), counted.join(", "))
    }

    fn write_points(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heads = [
            "platform", "design", ">MHz", ">WNS ns", ">LUT", ">FF", ">BRAM36", ">DSP", "result",
            "card",
        ];
        let has_card = self.points.iter().any(|point| point.card.is_some());
        let rows: Vec<_> = self.points.iter().map(Point::row).collect();
        table(f, &heads[..heads.len() - usize::from(!has_card)], &rows)?;
        let tools: BTreeSet<_> =
            self.points.iter().filter_map(|it| Some(&*it.built.as_ref()?.tool)).collect();
        if !tools.is_empty() {
            let tools = printable(&Vec::from_iter(tools).join(" and "));
            writeln!(
                f,
                "Slack and area are estimated, by {tools} after routing. Area counts the PEs alone."
            )?;
        }
        Ok(())
    }

    fn write_projections(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |point: &Point| {
            let it = point.projection.as_ref();
            let figures = it.map(|it| {
                let (cycles, rate) =
                    (format!("{:.0}", it.cycles.value), significant(it.ops_per_s.value));
                [
                    it.logic_delay_ns.value.to_string(),
                    it.fits.to_string(),
                    cycles,
                    rate,
                    it.bottleneck.to_string(),
                ]
            });
            let is_too_many =
                it.is_some_and(|it| point.design.pes.iter().any(|pe| pe.count > it.fits));
            let result = format!(
                "{}{}",
                point.standing.status,
                if is_too_many { ", does not fit" } else { "" }
            );
            let figures = figures.unwrap_or_else(|| ["-"; 5].map(str::to_owned));
            point
                .name()
                .into_iter()
                .chain(area(it.map(|it| it.area)))
                .chain(figures)
                .chain([result])
                .collect()
        };
        let heads = [
            "platform",
            "design",
            ">MHz",
            ">LUT",
            ">FF",
            ">BRAM36",
            ">DSP",
            ">delay ns",
            ">fit",
            ">cycles",
            ">a second",
            "bottleneck",
            "result",
        ];
        table(f, &heads, &self.points.iter().map(row).collect::<Vec<_>>())?;
        self.points.iter().find_map(|it| it.projection.as_ref()).map_or(Ok(()), |it| {
            writeln!(
                f,
                "Area and delay are estimated by Yosys, for one instance; `fit` leaves {}% of the card free. Cycles \
                 of {} {} are simulated.\nThroughput is modelled, at an assumed clock.",
                it.reserve, it.scheme, it.op
            )
        })
    }

    fn write_kernels(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        for (point, kernel) in
            self.points.iter().flat_map(|it| it.hls.iter().map(move |hls| (it, hls)))
        {
            let cycles =
                |figure: Option<Figure>| figure.map_or("?".into(), |it| it.value.to_string());
            let mut row = vec![point.design.platform.clone(), kernel.pe.clone()];
            row.push(format!("{:.3}", kernel.target_period_ns));
            row.push(format!("{:.3}", kernel.period_ns.value));
            row.push(format!("{}..{}", cycles(kernel.best_cycles), cycles(kernel.worst_cycles)));
            row.extend(area(Some(kernel.area)));
            row.push(format!("{} by {}", kernel.period_ns.source, kernel.tool));
            if !rows.contains(&row) {
                rows.push(row);
            }
        }
        f.write_str(if rows.is_empty() { "" } else { "\n" })?;
        table(
            f,
            &[
                "platform",
                "kernel",
                ">target ns",
                ">period ns",
                ">cycles",
                ">LUT",
                ">FF",
                ">BRAM36",
                ">DSP",
                "source",
            ],
            &rows,
        )
    }

    fn write_times(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        for point in &self.points {
            for time in
                point.card.iter().flat_map(|card| &card.trial).flat_map(|trial| &trial.times)
            {
                let mut row = point.name();
                row.push(format!("{} {}", time.scheme, time.op));
                let phases = [time.start_ns, time.wait_ns, time.release_ns];
                row.extend(phases.map(|phase| format!("{:.1}", phase.value / 1000.0)));
                row.push(time.wait_ns.source.to_string());
                rows.push(row);
            }
        }
        f.write_str(if rows.is_empty() { "" } else { "\n" })?;
        table(
            f,
            &[
                "platform",
                "design",
                ">MHz",
                "call",
                ">start us",
                ">wait us",
                ">release us",
                "source",
            ],
            &rows,
        )
    }

    fn write_causes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = BTreeSet::new();
        for point in &self.points {
            // All points of a setting fail alike.
            if point.design.batch.is_some() && !shown.insert(&point.standing.cause) {
                continue;
            }
            let card = point.card.iter().map(|card| (", on the card", &card.standing));
            for (place, Standing { status, cause, see }) in
                [("", &point.standing)].into_iter().chain(card)
            {
                let (Some(cause), it) = (cause, &point.design) else { continue };
                let title = format!("{} on {} at {} MHz{place}", it.design, it.platform, it.clock);
                writeln!(f, "\n{}: {status}\n  {}", printable(&title), printable(cause))?;
                if let Some(see) = see {
                    writeln!(f, "  see {}", printable(&self.folder.join(see).to_string_lossy()))?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.points.iter().any(|point| point.design.batch.is_some()) {
            self.write_projections(f)?;
        } else {
            self.write_points(f)?;
        }
        self.write_kernels(f)?;
        self.write_times(f)?;
        self.write_causes(f)?;
        writeln!(
            f,
            "\n{}. The sweep's folder is {}",
            self.tally(),
            printable(&self.folder.to_string_lossy())
        )?;
        if self.statuses().any(Status::is_mishap) {
            writeln!(f, "--retry runs again what has failed or timed out.")?;
        }
        if !self.is_under_way && self.statuses().any(|status| status == Status::Pending) {
            writeln!(
                f,
                "Another run does what is pending; a card's test needs one without --slurm."
            )?;
        }
        Ok(())
    }
}
