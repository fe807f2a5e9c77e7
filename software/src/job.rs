//! One call of any function that belongs to no scheme.

use pqcha_runtime::spec::Function;
use pqcha_runtime::{Bytes, Call, Refusal};

use crate::blocks::BlockJob;
use crate::functions::{GcmJob, HashJob, RingJob};

/// The outputs of a call, under the names of the PE's arguments.
pub type Outputs = Vec<(&'static str, Bytes)>;

/// A call of a [`StandardFunction`](crate::standard::StandardFunction), with all its inputs.
#[derive(Clone)]
pub enum Job {
    /// A call of a function of FIPS 202.
    Hash(HashJob),
    /// A call of AES-256-GCM, in either direction.
    Gcm(GcmJob),
    /// A job for a ring PE.
    Ring(RingJob),
    /// A call of a lone block.
    Block(BlockJob),
}

impl Job {
    /// Makes the call of a PE with the arguments `interface`.
    pub fn call(&self, interface: &Function) -> Call<'_> {
        match self {
            Self::Hash(job) => job.call(interface),
            Self::Gcm(job) => job.call(),
            Self::Ring(job) => job.call(),
            Self::Block(job) => job.call(),
        }
    }

    /// Names the arguments that hold its outputs.
    pub fn output_names(&self) -> &'static [&'static str] {
        match self {
            Self::Hash(_) | Self::Ring(_) => &["out"],
            Self::Gcm(GcmJob { tag: None, .. }) => &["ct", "tag"],
            Self::Gcm(_) => &["pt"],
            Self::Block(job) => job.output_names(),
        }
    }

    /// Returns the outputs according to the model, or its refusal.
    pub fn modelled(&self) -> Result<Outputs, Refusal> {
        let values = match self {
            Self::Hash(job) => vec![job.modelled()],
            Self::Ring(job) => vec![job.modelled()],
            Self::Block(job) => vec![job.modelled()],
            Self::Gcm(job @ GcmJob { tag: None, .. }) => {
                let (ciphertext, tag) = job.sealed();
                vec![ciphertext, tag]
            }
            Self::Gcm(job) => vec![job.opened().ok_or(Refusal::Tag)?],
        };
        let names = self.output_names().iter().copied();
        Ok(names.zip(values.into_iter().map(Bytes::from)).collect())
    }
}
