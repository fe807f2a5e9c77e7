//! Works out how far a run has come, without reading any file twice.
//!
//! Work is counted in bytes. A file is as much work as it is long, and generated records are as much
//! as a file of them would be.

use std::sync::atomic::{AtomicU64, Ordering};

use pqcha_system::Advance;

use crate::formats::content::Content;
use crate::plan::Plan;
use crate::record::Subject;
use crate::source::Length;

/// Roughly the bytes of a record of a hash, a cipher or a block.
const FUNCTION_RECORD_BYTES: usize = 2048;

/// The checks of a subject take roughly as long as this many of its records. Their number is known only
/// once they have been made.
const CHECKS_AS_RECORDS: u64 = 400;
const THOROUGH_CHECKS_AS_RECORDS: u64 = 4 * CHECKS_AS_RECORDS;

/// Hears how far a run has come. Every thread of the run calls it.
pub(super) type Watcher<'a> = &'a (dyn Fn(Advance) + Sync);

/// Returns the work of `count` generated records of `subject`.
pub(super) fn work_of_records(subject: Subject, count: u64) -> u64 {
    let bytes = subject.scheme().map_or(FUNCTION_RECORD_BYTES, |scheme| {
        2 * (scheme.public_key_bytes() + scheme.secret_key_bytes() + scheme.output_bytes())
    });
    count.saturating_mul(bytes as u64)
}

/// Returns the work of the checks that `plan` asks of `subject`.
pub(super) fn work_of_checks(subject: Subject, plan: &Plan) -> u64 {
    let count = if plan.thorough { THOROUGH_CHECKS_AS_RECORDS } else { CHECKS_AS_RECORDS };
    if plan.has_checks() { work_of_records(subject, count) } else { 0 }
}

/// Returns the work of the checks and the random cases that `plan` asks of `subject`.
pub(super) fn work_beyond_vectors(subject: Subject, plan: &Plan) -> u64 {
    work_of_checks(subject, plan).saturating_add(work_of_records(subject, plan.random))
}

/// Returns the work of a source of `length`. That of a pipe is not known.
pub(super) fn work_of_source(length: &Length) -> Option<u64> {
    match length {
        Length::Records(subject, count) => Some(work_of_records(*subject, *count)),
        Length::Content(content) => content.size(),
    }
}

/// The work of a whole run.
pub(super) struct Gauge<'a> {
    watcher: Watcher<'a>,
    /// The work of the streams that have begun.
    begun: u64,
    total: Option<u64>,
}

impl<'a> Gauge<'a> {
    pub fn new(watcher: Watcher<'a>) -> Self {
        Self { watcher, begun: 0, total: None }
    }

    /// Sets the work of all streams that have not begun. If one of them has none, the run has no total.
    pub fn expect(&mut self, mut works: impl Iterator<Item = Option<u64>>) {
        self.total = works.try_fold(self.begun, |sum, work| Some(sum.saturating_add(work?)));
    }

    /// Begins the stream called `title`, which is `work` of the run.
    pub fn begin(&mut self, title: String, length: Length, work: u64) -> StreamGauge<'a> {
        let gauge = StreamGauge {
            watcher: self.watcher,
            title,
            length,
            work,
            work_before: self.begun,
            total: self.total,
            records_read: AtomicU64::new(0),
            records_done: AtomicU64::new(0),
        };
        self.begun = self.begun.saturating_add(work);
        gauge.count_done(0);
        gauge
    }
}

/// The progress of one stream of records.
pub(super) struct StreamGauge<'a> {
    watcher: Watcher<'a>,
    title: String,
    length: Length,
    work: u64,
    work_before: u64,
    /// The work of the whole run.
    total: Option<u64>,
    records_read: AtomicU64,
    records_done: AtomicU64,
}

impl StreamGauge<'_> {
    /// Counts a record that has been read.
    pub fn count_read(&self) {
        self.records_read.fetch_add(1, Ordering::Relaxed);
    }

    /// Counts `records` that have run, and tells the watcher.
    pub fn count_done(&self, records: usize) {
        let done = self.records_done.fetch_add(records as u64, Ordering::Relaxed) + records as u64;
        let title = &self.title;
        let (text, share_of_stream) = match &self.length {
            Length::Records(_, count) => {
                (format!("{title}: {done} of {count}"), ratio(done, *count))
            }
            Length::Content(content) => {
                (format!("{title}: {done} records"), self.share_of_file(content, done))
            }
        };
        let work_done =
            self.work_before.saturating_add((share_of_stream * self.work as f64) as u64);
        let share = self.total.map(|total| (work_done.min(total), total));
        (self.watcher)(Advance { text, share });
    }

    /// Reading runs ahead of the calls, so only a part of the bytes that have been read is done.
    fn share_of_file(&self, content: &Content, records_done: u64) -> f64 {
        let share_read = ratio(content.bytes_read(), content.size().unwrap_or(0));
        share_read * ratio(records_done, self.records_read.load(Ordering::Relaxed))
    }
}

fn ratio(part: u64, whole: u64) -> f64 {
    (part as f64 / whole.max(1) as f64).min(1.0)
}
