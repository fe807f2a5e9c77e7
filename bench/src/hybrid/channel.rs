//! Sends data in chunks through the sealing PEs, over the wire, and through the opening PEs.
//!
//! These steps are one stream, so both kinds of PE work at the same time.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::ready;
use std::io::Read;
use std::iter;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt, stream};
use pqcha_devices::Target;
use pqcha_runtime::{Bytes, Cancel, Completed, Cost, Error, Executor, Stage, block_on};
use pqcha_software::functions::StandardFunction;
use pqcha_system::Hint;

use super::chunk::{Chunk, ChunkReader, nonce};
use super::wire::{self, Damage};
use crate::error::BenchError;

/// The PEs that seal or open chunks. Each chunk comes out with the cost of its call.
type CipherStage = Stage<Chunk, (Chunk, Cost)>;

/// A sender and a receiver on one card.
pub(super) struct Channel<'a> {
    pub target: &'a Target,
    pub executor: &'a Executor,
    /// The address of the sender's key in device memory.
    pub sender_key: u64,
    /// The address of the receiver's key in device memory.
    pub receiver_key: u64,
    pub damage: Option<Damage>,
    pub cancel: &'a Cancel,
}

/// What it took to send one input.
#[derive(Default)]
pub(super) struct Sent {
    /// The bytes that have come back intact.
    pub bytes: u64,
    pub elapsed: Duration,
    /// The bus operations of all calls together. Its times are 0.
    pub cost: Cost,
    /// The cycles of all calls together, if the device counts them.
    pub cycles: Option<u64>,
    /// The first chunk before sealing.
    pub first_plain: Option<Chunk>,
    /// The first chunk after sealing.
    pub first_sealed: Option<Chunk>,
}

impl Channel<'_> {
    /// Sends the input called `name`. Fails unless every byte comes back intact.
    pub fn send(&self, name: &str, content: Box<dyn Read>) -> Result<Sent, BenchError> {
        let reader = ChunkReader::new(name, content, self.cancel)?;
        let sealing = self.stage(StandardFunction::Seal, self.sender_key)?;
        let opening = self.stage(StandardFunction::Open, self.receiver_key)?;
        let state = RefCell::new(State::default());

        let began = Instant::now();
        let sealed = seal(reader, &sealing, &state);
        // The receiver counts the chunks for itself, and trusts no nonce that comes over the wire.
        let arrived = wire::carry(sealed, self.damage)
            .enumerate()
            .map(|(number, chunk)| Chunk { nonce: nonce(number as u64), ..chunk });
        let received = block_on(receive(opening.run(arrived), &state))?;
        let elapsed = began.elapsed();

        let closed = block_on(async { [sealing.close().await, opening.close().await] })?;
        let State { sent, sender_error, .. } = state.into_inner();
        // The sender's error comes first, since the receiver only sees that chunks are missing.
        if let Some(error) = sender_error {
            return Err(error);
        }
        received?;
        for outcome in closed {
            outcome?;
        }
        Ok(Sent { elapsed, ..sent })
    }

    /// Starts the PEs that have the function `cipher`, under the key at `key_address`.
    fn stage(&self, cipher: StandardFunction, key_address: u64) -> Result<CipherStage, Error> {
        let name = cipher.name();
        let Some((pe, function)) = self.target.function(name) else {
            return Err(Error::Device(format!(
                "no core has the function `{name}`\n  {} makes two, for --core",
                Hint::hls(["aes256gcm_seal", "aes256gcm_open"])
            )));
        };
        // The stage's threads need copies of their own.
        let pe_copy = pe.clone();
        let function = function.clone();
        Stage::new(self.executor, pe, move |executor, chunks: Vec<Chunk>| {
            let calls: Vec<_> = chunks.iter().map(|chunk| chunk.call(key_address)).collect();
            let results = executor.run(&pe_copy, &function, &calls);
            drop(calls);
            results
                .into_iter()
                .zip(chunks)
                .map(|(result, chunk)| output_of(result?, chunk))
                .collect()
        })
    }
}

/// Returns the chunk that a `completed` call has made of `chunk`, with the cost of the call.
fn output_of(mut completed: Completed, chunk: Chunk) -> Result<(Chunk, Cost), Error> {
    if let Some(refusal) = completed.refusal {
        return Err(Error::Refused(refusal));
    }
    let text = completed.take("ct").or_else(|| completed.take("pt")).unwrap_or_default();
    let tag = completed.take("tag");
    Ok((Chunk { text, tag, ..chunk }, completed.cost))
}

/// What the sender and the receiver share while the data is under way.
#[derive(Default)]
struct State {
    sent: Sent,
    /// The texts that the sender has read, and the receiver has not yet got.
    under_way: VecDeque<Bytes>,
    /// The sender's first error. A stream of chunks cannot carry it, and just ends.
    sender_error: Option<BenchError>,
}

impl State {
    fn note_read(&mut self, chunk: &Chunk) {
        if chunk.is_first() {
            self.sent.first_plain = Some(chunk.clone());
        }
        self.under_way.push_back(chunk.text.clone());
    }

    fn note_sealed(&mut self, chunk: &Chunk, cost: Cost) {
        if chunk.is_first() {
            self.sent.first_sealed = Some(chunk.clone());
        }
        self.add_cost(cost);
    }

    fn add_cost(&mut self, cost: Cost) {
        self.sent.cost.bus += cost.bus;
        let cycles_so_far = self.sent.cycles.unwrap_or(0);
        self.sent.cycles = cost.cycles.map(|cycles| cycles_so_far + cycles.total);
    }

    fn note_sender_error(&mut self, error: BenchError) {
        self.sender_error.get_or_insert(error);
    }
}

/// Reads the chunks and seals them. The stream ends at the first error.
fn seal(
    mut reader: ChunkReader<'_>,
    sealing: &CipherStage,
    state: &RefCell<State>,
) -> impl Stream<Item = Chunk> {
    let plain = iter::from_fn(move || match reader.next_chunk() {
        Ok(chunk) => chunk.inspect(|chunk| state.borrow_mut().note_read(chunk)),
        Err(error) => {
            state.borrow_mut().note_sender_error(error);
            None
        }
    });
    let results = sealing.run(stream::iter(plain.fuse()));
    // `scan` ends the stream at the first `None`.
    results.scan((), move |(), result| match result {
        Ok((chunk, cost)) => {
            state.borrow_mut().note_sealed(&chunk, cost);
            ready(Some(chunk))
        }
        Err(error) => {
            state.borrow_mut().note_sender_error(error.into());
            ready(None)
        }
    })
}

/// Compares each opened chunk with what the sender has read, up to the last chunk.
async fn receive(
    opened: impl Stream<Item = Result<(Chunk, Cost), Error>>,
    state: &RefCell<State>,
) -> Result<(), BenchError> {
    let wrong = |number: u64, why: &str| BenchError::Disagreement(format!("chunk {number} {why}"));
    let mut opened = pin!(opened);
    let mut number = 0;
    while let Some(result) = opened.next().await {
        if let Err(Error::Refused(_)) = result {
            let why = "is refused: it was altered or moved, or the two secrets differ";
            return Err(wrong(number, why));
        }
        let (chunk, cost) = result?;
        let mut state = state.borrow_mut();
        let original = state.under_way.pop_front();
        if original.is_none_or(|text| text[..] != chunk.text[..]) {
            return Err(wrong(number, "has come back with other bytes than were sent"));
        }
        state.add_cost(cost);
        state.sent.bytes += chunk.text.len() as u64;
        if chunk.is_last() {
            return Ok(());
        }
        number += 1;
    }
    Err(wrong(number, "is missing: the data ends before its last chunk"))
}
