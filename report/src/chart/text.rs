//! Writes text into a plot.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use pqcha_system::printable;

use super::colour;

/// A rectangle of a plot, to draw in.
pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(super) type DrawResult = Result<(), DrawingAreaErrorKind<io::Error>>;

/// The width that every letter is taken to have, since no font is at hand to measure it.
pub(super) const LETTER_WIDTH: i32 = 6;

pub(super) const FONT_SIZE: i32 = 14;
const FONT_FAMILY: &str = "sans-serif";

/// Returns the style of ordinary text.
pub(super) fn font() -> TextStyle<'static> {
    (FONT_FAMILY, FONT_SIZE).into_font().color(&colour::INK)
}

/// Returns the style of ordinary text whose position is on this `side`, at half its height.
pub(super) fn aligned(side: HPos) -> TextStyle<'static> {
    font().pos(Pos::new(side, VPos::Center))
}

/// Returns the style of a heading, which is aligned to the left.
pub(super) fn bold(size: i32) -> TextStyle<'static> {
    let style = (FONT_FAMILY, size, FontStyle::Bold).into_font().color(&colour::INK);
    style.pos(Pos::new(HPos::Left, VPos::Center))
}

/// Estimates the width of `text`, of which at most `most_letters` count.
pub(super) fn width_of(text: &str, most_letters: i32) -> i32 {
    LETTER_WIDTH * text.chars().take(most_letters as usize).count() as i32
}

/// Writes `text` at `position`. If it is wider than `room`, it is cut and ends with an ellipsis.
pub(super) fn write(
    canvas: &Canvas<'_>,
    text: &str,
    style: &TextStyle<'_>,
    position: (i32, i32),
    room: i32,
) -> DrawResult {
    let mut text = printable(text);
    let most_letters = (room / LETTER_WIDTH).max(1) as usize;
    if text.chars().count() > most_letters {
        text = text.chars().take(most_letters - 1).collect();
        text.push('…');
    }
    canvas.draw_text(&text, style, position)
}
