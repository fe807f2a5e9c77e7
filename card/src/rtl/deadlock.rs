//! Proves a deadlock long before a job's cycles are used up.
//!
//! Once nothing has moved for longer than any latency or stall, the card stands still. If the core's whole
//! state then comes round again, it will for ever. A core with a counter that never stops escapes this,
//! and meets its deadline.

use super::model::Model;
use super::stalls;

/// The longest loop of states that is found.
const LONGEST_LOOP: u64 = 64;

pub(super) struct Watch {
    /// Cycles after which the card stands still.
    settling: u64,
    /// Cycles since the last transfer.
    pub quiet: u64,
    /// At how many the next snapshot is taken. It doubles, so a long computation pays for few.
    next: u64,
    snapshot: Vec<u8>,
}

impl Watch {
    pub fn new(latency: u32) -> Self {
        let settling = u64::from(latency) + 4 * u64::from(stalls::LONGEST);
        Self { settling, quiet: 0, next: settling, snapshot: Vec::new() }
    }

    /// Called once a cycle.
    #[inline]
    pub fn is_stuck(&mut self, has_moved: bool, model: &Model) -> bool {
        if has_moved {
            (self.quiet, self.next) = (0, self.settling);
        }
        self.quiet += 1;
        self.quiet >= self.next && self.compare(model.state())
    }

    fn compare(&mut self, state: &[u8]) -> bool {
        if self.quiet == self.next {
            state.clone_into(&mut self.snapshot);
            return false;
        } else if self.quiet == self.next + LONGEST_LOOP {
            self.next *= 2;
        }
        state == self.snapshot
    }
}
