//! A chart of horizontal bars. Each row has a label, and one bar in each of the chart's panels.

use std::ops::Range;

use super::axis::{Axis, Ruler, X_AXIS_HEIGHT};
use super::drawing::{Align, Drawing, Medium, Pen, Rectangle};
use super::frame::{Frame, MARGIN, Sample};
use super::style::{self, Fill};
use super::text::{LINE_HEIGHT, Paragraph, Type};

const USUAL_THICKNESS: f64 = 0.85;

/// The thickness of each bar of a group.
const LANE: f64 = 0.62;

/// The height of the stroke that marks a median.
const MEDIAN_HEIGHT: f64 = 1.15;

/// The gap between two rows of bars, and between two rows of groups.
const ROW_GAP: f64 = 0.2;
const GROUP_GAP: f64 = 0.7;

/// The gap between a bar and its label or its note.
const TEXT_GAP: f64 = 0.45;

/// The greatest share of the width that the labels take, and of a panel's width that its notes take.
const LABEL_SHARE: f64 = 0.41;
const NOTE_SHARE: f64 = 0.6;

/// The room that a panel keeps on its right for its last number.
const LEAST_NOTE_ROOM: f64 = 1.3;

const MOST_LABEL_LINES: usize = 3;
const MOST_NOTE_LINES: usize = 3;

/// The most height that rows and axes take on one page of a paper: 130 mm.
const MOST_PAGE_HEIGHT: f64 = 53.0;

/// A piece of a bar, between two values. On a logarithmic axis, one that starts at 0 starts at the edge.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    from: f64,
    to: f64,
    fill: Fill,
    thickness: f64,
    /// The way from the middle of the row down to the middle of the segment.
    offset: f64,
}

impl Segment {
    /// Makes a segment in the middle of its row, with this share of the usual thickness.
    pub fn between(from: f64, to: f64, fill: Fill, share: f64) -> Self {
        Self { from, to, fill, thickness: share * USUAL_THICKNESS, offset: 0.0 }
    }

    /// Lays segments of these lengths end to end, from 0.
    pub fn stack(parts: impl IntoIterator<Item = (f64, Fill)>) -> Vec<Self> {
        let mut segments = Vec::new();
        let mut from = 0.0;
        for (length, fill) in parts {
            segments.push(Self::between(from, from + length, fill, 1.0));
            from += length;
        }
        segments
    }

    /// Lays thin segments of these lengths below each other, each from 0.
    pub fn group(parts: &[(f64, Fill)]) -> Vec<Self> {
        let first_offset = -LANE * (parts.len() as f64 - 1.0) / 2.0;
        let lane = |(index, &(to, fill)): (usize, &(f64, Fill))| {
            let offset = first_offset + LANE * index as f64;
            Self { from: 0.0, to, fill, thickness: LANE, offset }
        };
        parts.iter().enumerate().map(lane).collect()
    }
}

/// What one row has in one panel.
#[derive(Default)]
pub(crate) struct Bar {
    /// The segments, in the order in which they are drawn. One of length zero is not drawn.
    pub segments: Vec<Segment>,
    /// The value at which a stroke crosses the bar.
    pub median: Option<f64>,
    /// The words behind the bar.
    pub note: String,
}

impl Bar {
    pub fn new(segments: Vec<Segment>, note: impl Into<String>) -> Self {
        Self { segments, median: None, note: note.into() }
    }

    fn shown_segments(&self, axis: Axis) -> impl Iterator<Item = &Segment> {
        let is_shown =
            move |segment: &&Segment| segment.to > segment.from && axis.can_show(segment.to);
        self.segments.iter().filter(is_shown)
    }

    /// Lists the values at which something of the bar begins or ends.
    fn values(&self, axis: Axis) -> impl Iterator<Item = f64> {
        let ends = self.shown_segments(axis).flat_map(|segment| [segment.from, segment.to]);
        ends.chain(self.median)
    }

    /// Returns the height that the bar needs, with the gap to the next.
    fn height(&self) -> f64 {
        let reach = self.segments.iter().map(|segment| segment.offset).fold(0.0, f64::max);
        if reach > 0.0 { 2.0 * reach + LANE + GROUP_GAP } else { LINE_HEIGHT + ROW_GAP }
    }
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

    fn is_heading(&self) -> bool {
        self.bars.is_empty()
    }
}

pub(crate) struct BarChart {
    pub frame: Frame,
    /// What each fill stands for. A fill that no drawn segment has is left out.
    pub legend: Vec<(String, Fill)>,
    /// The axis of each column of bars.
    pub panels: Vec<Axis>,
    pub rows: Vec<Row>,
}

/// A row with its texts broken into lines.
struct SetRow<'a> {
    row: &'a Row,
    label: Paragraph,
    /// One note for each bar.
    notes: Vec<Paragraph>,
    height: f64,
}

/// Some rows of some panels, with an axis below each of those panels.
struct Block<'a> {
    panels: Range<usize>,
    rows: Vec<&'a SetRow<'a>>,
}

impl Block<'_> {
    fn height(&self) -> f64 {
        self.rows.iter().map(|row| row.height).sum::<f64>() + X_AXIS_HEIGHT
    }
}

/// The measures that all pages of a chart share.
struct Layout {
    /// The x at which the first panel begins.
    left: f64,
    panel_width: f64,
    /// For each panel, its axis and the length of that.
    panels: Vec<(Ruler, f64)>,
}

impl BarChart {
    pub(super) fn is_empty(&self) -> bool {
        self.rows.iter().all(Row::is_heading)
    }

    /// Lays the chart out. On a screen its panels stand side by side, and in a column below each other.
    pub(super) fn draw(&self, medium: Medium) -> Vec<Drawing> {
        let abreast = if medium == Medium::Screen { self.panels.len() } else { 1 };
        let labels: Vec<_> = self.rows.iter().map(|row| set_label(row, medium)).collect();
        let beside_bars = self.rows.iter().zip(&labels).filter(|(row, _)| !row.is_heading());
        let label_width = beside_bars.map(|(_, label)| label.width()).fold(0.0, f64::max);
        let left = MARGIN + label_width + TEXT_GAP;
        let panel_width = (medium.width() - MARGIN - left) / abreast as f64;

        let set = |(row, label)| set_row(row, label, medium, NOTE_SHARE * panel_width);
        let rows: Vec<_> = self.rows.iter().zip(labels).map(set).collect();
        let panels =
            (0..self.panels.len()).map(|panel| self.fit_axis(panel, panel_width, &rows)).collect();
        let layout = Layout { left, panel_width, panels };

        let pages = match medium {
            Medium::Screen => vec![vec![Block { panels: 0..abreast, rows: rows.iter().collect() }]],
            Medium::Column => paginate(&rows, self.panels.len()),
        };
        pages.iter().map(|blocks| self.draw_page(medium, &layout, blocks)).collect()
    }

    /// Makes the axis of a panel as long as it can be, with each note still fitting behind its bar.
    fn fit_axis(&self, panel: usize, panel_width: f64, rows: &[SetRow<'_>]) -> (Ruler, f64) {
        let axis = self.panels[panel];
        let bars =
            || rows.iter().filter_map(|set| set.row.bars.get(panel).zip(set.notes.get(panel)));
        let ruler = axis.over(bars().flat_map(|(bar, _)| bar.values(axis))).for_bars();
        let mut length = panel_width - LEAST_NOTE_ROOM;
        for (bar, note) in bars() {
            let reach = bar.values(axis).map(|value| ruler.share(value)).fold(0.0, f64::max);
            length = length.min((panel_width - note.width() - 2.0 * TEXT_GAP) / reach);
        }
        (ruler, length)
    }

    fn draw_page(&self, medium: Medium, layout: &Layout, blocks: &[Block<'_>]) -> Drawing {
        let mut legend = Vec::new();
        for (name, fill) in &self.legend {
            if blocks.iter().any(|block| self.shows(block, *fill)) {
                legend.push((name.as_str(), Sample::Bar(*fill)));
            }
        }
        let mut drawing = self.frame.begin(medium, &legend);
        for block in blocks {
            draw_block(&mut drawing, layout, block);
        }
        self.frame.end(&mut drawing, None);
        drawing
    }

    /// Tells whether any segment that `block` draws has this `fill`.
    fn shows(&self, block: &Block<'_>, fill: Fill) -> bool {
        block.panels.clone().any(|panel| {
            let bars = block.rows.iter().filter_map(|set| set.row.bars.get(panel));
            let mut segments = bars.flat_map(|bar| bar.shown_segments(self.panels[panel]));
            segments.any(|segment| segment.fill == fill)
        })
    }
}

fn set_label(row: &Row, medium: Medium) -> Paragraph {
    if row.is_heading() {
        medium.paragraph(Type::HEADING, &row.label, medium.width() - 2.0 * MARGIN, 1)
    } else {
        medium.paragraph(Type::PLAIN, &row.label, LABEL_SHARE * medium.width(), MOST_LABEL_LINES)
    }
}

fn set_row(row: &Row, label: Paragraph, medium: Medium, note_width: f64) -> SetRow<'_> {
    let set_note =
        |bar: &Bar| medium.paragraph(Type::PLAIN, &bar.note, note_width, MOST_NOTE_LINES);
    let notes: Vec<_> = row.bars.iter().map(set_note).collect();
    let text_heights = notes.iter().chain([&label]).map(|text| text.height() + ROW_GAP);
    let height = text_heights.chain(row.bars.iter().map(Bar::height)).fold(0.0, f64::max);
    SetRow { row, label, notes, height }
}

/// Shares the rows of each panel out over pages.
fn paginate<'a>(rows: &'a [SetRow<'a>], panels: usize) -> Vec<Vec<Block<'a>>> {
    let mut pages: Vec<Vec<Block<'_>>> = Vec::new();
    for panel in 0..panels {
        for rows in page_loads(rows) {
            let block = Block { panels: panel..panel + 1, rows };
            let fits = |page: &[Block<'_>]| {
                page.iter().chain([&block]).map(Block::height).sum::<f64>() <= MOST_PAGE_HEIGHT
            };
            match pages.last_mut() {
                Some(page) if fits(page) => page.push(block),
                _ => pages.push(vec![block]),
            }
        }
    }
    pages
}

/// Cuts `rows` into runs that fit a page each. A heading keeps its rows with it where they fit a page,
/// and is repeated where they do not.
fn page_loads<'a>(rows: &'a [SetRow<'a>]) -> Vec<Vec<&'a SetRow<'a>>> {
    let room = MOST_PAGE_HEIGHT - X_AXIS_HEIGHT;
    let mut loads = Vec::new();
    let mut load: Vec<&SetRow<'_>> = Vec::new();
    let height_of = |load: &[&SetRow<'_>]| load.iter().map(|set| set.height).sum::<f64>();
    for run in rows.chunk_by(|_, next| !next.row.is_heading()) {
        let run_height: f64 = run.iter().map(|set| set.height).sum();
        if !load.is_empty() && height_of(&load) + run_height > room {
            loads.push(std::mem::take(&mut load));
        }
        let heading = run.first().filter(|set| set.row.is_heading());
        for set in run {
            if !load.is_empty() && height_of(&load) + set.height > room {
                loads.push(std::mem::replace(&mut load, Vec::from_iter(heading)));
            }
            load.push(set);
        }
    }
    loads.push(load);
    loads
}

fn draw_block(drawing: &mut Drawing, layout: &Layout, block: &Block<'_>) {
    let top = drawing.height;
    let mut middles = Vec::new();
    let mut bottom = top;
    for set in &block.rows {
        let y = bottom + set.height / 2.0;
        if set.row.is_heading() {
            drawing.write_level(&set.label, Align::Left, (MARGIN, y));
        } else {
            drawing.write_level(&set.label, Align::Right, (layout.left - TEXT_GAP, y));
        }
        middles.push(y);
        bottom += set.height;
    }

    for (place, panel) in block.panels.clone().enumerate() {
        let (ruler, length) = &layout.panels[panel];
        let left = layout.left + place as f64 * layout.panel_width;
        let panel_right = left + layout.panel_width;
        let area = Rectangle { left, top, right: left + length, bottom };
        // The first number is centred on the panel's edge, so it reaches into the gap before it.
        let room_left = if place == 0 { MARGIN } else { left - TEXT_GAP };
        ruler.draw_below(drawing, area, (room_left, panel_right - TEXT_GAP));
        drawing.line(vec![(left, bottom), (area.right, bottom)], Pen::thin(style::INK));
        for (set, &y) in block.rows.iter().zip(&middles) {
            if let Some((bar, note)) = set.row.bars.get(panel).zip(set.notes.get(panel)) {
                let end = draw_bar(drawing, bar, ruler, area, y);
                drawing.write_level(note, Align::Left, (end + TEXT_GAP, y));
            }
        }
    }
    drawing.height = bottom + X_AXIS_HEIGHT;
}

/// Draws `bar` at the height `y`, and returns the x at which it ends.
fn draw_bar(drawing: &mut Drawing, bar: &Bar, ruler: &Ruler, area: Rectangle, y: f64) -> f64 {
    let x_of = |value: f64| area.left + (area.right - area.left) * ruler.share(value);
    for segment in bar.shown_segments(ruler.axis) {
        let top = y + segment.offset - segment.thickness / 2.0;
        let bottom = top + segment.thickness;
        let piece = Rectangle { left: x_of(segment.from), top, right: x_of(segment.to), bottom };
        drawing.bar(piece, segment.fill);
    }
    if let Some(median) = bar.median.filter(|&median| ruler.axis.can_show(median)) {
        drawing.bar(Rectangle::around((x_of(median), y), 0.1, MEDIAN_HEIGHT), Fill::INK);
    }
    bar.values(ruler.axis).map(x_of).fold(area.left, f64::max)
}
