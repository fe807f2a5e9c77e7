//! What pqcha hands to TaPaSCo: a workspace with our kernels, RTL cores as IP, and job files.
//!
//! `pqcha_devices` packs a core as IP. This folder may use the crate's error and `stored`.
//!
//! | Module | Job |
//! |---|---|
//! | `pe_names` | The names by which TaPaSCo knows our PEs |
//! | `tapasco_jobs` | The job files for TaPaSCo alone |
//! | `examples` | The example sweep files, from the templates in `examples/` |
//! | `export` | Writing a workspace |
//! | `workspace` | Finding the user's edits in a workspace |

mod examples;
mod export;
pub(crate) mod pe_names;
pub(crate) mod tapasco_jobs;
pub(crate) mod workspace;

pub use export::{Exported, export, job_files};
