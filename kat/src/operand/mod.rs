//! The inputs of a single call: keys, ciphertexts, signatures and messages, raw or as hex.
//!
//! Each module uses only those above it. Of the rest of the crate, they use the limits, `problem`
//! and the reader of pipes.
//!
//! | Module | Its job |
//! |---|---|
//! | `words` | Splits hex text into runs of digits |
//! | `readings` | Decides what those runs mean |
//! | `collector` | Keeps the bytes in memory that is wiped |
//! | `file` | Reads one file or standard input: [`Operand`] |
//! | `given` | Reads the `NAME=VALUE` arguments of a call of any function: [`Given`] |

mod collector;
mod file;
mod given;
mod readings;
mod words;

pub use file::Operand;
pub use given::Given;
