//! Runs the NIST calls of Kyber, Dilithium, ML-KEM and ML-DSA on TaPaSCo processing elements (PEs).
//!
//! The crate has four layers. Each uses only those below it.
//!
//! | Layer | Types | Job |
//! |---|---|---|
//! | Typed calls | [`Kem`], [`Dsa`], [`ML_KEM_768`], ... | Sizes as const generics: a wrong key does not compile |
//! | Requests | [`Request`], [`Reply`], [`Backend`], [`Pipeline`] | The same calls, for a [`Scheme`] chosen at run time, singly or as a stream |
//! | The executor | [`Executor`], [`Call`], [`spec`] | Transfers, batches, deadlines, timing and guard bytes for any PE |
//! | The card | [`Device`], [`Instance`] | Memory and PE instances, at libtapasco's level |
//!
//! No PE has a source of randomness, so every call takes the bytes that it needs.
//!
//! ```
//! use pqcha_runtime::{Backend, Error, Kem, ML_KEM_768, Secret};
//!
//! fn agree(card: &dyn Backend, seed: &Secret<64>, coins: &Secret<32>) -> Result<bool, Error> {
//!     let kem = ML_KEM_768.on(card);
//!     let (public_key, secret_key) = kem.generate_keys(seed)?;
//!     let (ciphertext, sent) = kem.encapsulate(&public_key, coins)?;
//!     Ok(kem.decapsulate(&secret_key, &ciphertext)? == sent)
//! }
//! ```
//!
//! [`tapasco`] opens real cards. `pqcha-devices` opens the virtual one too, and has an example that runs.

mod answer;
mod batch;
mod bytes;
mod call;
mod detached;
mod device;
mod error;
mod executor;
mod guard;
mod instances;
mod nist;
mod options;
mod pipeline;
mod plan;
mod request;
mod scheme;
mod simulation;
pub mod spec;
mod stage;
mod table;
#[cfg(unix)]
pub mod tapasco;
mod transport;
mod trip;
mod typed;

pub use bytes::{Bytes, Secret};
pub use call::{BusCounts, Call, Completed, Cost};
pub use device::{Device, DeviceInfo, Instance, PeInfo, RegisterWrite};
pub use error::{Error, Misconduct, Refusal};
pub use executor::Executor;
pub use options::{Calling, Cancel, Options, Transfer};
pub use pipeline::Pipeline;
pub use request::{Backend, Framing, Reply, Request};
pub use scheme::{Family, Op, Scheme, UnknownName};
#[doc(hidden)]
pub use simulation::ChannelUse;
pub use simulation::{Breach, Cycles, Extent, HardwareFault};
#[doc(hidden)]
pub use stage::{Stage, block_on};
pub use table::builtin_pes;
pub use typed::*;
