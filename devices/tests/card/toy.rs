//! A card whose Kyber512 decapsulation is a toy: `ss` is the first 32 bytes of `ct` xor those of `sk`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::card::{Card, Ending, Logic, Memory};
use pqcha_runtime::spec::{Kind, Meaning, PeSpec, register};
use pqcha_runtime::*;

pub const SCHEME: Scheme = Scheme::Kyber512;
const MEMORY_BYTES: usize = 1 << 22;

// The indices of the toy's first two registers.
pub const SS_REGISTER: usize = 0;
pub const CT_REGISTER: usize = 1;

// How many bytes apart the items of each array lie: their sizes, rounded up to a multiple of 64.
pub const SS_STRIDE: u64 = 64;
const CT_STRIDE: u64 = 768;
const SK_STRIDE: u64 = 1664;

/// The toy refuses a key that consists of this byte.
pub const BAD_KEY: u8 = 0xFF;

/// The status with which the toy refuses a key.
const KEY_REFUSED: i32 = -2;

/// The registers that the toy has after `ss`, `ct` and `sk`. Each variant adds one to those before it.
#[derive(Clone, Copy, Debug)]
pub enum BatchRegisters {
    None = 0,
    Count = 1,
    CountAndStatuses = 2,
    CountStatusesAndSameKey = 3,
}

/// Describes the toy PE.
fn toy_spec(batch_registers: BatchRegisters) -> PeSpec {
    let mut pe = builtin_pes().iter().find(|pe| pe.name == "kyber2_dec").unwrap().clone();
    let mut function = pe.functions[0].clone();
    let all = [("count", Kind::Count), ("statuses", Kind::Statuses), ("same_key", Kind::SameKey)];
    for (index, (name, kind)) in all.into_iter().take(batch_registers as usize).enumerate() {
        function = function.with(name, register(3 + index), kind);
    }
    function.returns.push((KEY_REFUSED, Meaning::Refused(Refusal::Key)));
    pe.functions[0] = function;
    pe
}

/// Runs one job of the toy PE. A register that the host has not written is 0.
pub fn toy(registers: &[u64], memory: &Memory) -> Result<Ending, Error> {
    let &[ss, ct, sk, count, statuses, same_key, ..] = registers else { unreachable!() };
    for call in 0..count.max(1) {
        let key_index = call * (1 - same_key);
        let mut text = [0; 32];
        let mut key = [0; 32];
        memory.read(ct + CT_STRIDE * call, &mut text)?;
        memory.read(sk + SK_STRIDE * key_index, &mut key)?;

        let status = if key[0] == BAD_KEY { KEY_REFUSED } else { 0 };
        if status == 0 {
            let secret: [u8; 32] = std::array::from_fn(|index| text[index] ^ key[index]);
            memory.write(ss + SS_STRIDE * call, &secret)?;
        }
        if statuses != 0 {
            memory.write(statuses + 4 * call, &status.to_le_bytes())?;
        } else if status != 0 {
            return Ok(Ending::Return(status as u64));
        }
    }
    Ok(Ending::Return(0))
}

/// Makes a request whose ciphertext consists of the byte `text`, and whose key of the byte `key`.
pub fn request(text: u8, key: u8) -> Request {
    Request::Decaps { ct: vec![text; 768].into(), sk: vec![key; 1632].into() }
}

/// Returns the right reply to [`request`] with the same bytes.
pub fn reply(text: u8, key: u8) -> Result<Reply, Error> {
    Ok(match key {
        BAD_KEY => Reply::Refused(Refusal::Key),
        _ => Reply::Decapsulated { ss: vec![text ^ key; 32].into() },
    })
}

/// Returns the options for batches of `calls` calls.
pub fn batches_of(calls: usize) -> Options {
    let mut options = Options::default();
    options.calling.batch = NonZeroUsize::new(calls).unwrap();
    options.deadline = Duration::from_secs(60);
    options
}

/// A card with instances of the toy PE, and its executor.
pub struct ToyCard {
    pub card: Arc<Card>,
    pub executor: Executor,
}

impl ToyCard {
    pub fn new<L: Logic + 'static>(
        batch_registers: BatchRegisters,
        instances: impl IntoIterator<Item = L>,
        options: Options,
    ) -> Self {
        let pe = toy_spec(batch_registers);
        let card =
            Arc::new(Card::builder().memory(MEMORY_BYTES).pe(pe.id, "toy", instances).build());
        let executor = Executor::new(card.clone(), options).with_pes(vec![pe]);
        Self { card, executor }
    }

    /// Makes a call for each pair of a text byte and a key byte, and checks every reply. Returns the
    /// sum of the bus operations.
    pub fn run(&self, calls: &[(u8, u8)]) -> BusCounts {
        let requests: Vec<_> = calls.iter().map(|&(text, key)| request(text, key)).collect();
        let requests: Vec<_> = requests.iter().collect();
        let results = self.executor.measure_all(SCHEME, &requests);
        assert_eq!(results.len(), calls.len());

        let mut sum = BusCounts::default();
        for (result, &(text, key)) in results.into_iter().zip(calls) {
            let (answer, cost) = result.unwrap();
            assert_eq!(Ok(answer), reply(text, key));
            sum += cost.bus;
        }
        sum
    }

    /// Tells whether `byte` is anywhere in device memory, allocated or not.
    pub fn holds(&self, byte: u8) -> bool {
        let mut memory = vec![0; MEMORY_BYTES];
        self.card.memory().read(0, &mut memory).unwrap();
        memory.contains(&byte)
    }
}
