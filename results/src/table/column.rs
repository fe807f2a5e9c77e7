//! One column of a table: its head, its alignment, and its place on a terminal.

use pqcha_system::printable;

/// One column of a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(super) head: String,
    pub(super) is_flush_right: bool,
    /// The spaces before the column on a terminal, if they are not the usual ones.
    pub(super) gap: Option<u16>,
    /// The least number of characters that the column takes on a terminal, without its gap.
    pub(super) width: u16,
}

impl Column {
    /// Makes a column that is set flush left.
    pub fn left(head: &str) -> Self {
        Self { head: printable(head), is_flush_right: false, gap: None, width: 0 }
    }

    /// Makes a column that is set flush right.
    pub fn right(head: &str) -> Self {
        Self { is_flush_right: true, ..Self::left(head) }
    }

    /// Sets the spaces before the column on a terminal. Otherwise the first column has none, and
    /// every other has two.
    pub fn gap(self, spaces: u16) -> Self {
        Self { gap: Some(spaces), ..self }
    }

    /// Sets the least width of the column on a terminal, so that tables below each other line up.
    /// A longer cell widens the column.
    pub fn width(self, characters: u16) -> Self {
        Self { width: characters, ..self }
    }
}
