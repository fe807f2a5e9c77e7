//! The functions that belong to no scheme, and for which pqcha has a model and tests: the hashes of
//! FIPS 202, AES-256-GCM, and the jobs of a ring PE. They use only the primitives.

mod gcm;
mod hash;
mod pre_hash;
pub(crate) mod ring;

pub use gcm::GcmJob;
pub use hash::{HashFunction, HashJob};
pub use pre_hash::{PreHash, PreHasher};
pub use ring::{Command, MatrixForm, Opcode, RingJob, RingWork};

pub use crate::job::{Job, Outputs};
pub use crate::standard::StandardFunction;
