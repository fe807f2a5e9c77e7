//! Shows a partition on a terminal.

use std::fmt::{self, Formatter};

use super::{Bus, CallCuts, Cut, InnerProduct, Partition};
use crate::paragraph::wrapped_warning;
use crate::units::NS_PER_US;
use crate::{Cell, Column, Table, significant};

/// The width of every column. One space stands between two columns.
const WIDTH: u16 = 9;

/// A table whose columns of figures stand in groups, with a title above each group.
struct GroupedTable {
    titles: Table,
    figures: Table,
}

impl GroupedTable {
    /// Takes the head of the first column, and then each group's title with the heads of its columns.
    fn new(first_head: &str, groups: &[(&str, &[&str])]) -> Self {
        let first_column = |head| Column::left(head).gap(2).width(WIDTH);
        let mut titles = vec![first_column("")];
        let mut columns = vec![first_column(first_head)];
        for &(title, heads) in groups {
            let span = heads.len() as u16 * (WIDTH + 1);
            titles.push(Column::right(title).gap(0).width(span));
            columns.extend(heads.iter().map(|head| Column::right(head).gap(1).width(WIDTH)));
        }
        Self { titles: Table::new(titles), figures: Table::new(columns) }
    }
}

impl fmt::Display for GroupedTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.titles, self.figures)
    }
}

fn whole(number: f64) -> Cell {
    Cell::decimals(number, 0)
}

fn product_table(products: &[InnerProduct]) -> GroupedTable {
    let mut table = GroupedTable::new(
        "",
        &[
            ("bursts (simulated)", &["loading", "computing", "storing", "in all"]),
            ("word by word", &["modelled", "published"]),
        ],
    );
    for product in products {
        let mut row = vec![Cell::text(format!("k = {}", product.k))];
        row.extend(product.bursts.parts().map(whole));
        row.push(whole(product.bursts.total()));
        row.push(whole(product.word_by_word.value));
        row.push(whole(product.published.value));
        table.figures.push(row);
    }
    table
}

/// Shows what the host, the PEs and the bus do under each cut.
fn work_table(call: &CallCuts) -> GroupedTable {
    let mut table = GroupedTable::new(
        "cut",
        &[
            ("host, us (measured)", &["Keccak", "ring", "sampling", "coding"]),
            ("PEs, cycles (simulated)", &["loading", "computing", "storing"]),
            ("bus (counted)", &["calls", "bytes"]),
        ],
    );
    for costs in &call.cuts {
        let mut row = vec![Cell::text(costs.cut.name())];
        row.extend(costs.host_ns.parts().map(Cell::microseconds));
        row.extend(costs.cycles.parts().map(whole));
        row.push(whole(costs.bus_per_op.interrupts));
        row.push(whole(costs.bus_per_op.bytes));
        table.figures.push(row);
    }
    table
}

/// Shows the time of the call on both buses under each cut.
fn time_table(call: &CallCuts) -> GroupedTable {
    let heads = &["host", "bus", "PEs", "speed-up"];
    let mut table = GroupedTable::new(
        "cut",
        &[("PCIe, us (modelled)", heads), ("on-chip, us (modelled)", heads)],
    );
    for costs in &call.cuts {
        let mut row = vec![Cell::text(costs.cut.name())];
        for bus in Bus::ALL {
            let time = costs.on(bus);
            row.extend([time.host_ns, time.bus_ns, time.pe_ns].map(Cell::microseconds));
            row.push(Cell::rounded_figure(time.speed_up));
        }
        table.figures.push(row);
    }
    table
}

fn write_call(f: &mut Formatter<'_>, call: &CallCuts) -> fmt::Result {
    let CallCuts { scheme, op, software, .. } = call;
    let software_us = significant(call.software_ns.value / NS_PER_US);
    writeln!(f, "{scheme} {op}; {software} takes {software_us} us (measured)")?;
    write!(f, "{}{}", work_table(call), time_table(call))?;
    if let Some(theirs) = call.published_speed_up
        && let Some(ours) = call.cuts.iter().find(|costs| costs.cut == Cut::Ring)
    {
        writeln!(
            f,
            "  On a chip, `ring` gains {:.2} (modelled); Tsai et al. gain {:.2} (published).",
            ours.on_chip.speed_up.value, theirs.value
        )?;
    }
    Ok(())
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Every cut has passed {} official records of each scheme.", self.records)?;
        writeln!(
            f,
            "The host is the reference model on {}. Over PCIe the PEs run at an assumed {} MHz.\n",
            self.host.cpu, self.mhz
        )?;
        writeln!(f, "An inner product on the ring PE, in cycles")?;
        writeln!(f, "{}", product_table(&self.products))?;
        for call in &self.calls {
            write_call(f, call)?;
            writeln!(f)?;
        }
        for bus in Bus::ALL {
            writeln!(f, "{}", self.answer(bus))?;
        }
        for warning in &self.warnings {
            write!(f, "\n{}", wrapped_warning(warning))?;
        }
        Ok(())
    }
}
