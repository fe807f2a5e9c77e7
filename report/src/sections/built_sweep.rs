//! The section of a sweep that has built its designs: area and clock, as in the paper's Figure 1.

use pqcha_results::sweep::{Build, SweepResult};
use pqcha_results::{Area, Document, Source};

use super::sweep_verdict::verdict;
use crate::chart::style::Fill;
use crate::chart::{Axis, Bar, BarChart, Frame, Row, Segment};
use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Group, Section, Verdict};

pub(super) fn section(input: &Input, sweep: &SweepResult) -> (Section, Verdict) {
    let group = Group::open("Area and clock").with(plot(sweep)).with_tables(sweep.tables());
    let section = Section {
        title: input.title("Sweep", None),
        answers: sweep.answers().into_iter().map(|answer| answer.sentence).collect(),
        facts: Vec::new(),
        groups: vec![group],
    };
    (section, verdict(sweep))
}

fn plot(sweep: &SweepResult) -> Option<Exhibit> {
    let mut rows = Vec::new();
    for on_one_board in sweep.builds().chunk_by(|a, b| a.platform == b.platform) {
        rows.push(Row::heading(on_one_board[0].platform));
        rows.extend(on_one_board.iter().filter_map(build_row));
    }
    let mut sources = vec!["estimated: the vendor's reports of the routed design.".to_owned()];
    let mut figures = sweep.builds().into_iter().filter_map(|build| build.figures);
    if figures.any(|figures| figures.source() == Source::Published) {
        sources.push("published: PQC-HA (arXiv 2308.06621), Table 1.".into());
    }
    let frame = Frame { title: "Area and clock".into(), sources };
    let legend = vec![
        ("meets timing".into(), Fill::BLUE),
        ("does not".into(), Fill::PURPLE),
        ("the paper".into(), Fill::GREY),
    ];
    let panels = ["MHz"].into_iter().chain(Area::HEADS).map(Axis::linear).collect();
    let caption = "The PEs alone, without TaPaSCo's own logic, as in Figure 1 of PQC-HA.";
    Exhibit::plot("area", caption, BarChart { frame, legend, panels, rows })
}

/// Makes the bars of a design's clock and area. A design that has not been routed has none.
fn build_row(build: &Build<'_>) -> Option<Row> {
    let figures = build.figures?;
    let source = figures.source();
    let is_ok = build.status == "ok";
    let fill = if source == Source::Published {
        Fill::GREY
    } else if is_ok {
        Fill::BLUE
    } else {
        Fill::PURPLE
    };
    let bar = |value: f64| Bar::new(Segment::stack([(value, fill)]), value.to_string());
    let mut bars = vec![bar(f64::from(figures.mhz))];
    bars.extend(figures.area.figures().map(|count| bar(count.value)));

    let flaw = if is_ok { String::new() } else { format!(", {}", build.status) };
    Some(Row { label: format!("{} ({source}{flaw})", build.name), bars })
}
