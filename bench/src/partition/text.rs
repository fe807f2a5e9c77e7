//! A partition as tables.

use std::fmt;

use super::results::{Bus, Cut, Cuts, Partition};
use crate::significant;

fn row(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    cells: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    write!(f, "  {name:<9}")?;
    cells.into_iter().try_for_each(|cell| write!(f, "{cell:>10}"))?;
    writeln!(f)
}

fn us(ns: f64) -> String {
    significant(ns / 1000.0)
}

impl fmt::Display for Cuts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, op, software) = (&self.scheme, &self.op, &self.software);
        writeln!(
            f,
            "{scheme} {op}; {software} takes {} us (measured)",
            us(self.software_ns.value)
        )?;
        writeln!(
            f,
            "{:11}{:>40}{:>30}{:>20}",
            "", "host, us (measured)", "PEs, cycles (simulated)", "bus (counted)"
        )?;
        row(
            f,
            "cut",
            [
                "Keccak",
                "ring",
                "sampling",
                "coding",
                "loading",
                "computing",
                "storing",
                "calls",
                "bytes",
            ],
        )?;
        for it in &self.cuts {
            let counts = it
                .cycles
                .parts()
                .into_iter()
                .chain([it.bus_per_op.interrupts, it.bus_per_op.bytes]);
            row(
                f,
                it.cut.name(),
                it.host_ns.parts().map(us).into_iter().chain(counts.map(|it| format!("{it:.0}"))),
            )?;
        }
        writeln!(f, "{:11}{:>40}{:>40}", "", "PCIe, us (modelled)", "on-chip, us (modelled)")?;
        row(f, "cut", [["host", "bus", "PEs", "speed-up"]; 2].concat())?;
        for it in &self.cuts {
            let times = Bus::ALL.map(|bus| it.on(bus)).into_iter();
            row(
                f,
                it.cut.name(),
                times.flat_map(|it| {
                    it.parts().map(us).into_iter().chain([significant(it.speed_up.value)])
                }),
            )?;
        }
        let ring = self.cuts.iter().find(|it| it.cut == Cut::Ring);
        ring.zip(self.published_speed_up).map_or(Ok(()), |(ours, theirs)| {
            let (ours, theirs) = (ours.on_chip.speed_up.value, theirs.value);
            writeln!(f, "  On a chip, `ring` gains {ours:.2} (modelled); Tsai et al. gain {theirs:.2} (published).")
        })
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Every cut has passed {} official records of each scheme.", self.records)?;
        writeln!(
            f,
            "The host is the reference model on {}. Over PCIe the PEs run at an assumed {} MHz.\n",
            self.host.cpu, self.mhz
        )?;
        writeln!(f, "An inner product on the ring PE, in cycles")?;
        writeln!(f, "{:11}{:>40}{:>20}", "", "bursts (simulated)", "word by word")?;
        row(f, "", ["loading", "computing", "storing", "in all", "modelled", "published"])?;
        for it in &self.products {
            let parts = it.bursts.parts();
            let cells = parts.into_iter().chain([
                parts.iter().sum(),
                it.word_by_word.value,
                it.published.value,
            ]);
            row(f, &format!("k = {}", it.k), cells.map(|it| format!("{it:.0}")))?;
        }
        self.partitions.iter().try_for_each(|it| write!(f, "\n{it}"))?;
        writeln!(f)?;
        Bus::ALL.into_iter().try_for_each(|bus| writeln!(f, "{}", self.best(bus)))
    }
}
