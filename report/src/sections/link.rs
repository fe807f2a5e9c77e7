//! The section of a calibrated link: what a transfer and a launch cost.

use pqcha_results::link::{Curve, Link, LinkFile};
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Document, microseconds};

use crate::chart::style::{self, Dash, Marker, Stroke};
use crate::chart::{Axis, Frame, Line, LineChart};
use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Group, Section, Verdict};

pub(super) fn section(input: &Input, file: &LinkFile) -> (Section, Verdict) {
    let Link { name, transfer_ns, launch_ns, .. } = &file.link;
    let to_card = microseconds(transfer_ns.value.to_card.least());
    let from_card = microseconds(transfer_ns.value.from_card.least());
    let launch = microseconds(launch_ns.value.at(0.0));
    let answer = format!(
        "On the link {name}, the smallest transfer takes {to_card} µs to the card and {from_card} µs \
         back ({}), and the launch and interrupt of a short job {launch} µs ({}).",
        transfer_ns.source, launch_ns.source
    );
    let section = Section {
        title: input.title("Link", None),
        answers: vec![answer],
        facts: Vec::new(),
        groups: vec![Group::open("Costs").with(plot(&file.link)).with_tables(file.tables())],
    };
    let finding = format!("{name}: {to_card} µs for a transfer, {launch} µs for a launch");
    (section, Verdict::neutral(finding, [transfer_ns.source, launch_ns.source]))
}

fn plot(link: &Link) -> Option<Exhibit> {
    let transfers = &link.transfer_ns;
    let line = |name, stroke, curve: &Curve| {
        let points = Vec::from(curve.clone()).into_iter();
        Line::new(name, stroke, points.map(|(bytes, ns)| (bytes, ns / NS_PER_US)))
    };
    let inwards = Stroke::markers(style::BLUE, Marker::Circle).joined(Dash::Solid);
    let outwards = Stroke::markers(style::RED, Marker::Triangle).joined(Dash::Dashed).hollow();
    let chart = LineChart {
        frame: Frame {
            title: format!("{}: time of a transfer", link.name),
            sources: vec![format!("{}: {}.", transfers.source, transfers.reference)],
        },
        x_axis: Axis::logarithmic("bytes"),
        y_axis: Axis::logarithmic("microseconds"),
        lines: vec![
            line("to the card", inwards, &transfers.value.to_card),
            line("from the card", outwards, &transfers.value.from_card),
        ],
        names: Vec::new(),
    };
    Exhibit::plot("link", "Warm transfers, one at a time.", chart)
}
