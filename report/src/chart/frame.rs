//! What stands around every plot: the title and the legend above it, and the sources below it.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::colour::Colour;
use super::text::{Canvas, DrawResult, LETTER_WIDTH, aligned, bold, width_of, write};

/// The width of every plot.
pub(super) const WIDTH: i32 = 920;

pub(super) const LEFT_MARGIN: i32 = 10;
const BOTTOM_MARGIN: i32 = 8;
const LINE_HEIGHT: i32 = 18;

const TITLE_Y: i32 = 16;
const TITLE_SIZE: i32 = 18;

/// The room for the title, whose letters are half as wide again as ordinary ones.
const TITLE_ROOM: i32 = WIDTH * 2 / 3;

/// Where the body begins if there is no legend.
const BELOW_TITLE: i32 = 34;

/// The middle of the legend's first line.
const LEGEND_Y: i32 = 42;

/// The way from the middle of the legend's last line to the body.
const BELOW_LEGEND: i32 = 14;

/// The width that an entry of the legend takes besides its name: its swatch, and the gap to the next.
const ENTRY_PADDING: i32 = 32;
const MOST_LETTERS_IN_ENTRY: i32 = 100;

/// The width of the patch of colour before a name, and the way from its left edge to the name.
pub(super) const SWATCH_WIDTH: i32 = 10;
pub(super) const SWATCH_TO_NAME: i32 = 15;

/// The way from the body to the middle of the first line of sources.
const ABOVE_SOURCES: i32 = 10;

/// The room for a line of sources. It is above the width, since the letters of prose are narrower
/// than [`LETTER_WIDTH`].
const SOURCE_ROOM: i32 = WIDTH + 60;

pub(crate) struct Frame {
    pub title: String,
    /// What each colour stands for.
    pub legend: Vec<(&'static str, Colour)>,
    /// The lines that say where the figures come from.
    pub sources: Vec<String>,
}

impl Frame {
    /// Writes the whole picture, around a body of `body_height` that `draw_body` fills. Returns `None`
    /// if anything cannot be drawn.
    pub(super) fn to_svg(
        &self,
        body_height: i32,
        draw_body: impl FnOnce(&Canvas<'_>) -> DrawResult,
    ) -> Option<String> {
        let legend_positions = self.legend_positions();
        let body_top = legend_positions.last().map_or(BELOW_TITLE, |(_, y)| y + BELOW_LEGEND);
        let body_bottom = body_top + body_height;
        let height = body_bottom + LINE_HEIGHT * self.sources.len() as i32 + BOTTOM_MARGIN;

        let draw = |canvas: Canvas<'_>| {
            canvas.fill(&WHITE)?;
            write(&canvas, &self.title, &bold(TITLE_SIZE), (LEFT_MARGIN, TITLE_Y), TITLE_ROOM)?;
            self.draw_legend(&canvas, &legend_positions)?;
            self.draw_sources(&canvas, body_bottom)?;
            draw_body(&canvas.clone().shrink((0, body_top), (WIDTH, body_height)))?;
            canvas.present()
        };
        let mut svg = String::new();
        let backend = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32));
        draw(backend.into_drawing_area()).ok()?;
        Some(svg)
    }

    /// Finds where each entry of the legend begins. An entry that does not fit begins a new line.
    fn legend_positions(&self) -> Vec<(i32, i32)> {
        let mut positions = Vec::new();
        let mut x = LEFT_MARGIN;
        let mut y = LEGEND_Y;
        for (name, _) in &self.legend {
            let width = width_of(name, MOST_LETTERS_IN_ENTRY) + ENTRY_PADDING;
            if x + width > WIDTH {
                x = LEFT_MARGIN;
                y += LINE_HEIGHT;
            }
            positions.push((x, y));
            x += width;
        }
        positions
    }

    fn draw_legend(&self, canvas: &Canvas<'_>, positions: &[(i32, i32)]) -> DrawResult {
        let room = MOST_LETTERS_IN_ENTRY * LETTER_WIDTH;
        for ((name, colour), &(x, y)) in self.legend.iter().zip(positions) {
            let corners = [(x, y - SWATCH_WIDTH / 2), (x + SWATCH_WIDTH, y + SWATCH_WIDTH / 2)];
            canvas.draw(&Rectangle::new(corners, colour.filled()))?;
            write(canvas, name, &aligned(HPos::Left), (x + SWATCH_TO_NAME, y), room)?;
        }
        Ok(())
    }

    fn draw_sources(&self, canvas: &Canvas<'_>, body_bottom: i32) -> DrawResult {
        let mut y = body_bottom + ABOVE_SOURCES;
        for source in &self.sources {
            write(canvas, source, &aligned(HPos::Left), (LEFT_MARGIN, y), SOURCE_ROOM)?;
            y += LINE_HEIGHT;
        }
        Ok(())
    }
}
