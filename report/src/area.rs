//! The section of a sweep: area and clock, as in the paper's Figure 1.

use pqcha_bench::{Source, counted};

use crate::chart::{Heading, Mark, Panel, Row, Rows, colour};
use crate::input::{Point, Sweep};
use crate::paper::{self, Figures};
use crate::part::{Exhibit, Group, Section};
use crate::table::{Cell, Table};

const UNITS: [&str; 5] = ["MHz", "LUT", "FF", "BRAM36", "DSP"];

/// A point of the sweep, or one of the paper's PEs.
struct Design<'a> {
    platform: &'a str,
    name: String,
    status: &'a str,
    figures: Option<(Figures, Source)>,
}

impl Point {
    fn figures(&self) -> Option<(Figures, Source)> {
        let (mhz, it) = (self.mhz?, self.area?);
        Some(([mhz, it.lut.value, it.ff.value, it.bram36.value, it.dsp.value], it.lut.source))
    }

    /// It, and the paper's PE if it is one such alone.
    fn designs(&self) -> impl Iterator<Item = Design<'_>> {
        let (platform, status) = (&*self.platform, &*self.status);
        let alone = self.pes.first().filter(|it| self.pes.len() == 1 && it.count == 1);
        let theirs =
            alone.and_then(|it| paper::beside(platform, &it.name)).map(|(name, figures)| Design {
                platform,
                name: format!("PQC-HA {name}"),
                status: if name == "dilithium2_sign" { "deadlock" } else { "ok" },
                figures: Some((figures, Source::Published)),
            });
        [Design { platform, name: self.design.clone(), status, figures: self.figures() }]
            .into_iter()
            .chain(theirs)
    }
}

pub(crate) fn section(name: &str, sweep: &Sweep) -> Section {
    let mut designs: Vec<Design<'_>> = Vec::new();
    for design in sweep.points.iter().flat_map(Point::designs) {
        // The paper's PE stands once, below the last of the points that it is for.
        let is_paper = design.figures.is_some_and(|it| it.1 == Source::Published);
        designs
            .retain(|it| !is_paper || (it.platform, &it.name) != (design.platform, &design.name));
        designs.push(design);
    }
    let caption = "The PEs alone, without TaPaSCo's own logic, as in Figure 1 of PQC-HA.";
    let table = Table::new(designs.iter().map(cells));
    let exhibits = [
        Exhibit::plot("area", caption, plot(&designs)),
        Exhibit::table("area", "Every point", "", table),
    ];
    Section {
        title: format!("Sweep: {name}"),
        answers: vec![answer(sweep)],
        facts: Vec::new(),
        groups: vec![Group::new("Area and clock", true, exhibits)],
    }
}

fn answer(sweep: &Sweep) -> String {
    let good = || sweep.points.iter().filter(|it| it.status == "ok");
    let built = good().filter_map(|it| Some((it, it.figures()?)));
    let fastest =
        built.min_by(|a, b| b.1.0[0].total_cmp(&a.1.0[0])).map(|(it, ([mhz, lut, ..], source))| {
            format!(
                "; the fastest is {} on {}, at {mhz} MHz in {lut} LUTs ({source})",
                it.design, it.platform
            )
        });
    let all = counted(sweep.points.len(), "design");
    format!("Of {all}, {} met timing{}.", good().count(), fastest.unwrap_or_default())
}

fn cells(design: &Design<'_>) -> [(&'static str, Cell); 9] {
    let figure = |at: usize| (UNITS[at], Cell::exact(design.figures.map(|it| it.0[at])));
    [
        ("Card", Cell::text(design.platform)),
        ("Design", Cell::text(&design.name)),
        ("Status", Cell::text(design.status)),
        figure(0),
        figure(1),
        figure(2),
        figure(3),
        figure(4),
        ("Source", Cell::text(design.figures.map(|it| it.1.to_string()).unwrap_or_default())),
    ]
}

fn plot(designs: &[Design<'_>]) -> Option<String> {
    let mut rows = Vec::new();
    for on_card in designs.chunk_by(|a, b| a.platform == b.platform) {
        rows.push(Row::head(on_card[0].platform));
        for (design, (figures, source)) in on_card.iter().filter_map(|it| Some((it, it.figures?))) {
            let is_ok = design.status == "ok";
            let flaw = if is_ok { String::new() } else { format!(", {}", design.status) };
            let colour = match source {
                Source::Published => colour::GREY,
                _ if is_ok => colour::BLUE,
                _ => colour::RED,
            };
            let cell = |value: f64| (Mark::stack([(value, colour)]), value.to_string());
            let label = format!("{} ({source}{flaw})", design.name);
            rows.push(Row { label, cells: figures.map(cell).into() });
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
    Rows { heading, panels: UNITS.map(|unit| Panel { unit, is_log: false }).into(), rows }.to_svg()
}
