//! A [`Summary`] as the report for a terminal.

use std::fmt::{self, Formatter};

use pqcha_devices::Target;
use pqcha_results::kat::ModuleCoverage;
use pqcha_results::{Cell, Column, Table, Tone};
use pqcha_runtime::{Calling, Error};
use pqcha_system::printable;

use super::cycles;
use crate::record::Kind;
use crate::summary::{Blame, Failure, Fault, Suite, Summary, Tally};

/// This many failures are shown for each operation of a suite.
const FAILURES_SHOWN: usize = 3;

/// This many missing PEs stand on one line.
const PES_ON_A_LINE: usize = 3;

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { passed, failed, skipped } = *self;
        // Green is for a count that holds no failure.
        write_count(f, passed, "passed", (failed == 0).then_some(Tone::Pass))?;
        f.write_str(", ")?;
        write_count(f, failed, "failed", Some(Tone::Fail))?;
        f.write_str(", ")?;
        write_count(f, skipped, "skipped", Some(Tone::Warning))
    }
}

/// Writes `count` and `word`, in `tone` unless the count is 0.
fn write_count(f: &mut Formatter<'_>, count: u64, word: &str, tone: Option<Tone>) -> fmt::Result {
    match tone.filter(|_| count > 0) {
        Some(tone) => write!(f, "{}", tone.mark(format_args!("{count} {word}"))),
        None => write!(f, "{count} {word}"),
    }
}

/// [`Summary::all_errors`] are left out, since they belong on standard error.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "device: {}", printable(&self.label))?;
        if let Some(conditions) = self.conditions {
            write!(f, " ({conditions})")?;
        }
        if let Some(calling) = self.calling.filter(|&calling| calling != Calling::default()) {
            write!(f, "; {calling}")?;
        }
        writeln!(f)?;
        let cycles = cycles::table(&cycles::of_vectors(self));
        for table in [suite_table(&self.suites), cycles, ModuleCoverage::table(&self.coverage)] {
            if !table.is_empty() {
                write!(f, "\n{table}")?;
            }
        }
        for suite in &self.suites {
            write_failures(f, suite)?;
            write_faults_and_skips(f, suite)?;
        }
        write_missing_pes(f, &self.suites)?;
        writeln!(f)?;
        for note in &self.notes {
            writeln!(f, "note: {}", printable(note))?;
        }
        write_totals(f, self)
    }
}

fn suite_table(suites: &[Suite]) -> Table {
    let mut table = Table::new([
        Column::left("").width(5),
        Column::left("scheme").gap(1).width(12),
        Column::right("passed").gap(1),
        Column::right("failed").gap(1),
        Column::right("skipped").gap(1),
        Column::left("source"),
    ]);
    for suite in suites {
        let Tally { passed, failed, skipped } = suite.records;
        let (state, tone) = if !suite.faults.is_empty() {
            ("FAULT", Tone::Fail)
        } else if failed > 0 {
            ("FAIL", Tone::Fail)
        } else if passed == 0 {
            ("skip", Tone::Warning)
        } else {
            ("ok", Tone::Pass)
        };
        table.push([
            Cell::text(state).with_tone(tone),
            Cell::text(suite.subject),
            Cell::exact(passed as f64),
            Cell::exact(failed as f64),
            Cell::exact(skipped as f64),
            Cell::text(format!("{} ({})", suite.file, suite.format)),
        ]);
    }
    table
}

/// Returns the lines that report `failure`: the place and the difference, who is to blame, and the
/// diagnosis.
pub(super) fn failure_lines(suite: &Suite, failure: &Failure) -> Vec<String> {
    let Failure { record, op, message, .. } = failure;
    let Suite { file, subject, .. } = suite;
    let line = failure.line.map(|line| format!(":{line}")).unwrap_or_default();
    let title = failure.title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
    let mut lines =
        vec![format!("{file}{line}: record {record}{title}, {subject} {op}: {message}")];

    let pe = failure.pe.as_ref().map_or("the device".into(), |pe| format!("`{pe}`"));
    if failure.field != Failure::CYCLES {
        lines.extend(match failure.blame {
            Blame::Pe => {
                Some(format!("{pe} is wrong: the reference model confirms the expected value"))
            }
            Blame::File => Some(format!(
                "the file is wrong, not {pe}: the reference model gives the same answer"
            )),
            Blame::Both => Some(format!("the file and {pe} both differ from the reference model")),
            // The diagnosis says so, with the change that helps.
            Blame::Manifest => None,
        });
    }
    lines.iter().chain(&failure.diagnosis).map(|line| printable(line)).collect()
}

fn write_failures(f: &mut Formatter<'_>, suite: &Suite) -> fmt::Result {
    for (op, calls) in &suite.calls {
        let failures = suite.failures.iter().filter(|failure| failure.op == *op);
        for failure in failures.take(FAILURES_SHOWN) {
            writeln!(
                f,
                "\n{} {}",
                Tone::Fail.mark("FAIL"),
                failure_lines(suite, failure).join("\n  ")
            )?;
        }
        if calls.failed > FAILURES_SHOWN as u64 {
            let total = calls.total();
            writeln!(f, "  {} of {total} {op} calls failed here; --json lists them", calls.failed)?;
        }
    }
    Ok(())
}

fn write_faults_and_skips(f: &mut Formatter<'_>, suite: &Suite) -> fmt::Result {
    let file = printable(&suite.file);
    let subject = suite.subject;
    for fault in &suite.faults {
        if matches!(fault.error, Error::MissingPe { .. }) {
            continue;
        }
        let error = printable(&fault.error.to_string());
        let Fault { record, op, .. } = fault;
        writeln!(
            f,
            "\n{} {file}: record {record}, {subject} {op}: {error}",
            Tone::Fail.mark("FAULT")
        )?;
        if fault.calls > 1 {
            writeln!(f, "  {} calls ended like this", fault.calls)?;
        }
    }
    for ((op, reason), calls) in &suite.skips {
        let skipped = Tone::Warning.mark("skipped");
        writeln!(f, "\n{skipped} in {file}: {calls} x {subject} {op}: {}", printable(reason))?;
    }
    Ok(())
}

/// Writes one message for all the PEs that the bitstream lacks, however many calls they were to make.
fn write_missing_pes(f: &mut Formatter<'_>, suites: &[Suite]) -> fmt::Result {
    let faults = suites.iter().flat_map(|suite| &suite.faults);
    let missing = distinct(faults.filter_map(|fault| match &fault.error {
        Error::MissingPe { pe, id } => Some(format!("`{}` (id {id})", printable(pe))),
        _ => None,
    }));
    if missing.is_empty() {
        return Ok(());
    }
    let lines: Vec<_> = missing.chunks(PES_ON_A_LINE).map(|pes| pes.join(", ")).collect();
    writeln!(f, "\n{} the device has no PE {}", Tone::Fail.mark("FAULT"), lines.join(",\n  "))?;
    writeln!(f, "  {}", Target::WHEN_MISSING)
}

/// Writes the last lines: the counts, and what the run does not cover.
fn write_totals(f: &mut Formatter<'_>, summary: &Summary) -> fmt::Result {
    let generated = [(Kind::Checks, "checks beyond the vectors"), (Kind::Random, "random cases")];
    for (kind, label) in generated {
        let tally = summary.count(kind);
        if tally.total() > 0 {
            writeln!(f, "{label}: {tally}")?;
        }
    }
    write!(f, "records: {}", summary.count(Kind::Vectors))?;
    let not_checked = distinct(summary.not_checked().iter().map(|gap| gap.check.to_owned()));
    let untested = distinct(summary.untested.iter().map(ToString::to_string));
    for (label, names) in [("not checked", not_checked), ("asked for, but not tested", untested)] {
        if !names.is_empty() {
            write!(f, "; {}: {}", Tone::Warning.mark(label), names.join(", "))?;
        }
    }
    writeln!(f)
}

/// Keeps the first of each of `names`, which are few.
fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    distinct
}
