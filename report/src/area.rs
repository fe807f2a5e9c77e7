//! The section of a sweep: area and clock, as in the paper's Figure 1.

use std::cmp::Reverse;

use pqcha_results::sweep::{Build, Status, SweepResult};
use pqcha_results::{Area, Document, Source, counted};

use crate::chart::{Heading, Mark, Panel, Row, Rows, colour};
use crate::part::{Exhibit, Group, Section};

pub(crate) fn section(name: &str, sweep: &SweepResult) -> Section {
    let caption = "The PEs alone, without TaPaSCo's own logic, as in Figure 1 of PQC-HA.";
    let plot = Exhibit::plot("area", caption, plot(&sweep.builds()));
    Section {
        title: format!("Sweep: {name}"),
        answers: vec![answer(sweep)],
        facts: Vec::new(),
        groups: vec![Group::new("Area and clock", true, [plot]).with_tables(sweep.tables())],
    }
}

fn answer(sweep: &SweepResult) -> String {
    let good = || sweep.points.iter().filter(|point| point.standing.status == Status::Ok);
    let mut answer =
        format!("Of {}, {} met timing", counted(sweep.points.len(), "design"), good().count());
    let routed = good().filter_map(|point| Some((&point.design, point.built.as_ref()?)));
    if let Some((design, built)) = routed.min_by_key(|(_, built)| Reverse(built.mhz)) {
        let lut = built.area.lut;
        answer += &format!(
            "; the fastest is {} on {}, at {} MHz in {} LUTs ({})",
            design.design, design.platform, built.mhz, lut.value, lut.source
        );
    }
    answer + "."
}

fn plot(builds: &[Build<'_>]) -> Option<String> {
    let mut rows = Vec::new();
    for on_card in builds.chunk_by(|a, b| a.platform == b.platform) {
        rows.push(Row::head(on_card[0].platform));
        for build in on_card {
            let Some(figures) = build.figures else { continue };
            let source = figures.source();
            let is_ok = build.status == "ok";
            let flaw = if is_ok { String::new() } else { format!(", {}", build.status) };
            let colour = match source {
                Source::Published => colour::GREY,
                _ if is_ok => colour::BLUE,
                _ => colour::RED,
            };
            let cell = |value: f64| (Mark::stack([(value, colour)]), value.to_string());
            let mut cells = vec![cell(f64::from(figures.mhz))];
            cells.extend(figures.area.figures().map(|count| cell(count.value)));
            rows.push(Row { label: format!("{} ({source}{flaw})", build.name), cells });
        }
    }
    let legend =
        [("meets timing", colour::BLUE), ("does not", colour::RED), ("the paper", colour::GREY)];
    let heading = Heading {
        title: "Area and clock".into(),
        legend: legend.map(|(name, colour)| (name.into(), colour)).into(),
        sources: vec![
            "estimated: the vendor's reports of the routed design. published: PQC-HA (arXiv 2308.06621), Table 1.".into(),
        ],
    };
    let units = ["MHz"].into_iter().chain(Area::HEADS);
    Rows { heading, panels: units.map(|unit| Panel { unit, is_log: false }).collect(), rows }
        .to_svg()
}
