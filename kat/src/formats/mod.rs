//! The readers of vector files. Each turns a file into records, and this folder uses only `record`
//! and `plan`.
//!
//! | Module | Its job |
//! |---|---|
//! | `content`, `pipe` | Give the text of a file or a pipe |
//! | `entry`, `hex_words` | Hold one record's fields as they stand in the file, and read their values |
//! | `numbering` | Finds gaps and repeats in the records' numbers |
//! | `harness` | Makes the three calls of a record from its inputs and outputs |
//! | `text`, `cavp`, `acvp` | Read `key = value` files of schemes, those of functions, and ACVP's JSON |
//! | `checks` | Writes and reads pqcha's own file of checks |

pub(crate) mod acvp;
pub(crate) mod cavp;
pub(crate) mod checks;
pub(crate) mod content;
mod entry;
pub(crate) mod harness;
mod hex_words;
pub(crate) mod numbering;
pub(crate) mod pipe;
pub(crate) mod text;
