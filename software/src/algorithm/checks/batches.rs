//! The batches for a PE that has a count, so that one start stands for many calls.

use pqcha_runtime::{Bytes, Error, Op, Request};

use super::{Check, CheckCall, Checks, LONG_BATCH};

/// The calls of a batch that is only to show how one call hands over to the next.
const SHORT_BATCH: usize = 3;

/// In a batch of this many calls, an index passes 512, and the secret keys of most sets take over 1 MiB.
const THOROUGH_BATCH: usize = 514;

/// Where the flawed calls of a batch stand, and the name of that.
const PATTERNS: [(&str, &[bool]); 3] = [
    ("first", &[true, false]),
    ("last", &[false, true]),
    ("in every other place", &[false, true, false, true, false]),
];

/// What is wrong with one call of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Its key is invalid.
    Key,
    /// Its ciphertext or signature is invalid.
    Input,
}

/// What an algorithm provides for its batches.
pub trait BatchMaker {
    /// Lists the flaws that a call of `op` can have, each with its name.
    fn flaws(&self, op: Op) -> Vec<(Flaw, &'static str)>;

    /// Makes a call of `op`, which is not key generation, with fresh inputs of a fixed length.
    /// Neighbouring values of `key` stand for different keys.
    fn call(
        &self,
        checks: &mut Checks,
        op: Op,
        key: usize,
        flaw: Option<Flaw>,
    ) -> Result<CheckCall, Error>;
}

/// Which keys the calls of a batch have.
#[derive(Clone, Copy)]
enum Keys {
    One,
    Mixed,
}

impl Keys {
    fn name(self) -> &'static str {
        match self {
            Self::One => "under one key",
            Self::Mixed => "with several keys",
        }
    }
}

/// A pack or a batch of more than 256 calls.
struct LongStart {
    op: Op,
    keys: Keys,
}

impl Checks {
    /// Adds the batches, if any PE has a count. Call this last, so that no other check's number or
    /// inputs depend on the PEs. A seed of key generation has `seed_bytes`.
    ///
    /// Every batch is made whichever PEs there are, so that each has one number. Those that the run
    /// does not need are marked as left out.
    pub fn add_batches(&mut self, maker: &dyn BatchMaker, seed_bytes: usize) -> Result<(), Error> {
        if self.scope.batched.is_empty() {
            return Ok(());
        }
        let long_count = if self.is_thorough() { THOROUGH_BATCH } else { LONG_BATCH };
        for op in self.ops.into_iter().filter(|&op| op != Op::Keygen) {
            let needs_long_batch = self.needs_long_mixed_batch(op);
            for (title, keys, flaws) in self.batches_of(maker, op, long_count) {
                let mut calls = Vec::new();
                for (index, &flaw) in flaws.iter().enumerate() {
                    let key = if let Keys::Mixed = keys { index } else { 0 };
                    calls.push(maker.call(self, op, key, flaw)?);
                }
                self.add_batch(title, calls, needs_long_batch);
            }
        }
        let needs_long_batch = self.needs_long_mixed_batch(Op::Keygen);
        for count in [SHORT_BATCH, long_count] {
            let seeds: Vec<Bytes> = (0..count).map(|_| self.bytes(seed_bytes)).collect();
            let calls = seeds.into_iter().map(|seed| CheckCall::accepted(Request::Keygen { seed }));
            self.add_batch(format!("a batch of {count} seeds"), calls.collect(), needs_long_batch);
        }
        Ok(())
    }

    /// Adds a batch that only this algorithm needs, if any PE has a count. Call this after
    /// [`add_batches`](Self::add_batches).
    pub fn add_further_batch(&mut self, title: String, calls: Vec<CheckCall>) {
        if !self.scope.batched.is_empty() {
            self.add_batch(title, calls, true);
        }
    }

    /// Lists the batches of `op`: the title of each, its keys, and the flaw of each call.
    fn batches_of(
        &self,
        maker: &dyn BatchMaker,
        op: Op,
        long_count: usize,
    ) -> Vec<(String, Keys, Vec<Option<Flaw>>)> {
        let valid = |count, keys: Keys| {
            (format!("a batch of {count} {}", keys.name()), keys, vec![None; count])
        };
        let mut batches = vec![valid(SHORT_BATCH, Keys::Mixed), valid(SHORT_BATCH, Keys::One)];
        for (flaw, flaw_name) in maker.flaws(op) {
            let keys = if flaw == Flaw::Key { Keys::Mixed } else { Keys::One };
            for (pattern_name, pattern) in PATTERNS {
                let title = format!("a batch {}, with {flaw_name} {pattern_name}", keys.name());
                let flaws = pattern.iter().map(|is_flawed| is_flawed.then_some(flaw));
                batches.push((title, keys, flaws.collect()));
            }
            batches.push(match flaw {
                Flaw::Key => {
                    let title = format!("a batch whose calls share {flaw_name}");
                    (title, Keys::One, vec![Some(flaw); SHORT_BATCH])
                }
                Flaw::Input => {
                    let title = format!("a batch {}, with {flaw_name} second", Keys::Mixed.name());
                    (title, Keys::Mixed, vec![None, Some(flaw), None])
                }
            });
        }
        batches.push(valid(long_count, Keys::Mixed));
        if self.is_thorough() {
            batches.push(valid(LONG_BATCH, Keys::One));
        }
        batches
    }

    /// Tells whether `op` needs a long batch with several keys. Long batches are most of a
    /// simulation's time, so the default run has no more than it must.
    fn needs_long_mixed_batch(&self, op: Op) -> bool {
        if self.is_thorough() {
            return true;
        }
        let starts = self.long_starts();
        let is_mixed = |start: &LongStart| matches!(start.keys, Keys::Mixed);
        let has_own = starts.iter().any(|start| start.op == op && is_mixed(start));
        // On one PE, one operation shows that keys are found beyond index 256. The others only have to
        // get that far with their other inputs, and key generation is spared even that.
        let gets_far = op == Op::Keygen || starts.iter().any(|start| start.op == op);
        let is_spared = self.scope.is_one_pe && gets_far && starts.iter().any(is_mixed);
        !has_own && !is_spared
    }

    /// Lists the packs and batches so far that reach a PE as one start of more than 256 calls.
    fn long_starts(&self) -> Vec<LongStart> {
        let share_a_start =
            |check: &Check, next: &Check| check.pack.is_some() && check.pack == next.pack;
        let mut starts = Vec::new();
        for checks in self.list.chunk_by(share_a_start) {
            let op = checks[0].op();
            let can_refuse = !self.scope.unable_to_refuse.contains(&op);
            let calls =
                checks.iter().filter(|check| !check.is_left_out).flat_map(|check| &check.calls);
            let made = calls.filter(|call| can_refuse || call.refusal.is_none());
            let keys: Vec<_> = made.map(|call| call.request.key()).collect();
            if keys.len() >= LONG_BATCH && self.scope.batched.contains(&op) {
                let keys =
                    if keys.iter().all(|key| *key == keys[0]) { Keys::One } else { Keys::Mixed };
                starts.push(LongStart { op, keys });
            }
        }
        starts
    }

    fn add_batch(&mut self, title: String, calls: Vec<CheckCall>, needs_long_batch: bool) {
        let batch = Check::sequence(title, calls);
        let is_spared = batch.calls.len() >= LONG_BATCH && !needs_long_batch;
        let is_left_out = is_spared || !self.scope.batched.contains(&batch.op());
        self.add(Check { is_batch: true, is_left_out, ..batch });
    }
}
