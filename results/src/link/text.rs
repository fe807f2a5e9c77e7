//! Shows a link's main costs as a table.

use std::fmt;

use pqcha_system::printable;

use super::{Link, Origin, PerDirection};
use crate::{Cell, Column, Table, microseconds, significant};

const MEBIBYTE: f64 = 1024.0 * 1024.0;

fn in_and_out(to_card_ns: f64, from_card_ns: f64) -> String {
    format!("{} us in, {} us out", microseconds(to_card_ns), microseconds(from_card_ns))
}

impl Link {
    pub(super) fn table(&self) -> Table {
        let mut table = Table::new([
            Column::left("Term").gap(2).width(16),
            Column::left("Value").width(28),
            Column::left("Source"),
        ]);
        let mut add = |origin: Origin<'_>, value: String| {
            let source = format!("{} ({})", origin.reference, origin.source);
            table.push([Cell::text(origin.term), Cell::text(value), Cell::text(source)]);
        };

        let PerDirection { to_card, from_card } = &self.transfer_ns.value;
        let smallest = in_and_out(to_card.least(), from_card.least());
        add(self.transfer_ns.origin("smallest transfer"), smallest);
        let large = in_and_out(to_card.growing(MEBIBYTE), from_card.growing(MEBIBYTE));
        add(self.transfer_ns.origin("1 MiB"), large);
        if let Some(both_ways) = &self.both_ways_ns {
            let pair = microseconds(both_ways.value.growing(MEBIBYTE));
            add(both_ways.origin("1 MiB each way"), format!("{pair} us, both at once"));
        }

        let cold = self.cold_fixed_ns.value;
        add(self.cold_fixed_ns.origin("cold transfer"), in_and_out(cold.to_card, cold.from_card));
        let launch = microseconds(self.launch_ns.value.at(0.0));
        add(self.launch_ns.origin("short launch"), format!("{launch} us"));
        add(self.starts_per_s.origin("starts a second"), significant(self.starts_per_s.value));

        let path = self.memory.value;
        let memory =
            format!("{} GB/s, {} bursts", path.ddr_bytes_per_s / 1e9, path.outstanding_bursts);
        add(self.memory.origin("memory path"), memory);
        table
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "link: {}", printable(&self.name))?;
        for line in self.table().lines_without_heads() {
            writeln!(f, "{line}")?;
        }
        Ok(())
    }
}
