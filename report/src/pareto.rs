//! The section of a sweep of the `open` flow: area against throughput, and what to build.

use pqcha_bench::{counted, significant};

use crate::chart::{Heading, Line, Lines, Stroke, colour};
use crate::input::{Point, Projection, Sweep};
use crate::part::{Exhibit, Group, Section};
use crate::records::{self, Record};
use crate::table::{Cell, Table};

/// The smallest design within this much of the best throughput is recommended.
const NEARLY: f64 = 0.95;

/// A point that has passed its vectors, may meet its clock, and fits its card.
#[derive(Clone, Copy)]
struct Ranked<'a> {
    point: &'a Point,
    it: &'a Projection,
    count: u32,
}

impl<'a> Ranked<'a> {
    fn of(point: &'a Point) -> Option<Self> {
        let (it, count) = (point.projection.as_ref()?, point.pes.first()?.count);
        (point.status == "ok" && count <= it.fits).then_some(Self { point, it, count })
    }

    /// All its LUTs, and its throughput.
    fn place(&self) -> (f64, f64) {
        (f64::from(self.count) * self.it.area.lut.value, self.it.ops_per_s.value)
    }
}

/// One card at one clock. A higher assumed clock would always win, so clocks are never ranked together.
struct Contest<'a> {
    all: Vec<Ranked<'a>>,
    /// Those that no smaller design matches, the smallest first.
    front: Vec<Ranked<'a>>,
    chosen: Ranked<'a>,
}

fn contests(sweep: &Sweep) -> Vec<Contest<'_>> {
    let mut groups: Vec<Vec<Ranked<'_>>> = Vec::new();
    for new in sweep.points.iter().filter_map(Ranked::of) {
        let is_its =
            |it: &Ranked<'_>| (&it.point.platform, it.it.mhz) == (&new.point.platform, new.it.mhz);
        match groups.iter_mut().find(|group| is_its(&group[0])) {
            Some(group) => group.push(new),
            None => groups.push(vec![new]),
        }
    }
    groups.into_iter().filter_map(Contest::among).collect()
}

impl<'a> Contest<'a> {
    fn among(mut all: Vec<Ranked<'a>>) -> Option<Self> {
        all.sort_by(|a, b| {
            a.place().0.total_cmp(&b.place().0).then(b.place().1.total_cmp(&a.place().1))
        });
        let mut front: Vec<Ranked<'_>> = Vec::new();
        for &it in &all {
            front.extend(
                front.last().is_none_or(|last| it.place().1 > last.place().1).then_some(it),
            );
        }
        let best = front.last()?.place().1;
        let chosen = *front.iter().find(|it| it.place().1 >= NEARLY * best)?;
        Some(Self { all, front, chosen })
    }

    fn answer(&self) -> String {
        let (Ranked { point, it, count }, (lut, rate)) = (self.chosen, self.chosen.place());
        let work = rate * it.software_ns.value / 1e9;
        let cores = match it.host_cores {
            Some(busy) => format!(
                "or {} CPU cores net of the {} that call the card",
                significant(work - busy.value),
                significant(busy.value)
            ),
            None => format!(
                "or {} CPU cores, assuming no limit in the path to memory and no work for the host",
                significant(work)
            ),
        };
        format!(
            "For {} {} on {}, build {} of {} and call in batches of {}: {} a second at an assumed {} MHz, {cores} \
             (modelled), in {} LUTs (estimated).",
            it.scheme,
            it.op,
            point.platform,
            counted(count as usize, "instance"),
            it.setting,
            point.batch.unwrap_or(1),
            significant(rate),
            it.mhz,
            significant(lut),
        )
    }

    fn plot(&self, published: &[Record]) -> Option<Exhibit> {
        let Ranked { point, it, count } = self.chosen;
        let places = |some: &[Ranked<'_>]| some.iter().map(Ranked::place).collect::<Vec<_>>();
        let line =
            |name: &str, colour, stroke, points| Line { name: name.into(), colour, stroke, points };
        let mut others = places(&self.all);
        others.retain(|place| !places(&self.front).contains(place));
        others.sort_by(|a, b| b.1.total_cmp(&a.1));
        let luts =
            || self.all.iter().map(|it| it.place().0).chain(published.iter().map(|it| it.lut));
        let ends = [luts().reduce(f64::min)?, luts().reduce(f64::max)?];
        let mut lines = vec![
            line("other points (modelled)", colour::GREY, Stroke::Dots, others),
            line(
                "one CPU core (measured)",
                colour::ORANGE,
                Stroke::Dashed,
                ends.map(|lut| (lut, 1e9 / it.software_ns.value)).into(),
            ),
            line("the Pareto front (modelled)", colour::BLUE, Stroke::Dotted, places(&self.front)),
        ];
        let colours = [colour::RED, colour::GREEN, colour::PURPLE, colour::INK].into_iter().cycle();
        lines.extend(published.iter().zip(colours).map(|(it, colour)| {
            line(it.design, colour, Stroke::Triangles, vec![(it.lut, it.ops_per_s())])
        }));

        let mut sources = vec![
            format!(
                "modelled: {}, assuming {} MHz, from simulated cycles. LUTs are estimated, by Yosys.",
                point.platform, it.mhz
            ),
            format!("measured: {}. The circle is {} x{count}.", it.software, it.setting),
        ];
        let triangles = "published: the triangles. Each is one instance at its own clock, FPGA and tool, with no link.";
        sources.extend((!published.is_empty()).then(|| triangles.into()));
        let title =
            format!("{} {} on {}: area against throughput", it.scheme, it.op, point.platform);
        let plot = Lines {
            heading: Heading { title, legend: Vec::new(), sources },
            units: ["LUTs of all instances", "operations a second"],
            doubles: false,
            lines,
            rings: vec![(self.chosen.place(), "recommended".into())],
        };
        Exhibit::plot(
            &format!("pareto-{}-{}mhz", point.platform, it.mhz),
            "The recommended design is the smallest within 5% of the best throughput. A point that fails its \
             vectors, is too slow for the clock or does not fit the card is not drawn.",
            plot.to_svg(),
        )
    }
}

fn point_row(point: &Point) -> [(&'static str, Cell); 8] {
    let it = point.projection.as_ref();
    let count = f64::from(point.pes.first().map_or(1, |pe| pe.count));
    let is_too_many = point.status == "ok" && Ranked::of(point).is_none();
    [
        ("Card", Cell::text(&point.platform)),
        ("Design", Cell::text(&point.design)),
        ("Status", Cell::text(if is_too_many { "does not fit" } else { &point.status })),
        ("MHz (assumed)", Cell::exact(it.map(|it| it.mhz))),
        ("LUT (estimated)", Cell::exact(it.map(|it| count * it.area.lut.value))),
        ("Cycles (simulated)", Cell::exact(it.map(|it| it.cycles.value.round()))),
        ("Throughput, 1/s (modelled)", Cell::figure(it.map(|it| it.ops_per_s))),
        ("Bottleneck", Cell::text(it.map(|it| it.bottleneck.to_string()).unwrap_or_default())),
    ]
}

fn fit_row((card, it): (&str, &Projection)) -> [(&'static str, Cell); 9] {
    [
        ("Card", Cell::text(card)),
        ("Setting", Cell::text(&it.setting)),
        ("Instances that fit", Cell::exact(f64::from(it.fits))),
        ("LUT", Cell::exact(it.area.lut.value)),
        ("FF", Cell::exact(it.area.ff.value)),
        ("BRAM36", Cell::exact(it.area.bram36.value)),
        ("DSP", Cell::exact(it.area.dsp.value)),
        ("Logic delay, ns", Cell::exact(it.logic_delay_ns.value)),
        ("Source", Cell::text(it.area.lut.source)),
    ]
}

fn record_row(it: &Record) -> [(&'static str, Cell); 7] {
    [
        ("Design", Cell::text(it.design)),
        ("Cycles", Cell::exact(it.cycles)),
        ("MHz", Cell::exact(it.mhz)),
        ("LUT", Cell::exact(it.lut)),
        ("DSP", Cell::exact(it.dsp)),
        ("BRAM36", Cell::exact(it.bram36)),
        ("Source", Cell::text("published")),
    ]
}

pub(crate) fn section(name: &str, sweep: &Sweep) -> Section {
    let (contests, mut settings) = (contests(sweep), Vec::<(&str, &Projection)>::new());
    for (card, it) in
        sweep.points.iter().filter_map(|it| Some((&*it.platform, it.projection.as_ref()?)))
    {
        settings.extend(
            settings
                .iter()
                .all(|old| (old.0, &old.1.setting) != (card, &it.setting))
                .then_some((card, it)),
        );
    }
    settings.sort_by_key(|it| it.0);
    let first = settings.first().map(|it| it.1);
    let published = first.map(|it| records::beside(&it.scheme, &it.op)).unwrap_or_default();
    let fronts = contests.iter().flat_map(|it| &it.front).map(|it| point_row(it.point));
    let tables = [
        Exhibit::table("front", "The Pareto front", "", Table::new(fronts)),
        Exhibit::table(
            "fit",
            "One instance, and how many fit",
            "",
            Table::new(settings.iter().copied().map(fit_row)),
        ),
        Exhibit::table(
            "records",
            "Published designs",
            "Faster ones exist that are not listed.",
            Table::new(published.iter().map(record_row)),
        ),
        Exhibit::table("points", "Every point", "", Table::new(sweep.points.iter().map(point_row))),
    ];

    let mut facts: Vec<_> = first
        .iter()
        .map(|it| {
            (
                "Fit",
                format!(
                    "{}% of each resource is left to TaPaSCo and to the router (assumed)",
                    it.reserve
                ),
            )
        })
        .collect();
    for point in sweep.points.iter().filter(|it| it.status != "ok") {
        let fact =
            point.cause.as_ref().map(|cause| ("Not ranked", format!("{}: {cause}", point.status)));
        facts.extend(fact.filter(|fact| !facts.contains(fact)));
    }
    let mut answers: Vec<_> = contests.iter().map(Contest::answer).collect();
    if answers.is_empty() {
        answers.push(format!(
            "Of {}, none has passed and fits its card.",
            counted(sweep.points.len(), "point")
        ));
    }
    let exhibits = contests.iter().map(|it| it.plot(&published)).chain(tables);
    Section {
        title: format!("Sweep: {name}"),
        answers,
        facts,
        groups: vec![Group::new("Area against throughput", true, exhibits)],
    }
}
