//! Users' files, for pqcha's other crates: errors that name file and line, text in any encoding,
//! settings in TOML, results in JSON, and outputs that appear whole.
//!
//! Programs should use what `pqcha-kat` re-exports. The rest may change with any release.

mod decode;
mod error;
#[doc(hidden)]
pub mod json;
mod output;
#[doc(hidden)]
pub mod settings;

#[doc(hidden)]
pub use decode::decode;
pub use error::{FileError, printable};
#[doc(hidden)]
pub use error::{cannot_read, cannot_write, excerpt};
pub use output::{Output, Privacy};
#[doc(hidden)]
pub use output::{names_folder, write_whole};
