//! Counts the bursts of a job, and picks the one that gets a bus error.

use pqcha_runtime::ChannelUse;

use crate::ports::Direction;
use crate::simulation::conditions::BusError;

/// The traffic of all masters in one direction, during one job.
#[derive(Default)]
pub(super) struct Traffic {
    pub used: ChannelUse,
    /// The number of the burst that is answered with an error, counted from 1.
    failing_burst: Option<u64>,
}

impl Traffic {
    /// Begins to count in `direction`. `bus_error` applies only if it is in that direction.
    pub fn new(direction: Direction, bus_error: Option<BusError>) -> Self {
        let failing_burst = match bus_error {
            Some(error) if error.direction == direction => Some(error.burst),
            _ => None,
        };
        Self { used: ChannelUse::default(), failing_burst }
    }

    /// Counts a burst, and tells whether it is the one that fails.
    pub fn count_burst(&mut self) -> bool {
        self.used.bursts += 1;
        self.failing_burst == Some(self.used.bursts)
    }
}

/// The time of one cycle, counted from power-up.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub now: u64,
    /// The cycle in which the memory answers what it accepts now.
    pub answer_due: u64,
}
