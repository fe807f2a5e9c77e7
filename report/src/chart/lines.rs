//! A chart of lines and points over two axes. Lines are named in the legend, and single points in place.

use pqcha_results::counted;

use super::axis::{AXIS_GAP, Axis, Ruler, Tick, X_AXIS_HEIGHT};
use super::drawing::{Align, Drawing, Label, Medium, Pen, Position, Rectangle};
use super::frame::{Frame, MARGIN, Sample};
use super::placement::{Placer, Request};
use super::style::{self, Marker, Stroke};
use super::text::{LINE_HEIGHT, Type};

/// The room above the area of the plot and on its right, into which the outermost numbers reach.
const TOP_ROOM: f64 = 0.6;
const RIGHT_ROOM: f64 = 1.3;

/// The gap between a marker and its name.
const NAME_GAP: f64 = 0.2;

/// The greatest share of the width that the name of a point takes.
const NAME_SHARE: f64 = 0.38;
const MOST_NAME_LINES: usize = 3;

/// A value on the x axis, and one on the y axis.
pub(crate) type Point = (f64, f64);

pub(crate) struct Line {
    /// The name in the legend. A line without a name has no entry there.
    name: String,
    stroke: Stroke,
    points: Vec<Point>,
}

impl Line {
    pub fn new(
        name: impl Into<String>,
        stroke: Stroke,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { name: name.into(), stroke, points: points.into_iter().collect() }
    }
}

/// A name that stands beside a point of some line.
pub(crate) struct NamedPoint {
    pub point: Point,
    pub name: String,
}

pub(crate) struct LineChart {
    pub frame: Frame,
    pub x_axis: Axis,
    pub y_axis: Axis,
    /// The lines, of which the last is drawn on top.
    pub lines: Vec<Line>,
    /// The names of points.
    pub names: Vec<NamedPoint>,
}

/// The area of a plot, with its two axes.
struct Plane {
    area: Rectangle,
    x_ruler: Ruler,
    y_ruler: Ruler,
}

impl Plane {
    fn position_of(&self, (x, y): Point) -> Position {
        let Rectangle { left, top, right, bottom } = self.area;
        (
            left + (right - left) * self.x_ruler.share(x),
            bottom - (bottom - top) * self.y_ruler.share(y),
        )
    }
}

impl LineChart {
    pub(super) fn is_empty(&self) -> bool {
        self.shown_lines().is_empty()
    }

    fn can_show(&self, &(x, y): &Point) -> bool {
        self.x_axis.can_show(x) && self.y_axis.can_show(y)
    }

    /// Lists the lines that leave a trace, each with those of its points that the axes can show.
    fn shown_lines(&self) -> Vec<(&Line, Vec<Point>)> {
        let mut shown = Vec::new();
        for line in &self.lines {
            let mut points = line.points.clone();
            points.retain(|point| self.can_show(point));
            points.dedup();
            let least_points = if line.stroke.marker.is_some() { 1 } else { 2 };
            if points.len() >= least_points {
                shown.push((line, points));
            }
        }
        shown
    }

    /// Lays the chart out. Returns `None` if it has no point.
    pub(super) fn draw(&self, medium: Medium) -> Option<Drawing> {
        let lines = self.shown_lines();
        if lines.is_empty() {
            return None;
        }
        let named = lines.iter().filter(|(line, _)| !line.name.is_empty());
        let legend: Vec<_> =
            named.map(|(line, _)| (line.name.as_str(), Sample::Line(line.stroke))).collect();
        let mut drawing = self.frame.begin(medium, &legend);
        let points: Vec<_> = lines.iter().flat_map(|(_, points)| points).copied().collect();
        let plane = self.draw_axes(&mut drawing, &points);

        let mut placer = Placer::new(plane.area);
        for (line, points) in &lines {
            let positions: Vec<_> = points.iter().map(|&point| plane.position_of(point)).collect();
            drawing.join(&positions, line.stroke);
            drawing.mark(&positions, line.stroke);
            if line.stroke.dash.is_some() && !self.names.is_empty() {
                placer.add_line(&positions);
            }
            if let Some(marker) = line.stroke.marker {
                positions.iter().for_each(|&position| placer.add_marker(position, marker.radius()));
            }
        }
        let unnamed = self.draw_names(&mut drawing, &plane, &placer);
        let remark = (unnamed > 0).then(|| {
            format!("There is no room to name {}: see the table.", counted(unnamed, "point"))
        });
        self.frame.end(&mut drawing, remark);
        Some(drawing)
    }

    /// Draws the grid, the numbers and the units, for axes that reach over `points`.
    fn draw_axes(&self, drawing: &mut Drawing, points: &[Point]) -> Plane {
        let medium = drawing.medium;
        let height = if medium == Medium::Screen { 25.0 } else { 19.0 };
        let x_ruler = self.x_axis.over(points.iter().map(|&(x, _)| x));
        let y_ruler = self.y_axis.over(points.iter().map(|&(_, y)| y));
        let y_ticks = y_ruler.ticks(height, |_| LINE_HEIGHT);
        let widths = y_ticks.iter().map(|tick| Type::PLAIN.width_of(&tick.text));
        let left = MARGIN + LINE_HEIGHT + widths.fold(0.0, f64::max) + 2.0 * AXIS_GAP;
        let top = drawing.height + TOP_ROOM;
        let right = medium.width() - MARGIN - RIGHT_ROOM;
        let area = Rectangle { left, top, right, bottom: top + height };

        for Tick { offset, text } in y_ticks {
            let y = area.bottom - offset;
            drawing.line(vec![(left, y), (right, y)], Pen::thin(style::GRID));
            // The lowest number is raised, to clear the first number of the other axis.
            let middle = y.min(area.bottom + AXIS_GAP - LINE_HEIGHT / 2.0);
            let number = Type::PLAIN.paragraph(&text, f64::INFINITY, 1);
            drawing.write_level(&number, Align::Right, (left - AXIS_GAP, middle));
        }
        for text in Type::PLAIN.paragraph(self.y_axis.unit, height, 1).lines {
            let centre = (MARGIN + LINE_HEIGHT / 2.0, area.centre().1);
            drawing.labels.push(Label { text, style: Type::PLAIN, centre, is_turned: true });
        }
        x_ruler.draw_below(drawing, area, (MARGIN, medium.width() - MARGIN));
        drawing.outline(area, None, Pen::thin(style::INK));
        drawing.height = area.bottom + X_AXIS_HEIGHT;
        Plane { area, x_ruler, y_ruler }
    }

    /// Writes the name of each point beside it. Returns the number of names that have found no room.
    fn draw_names(&self, drawing: &mut Drawing, plane: &Plane, placer: &Placer) -> usize {
        let medium = drawing.medium;
        let width = NAME_SHARE * medium.width();
        let mut names = Vec::new();
        let mut requests = Vec::new();
        for named in self.names.iter().filter(|named| self.can_show(&named.point)) {
            let name = medium.paragraph(Type::PLAIN, &named.name, width, MOST_NAME_LINES);
            requests.push(Request {
                point: plane.position_of(named.point),
                clearance: self.radius_at(named.point) + NAME_GAP,
                size: (name.width() + 2.0 * NAME_GAP, name.height()),
            });
            names.push(name);
        }
        let mut unnamed = 0;
        for (name, place) in names.iter().zip(placer.place_all(&requests)) {
            let Some(place) = place else {
                unnamed += 1;
                continue;
            };
            drawing.write_level(name, Align::Centre, place.bounds.centre());
            if let Some(leader) = place.leader {
                drawing.line(leader.into(), Pen::thin(style::INK));
            }
        }
        unnamed
    }

    /// Returns the radius of the largest marker on `point`.
    fn radius_at(&self, point: Point) -> f64 {
        let through = self.lines.iter().filter(|line| line.points.contains(&point));
        through.filter_map(|line| line.stroke.marker).map(Marker::radius).fold(0.0, f64::max)
    }
}
