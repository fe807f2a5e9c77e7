//! The inputs of a benchmark. They follow from a seed, so every contender gets the same ones.

use std::sync::OnceLock;

use pqcha_runtime::{Backend, Bytes, Error, Framing, Op, Reply, Request, Scheme};
use pqcha_software::algorithm::KeyPair;
use pqcha_software::schemes::algorithm;
use pqcha_software::{Model, Seeded};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::BenchError;

/// Key pairs that the requests take in turn.
const KEYS: usize = 16;

/// Bytes of a message, as in SUPERCOP's short-message figures.
const MESSAGE_BYTES: usize = 59;

/// Different ciphertexts or signatures. More would change nothing but the time to make them.
const DISTINCT_TO_OPEN: usize = 4 * KEYS;

/// Which keys the requests of a [`Workload`] have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Keys {
    /// Each has another than the one before it.
    Changing,
    /// All have one.
    Same,
}

/// Requests of one operation, over varied messages and randomness.
pub struct Workload {
    scheme: Scheme,
    keys: Vec<KeyPair>,
    requests: Vec<Request>,
    /// The model's replies to the distinct requests, which come first.
    expected: OnceLock<Vec<Result<Reply, Error>>>,
    distinct: usize,
}

impl Workload {
    /// `count` requests. ML-DSA signs hedged, as its baselines do.
    pub fn new(
        scheme: Scheme,
        op: Op,
        seed: u64,
        count: usize,
        keys: Keys,
    ) -> Result<Self, BenchError> {
        let pairs = if keys == Keys::Same { 1 } else { KEYS.min(count) };
        let model = |request: Request| Model::default().perform(scheme, &request);
        let field = |reply: &Reply, name| Bytes::from(reply.field(name).unwrap_or_default());
        let random = |what: &str, index: usize, len: usize| {
            Bytes::from(Seeded::new(seed, &format!("bench {scheme} {what} {index}")).bytes(len))
        };
        let shape = scheme.shape();
        let key_seed = |index| random("key", index, shape.seed.bytes());
        let pair = |index| algorithm(scheme).generate_keys(key_seed(index));
        let keys = (0..pairs).into_par_iter().map(pair).collect::<Result<Vec<_>, _>>()?;

        let request = |index: usize| {
            let KeyPair { pk, sk } = keys[index % pairs].clone();
            let framing = Framing::standard(scheme);
            let encaps =
                |pk| Request::Encaps { pk, coins: random("coins", index, shape.coin_bytes()) };
            let sign = |sk, framing| {
                let rnd = shape.is_hedged.then(|| random("rnd", index, shape.coin_bytes()));
                Request::Sign { sk, message: random("message", index, MESSAGE_BYTES), framing, rnd }
            };
            Ok(match op {
                Op::Keygen => Request::Keygen { seed: key_seed(index) },
                Op::Encaps => encaps(pk),
                Op::Decaps => Request::Decaps { ct: field(&model(encaps(pk))?, "ct"), sk },
                Op::Sign => sign(sk, framing),
                Op::Verify => Request::Verify {
                    sm: field(&model(sign(sk, framing.clone()))?, "sm"),
                    pk,
                    framing,
                },
                _ => return Err(BenchError::Usage(format!("`{op}` has no benchmark"))),
            })
        };
        let distinct =
            if matches!(op, Op::Decaps | Op::Verify) { count.min(DISTINCT_TO_OPEN) } else { count };
        let requests = (0..distinct).into_par_iter().map(request).collect::<Result<Vec<_>, _>>()?;
        let requests = requests.into_iter().cycle().take(count).collect();
        Ok(Self { scheme, keys, requests, expected: OnceLock::new(), distinct })
    }

    pub(crate) fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The requests.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Checks a PE's replies to the first requests, or to all of them over and over: they must equal
    /// the model's.
    pub fn check_exactly(&self, replies: &[Reply]) -> Result<(), BenchError> {
        let expected = self.expected.get_or_init(|| {
            let model = |request| Model::default().perform(self.scheme, request);
            self.requests[..self.distinct].par_iter().map(model).collect()
        });
        let inputs = (0..self.requests.len()).cycle().zip(replies);
        let mut wrong =
            inputs.filter(|(at, reply)| expected[at % self.distinct].as_ref() != Ok(reply));
        wrong.next().map_or(Ok(()), |(input, _)| {
            let (scheme, op) = (self.scheme, self.requests[input].op());
            Err(BenchError::WrongResult { scheme, op, input })
        })
    }

    /// Checks a baseline's replies to the first requests, for which it drew its own randomness.
    pub fn check_baseline(&self, replies: &[Reply]) -> Result<(), BenchError> {
        self.requests.par_iter().zip(replies).enumerate().try_for_each(
            |(index, (request, reply))| {
                let keys = &self.keys[index % self.keys.len()];
                Ok(Model::judge_baseline(self.scheme, keys, request, reply)?)
            },
        )
    }
}
