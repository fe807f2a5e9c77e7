//! Writes drawings as the pages of a PDF file.
//!
//! The file has only vectors and embedded TrueType fonts, as the IEEE and the ACM demand. It has no date,
//! so the same plot always gives the same bytes.

use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Pdf, Rect, Ref, Str};

use super::drawing::{Drawing, Label, Path, Position};
use super::font::Weight;
use super::pdf_font::{FontSubset, resource_name};
use super::style::{self, Colour};

pub(crate) struct PdfFile {
    pub bytes: Vec<u8>,
    pub pages: usize,
}

pub(super) fn write(drawings: &[Drawing]) -> Result<PdfFile, subsetter::Error> {
    let mut pdf = Pdf::new();
    // pdfTeX warns of a figure whose version is above that of its own output.
    pdf.set_version(1, 4);
    let mut next_id = Ref::new(1);
    let catalog_id = next_id.bump();
    let tree_id = next_id.bump();
    let page_ids: Vec<Ref> = drawings.iter().map(|_| next_id.bump()).collect();
    pdf.catalog(catalog_id).pages(tree_id);
    pdf.pages(tree_id).kids(page_ids.iter().copied()).count(page_ids.len() as i32);

    let mut fonts = Vec::new();
    for weight in Weight::ALL {
        let labels = drawings.iter().flat_map(|drawing| &drawing.labels);
        let of_weight = labels.filter(|label| label.style.weight == weight);
        let subset = FontSubset::new(weight, of_weight.flat_map(|label| label.text.chars()));
        let id = subset.embed(&mut pdf, &mut next_id)?;
        fonts.push((subset, id));
    }

    for (drawing, page_id) in drawings.iter().zip(page_ids) {
        let mut sheet = Sheet { drawing, content: Content::new() };
        sheet.content.set_line_join(LineJoinStyle::RoundJoin);
        drawing.paths.iter().for_each(|path| sheet.draw_path(path));
        fonts.iter().for_each(|(subset, _)| sheet.write_labels(subset));
        let width = sheet.in_points(drawing.medium.width());
        let size = Rect::new(0.0, 0.0, width, sheet.in_points(drawing.height));

        let content_id = next_id.bump();
        pdf.stream(content_id, &sheet.content.finish());
        let mut page = pdf.page(page_id);
        page.parent(tree_id).media_box(size).contents(content_id);
        page.resources()
            .fonts()
            .pairs(fonts.iter().map(|(font, id)| (resource_name(font.weight), *id)));
    }
    Ok(PdfFile { bytes: pdf.finish(), pages: drawings.len() })
}

/// The content of one page, while it is written.
struct Sheet<'a> {
    drawing: &'a Drawing,
    content: Content,
}

impl Sheet<'_> {
    /// Converts a length to points, with two decimals.
    fn in_points(&self, length: f64) -> f32 {
        ((100.0 * self.drawing.medium.em() * length).round() / 100.0) as f32
    }

    /// Converts a position. In a PDF, y grows upwards.
    fn place(&self, (x, y): Position) -> (f32, f32) {
        (self.in_points(x), self.in_points(self.drawing.height - y))
    }

    fn draw_path(&mut self, path: &Path) {
        let [red, green, blue] = shares(path.pen.colour);
        let width = self.in_points(path.pen.width);
        let dashes = path.pen.dash.pattern().iter().map(|&length| self.in_points(length));
        let dashes: Vec<_> = dashes.collect();
        self.content.set_stroke_rgb(red, green, blue).set_line_width(width);
        self.content.set_dash_pattern(dashes, 0.0);
        if let Some(colour) = path.fill {
            self.set_fill(colour);
        }
        for part in &path.parts {
            for (index, &position) in part.iter().enumerate() {
                let (x, y) = self.place(position);
                if index == 0 {
                    self.content.move_to(x, y);
                } else {
                    self.content.line_to(x, y);
                }
            }
            if path.is_closed {
                self.content.close_path();
            }
        }
        if path.fill.is_some() {
            self.content.fill_nonzero_and_stroke();
        } else {
            self.content.stroke();
        }
    }

    /// Writes the labels that are set in `font`.
    fn write_labels(&mut self, font: &FontSubset) {
        self.set_fill(style::INK);
        let labels = &self.drawing.labels;
        for label in labels.iter().filter(|label| label.style.weight == font.weight) {
            self.write_label(label, font);
        }
    }

    fn write_label(&mut self, label: &Label, font: &FontSubset) {
        let (x, y) = self.place(label.origin());
        let (cosine, sine) = if label.is_turned { (0.0, 1.0) } else { (1.0, 0.0) };
        let size = self.in_points(label.style.size);
        self.content.begin_text();
        self.content.set_font(resource_name(font.weight), size);
        self.content.set_text_matrix([cosine, sine, -sine, cosine, x, y]);
        self.content.show(Str(&font.encode(&label.text)));
        self.content.end_text();
    }

    fn set_fill(&mut self, colour: Colour) {
        let [red, green, blue] = shares(colour);
        self.content.set_fill_rgb(red, green, blue);
    }
}

fn shares(colour: Colour) -> [f32; 3] {
    colour.map(|channel| f32::from(channel) / 255.0)
}
