//! Writes a drawing as SVG.

use minijinja::HtmlEscape;

use super::drawing::{Drawing, Label, Path};
use super::font::Weight;
use super::style::{self, Colour};

/// The typeface that the layout has measured, and others of nearly its widths. Each label also states
/// its width, so that no other typeface can make two of them overlap.
const FONT_FAMILY: &str = "DejaVu Sans Condensed, Arial, Helvetica, Liberation Sans, sans-serif";

pub(super) fn write(drawing: &Drawing) -> String {
    let em = drawing.medium.em();
    let width = (em * drawing.medium.width()).ceil();
    let height = (em * drawing.height).ceil();
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{FONT_FAMILY}\" fill=\"{}\" \
         stroke-linejoin=\"round\">\n<rect width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>\n",
        hex(style::INK)
    );
    svg.extend(drawing.paths.iter().map(|path| path_element(path, em)));
    svg.extend(drawing.labels.iter().map(|label| text_element(label, em)));
    svg + "</svg>\n"
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn path_element(path: &Path, em: f64) -> String {
    let mut data = String::new();
    for part in &path.parts {
        for (index, (x, y)) in part.iter().enumerate() {
            let command = if index == 0 { 'M' } else { 'L' };
            data += &format!("{command}{:.1} {:.1}", em * x, em * y);
        }
        if path.is_closed {
            data.push('Z');
        }
    }
    let fill = path.fill.map_or("none".into(), hex);
    let mut element = format!(
        "<path d=\"{data}\" fill=\"{fill}\" stroke=\"{}\" stroke-width=\"{:.1}\"",
        hex(path.pen.colour),
        em * path.pen.width
    );
    let dashes = path.pen.dash.pattern().iter().map(|length| format!("{:.1}", em * length));
    let dashes: Vec<_> = dashes.collect();
    if !dashes.is_empty() {
        element += &format!(" stroke-dasharray=\"{}\"", dashes.join(" "));
    }
    element + "/>\n"
}

fn text_element(label: &Label, em: f64) -> String {
    let (x, y) = label.origin();
    let mut element = format!(
        "<text x=\"{:.1}\" y=\"{:.1}\" font-size=\"{:.1}\" textLength=\"{:.1}\" \
         lengthAdjust=\"spacingAndGlyphs\"",
        em * x,
        em * y,
        em * label.style.size,
        em * label.width()
    );
    if label.style.weight == Weight::Bold {
        element += " font-weight=\"bold\"";
    }
    if label.is_turned {
        element += &format!(" transform=\"rotate(-90 {:.1} {:.1})\"", em * x, em * y);
    }
    element + &format!(">{}</text>\n", HtmlEscape(&label.text))
}
