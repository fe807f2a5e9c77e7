//! Counts the cycles of one job, and notices when it is stuck or has used them up.

use std::sync::atomic::{AtomicBool, Ordering};

use pqcha_runtime::{Breach, Cycles};

use super::Context;
use crate::ports::{Activity, Fault, Waiting, fault_in_cycle};
use crate::simulation::cycles::CycleCounter;
use crate::simulation::deadlock::DeadlockDetector;
use crate::simulation::testbench::Testbench;

/// The cycle limit of one call, unless the user or the manifest gives another.
const DEFAULT_MAX_CYCLES: u64 = 20_000_000;

/// However long a batch is, it must use the bus within the cycles of this many calls.
const CALLS_WITHOUT_TRANSFER: u64 = 16;

/// Why a job cannot go on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alarm {
    Deadlock,
    Deadline,
}

pub(super) struct Watchdog<'a> {
    counter: CycleCounter,
    detector: DeadlockDetector,
    cycle_limit: u64,
    silence_limit: u64,
    is_abandoned: &'a AtomicBool,
}

impl<'a> Watchdog<'a> {
    /// Begins to watch a job that stands for `calls` calls, each with its own cycle limit.
    pub fn new(context: Context<'a>, calls: u64) -> Self {
        let Context { manifest, conditions, is_abandoned } = context;
        let per_call = conditions.max_cycles.or(manifest.max_cycles).unwrap_or(DEFAULT_MAX_CYCLES);
        Self {
            counter: CycleCounter::default(),
            detector: DeadlockDetector::new(conditions.latency),
            cycle_limit: per_call.saturating_mul(calls),
            silence_limit: per_call.saturating_mul(CALLS_WITHOUT_TRANSFER),
            is_abandoned,
        }
    }

    /// Counts the cycle that has just passed.
    #[inline(always)]
    pub fn count(&mut self, activity: Activity, testbench: &Testbench<'_>) -> Option<Alarm> {
        self.counter.count(activity, testbench.busy_units());
        if self.detector.is_stuck(activity.has_transferred, || testbench.core_state()) {
            return Some(Alarm::Deadlock);
        }
        let must_end = self.cycles() >= self.cycle_limit
            || self.cycles().saturating_sub(self.last_transfer()) >= self.silence_limit
            || self.is_abandoned.load(Ordering::Relaxed);
        must_end.then_some(Alarm::Deadline)
    }

    #[inline]
    pub fn cycles(&self) -> u64 {
        self.counter.total()
    }

    #[inline]
    pub fn last_transfer(&self) -> u64 {
        self.detector.last_transfer(self.cycles())
    }

    pub fn finish(self, testbench: &Testbench<'_>) -> Cycles {
        self.counter.finish(&testbench.masters)
    }

    /// Makes the fault for `alarm`, which lists the ports that are `waiting` and blames the first.
    /// `unfinished` says what has not happened by a deadline.
    #[cold]
    pub fn fault(&self, alarm: Alarm, unfinished: &str, waiting: &[Waiting<'_>]) -> Fault {
        let last_transfer = self.last_transfer();
        let (breach, cycle, mut message) = match alarm {
            Alarm::Deadlock => {
                let cause =
                    "deadlock: nothing moves after this cycle, and the core's state repeats";
                (Breach::Deadlock, last_transfer, cause.to_owned())
            }
            Alarm::Deadline => {
                let cause = format!(
                    "{unfinished}, and the last transfer was in cycle {last_transfer} \
                     (--max-cycles gives more time)"
                );
                (Breach::Deadline, self.cycles(), cause)
            }
        };
        for Waiting { port, state } in waiting {
            message += &format!("; {port}: {state}");
        }
        if waiting.is_empty() {
            message += "; no channel is waiting";
        }
        fault_in_cycle(breach, waiting.first().map(|first| first.port), cycle, message)
    }
}
