//! Counts the bits of a core's named signals that change in each cycle, for the core and by module.

use std::array::from_fn;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use multiversion::multiversion;
use zeroize::Zeroizing;

use super::signals::{Signal, Signals};
use crate::cores::verilator::Storage;

const WORD_BYTES: usize = 8;

/// The state is first compared in lines of this many words, since most of it rests in any one cycle. Verilator
/// aligns a model to lines of the cache, so its state has a whole number of them.
const LINE_WORDS: usize = 8;

/// The modules for which toggles are counted. The first is the whole core, and the count of each
/// includes those of the modules within it.
pub struct Modules {
    names: Vec<String>,
    /// The index of the module that each one lies in. It is lower than the module's own.
    parents: Vec<usize>,
    /// For each word of the state, the range of `shares` that lie in it.
    words: Vec<Range<u32>>,
    shares: Vec<Share>,
}

/// The bits of one word of the state that belong to one module, and to none within it.
struct Share {
    word: usize,
    mask: u64,
    module: usize,
}

impl Modules {
    /// Picks the core and its largest instances, at most `most` in all.
    pub fn largest(signals: &Signals, most: usize) -> Self {
        let is_hardware =
            |signal: &&Signal| matches!(signal.storage, Storage::Register | Storage::Wire);
        let counted = || signals.list.iter().filter(is_hardware);
        let mut sizes: HashMap<&str, usize> = HashMap::new();
        for signal in counted() {
            for path in enclosing_paths(&signal.name) {
                *sizes.entry(path).or_default() += signal.bytes.len();
            }
        }
        // No instance is larger than its parent, and the sort is stable. So parents stay first.
        let mut instances: Vec<_> = signals.instances.iter().map(String::as_str).collect();
        instances.retain(|path| sizes.contains_key(path));
        instances.sort_by_key(|path| Reverse(sizes[path]));
        instances.truncate(most.saturating_sub(1));

        let indices: HashMap<_, _> = instances.iter().copied().zip(1..).collect();
        let module_around = |name: &str| {
            enclosing_paths(name).find_map(|path| indices.get(path).copied()).unwrap_or(0)
        };
        let mut modules = Self {
            names: vec![signals.top.clone()],
            parents: vec![0],
            words: Vec::new(),
            shares: Vec::new(),
        };
        for path in &instances {
            modules.names.push((*path).into());
            modules.parents.push(module_around(path));
        }
        for signal in counted() {
            let module = module_around(&signal.name);
            for byte in signal.bytes.clone() {
                modules.add_byte(byte, module);
            }
        }
        modules
    }

    /// Returns the name of the top module, and then the path of each instance.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Gives the byte at `offset` of the state to `module`. Bytes must come in ascending order.
    fn add_byte(&mut self, offset: usize, module: usize) {
        let word = offset / WORD_BYTES;
        let mask = 0xff << (8 * (offset % WORD_BYTES));
        let share_count = self.shares.len() as u32;
        self.words.resize(word + 1, share_count..share_count);
        match self.shares.last_mut() {
            Some(share) if share.module == module && !self.words[word].is_empty() => {
                share.mask |= mask;
            }
            _ => {
                self.shares.push(Share { word, mask, module });
                self.words[word].end += 1;
            }
        }
    }
}

/// Adds the bits in which `state` differs from `previous` to the count of their own module, and
/// makes `previous` equal to it. This takes as long as the simulation itself, so it uses wide vectors where
/// the CPU has them.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn count_toggles(modules: &Modules, previous: &mut [u8], state: &[u8], counts: &mut [u32]) {
    let old_lines = previous.as_chunks_mut::<WORD_BYTES>().0.as_chunks_mut::<LINE_WORDS>().0;
    let new_lines = state.as_chunks::<WORD_BYTES>().0.as_chunks::<LINE_WORDS>().0;
    for ((old, new), words) in
        old_lines.iter_mut().zip(new_lines).zip(modules.words.chunks(LINE_WORDS))
    {
        let toggled: [u64; LINE_WORDS] =
            from_fn(|word| u64::from_le_bytes(old[word]) ^ u64::from_le_bytes(new[word]));
        if toggled.iter().fold(0, |any, bits| any | bits) == 0 {
            continue;
        }
        *old = *new;
        // Which words change is too random for a branch to predict, so all shares of the line are counted.
        let shares = words[0].start as usize..words[words.len() - 1].end as usize;
        for share in &modules.shares[shares] {
            counts[share.module] += (toggled[share.word % LINE_WORDS] & share.mask).count_ones();
        }
    }
}

/// Lists the paths of all scopes around `name`, the innermost first.
fn enclosing_paths(name: &str) -> impl Iterator<Item = &str> {
    name.rmatch_indices('.').map(|(dot, _)| &name[..dot])
}

/// The toggles of one job, from its start to its end.
pub struct Toggles {
    /// For each sample in turn, the count of each module. Sample 0 begins with the job's cycle 0.
    pub counts: Vec<u32>,
}

pub(in crate::simulation) struct ToggleCounter {
    modules: Arc<Modules>,
    cycles_per_sample: u64,
    /// The state before the cycle that is under way.
    previous: Zeroizing<Vec<u8>>,
    /// The number of that cycle, if it counts.
    running_cycle: Option<u64>,
    counts: Vec<u32>,
}

impl ToggleCounter {
    pub(super) fn new(modules: Arc<Modules>, cycles_per_sample: u64) -> Self {
        let previous = Zeroizing::default();
        Self { modules, cycles_per_sample, previous, running_cycle: None, counts: Vec::new() }
    }

    /// Counts the cycle that has led to `state`. `next_cycle` is the number of the next, if that counts.
    pub(super) fn before_cycle(&mut self, state: &[u8], next_cycle: Option<u64>) {
        match std::mem::replace(&mut self.running_cycle, next_cycle) {
            Some(cycle) => {
                let module_count = self.modules.names.len();
                let sample_start = (cycle / self.cycles_per_sample) as usize * module_count;
                self.counts.resize(sample_start + module_count, 0);
                count_toggles(
                    &self.modules,
                    &mut self.previous,
                    state,
                    &mut self.counts[sample_start..],
                );
            }
            None if next_cycle.is_some() => self.previous = state.to_vec().into(),
            None => {}
        }
    }

    pub(super) fn finish(mut self) -> Toggles {
        let parents = &self.modules.parents;
        for sample in self.counts.chunks_mut(parents.len()) {
            for module in (1..parents.len()).rev() {
                sample[parents[module]] += sample[module];
            }
        }
        Toggles { counts: self.counts }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const STATE_BYTES: usize = 640;

    /// The signals straddle words and lines, and leave gaps.
    const LAYOUT: [(&str, Range<usize>, Storage); 6] = [
        ("flag", 1..2, Storage::Wire),
        ("unit.count", 2..4, Storage::Register),
        ("unit.step.scratch", 4..5, Storage::Temporary),
        ("unit.g[0].ram.words", 6..570, Storage::Register),
        ("tiny.bit", 571..572, Storage::Register),
        ("unit.sum", 600..604, Storage::Wire),
    ];

    fn signals() -> Signals {
        let list =
            LAYOUT.map(|(name, bytes, storage)| Signal { name: name.into(), bytes, storage });
        let instances = ["tiny", "unit", "unit.g[0].ram"].map(String::from).into();
        Signals { list: list.into(), has_wires: true, top: "top".into(), instances }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_modules_count_is_the_hamming_distance_of_all_signals_within_it(
            flips in prop::collection::vec((0..STATE_BYTES, any::<u8>()), 0..60),
        ) {
            let before = [0x5a; STATE_BYTES];
            let mut after = before;
            for (offset, bits) in flips {
                after[offset] ^= bits;
            }
            let distance = |prefix: &str| -> u32 {
                let counted = LAYOUT.into_iter().filter(|(name, _, storage)| {
                    name.starts_with(prefix) && *storage != Storage::Temporary
                });
                let offsets = counted.flat_map(|(_, bytes, _)| bytes);
                offsets.map(|offset| (before[offset] ^ after[offset]).count_ones()).sum()
            };

            let modules = Arc::new(Modules::largest(&signals(), 3));
            prop_assert_eq!(modules.names(), ["top", "unit", "unit.g[0].ram"]);
            let mut counter = ToggleCounter::new(modules, 1);
            counter.before_cycle(&before, Some(0));
            counter.before_cycle(&after, Some(1));
            counter.before_cycle(&after, None);
            let expected = [distance(""), distance("unit."), distance("unit.g[0].ram."), 0, 0, 0];
            prop_assert_eq!(counter.finish().counts, expected);
        }
    }
}
