//! Runs the NIST calls of Kyber, Dilithium, ML-KEM and ML-DSA on TaPaSCo processing elements (PEs).
//!
//! The crate has four layers. Each uses only those below it.
//!
//! | Layer | Types | Job |
//! |---|---|---|
//! | Typed calls | [`Kem`], [`Dsa`], [`ML_KEM_768`], ... | Hold sizes as const generics, so a key of the wrong size does not compile |
//! | Requests | [`Request`], [`Reply`], [`Backend`], [`Pipeline`] | Make the same calls for a [`Scheme`] chosen at run time, singly or as a stream |
//! | The executor | [`Executor`], [`Call`], [`Stage`], [`spec`] | Runs any PE, with transfers, batches, deadlines, timing and guard bytes |
//! | The card | [`Device`], [`Instance`] | Offers memory and PE instances, as libtapasco does |
//!
//! No PE has a source of randomness, so every call takes the random bytes that it needs.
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
//! [`tapasco`] opens real cards. The crate `pqcha-devices` also opens the virtual card, and has an
//! example that runs without hardware.

mod bytes;
mod device;
mod error;
mod executor;
mod fault;
mod nist;
mod pes;
mod pipeline;
mod scheme;
pub mod spec;
mod sync;
#[cfg(unix)]
pub mod tapasco;

pub use bytes::{Bytes, Secret};
pub use device::simulation::{ChannelUse, Cycles, Extent};
pub use device::{Device, DeviceInfo, Instance, OWN_POLLING_TIME, PeInfo, RegisterWrite};
pub use error::{Error, Misconduct, Refusal};
pub use executor::Executor;
pub use executor::call::{Call, Completed};
pub use executor::cost::{BusCounts, Cost};
pub use executor::options::{Calling, Cancel, Options, Transfer};
pub use fault::{Breach, HardwareFault};
pub use nist::*;
pub use pes::builtin_pes;
pub use pipeline::Pipeline;
pub use pipeline::stage::{Stage, WORKERS_PER_INSTANCE, block_on};
pub use scheme::{Family, Field, Op, Part, Parts, Scheme, Shape, UnknownName, fold_name};
