//! Reads the files that users give to pqcha. It may use only the errors.
//!
//! | Module | Job |
//! |---|---|
//! | `decode`, `line_ends` | From a file's bytes to UTF-8 with LF line ends |
//! | `text_file` | What TOML and JSON files share: the limit on size, the `schema`, the lines |
//! | `settings`, `json` | TOML and JSON, with the line and the cause of each mistake |

mod decode;
pub mod json;
mod line_ends;
pub mod settings;
mod text_file;

pub use decode::decode;
