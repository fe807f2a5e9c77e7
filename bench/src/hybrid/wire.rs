//! The way of the sealed chunks from the sender to the receiver.

use futures_util::{Stream, StreamExt, stream};

use super::chunk::Chunk;

/// Harm that is done to the sealed chunks on their way. The receiver must notice it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// One bit of the last chunk is flipped.
    Flip,
    /// The first two chunks change places. If there is only one chunk, it never arrives.
    Swap,
    /// The last chunk is lost.
    Cut,
}

/// Passes `chunks` on, after doing `damage` to them.
pub(super) fn carry(
    chunks: impl Stream<Item = Chunk>,
    damage: Option<Damage>,
) -> impl Stream<Item = Chunk> {
    let mut held_back = None;
    chunks.flat_map(move |mut chunk| {
        let mut arriving = Vec::new();
        match damage {
            Some(Damage::Swap) if chunk.is_first() => held_back = Some(chunk),
            Some(Damage::Cut) if chunk.is_last() => {}
            Some(Damage::Flip) if chunk.is_last() => {
                if let Some(byte) = chunk.text.first_mut() {
                    *byte ^= 1;
                }
                arriving.push(chunk);
            }
            _ => {
                arriving.push(chunk);
                if let Some(overtaken) = held_back.take() {
                    arriving.push(overtaken);
                }
            }
        }
        stream::iter(arriving)
    })
}
