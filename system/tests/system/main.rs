//! The runner for outside programs, the cache, and the reading and quoting of text.
#![allow(clippy::unwrap_used)]

mod cache;
#[cfg(target_os = "linux")]
mod runner;
mod text;
