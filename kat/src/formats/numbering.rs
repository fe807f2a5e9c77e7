//! Gaps and repeats in the numbers of a file's records, which show that records were lost or copied.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::formats::entry::Entry;
use crate::limits;
use crate::record::RecordNumber;

/// A note lists this many gaps, or repeats, and only counts the rest.
const LISTED: usize = 5;

/// Returns the number of a text record, if it has a `count`.
pub(super) fn stated_number(entry: &Entry) -> Option<RecordNumber> {
    entry.has("count").then(|| number_of(entry))
}

/// Returns the record's `count`, or else its position.
pub(super) fn number_of(entry: &Entry) -> RecordNumber {
    let hash = || {
        let mut hasher = DefaultHasher::new();
        for field in &entry.fields {
            entry.text(field.key).hash(&mut hasher);
        }
        hasher.finish()
    };
    RecordNumber {
        value: entry.id(),
        line: entry.line(),
        opens_section: entry.opens_section,
        start_hash: (entry.id() <= 1).then(hash),
    }
}

/// Numbers that follow each other without a gap.
struct Stretch {
    last: u64,
    /// The line of its first record.
    line: u64,
}

/// Records that are numbered together, in any order.
struct Series {
    first: RecordNumber,
    /// The numbers that have come so far. A stretch's key is its first number.
    stretches: BTreeMap<u64, Stretch>,
}

impl Series {
    fn has(&self, value: u64) -> bool {
        self.stretches.range(..=value).next_back().is_some_and(|(_, stretch)| value <= stretch.last)
    }

    fn insert(&mut self, number: RecordNumber) {
        match self.stretches.range_mut(..number.value).next_back() {
            Some((_, before)) if before.last + 1 == number.value => before.last = number.value,
            _ => {
                let stretch = Stretch { last: number.value, line: number.line };
                self.stretches.insert(number.value, stretch);
            }
        }
    }

    /// Tells whether the record `number` begins another series. A copy of this series' first record
    /// does not: that is a repeat.
    fn ends_before(&self, number: RecordNumber, is_new_section: bool) -> bool {
        let first = self.first;
        let is_copy = number.start_hash.is_some() && number.start_hash == first.start_hash;
        let goes_back = self.has(number.value) || number.value < first.value;
        // Files without a header can be joined, and then only the numbers show the seam.
        let starts_anew =
            number.start_hash.is_some() && number.value == first.value && self.has(first.value + 1);
        !is_copy && goes_back && (is_new_section || starts_anew)
    }
}

/// The gaps, or the repeats, of a file: the first few in words, and the number of the others.
#[derive(Default)]
struct Places {
    listed: Vec<String>,
    others: u64,
}

impl Places {
    fn add(&mut self, place: String) {
        if self.listed.len() < LISTED {
            self.listed.push(place);
        } else {
            self.others += 1;
        }
    }

    fn add_gap(&mut self, first: u64, last: u64, next_line: u64) {
        let numbers = if first == last { first.to_string() } else { format!("{first} to {last}") };
        self.add(format!("{numbers} (before line {next_line})"));
    }

    fn in_words(&self) -> Option<String> {
        if self.listed.is_empty() {
            return None;
        }
        let list = self.listed.join(", ");
        match self.others {
            0 => Some(list),
            others => Some(format!("{list}, and {others} more")),
        }
    }
}

/// Follows the numbers of one file. The first may be any, since a file may be an excerpt.
#[derive(Default)]
pub(crate) struct Numbering {
    series: Option<Series>,
    /// The scheme or function of the last record.
    subject: &'static str,
    gaps: Places,
    repeats: Places,
}

impl Numbering {
    /// Takes the file's next record, which is of the scheme or function `subject`.
    pub fn add(&mut self, subject: &'static str, number: Option<RecordNumber>) {
        let Some(number) = number else { return };
        let is_other_subject = self.subject != subject;
        self.subject = subject;
        if let Some(series) = &self.series {
            let usual_start = series.first.value;
            if series.ends_before(number, number.opens_section || is_other_subject) {
                self.end_series();
                // A new series of the same subject should start where the last one did.
                if !is_other_subject && number.value > usual_start.max(1) {
                    self.gaps.add_gap(usual_start, number.value - 1, number.line);
                }
            } else if series.stretches.len() >= limits::NUMBER_STRETCHES {
                self.end_series();
            }
        }
        let series =
            self.series.get_or_insert(Series { first: number, stretches: BTreeMap::new() });
        if series.has(number.value) {
            self.repeats.add(format!("{} (line {})", number.value, number.line));
        } else {
            series.insert(number);
        }
    }

    /// Notes the gaps between the stretches of the current series, and forgets that series.
    fn end_series(&mut self) {
        let Some(Series { stretches, .. }) = self.series.take() else { return };
        for (before, (&next, after)) in stretches.values().zip(stretches.iter().skip(1)) {
            if before.last + 1 < next {
                self.gaps.add_gap(before.last + 1, next - 1, after.line);
            }
        }
    }

    /// Returns the notes on the gaps and repeats of `file`. Call it once all records have been added.
    pub fn notes(mut self, file: &str) -> impl Iterator<Item = String> {
        self.end_series();
        let gaps = self.gaps.in_words();
        let gaps = gaps.map(|places| format!("{file} has gaps: missing record numbers {places}"));
        let repeats = self.repeats.in_words();
        let repeats = repeats.map(|places| format!("{file} has repeated record numbers: {places}"));
        gaps.into_iter().chain(repeats)
    }
}
