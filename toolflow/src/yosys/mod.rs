//! Has Yosys read a core, and then run some commands on it.
//!
//! Yosys works in the cache, and reads the core's files through links. This folder may use `tools`.
//!
//! | Module | Job |
//! |---|---|
//! | `links`, `sources` | The links to the core's files; finding those files |
//! | `places` | From the places that Yosys notes to the user's files and lines |
//! | `script`, `*.j2` | What Yosys is told to do |
//! | `run` | Running Yosys with either of its front ends |

mod links;
mod places;
mod run;
mod script;
mod sources;

pub(crate) use places::Places;
pub(crate) use run::run;
pub(crate) use script::{Commands, Scripts};
pub(crate) use sources::{Sources, manifest_error};
