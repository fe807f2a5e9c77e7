//! A chart of lines over two logarithmic axes. Each line has its name at the right edge.

use plotters::coord::CoordTranslate;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pqcha_results::significant;

use super::axis::{DECADES, extremes, is_drawable, whole_decades};
use super::colour::{self, Colour};
use super::frame::{Frame, SWATCH_TO_NAME, SWATCH_WIDTH, WIDTH};
use super::text::{Canvas, DrawResult, aligned, font, write};

const HEIGHT: i32 = 400;
const TOP_MARGIN: i32 = 10;

/// The room for the numbers and the unit of each axis.
const X_AXIS_HEIGHT: i32 = 42;
const Y_AXIS_WIDTH: i32 = 92;

/// The most numbers on each axis. The x axis has room for all its ticks.
const X_NUMBERS: usize = 50;
const Y_NUMBERS: usize = 8;

/// The room at both ends of the x axis, in doublings.
const X_ROOM: f64 = 0.2;

/// The width of the column of names, the gap before it, and the least height of a name.
const NAMES_WIDTH: i32 = 210;
const NAMES_GAP: i32 = 6;
const NAME_HEIGHT: i32 = 14;

const STROKE_WIDTH: u32 = 2;
const SWATCH_HEIGHT: i32 = 4;
const DASH_LENGTH: i32 = 7;
const DASH_GAP: i32 = 5;
const LONE_DOT_RADIUS: i32 = 2;
const DOT_ON_LINE_RADIUS: u32 = 3;
const TRIANGLE_SIZE: i32 = 6;
const RING_RADIUS: i32 = 6;

/// The way from the centre of a ring to the middle of its label.
const RING_TO_LABEL: i32 = 16;

/// A value on the x axis, and one on the y axis.
pub(crate) type Point = (f64, f64);

/// How a line is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    Solid,
    Dashed,
    /// The line has a dot on each point.
    WithDots,
    /// Each point is a dot, and nothing joins them.
    OnlyDots,
    /// Each point is a triangle, and nothing joins them.
    OnlyTriangles,
}

pub(crate) struct Line {
    name: String,
    colour: Colour,
    stroke: Stroke,
    points: Vec<Point>,
}

impl Line {
    /// Makes a line through those of `points` that the axes can show.
    pub fn new(
        name: impl Into<String>,
        colour: Colour,
        stroke: Stroke,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let points = points.into_iter().filter(can_be_shown).collect();
        Self { name: name.into(), colour, stroke, points }
    }

    fn draw<Axes: CoordTranslate<From = Point>>(
        &self,
        chart: &mut ChartContext<'_, SVGBackend<'_>, Axes>,
    ) -> DrawResult {
        let points = self.points.iter().copied();
        let stroked = self.colour.stroke_width(STROKE_WIDTH);
        let filled = self.colour.filled();
        match self.stroke {
            Stroke::Solid => chart.draw_series(LineSeries::new(points, stroked))?,
            Stroke::Dashed => {
                chart.draw_series(DashedLineSeries::new(points, DASH_LENGTH, DASH_GAP, stroked))?
            }
            Stroke::WithDots => {
                chart.draw_series(LineSeries::new(points, filled).point_size(DOT_ON_LINE_RADIUS))?
            }
            Stroke::OnlyDots => chart
                .draw_series(points.map(|point| Circle::new(point, LONE_DOT_RADIUS, filled)))?,
            Stroke::OnlyTriangles => {
                let triangle = |point| TriangleMarker::new(point, TRIANGLE_SIZE, filled);
                chart.draw_series(points.map(triangle))?
            }
        };
        Ok(())
    }
}

fn can_be_shown(&(x, y): &Point) -> bool {
    is_drawable(x) && is_drawable(y)
}

/// A point that gets a ring and a label.
pub(crate) struct Highlight {
    pub point: Point,
    pub label: String,
    pub label_side: Side,
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Above,
    Below,
}

/// Where the x axis has its numbers.
#[derive(Clone, Copy)]
pub(crate) enum Ticks {
    PowersOfTwo,
    /// At 1, 2 and 5 in each decade.
    OneTwoFive,
}

impl Ticks {
    /// Lists the ticks of an axis from 2^`first` to 2^`last`, with its room at both ends.
    fn between(self, first: f64, last: f64) -> Vec<f64> {
        match self {
            Self::PowersOfTwo => {
                (first as i32..=last as i32).map(|exponent| 2f64.powi(exponent)).collect()
            }
            Self::OneTwoFive => {
                let exponents = first - X_ROOM..last + X_ROOM;
                let in_decade = |decade| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(decade));
                let all = DECADES.flat_map(in_decade);
                all.filter(|tick| exponents.contains(&tick.log2())).collect()
            }
        }
    }

    fn label(self, tick: f64) -> String {
        match self {
            Self::PowersOfTwo => tick.to_string(),
            Self::OneTwoFive => significant(tick),
        }
    }
}

pub(crate) struct LineChart {
    pub frame: Frame,
    pub x_unit: &'static str,
    pub y_unit: &'static str,
    pub x_ticks: Ticks,
    pub lines: Vec<Line>,
    pub highlights: Vec<Highlight>,
}

impl LineChart {
    /// Draws the chart. Returns `None` if it has no point.
    pub fn to_svg(&self) -> Option<String> {
        let (least_x, most_x) = extremes(self.all_points().map(|(x, _)| x))?;
        let first_exponent = least_x.log2().floor();
        let last_exponent = most_x.log2().ceil();
        let x_range = (first_exponent - X_ROOM).exp2()..(last_exponent + X_ROOM).exp2();
        let ticks = self.x_ticks.between(first_exponent, last_exponent);
        let x_axis = x_range.log_scale().with_key_points(ticks);
        let y_axis = whole_decades(self.all_points().map(|(_, y)| y))?.log_scale();

        self.frame.to_svg(HEIGHT, |body| {
            let mut chart = ChartBuilder::on(body)
                .margin_top(TOP_MARGIN)
                .margin_right(NAMES_WIDTH)
                .x_label_area_size(X_AXIS_HEIGHT)
                .y_label_area_size(Y_AXIS_WIDTH)
                .build_cartesian_2d(x_axis, y_axis)?;
            chart
                .configure_mesh()
                .max_light_lines(0)
                .bold_line_style(colour::GRID)
                .label_style(font())
                .x_labels(X_NUMBERS)
                .x_label_formatter(&|&tick| self.x_ticks.label(tick))
                .x_desc(self.x_unit)
                .y_labels(Y_NUMBERS)
                .y_label_formatter(&|&tick| significant(tick))
                .y_desc(self.y_unit)
                .draw()?;
            for line in &self.lines {
                line.draw(&mut chart)?;
            }

            let (left_edge, top_edge) = body.get_base_pixel();
            let pixel_of = |point: Point| {
                let (x, y) = chart.backend_coord(&point);
                (x - left_edge, y - top_edge)
            };
            self.draw_highlights(body, pixel_of)?;
            self.draw_names(body, pixel_of)
        })
    }

    fn shown_highlights(&self) -> impl Iterator<Item = &Highlight> {
        self.highlights.iter().filter(|highlight| can_be_shown(&highlight.point))
    }

    fn all_points(&self) -> impl Iterator<Item = Point> {
        let on_lines = self.lines.iter().flat_map(|line| line.points.iter().copied());
        on_lines.chain(self.shown_highlights().map(|highlight| highlight.point))
    }

    fn draw_highlights(
        &self,
        body: &Canvas<'_>,
        pixel_of: impl Fn(Point) -> (i32, i32),
    ) -> DrawResult {
        for highlight in self.shown_highlights() {
            let (x, y) = pixel_of(highlight.point);
            body.draw(&Circle::new((x, y), RING_RADIUS, colour::INK.stroke_width(STROKE_WIDTH)))?;
            let label_y = match highlight.label_side {
                Side::Above => y - RING_TO_LABEL,
                Side::Below => y + RING_TO_LABEL,
            };
            write(body, &highlight.label, &aligned(HPos::Center), (x, label_y), NAMES_WIDTH)?;
        }
        Ok(())
    }

    /// Writes each line's name at the height of its last point, or lower if another name is there.
    fn draw_names(&self, body: &Canvas<'_>, pixel_of: impl Fn(Point) -> (i32, i32)) -> DrawResult {
        let mut by_height = Vec::new();
        for line in &self.lines {
            if let Some(&last_point) = line.points.last() {
                let (_, y) = pixel_of(last_point);
                by_height.push((y, line));
            }
        }
        by_height.sort_by_key(|&(y, _)| y);

        let x = WIDTH - NAMES_WIDTH + NAMES_GAP;
        let mut first_free_y = 0;
        for (wanted_y, line) in by_height {
            let y = wanted_y.max(first_free_y);
            let swatch = [(x, y - SWATCH_HEIGHT / 2), (x + SWATCH_WIDTH, y + SWATCH_HEIGHT / 2)];
            body.draw(&Rectangle::new(swatch, line.colour.filled()))?;
            write(body, &line.name, &aligned(HPos::Left), (x + SWATCH_TO_NAME, y), NAMES_WIDTH)?;
            first_free_y = y + NAME_HEIGHT;
        }
        Ok(())
    }
}
