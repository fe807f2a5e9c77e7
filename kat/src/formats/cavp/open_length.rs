//! An output whose length the file does not state: a GCM tag, or SHAKE's output.
//!
//! The start of such a value is a right answer too, so no comparison can show that it was cut.

use crate::formats::entry::{CUT_SHORT, Entry};
use crate::problem::Problem;

/// The lengths that one field has had in the records so far.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum EarlierLengths {
    #[default]
    None,
    All(usize),
    Various,
}

impl EarlierLengths {
    pub fn add(&mut self, bytes: usize) {
        *self = match *self {
            Self::None => Self::All(bytes),
            Self::All(usual) if usual == bytes => Self::All(bytes),
            _ => Self::Various,
        };
    }

    /// Fails if the file ends inside the value of `key`, which has `bytes` bytes, unless every
    /// earlier record has that length too.
    pub fn check_end(self, entry: &Entry, key: &str, bytes: usize) -> Result<(), Problem> {
        if !entry.ends_inside(key) || self == Self::All(bytes) {
            return Ok(());
        }
        let cause = match self {
            Self::All(usual) => format!("has {bytes} bytes; all the others have {usual}"),
            _ => format!("has {bytes} bytes, and nothing states its length"),
        };
        Err(may_be_cut(entry, key, &cause))
    }
}

/// Makes the problem with a value in which the file ends.
pub(super) fn may_be_cut(entry: &Entry, key: &str, cause: &str) -> Problem {
    entry.problem(key, cause).hint(format!("{CUT_SHORT} If it is whole, end its line"))
}
