//! Users' files, for pqcha's other crates: errors that name file and line, text in any encoding,
//! settings in TOML, results in JSON, and outputs that appear whole and destroy no file.
//!
//! Programs should use what `pqcha-kat` re-exports. The rest may change with any release.

mod cache;
mod decode;
mod draft;
mod error;
#[doc(hidden)]
pub mod json;
mod output;
mod quoting;
#[doc(hidden)]
pub mod settings;

#[doc(hidden)]
pub use cache::cache_folder;
#[doc(hidden)]
pub use decode::decode;
#[doc(hidden)]
pub use draft::{abandon_drafts, write_private, write_whole};
pub use error::{FileError, printable};
#[doc(hidden)]
pub use error::{cannot_read, cannot_write, excerpt};
pub use output::{Output, OutputKind, Privacy, Protection, Recognition};
#[doc(hidden)]
pub use output::{Planned, check_distinct, first_bytes, is_stdout, names_folder, write_set};
#[doc(hidden)]
pub use quoting::{csv_text, shell_word};
