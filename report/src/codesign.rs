//! The sections of a partition and of the hybrid workload.

use pqcha_bench::hybrid::{Hybrid, Passage};
use pqcha_bench::partition::{Bus, Costs, Cuts, Partition, Product};
use pqcha_bench::significant;

use crate::chart::{Heading, Mark, Panel, Row, Rows, colour};
use crate::part::{Exhibit, Group, Section};
use crate::table::{Cell, Table};

const PARTS: [(&str, crate::chart::Colour); 3] =
    [("host", colour::GREY), ("bus", colour::ORANGE), ("PEs", colour::BLUE)];

fn bars(found: &Partition, bus: Bus) -> Option<Exhibit> {
    let row = |it: &Costs| {
        let time = it.on(bus);
        let parts = time.parts().into_iter().zip(PARTS).map(|(ns, part)| (ns / 1000.0, part.1));
        let words = format!(
            "{}, speed-up {}",
            significant(time.total() / 1000.0),
            significant(time.speed_up.value)
        );
        Row { label: it.cut.name().into(), cells: vec![(Mark::stack(parts), words)] }
    };
    let rows = found.partitions.iter().flat_map(|it| {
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
    let row = |(call, it): (&Cuts, &Costs)| {
        let [keccak, ring, sampling, coding] =
            it.host_ns.parts().map(|ns| Cell::rounded(ns / 1000.0));
        let [loading, computing, storing] = it.cycles.parts().map(Cell::rounded);
        let published =
            call.published_speed_up.filter(|_| it.cut == pqcha_bench::partition::Cut::Ring);
        [
            ("Call", Cell::text(format!("{} {}", call.scheme, call.op))),
            ("Cut", Cell::text(it.cut.name())),
            ("Keccak, µs", keccak),
            ("Ring, µs", ring),
            ("Sampling, µs", sampling),
            ("Coding, µs", coding),
            ("Loading", loading),
            ("Computing", computing),
            ("Storing", storing),
            ("Calls", Cell::rounded(it.bus_per_op.interrupts)),
            ("Bytes", Cell::rounded(it.bus_per_op.bytes)),
            ("PCIe", Cell::figure(it.pcie.speed_up)),
            ("On-chip", Cell::figure(it.on_chip.speed_up)),
            ("Published", Cell::figure(published)),
        ]
    };
    let cuts = found.partitions.iter().flat_map(|call| call.cuts.iter().map(move |it| (call, it)));
    let caption = "The host's times are measured, the PEs' cycles simulated, calls and bytes counted, and the speed-ups modelled.";
    let product = |it: &Product| {
        [
            ("k", Cell::exact(it.k as f64)),
            ("Bursts (simulated)", Cell::exact(it.bursts.parts().iter().sum::<f64>())),
            ("Word by word (modelled)", Cell::exact(it.word_by_word.value.round())),
            ("Tsai et al. (published)", Cell::exact(it.published.value)),
        ]
    };
    let products = Table::new(found.products.iter().map(product));
    let tables = [
        Exhibit::table("cuts", "Each cut", caption, Table::new(cuts.map(row))),
        Exhibit::table("products", "Cycles of an inner product on the ring PE", "", products),
    ];
    Section {
        title: format!("Where to cut: {name}"),
        answers: Bus::ALL.map(|bus| found.best(bus)).into(),
        facts: vec![
            ("Host", found.host.cpu.clone()),
            ("Passed by every cut", format!("{} official records of each scheme", found.records)),
            ("Clock over PCIe", format!("{} MHz, assumed", found.mhz)),
        ],
        groups: vec![
            Group::new("Time", true, Bus::ALL.map(|bus| bars(found, bus))),
            Group::new("Tables", false, tables),
        ],
    }
}

pub(crate) fn hybrid(name: &str, found: &Hybrid) -> Section {
    let rows = found.hybrid.iter().flat_map(|passage| {
        found.speeds(passage).map(|(name, it)| {
            [
                ("Input", Cell::text(&passage.input)),
                ("By", Cell::text(name)),
                ("Set-up, µs", Cell::microseconds(it.set_up_ns)),
                ("MB/s", Cell::rounded(it.bytes_per_s.value / 1e6)),
                ("Frames/s", Cell::figure(it.frames_per_s)),
                ("Set-up below 10% from kB", Cell::rounded(it.amortised_bytes.value / 1e3)),
                ("Source", Cell::text(it.bytes_per_s.source)),
            ]
        })
    });
    let answer = |it: &Passage| {
        let [pes, software, ceiling] = [&it.pes, &it.software, &it.ceiling].map(|it| {
            format!("{} MB/s ({})", significant(it.bytes_per_s.value / 1e6), it.bytes_per_s.source)
        });
        format!(
            "On {}, {} came back intact at {pes}; software does {software}, and the link allows {ceiling}.",
            found.device, it.input
        )
    };
    let table = Exhibit::table("hybrid", "Sealed and opened", "", Table::new(rows));
    Section {
        title: format!("{} and AES-256-GCM: {name}", found.scheme),
        answers: found.hybrid.iter().map(answer).collect(),
        facts: vec![
            ("Host", found.host.cpu.clone()),
            ("Software", found.software.clone()),
            ("Calls", found.calling.clone()),
        ],
        groups: vec![Group::new("Speed", true, [table])],
    }
}
