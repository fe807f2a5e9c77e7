//! How pqcha's other crates deal with the machine that they run on.
//!
//! | Part | What it does |
//! |---|---|
//! | `input` | Reads users' files: text ([`decode`]), TOML ([`settings`]) and JSON ([`json`]) |
//! | `output` | Writes files that appear whole and destroy no other file ([`Output`]) |
//! | [`cache`] | Keeps what took long to make, under a digest of all that it was made from |
//! | [`tool`] | Finds, runs and ends outside programs |
//! | `draft` | Gives a finished file its name in one step, for the outputs and the cache |
//! | `error`, `quoting` | Errors that name file and line ([`FileError`]), and users' text kept as text |
//! | `hint`, `advance` | Commands that messages suggest ([`Hint`]), and the progress of long work ([`Advance`]) |
//!
//! Of pqcha's crates it may use only the runtime. Programs should use what `pqcha-kat` re-exports,
//! since the rest may change with any release.

mod advance;
pub mod cache;
mod draft;
mod error;
mod hint;
mod input;
mod output;
mod quoting;
pub mod tool;

pub use advance::Advance;
pub use draft::{abandon_drafts, write_private, write_whole};
pub use error::{FileError, cannot_read, cannot_write};
pub use hint::Hint;
pub use input::{decode, json, settings};
pub use output::{
    Output, OutputKind, Planned, Privacy, Protection, Recognition, check_distinct, first_bytes,
    is_stdout, names_folder, replace_set, write_set,
};
pub use quoting::{csv_text, excerpt, printable, shell_word};
