//! The list to which an algorithm adds its checks beyond the vectors.

use pqcha_runtime::{Bytes, Refusal, Request, Scheme};

use crate::Seeded;

/// One call of a check.
#[derive(Clone)]
pub struct CheckCall {
    /// The call. The model gives its expected outputs.
    pub request: Request,
    /// The refusal that the call is made to get, if any. The model must agree, or the check does not
    /// test what it says.
    pub refusal: Option<Refusal>,
}

impl CheckCall {
    /// Makes a call that must be answered.
    pub fn accepted(request: Request) -> Self {
        Self { request, refusal: None }
    }

    /// Makes a call that must be refused.
    pub fn refused(request: Request, refusal: Refusal) -> Self {
        Self { request, refusal: Some(refusal) }
    }
}

/// Calls of one operation, which run back to back on one PE instance.
pub struct Check {
    /// What the check is about.
    pub title: String,
    /// Its calls, in order.
    pub calls: Vec<CheckCall>,
}

/// The checks of one scheme, and the seeded stream from which their inputs are drawn.
pub struct Checks {
    /// The source of keys, messages and positions.
    pub random: Seeded,
    list: Vec<Check>,
}

impl Checks {
    /// Begins the list for `scheme`. Each `seed` gives other keys, messages and positions.
    pub fn new(scheme: Scheme, seed: u64) -> Self {
        Self { random: Seeded::new(seed, &format!("checks {scheme}")), list: Vec::new() }
    }

    /// Returns the checks, in the order in which they were added.
    pub fn into_list(self) -> Vec<Check> {
        self.list
    }

    /// Draws `length` bytes.
    pub fn bytes(&mut self, length: usize) -> Bytes {
        self.random.bytes(length).into()
    }

    /// Adds one call that must be answered.
    pub fn accept(&mut self, title: impl Into<String>, request: Request) {
        self.sequence(title, [CheckCall::accepted(request)]);
    }

    /// Adds one call that must be refused.
    pub fn refuse(&mut self, title: impl Into<String>, request: Request, refusal: Refusal) {
        self.sequence(title, [CheckCall::refused(request, refusal)]);
    }

    /// Adds calls of one operation, which run back to back on one PE instance.
    pub fn sequence(
        &mut self,
        title: impl Into<String>,
        calls: impl IntoIterator<Item = CheckCall>,
    ) {
        self.list.push(Check { title: title.into(), calls: calls.into_iter().collect() });
    }

    /// Adds an invalid call between two valid ones, which shows any state that it leaves behind.
    pub fn valid_invalid_valid(&mut self, what: &str, valid: Request, invalid: CheckCall) {
        let valid = CheckCall::accepted(valid);
        let title = format!("valid, {what}, valid on one instance");
        self.sequence(title, [valid.clone(), invalid, valid]);
    }

    /// Adds the checks of key generation. `slow_seed` is one whose sampling takes unusually long.
    pub fn add_key_generation(&mut self, slow_seed: &Bytes) {
        let length = slow_seed.len();
        let keygen = |seed| Request::Keygen { seed };
        self.accept("a seed of zeros", keygen(Bytes::zeroed(length)));
        self.accept("a seed of ones", keygen(vec![0xFF; length].into()));
        self.accept("a seed that needs an unusually long sampling", keygen(slow_seed.clone()));
        let first = CheckCall::accepted(keygen(self.bytes(length)));
        let second = CheckCall::accepted(keygen(self.bytes(length)));
        self.sequence("two seeds on one instance", [first, second]);
    }
}

/// Returns `bytes` with one bit flipped.
pub fn flipped(bytes: &[u8], bit: usize) -> Bytes {
    let mut bytes = Bytes::from(bytes);
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}

/// Returns a seed of `length` bytes: `number` and then zeros. Rare paths are searched for among these.
pub(crate) fn numbered_seed(number: u32, length: usize) -> Bytes {
    let mut seed = Bytes::zeroed(length);
    seed[..4].copy_from_slice(&number.to_le_bytes());
    seed
}

/// Returns the least number for which `is_rare` holds.
#[cfg(test)]
pub(crate) fn first_number(is_rare: impl Fn(u32) -> bool + Sync) -> u32 {
    use rayon::prelude::*;
    let numbers = (0..u32::MAX).into_par_iter().by_uniform_blocks(256);
    numbers.find_first(|&number| is_rare(number)).unwrap()
}
