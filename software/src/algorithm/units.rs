//! The places where hardware can take over a part of a model's work.

use crate::functions::{HashFunction, HashJob, RingJob};

/// What the host is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Hashing.
    Keccak,
    /// Transforms and products of polynomials.
    Ring,
    /// Turning random bytes into polynomials.
    Sampling,
    /// Encoding, compression, comparison, and laying out what a PE is given.
    Coding,
}

/// Hardware beside the host. Whatever a method does not answer is left to the model.
pub trait Units {
    /// Hears that the host does `work` from now on.
    fn enter(&self, _work: Work) {}

    /// Answers `jobs`, which are of one function and do not depend on each other. Each answer has
    /// the length that its job asks for.
    fn hash(&self, _jobs: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        None
    }

    /// Answers the job that `make_job` makes. Units that do not take it need not have it made.
    fn ring(&self, _make_job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        None
    }
}

/// No hardware at all.
pub(crate) struct HostAlone;

impl Units for HostAlone {}

impl dyn Units + '_ {
    /// Hashes each of `messages` to `length` bytes, on the units or else on the host.
    pub(crate) fn hash_all(
        &self,
        function: HashFunction,
        messages: impl IntoIterator<Item = Vec<u8>>,
        length: usize,
    ) -> Vec<Vec<u8>> {
        let jobs: Vec<_> =
            messages.into_iter().map(|message| HashJob { function, message, length }).collect();
        self.hash(&jobs).unwrap_or_else(|| {
            self.doing(Work::Keccak, || jobs.iter().map(HashJob::modelled).collect())
        })
    }

    /// Hashes the concatenation of `parts` to `length` bytes, on the units or else on the host.
    pub(crate) fn hash_one(
        &self,
        function: HashFunction,
        parts: &[&[u8]],
        length: usize,
    ) -> Vec<u8> {
        self.hash_all(function, [parts.concat()], length).concat()
    }

    /// Runs `task` on the host, and has its time count as `work`.
    pub(crate) fn doing<T>(&self, work: Work, task: impl FnOnce() -> T) -> T {
        self.enter(work);
        let result = task();
        self.enter(Work::Coding);
        result
    }
}
