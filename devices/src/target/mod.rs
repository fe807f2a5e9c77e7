//! Turns a device's name into an open [`Target`]. This is the only module that names every device.

#[cfg(target_os = "linux")]
pub(crate) mod composition;
pub(crate) mod handle;
mod kernels;
pub(crate) mod mapping;
pub(crate) mod name;
pub(crate) mod open;
pub(crate) mod survey;
