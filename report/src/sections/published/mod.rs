//! The overview that sets the user's cores among the published ones, in cycles and in area.
//!
//! `cores` gathers the figures of the user's cores, and this file shows them.

mod cores;

use std::collections::BTreeMap;

use pqcha_results::published::designs::{PublishedDesign, beside};
use pqcha_results::published::{MOST_QUOTED_CALL, call_order};
use pqcha_results::{Area, Cell, Figure, PartialArea, Table, whole};

use self::cores::{Core, CoreCall, cores};
use crate::chart::style::{self, Marker, Stroke};
use crate::chart::{Axis, Frame, Line, LineChart, NamedPoint, Point};
use crate::exhibit::Exhibit;
use crate::input::Inputs;
use crate::section::{Group, Section};

const AREA_CAVEAT: &str = "Our LUTs are Yosys's estimate for the 7 series, and each paper has its own \
    FPGA and tools. Our cycles include the core's input and output; of most published designs that is \
    not known.";

/// The designs that make one call.
struct Field<'a> {
    scheme: &'a str,
    op: &'a str,
    ours: Vec<(&'a Core<'a>, &'a CoreCall<'a>)>,
    theirs: Vec<PublishedDesign>,
}

/// Makes the section, if some core has the cycles of a call that a published design makes too.
pub(super) fn section(inputs: &Inputs) -> Option<Section> {
    let cores = cores(inputs);
    let fields = fields(&cores);
    let (scheme, op) = MOST_QUOTED_CALL;
    let most_quoted =
        fields.iter().find(|field| field.scheme == scheme.name() && field.op == op.name());
    let leading = most_quoted.or(fields.first())?;

    let mut groups = Vec::new();
    for of_scheme in fields.chunk_by(|a, b| a.scheme == b.scheme) {
        let scheme = of_scheme[0].scheme;
        let group = Group::open_if(scheme, scheme == leading.scheme);
        groups.push(group.with(table(&cores, of_scheme)).with(of_scheme.iter().filter_map(plot)));
    }
    let without_area = cores.iter().filter(|core| core.area.is_none());
    let advice = |core: &Core<'_>| {
        format!(
            "{} is in no plot. That needs a result of `pqcha synth` of the same design.",
            core.name
        )
    };
    Some(Section {
        title: "Among published designs".into(),
        answers: leading.ours.iter().map(|&(core, call)| answer(leading, core, call)).collect(),
        facts: without_area.map(|core| ("No area", advice(core))).collect(),
        groups,
    })
}

/// Lists the calls that both a core and a published design make, in the order of papers.
fn fields<'a>(cores: &'a [Core<'a>]) -> Vec<Field<'a>> {
    let mut by_call = BTreeMap::new();
    for core in cores {
        for call @ &CoreCall { scheme, op, .. } in &core.calls {
            let new_field = || Field { scheme, op, ours: Vec::new(), theirs: beside(scheme, op) };
            let field =
                by_call.entry((call_order(scheme, op), scheme, op)).or_insert_with(new_field);
            field.ours.push((core, call));
        }
    }
    by_call.into_values().filter(|field| !field.theirs.is_empty()).collect()
}

fn answer(field: &Field<'_>, core: &Core<'_>, call: &CoreCall<'_>) -> String {
    let Figure { value: cycles, source, .. } = call.cycles;
    let mut answer = format!(
        "For {} {}, {} takes {} cycles ({source})",
        field.scheme,
        field.op,
        core.name,
        whole(cycles)
    );
    if let Some(Area { lut, .. }) = core.area {
        answer += &format!(" in {} LUTs ({})", whole(lut.value), lut.source);
    }
    let faster = field.theirs.iter().filter(|theirs| theirs.cycles < cycles).count();
    answer += &format!(". Published designs with fewer cycles: {faster} of {}", field.theirs.len());
    if let Some(best) = field.theirs.iter().min_by(|a, b| a.cycles.total_cmp(&b.cycles)) {
        let cycles = whole(best.cycles);
        answer += &format!(
            ". Their fewest are the {cycles} of {} ({})",
            best.design,
            best.source_label()
        );
    }
    answer + "."
}

/// Makes the table of one scheme, with a column for each of its calls.
fn table(cores: &[Core<'_>], fields: &[Field<'_>]) -> Option<Exhibit> {
    let scheme = fields.first()?.scheme;
    let mut rows: Vec<_> = cores.iter().filter_map(|core| our_row(core, fields)).collect();
    // A paper with a PE for each call has a row for each.
    let is_same =
        |a: &PublishedDesign, b: &PublishedDesign| a.design == b.design && a.area == b.area;
    let mut listed: Vec<&PublishedDesign> = Vec::new();
    for theirs in fields.iter().flat_map(|field| &field.theirs) {
        if !listed.iter().any(|known| is_same(known, theirs)) {
            listed.push(theirs);
        }
    }
    listed.sort_by_key(|theirs| theirs.design);
    for theirs in listed {
        let cycles_in = |field: &Field<'_>| {
            field.theirs.iter().find(|other| is_same(other, theirs)).map(|other| other.cycles)
        };
        let mut row = row_start(theirs.design, fields, cycles_in, Some(theirs.area));
        row.extend([
            ("MHz".into(), Cell::exact(theirs.mhz)),
            ("Part".into(), Cell::text(theirs.part)),
            ("Source".into(), Cell::text(theirs.source_label())),
            ("Remark".into(), Cell::text(their_remark(theirs, scheme))),
        ]);
        rows.push(row);
    }
    let title = format!("{scheme}: cycles and area, among published designs");
    let caption = format!("{AREA_CAVEAT} Second-hand figures are not from the design's own paper.");
    Exhibit::table(&format!("published-{scheme}"), &title, &caption, Table::from_rows(rows))
}

fn our_row(core: &Core<'_>, fields: &[Field<'_>]) -> Option<Vec<(String, Cell)>> {
    let call_in = |field: &Field<'_>| core.call(field.scheme, field.op);
    let calls: Vec<_> = fields.iter().filter_map(call_in).collect();
    let mut sources = vec![calls.first()?.cycles.source.to_string()];
    sources.extend(core.area.map(|area| area.lut.source.to_string()));
    let mut remarks: Vec<_> = calls.iter().map(|call| call.conditions.as_str()).collect();
    remarks.dedup();

    let cycles_in = |field: &Field<'_>| Some(call_in(field)?.cycles.value.round());
    let mut row = row_start(&core.name, fields, cycles_in, core.area.map(PartialArea::from));
    row.extend([
        ("MHz".into(), Cell::exact(None)),
        ("Part".into(), Cell::optional_text(core.area.map(|_| "7 series"))),
        ("Source".into(), Cell::text(sources.join(", "))),
        ("Remark".into(), Cell::text(remarks.join("; "))),
    ]);
    Some(row)
}

/// Makes the cells of a design's name, its cycles and its area.
fn row_start(
    design: &str,
    fields: &[Field<'_>],
    cycles_in: impl Fn(&Field<'_>) -> Option<f64>,
    area: Option<PartialArea>,
) -> Vec<(String, Cell)> {
    let mut row = vec![("Design".into(), Cell::text(design))];
    for field in fields {
        row.push((format!("{}, cycles", field.op), Cell::exact(cycles_in(field))));
    }
    let counts = area.map_or([None; 4], |area| [area.lut, area.ff, area.bram36, area.dsp]);
    row.extend(Area::HEADS.map(String::from).into_iter().zip(counts.map(Cell::exact_figure)));
    row
}

fn their_remark(theirs: &PublishedDesign, scheme: &str) -> String {
    let mut parts = Vec::new();
    if theirs.scheme.name() != scheme {
        parts.push(theirs.scheme.to_string());
    }
    if !theirs.remark.is_empty() {
        parts.push(theirs.remark.into());
    }
    parts.extend(theirs.quoted_from.map(|source| format!("from {source}")));
    parts.join("; ")
}

/// Plots cycles against LUTs, if some core has both.
fn plot(field: &Field<'_>) -> Option<Exhibit> {
    let mut names = Vec::new();
    for (core, call) in &field.ours {
        let Some(area) = core.area else { continue };
        names.push(NamedPoint {
            point: (area.lut.value, call.cycles.value),
            name: core.name.clone(),
        });
    }
    if names.is_empty() {
        return None;
    }
    let our_points: Vec<Point> = names.iter().map(|named| named.point).collect();
    let (mut lines, their_names) = published_marks(&field.theirs, |theirs| Some(theirs.cycles));
    let our_stroke = Stroke::markers(style::BLUE, Marker::Star);
    lines.push(Line::new("ours (simulated, estimated)", our_stroke, our_points));
    names.extend(their_names);

    let mut sources = vec![
        "simulated: our cycles. estimated: our LUTs, by Yosys. published: each on its own FPGA, with \
         its own tools, and some for the scheme's other revision."
            .to_owned(),
    ];
    let without_area =
        field.theirs.iter().filter(|theirs| theirs.area.lut.is_none()).map(|theirs| {
            format!(
                "{}: {} cycles ({})",
                theirs.design,
                whole(theirs.cycles),
                theirs.source_label()
            )
        });
    let without_area: Vec<_> = without_area.collect();
    if !without_area.is_empty() {
        sources.push(format!("Not drawn, for lack of an area: {}.", without_area.join("; ")));
    }
    let Field { scheme, op, .. } = field;
    let chart = LineChart {
        frame: Frame { title: format!("{scheme} {op}: cycles against area"), sources },
        x_axis: Axis::logarithmic("LUTs"),
        y_axis: Axis::logarithmic("cycles of one call"),
        lines,
        names,
    };
    Exhibit::plot(&format!("published-{scheme}-{op}"), AREA_CAVEAT, chart)
}

/// Marks and names the published `designs` at their LUTs and at the height that `y_of` gives. Those
/// known at second hand get a hollow marker.
pub(super) fn published_marks(
    designs: &[PublishedDesign],
    y_of: impl Fn(&PublishedDesign) -> Option<f64>,
) -> (Vec<Line>, Vec<NamedPoint>) {
    let point_of = |design: &PublishedDesign| Some((design.area.lut?.value, y_of(design)?));
    let points = |is_second_hand: bool| {
        let chosen =
            designs.iter().filter(move |design| design.quoted_from.is_some() == is_second_hand);
        chosen.filter_map(point_of)
    };
    let stroke = Stroke::markers(style::RED, Marker::Triangle);
    let lines = vec![
        Line::new("published", stroke, points(false)),
        Line::new("published, second-hand", stroke.hollow(), points(true)),
    ];
    let name = |design: &PublishedDesign| {
        Some(NamedPoint { point: point_of(design)?, name: design.design.into() })
    };
    (lines, designs.iter().filter_map(name).collect())
}
