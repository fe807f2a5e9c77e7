//! Vector files of `key = value` lines.

mod entry;
mod identify;
mod layout;
mod nist;
mod split;

use std::collections::VecDeque;
use std::io::BufRead;

use crate::error::Problem;
use crate::plan::Wishes;
use crate::record::{Pending, Record, Records};
use entry::Entry;
use layout::{Layout, Reading};
use split::Splitter;

/// In the order of preference, where a record has the fields of several.
const LAYOUTS: [&Layout; 2] = [&nist::KEM, &nist::DSA];

/// Records that decide the revision, so that one damaged record does not.
const WITNESSES: usize = 3;

pub(crate) fn records(input: Box<dyn BufRead + Send>, wishes: Wishes) -> Records {
    let entries = Splitter::new(input, known_key);
    Box::new(Reader { entries, ahead: VecDeque::new(), wishes, part: None })
}

fn known_key(key: &str) -> Option<&'static str> {
    let mut keys = LAYOUTS.iter().flat_map(|layout| layout.required.iter().chain(layout.optional));
    keys.find(|known| known.eq_ignore_ascii_case(key)).copied()
}

/// The layout with all its fields in `entry`, or else the one that has most of them.
fn layout_of(entry: &Entry) -> &'static Layout {
    let rank = |layout: &&Layout| {
        let present = layout.required.iter().filter(|key| entry.has(key)).count();
        let missing = layout.required.len() - present;
        (missing, if missing == 0 { 0 } else { usize::MAX - present })
    };
    LAYOUTS.into_iter().min_by_key(rank).unwrap_or(&nist::KEM)
}

/// Each section, and each of several files that were joined, may hold another scheme.
fn opens_part(entry: &Entry) -> bool {
    entry.opens_section || (entry.has("count") && entry.id() == 0)
}

/// Records that share a layout and a reading.
struct Part {
    layout: &'static Layout,
    reading: Reading,
    /// The fields of its first record. Every other must have them too.
    keys: Vec<&'static str>,
}

struct Reader {
    entries: Splitter,
    ahead: VecDeque<Result<Entry, Problem>>,
    wishes: Wishes,
    part: Option<Part>,
}

impl Reader {
    fn begin_part(&mut self, first: &Entry) -> Result<Part, Problem> {
        let layout = layout_of(first);
        layout.required.iter().try_for_each(|key| first.require(key).map(drop))?;
        let wanted = (WITNESSES - 1).saturating_sub(self.ahead.len());
        self.ahead.extend(self.entries.by_ref().take(wanted));
        let following = self.ahead.iter().flatten().take_while(|entry| !opens_part(entry));
        let witnesses: Vec<_> = [first].into_iter().chain(following).cloned().collect();
        let reading = identify::identify(layout, &witnesses, &self.wishes)?;
        let keys =
            layout.required.iter().chain(layout.optional).copied().filter(|key| first.has(key));
        Ok(Part { layout, reading, keys: keys.collect() })
    }

    fn pending(&mut self, entry: Entry) -> Result<Pending, Problem> {
        let part = match self.part.take().filter(|_| !opens_part(&entry)) {
            Some(part) => part,
            None => self.begin_part(&entry)?,
        };
        let &mut Part { layout, reading, ref keys } = self.part.insert(part);
        entry.number("count")?;
        keys.iter().try_for_each(|key| entry.require(key).map(drop))?;
        if reading.is_request && !layout.is_request(&entry) {
            return Err(Problem::at(
                entry.line(),
                format!("record {} has answers, but the first has none", entry.id()),
            ));
        }
        Ok(Pending {
            scheme: reading.scheme,
            format: layout.describe(&reading),
            weight: entry.weight,
            build: Box::new(move || {
                let steps = (layout.steps)(&entry, &reading)?;
                Ok(Record {
                    id: entry.id(),
                    line: Some(entry.line()),
                    steps,
                    form: entry.into_form(),
                })
            }),
        })
    }
}

impl Iterator for Reader {
    type Item = Result<Pending, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.ahead.pop_front().or_else(|| self.entries.next())?;
        Some(entry.and_then(|entry| self.pending(entry)))
    }
}
