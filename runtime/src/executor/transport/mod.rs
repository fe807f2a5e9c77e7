//! The two ways in which the blocks of a batch get to the card and back.
//!
//! `separate` moves each buffer on its own. `packed` moves all of them at once, through the memory that
//! `arena` keeps allocated. Both reach the device through `bus`, which counts every operation. Of the
//! executor, this folder uses only `batch`.

mod arena;
mod bus;
mod packed;
mod separate;

pub(super) use self::arena::Arenas;
pub(super) use self::packed::Packed;
pub(super) use self::separate::Separate;
use super::batch::Batch;
use crate::{Cost, Error};

/// Carries one batch. Dropping a transport gives back the device memory that it still holds.
pub(super) trait Transport {
    /// Finds device memory for every block, and copies the inputs in.
    fn send(&mut self, batch: &Batch<'_>, cost: &mut Cost) -> Result<(), Error>;

    /// Returns the device address of the image of a block that was sent.
    fn address(&self, block_index: usize) -> u64;

    /// Copies out the results among the first `block_count` blocks. With guard bytes, it copies out the
    /// inputs too.
    fn fetch(
        &mut self,
        batch: &Batch<'_>,
        block_count: usize,
        cost: &mut Cost,
    ) -> Result<(), Error>;

    /// Gives back the device memory that no later batch will use. The fetched images stay readable.
    fn free(&mut self, cost: &mut Cost) -> Result<(), Error>;

    /// Returns the image of a block that was fetched.
    fn image(&self, block_index: usize) -> &[u8];

    /// Makes the next batch send its key again. After a failure, the key on the card may be damaged.
    fn forget_resident_key(&mut self) {}

    /// Leaves the memory allocated for good, because a PE that still runs may write to it at any time.
    fn set_aside(&mut self);
}
