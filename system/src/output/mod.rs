//! The files that users ask for. Each appears whole or not at all, and destroys no other file.
//!
//! | Module | Job |
//! |---|---|
//! | `file`, `set` | Writing one [`Output`], or many together |
//! | `protection` | The rule by which an output may take the place of a file |
//! | `kind`, `ledger` | How an earlier output is told from a file of the user's |
//! | `place`, `secret_stdout` | Where a path leads, and secrets on standard output |
//!
//! This folder may use the drafts, the cache and the errors.

mod file;
mod kind;
mod ledger;
mod place;
mod protection;
mod secret_stdout;
mod set;

pub use file::Output;
pub use kind::{OutputKind, Privacy, Recognition, first_bytes};
pub use place::{check_distinct, is_stdout, names_folder};
pub use protection::Protection;
pub use set::{Planned, replace_set, write_set};
