//! The places where hardware can take a part of the model's ML-KEM.
#![allow(missing_docs, reason = "only for the other crates of pqcha")]

use super::ring_job::RingJob;
use crate::hash::{sha3_256, sha3_512, shake128, shake256};

/// What the host is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Keccak,
    Ring,
    Sampling,
    /// Encoding, compression, comparison, and laying out what a PE is given.
    Coding,
}

/// One call of a function of FIPS 202, by its name in a manifest.
#[derive(Clone)]
pub struct Hashing {
    pub function: &'static str,
    pub message: Vec<u8>,
    pub length: usize,
}

impl Hashing {
    pub fn modelled(&self) -> Vec<u8> {
        let parts = [&self.message[..]];
        match self.function {
            "sha3-256" => sha3_256(&parts).into(),
            "sha3-512" => sha3_512(&parts).into(),
            "shake128" => shake128(&parts).bytes(self.length),
            _ => shake256(&parts).bytes(self.length),
        }
    }

    pub fn permutations(&self) -> usize {
        let rate = match self.function {
            "sha3-512" => 72,
            "shake128" => 168,
            _ => 136,
        };
        self.message.len() / rate + self.length.div_ceil(rate)
    }
}

/// By default, everything is left to the model. An answer has the length that was asked for.
pub trait Units {
    /// The host does `work` from now on.
    fn enter(&self, _work: Work) {}

    /// The calls are of one function, and do not depend on each other.
    fn hash(&self, _calls: &[Hashing]) -> Option<Vec<Vec<u8>>> {
        None
    }

    /// A unit that takes the job has `job` make it.
    fn ring(&self, _job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        None
    }
}

pub(crate) struct HostAlone;

impl Units for HostAlone {}

impl dyn Units + '_ {
    pub(super) fn hash_all(
        &self,
        function: &'static str,
        messages: impl IntoIterator<Item = Vec<u8>>,
        length: usize,
    ) -> Vec<Vec<u8>> {
        let calls: Vec<_> =
            messages.into_iter().map(|message| Hashing { function, message, length }).collect();
        self.hash(&calls).unwrap_or_else(|| {
            self.doing(Work::Keccak, || calls.iter().map(Hashing::modelled).collect())
        })
    }

    pub(super) fn h(&self, parts: &[&[u8]]) -> Vec<u8> {
        self.hash_all("sha3-256", [parts.concat()], 32).concat()
    }

    pub(super) fn g(&self, parts: &[&[u8]]) -> Vec<u8> {
        self.hash_all("sha3-512", [parts.concat()], 64).concat()
    }

    pub(super) fn j(&self, parts: &[&[u8]]) -> Vec<u8> {
        self.hash_all("shake256", [parts.concat()], 32).concat()
    }

    pub(super) fn doing<T>(&self, work: Work, task: impl FnOnce() -> T) -> T {
        self.enter(work);
        let result = task();
        self.enter(Work::Coding);
        result
    }
}
