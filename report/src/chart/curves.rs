//! A chart of curves over two linear axes, with a threshold on both sides of zero.

use plotters::prelude::*;
use pqcha_results::significant;

use super::axis::extremes;
use super::colour::{self, Colour};
use super::frame::Frame;
use super::lines::Point;
use super::text::font;

const HEIGHT: i32 = 260;
const TOP_MARGIN: i32 = 10;
const RIGHT_MARGIN: i32 = 30;

/// The room for the numbers and the unit of each axis.
const X_AXIS_HEIGHT: i32 = 42;
const Y_AXIS_WIDTH: i32 = 72;

/// The y axis reaches this much further than the greatest value and the threshold.
const HEADROOM: f64 = 1.15;

/// No value beyond this is drawn. A result file may hold any number.
const GREATEST: f64 = 1e12;

const DASH_LENGTH: i32 = 7;
const DASH_GAP: i32 = 5;

pub(crate) struct CurveChart {
    pub frame: Frame,
    pub x_unit: &'static str,
    pub y_unit: &'static str,
    /// The curves, of which the last is drawn on top.
    pub curves: Vec<(Colour, Vec<Point>)>,
    pub threshold: (Colour, f64),
}

impl CurveChart {
    /// Draws the chart. Returns `None` if it has no point.
    pub fn to_svg(&self) -> Option<String> {
        let shown = |points: &[Point]| -> Vec<Point> {
            points.iter().copied().filter(|(x, y)| x.abs().max(y.abs()) < GREATEST).collect()
        };
        let points: Vec<_> = self.curves.iter().flat_map(|(_, points)| shown(points)).collect();
        let (_, last_x) = extremes(points.iter().map(|&(x, _)| x))?;
        let (threshold_colour, threshold) = self.threshold;
        let (_, reach) = extremes(points.iter().map(|(_, y)| y.abs()).chain([threshold]))?;
        let x_axis = 0.0..last_x.max(1.0);
        let y_axis = -HEADROOM * reach..HEADROOM * reach;

        self.frame.to_svg(HEIGHT, |body| {
            let mut chart = ChartBuilder::on(body)
                .margin_top(TOP_MARGIN)
                .margin_right(RIGHT_MARGIN)
                .x_label_area_size(X_AXIS_HEIGHT)
                .y_label_area_size(Y_AXIS_WIDTH)
                .build_cartesian_2d(x_axis.clone(), y_axis)?;
            chart
                .configure_mesh()
                .max_light_lines(0)
                .bold_line_style(colour::GRID)
                .label_style(font())
                .x_labels((x_axis.end as usize + 1).min(10))
                .x_label_formatter(&|&tick| significant(tick))
                .x_desc(self.x_unit)
                .y_labels(7)
                .y_label_formatter(&|&tick| significant(tick))
                .y_desc(self.y_unit)
                .draw()?;
            for (colour, points) in &self.curves {
                chart.draw_series(LineSeries::new(shown(points), colour))?;
            }
            for level in [threshold, -threshold] {
                let ends = [(x_axis.start, level), (x_axis.end, level)];
                let style = threshold_colour.stroke_width(1);
                chart.draw_series(DashedLineSeries::new(ends, DASH_LENGTH, DASH_GAP, style))?;
            }
            Ok(())
        })
    }
}
