//! Proves a deadlock long before a job has used up its cycles.
//!
//! Once nothing has been transferred for longer than any latency or stall, the testbench stands still.
//! If the core's whole state then repeats, it will repeat for ever, unless the core has only just asked
//! for something. So the testbench gets as long again to answer, and only then is the core stuck.
//!
//! A core with a counter that never stops escapes this proof, and runs into its cycle limit.

use crate::ports::LONGEST_STALL;

/// The detector finds a loop of at most this many states.
const LONGEST_LOOP: u64 = 64;

/// All times here count the cycles since the last transfer.
pub(super) struct DeadlockDetector {
    /// The time after which the testbench stands still.
    settling_time: u64,
    /// The present time. It is 1 in the cycle of a transfer.
    quiet_time: u64,
    /// The time of the current snapshot, or of the next. It doubles after each snapshot that does
    /// not repeat, so a long computation pays for few of them.
    snapshot_time: u64,
    /// A copy of the core's state.
    snapshot: Vec<u8>,
    /// The time at which the core's state has equalled the snapshot, if it has.
    repeat_time: Option<u64>,
}

impl DeadlockDetector {
    /// Makes a detector for a memory with `latency`.
    pub fn new(latency: u32) -> Self {
        let settling_time = u64::from(latency) + 4 * u64::from(LONGEST_STALL);
        Self {
            settling_time,
            quiet_time: 0,
            snapshot_time: settling_time,
            snapshot: Vec::new(),
            repeat_time: None,
        }
    }

    /// Takes in one more cycle, and tells whether the core is stuck. It calls `core_state` only when
    /// it needs the state.
    #[inline]
    pub fn is_stuck<'a>(
        &mut self,
        has_transferred: bool,
        core_state: impl FnOnce() -> &'a [u8],
    ) -> bool {
        if has_transferred {
            self.quiet_time = 0;
            self.snapshot_time = self.settling_time;
            self.repeat_time = None;
        }
        self.quiet_time += 1;
        if let Some(repeat_time) = self.repeat_time {
            return self.quiet_time > repeat_time + self.settling_time;
        }
        if self.quiet_time >= self.snapshot_time {
            self.look_for_repeat(core_state());
        }
        false
    }

    /// Returns the cycle of the last transfer, given that the last cycle was number `cycle`.
    pub fn last_transfer(&self, cycle: u64) -> u64 {
        cycle + 1 - self.quiet_time
    }

    /// Takes a snapshot if one is due, and otherwise compares `state` with it.
    fn look_for_repeat(&mut self, state: &[u8]) {
        if self.quiet_time == self.snapshot_time {
            state.clone_into(&mut self.snapshot);
        } else if state == self.snapshot {
            self.repeat_time = Some(self.quiet_time);
        } else if self.quiet_time == self.snapshot_time + LONGEST_LOOP {
            self.snapshot_time *= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Watches a core that computes for `computing` cycles, and then waits for `waiting` more.
    fn is_found_stuck(computing: u64, waiting: u64) -> bool {
        let mut detector = DeadlockDetector::new(32);
        (0..computing + waiting).any(|cycle| {
            let state = cycle.min(computing).to_le_bytes();
            detector.is_stuck(false, || &state)
        })
    }

    #[test]
    fn a_stall_after_a_long_computation_is_no_deadlock() {
        for computing in 0..2000 {
            assert!(!is_found_stuck(computing, LONGEST_STALL.into()), "{computing}");
        }
        assert!(is_found_stuck(1000, 2000));
    }
}
