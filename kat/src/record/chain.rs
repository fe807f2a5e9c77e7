//! NIST's Monte Carlo tests of a hash function, in which each output gives the next input
//! (SHA3VS, 6.2.3 and 6.3.3).

use std::ops::RangeInclusive;

use pqcha_software::functions::{HashFunction, HashJob};

/// The calls between two values that a file states.
const LINKS: usize = 1000;

/// The bytes of a SHAKE output that become the next message.
const SHAKE_MESSAGE_BYTES: usize = 16;

/// A thousand calls, of which only the last output is known.
#[derive(Clone)]
pub(crate) struct Chain {
    pub function: HashFunction,
    /// The value before the first call.
    pub seed: Vec<u8>,
    /// The bytes of the first output.
    pub first_length: usize,
    /// For SHAKE, the range in which each output picks the length of the next.
    pub lengths: Option<RangeInclusive<usize>>,
}

impl Chain {
    /// Returns the first call.
    pub fn first_job(&self) -> HashJob {
        self.job(self.seed.clone(), self.first_length)
    }

    /// Has `hash` answer every call in turn, and returns the last output.
    pub fn follow<E>(
        &self,
        mut hash: impl FnMut(HashJob) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let mut value = self.seed.clone();
        let mut length = self.first_length;
        for _ in 0..LINKS {
            value = hash(self.job(value, length))?;
            if let Some(lengths) = &self.lengths {
                length = next_length(&value, lengths);
            }
        }
        Ok(value)
    }

    fn job(&self, mut message: Vec<u8>, length: usize) -> HashJob {
        if self.lengths.is_some() {
            message.resize(SHAKE_MESSAGE_BYTES, 0);
        }
        HashJob { function: self.function, message, length }
    }
}

/// Picks one of `lengths` by the last two bytes of `output`.
pub(crate) fn next_length(output: &[u8], lengths: &RangeInclusive<usize>) -> usize {
    let last_bytes = output.last_chunk().map_or(0, |&bytes| u16::from_be_bytes(bytes));
    let choices = lengths.end() - lengths.start() + 1;
    lengths.start() + usize::from(last_bytes) % choices
}
