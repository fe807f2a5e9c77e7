//! A [`Summary`] for a terminal, and as JSON.

use std::collections::HashSet;
use std::fmt;

use pqcha_devices::Target;
use pqcha_runtime::{Calling, Error, Op};
use pqcha_system::printable;
use serde_json::{Value, json};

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
    fn write_row(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { passed, failed, skipped } = self.records;
        let state = match () {
            () if !self.faults.is_empty() => "FAULT",
            () if failed > 0 => "FAIL",
            () if passed == 0 => "skip",
            () => "ok",
        };
        let (scheme, file, format) = (&self.scheme, printable(&self.file), &self.format);
        writeln!(f, "{state:<6}{scheme:<12}{passed:>7}{failed:>7}{skipped:>8}  {file} ({format})")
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

    fn to_json(&self) -> Value {
        let calls =
            in_order(&self.calls).into_iter().map(|(op, &calls)| (op.to_string(), tally(calls)));
        let skips = self
            .skips
            .iter()
            .map(|((op, why), calls)| json!({"op": op, "reason": why, "calls": calls}));
        let mut suite = json!({
            "file": self.file, "scheme": self.scheme, "kind": self.kind.name(),
            "format": self.format,
        });
        merge(&mut suite, tally(self.records));
        merge(
            &mut suite,
            json!({"calls": calls.collect::<Value>(), "skips": skips.collect::<Value>()}),
        );
        suite
    }

    fn failures_json(&self) -> impl Iterator<Item = Value> {
        self.failures.iter().map(|failure| {
            json!({
                "file": self.file, "record": failure.record, "op": failure.op, "field": failure.field,
                "offset": failure.offset, "line": failure.line, "scheme": self.scheme, "pe": failure.pe,
                "kind": self.kind.name(), "title": failure.title, "blame": failure.blame.name(),
                "message": failure.message, "part": failure.part, "diagnosis": failure.diagnosis,
            })
        })
    }

    fn faults_json(&self) -> impl Iterator<Item = Value> {
        self.faults.iter().map(|fault| {
            let mut json = json!({
                "file": self.file, "record": fault.record, "op": fault.op, "scheme": self.scheme,
                "calls": fault.calls, "message": fault.error.to_string(), "kind": self.kind.name(),
            });
            if let Error::Hardware(it) = &fault.error {
                merge(
                    &mut json,
                    json!({"fault": it.breach.name(), "port": it.port, "cycle": it.cycle}),
                );
            }
            json
        })
    }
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
            writeln!(f, "\n      scheme       passed failed skipped  source")?;
        }
        suites.iter().try_for_each(|suite| suite.write_row(f))?;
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
        let errors = self.all_errors().into_iter().map(|error| {
            json!({"file": error.file, "line": error.line, "message": error.cause, "hint": error.hint})
        });
        let untested = self.untested.iter().map(|untested| {
            json!({
                "scheme": untested.scheme, "op": untested.op.map(Op::name),
                "kind": untested.kind.name(), "reason": untested.reason,
            })
        });
        let not_checked = self.not_checked().into_iter();
        let not_checked =
            not_checked.map(|gap| json!({"scheme": gap.scheme, "op": gap.op, "check": gap.check}));
        let mut result =
            json!({"schema": 1, "device": self.device, "verdict": self.verdict().name()});
        merge(&mut result, tally(self.count(Kind::Vectors)));
        let suites = self.all_suites();
        let lists = json!({
            "failures": suites.iter().flat_map(Suite::failures_json).collect::<Value>(),
            "checks": tally(self.count(Kind::Checks)),
            "random": tally(self.count(Kind::Random)),
            "faults": suites.iter().flat_map(Suite::faults_json).collect::<Value>(),
            "errors": errors.collect::<Value>(),
            "untested": untested.collect::<Value>(),
            "not_checked": not_checked.collect::<Value>(),
            "strict": self.strict,
            "device_error": self.device_error.as_ref().map(Error::to_string),
            "interrupted": self.interrupted,
            "notes": self.notes,
            "suites": suites.iter().map(Suite::to_json).collect::<Value>(),
        });
        merge(&mut result, lists);
        if self.is_emulated {
            merge(&mut result, json!({"source": "emulated"}));
        }
        if let Some(it) = self.calling {
            merge(
                &mut result,
                json!({"transfer": it.transfer.to_string(), "batch": it.batch(), "pes": it.instances}),
            );
        }
        if let Some(conditions) = self.conditions {
            merge(&mut result, json!({"simulation": conditions, "cycles": self.cycles_json()}));
        }
        format!("{result:#}\n")
    }
}

fn tally(tally: Tally) -> Value {
    json!({"passed": tally.passed, "failed": tally.failed, "skipped": tally.skipped})
}

fn merge(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}
