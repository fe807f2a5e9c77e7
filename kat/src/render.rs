//! A [`Summary`] for a terminal, and as JSON.

use std::collections::HashSet;
use std::fmt;

use pqcha_devices::Target;
use pqcha_results::kat::{self as document, KatResult};
use pqcha_results::{Cell, Column, Document, Simulation, Source, Table};
use pqcha_runtime::{Calling, Error};
use pqcha_system::printable;

use crate::judge::CYCLES;
use crate::summary::{Blame, Failure, Kind, Suite, Summary, Tally, Verdict, in_order};

/// Failures that a terminal shows for each operation of a suite.
const SHOWN: usize = 3;

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Vectors => "vectors",
            Self::Checks => "checks",
            Self::Random => "random",
        }
    }
}

impl Verdict {
    fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::BadInput => "bad-input",
            Self::DeviceFailed => "device-failed",
            Self::Interrupted => "interrupted",
        }
    }
}

impl Blame {
    fn name(self) -> &'static str {
        match self {
            Self::Pe => "pe",
            Self::File => "file",
            Self::Both => "both",
        }
    }
}

impl Failure<String> {
    /// The place and the difference, and on further lines who is to blame.
    pub(crate) fn report(&self, suite: &Suite<String, String>) -> Vec<String> {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let pe = self.pe.as_ref().map_or("the device".into(), |pe| format!("`{pe}`"));
        let blame = match self.blame {
            Blame::Pe => format!("{pe} is wrong: the reference model confirms the expected value"),
            Blame::File => {
                format!("the file is wrong, not {pe}: the reference model gives the same answer")
            }
            Blame::Both => format!("the file and {pe} both differ from the reference model"),
        };
        let title = self.title.as_ref().map(|title| format!(" ({title})")).unwrap_or_default();
        let (file, record, scheme) = (&suite.file, self.record, &suite.scheme);
        let head =
            format!("{file}{line}: record {record}{title}, {scheme} {}: {}", self.op, self.message);
        let blame = Some(blame).filter(|_| self.field != CYCLES);
        [head].iter().chain(&blame).chain(&self.diagnosis).map(|line| printable(line)).collect()
    }
}

impl Suite<String, String> {
    fn row(&self) -> [Cell; 6] {
        let Tally { passed, failed, skipped } = self.records;
        let state = if !self.faults.is_empty() {
            "FAULT"
        } else if failed > 0 {
            "FAIL"
        } else if passed == 0 {
            "skip"
        } else {
            "ok"
        };
        [
            Cell::text(state),
            Cell::text(&self.scheme),
            Cell::exact(passed as f64),
            Cell::exact(failed as f64),
            Cell::exact(skipped as f64),
            Cell::text(format!("{} ({})", self.file, self.format)),
        ]
    }

    fn write_details(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, scheme) = (printable(&self.file), &self.scheme);
        for (op, calls) in in_order(&self.calls) {
            for failure in self.failures.iter().filter(|failure| failure.op == *op).take(SHOWN) {
                writeln!(f, "\nFAIL {}", failure.report(self).join("\n  "))?;
            }
            if calls.failed > SHOWN as u64 {
                writeln!(
                    f,
                    "  {} of {} {op} calls failed here; --json lists them",
                    calls.failed,
                    calls.total()
                )?;
            }
        }
        for fault in self.faults.iter().filter(|fault| missing_pe(&fault.error).is_none()) {
            let (record, op, error) =
                (fault.record, &fault.op, printable(&fault.error.to_string()));
            writeln!(f, "\nFAULT {file}: record {record}, {scheme} {op}: {error}")?;
            if fault.calls > 1 {
                writeln!(f, "  {} calls ended like this", fault.calls)?;
            }
        }
        self.skips.iter().try_for_each(|((op, why), calls)| {
            writeln!(f, "\nskipped in {file}: {calls} x {scheme} {op}: {}", printable(why))
        })
    }

    fn entry(&self) -> document::Suite {
        let calls =
            in_order(&self.calls).into_iter().map(|(op, &calls)| (op.clone(), tally(calls)));
        let skips = self.skips.iter().map(|((op, reason), &calls)| document::Skip {
            op: op.clone(),
            reason: reason.clone(),
            calls,
        });
        document::Suite {
            file: self.file.clone(),
            scheme: self.scheme.clone(),
            kind: self.kind.name().into(),
            format: self.format.clone(),
            records: tally(self.records),
            calls: calls.collect(),
            skips: skips.collect(),
        }
    }

    fn failure_entries(&self) -> impl Iterator<Item = document::Failure> {
        self.failures.iter().cloned().map(|failure| document::Failure {
            file: self.file.clone(),
            record: failure.record,
            op: failure.op,
            field: failure.field,
            offset: failure.offset,
            line: failure.line,
            scheme: self.scheme.clone(),
            pe: failure.pe,
            kind: self.kind.name().into(),
            title: failure.title,
            blame: failure.blame.name().into(),
            message: failure.message,
            part: failure.part,
            diagnosis: failure.diagnosis,
        })
    }

    fn fault_entries(&self) -> impl Iterator<Item = document::Fault> {
        self.faults.iter().map(|fault| document::Fault {
            file: self.file.clone(),
            record: fault.record,
            op: fault.op.clone(),
            scheme: self.scheme.clone(),
            calls: fault.calls,
            message: fault.error.to_string(),
            kind: self.kind.name().into(),
            hardware: match &fault.error {
                Error::Hardware(hardware) => Some(document::HardwareFault {
                    fault: hardware.breach.name().into(),
                    port: hardware.port.clone(),
                    cycle: hardware.cycle,
                }),
                _ => None,
            },
        })
    }
}

fn suite_table(suites: &[Suite<String, String>]) -> Table {
    let mut table = Table::new([
        Column::left("").width(5),
        Column::left("scheme").gap(1).width(12),
        Column::right("passed").gap(1),
        Column::right("failed").gap(1),
        Column::right("skipped").gap(1),
        Column::left("source"),
    ]);
    for suite in suites {
        table.push(suite.row());
    }
    table
}

/// [`Summary::all_errors`] are left out: they belong on standard error.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions = self.conditions.map(|it| format!(" ({it})")).unwrap_or_default();
        let calling = self.calling.filter(|&it| it != Calling::default());
        let calling = calling.map(|it| format!("; {it}")).unwrap_or_default();
        writeln!(f, "device: {}{conditions}{calling}", printable(&self.label()))?;
        let suites = self.all_suites();
        if !suites.is_empty() {
            write!(f, "\n{}", suite_table(&suites))?;
        }
        self.write_cycles(f)?;
        suites.iter().try_for_each(|suite| suite.write_details(f))?;
        write_missing_pes(f, &suites)?;
        writeln!(f)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {}", printable(note)))?;
        for (kind, label) in
            [(Kind::Checks, "checks beyond the vectors"), (Kind::Random, "random cases")]
        {
            if self.count(kind).total() > 0 {
                writeln!(f, "{label}: {}", self.count(kind))?;
            }
        }
        write!(f, "records: {}", self.count(Kind::Vectors))?;
        write_list(f, "not checked", self.not_checked().iter().map(|gap| gap.check.to_owned()))?;
        write_list(f, "asked for, but not tested", self.untested.iter().map(ToString::to_string))?;
        writeln!(f)
    }
}

/// The name and the id of the PE that `error` finds missing.
fn missing_pe(error: &Error) -> Option<(&str, u32)> {
    match error {
        Error::MissingPe { pe, id } => Some((pe, *id)),
        _ => None,
    }
}

/// One message for all the PEs that the bitstream lacks, however many calls they were to make.
fn write_missing_pes(f: &mut fmt::Formatter<'_>, suites: &[Suite<String, String>]) -> fmt::Result {
    let faults = suites.iter().flat_map(|suite| &suite.faults);
    let mut seen = HashSet::new();
    let missing: Vec<_> = faults
        .filter_map(|fault| missing_pe(&fault.error))
        .filter(|pe| seen.insert(*pe))
        .map(|(name, id)| format!("`{}` (id {id})", printable(name)))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let lines: Vec<_> = missing.chunks(3).map(|pes| pes.join(", ")).collect();
    writeln!(f, "\nFAULT the device has no PE {}", lines.join(",\n  "))?;
    writeln!(f, "  {}", Target::WHEN_MISSING)
}

/// Continues a line with each of `names` once, if there are any.
fn write_list(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    names: impl Iterator<Item = String>,
) -> fmt::Result {
    let mut seen = HashSet::new();
    let names: Vec<_> = names.filter(|name| seen.insert(name.clone())).collect();
    if names.is_empty() { Ok(()) } else { write!(f, "; {label}: {}", names.join(", ")) }
}

impl Summary {
    /// The result for scripts. `docs/kat.md` lists the keys.
    pub fn to_json(&self) -> String {
        self.document().to_json()
    }

    fn document(&self) -> KatResult {
        let errors = self.all_errors().into_iter().map(|error| document::InputError {
            file: error.file,
            line: error.line,
            message: error.cause,
            hint: error.hint,
        });
        let untested = self.untested.iter().map(|untested| document::Untested {
            scheme: untested.scheme.clone(),
            op: untested.op.map(|op| op.to_string()),
            kind: untested.kind.name().into(),
            reason: untested.reason.clone(),
        });
        let not_checked = self.not_checked().into_iter().map(|gap| document::NotChecked {
            scheme: gap.scheme,
            op: gap.op,
            check: gap.check.into(),
        });
        let way = self.calling.map(|calling| document::Way {
            transfer: calling.transfer.to_string(),
            batch: calling.batch(),
            pes: calling.instances,
        });
        let cycles = self.conditions.map(|_| {
            serde_json::from_value(self.cycles_json())
                .expect("the cycles have the keys of `CallCycles`")
        });
        let suites = self.all_suites();
        KatResult {
            device: self.device.clone(),
            verdict: Some(self.verdict().name().into()),
            vectors: tally(self.count(Kind::Vectors)),
            failures: suites.iter().flat_map(Suite::failure_entries).collect(),
            checks: tally(self.count(Kind::Checks)),
            random: tally(self.count(Kind::Random)),
            faults: suites.iter().flat_map(Suite::fault_entries).collect(),
            errors: errors.collect(),
            untested: untested.collect(),
            not_checked: not_checked.collect(),
            strict: self.strict,
            device_error: self.device_error.as_ref().map(Error::to_string),
            interrupted: self.interrupted,
            notes: self.notes.clone(),
            suites: suites.iter().map(Suite::entry).collect(),
            source: self.is_emulated.then_some(Source::Emulated),
            way,
            simulation: self
                .conditions
                .map(|memory| Simulation::new(memory.latency, memory.stalls)),
            cycles,
        }
    }
}

fn tally(Tally { passed, failed, skipped }: Tally) -> document::Tally {
    document::Tally { passed, failed, skipped }
}
