//! The software side of pqcha: the reference [`Model`], and the [`baseline`]s that PEs are timed against.
//!
//! The model is the oracle. It follows the standards line by line and shares no code with the
//! kernels. It is neither fast nor constant-time, and does not wipe its intermediate values.

mod anatomy;
pub mod baseline;
mod bits;
mod dsa;
mod gcm;
mod hash;
mod kem;
mod model;
mod part;
mod pre_hash;
mod resemblance;
mod revision;
mod ring;
mod seeded;
mod trace;

pub use anatomy::anatomy;
pub use dsa::Forgery;
#[doc(hidden)]
pub use gcm::Gcm;
#[doc(hidden)]
pub use kem::{Command, Form, Hashing, RingJob, Step, Units, Work};
pub use model::Model;
pub use part::Part;
pub use pre_hash::{PreHash, PreHasher};
#[doc(hidden)]
pub use resemblance::{resembles_ciphertext, resembles_signature};
pub use revision::Revision;
pub use seeded::Seeded;
pub use trace::{Trace, Value};
