//! All that a run prints or writes. This folder uses `summary` and `record`.

mod acvp_response;
pub(crate) mod answers;
mod cycles;
mod json;
pub(crate) mod junit;
pub(crate) mod junit_file;
pub(crate) mod kinds;
mod saved_case;
mod terminal;

pub(crate) use saved_case::save_case;
