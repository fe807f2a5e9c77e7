//! When a channel holds a transfer up.
//!
//! Each transfer has a wait, which runs down only while the transfer is on offer. So a card that has
//! nothing to do stands still, which the proof of a deadlock needs.

/// No wait is longer.
pub(super) const LONGEST: u32 = 100;

/// SplitMix64 (Steele, Lea and Flood, 2014).
#[derive(Clone, Default)]
pub(super) struct Random(pub u64);

impl Random {
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }
}

/// The default never stalls.
#[derive(Default)]
pub(super) struct Stall {
    wait: u32,
    /// How many transfers in eight wait.
    eighths: u64,
    random: Random,
}

impl Stall {
    /// The first transfer always waits, so that a job with a single one is tried too.
    pub fn new(random: Option<&mut Random>) -> Self {
        let Some(draw) = random.map(Random::draw) else { return Self::default() };
        Self {
            wait: 2 + (draw >> 8) as u32 % 6,
            eighths: [1, 4, 7][draw as usize % 3],
            random: Random(draw),
        }
    }

    pub fn is_on(&self) -> bool {
        self.eighths > 0
    }

    #[inline]
    pub fn holds(&self) -> bool {
        self.wait > 0
    }

    /// A cycle in which the transfer could have been made.
    #[inline]
    pub fn pass(&mut self) {
        self.wait = self.wait.saturating_sub(1);
    }

    /// The transfer is made: draws the wait of the next.
    #[inline]
    pub fn renew(&mut self) {
        if self.is_on() {
            let draw = self.random.draw();
            let longest = if draw >> 3 & 31 == 0 { LONGEST } else { 4 };
            self.wait = if draw & 7 < self.eighths { 1 + (draw >> 8) as u32 % longest } else { 0 };
        }
    }

    /// Whether a transfer of another id goes first: three times in four, and never without stalls.
    pub fn lets_overtake(&mut self) -> bool {
        self.is_on() && self.random.draw() & 3 != 0
    }
}
