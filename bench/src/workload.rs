//! The inputs of a benchmark. They follow from a seed, so every PE and library gets the same ones.

use std::sync::OnceLock;

use pqcha_runtime::{Backend, Bytes, Error, Framing, Op, Reply, Request, Scheme};
use pqcha_software::algorithm::KeyPair;
use pqcha_software::schemes::algorithm;
use pqcha_software::{Model, Seeded};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::BenchError;

/// The number of key pairs that the requests take in turn.
const KEY_PAIRS: usize = 16;

/// The bytes of a message, as in SUPERCOP's figures for short messages.
pub const MESSAGE_BYTES: usize = 59;

/// The number of different ciphertexts to decapsulate, or signatures to verify. More would change
/// nothing but the time to make them.
const DISTINCT_OUTPUTS: usize = 4 * KEY_PAIRS;

/// Which keys the requests of a [`Workload`] have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Keys {
    /// Each request has another key than the one before it.
    Changing,
    /// All requests have one key.
    Same,
}

/// Requests of one operation, over varied messages and randomness.
pub struct Workload {
    scheme: Scheme,
    key_pairs: Vec<KeyPair>,
    requests: Vec<Request>,
    /// The number of different requests. They come first, and the others repeat them.
    distinct: usize,
    /// The model's replies to the different requests.
    expected: OnceLock<Vec<Result<Reply, Error>>>,
}

impl Workload {
    /// Makes `count` requests. A scheme that can sign hedged does so, as its baselines do.
    pub fn new(
        scheme: Scheme,
        op: Op,
        seed: u64,
        count: usize,
        keys: Keys,
    ) -> Result<Self, BenchError> {
        Self::with_messages(scheme, op, seed, count, keys, MESSAGE_BYTES)
    }

    /// Works like [`new`](Self::new), with messages of `message_bytes`.
    pub fn with_messages(
        scheme: Scheme,
        op: Op,
        seed: u64,
        count: usize,
        keys: Keys,
        message_bytes: usize,
    ) -> Result<Self, BenchError> {
        let generator = Generator { scheme, seed, message_bytes };
        let pair_count = if keys == Keys::Same { 1 } else { KEY_PAIRS.min(count) };
        let key_pairs: Vec<KeyPair> = (0..pair_count)
            .into_par_iter()
            .map(|index| algorithm(scheme).generate_keys(generator.key_seed(index)))
            .collect::<Result<_, _>>()?;

        let takes_an_output = matches!(op, Op::Decaps | Op::Verify);
        let distinct = if takes_an_output { count.min(DISTINCT_OUTPUTS) } else { count };
        let distinct_requests: Vec<Request> = (0..distinct)
            .into_par_iter()
            .map(|index| generator.request(op, index, key_pairs[index % pair_count].clone()))
            .collect::<Result<_, _>>()?;
        let requests = distinct_requests.into_iter().cycle().take(count).collect();
        Ok(Self { scheme, key_pairs, requests, distinct, expected: OnceLock::new() })
    }

    pub(crate) fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Returns the requests.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Fails unless a PE's `replies` equal the model's. They answer the first requests, or all of
    /// them over and over.
    pub fn check_exactly(&self, replies: &[Reply]) -> Result<(), BenchError> {
        self.check_exactly_from(0, replies)
    }

    /// Works like [`check_exactly`](Self::check_exactly), for replies that begin at the request `first`.
    pub fn check_exactly_from(&self, first: usize, replies: &[Reply]) -> Result<(), BenchError> {
        let expected = self.expected.get_or_init(|| {
            let distinct = self.requests[..self.distinct].par_iter();
            distinct.map(|request| Model::default().perform(self.scheme, request)).collect()
        });
        let inputs = (0..self.requests.len()).cycle().skip(first);
        for (input, reply) in inputs.zip(replies) {
            if expected[input % self.distinct].as_ref() != Ok(reply) {
                let op = self.requests[input].op();
                return Err(BenchError::WrongResult { scheme: self.scheme, op, input });
            }
        }
        Ok(())
    }

    /// Fails unless a baseline's `replies` to the first requests are valid. They need not equal the
    /// model's, since a library draws its own randomness.
    pub fn check_baseline(&self, replies: &[Reply]) -> Result<(), BenchError> {
        let calls = self.requests.par_iter().zip(replies).enumerate();
        calls.try_for_each(|(index, (request, reply))| {
            let keys = &self.key_pairs[index % self.key_pairs.len()];
            Ok(Model::judge_baseline(self.scheme, keys, request, reply)?)
        })
    }
}

/// Makes the requests of one scheme from a seed. Each follows from its index alone, so they can be
/// made in parallel.
struct Generator {
    scheme: Scheme,
    seed: u64,
    message_bytes: usize,
}

impl Generator {
    fn request(&self, op: Op, index: usize, keys: KeyPair) -> Result<Request, BenchError> {
        let KeyPair { pk, sk } = keys;
        let model = algorithm(self.scheme);
        match op {
            Op::Keygen => Ok(Request::Keygen { seed: self.key_seed(index) }),
            Op::Encaps => Ok(self.encapsulation(index, pk)),
            Op::Decaps => {
                let ct = model.output(&self.encapsulation(index, pk), "ct")?;
                Ok(Request::Decaps { ct, sk })
            }
            Op::Sign => Ok(self.signing(index, sk)),
            Op::Verify => {
                let sm = model.output(&self.signing(index, sk), "sm")?;
                Ok(Request::Verify { sm, pk, framing: Framing::standard(self.scheme) })
            }
            _ => Err(BenchError::Usage(format!("`{op}` has no benchmark"))),
        }
    }

    fn key_seed(&self, index: usize) -> Bytes {
        self.random("key", index, self.scheme.shape().seed.bytes())
    }

    fn encapsulation(&self, index: usize, pk: Bytes) -> Request {
        let coins = self.random("coins", index, self.scheme.shape().coin_bytes());
        Request::Encaps { pk, coins }
    }

    fn signing(&self, index: usize, sk: Bytes) -> Request {
        let shape = self.scheme.shape();
        Request::Sign {
            sk,
            message: self.random("message", index, self.message_bytes),
            framing: Framing::standard(self.scheme),
            rnd: shape.is_hedged.then(|| self.random("rnd", index, shape.coin_bytes())),
        }
    }

    fn random(&self, purpose: &str, index: usize, length: usize) -> Bytes {
        let stream = format!("bench {} {purpose} {index}", self.scheme);
        Seeded::new(self.seed, &stream).bytes(length).into()
    }
}
