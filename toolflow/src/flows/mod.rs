//! The flows of a sweep, each a way from sources to figures.

pub(crate) mod open;
pub(crate) mod tapasco;
