//! The section of a partition: the time of each call in each cut, on both buses.

use pqcha_results::partition::{Bus, CutCosts, Partition};
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Document, Source, significant};

use crate::chart::style::Fill;
use crate::chart::{Axis, Bar, BarChart, Frame, Row, Segment};
use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

/// The parts of a call's time, in the order of `CallTime::parts`.
const LEGEND: [(&str, Fill); 3] =
    [("host", Fill::GREY), ("bus", Fill::ORANGE), ("PEs", Fill::BLUE)];

pub(super) fn section(input: &Input, partition: &Partition) -> (Section, Verdict) {
    let records = format!("{} official records of each scheme", partition.records);
    let plots = Bus::ALL.into_iter().filter_map(|bus| plot(partition, bus));
    let mut section = Section {
        title: input.title("Partition", None),
        answers: Bus::ALL.map(|bus| partition.answer(bus)).into(),
        facts: vec![
            ("Host", partition.host.cpu.clone()),
            ("Passed by every cut", records),
            ("Clock over PCIe", format!("{} MHz, assumed", partition.mhz)),
        ],
        groups: vec![
            Group::open("Time").with(plots),
            Group::closed("Tables").with_tables(partition.tables()),
        ],
    };
    section.facts.extend(partition.warnings.iter().map(|warning| ("Warning", warning.clone())));
    (section, verdict(partition))
}

fn verdict(partition: &Partition) -> Verdict {
    if partition.is_withheld(Bus::Pcie) {
        let best = partition.best_cut(Bus::OnChip).name();
        let finding = format!(
            "the best cut for on-chip: {best}; none for PCIe, since the host was disturbed"
        );
        return Verdict::new(Standing::Doubt, "withheld", finding, [Source::Modelled]);
    }
    let best = Bus::ALL.map(|bus| format!("{}: {}", bus.name(), partition.best_cut(bus).name()));
    let finding = format!("the best cut for {}", best.join(", and for "));
    Verdict::neutral(finding, [Source::Modelled])
}

fn plot(partition: &Partition, bus: Bus) -> Option<Exhibit> {
    let mut rows = Vec::new();
    for call in &partition.calls {
        rows.push(Row::heading(format!("{} {}", call.scheme, call.op)));
        rows.extend(call.cuts.iter().map(|costs| cut_row(costs, bus)));
    }
    let source = match bus {
        Bus::Pcie => {
            "modelled: from the reference model's time (measured), cycles (simulated) and the link."
        }
        Bus::OnChip => {
            "modelled: from the small CPU's settings, words (counted) and cycles (simulated)."
        }
    };
    let chart = BarChart {
        frame: Frame {
            title: format!("One call in each cut, {}", bus.name()),
            sources: vec![source.into()],
        },
        legend: LEGEND.map(|(name, fill)| (name.into(), fill)).into(),
        panels: vec![Axis::linear("microseconds")],
        rows,
    };
    let caption = if partition.is_withheld(bus) {
        "The host was disturbed, so its times and the speed-ups do not hold."
    } else {
        "A cut is named after what is in hardware."
    };
    Exhibit::plot(&format!("cuts-{}", bus.name()), caption, chart)
}

fn cut_row(costs: &CutCosts, bus: Bus) -> Row {
    let time = costs.on(bus);
    let lengths = time.parts().map(|ns| ns / NS_PER_US);
    let fills = LEGEND.map(|(_, fill)| fill);
    let segments = Segment::stack(lengths.into_iter().zip(fills));
    let total_us = significant(time.total() / NS_PER_US);
    let note = format!("{total_us}, speed-up {}", significant(time.speed_up.value));
    Row::single(costs.cut.name(), Bar::new(segments, note))
}
