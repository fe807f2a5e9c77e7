//! The randomness that a masked core gets: on its random ports, and from `random(n)` in its steps.

use crate::ports::SplitMix64;

/// A stream of random bytes, or of zeros if the masks are off. It is good for statistics, and no secret.
pub(super) struct Masks(Option<SplitMix64>);

impl Masks {
    /// Starts the stream of `seed`. Without one, it gives zeros.
    pub fn new(seed: Option<u64>) -> Self {
        Self(seed.map(|state| SplitMix64 { state }))
    }

    /// Starts another stream, which is independent of this one, and is off if this one is.
    pub fn split(&mut self) -> Self {
        Self::new(self.0.as_mut().map(SplitMix64::draw))
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        for word in bytes.chunks_mut(8) {
            let drawn = self.0.as_mut().map_or(0, SplitMix64::draw);
            word.copy_from_slice(&drawn.to_le_bytes()[..word.len()]);
        }
    }
}
