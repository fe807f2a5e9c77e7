//! Opens real cards through libtapasco, which is loaded at run time and called by its C interface.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use pqcha_runtime::tapasco::Library;
//! use pqcha_runtime::{Executor, Options};
//!
//! let card = Library::find()?.open(0)?;
//! let executor = Executor::new(Arc::new(card), Options::default());
//! # Ok::<(), pqcha_runtime::Error>(())
//! ```

// `locate` finds the library. `link`, with `cache` and `checksum`, makes a shared object of it. `dlopen`
// loads that object, and `abi` holds its functions.
//
// `library` lists and opens cards, with `driver_lock` to keep away from busy ones and `advice` for its
// errors. `card` and `instance` implement the traits of `device`, and share their `handles`. `bounce`
// tells `card` how much of the library's DMA buffers to clear, and `settings` reads the library's settings.
// `poller` lets one thread wait for the interrupts of all instances.
//
// This folder uses `device`, `spec`, `sync` and `error`, and nothing of the executor. All of the crate's
// unsafe code is here.

mod abi;
mod advice;
mod bounce;
mod cache;
mod card;
mod checksum;
mod dlopen;
mod driver_lock;
mod handles;
mod instance;
mod library;
mod link;
mod locate;
mod poller;
mod settings;

pub use advice::may_be_in_use;
pub use cache::cache;
pub use card::Card;
pub use library::{CardInfo, EMULATED_VENDOR, Library};
