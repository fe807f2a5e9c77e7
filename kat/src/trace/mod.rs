//! The model's intermediate values for one record, to hold a waveform against.

mod files;

use std::path::Path;

use pqcha_results::Document;
use pqcha_results::trace::{Trace, TracedCall};
use pqcha_runtime::{Bytes, Framing, Op, Reply, Request, Scheme};
use pqcha_software::algorithm::Value;
use pqcha_software::schemes::algorithm;
use pqcha_system::{FileError, Output, Planned, Protection};
use serde_json::json;

use crate::checks::{self, CHECKS_NAME};
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{Record, Records, Subject};
use crate::source::Sources;
use files::{HEX, HEX_MARK, JSON, write_folder};

/// The values of one call: its inputs, what the standard computes on the way, and its outputs.
struct CallTrace {
    op: Op,
    /// The operation, with a number if the record has it more than once.
    name: String,
    refused: bool,
    values: Vec<(String, Value)>,
}

/// The intermediate values of every call of one record.
pub struct RecordTrace {
    file: String,
    scheme: Scheme,
    record: u64,
    calls: Vec<CallTrace>,
    protection: Protection,
}

impl RecordTrace {
    /// Traces the record with the `count` or `tcId` `id`, or else the first, among those that `plan`
    /// would run. Its files, schemes and operations count.
    pub fn of_vectors(plan: &Plan, id: Option<u64>) -> Result<Self, FileError> {
        let mut subjects: Vec<_> =
            plan.calls().into_iter().map(|(scheme, _)| Subject::Scheme(scheme)).collect();
        subjects.dedup();
        let Sources { sources, inputs, errors, .. } = Sources::gather(plan, &subjects);
        errors.into_iter().next().map_or(Ok(()), Err)?;
        for source in &sources {
            let found =
                source.open(plan).and_then(|records| Self::find(&source.name, records, plan, id));
            if let Some(trace) = found.map_err(|problem| problem.in_file(&source.name))? {
                let protection = trace.protection.with_inputs(inputs);
                return Ok(Self { protection, ..trace });
            }
        }
        Err(not_found(id)
            .in_file(sources.first().map_or("the official sets", |source| &source.name)))
    }

    /// Traces one of the checks beyond the vectors, with the seed and operations of `plan`.
    pub fn of_check(plan: &Plan, scheme: Scheme, id: u64) -> Result<Self, FileError> {
        let seed = plan.seed.unwrap_or(0);
        let records = checks::checks(Subject::Scheme(scheme), seed, true);
        let found = records.and_then(|records| Self::find(CHECKS_NAME, records, plan, Some(id)));
        found
            .and_then(|trace| trace.ok_or_else(|| not_found(Some(id))))
            .map_err(|problem| problem.in_file(CHECKS_NAME))
    }

    fn find(
        file: &str,
        records: Records,
        plan: &Plan,
        id: Option<u64>,
    ) -> Result<Option<Self>, Problem> {
        for pending in records {
            let pending = pending?;
            let Some(scheme) = pending.subject.scheme() else { return Ok(None) };
            let Record { id: record, steps, .. } = (pending.build)()?;
            let requests: Vec<_> = steps
                .iter()
                .filter_map(|step| step.question.request())
                .filter(|r| plan.has_op(r.op()))
                .collect();
            if !plan.has_subject(Subject::Scheme(scheme))
                || id.is_some_and(|id| id != record)
                || requests.is_empty()
            {
                continue;
            }
            let call = |(index, request): (usize, &&Request)| {
                let earlier =
                    requests[..index].iter().filter(|other| other.op() == request.op()).count();
                CallTrace::new(scheme, request, earlier)
            };
            let calls = requests.iter().enumerate().map(call).collect::<Result<_, _>>()?;
            let protection = plan.protection.clone();
            return Ok(Some(Self { file: file.into(), scheme, record, calls, protection }));
        }
        Ok(None)
    }

    /// Keeps the values with one of `names`. The error lists the names that there are.
    pub fn retain(&mut self, names: &[String]) -> Result<(), String> {
        let mut known: Vec<_> = self
            .calls
            .iter()
            .flat_map(|call| &call.values)
            .map(|(name, _)| name.as_str())
            .collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            let mut seen = std::collections::HashSet::new();
            known.retain(|name| seen.insert(*name));
            return Err(format!("{unknown:?} is not one of {}", known.join(", ")));
        }
        self.calls.iter_mut().for_each(|call| call.values.retain(|(name, _)| names.contains(name)));
        Ok(())
    }

    /// Writes one JSON document to `path`; `-` is standard output.
    pub fn write_json(&self, path: &Path) -> Result<(), FileError> {
        let traced = |call: &CallTrace| {
            let values = call.values.iter().map(|(name, value)| (name.clone(), to_json(value)));
            TracedCall { op: call.op.to_string(), refused: call.refused, values: values.collect() }
        };
        let trace = Trace {
            file: self.file.clone(),
            scheme: self.scheme.to_string(),
            record: self.record,
            calls: self.calls.iter().map(traced).collect(),
        };
        let mut output = Output::create(path, &JSON, &self.protection)?;
        output
            .write(|out| out.write_all(trace.to_json_line().as_bytes()))
            .and_then(|()| output.finish())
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

impl CallTrace {
    fn new(scheme: Scheme, request: &Request, earlier: usize) -> Result<Self, Problem> {
        let (reply, trace) = algorithm(scheme).trace(request)?;
        let bytes = |(name, bytes): (&str, &[u8])| (name.to_owned(), Value::Bytes(bytes.to_vec()));
        let inputs = inputs(request).into_iter().map(bytes);
        let mut values: Vec<_> = inputs
            .chain(trace.values().iter().cloned())
            .chain(Reply::fields(&reply).into_iter().map(bytes))
            .collect();
        let mut seen = std::collections::HashSet::new();
        values.retain(|(name, _)| seen.insert(name.clone()));
        let (op, number) =
            (request.op(), if earlier > 0 { (earlier + 1).to_string() } else { String::new() });
        Ok(Self { op, name: format!("{op}{number}"), refused: reply.refusal().is_some(), values })
    }
}

/// Under the names of the PE's arguments.
fn inputs(request: &Request) -> Vec<(&'static str, &[u8])> {
    fn prefix(framing: &Framing) -> Option<(&'static str, &[u8])> {
        if let Framing::Prefix(prefix) = framing {
            Some(("prefix", &prefix[..])).filter(|_| !prefix.is_empty())
        } else {
            None
        }
    }
    match request {
        Request::Keygen { seed } => vec![("coins", seed)],
        Request::Encaps { pk, coins } => vec![("pk", pk), ("buf", coins)],
        Request::Decaps { sk, ct } => vec![("sk", sk), ("ct", ct)],
        Request::Sign { sk, message, framing, rnd } => {
            let rnd = rnd.as_ref().map(|rnd: &Bytes| ("rnd", &rnd[..]));
            [("sk", &sk[..]), ("m", message)]
                .into_iter()
                .chain(prefix(framing))
                .chain(rnd)
                .collect()
        }
        Request::Verify { pk, sm, framing } => {
            [("pk", &pk[..]), ("sm", sm)].into_iter().chain(prefix(framing)).collect()
        }
        _ => Vec::new(),
    }
}

fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Bytes(bytes) => hex::encode(bytes).into(),
        Value::Polynomials { polynomials, .. } => {
            polynomials.iter().map(|poly| json!(poly[..])).collect()
        }
        Value::Number(number) => (*number).into(),
        _ => serde_json::Value::Null,
    }
}

/// A comment, and then one byte, coefficient or number a line, as `$readmemh` loads them.
fn hex_text(title: &str, value: &Value) -> String {
    let (words, bits): (Vec<u64>, _) = match value {
        Value::Bytes(bytes) => (bytes.iter().map(|&byte| byte.into()).collect(), 8),
        Value::Polynomials { modulus, polynomials } => (
            polynomials.as_flattened().iter().map(|&coefficient| coefficient.into()).collect(),
            modulus.ilog2() + 1,
        ),
        Value::Number(number) => (vec![*number], 32),
        _ => (Vec::new(), 8),
    };
    let digits = bits.div_ceil(4) as usize;
    let mut text = format!("{HEX_MARK}{title}: {} words of {bits} bits\n", words.len());
    text.extend(words.iter().map(|word| format!("{word:0digits$x}\n")));
    text
}
