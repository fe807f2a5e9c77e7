//! Writes vector files from the reference model. This folder uses `formats` and `checks`.

mod checks;
mod gcm;
mod memories;
pub(crate) mod official;
mod response;

pub use checks::CheckSet;
pub use gcm::write_gcm;
pub use official::{OfficialCall, official_calls};
pub use response::Generator;
