//! The inputs of a benchmark. They follow from a seed, so every contender gets the same ones.

use pqcha_runtime::{Backend, Bytes, Framing, Op, Reply, Request, Scheme};
use pqcha_software::{Model, Seeded, baseline};
use rayon::prelude::*;

use crate::BenchError;

/// Key pairs that the requests take in turn.
const KEYS: usize = 16;

/// Bytes of a message, as in SUPERCOP's short-message figures.
const MESSAGE_BYTES: usize = 59;

/// Different ciphertexts or signatures. More would change nothing but the time to make them.
const DISTINCT_TO_OPEN: usize = 4 * KEYS;

/// Requests of one operation, over varied keys, messages and randomness.
pub struct Workload {
    scheme: Scheme,
    keys: Vec<(Bytes, Bytes)>,
    requests: Vec<Request>,
}

impl Workload {
    /// `count` requests. ML-DSA signs hedged, as its baselines do.
    pub fn new(scheme: Scheme, op: Op, seed: u64, count: usize) -> Result<Self, BenchError> {
        let model = |request: Request| Model::default().perform(scheme, &request);
        let field = |reply: &Reply, name| Bytes::from(reply.field(name).unwrap_or_default());
        let random = |what: &str, index: usize, len: usize| {
            Bytes::from(Seeded::new(seed, &format!("bench {scheme} {what} {index}")).bytes(len))
        };
        let keygen =
            |index| Request::Keygen { seed: random("key", index, scheme.family().seed_bytes()) };
        let pair =
            |index| model(keygen(index)).map(|keys| (field(&keys, "pk"), field(&keys, "sk")));
        let keys = (0..KEYS).into_par_iter().map(pair).collect::<Result<Vec<_>, _>>()?;

        let request = |index: usize| {
            let ((pk, sk), framing) = (keys[index % KEYS].clone(), Framing::standard(scheme));
            let encaps = |pk| Request::Encaps { pk, coins: random("coins", index, 32) };
            let sign = |sk, framing| {
                let rnd = scheme.is_fips().then(|| random("rnd", index, 32));
                Request::Sign { sk, message: random("message", index, MESSAGE_BYTES), framing, rnd }
            };
            Ok(match op {
                Op::Keygen => keygen(index),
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
        Ok(Self { scheme, requests: requests.into_iter().cycle().take(count).collect(), keys })
    }

    /// The requests.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Checks a PE's replies to the first requests: they must equal the model's.
    pub fn check_exactly(&self, replies: &[Reply]) -> Result<(), BenchError> {
        let wrong =
            |(request, reply)| Model::default().perform(self.scheme, request).as_ref() != Ok(reply);
        match self.requests.par_iter().zip(replies).position_first(wrong) {
            Some(input) => Err(BenchError::WrongResult {
                scheme: self.scheme,
                op: self.requests[input].op(),
                input,
            }),
            None => Ok(()),
        }
    }

    /// Checks a baseline's replies to the first requests, for which it drew its own randomness.
    pub fn check_baseline(&self, replies: &[Reply]) -> Result<(), BenchError> {
        self.requests.par_iter().zip(replies).enumerate().try_for_each(
            |(index, (request, reply))| {
                let (pk, sk) = &self.keys[index % KEYS];
                Ok(baseline::check(self.scheme, (pk, sk), request, reply)?)
            },
        )
    }
}
