//! What pqcha hands to TaPaSCo: a workspace with kernels, IP and job files.

#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod jobs;
pub(crate) mod workspace;
