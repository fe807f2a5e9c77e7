//! Cards through libtapasco, which is loaded at run time by its C ABI.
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

mod abi;
mod card;
mod checksum;
mod library;
mod link;
mod loader;
mod locate;
mod turn;

pub use card::Card;
#[doc(hidden)]
pub use library::may_be_in_use;
pub use library::{CardInfo, EMULATED_VENDOR, Library};
#[doc(hidden)]
pub use link::cache;
