//! The line on standard error that says how far a command has come.

use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{
    HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle, WeakProgressBar,
};
use pqcha_system::{Advance, printable};

/// The time between two turns of the spinner.
const SPINNER_TICK: Duration = Duration::from_millis(200);

/// The line of work whose total is not known, and the line of work whose total is.
const SPINNER_TEMPLATE: &str = "{spinner} {time}  {wide_msg}";
const BAR_TEMPLATE: &str = "{spinner} [{bar:20}] {prefix}, {time}  {wide_msg}";

/// The line that was started last, which shows unless it has been cleared or dropped.
static LAST_LINE: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// Takes the line of progress away while `print` runs, so that what it prints stays above that line.
pub(super) fn above_line(print: impl FnOnce()) {
    let line = lock(&LAST_LINE).as_ref().and_then(WeakProgressBar::upgrade);
    match line {
        Some(line) => line.suspend(print),
        None => print(),
    }
}

/// A line that says what the command is doing, and for how long it has run or will run. It shows only
/// on a terminal, and is cleared when it is dropped.
pub struct Progress {
    line: ProgressBar,
    is_hidden: bool,
    /// The pace of the work, while its total is known.
    pace: Arc<Mutex<Option<Pace>>>,
}

impl Progress {
    /// Shows a spinner and the time so far, with no text yet.
    pub fn start() -> Self {
        Self::on(ProgressBar::new_spinner())
    }

    /// Makes a line that never shows.
    pub fn hidden() -> Self {
        Self::on(ProgressBar::hidden())
    }

    fn on(line: ProgressBar) -> Self {
        let is_hidden = line.is_hidden();
        let line = line.with_finish(ProgressFinish::AndClear);
        let progress = Self { line, is_hidden, pace: Arc::default() };
        if !is_hidden {
            *lock(&LAST_LINE) = Some(progress.line.downgrade());
            progress.set_template(SPINNER_TEMPLATE);
            progress.line.enable_steady_tick(SPINNER_TICK);
        }
        progress
    }

    /// Replaces the text of the line.
    pub fn show(&self, step: &str) {
        self.line.set_message(printable(step));
    }

    /// Shows a bar with `done` of `total` steps, and the time that is left.
    pub fn count(&self, done: u64, total: u64) {
        if !self.is_hidden {
            self.show_bar(done, total, format!("{done}/{total}"));
        }
    }

    /// Shows the text of `advance`, with a bar and the time that is left if its total is known.
    pub fn advance(&self, advance: Advance) {
        if self.is_hidden {
            return;
        }
        if let Some((done, total)) = advance.share {
            let percent = 100 * u128::from(done) / u128::from(total.max(1));
            self.show_bar(done, total, format!("{percent:>2}%"));
        } else {
            let had_bar = lock(&self.pace).take().is_some();
            if had_bar {
                self.set_template(SPINNER_TEMPLATE);
            }
        }
        self.show(&advance.text);
    }

    /// Prints a line that stays, above this one.
    pub fn log_line(&self, line: &str) {
        super::log_line(line);
    }

    /// Removes the line, so that a result can be printed in its place.
    pub fn clear(&self) {
        self.line.finish_and_clear();
    }

    fn show_bar(&self, done: u64, total: u64, label: String) {
        // The lock is given up before the line is touched, since drawing the line takes it too.
        let had_bar = {
            let mut pace = lock(&self.pace);
            let earlier = pace.take();
            *pace = Some(Pace::after(earlier, done, total, Instant::now()));
            earlier.is_some()
        };
        self.line.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        if !had_bar {
            self.set_template(BAR_TEMPLATE);
        }
        self.line.set_prefix(label);
    }

    fn set_template(&self, template: &str) {
        let pace = Arc::clone(&self.pace);
        let write_time = move |state: &ProgressState, out: &mut dyn Write| {
            let time_left = lock(&pace).and_then(|pace| pace.time_left(Instant::now()));
            let _ = match time_left {
                Some(left) => write!(out, "{:#} left", HumanDuration(left)),
                None => write!(out, "{:#} so far", HumanDuration(state.elapsed())),
            };
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.line.set_style(style.with_key("time", write_time).progress_chars("=> "));
        }
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Estimates the end of the work from its mean pace. indicatif's own estimate forgets all but the last
/// seconds, which does not suit steps that take minutes.
#[derive(Clone, Copy)]
struct Pace {
    /// When the count began.
    start: Instant,
    /// The work that was done by then, by an earlier run. It says nothing of the pace.
    done_at_start: u64,
    done: u64,
    end: Option<Instant>,
}

impl Pace {
    /// Takes in that `done` of `total` is done `now`. A count of 0 begins a new piece of work.
    fn after(earlier: Option<Self>, done: u64, total: u64, now: Instant) -> Self {
        let Some(earlier) = earlier.filter(|earlier| done > 0 || earlier.done == 0) else {
            return Self { start: now, done_at_start: done, done, end: None };
        };
        if done <= earlier.done.max(earlier.done_at_start) {
            return Self { done, ..earlier };
        }
        let rest_by_done =
            total.saturating_sub(done) as f64 / (done - earlier.done_at_start) as f64;
        let left = Duration::try_from_secs_f64((now - earlier.start).as_secs_f64() * rest_by_done);
        Self { done, end: left.ok().and_then(|left| now.checked_add(left)), ..earlier }
    }

    /// Returns the time left, unless no step has ended yet or the estimate has run out.
    fn time_left(self, now: Instant) -> Option<Duration> {
        self.end?.checked_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the seconds left at second `now`, after `counts` of 100 steps, each with its second.
    fn seconds_left(counts: &[(u64, u64)], now: u64) -> Option<u64> {
        let start = Instant::now();
        let at = |second| start + Duration::from_secs(second);
        let mut pace = None;
        for &(second, done) in counts {
            pace = Some(Pace::after(pace, done, 100, at(second)));
        }
        pace?.time_left(at(now)).map(|left| left.as_secs())
    }

    #[test]
    fn the_time_left_follows_the_mean_pace_and_runs_down_between_steps() {
        assert_eq!(seconds_left(&[(0, 0)], 5), None);
        assert_eq!(seconds_left(&[(0, 0), (10, 25)], 10), Some(30));
        assert_eq!(seconds_left(&[(0, 0), (5, 0), (10, 25), (12, 25)], 14), Some(26));
        assert_eq!(seconds_left(&[(0, 0), (10, 25)], 41), None);
    }

    #[test]
    fn neither_an_earlier_run_nor_an_earlier_piece_of_work_counts_for_the_pace() {
        assert_eq!(seconds_left(&[(0, 80), (10, 90)], 10), Some(10));
        assert_eq!(seconds_left(&[(0, 0), (50, 100), (50, 0), (52, 50)], 52), Some(2));
    }
}
