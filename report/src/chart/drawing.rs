//! A picture as a list of paths and labels, which is laid out once and then written in some format.
//!
//! Lengths are in em of ordinary text. The origin is at the top left, and y grows downwards.

use super::style::{self, Colour, Dash, Fill, Hatching, Marker, Stroke};
use super::text::{Paragraph, Type};

/// The widths of a line of data, and of every other line.
const DATA_LINE: f64 = 0.12;
const THIN_LINE: f64 = 0.06;

/// The way from one line of a hatching to the next, along the bar.
const HATCHING_STEP: f64 = 0.45;

/// The height of a line of text from its ascenders to its descenders, in the size of the text.
const TEXT_HEIGHT: f64 = 1.17;

/// The way from the middle of a line of text to its baseline, in the size of the text.
const MIDDLE_TO_BASELINE: f64 = 0.345;

pub(super) type Position = (f64, f64);

/// Where a plot is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Medium {
    /// The HTML page: 923 pixels, with text of 13.
    Screen,
    /// A column of a paper: 84 mm, with text of 7 points.
    Column,
}

impl Medium {
    pub fn width(self) -> f64 {
        match self {
            Self::Screen => 71.0,
            Self::Column => 34.0,
        }
    }

    /// Returns the size of ordinary text, in pixels or in points.
    pub fn em(self) -> f64 {
        match self {
            Self::Screen => 13.0,
            Self::Column => 7.0,
        }
    }

    /// Breaks `text` into lines. A browser finds a font for every character, but a PDF has only ours.
    pub fn paragraph(self, style: Type, text: &str, width: f64, most_lines: usize) -> Paragraph {
        match self {
            Self::Screen => style.paragraph(text, width, most_lines),
            Self::Column => style.paragraph(&style.spelled_out(text), width, most_lines),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rectangle {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rectangle {
    pub fn around((x, y): Position, width: f64, height: f64) -> Self {
        Self {
            left: x - width / 2.0,
            top: y - height / 2.0,
            right: x + width / 2.0,
            bottom: y + height / 2.0,
        }
    }

    pub fn centre(&self) -> Position {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let side_by_side = self.right <= other.left || other.right <= self.left;
        let one_above = self.bottom <= other.top || other.bottom <= self.top;
        !side_by_side && !one_above
    }

    pub fn contains(&self, other: &Self) -> bool {
        let across = self.left <= other.left && other.right <= self.right;
        across && self.top <= other.top && other.bottom <= self.bottom
    }

    pub fn corners(&self) -> Vec<Position> {
        let Self { left, top, right, bottom } = *self;
        vec![(left, top), (right, top), (right, bottom), (left, bottom)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dash: Dash,
}

impl Pen {
    pub const fn thin(colour: Colour) -> Self {
        Self { colour, width: THIN_LINE, dash: Dash::Solid }
    }
}

/// Some polylines or polygons that look alike.
#[derive(Debug)]
pub(super) struct Path {
    pub parts: Vec<Vec<Position>>,
    pub is_closed: bool,
    pub fill: Option<Colour>,
    pub pen: Pen,
}

/// One line of text.
#[derive(Debug)]
pub(super) struct Label {
    pub text: String,
    pub style: Type,
    pub centre: Position,
    /// Whether the text reads from the bottom upwards.
    pub is_turned: bool,
}

impl Label {
    pub fn width(&self) -> f64 {
        self.style.width_of(&self.text)
    }

    /// Returns the point at which the baseline begins.
    pub fn origin(&self) -> Position {
        let (x, y) = self.centre;
        let back = self.width() / 2.0;
        let down = MIDDLE_TO_BASELINE * self.style.size;
        if self.is_turned { (x + down, y + back) } else { (x - back, y + down) }
    }

    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests of the layout ask for it"))]
    pub fn bounds(&self) -> Rectangle {
        let height = TEXT_HEIGHT * self.style.size;
        if self.is_turned {
            Rectangle::around(self.centre, height, self.width())
        } else {
            Rectangle::around(self.centre, self.width(), height)
        }
    }
}

/// The side of a paragraph whose position is given.
#[derive(Clone, Copy)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

/// One picture. Its labels lie above all its paths.
#[derive(Debug)]
pub(super) struct Drawing {
    pub medium: Medium,
    /// The height so far. A layout works downwards, and adds to it.
    pub height: f64,
    pub paths: Vec<Path>,
    pub labels: Vec<Label>,
}

impl Drawing {
    pub fn new(medium: Medium) -> Self {
        Self { medium, height: 0.0, paths: Vec::new(), labels: Vec::new() }
    }

    /// Writes `paragraph` downwards from `top`.
    pub fn write(&mut self, paragraph: &Paragraph, align: Align, (x, top): Position) {
        for (index, line) in paragraph.lines.iter().enumerate() {
            let half_width = paragraph.style.width_of(line) / 2.0;
            let centre_x = match align {
                Align::Left => x + half_width,
                Align::Centre => x,
                Align::Right => x - half_width,
            };
            let centre = (centre_x, top + (index as f64 + 0.5) * paragraph.line_height());
            let text = line.clone();
            self.labels.push(Label { text, style: paragraph.style, centre, is_turned: false });
        }
    }

    /// Writes `paragraph` with its middle at the height `y`.
    pub fn write_level(&mut self, paragraph: &Paragraph, align: Align, (x, y): Position) {
        self.write(paragraph, align, (x, y - paragraph.height() / 2.0));
    }

    pub fn line(&mut self, points: Vec<Position>, pen: Pen) {
        self.paths.push(Path { parts: vec![points], is_closed: false, fill: None, pen });
    }

    pub fn outline(&mut self, rectangle: Rectangle, fill: Option<Colour>, pen: Pen) {
        self.paths.push(Path { parts: vec![rectangle.corners()], is_closed: true, fill, pen });
    }

    /// Draws a bar with its outline and its hatching.
    pub fn bar(&mut self, bar: Rectangle, fill: Fill) {
        let pen = Pen::thin(style::INK);
        self.outline(bar, Some(fill.colour), pen);
        let parts = match fill.hatching {
            Hatching::None => Vec::new(),
            Hatching::Rising => diagonals(bar, true),
            Hatching::Falling => diagonals(bar, false),
            Hatching::Crossed => [diagonals(bar, true), diagonals(bar, false)].concat(),
            Hatching::Upright => {
                steps(bar.left, bar.right).map(|x| vec![(x, bar.top), (x, bar.bottom)]).collect()
            }
        };
        if !parts.is_empty() {
            self.paths.push(Path { parts, is_closed: false, fill: None, pen });
        }
    }

    /// Draws the line of `stroke` through `points`, if it has a line.
    pub fn join(&mut self, points: &[Position], stroke: Stroke) {
        if let Some(dash) = stroke.dash
            && points.len() > 1
        {
            self.line(points.to_vec(), Pen { colour: stroke.colour, width: DATA_LINE, dash });
        }
    }

    /// Draws the marker of `stroke` on each of `points`, if it has a marker.
    pub fn mark(&mut self, points: &[Position], stroke: Stroke) {
        let Some(marker) = stroke.marker else { return };
        let fill = match marker {
            Marker::Ring => None,
            _ if stroke.is_hollow => Some(style::WHITE),
            _ => Some(stroke.colour),
        };
        let parts = points.iter().map(|&point| marker.corners(point)).collect();
        let pen = Pen { colour: stroke.colour, width: 0.75 * DATA_LINE, dash: Dash::Solid };
        self.paths.push(Path { parts, is_closed: true, fill, pen });
    }
}

/// Lists the places of the lines of a hatching between `from` and `to`.
fn steps(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (1..).map(move |index| from + HATCHING_STEP * f64::from(index)).take_while(move |&x| x < to)
}

/// Lists lines at 45 degrees, cut to `bar`.
fn diagonals(bar: Rectangle, is_rising: bool) -> Vec<Vec<Position>> {
    let height = bar.bottom - bar.top;
    let diagonal = |start: f64| {
        let at =
            |x: f64| (x, if is_rising { bar.bottom - (x - start) } else { bar.top + (x - start) });
        vec![at(start.max(bar.left)), at((start + height).min(bar.right))]
    };
    steps(bar.left - height, bar.right).map(diagonal).collect()
}
