//! Vector files of `key = value` lines, for the NIST calls of a scheme.
//!
//! A file is a row of *parts*. The records of a part share one layout and one scheme, which its first
//! records decide. Each module uses only those above it.
//!
//! | Module | Its job |
//! |---|---|
//! | `line`, `split` | Tell what a line is, and split the lines into records |
//! | `layout` | Says what a dialect of these files must provide |
//! | `nist`, `explicit`, `botan` | Are the dialects: NIST's seeds, explicit randomness, and Botan's digests |
//! | `dialects` | Lists them, and picks the one of a record |
//! | `identify` | Finds the scheme and revision of a part |

mod botan;
mod dialects;
mod explicit;
mod identify;
mod layout;
mod line;
mod nist;
mod split;

use std::collections::VecDeque;

use pqcha_runtime::{Op, Scheme};

use crate::formats::content::Text;
use crate::formats::entry::{CUT_SHORT, Entry};
use crate::formats::harness::header;
use crate::formats::numbering::stated_number;
use crate::plan::FileChoices;
use crate::problem::Problem;
use crate::record::{Form, FunctionId, Pending, Record, Records, Subject};
pub(crate) use dialects::key_of_value;
pub(crate) use explicit::own_record;
use layout::{Layout, Reading};
pub(crate) use split::Splitter;

/// This many records decide a part's revision, so that one damaged record does not.
const WITNESSES: usize = 3;

/// Returns the records of the file `input`.
pub(crate) fn records(input: Text, choices: FileChoices) -> Records {
    let entries = Splitter::new(input, dialects::known_key);
    Box::new(Reader { entries, read_ahead: VecDeque::new(), choices, part: None, last_marks: None })
}

/// What shows whether a record is in the same part as the one before it.
#[derive(Clone, Copy)]
struct PartMarks {
    count: Option<u64>,
    /// The bytes of `pk` and `sk`, if they are those of some scheme.
    key_sizes: Option<[usize; 2]>,
}

impl PartMarks {
    fn of(entry: &Entry) -> Self {
        let sizes = ["pk", "sk"].map(|key| entry.text(key).map_or(0, |hex| hex.len() / 2));
        let fits =
            |scheme: &Scheme| sizes == [scheme.public_key_bytes(), scheme.secret_key_bytes()];
        Self {
            count: entry.has("count").then(|| entry.id()),
            key_sizes: Scheme::ALL.iter().any(fits).then_some(sizes),
        }
    }

    /// Tells whether `next` is in the same part. Each section may hold another scheme, and so may
    /// each of several files that were joined.
    fn continues_in(self, next: &Entry) -> bool {
        let later = Self::of(next);
        let counts_up = self.count.zip(later.count).is_none_or(|(first, then)| first < then);
        let keeps_sizes =
            self.key_sizes.zip(later.key_sizes).is_none_or(|(first, then)| first == then);
        !next.opens_section && counts_up && keeps_sizes
    }
}

/// Records that share a layout and a reading.
struct Part {
    layout: &'static Layout,
    reading: Reading,
    /// The fields of its first record. Every other record must have them too.
    keys: Vec<&'static str>,
    /// The length of `ctx`, as long as every record has had the same.
    context_bytes: Option<usize>,
}

impl Part {
    /// Fails if `entry` does not fit the part. `is_first` says that it is the part's first record.
    fn check(&mut self, entry: &Entry, is_first: bool) -> Result<(), Problem> {
        entry.number("count")?;
        entry.require_all(&self.keys)?;
        self.check_context(entry, is_first)?;
        if self.reading.is_request && !self.layout.is_request(entry) {
            let cause = format!("record {} has answers, but the first has none", entry.id());
            return Err(Problem::at(entry.line(), cause));
        }
        Ok(())
    }

    /// Fails if the file has been cut inside a context. That is the last field of its dialect, and
    /// nothing states its length. So it must be as long as all the others, or fit its signature.
    fn check_context(&mut self, entry: &Entry, is_first: bool) -> Result<(), Problem> {
        let may_be_cut = entry.ends_inside("ctx");
        if let Some(usual) = self.context_bytes
            && entry.size("ctx") != Some(usual)
        {
            self.context_bytes = None;
            if may_be_cut {
                let cause = format!("lacks the {usual} bytes of all the others");
                return Err(entry.problem("ctx", cause).hint(CUT_SHORT));
            }
        }
        let is_like_the_others = !is_first && self.context_bytes.is_some();
        if may_be_cut && !is_like_the_others && !self.signature_verifies(entry)? {
            return Err(entry.problem("ctx", "does not fit the signature").hint(CUT_SHORT));
        }
        Ok(())
    }

    fn signature_verifies(&self, entry: &Entry) -> Result<bool, Problem> {
        let mut steps = (self.layout.steps)(entry, &self.reading)?;
        steps.retain(|step| matches!(step.function(), FunctionId::Nist(_, Op::Verify)));
        Ok(steps.iter().all(|step| {
            identify::answer_under(&self.reading, step).is_some_and(|answer| step.accepts(&answer))
        }))
    }
}

struct Reader {
    entries: Splitter,
    /// Records that were read early to serve as witnesses, and have not been given out yet.
    read_ahead: VecDeque<Result<Entry, Problem>>,
    choices: FileChoices,
    part: Option<Part>,
    last_marks: Option<PartMarks>,
}

impl Reader {
    fn pending(&mut self, entry: Entry) -> Result<Pending, Problem> {
        let last_marks = self.last_marks.replace(PartMarks::of(&entry));
        let continues = last_marks.is_some_and(|marks| marks.continues_in(&entry));
        let part = match self.part.take() {
            Some(part) if continues => part,
            _ => self.begin_part(&entry)?,
        };
        let part = self.part.insert(part);
        part.check(&entry, !continues)?;

        let layout = part.layout;
        let reading = part.reading;
        // Only the random cases that fail are saved, so gaps in their numbers mean nothing.
        let is_saved_case = entry.has(explicit::VERSION_KEY);
        Ok(Pending {
            subject: Subject::Scheme(reading.scheme()),
            format: layout.describe(&reading),
            weight: entry.weight,
            is_request: reading.is_request,
            number: if is_saved_case { None } else { stated_number(&entry) },
            pack: None,
            build: Box::new(move || decode_record(layout, &reading, entry)),
        })
    }

    /// Finds the layout and the reading of the part that begins with `first`.
    fn begin_part(&mut self, first: &Entry) -> Result<Part, Problem> {
        explicit::check_version(first)?;
        check_is_of_a_scheme(first)?;
        let layout = dialects::layout_of(first);
        first.require_all(layout.required)?;
        let witnesses = self.witnesses(first);
        Ok(Part {
            layout,
            reading: identify::identify(layout, &witnesses, &self.choices)?,
            keys: layout.keys().filter(|key| first.has(key)).collect(),
            context_bytes: first.size("ctx"),
        })
    }

    /// Returns the first few records of the part that begins with `first`.
    fn witnesses(&mut self, first: &Entry) -> Vec<Entry> {
        let lacking = (WITNESSES - 1).saturating_sub(self.read_ahead.len());
        self.read_ahead.extend(self.entries.by_ref().take(lacking));
        let marks = PartMarks::of(first);
        let readable = self.read_ahead.iter().flatten();
        let following = readable.take_while(|entry| marks.continues_in(entry));
        std::iter::once(first).chain(following).cloned().collect()
    }
}

impl Iterator for Reader {
    type Item = Result<Pending, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.read_ahead.pop_front().or_else(|| self.entries.next())?;
        Some(entry.and_then(|entry| self.pending(entry)))
    }
}

/// Fails if a whole record has only such keys as NIST's files for hashes and ciphers have too.
fn check_is_of_a_scheme(entry: &Entry) -> Result<(), Problem> {
    let is_general = |key| ["count", "msg", "ct"].contains(&key);
    if !entry.is_last && entry.fields.iter().all(|field| is_general(field.key)) {
        let cause = format!("these are no records of {}", identify::algorithm_names("or"));
        return Err(Problem::at(entry.line(), cause).foreign());
    }
    Ok(())
}

fn decode_record(layout: &Layout, reading: &Reading, entry: Entry) -> Result<Record, Problem> {
    let id = entry.id();
    let line = Some(entry.line());
    let steps = (layout.steps)(&entry, reading)?;
    let seed = if layout.required.contains(&"seed") { Some(nist::seed(&entry)?) } else { None };

    // NIST's request files have no header, and its responses do.
    let needs_header =
        reading.is_request && entry.position == 0 && !entry.lines[0].starts_with('#');
    let mut form = entry.into_form();
    if needs_header && let Form::Text(lines) = &mut form {
        lines.splice(..0, header(reading.model).lines().map(|line| (line.to_owned(), None)));
    }
    Ok(Record { id, line, steps, form, seed, ..Record::default() })
}
