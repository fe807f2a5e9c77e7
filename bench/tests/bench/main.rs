//! What a benchmark reports and refuses. Nothing here looks at how long anything takes.
#![allow(clippy::unwrap_used)]

mod cards;
mod link;
mod phases;
mod projection;
