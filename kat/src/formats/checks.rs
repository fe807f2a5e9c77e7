//! pqcha's own file of checks beyond the vectors, which `generate --checks` writes.
//!
//! Each call is a paragraph of `key = value` lines. It begins with `count` and ends with `result`, so a
//! cut within a check is noticed. The calls of one check have the same `count`.
//! `docs/reference/checks.md` lists the keys.

use std::io::{self, Write};

use pqcha_runtime::{Bytes, Framing, Op, Refusal, Request, Scheme};
use pqcha_system::excerpt;

use super::content::Text;
use super::entry::Entry;
use super::text::Splitter;
use crate::limits;
use crate::problem::Problem;
use crate::record::{
    Expected, FunctionId, Manner, Pending, Question, Record, Records, Step, Subject, inputs,
};

/// What the summary calls the format.
pub(crate) const NAME: &str = "checks of pqcha";

const VERSION_KEY: &str = "pqcha_checks";
const VERSION: u64 = 1;

const KEYS: [&str; 21] = [
    "count",
    VERSION_KEY,
    "scheme",
    "title",
    "op",
    "call",
    "calls",
    "batch",
    "pack",
    "coins",
    "pk",
    "buf",
    "sk",
    "ct",
    "ss",
    "m",
    "sm",
    "prefix",
    "rnd",
    "external_mu",
    "result",
];

/// The values of `result`.
const RESULTS: [(&str, Option<Refusal>); 3] = [
    ("done", None),
    ("refused key", Some(Refusal::Key)),
    ("refused signature", Some(Refusal::Signature)),
];

/// Writes the calls of `record`, which is a check of `scheme` in `pack`.
pub(crate) fn write(
    out: &mut dyn Write,
    scheme: Scheme,
    record: &Record,
    pack: Option<u64>,
) -> io::Result<()> {
    for (index, step) in record.steps.iter().enumerate() {
        let Some(request) = step.question.request() else { continue };
        writeln!(out, "\ncount = {}", record.id)?;
        writeln!(out, "{VERSION_KEY} = {VERSION}")?;
        writeln!(out, "scheme = {scheme}")?;
        writeln!(out, "title = {}", record.title.as_deref().unwrap_or_default())?;
        writeln!(out, "op = {}", request.op())?;
        if record.steps.len() > 1 {
            writeln!(out, "call = {index}")?;
            writeln!(out, "calls = {}", record.steps.len())?;
            writeln!(out, "batch = {}", record.manner == Manner::Batch)?;
        }
        if let Some(pack) = pack {
            writeln!(out, "pack = {pack}")?;
        }
        if request.framing() == Some(&Framing::Mu) {
            writeln!(out, "external_mu = true")?;
        }
        let outputs = step.expected.iter().map(|expected| (expected.output, &expected.value[..]));
        for (name, value) in inputs(request).into_iter().chain(outputs) {
            writeln!(out, "{name} = {}", hex::encode(value))?;
        }
        for (result, _) in RESULTS.iter().filter(|(_, refusal)| *refusal == step.refusal) {
            writeln!(out, "result = {result}")?;
        }
    }
    Ok(())
}

/// Tells whether a text that begins with `start` is such a file.
pub(crate) fn resembles(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start).to_ascii_lowercase();
    start.lines().any(|line| line.trim_start().starts_with(VERSION_KEY))
}

/// Returns the checks of the file `text`.
pub(crate) fn records(text: Text) -> Records {
    let known_key = |key: &str| KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key));
    let mut reader = Reader { entries: Splitter::new(text, known_key), pack: None, pack_length: 0 };
    Box::new(std::iter::from_fn(move || {
        let first = reader.entries.next()?;
        Some(first.and_then(|first| reader.check(&first)))
    }))
}

struct Reader {
    entries: Splitter,
    /// The pack of the last check, and how many checks it has had so far.
    pack: Option<u64>,
    pack_length: usize,
}

impl Reader {
    /// Reads the check whose first call is `first`.
    fn check(&mut self, first: &Entry) -> Result<Pending, Problem> {
        let mut steps = vec![step(first, 0)?];
        let mut weight = first.weight;
        let calls = first.number("calls")?.unwrap_or(1);
        if !(1..=limits::CALLS_IN_ONE_START as u64).contains(&calls) {
            let cause = format!("is {calls}; a check has 1 to {}", limits::CALLS_IN_ONE_START);
            return Err(first.problem("calls", cause));
        }
        for index in 1..calls {
            let entry = self.entries.next().transpose()?.filter(|entry| entry.id() == first.id());
            let Some(entry) = entry else {
                let cause = format!("is {calls}, but the file has only {index} of them");
                return Err(first.problem("calls", cause).hint("was it cut short?"));
            };
            let step = step(&entry, index)?;
            if step.function() != steps[0].function() {
                return Err(entry.problem("op", "is not that of the check's first call"));
            }
            steps.push(step);
            weight += entry.weight;
            if weight > limits::RECORD {
                let cause =
                    format!("the check is longer than the limit of {} bytes", limits::RECORD);
                return Err(Problem::at(entry.line(), cause));
            }
        }

        let subject: Subject = steps[0].function().subject();
        let is_batch = first.flag("batch")?.unwrap_or(false);
        let record = Record {
            id: first.id(),
            line: Some(first.line()),
            steps,
            title: first.text("title").map(str::to_owned),
            manner: if is_batch { Manner::Batch } else { Manner::Sequence },
            ..Record::default()
        };
        let pack = self.pack_of(first)?;
        Ok(Pending { weight, pack, ..Pending::generated(subject, NAME, move || Ok(record)) })
    }

    fn pack_of(&mut self, entry: &Entry) -> Result<Option<u64>, Problem> {
        let pack = entry.number("pack")?;
        self.pack_length =
            if pack.is_some() && pack == self.pack { self.pack_length + 1 } else { 1 };
        self.pack = pack;
        if self.pack_length > limits::CALLS_IN_ONE_START {
            let cause = format!("is shared by more than {} checks", limits::CALLS_IN_ONE_START);
            return Err(entry.problem("pack", cause));
        }
        Ok(pack)
    }
}

/// Reads one call, which must be the one at `index` in its check.
fn step(entry: &Entry, index: u64) -> Result<Step, Problem> {
    entry.require_all(&["count", VERSION_KEY])?;
    entry.number("count")?;
    if let Some(version) = entry.number(VERSION_KEY)?.filter(|&version| version != VERSION) {
        return Err(entry.problem(VERSION_KEY, format!("is {version}; this pqcha reads {VERSION}")));
    }
    let result = entry.require("result")?;
    let unknown = |key: &str| {
        let value = excerpt(entry.text(key).unwrap_or_default());
        entry.too_short(key, format!("is {value}, which is unknown"))
    };
    let known_result = RESULTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(result));
    let &(_, refusal) = known_result.ok_or_else(|| unknown("result"))?;
    let stated_index = entry.number("call")?.unwrap_or(0);
    if stated_index != index {
        return Err(entry.problem("call", format!("is {stated_index}, where call {index} is due")));
    }
    let scheme: Scheme = entry.require("scheme")?.parse().map_err(|_| unknown("scheme"))?;
    let op = entry.require("op")?.parse().ok().filter(|&op| scheme.has(op));
    let call = CallReader { entry, scheme };
    let question = Question::Nist(scheme, call.request(op.ok_or_else(|| unknown("op"))?)?);

    Ok(match refusal {
        Some(refusal) => Step::refused(question, refusal),
        None => {
            let expected = call.outputs(question.function())?;
            Step::new(question, expected)
        }
    })
}

/// Reads the inputs and outputs of one call.
struct CallReader<'a> {
    entry: &'a Entry,
    scheme: Scheme,
}

impl CallReader<'_> {
    fn value(&self, key: &str) -> Result<Bytes, Problem> {
        let shape = self.scheme.shape();
        let bytes = match key {
            "coins" => shape.seed.bytes(),
            "buf" | "rnd" => shape.coin_bytes(),
            "pk" => shape.public_key.bytes(),
            "sk" => shape.secret_key.bytes(),
            "ct" => shape.output.bytes(),
            "ss" => shape.shared_secret_bytes,
            _ => return self.entry.up_to(key, limits::MESSAGE),
        };
        self.entry.sized(key, bytes, self.scheme)
    }

    fn optional(&self, key: &str) -> Result<Option<Bytes>, Problem> {
        self.entry.has(key).then(|| self.value(key)).transpose()
    }

    fn framing(&self) -> Result<Framing, Problem> {
        if self.entry.flag("external_mu")? == Some(true) {
            return Ok(Framing::Mu);
        }
        Ok(Framing::Prefix(self.optional("prefix")?.unwrap_or_default().to_vec()))
    }

    fn request(&self, op: Op) -> Result<Request, Problem> {
        let value = |key| self.value(key);
        let request = match op {
            Op::Encaps => Request::Encaps { pk: value("pk")?, coins: value("buf")? },
            Op::Decaps => Request::Decaps { sk: value("sk")?, ct: value("ct")? },
            Op::Sign => Request::Sign {
                sk: value("sk")?,
                message: value("m")?,
                framing: self.framing()?,
                rnd: self.optional("rnd")?,
            },
            Op::Verify => {
                Request::Verify { pk: value("pk")?, sm: value("sm")?, framing: self.framing()? }
            }
            _ => Request::Keygen { seed: value("coins")? },
        };
        request
            .check(self.scheme)
            .map_err(|error| Problem::at(self.entry.line(), error.to_string()))?;
        Ok(request)
    }

    fn outputs(&self, function: FunctionId) -> Result<Vec<Expected>, Problem> {
        let FunctionId::Nist(_, op) = function else { return Ok(Vec::new()) };
        let expected = |&name: &&'static str| Ok(Expected::whole(name, self.value(name)?));
        output_names(op).iter().map(expected).collect()
    }
}

/// Lists the outputs of a call of `op` that is not refused.
pub(crate) fn output_names(op: Op) -> &'static [&'static str] {
    match op {
        Op::Encaps => &["ct", "ss"],
        Op::Decaps => &["ss"],
        Op::Sign => &["sm"],
        Op::Verify => &["m"],
        _ => &["pk", "sk"],
    }
}
