//! The sentences and tables of a search for leaks, and its form on a terminal.

use std::fmt;

use pqcha_system::printable;

use super::{LeakResult, Masks, PowerLeak, ResidueTest, THRESHOLD, TTestRun};
use crate::{Cell, Document, Table, TitledTable, Tone, counted};

/// The terminal shows this many modules of each test of power and each order.
const MODULES_SHOWN: usize = 5;

impl LeakResult {
    /// Names the core with its parameters.
    pub fn subject(&self) -> String {
        let parameters = self.parameters.iter().map(|(name, value)| format!(" {name}={value}"));
        format!("{}{}", self.core, parameters.collect::<String>())
    }

    /// Says under which conditions it was made.
    pub fn conditions(&self) -> String {
        let masks = match self.masks {
            Masks::None => "",
            Masks::On => ", masks on",
            Masks::Off => ", masks off",
        };
        format!("{}; {}, seed {}{masks}", self.source, self.simulation, self.seed)
    }

    /// Says in one sentence which tests have found something, and which have not.
    pub fn verdict(&self) -> String {
        let tests = [
            ("its timing", !self.timing_tests.is_empty(), !self.timing.is_empty()),
            ("its registers after a job", self.residue_test.is_some(), !self.residue.is_empty()),
            ("its power", !self.t_tests.is_empty(), !self.power.is_empty()),
        ];
        let places = |with_findings: bool, joint: &str| {
            let tests = tests
                .iter()
                .filter(|&&(_, has_run, has_found)| has_run && has_found == with_findings);
            tests.map(|&(place, ..)| place).collect::<Vec<_>>().join(joint)
        };
        let core = &self.core;
        let leaking = places(true, " and in ");
        let others = places(false, " or in ");
        match (leaking.is_empty(), others.is_empty()) {
            (true, _) => format!("No secret of {core} was found in {others} (simulated)."),
            (false, true) => format!("Secrets of {core} show in {leaking} (simulated)."),
            (false, false) => format!(
                "Secrets of {core} show in {leaking}; none was found in {others} (simulated)."
            ),
        }
    }

    /// Sums up each test that has run in one sentence.
    pub fn answers(&self) -> Vec<String> {
        let residue = self.residue_test.as_ref().map(ResidueTest::answer);
        let power = self.t_tests.iter().map(|test| self.power_answer(test));
        self.timing_answer().into_iter().chain(residue).chain(power).collect()
    }

    fn timing_answer(&self) -> Option<String> {
        let tests = self.timing_tests.len();
        let jobs = self.timing_tests.iter().map(|test| test.jobs).fold(0, usize::saturating_add);
        let secrets = counted(tests, "secret");
        (tests > 0).then(|| match self.timing.len() {
            0 => format!("Timing: no dependence was found, for {secrets} in {jobs} jobs."),
            found => format!("Timing: it depends on {found} of {secrets}."),
        })
    }

    fn power_findings(&self, test: &TTestRun, order: u8) -> Vec<&PowerLeak> {
        let is_of_test = |leak: &&PowerLeak| {
            leak.operation == test.operation && leak.secret == test.secret && leak.order == order
        };
        self.power.iter().filter(is_of_test).collect()
    }

    fn power_answer(&self, test: &TTestRun) -> String {
        let TTestRun { operation, secret, traces, .. } = test;
        let other_class = if test.is_control { "the same" } else { "random" };
        let verdicts = test.curves.iter().map(|curve| {
            let order = curve.order;
            match self.power_findings(test, order).len() {
                0 => format!("nothing is confirmed at order {order}"),
                found => {
                    format!("{found} of {} leak at order {order}", counted(test.modules, "module"))
                }
            }
        });
        format!(
            "Power of {operation}, fixed against {other_class} {secret}, {traces} traces: {}.",
            verdicts.collect::<Vec<_>>().join(", and ")
        )
    }

    fn timing_table(&self) -> Table {
        Table::from_rows(self.timing.iter().map(|leak| {
            let dependence = &leak.dependence;
            [
                ("Call", Cell::text(&leak.operation)),
                ("Secret", Cell::text(&dependence.secret)),
                ("Cycle", Cell::exact(dependence.cycle as f64)),
                ("Port", Cell::optional_text(dependence.port.as_ref())),
                ("Difference", Cell::text(&dependence.message)),
            ]
        }))
    }

    fn timing_tests_table(&self) -> Table {
        Table::from_rows(self.timing_tests.iter().map(|test| {
            [
                ("Call", Cell::text(&test.operation)),
                ("Secret", Cell::text(&test.secret)),
                ("Jobs", Cell::exact(test.jobs as f64)),
                ("What may show", Cell::text(&test.may_show)),
            ]
        }))
    }
}

impl ResidueTest {
    fn answer(&self) -> String {
        let Self { registers, idle_cycles, after, .. } = self;
        let found = match self.findings.len() {
            0 => format!("none of {registers} registers and memories was found to keep a secret"),
            found => format!("a secret stays in {found} of {registers} registers and memories"),
        };
        format!("Residue: {found}, {idle_cycles} cycles after {}.", after.join(", after "))
    }

    fn table(&self) -> Table {
        Table::from_rows(self.findings.iter().map(|residue| {
            [
                ("Register or memory", Cell::text(&residue.name)),
                ("Secrets", Cell::text(residue.secrets.join(", "))),
                (
                    "After",
                    Cell::text(if residue.after == self.after {
                        "all".into()
                    } else {
                        residue.after.join(", ")
                    }),
                ),
            ]
        }))
    }
}

impl PowerLeak {
    fn cells(&self) -> [(&'static str, Cell); 7] {
        [
            ("Order", Cell::exact(f64::from(self.order))),
            ("Peak |t|", Cell::decimals(self.max_t.value, 1)),
            ("Second set", Cell::decimals(self.second_t.value, 1)),
            ("In cycle", Cell::exact(self.cycle as f64)),
            ("Samples", Cell::exact(self.samples as f64)),
            ("From cycle", Cell::exact(self.first_cycle as f64)),
            ("Module", Cell::text(&self.module)),
        ]
    }
}

impl Document for LeakResult {
    const KIND: &'static str = "leak";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        let residue = self.residue_test.as_ref().map(ResidueTest::table).unwrap_or_default();
        let power = Table::from_rows(self.power.iter().map(|leak| {
            let subject =
                [("Call", Cell::text(&leak.operation)), ("Secret", Cell::text(&leak.secret))];
            subject.into_iter().chain(leak.cells())
        }));
        vec![
            TitledTable::new(
                "leak-timing",
                "Timing that depends on a secret (simulated)",
                self.timing_table(),
            ),
            TitledTable::new("leak-residue", "Secrets that stay (simulated)", residue),
            TitledTable::new("leak-power", "Toggles that depend on a secret (simulated)", power)
                .with_caption("A sample counts if both sets of traces exceed the threshold in it."),
            TitledTable::new("leak-timing-tests", "The tests of timing", self.timing_tests_table()),
        ]
    }
}

impl fmt::Display for LeakResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&format!("{} ({})", self.subject(), self.conditions())))?;
        if let Some(answer) = self.timing_answer() {
            let leaks = self.timing.iter();
            let details: Vec<_> = leaks
                .map(|leak| format!("{}: {}", leak.operation, leak.dependence.message))
                .collect();
            write_test(f, &answer, self.timing.is_empty(), &details)?;
        }
        if let Some(test) = &self.residue_test {
            write_test(f, &test.answer(), test.findings.is_empty(), &lines_of(&test.table()))?;
        }
        for test in &self.t_tests {
            let is_clean =
                test.curves.iter().all(|curve| self.power_findings(test, curve.order).is_empty());
            write_test(f, &self.power_answer(test), is_clean, &self.power_details(test))?;
        }
        writeln!(f)?;
        for note in &self.notes {
            writeln!(f, "note: {}", printable(note))?;
        }
        writeln!(f, "{}", Tone::of_success(!self.has_findings()).mark(printable(&self.verdict())))?;
        writeln!(f, "{}", printable(&self.limits))
    }
}

/// Writes the `answer` of one test, and its `details` below it.
fn write_test(
    f: &mut fmt::Formatter<'_>,
    answer: &str,
    is_clean: bool,
    details: &[String],
) -> fmt::Result {
    writeln!(f, "\n{}", Tone::of_success(is_clean).mark(printable(answer)))?;
    details.iter().try_for_each(|line| writeln!(f, "  {}", printable(line)))
}

impl LeakResult {
    fn power_details(&self, test: &TTestRun) -> Vec<String> {
        let mut shown = Vec::new();
        let mut remarks = Vec::new();
        for curve in &test.curves {
            let order = curve.order;
            let findings = self.power_findings(test, order);
            if findings.is_empty() {
                let max_t = curve.max_t.value;
                remarks.push(format!(
                    "At order {order}, the core's greatest |t| in either set is {max_t:.1}; \
                     the threshold is {THRESHOLD}."
                ));
            } else if findings.len() > MODULES_SHOWN {
                let more = findings.len() - MODULES_SHOWN;
                remarks
                    .push(format!("--json and `pqcha report` list {more} more at order {order}."));
            }
            shown.extend(findings.into_iter().take(MODULES_SHOWN).map(PowerLeak::cells));
        }
        [lines_of(&Table::from_rows(shown)), remarks].concat()
    }
}

fn lines_of(table: &Table) -> Vec<String> {
    if table.is_empty() { Vec::new() } else { table.lines() }
}
