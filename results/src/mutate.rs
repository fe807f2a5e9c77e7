//! The result of `pqcha mutate`: how many faults planted in a core the default run of `kat` catches.

use std::collections::BTreeMap;
use std::fmt;

use pqcha_system::printable;
use serde::{Deserialize, Serialize};

use crate::{Cell, Column, Document, Source, Table, TitledTable, Tone};

/// One campaign. Each mutant is caught, is equivalent, or stands in one of the two lists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutateResult {
    /// The core's name.
    pub core: String,
    /// The parameters that the manifest, a preset or the command line sets, as Verilog text.
    pub parameters: BTreeMap<String, String>,
    /// The schemes and functions whose vectors and checks have run.
    pub tested: Vec<String>,
    /// Yosys, with its version. Another version picks other mutants.
    pub tool: String,
    /// The seed that has picked the mutants.
    pub seed: u32,
    /// This is always [`Source::Simulated`].
    pub source: Source,
    /// The number of mutants.
    pub mutants: usize,
    /// Those on which the default run has a failure or a fault.
    pub caught: usize,
    /// Those that are proved to change nothing.
    pub equivalent: usize,
    /// Those that pass the default run in the core's own cycles.
    pub survivors: Vec<Survivor>,
    /// Those that pass it, and take other cycles.
    pub cycles_only: Vec<Survivor>,
    /// The run that the mutants of both lists have had as well, if one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub longer_run: Option<LongerRun>,
}

/// A mutant that passes the default run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survivor {
    /// The source file.
    pub file: String,
    /// The line of the changed expression, or that of the block which assigns a changed register.
    pub line: u32,
    /// What is changed, in words.
    pub change: String,
    /// Whether the changed bit was ever other than the core's own. If not, the run has never reached
    /// the state in which the mutant matters.
    pub excited: bool,
    /// Whether the longer run catches it, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught_by_longer_run: Option<bool>,
}

/// A run that does more than the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongerRun {
    /// Whether it has had the thorough checks.
    pub thorough: bool,
    /// Its random cases for each scheme or function.
    pub random: u64,
    /// The mutants that it catches, and that the default run does not.
    pub caught: usize,
}

const SURVIVORS: &str = "Survivors";
const CYCLES_ONLY: &str = "Survivors that change only the cycles";

impl MutateResult {
    fn counts(&self) -> Table {
        let mut table = Table::new([Column::left("Mutants").width(30), Column::right("Count")]);
        let rows = [
            ("planted", self.mutants, None),
            ("caught", self.caught, Some(Tone::Pass)),
            ("proved equivalent", self.equivalent, None),
            ("surviving", self.survivors.len(), Some(Tone::Fail)),
            ("changing only the cycles", self.cycles_only.len(), Some(Tone::Warning)),
        ];
        let later = self.longer_run.map(|run| ("caught only by the longer run", run.caught, None));
        for (name, count, tone) in rows.into_iter().chain(later) {
            let cells = [Cell::text(name), Cell::exact(count as f64)];
            table.push(cells.map(|cell| cell.with_tone(tone.filter(|_| count > 0))));
        }
        table
    }
}

impl Survivor {
    fn remark(&self) -> Option<&'static str> {
        if self.caught_by_longer_run == Some(true) {
            Some("caught by the longer run")
        } else {
            (!self.excited).then_some("never excited")
        }
    }

    fn table(survivors: &[Self]) -> Table {
        Table::from_rows(survivors.iter().map(|survivor| {
            [
                ("File", Cell::text(&survivor.file)),
                ("Line", Cell::exact(f64::from(survivor.line))),
                ("Change", Cell::text(&survivor.change)),
                ("Remark", Cell::optional_text(survivor.remark())),
            ]
        }))
    }
}

impl Document for MutateResult {
    const KIND: &'static str = "mutate";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        vec![
            TitledTable::new("mutants", "Mutants (simulated)", self.counts()),
            TitledTable::new("survivors", SURVIVORS, Survivor::table(&self.survivors)),
            TitledTable::new("cycles-only", CYCLES_ONLY, Survivor::table(&self.cycles_only)),
        ]
    }
}

impl fmt::Display for MutateResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, survivors) in [(SURVIVORS, &self.survivors), (CYCLES_ONLY, &self.cycles_only)] {
            if survivors.is_empty() {
                continue;
            }
            writeln!(f, "{title}:")?;
            for survivor @ Survivor { file, line, change, .. } in survivors {
                let remark =
                    survivor.remark().map(|remark| format!("; {remark}")).unwrap_or_default();
                writeln!(f, "{}", printable(&format!("{file}:{line}: {change}{remark}")))?;
            }
            writeln!(f)?;
        }
        let mut heading = self.core.clone();
        for (name, value) in &self.parameters {
            heading += &format!(" {name}={value}");
        }
        heading += &format!(
            ", on {} (simulated; seed {}, {})",
            self.tested.join(", "),
            self.seed,
            self.tool
        );
        writeln!(f, "{}", printable(&heading))?;
        for line in self.counts().lines_without_heads() {
            writeln!(f, "  {line}")?;
        }
        Ok(())
    }
}
