//! Three kinds of plot, as SVG: the [`BarChart`], the [`LineChart`] and the [`CurveChart`].
//!
//! Each has its title and its sources inside, so that it can go into a paper as it is. `frame` draws
//! those, and `colour`, `text` and `axis` have the rest of what they share. All positions and
//! sizes are in pixels. The folder knows no kind of result.

mod axis;
mod bars;
pub(crate) mod colour;
mod curves;
mod frame;
mod lines;
mod text;

pub(crate) use axis::extremes;
pub(crate) use bars::{Bar, BarChart, Panel, Row, Scale, Segment};
pub(crate) use colour::Colour;
pub(crate) use curves::CurveChart;
pub(crate) use frame::Frame;
pub(crate) use lines::{Highlight, Line, LineChart, Point, Side, Stroke, Ticks};
