//! Proves a deadlock long before a job's cycles are used up.
//!
//! Once nothing has moved for longer than any latency or stall, the card stands still. If the core's whole
//! state then comes round again, it will for ever, unless the core has only just asked for something: so the
//! card gets as long again to answer. A core with a counter that never stops escapes this,
//! and meets its deadline.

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
    /// At how many the state has repeated.
    repeated: Option<u64>,
}

impl Watch {
    pub fn new(latency: u32) -> Self {
        let settling = u64::from(latency) + 4 * u64::from(stalls::LONGEST);
        Self { settling, quiet: 0, next: settling, snapshot: Vec::new(), repeated: None }
    }

    /// Called once a cycle.
    #[inline]
    pub fn is_stuck<'a>(&mut self, has_moved: bool, state: impl FnOnce() -> &'a [u8]) -> bool {
        if has_moved {
            (self.quiet, self.next, self.repeated) = (0, self.settling, None);
        }
        self.quiet += 1;
        if self.repeated.is_none() && self.quiet >= self.next && self.compare(state()) {
            self.repeated = Some(self.quiet);
        }
        self.repeated.is_some_and(|since| self.quiet > since + self.settling)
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A core that computes for `busy` cycles, and then waits for `stalled` more.
    fn is_stuck(busy: u64, stalled: u64) -> bool {
        let mut watch = Watch::new(32);
        (0..busy + stalled).any(|cycle| {
            let state = cycle.min(busy).to_le_bytes();
            watch.is_stuck(false, || &state)
        })
    }

    #[test]
    fn a_stall_after_a_long_computation_is_no_deadlock() {
        assert!((0..2000).all(|busy| !is_stuck(busy, stalls::LONGEST.into())));
        assert!(is_stuck(1000, 2000));
    }
}
