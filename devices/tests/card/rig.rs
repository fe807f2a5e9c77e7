//! A card whose Kyber512 decapsulation is a toy: `ss` is the first 32 bytes of `ct` xor those of `sk`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::card::{Card, Ending, Logic, Memory};
use pqcha_runtime::spec::{Kind, Meaning, PeSpec, register};
use pqcha_runtime::*;

pub const SCHEME: Scheme = Scheme::Kyber512;
pub const MEMORY: usize = 1 << 22;

/// The toy refuses a key of these bytes.
pub const BAD_KEY: u8 = 0xFF;

/// Its registers are `ss`, `ct`, `sk`, and then the first `more` of `count`, `statuses` and `same_key`.
pub fn spec(more: usize) -> PeSpec {
    let mut pe = builtin_pes().iter().find(|pe| pe.name == "kyber2_dec").unwrap().clone();
    let all = [("count", Kind::Count), ("statuses", Kind::Statuses), ("same_key", Kind::SameKey)];
    for (index, (name, kind)) in all.into_iter().take(more).enumerate() {
        pe.functions[0] = pe.functions[0].clone().with(name, register(3 + index), kind);
    }
    pe.functions[0].returns.push((-2, Meaning::Refused(Refusal::Key)));
    pe
}

/// The items of its arrays lie 64, 768 and 1,664 bytes apart. Registers that it is not given are 0.
pub fn toy(registers: &[u64], memory: &Memory) -> Result<Ending, Error> {
    let &[ss, ct, sk, count, statuses, same_key, ..] = registers else { unreachable!() };
    for call in 0..count.max(1) {
        let (mut text, mut key) = ([0; 32], [0; 32]);
        memory.read(ct + 768 * call, &mut text)?;
        memory.read(sk + 1664 * call * (1 - same_key), &mut key)?;
        let status: i32 = if key[0] == BAD_KEY { -2 } else { 0 };
        if status == 0 {
            memory.write(ss + 64 * call, &std::array::from_fn::<_, 32, _>(|i| text[i] ^ key[i]))?;
        }
        match (statuses, status) {
            (0, 0) => {}
            (0, _) => return Ok(Ending::Return(status as u64)),
            _ => memory.write(statuses + 4 * call, &status.to_le_bytes())?,
        }
    }
    Ok(Ending::Return(0))
}

pub fn request(text: u8, key: u8) -> Request {
    Request::Decaps { ct: vec![text; 768].into(), sk: vec![key; 1632].into() }
}

pub fn reply(text: u8, key: u8) -> Result<Reply, Error> {
    Ok(match key {
        BAD_KEY => Reply::Refused(Refusal::Key),
        _ => Reply::Decapsulated { ss: vec![text ^ key; 32].into() },
    })
}

pub struct Rig {
    pub card: Arc<Card>,
    pub executor: Executor,
}

impl Rig {
    pub fn new<L: Logic + 'static>(
        more: usize,
        batch: usize,
        instances: impl IntoIterator<Item = L>,
        set: impl FnOnce(&mut Options),
    ) -> Self {
        let pe = spec(more);
        let card = Arc::new(Card::builder().memory(MEMORY).pe(pe.id, "toy", instances).build());
        let mut options = Options::default();
        options.calling.batch = NonZeroUsize::new(batch).unwrap();
        options.deadline = Duration::from_secs(60);
        set(&mut options);
        Self { executor: Executor::new(card.clone(), options).with_pes(vec![pe]), card }
    }

    /// Checks every reply, and gives the sum of the bus operations.
    pub fn run(&self, calls: &[(u8, u8)]) -> BusCounts {
        let requests: Vec<_> = calls.iter().map(|&(text, key)| request(text, key)).collect();
        let results = self.executor.measure_all(SCHEME, &requests.iter().collect::<Vec<_>>());
        assert_eq!(results.len(), calls.len());
        let mut sum = BusCounts::default();
        for (result, &(text, key)) in results.into_iter().zip(calls) {
            let (answer, cost) = result.unwrap();
            assert_eq!(Ok(answer), reply(text, key));
            sum += cost.bus;
        }
        sum
    }

    /// Whether any byte of device memory, allocated or not, is `byte`.
    pub fn holds(&self, byte: u8) -> bool {
        let mut all = vec![0; MEMORY];
        self.card.memory().read(0, &mut all).unwrap();
        all.contains(&byte)
    }
}
