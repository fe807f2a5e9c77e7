//! Decides when a channel holds a transfer up.
//!
//! Each transfer has a wait, which runs down only while the transfer is on offer. So a testbench that
//! has nothing to do stands still, which the proof of a deadlock needs.

/// No transfer waits for more cycles than this.
pub(crate) const LONGEST_STALL: u32 = 100;

/// Most transfers that wait do so for at most this many cycles.
const SHORT_STALL: u32 = 4;

/// In a job, each channel stalls one of these numbers of transfers in eight.
const STALLED_IN_EIGHT: [u64; 3] = [1, 4, 7];

/// The generator SplitMix64 (Steele, Lea and Flood, 2014).
#[derive(Default)]
pub(crate) struct SplitMix64 {
    pub state: u64,
}

impl SplitMix64 {
    pub fn draw(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.state;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}

/// Gives each channel its stalls for one job. The order in which the channels ask decides which
/// stalls each gets, and so the cycle counts that a seed gives.
pub(crate) struct StallSource {
    /// The generator, or `None` if nothing stalls.
    random: Option<SplitMix64>,
}

impl StallSource {
    /// Makes a source whose channels never stall.
    pub fn off() -> Self {
        Self { random: None }
    }

    /// Makes the source for the job with `fingerprint`. The stalls depend on nothing but that and
    /// the user's `seed`, so one record of a long run can be run again by itself.
    pub fn for_job(seed: u64, fingerprint: u64) -> Self {
        let mixed_seed = SplitMix64 { state: seed }.draw();
        Self { random: Some(SplitMix64 { state: mixed_seed ^ fingerprint }) }
    }

    /// Makes the stalls of one more channel. Its first transfer always waits, for 2 to 7 cycles, so
    /// that a job with a single transfer meets a stall too.
    pub fn next_channel(&mut self) -> Stall {
        let Some(random) = &mut self.random else { return Stall::default() };
        let draw = random.draw();
        Stall {
            wait: 2 + (draw >> 8) as u32 % 6,
            stalled_in_eight: STALLED_IN_EIGHT[draw as usize % STALLED_IN_EIGHT.len()],
            random: SplitMix64 { state: draw },
        }
    }
}

/// The stalls of one channel. The default never stalls.
#[derive(Default)]
pub(crate) struct Stall {
    /// How many more cycles the next transfer waits.
    wait: u32,
    /// How many transfers in eight wait.
    stalled_in_eight: u64,
    random: SplitMix64,
}

impl Stall {
    /// Tells whether the channel stalls at all in this job.
    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.stalled_in_eight > 0
    }

    /// Tells whether the next transfer must still wait.
    #[inline]
    pub fn is_holding(&self) -> bool {
        self.wait > 0
    }

    /// Counts a cycle in which the transfer could have been made.
    #[inline]
    pub fn count_down(&mut self) {
        self.wait = self.wait.saturating_sub(1);
    }

    /// Draws the wait of the next transfer, after one has been made.
    #[inline]
    pub fn draw_next(&mut self) {
        if !self.is_enabled() {
            return;
        }
        // Bits 0 to 2 decide whether it waits, bits 3 to 7 whether the wait may be long, and the
        // bits above them how long it is.
        let draw = self.random.draw();
        let waits = draw % 8 < self.stalled_in_eight;
        let may_be_long = (draw >> 3).is_multiple_of(32);
        let longest = if may_be_long { LONGEST_STALL } else { SHORT_STALL };
        self.wait = if waits { 1 + (draw >> 8) as u32 % longest } else { 0 };
    }

    /// Draws whether a transfer with another id goes first. It does three times in four, and never
    /// without stalls.
    pub fn draw_overtaking(&mut self) -> bool {
        self.is_enabled() && !self.random.draw().is_multiple_of(4)
    }
}
