//! Measures text, and breaks it into lines.

use pqcha_results::wrap_text;
use pqcha_system::printable;

use super::font::Weight;

/// The way from one line to the next, in the size of its text.
pub(super) const LINE_HEIGHT: f64 = 1.25;

const ELLIPSIS: char = '…';

/// How text is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Type {
    pub weight: Weight,
    /// The size, in that of ordinary text.
    pub size: f64,
}

impl Type {
    pub const PLAIN: Self = Self { weight: Weight::Regular, size: 1.0 };
    pub const HEADING: Self = Self { weight: Weight::Bold, size: 1.0 };
    /// Beside text of 7 points, this has 8.
    pub const TITLE: Self = Self { weight: Weight::Bold, size: 8.0 / 7.0 };

    pub fn width_of(self, text: &str) -> f64 {
        text.chars().map(|character| self.width_of_character(character)).sum()
    }

    fn width_of_character(self, character: char) -> f64 {
        self.size * self.weight.font().width_of(character)
    }

    /// Replaces each character that the typeface lacks by its code, such as `[U+4E2D]`.
    pub fn spelled_out(self, text: &str) -> String {
        let mut spelled = String::new();
        for character in text.chars() {
            if character.is_ascii() || self.weight.font().glyph(character).is_some() {
                spelled.push(character);
            } else {
                spelled += &format!("[U+{:04X}]", u32::from(character));
            }
        }
        spelled
    }

    /// Breaks `text` into lines of at most `width`. What does not fit on `most_lines` gives way to an
    /// ellipsis.
    pub fn paragraph(self, text: &str, width: f64, most_lines: usize) -> Paragraph {
        let measure = |character| self.width_of_character(character);
        let mut lines = wrap_text(&printable(text), width, measure);
        if lines.len() > most_lines {
            lines.truncate(most_lines);
            if let Some(last) = lines.last_mut() {
                while self.width_of(last) + measure(ELLIPSIS) > width && last.pop().is_some() {}
                last.push(ELLIPSIS);
            }
        }
        Paragraph { lines, style: self }
    }
}

/// Lines of text that are ready to be drawn.
#[derive(Clone, Debug)]
pub(super) struct Paragraph {
    pub lines: Vec<String>,
    pub style: Type,
}

impl Paragraph {
    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| self.style.width_of(line)).fold(0.0, f64::max)
    }

    pub fn height(&self) -> f64 {
        self.lines.len() as f64 * self.line_height()
    }

    pub fn line_height(&self) -> f64 {
        LINE_HEIGHT * self.style.size
    }
}
