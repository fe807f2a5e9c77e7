//! The model's intermediate values for one record, to hold a waveform against.
//!
//! `call` has the values of one call, and `files` knows the files that a trace writes.

mod call;
mod files;

use std::path::Path;

use pqcha_results::trace::Trace;
use pqcha_results::{Document, Provenance};
use pqcha_runtime::{Request, Scheme};
use pqcha_software::algorithm::Scope;
use pqcha_system::{FileError, Output, Planned, Protection};

use crate::checks::{self, CHECKS_NAME, CheckChoice};
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{Records, Stated, Subject};
use crate::source::Sources;
use call::{CallTrace, hex_text};
use files::{HEX, JSON, write_folder};

/// The intermediate values of every call of one record.
pub struct RecordTrace {
    file: String,
    scheme: Scheme,
    record: u64,
    calls: Vec<CallTrace>,
    protection: Protection,
}

impl RecordTrace {
    /// Traces the record whose `count` or `tcId` is `id`, or else the first record. It looks only at
    /// the files, schemes and operations of `plan`.
    pub fn of_vectors(plan: &Plan, id: Option<u64>) -> Result<Self, FileError> {
        let calls = plan.calls().into_iter();
        let mut subjects: Vec<_> = calls.map(|(scheme, _)| Subject::Scheme(scheme)).collect();
        subjects.dedup();
        let subjects: Vec<_> =
            subjects.into_iter().map(|subject| (subject, Stated::default())).collect();
        let Sources { sources, inputs, errors, .. } = Sources::gather(plan, &subjects);
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        for source in &sources {
            let in_source = |problem: Problem| problem.in_file(&source.name);
            let records = source.open(plan).map_err(in_source)?;
            if let Some(mut trace) =
                Self::find(&source.name, records, plan, id).map_err(in_source)?
            {
                trace.protection = trace.protection.with_inputs(inputs);
                return Ok(trace);
            }
        }
        let file = sources.first().map_or("the official sets", |source| &source.name);
        Err(not_found(id).in_file(file))
    }

    /// Traces one of the checks beyond the vectors, with the seed, thoroughness and operations of `plan`.
    pub fn of_check(plan: &Plan, scheme: Scheme, id: u64) -> Result<Self, FileError> {
        let in_checks = |problem: Problem| problem.in_file(CHECKS_NAME);
        let scope = Scope { batched: scheme.ops().into(), ..plan.scope_of_checks() };
        let choice = CheckChoice { scope, convention: None, is_simulated: true, only: Some(id) };
        let records = checks::checks(Subject::Scheme(scheme), &choice).map_err(in_checks)?;
        let trace = Self::find(CHECKS_NAME, records, plan, Some(id)).map_err(in_checks)?;
        trace.ok_or_else(|| in_checks(not_found(Some(id))))
    }

    /// Traces the first of `records` that has the number `id`, and a call that `plan` asks for.
    fn find(
        file: &str,
        records: Records,
        plan: &Plan,
        id: Option<u64>,
    ) -> Result<Option<Self>, Problem> {
        for pending in records {
            let pending = pending?;
            let Some(scheme) = pending.subject.scheme() else { return Ok(None) };
            let record = (pending.build)()?;
            let requests = record.steps.iter().filter_map(|step| step.question.request());
            let requests: Vec<_> = requests.filter(|request| plan.has_op(request.op())).collect();
            let is_wanted =
                plan.has_subject(Subject::Scheme(scheme)) && id.is_none_or(|id| id == record.id);
            if is_wanted && !requests.is_empty() {
                return Ok(Some(Self {
                    file: file.into(),
                    scheme,
                    record: record.id,
                    calls: trace_calls(scheme, &requests)?,
                    protection: plan.protection.clone(),
                }));
            }
        }
        Ok(None)
    }

    /// Keeps only the values that have one of `names`. An error lists the names that there are.
    pub fn retain(&mut self, names: &[String]) -> Result<(), String> {
        let mut known: Vec<&str> = Vec::new();
        for (name, _) in self.calls.iter().flat_map(|call| &call.values) {
            if !known.contains(&name.as_str()) {
                known.push(name);
            }
        }
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(format!("{unknown:?} is not one of {}", known.join(", ")));
        }
        for call in &mut self.calls {
            call.values.retain(|(name, _)| names.contains(name));
        }
        Ok(())
    }

    /// Writes one JSON document to `path`; `-` is standard output.
    pub fn write_json(&self, path: &Path, provenance: &Provenance) -> Result<(), FileError> {
        let trace = Trace {
            file: self.file.clone(),
            scheme: self.scheme.to_string(),
            record: self.record,
            calls: self.calls.iter().map(CallTrace::to_document).collect(),
        };
        let mut output = Output::create(path, &JSON, &self.protection)?;
        output.write(|out| out.write_all(trace.to_json_line(provenance).as_bytes()))?;
        output.finish()
    }

    /// Writes a file `<op>_<value>.hex` for each value into the folder `path`; with `-`, all of them
    /// to standard output.
    pub fn write_hex(&self, path: &Path) -> Result<(), FileError> {
        let mut files = Vec::new();
        for call in &self.calls {
            for (name, value) in &call.values {
                let title = format!("{} record {}, {} {name}", self.scheme, self.record, call.name);
                files.push(Planned {
                    path: path.join(format!("{}_{name}.hex", call.name)),
                    kind: HEX,
                    content: hex_text(&title, value).into_bytes(),
                });
            }
        }
        if path != Path::new("-") {
            return write_folder(path, &files, &self.protection);
        }
        let mut output = Output::create(path, &HEX, &self.protection)?;
        output.write(|out| files.iter().try_for_each(|file| out.write_all(&file.content)))?;
        output.finish()
    }
}

fn not_found(id: Option<u64>) -> Problem {
    let id = id.map(|id| format!(" {id}")).unwrap_or_default();
    Problem::new(format!("there is no record{id} for the schemes and operations asked for"))
}

fn trace_calls(scheme: Scheme, requests: &[&Request]) -> Result<Vec<CallTrace>, Problem> {
    let mut calls = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        let earlier = requests[..index].iter().filter(|other| other.op() == request.op()).count();
        calls.push(CallTrace::new(scheme, request, earlier)?);
    }
    Ok(calls)
}
