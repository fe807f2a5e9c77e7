//! Counts the cycles of one job, by what the core did in each.

use pqcha_runtime::Cycles;

use super::masters::Masters;
use crate::ports::{Activity, Direction};

#[derive(Default)]
pub(super) struct CycleCounter {
    cycles: Cycles,
    /// One bit for each unit that was busy in the last cycle.
    busy_units: u64,
    /// The total at which `busy_units` last changed. The units get their cycles only at a change,
    /// which spares most cycles a loop over them.
    busy_since: u64,
}

impl CycleCounter {
    /// Returns the number of cycles so far.
    #[inline]
    pub fn total(&self) -> u64 {
        self.cycles.total
    }

    /// Counts one cycle. `busy_units` has one bit for each unit that is busy in it.
    #[inline]
    pub fn count(&mut self, activity: Activity, busy_units: u64) {
        if busy_units != self.busy_units {
            self.credit_busy_units();
            self.busy_units = busy_units;
        }
        self.cycles.total += 1;
        self.cycles.loading += u64::from(activity.is_reading);
        self.cycles.storing += u64::from(activity.is_writing && !activity.is_reading);
        self.cycles.waiting += u64::from(activity.has_waited && !activity.has_moved_data);
    }

    /// Ends the count, and adds what `masters` have asked of the bus.
    pub fn finish(mut self, masters: &Masters) -> Cycles {
        self.credit_busy_units();
        self.cycles.reads = masters.channel_use(Direction::Read);
        self.cycles.writes = masters.channel_use(Direction::Write);
        self.cycles
    }

    /// Adds the cycles since the last change to each unit that was busy in them.
    fn credit_busy_units(&mut self) {
        let elapsed = u32::try_from(self.cycles.total - self.busy_since).unwrap_or(u32::MAX);
        for (unit, busy) in self.cycles.busy.iter_mut().enumerate() {
            if self.busy_units >> unit & 1 == 1 {
                *busy = busy.saturating_add(elapsed);
            }
        }
        self.busy_since = self.cycles.total;
    }
}
