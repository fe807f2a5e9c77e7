//! A [`Summary`] as the result that scripts and `pqcha report` read.

use pqcha_results::kat::{self as entry, KatResult};
use pqcha_results::{Document, Provenance, Simulation, Source};
use pqcha_runtime::Error;

use super::cycles;
use crate::record::Kind;
use crate::summary::{Blame, Failure, Fault, Suite, Summary, Tally, Verdict};

impl Summary {
    /// Returns the result for scripts. `docs/reference/kat.md` lists the keys.
    pub fn to_json(&self, provenance: &Provenance) -> String {
        self.document().to_json(provenance)
    }

    fn document(&self) -> KatResult {
        let mut failures = Vec::new();
        let mut faults = Vec::new();
        for suite in &self.suites {
            failures.extend(suite.failures.iter().map(|failure| failure_entry(suite, failure)));
            faults.extend(suite.faults.iter().map(|fault| fault_entry(suite, fault)));
        }
        let errors = self.all_errors().into_iter().map(|error| entry::InputError {
            file: error.file,
            line: error.line,
            message: error.cause,
            hint: error.hint,
        });
        let untested = self.untested.iter().map(|untested| entry::Untested {
            scheme: untested.scheme.clone(),
            op: untested.op.map(|op| op.to_string()),
            kind: untested.kind.name().into(),
            reason: untested.reason.clone(),
        });
        let not_checked = self.not_checked().into_iter().map(|gap| entry::NotChecked {
            scheme: gap.scheme.into(),
            op: gap.op.into(),
            check: gap.check.into(),
        });
        let way = self.calling.map(|calling| entry::Way {
            transfer: calling.transfer.to_string(),
            batch: calling.batch(),
            pes: calling.instances,
        });
        KatResult {
            device: self.device.clone(),
            verdict: Some(verdict_name(self.verdict()).into()),
            vectors: tally_entry(self.count(Kind::Vectors)),
            failures,
            checks: tally_entry(self.count(Kind::Checks)),
            random: tally_entry(self.count(Kind::Random)),
            faults,
            errors: errors.collect(),
            untested: untested.collect(),
            not_checked: not_checked.collect(),
            strict: self.strict,
            device_error: self.device_error.as_ref().map(Error::to_string),
            interrupted: self.interrupted,
            notes: self.notes.clone(),
            suites: self.suites.iter().map(suite_entry).collect(),
            source: self.is_emulated.then_some(Source::Emulated),
            way,
            simulation: self
                .conditions
                .map(|memory| Simulation::new(memory.latency, memory.stalls)),
            coverage: self.coverage.clone(),
            cycles: self.conditions.map(|_| cycles::of_vectors(self)),
        }
    }
}

fn suite_entry(suite: &Suite) -> entry::Suite {
    let calls = suite.calls.iter().map(|(op, &calls)| (op.to_string(), tally_entry(calls)));
    let skips = suite.skips.iter().map(|((op, reason), &calls)| entry::Skip {
        op: op.to_string(),
        reason: reason.clone(),
        calls,
    });
    entry::Suite {
        file: suite.file.clone(),
        scheme: suite.subject.to_string(),
        kind: suite.kind.name().into(),
        format: suite.format.clone(),
        records: tally_entry(suite.records),
        calls: calls.collect(),
        skips: skips.collect(),
    }
}

fn failure_entry(suite: &Suite, failure: &Failure) -> entry::Failure {
    let failure = failure.clone();
    entry::Failure {
        file: suite.file.clone(),
        record: failure.record,
        op: failure.op.to_string(),
        field: failure.field,
        offset: failure.offset,
        line: failure.line,
        scheme: suite.subject.to_string(),
        pe: failure.pe,
        kind: suite.kind.name().into(),
        title: failure.title,
        blame: blame_name(failure.blame).into(),
        message: failure.message,
        part: failure.part,
        diagnosis: failure.diagnosis,
        timing: failure.timing,
    }
}

fn fault_entry(suite: &Suite, fault: &Fault) -> entry::Fault {
    let hardware = match &fault.error {
        Error::Hardware(hardware) => Some(entry::HardwareFault {
            fault: hardware.breach.name().into(),
            port: hardware.port.clone(),
            cycle: hardware.cycle,
        }),
        _ => None,
    };
    entry::Fault {
        file: suite.file.clone(),
        record: fault.record,
        op: fault.op.to_string(),
        scheme: suite.subject.to_string(),
        calls: fault.calls,
        message: fault.error.to_string(),
        kind: suite.kind.name().into(),
        hardware,
    }
}

fn tally_entry(Tally { passed, failed, skipped }: Tally) -> entry::Tally {
    entry::Tally { passed, failed, skipped }
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "passed",
        Verdict::Failed => "failed",
        Verdict::BadInput => "bad-input",
        Verdict::DeviceFailed => "device-failed",
        Verdict::Interrupted => "interrupted",
    }
}

fn blame_name(blame: Blame) -> &'static str {
    match blame {
        Blame::Pe => "pe",
        Blame::File => "file",
        Blame::Both => "both",
        Blame::Manifest => "manifest",
    }
}
