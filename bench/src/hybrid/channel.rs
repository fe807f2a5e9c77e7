//! The data's way: in chunks through the sealing PEs, over a wire, and through the opening PEs.
//!
//! A chunk's nonce is its number, which each side counts for itself. Its additional data says whether it
//! is the last. So a chunk that is altered, moved or missing is noticed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::ready;
use std::io::Read;
use std::path::Path;
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt, stream};
use pqcha_devices::Target;
use pqcha_runtime::{Bytes, Call, Cancel, Cost, Error, Executor, Stage, block_on};
use pqcha_software::functions::{GcmJob, StandardFunction};
use pqcha_system::cannot_read;

use crate::BenchError;

pub(super) const CHUNK_BYTES: usize = 1 << 16;

/// What the wire does to the chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// One bit of the last.
    Flip,
    /// The first two. An only chunk is held back for good.
    Swap,
    /// The last is lost.
    Cut,
}

#[derive(Clone)]
pub(super) struct Chunk {
    pub nonce: [u8; 12],
    pub aad: [u8; 1],
    pub text: Bytes,
    pub tag: Option<Bytes>,
}

impl Chunk {
    fn is_last(&self) -> bool {
        self.aad == [1]
    }

    fn call(&self, key: u64) -> Call<'_> {
        GcmJob::keyless_call(&self.nonce, &self.aad, &self.text, self.tag.as_deref())
            .on_card("key", key)
    }
}

fn nonce(number: u64) -> [u8; 12] {
    std::array::from_fn(|at| u128::from(number).to_be_bytes()[4 + at])
}

/// The PEs of `name`, under the key at this address.
fn stage(
    target: &Target,
    executor: &Executor,
    name: &str,
    key: u64,
) -> Result<Stage<Chunk, (Chunk, Cost)>, Error> {
    let lacking = || {
        Error::Device(format!(
            "no core has the function `{name}`\n  `pqcha hls` makes one from our kernels, for --core"
        ))
    };
    let (pe, function) = target.function(name).ok_or_else(lacking)?;
    let (own, function) = (pe.clone(), function.clone());
    Stage::new(executor, pe, move |executor, chunks: Vec<Chunk>| {
        let results = executor.run(
            &own,
            &function,
            &chunks.iter().map(|it| it.call(key)).collect::<Vec<_>>(),
        );
        let other = |(result, chunk): (Result<pqcha_runtime::Completed, Error>, Chunk)| {
            let mut it = result?;
            it.refusal.map_or(Ok(()), |refusal| Err(Error::Refused(refusal)))?;
            let text = it.take("ct").or_else(|| it.take("pt")).unwrap_or_default();
            Ok((Chunk { text, tag: it.take("tag"), ..chunk }, it.cost))
        };
        results.into_iter().zip(chunks).map(other).collect()
    })
}

fn wire(chunks: impl Stream<Item = Chunk>, damage: Option<Damage>) -> impl Stream<Item = Chunk> {
    let mut held = None;
    chunks.flat_map(move |mut chunk| {
        let mut passed = Vec::new();
        match damage {
            Some(Damage::Swap) if chunk.nonce == nonce(0) => held = Some(chunk),
            Some(Damage::Cut) if chunk.is_last() => {}
            Some(Damage::Flip) if chunk.is_last() => {
                chunk.text.iter_mut().take(1).for_each(|byte| *byte ^= 1);
                passed.push(chunk);
            }
            _ => passed.extend([chunk].into_iter().chain(held.take())),
        }
        stream::iter(passed)
    })
}

#[derive(Default)]
pub(super) struct Passed {
    pub bytes: u64,
    pub elapsed: Duration,
    /// Of all calls together.
    pub cost: Cost,
    pub cycles: Option<u64>,
    /// The first chunk, before and after sealing.
    pub first: Vec<Chunk>,
}

/// What the sender has read and the receiver not yet given back, and what has gone wrong.
#[derive(Default)]
struct Ledger {
    passed: Passed,
    under_way: VecDeque<Bytes>,
    error: Option<BenchError>,
}

impl Ledger {
    fn note(&mut self, cost: Cost) {
        self.passed.cost.bus += cost.bus;
        self.passed.cycles = cost.cycles.map(|it| it.total + self.passed.cycles.unwrap_or(0));
    }

    fn or_stop<T>(&mut self, result: Result<T, impl Into<BenchError>>) -> Option<T> {
        result.map_err(|error| self.error = self.error.take().or(Some(error.into()))).ok()
    }
}

pub(super) struct Channel<'a> {
    pub target: &'a Target,
    pub executor: &'a Executor,
    /// The addresses of the sender's key and the receiver's.
    pub keys: [u64; 2],
    pub damage: Option<Damage>,
    pub cancel: &'a Cancel,
}

impl Channel<'_> {
    pub fn pass(&self, name: &str, mut input: impl Read) -> Result<Passed, BenchError> {
        let mut read = || {
            let mut bytes = Vec::with_capacity(CHUNK_BYTES);
            let ended = input.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut bytes);
            ended.map_err(|it| BenchError::Usage(cannot_read(Path::new(name), &it).to_string()))?;
            if self.cancel.is_cancelled() {
                Err(Error::Cancelled.into())
            } else {
                Ok::<_, BenchError>(Bytes::from(bytes))
            }
        };
        let mut next = read()?;
        if next.is_empty() {
            return Err(BenchError::Usage(format!("{name}: the file is empty")));
        }
        let seal = stage(self.target, self.executor, StandardFunction::Seal.name(), self.keys[0])?;
        let open = stage(self.target, self.executor, StandardFunction::Open.name(), self.keys[1])?;
        let (ledger, began) = (RefCell::new(Ledger::default()), Instant::now());
        let chunks = (0..).map_while(|number| {
            let ledger = &mut *ledger.borrow_mut();
            let following = (!next.is_empty()).then(|| ledger.or_stop(read()))??;
            let text = std::mem::replace(&mut next, following);
            let chunk =
                Chunk { nonce: nonce(number), aad: [next.is_empty().into()], text, tag: None };
            ledger.passed.first.extend((number == 0).then(|| chunk.clone()));
            ledger.under_way.push_back(chunk.text.clone());
            Some(chunk)
        });
        let sealed = seal.run(stream::iter(chunks.fuse())).scan((), |(), result| {
            let ledger = &mut *ledger.borrow_mut();
            ready(ledger.or_stop(result).map(|(chunk, cost)| {
                ledger.note(cost);
                ledger.passed.first.extend((chunk.nonce == nonce(0)).then(|| chunk.clone()));
                chunk
            }))
        });
        let counted = wire(sealed, self.damage)
            .enumerate()
            .map(|(number, chunk)| Chunk { nonce: nonce(number as u64), ..chunk });
        let received = block_on(receive(open.run(counted), &ledger))?;
        let (elapsed, Ledger { passed, error, .. }) = (began.elapsed(), ledger.take());
        let closed = block_on(async { [seal.close().await, open.close().await] })?;
        error.map_or(received, Err)?;
        closed.into_iter().try_for_each(|it| it.map(drop))?;
        Ok(Passed { elapsed, ..passed })
    }
}

/// Compares each chunk with what was read.
async fn receive(
    opened: impl Stream<Item = Result<(Chunk, Cost), Error>>,
    ledger: &RefCell<Ledger>,
) -> Result<(), BenchError> {
    let (mut opened, mut number) = (pin!(opened), 0);
    let wrong =
        |number: u64, why: &str| Err(BenchError::Disagreement(format!("chunk {number} {why}")));
    while let Some(result) = opened.next().await {
        let ledger = &mut *ledger.borrow_mut();
        let (chunk, cost) = match result {
            Err(Error::Refused(_)) => {
                return wrong(
                    number,
                    "is refused: it was altered or moved, or the two secrets differ",
                );
            }
            result => result?,
        };
        if ledger.under_way.pop_front().is_none_or(|sent| sent[..] != chunk.text[..]) {
            return wrong(number, "has come back with other bytes than were sent");
        }
        ledger.note(cost);
        ledger.passed.bytes += chunk.text.len() as u64;
        if chunk.is_last() {
            return Ok(());
        }
        number += 1;
    }
    wrong(number, "is missing: the data ends before its last chunk")
}
