//! Two kinds of plot, as SVG: rows of bars, and lines. Each has its title and its sources inside.

mod frame;
mod lines;
mod rows;

pub(crate) use frame::{Colour, Heading, colour};
pub(crate) use lines::{Line, Lines, Stroke};
pub(crate) use rows::{Mark, Panel, Row, Rows};
