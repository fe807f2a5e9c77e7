//! The software side of pqcha: the reference [`Model`], and the baselines that PEs are timed against.
//!
//! The model is the oracle. It follows the standards line by line and shares no code with the
//! kernels. It is neither fast nor constant-time, and does not wipe its intermediate values.
//!
//! Each module uses only those above it.
//!
//! | Module | What is in it |
//! |---|---|
//! | `primitives` | Keccak, polynomial rings, bit packing, and the generators of test inputs |
//! | [`functions`] | The functions that belong to no scheme: hashes, AES-256-GCM and ring jobs |
//! | [`secrets`] | How a secret of a call is varied, for the tests of timing, residue and power |
//! | [`baselines`] | How a call of an optimised library is timed |
//! | [`algorithm`] | The trait [`Algorithm`], and the types in its methods |
//! | [`schemes`] | One folder for each algorithm, and the table of them |
//! | [`blocks`] | The NTTs and products of each algorithm's ring, as lone blocks with their conventions |
//! | `job`, `standard` | A call of any function or block; the table of them. [`functions`] re-exports both |
//! | `model` | The [`Model`], which answers for any scheme |

pub mod algorithm;
pub mod baselines;
pub mod blocks;
pub mod functions;
mod job;
mod model;
mod primitives;
pub mod schemes;
pub mod secrets;
mod standard;

pub use algorithm::Algorithm;
pub use model::Model;
pub use primitives::drbg::Drbg;
pub use primitives::seeded::Seeded;
