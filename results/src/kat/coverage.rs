//! How much of a core's Verilog a run has reached.

use serde::{Deserialize, Serialize};

use crate::{Cell, Column, Source, Table};

/// The coverage of one module, over all its instances.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModuleCoverage {
    /// The module's name.
    pub module: String,
    /// Its blocks of statements, and the sides of its `if`s.
    pub lines: Points,
    /// The changes of each bit of its signals.
    pub toggles: Points,
    /// This is always [`Source::Simulated`].
    pub source: Source,
}

/// A count of the places that Verilator watches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Points {
    /// Those that have been reached at least once.
    pub reached: u64,
    /// All of them.
    pub total: u64,
}

impl Points {
    fn add(&mut self, other: Self) {
        self.reached += other.reached;
        self.total += other.total;
    }

    fn cells(self) -> [Cell; 3] {
        // Rounding down keeps 100 for a module of which all is reached.
        let percent =
            (1000 * self.reached).checked_div(self.total).map(|tenths| tenths as f64 / 10.0);
        let [reached, total] = [self.reached, self.total].map(|count| Cell::exact(count as f64));
        [reached, total, Cell::decimals(percent, 1).or_dash()]
    }
}

impl ModuleCoverage {
    /// Begins the count of `module`.
    pub fn new(module: &str) -> Self {
        let none = Points::default();
        Self { module: module.into(), lines: none, toggles: none, source: Source::Simulated }
    }

    /// Lays `modules` out with a row for each, and one for their sum.
    pub fn table(modules: &[Self]) -> Table {
        let mut table = Table::new([
            Column::left("coverage (simulated)"),
            Column::right("lines"),
            Column::right("of"),
            Column::right("lines, %"),
            Column::right("toggles"),
            Column::right("of"),
            Column::right("toggles, %"),
        ]);
        let mut sum = Self::new("all modules");
        for module in modules {
            sum.lines.add(module.lines);
            sum.toggles.add(module.toggles);
        }
        for row in modules.iter().chain((!modules.is_empty()).then_some(&sum)) {
            let name = [Cell::text(&row.module)];
            table.push(name.into_iter().chain(row.lines.cells()).chain(row.toggles.cells()));
        }
        table
    }
}
