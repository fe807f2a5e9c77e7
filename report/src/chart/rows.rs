//! Rows with a label each, and bars in one panel or several.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pqcha_results::significant;

use super::frame::*;

const ROW: i32 = 19;
const AXIS: i32 = 42;

/// A piece of a bar. One that starts at 0 starts at the axis.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub from: f64,
    pub to: f64,
    pub colour: Colour,
    /// In pixels.
    pub thickness: i32,
}

impl Mark {
    /// Bars end to end.
    pub fn stack(parts: impl IntoIterator<Item = (f64, Colour)>) -> Vec<Self> {
        let mark = |end: &mut f64, (length, colour)| {
            *end += length;
            Some(Self { from: *end - length, to: *end, colour, thickness: 12 })
        };
        parts.into_iter().scan(0.0, mark).collect()
    }
}

pub(crate) struct Row {
    pub label: String,
    /// For each panel, its marks and the words behind them. A row with none heads those below it.
    pub cells: Vec<(Vec<Mark>, String)>,
}

impl Row {
    pub fn head(label: impl Into<String>) -> Self {
        Self { label: label.into(), cells: Vec::new() }
    }
}

pub(crate) struct Panel {
    pub unit: &'static str,
    pub is_log: bool,
}

pub(crate) struct Rows {
    pub heading: Heading,
    pub panels: Vec<Panel>,
    pub rows: Vec<Row>,
}

impl Rows {
    fn cells(&self, panel: usize) -> impl Iterator<Item = (i32, &(Vec<Mark>, String))> + Clone {
        (0..).zip(&self.rows).filter_map(move |(index, row)| Some((index, row.cells.get(panel)?)))
    }

    /// `None` without a bar.
    pub fn to_svg(&self) -> Option<String> {
        self.cells(0).next()?;
        let longest = self.rows.iter().map(|row| row.label.chars().count().min(56)).max()?;
        let labels = LETTER * longest as i32 + 24;
        self.heading.frame(ROW * self.rows.len() as i32 + AXIS, |body| {
            let (left, right) = body.split_horizontally(labels);
            for (row, index) in self.rows.iter().zip(0..) {
                let (style, x) = match row.cells.is_empty() {
                    true => (bold(14), 10),
                    false => (anchored(font(), HPos::Right), labels - 6),
                };
                write(&left, &row.label, &style, (x, ROW * index + ROW / 2), labels - 24)?;
            }
            for (index, area) in right.split_evenly((1, self.panels.len())).iter().enumerate() {
                let marks = self.cells(index).flat_map(|(_, cell)| &cell.0);
                let ends =
                    marks.flat_map(|mark| [mark.from, mark.to]).filter(|&it| is_drawable(it));
                match decades(ends.clone()).filter(|_| self.panels[index].is_log) {
                    Some(range) => self.draw(area, index, range.log_scale())?,
                    None => self.draw(area, index, 0.0..ends.reduce(f64::max).unwrap_or(1.0))?,
                }
            }
            Ok(())
        })
    }

    fn draw<X>(&self, area: &Area<'_>, panel: usize, range: X) -> Drawn
    where
        X: AsRangedCoord<Value = f64>,
        X::CoordDescType: ValueFormatter<f64>,
    {
        let words = self.cells(panel).map(|(_, cell)| cell.1.chars().count().min(36)).max();
        let room = LETTER * words.unwrap_or(0) as i32 + 16;
        let mut chart = ChartBuilder::on(area)
            .margin_right(room)
            .x_label_area_size(AXIS)
            .build_cartesian_2d(range, 0..1)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().x_max_light_lines(0).bold_line_style(colour::GRID);
        mesh.x_labels(if self.panels.len() == 1 { 8 } else { 1 }).label_style(font());
        mesh.x_label_formatter(&|&value| significant(value))
            .x_desc(self.panels[panel].unit)
            .draw()?;

        let (ends, origin) = (chart.x_range(), area.get_base_pixel().0);
        let x =
            |value: f64| chart.backend_coord(&(value.max(ends.start).min(ends.end), 0)).0 - origin;
        for (index, (marks, words)) in self.cells(panel) {
            let middle = ROW * index + ROW / 2;
            for mark in marks {
                let (from, half) = (x(mark.from), mark.thickness / 2);
                let corners = [(from, middle - half), (x(mark.to).max(from + 2), middle + half)];
                area.draw(&Rectangle::new(corners, mark.colour.filled()))?;
            }
            let end = marks.iter().map(|mark| x(mark.to)).max().unwrap_or(0);
            write(area, words, &anchored(font(), HPos::Left), (end + 6, middle), room)?;
        }
        Ok(())
    }
}
