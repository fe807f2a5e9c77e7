//! The colours of all plots. The hues are Okabe and Ito's, which stay apart for the colour-blind.

use plotters::style::RGBColor;

pub(crate) type Colour = RGBColor;

pub(crate) const BLUE: Colour = RGBColor(0, 114, 178);
pub(crate) const SKY: Colour = RGBColor(86, 180, 233);
pub(crate) const GREEN: Colour = RGBColor(0, 158, 115);
pub(crate) const ORANGE: Colour = RGBColor(230, 159, 0);
pub(crate) const RED: Colour = RGBColor(213, 94, 0);
pub(crate) const PURPLE: Colour = RGBColor(204, 121, 167);
pub(crate) const GREY: Colour = RGBColor(140, 140, 140);

/// The colour of text.
pub(crate) const INK: Colour = RGBColor(30, 30, 30);

/// The colour of the lines behind the data.
pub(super) const GRID: Colour = RGBColor(228, 228, 228);
