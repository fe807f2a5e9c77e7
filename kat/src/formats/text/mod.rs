//! Vector files of `key = value` lines.

mod botan;
mod explicit;
mod identify;
mod layout;
mod nist;
mod split;

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::io::BufRead;

use pqcha_runtime::{Op, Scheme};

use crate::formats::entry::{CUT_SHORT, Entry};
use crate::formats::harness::header;
use crate::formats::numbering::stated_number;
use crate::plan::FileChoices;
use crate::problem::Problem;
use crate::record::{Form, FunctionId, Pending, Record, Records, Step, Subject};
pub(crate) use explicit::own_record;
use layout::{Layout, Reading};
pub(crate) use split::Splitter;

/// In the order of preference, where a record has the fields of several.
const LAYOUTS: [&Layout; 7] = [
    &explicit::KEM,
    &explicit::KEM_WITH_M,
    &explicit::DSA,
    &botan::KEM,
    &botan::DSA,
    &nist::KEM,
    &nist::DSA,
];

/// Records that decide the revision, so that one damaged record does not.
const WITNESSES: usize = 3;

pub(crate) fn records(input: Box<dyn BufRead + Send>, choices: FileChoices) -> Records {
    let entries = Splitter::new(input, known_key);
    Box::new(Reader { entries, ahead: VecDeque::new(), choices, part: None, last: None })
}

/// The key of `line`, if it is a known one with a number or hex as its value.
pub(crate) fn key_of_value(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(['=', ':'])?;
    known_key(key.trim()).filter(|_| value.trim().starts_with(|c: char| c.is_ascii_hexdigit()))
}

fn known_key(key: &str) -> Option<&'static str> {
    let mut keys = LAYOUTS.iter().flat_map(|layout| layout.required.iter().chain(layout.optional));
    keys.find(|known| known.eq_ignore_ascii_case(key)).copied()
}

/// The layout with all its fields in `entry`, or else the one that has most of them.
fn layout_of(entry: &Entry) -> &'static Layout {
    let rank = |layout: &&Layout| {
        let missing = layout.required.iter().filter(|key| !entry.has(key)).count();
        let present =
            layout.required.iter().chain(layout.optional).filter(|key| entry.has(key)).count();
        (missing, Reverse(if missing == 0 { 0 } else { present }))
    };
    // Botan's fields are those of other dialects, but its `pk` is a short digest.
    let has_whole_key = entry.text("pk").is_some_and(|pk| pk.len() > 200);
    LAYOUTS
        .into_iter()
        .filter(|layout| !(has_whole_key && layout.name == botan::KEM.name))
        .min_by_key(rank)
        .unwrap_or(&nist::KEM)
}

/// What shows that a record belongs with the one before.
#[derive(Clone, Copy)]
struct Marks {
    count: Option<u64>,
    /// The lengths of `pk` and `sk`, if they are those of some scheme.
    sizes: Option<[usize; 2]>,
}

impl Marks {
    fn of(entry: &Entry) -> Self {
        let sizes = ["pk", "sk"].map(|key| entry.text(key).map_or(0, |text| text.len() / 2));
        let known = Scheme::ALL
            .iter()
            .any(|scheme| sizes == [scheme.public_key_bytes(), scheme.secret_key_bytes()]);
        Self { count: entry.has("count").then(|| entry.id()), sizes: known.then_some(sizes) }
    }

    /// Each section, and each of several files that were joined, may hold another scheme.
    fn continues_in(self, next: &Entry) -> bool {
        let Self { count, sizes } = Self::of(next);
        !next.opens_section
            && self.count.zip(count).is_none_or(|(a, b)| a < b)
            && self.sizes.zip(sizes).is_none_or(|(a, b)| a == b)
    }
}

/// Records that share a layout and a reading.
struct Part {
    layout: &'static Layout,
    reading: Reading,
    /// The fields of its first record. Every other must have them too.
    keys: Vec<&'static str>,
    /// The length of `ctx`, as long as every record has had the same.
    context_bytes: Option<usize>,
}

struct Reader {
    entries: Splitter,
    ahead: VecDeque<Result<Entry, Problem>>,
    choices: FileChoices,
    part: Option<Part>,
    last: Option<Marks>,
}

impl Reader {
    fn begin_part(&mut self, first: &Entry) -> Result<Part, Problem> {
        let layout = layout_of(first);
        explicit::check_version(first)?;
        // NIST's files for hashes and ciphers have these too.
        if !first.is_last
            && first.fields.iter().all(|field| ["count", "msg", "ct"].contains(&field.key))
        {
            let cause = format!("these are no records of {}", identify::algorithm_names("or"));
            return Err(Problem::at(first.line(), cause).foreign());
        }
        layout.required.iter().try_for_each(|key| first.require(key).map(drop))?;
        let wanted = (WITNESSES - 1).saturating_sub(self.ahead.len());
        self.ahead.extend(self.entries.by_ref().take(wanted));
        let following =
            self.ahead.iter().flatten().take_while(|entry| Marks::of(first).continues_in(entry));
        let witnesses: Vec<_> = [first].into_iter().chain(following).cloned().collect();
        let reading = identify::identify(layout, &witnesses, &self.choices)?;
        let keys =
            layout.required.iter().chain(layout.optional).copied().filter(|key| first.has(key));
        Ok(Part { layout, reading, keys: keys.collect(), context_bytes: first.size("ctx") })
    }

    fn pending(&mut self, entry: Entry) -> Result<Pending, Problem> {
        let continues =
            self.last.replace(Marks::of(&entry)).is_some_and(|last| last.continues_in(&entry));
        let part = match self.part.take().filter(|_| continues) {
            Some(part) => part,
            None => self.begin_part(&entry)?,
        };
        let &mut Part { layout, reading, ref keys, ref mut context_bytes } = self.part.insert(part);
        entry.number("count")?;
        keys.iter().try_for_each(|key| entry.require(key).map(drop))?;
        // Nothing else states the length of a context, and it is the last field of its dialect.
        let ends_in_context = entry.ends_inside("ctx");
        if let Some(usual) = context_bytes.take_if(|usual| Some(*usual) != entry.size("ctx"))
            && ends_in_context
        {
            return Err(entry
                .problem("ctx", format!("lacks the {usual} bytes of all the others"))
                .hint(CUT_SHORT));
        }
        if ends_in_context && !(continues && context_bytes.is_some()) {
            confirm_context(layout, &reading, &entry)?;
        }
        if reading.is_request && !layout.is_request(&entry) {
            return Err(Problem::at(
                entry.line(),
                format!("record {} has answers, but the first has none", entry.id()),
            ));
        }
        Ok(Pending {
            subject: Subject::Scheme(reading.scheme()),
            format: layout.describe(&reading),
            weight: entry.weight,
            is_request: reading.is_request,
            // Only the random cases that fail are saved, so their numbers have gaps.
            number: stated_number(&entry).filter(|_| !entry.has(explicit::VERSION_KEY)),
            build: Box::new(move || record(layout, &reading, entry)),
        })
    }
}

/// Fails unless the record's signature verifies, which shows that its context is whole.
fn confirm_context(layout: &Layout, reading: &Reading, entry: &Entry) -> Result<(), Problem> {
    let is_confirmed = |step: &Step| {
        identify::answer_under(reading, step).is_some_and(|answer| step.accepts(&answer))
    };
    let steps = (layout.steps)(entry, reading)?;
    if steps
        .iter()
        .filter(|step| matches!(step.function(), FunctionId::Nist(_, Op::Verify)))
        .all(is_confirmed)
    {
        return Ok(());
    }
    Err(entry.problem("ctx", "does not fit the signature").hint(CUT_SHORT))
}

fn record(layout: &Layout, reading: &Reading, entry: Entry) -> Result<Record, Problem> {
    let (id, line, steps) = (entry.id(), Some(entry.line()), (layout.steps)(&entry, reading)?);
    let seed = layout.required.contains(&"seed").then(|| nist::seed(&entry)).transpose()?;
    let lacks_header =
        reading.is_request && entry.position == 0 && !entry.lines[0].starts_with('#');
    let mut form = entry.into_form();
    if let (Form::Text(lines), true) = (&mut form, lacks_header) {
        lines.splice(..0, header(reading.model).lines().map(|line| (line.to_owned(), None)));
    }
    Ok(Record { id, line, steps, form, seed, ..Record::default() })
}

impl Iterator for Reader {
    type Item = Result<Pending, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.ahead.pop_front().or_else(|| self.entries.next())?;
        Some(entry.and_then(|entry| self.pending(entry)))
    }
}
