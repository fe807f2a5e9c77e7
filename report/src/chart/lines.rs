//! Lines over two logarithmic axes.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pqcha_results::significant;

use super::frame::*;

const HEIGHT: i32 = 400;

/// Pixels for the names at the lines' ends, and between two of them.
const NAMES: i32 = 210;
const APART: i32 = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    Solid,
    Dashed,
    /// With a dot on each point.
    Dotted,
    /// Only the dots.
    Dots,
    /// Only a triangle on each point.
    Triangles,
}

pub(crate) struct Line {
    pub name: String,
    pub colour: Colour,
    pub stroke: Stroke,
    pub points: Vec<(f64, f64)>,
}

pub(crate) struct Lines {
    pub heading: Heading,
    /// Across, and upwards.
    pub units: [&'static str; 2],
    /// The steps across are powers of two, and not 1, 2, 5.
    pub doubles: bool,
    pub lines: Vec<Line>,
    /// Points that get a ring and some words.
    pub rings: Vec<((f64, f64), String)>,
}

fn drawable(points: &[(f64, f64)]) -> impl DoubleEndedIterator<Item = (f64, f64)> + Clone {
    points.iter().copied().filter(|&(x, y)| is_drawable(x) && is_drawable(y))
}

impl Lines {
    /// `None` without a point.
    pub fn to_svg(&self) -> Option<String> {
        let rings = self.rings.iter().flat_map(|ring| drawable(std::slice::from_ref(&ring.0)));
        let all = self.lines.iter().flat_map(|line| drawable(&line.points)).chain(rings);
        let steps = all.clone().map(|it| it.0.log2());
        let (first, last) =
            (steps.clone().reduce(f64::min)?.floor(), steps.reduce(f64::max)?.ceil());
        let round = (-6..15).flat_map(|decade| [1.0, 2.0, 5.0].map(|it| it * 10f64.powi(decade)));
        let ticks: Vec<_> = match self.doubles {
            true => (first as i32..=last as i32).map(|step| 2f64.powi(step)).collect(),
            false => round.filter(|it| (first - 0.2..last + 0.2).contains(&it.log2())).collect(),
        };
        let across_label = |&it: &f64| if self.doubles { it.to_string() } else { significant(it) };
        let across = ((first - 0.2).exp2()..(last + 0.2).exp2()).log_scale().with_key_points(ticks);
        let upwards = decades(all.map(|it| it.1))?.log_scale();

        self.heading.frame(HEIGHT, |body| {
            let mut chart = ChartBuilder::on(body)
                .margin_top(10)
                .margin_right(NAMES)
                .x_label_area_size(42)
                .y_label_area_size(92)
                .build_cartesian_2d(across, upwards)?;
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(0).bold_line_style(colour::GRID).label_style(font());
            mesh.x_labels(50).x_label_formatter(&across_label).x_desc(self.units[0]);
            mesh.y_labels(8)
                .y_label_formatter(&|&it| significant(it))
                .y_desc(self.units[1])
                .draw()?;
            for line in &self.lines {
                let (points, style) = (drawable(&line.points), line.colour.stroke_width(2));
                match line.stroke {
                    Stroke::Solid => chart.draw_series(LineSeries::new(points, style))?,
                    Stroke::Dashed => {
                        chart.draw_series(DashedLineSeries::new(points, 7, 5, style))?
                    }
                    Stroke::Dots => chart
                        .draw_series(points.map(|it| Circle::new(it, 2, line.colour.filled())))?,
                    Stroke::Triangles => chart.draw_series(
                        points.map(|it| TriangleMarker::new(it, 6, line.colour.filled())),
                    )?,
                    Stroke::Dotted => chart
                        .draw_series(LineSeries::new(points, line.colour.filled()).point_size(3))?,
                };
            }

            let origin = body.get_base_pixel();
            let pixel = |point: (f64, f64)| {
                let (x, y) = chart.backend_coord(&point);
                (x - origin.0, y - origin.1)
            };
            for (point, words) in self.rings.iter().filter(|it| drawable(&[it.0]).count() == 1) {
                let (x, y) = pixel(*point);
                body.draw(&Circle::new((x, y), 6, colour::INK.stroke_width(2)))?;
                // Nothing lies above a Pareto front.
                let y = if self.doubles { y + 16 } else { y - 16 };
                write(body, words, &anchored(font(), HPos::Center), (x, y), NAMES)?;
            }
            let end = |line: &Line| Some(pixel(drawable(&line.points).next_back()?).1);
            let mut names: Vec<_> =
                self.lines.iter().filter_map(|it| Some((end(it)?, it))).collect();
            names.sort_by_key(|name| name.0);
            let mut free = 0;
            for (y, line) in names {
                let (x, y) = (WIDTH - NAMES + 6, y.max(free));
                body.draw(&Rectangle::new([(x, y - 2), (x + 10, y + 2)], line.colour.filled()))?;
                write(body, &line.name, &anchored(font(), HPos::Left), (x + 15, y), NAMES)?;
                free = y + APART;
            }
            Ok(())
        })
    }
}
