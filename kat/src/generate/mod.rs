//! Writes vector files from the reference model. This folder uses `formats` and `checks`.

mod gcm;
pub(crate) mod official;
mod response;

pub use gcm::write_gcm;
pub use official::{OfficialCall, official_calls};
pub use response::Generator;
