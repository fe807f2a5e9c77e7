//! The section of a partition: the time of each call in each cut, on both buses.

use pqcha_results::partition::{Bus, CutCosts, Partition};
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Document, significant};

use crate::chart::{Bar, BarChart, Colour, Frame, Panel, Row, Scale, Segment, colour};
use crate::section::{Exhibit, Group, Section};

/// The parts of a call's time, in the order of `CallTime::parts`.
const LEGEND: [(&str, Colour); 3] =
    [("host", colour::GREY), ("bus", colour::ORANGE), ("PEs", colour::BLUE)];

pub(super) fn section(name: &str, partition: &Partition) -> Section {
    let records = format!("{} official records of each scheme", partition.records);
    let plots = Bus::ALL.into_iter().filter_map(|bus| plot(partition, bus));
    Section {
        title: format!("Where to cut: {name}"),
        answers: Bus::ALL.map(|bus| partition.answer(bus)).into(),
        facts: vec![
            ("Host", partition.host.cpu.clone()),
            ("Passed by every cut", records),
            ("Clock over PCIe", format!("{} MHz, assumed", partition.mhz)),
        ],
        groups: vec![
            Group::open("Time").with_plots(plots),
            Group::closed("Tables").with_tables(partition.tables()),
        ],
    }
}

fn plot(partition: &Partition, bus: Bus) -> Option<Exhibit> {
    let mut rows = Vec::new();
    for call in &partition.calls {
        rows.push(Row::heading(format!("{} {}", call.scheme, call.op)));
        rows.extend(call.cuts.iter().map(|costs| cut_row(costs, bus)));
    }
    let source = match bus {
        Bus::Pcie => {
            "modelled, from the reference model's time (measured), cycles (simulated) and the link"
        }
        Bus::OnChip => {
            "modelled, from the small CPU's settings, words (counted) and cycles (simulated)"
        }
    };
    let chart = BarChart {
        frame: Frame {
            title: format!("One call in each cut, {}", bus.name()),
            legend: LEGEND.into(),
            sources: vec![source.into()],
        },
        panels: vec![Panel { unit: "µs", scale: Scale::Linear }],
        rows,
    };
    let caption = "A cut is named after what is in hardware.";
    Some(Exhibit::plot(&format!("cuts-{}", bus.name()), caption, chart.to_svg()?))
}

fn cut_row(costs: &CutCosts, bus: Bus) -> Row {
    let time = costs.on(bus);
    let lengths = time.parts().map(|ns| ns / NS_PER_US);
    let colours = LEGEND.map(|(_, colour)| colour);
    let segments = Segment::stack(lengths.into_iter().zip(colours));
    let total_us = significant(time.total() / NS_PER_US);
    let note = format!("{total_us}, speed-up {}", significant(time.speed_up.value));
    Row::single(costs.cut.name(), Bar { segments, note })
}
