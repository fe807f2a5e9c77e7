//! What all plots share: the title, the legend, the sources and the colours.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use pqcha_system::printable;

pub(crate) type Colour = RGBColor;
pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) const WIDTH: i32 = 920;

/// No font is at hand, so this stands for the width of a letter.
pub(super) const LETTER: i32 = 6;

const LINE: i32 = 18;

/// Okabe and Ito's, which stay apart for the colour-blind.
pub(crate) mod colour {
    use super::{Colour, RGBColor};

    pub const BLUE: Colour = RGBColor(0, 114, 178);
    pub const SKY: Colour = RGBColor(86, 180, 233);
    pub const GREEN: Colour = RGBColor(0, 158, 115);
    pub const ORANGE: Colour = RGBColor(230, 159, 0);
    pub const RED: Colour = RGBColor(213, 94, 0);
    pub const PURPLE: Colour = RGBColor(204, 121, 167);
    pub const GREY: Colour = RGBColor(140, 140, 140);
    pub const INK: Colour = RGBColor(30, 30, 30);
    pub const GRID: Colour = RGBColor(228, 228, 228);
}

pub(crate) struct Heading {
    pub title: String,
    pub legend: Vec<(String, Colour)>,
    /// Lines under the plot.
    pub sources: Vec<String>,
}

pub(super) fn font() -> TextStyle<'static> {
    ("sans-serif", 14).into_font().color(&colour::INK)
}

/// At most `room` pixels of `text`.
pub(super) fn write(
    area: &Area<'_>,
    text: &str,
    style: &TextStyle<'_>,
    at: (i32, i32),
    room: i32,
) -> Drawn {
    let (text, most) = (printable(text), (room / LETTER).max(1) as usize);
    let fits = text.chars().count() <= most;
    let text = if fits { text } else { text.chars().take(most - 1).chain(['…']).collect() };
    area.draw_text(&text, style, at)
}

pub(super) fn anchored(style: TextStyle<'static>, side: HPos) -> TextStyle<'static> {
    style.pos(Pos::new(side, VPos::Center))
}

pub(super) fn bold(size: i32) -> TextStyle<'static> {
    anchored(("sans-serif", size, FontStyle::Bold).into_font().color(&colour::INK), HPos::Left)
}

/// Whether an axis can show it. A file may hold any number.
pub(super) fn is_drawable(value: f64) -> bool {
    (1e-6..1e15).contains(&value)
}

/// Whole decades around `values`.
pub(super) fn decades(values: impl Iterator<Item = f64> + Clone) -> Option<Range<f64>> {
    let exponents = values.filter(|&it| is_drawable(it)).map(f64::log10);
    let (low, high) = (exponents.clone().reduce(f64::min)?, exponents.reduce(f64::max)?);
    Some(10f64.powf((low - 0.2).floor())..10f64.powf((high + 0.02).ceil()))
}

impl Heading {
    /// Where each entry of the legend starts.
    fn places(&self) -> Vec<(i32, i32)> {
        let (mut x, mut y) = (10, 42);
        let place = |(name, _): &(String, Colour)| {
            let width = (LETTER * name.chars().count().min(100) as i32) + 32;
            if x + width > WIDTH {
                (x, y) = (10, y + LINE);
            }
            x += width;
            (x - width, y)
        };
        self.legend.iter().map(place).collect()
    }

    /// The whole picture, around a body of `height` pixels.
    pub(super) fn frame(
        &self,
        height: i32,
        body: impl FnOnce(&Area<'_>) -> Drawn,
    ) -> Option<String> {
        let (places, left) = (self.places(), anchored(font(), HPos::Left));
        let top = places.last().map_or(34, |it| it.1 + 14);
        let all = top + height + LINE * self.sources.len() as i32 + 8;
        let mut svg = String::new();
        let draw = |root: Area<'_>| {
            root.fill(&WHITE)?;
            write(&root, &self.title, &bold(18), (10, 16), WIDTH * 2 / 3)?;
            for ((name, colour), &(x, y)) in self.legend.iter().zip(&places) {
                root.draw(&Rectangle::new([(x, y - 5), (x + 10, y + 5)], colour.filled()))?;
                write(&root, name, &left, (x + 15, y), 100 * LETTER)?;
            }
            for (source, line) in self.sources.iter().zip(0..) {
                write(&root, source, &left, (10, top + height + LINE * line + 10), WIDTH + 60)?;
            }
            body(&root.clone().shrink((0, top), (WIDTH, height)))?;
            root.present()
        };
        draw(SVGBackend::with_string(&mut svg, (WIDTH as u32, all as u32)).into_drawing_area())
            .ok()?;
        Some(svg)
    }
}
