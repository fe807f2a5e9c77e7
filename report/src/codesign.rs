//! The sections of a partition and of the hybrid workload.

use pqcha_results::hybrid::{Hybrid, Transmission};
use pqcha_results::partition::{Bus, CutCosts, Partition};
use pqcha_results::{Document, significant};

use crate::chart::{Heading, Mark, Panel, Row, Rows, colour};
use crate::part::{Exhibit, Group, Section};

const PARTS: [(&str, crate::chart::Colour); 3] =
    [("host", colour::GREY), ("bus", colour::ORANGE), ("PEs", colour::BLUE)];

fn bars(found: &Partition, bus: Bus) -> Option<Exhibit> {
    let row = |it: &CutCosts| {
        let time = it.on(bus);
        let parts = time.parts().into_iter().zip(PARTS).map(|(ns, part)| (ns / 1000.0, part.1));
        let words = format!(
            "{}, speed-up {}",
            significant(time.total() / 1000.0),
            significant(time.speed_up.value)
        );
        Row { label: it.cut.name().into(), cells: vec![(Mark::stack(parts), words)] }
    };
    let rows = found.calls.iter().flat_map(|it| {
        [Row::head(format!("{} {}", it.scheme, it.op))].into_iter().chain(it.cuts.iter().map(row))
    });
    let source = match bus {
        Bus::Pcie => {
            "modelled, from the reference model's time (measured), cycles (simulated) and the link"
        }
        Bus::OnChip => {
            "modelled, from the small CPU's settings, words (counted) and cycles (simulated)"
        }
    };
    let heading = Heading {
        title: format!("One call in each cut, {}", bus.name()),
        legend: PARTS.map(|(name, colour)| (name.into(), colour)).into(),
        sources: vec![source.into()],
    };
    let plot =
        Rows { heading, panels: vec![Panel { unit: "µs", is_log: false }], rows: rows.collect() };
    Exhibit::plot(
        &format!("cuts-{}", bus.name()),
        "A cut is named after what is in hardware.",
        plot.to_svg(),
    )
}

pub(crate) fn partition(name: &str, found: &Partition) -> Section {
    Section {
        title: format!("Where to cut: {name}"),
        answers: Bus::ALL.map(|bus| found.answer(bus)).into(),
        facts: vec![
            ("Host", found.host.cpu.clone()),
            ("Passed by every cut", format!("{} official records of each scheme", found.records)),
            ("Clock over PCIe", format!("{} MHz, assumed", found.mhz)),
        ],
        groups: vec![
            Group::new("Time", true, Bus::ALL.map(|bus| bars(found, bus))),
            Group::new("Tables", false, []).with_tables(found.tables()),
        ],
    }
}

pub(crate) fn hybrid(name: &str, found: &Hybrid) -> Section {
    let answer = |it: &Transmission| {
        let [pes, software, ceiling] = [&it.pes, &it.software, &it.ceiling].map(|it| {
            format!("{} MB/s ({})", significant(it.megabytes_per_s()), it.bytes_per_s.source)
        });
        format!(
            "On {}, {} came back intact at {pes}; software does {software}, and the link allows {ceiling}.",
            found.device, it.input
        )
    };
    Section {
        title: format!("{} and AES-256-GCM: {name}", found.scheme),
        answers: found.transmissions.iter().map(answer).collect(),
        facts: vec![
            ("Host", found.host.cpu.clone()),
            ("Software", found.software.clone()),
            ("Calls", found.calling.clone()),
        ],
        groups: vec![Group::new("Speed", true, []).with_tables(found.tables())],
    }
}
