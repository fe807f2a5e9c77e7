//! A chart of horizontal bars. Each row has a label, and one bar in each of the chart's panels.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pqcha_results::significant;

use super::axis::{is_drawable, whole_decades};
use super::colour::{self, Colour};
use super::frame::{Frame, LEFT_MARGIN};
use super::text::{Canvas, DrawResult, FONT_SIZE, aligned, bold, font, width_of, write};

const ROW_HEIGHT: i32 = 19;

/// The height of the axis below the rows, with its numbers and its unit.
const AXIS_HEIGHT: i32 = 42;

const USUAL_THICKNESS: i32 = 12;

/// The length that even the shortest segment gets, so that it can be seen.
const LEAST_LENGTH: i32 = 2;

/// The gap between a bar and its label or its note.
const TEXT_GAP: i32 = 6;

/// The width that the column of labels has besides its longest label.
const LABEL_PADDING: i32 = 24;
const MOST_LETTERS_IN_LABEL: i32 = 56;

/// The width that is kept free for the notes of a panel, besides its longest note.
const NOTE_PADDING: i32 = 16;
const MOST_LETTERS_IN_NOTE: i32 = 36;

/// The most numbers on the axis of a chart's only panel. Panels side by side have room for one.
const AXIS_NUMBERS: usize = 8;

/// A piece of a bar, between two values. On a logarithmic axis, one that starts at 0 starts at the edge.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub from: f64,
    pub to: f64,
    pub colour: Colour,
    pub thickness: i32,
}

impl Segment {
    /// Lays segments of these lengths end to end, from 0.
    pub fn stack(parts: impl IntoIterator<Item = (f64, Colour)>) -> Vec<Self> {
        let mut segments = Vec::new();
        let mut from = 0.0;
        for (length, colour) in parts {
            let to = from + length;
            segments.push(Self { from, to, colour, thickness: USUAL_THICKNESS });
            from = to;
        }
        segments
    }
}

/// What one row has in one panel.
pub(crate) struct Bar {
    /// The segments, in the order in which they are drawn.
    pub segments: Vec<Segment>,
    /// The words behind the bar.
    pub note: String,
}

pub(crate) struct Row {
    pub label: String,
    /// One bar for each panel. A row without bars is the heading of the rows below it.
    pub bars: Vec<Bar>,
}

impl Row {
    pub fn heading(label: impl Into<String>) -> Self {
        Self { label: label.into(), bars: Vec::new() }
    }

    /// Makes a row for a chart that has one panel.
    pub fn single(label: impl Into<String>, bar: Bar) -> Self {
        Self { label: label.into(), bars: vec![bar] }
    }

    /// Tells whether any segment of the row has this `colour`.
    pub fn uses(&self, colour: Colour) -> bool {
        self.bars.iter().flat_map(|bar| &bar.segments).any(|segment| segment.colour == colour)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    Linear,
    Logarithmic,
}

/// A column of bars, with an axis of its own.
pub(crate) struct Panel {
    pub unit: &'static str,
    pub scale: Scale,
}

pub(crate) struct BarChart {
    pub frame: Frame,
    pub panels: Vec<Panel>,
    pub rows: Vec<Row>,
}

impl BarChart {
    /// Draws the chart. Returns `None` if it has no bar.
    pub fn to_svg(&self) -> Option<String> {
        if self.rows.iter().all(|row| row.bars.is_empty()) {
            return None;
        }
        let label_widths = self.rows.iter().map(|row| width_of(&row.label, MOST_LETTERS_IN_LABEL));
        let label_room = label_widths.max()?;
        let height = ROW_HEIGHT * self.rows.len() as i32 + AXIS_HEIGHT;
        self.frame.to_svg(height, |body| {
            let (labels, panels) = body.split_horizontally(label_room + LABEL_PADDING);
            self.draw_labels(&labels, label_room)?;
            for (panel, canvas) in panels.split_evenly((1, self.panels.len())).iter().enumerate() {
                self.draw_panel(canvas, panel)?;
            }
            Ok(())
        })
    }

    fn draw_labels(&self, canvas: &Canvas<'_>, room: i32) -> DrawResult {
        for (index, row) in self.rows.iter().enumerate() {
            let y = middle_of_row(index);
            if row.bars.is_empty() {
                write(canvas, &row.label, &bold(FONT_SIZE), (LEFT_MARGIN, y), room)?;
            } else {
                let right_edge = room + LABEL_PADDING - TEXT_GAP;
                write(canvas, &row.label, &aligned(HPos::Right), (right_edge, y), room)?;
            }
        }
        Ok(())
    }

    /// Lists the bars of the panel with this index, each with the index of its row.
    fn bars_in(&self, panel: usize) -> impl Iterator<Item = (usize, &Bar)> {
        let rows = self.rows.iter().enumerate();
        rows.filter_map(move |(index, row)| Some((index, row.bars.get(panel)?)))
    }

    /// Draws the panel with this index, on an axis that reaches over all its bars.
    fn draw_panel(&self, canvas: &Canvas<'_>, panel: usize) -> DrawResult {
        let segments = self.bars_in(panel).flat_map(|(_, bar)| &bar.segments);
        let mut ends: Vec<f64> = segments.flat_map(|segment| [segment.from, segment.to]).collect();
        ends.retain(|&value| is_drawable(value));
        if self.panels[panel].scale == Scale::Logarithmic
            && let Some(decades) = whole_decades(ends.iter().copied())
        {
            return self.draw_on_axis(canvas, panel, decades.log_scale());
        }
        let largest = ends.into_iter().reduce(f64::max).unwrap_or(1.0);
        self.draw_on_axis(canvas, panel, 0.0..largest)
    }

    fn draw_on_axis<Axis>(&self, canvas: &Canvas<'_>, panel: usize, axis: Axis) -> DrawResult
    where
        Axis: AsRangedCoord<Value = f64>,
        Axis::CoordDescType: ValueFormatter<f64>,
    {
        let note_widths =
            self.bars_in(panel).map(|(_, bar)| width_of(&bar.note, MOST_LETTERS_IN_NOTE));
        let note_room = note_widths.max().unwrap_or(0) + NOTE_PADDING;
        let mut chart = ChartBuilder::on(canvas)
            .margin_right(note_room)
            .x_label_area_size(AXIS_HEIGHT)
            .build_cartesian_2d(axis, 0..1)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .x_max_light_lines(0)
            .bold_line_style(colour::GRID)
            .x_labels(if self.panels.len() == 1 { AXIS_NUMBERS } else { 1 })
            .label_style(font())
            .x_label_formatter(&|&value| significant(value))
            .x_desc(self.panels[panel].unit)
            .draw()?;

        let range = chart.x_range();
        let (left_edge, _) = canvas.get_base_pixel();
        let x_of = |value: f64| {
            let on_axis = value.max(range.start).min(range.end);
            let (x, _) = chart.backend_coord(&(on_axis, 0));
            x - left_edge
        };
        for (row, bar) in self.bars_in(panel) {
            let y = middle_of_row(row);
            for segment in &bar.segments {
                let left = x_of(segment.from);
                let right = x_of(segment.to).max(left + LEAST_LENGTH);
                let corners =
                    [(left, y - segment.thickness / 2), (right, y + segment.thickness / 2)];
                canvas.draw(&Rectangle::new(corners, segment.colour.filled()))?;
            }
            let end = bar.segments.iter().map(|segment| x_of(segment.to)).max().unwrap_or(0);
            write(canvas, &bar.note, &aligned(HPos::Left), (end + TEXT_GAP, y), note_room)?;
        }
        Ok(())
    }
}

fn middle_of_row(index: usize) -> i32 {
    ROW_HEIGHT * index as i32 + ROW_HEIGHT / 2
}
