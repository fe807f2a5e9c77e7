//! What stands around every plot: the title and the legend above it, and the sources below it.

use super::drawing::{Align, Drawing, Medium, Rectangle};
use super::style::{Fill, Stroke};
use super::text::{LINE_HEIGHT, Paragraph, Type};

/// The empty space along the edges of a picture.
pub(super) const MARGIN: f64 = 0.2;

/// The gap below the title, and below the legend.
const GAP: f64 = 0.5;

/// The size of the sample before a name in the legend, and the gaps behind the sample and the name.
const SAMPLE_WIDTH: f64 = 2.0;
const SAMPLE_HEIGHT: f64 = 0.8;
const SAMPLE_GAP: f64 = 0.4;
const ENTRY_GAP: f64 = 1.1;

const MOST_TITLE_LINES: usize = 3;
const MOST_ENTRY_LINES: usize = 2;
const MOST_SOURCE_LINES: usize = 6;

pub(crate) struct Frame {
    pub title: String,
    /// The sentences that say where the figures come from.
    pub sources: Vec<String>,
}

/// What stands before a name in the legend.
#[derive(Clone, Copy)]
pub(super) enum Sample {
    Bar(Fill),
    Line(Stroke),
}

/// Returns the width between the margins.
fn inner_width(medium: Medium) -> f64 {
    medium.width() - 2.0 * MARGIN
}

impl Frame {
    /// Begins a picture with the title and the `legend`.
    pub(super) fn begin(&self, medium: Medium, legend: &[(&str, Sample)]) -> Drawing {
        let mut drawing = Drawing::new(medium);
        drawing.height = MARGIN;
        let width = inner_width(medium);
        append(&mut drawing, &medium.paragraph(Type::TITLE, &self.title, width, MOST_TITLE_LINES));
        drawing.height += GAP;
        draw_legend(&mut drawing, legend);
        drawing
    }

    /// Ends a picture with the sources, and then `remark`.
    pub(super) fn end(&self, drawing: &mut Drawing, remark: Option<String>) {
        let medium = drawing.medium;
        let width = inner_width(medium);
        for source in self.sources.iter().chain(&remark) {
            append(drawing, &medium.paragraph(Type::PLAIN, source, width, MOST_SOURCE_LINES));
        }
        drawing.height += MARGIN;
    }
}

fn append(drawing: &mut Drawing, paragraph: &Paragraph) {
    drawing.write(paragraph, Align::Left, (MARGIN, drawing.height));
    drawing.height += paragraph.height();
}

/// Sets the entries side by side. One that does not fit begins a new line.
fn draw_legend(drawing: &mut Drawing, legend: &[(&str, Sample)]) {
    let medium = drawing.medium;
    let name_room = inner_width(medium) - SAMPLE_WIDTH - SAMPLE_GAP;
    let mut x = MARGIN;
    let mut top = drawing.height;
    for &(name, sample) in legend {
        let name = medium.paragraph(Type::PLAIN, name, name_room, MOST_ENTRY_LINES);
        if x + name.width() > MARGIN + name_room {
            x = MARGIN;
            top = drawing.height;
        }
        let centre = (x + SAMPLE_WIDTH / 2.0, top + LINE_HEIGHT / 2.0);
        let patch = Rectangle::around(centre, SAMPLE_WIDTH, SAMPLE_HEIGHT);
        match sample {
            Sample::Bar(fill) => drawing.bar(patch, fill),
            Sample::Line(stroke) => {
                drawing.join(&[(patch.left, centre.1), (patch.right, centre.1)], stroke);
                drawing.mark(&[centre], stroke);
            }
        }
        drawing.write(&name, Align::Left, (patch.right + SAMPLE_GAP, top));
        drawing.height = drawing.height.max(top + name.height().max(LINE_HEIGHT));
        x = patch.right + SAMPLE_GAP + name.width() + ENTRY_GAP;
    }
    if !legend.is_empty() {
        drawing.height += GAP;
    }
}
