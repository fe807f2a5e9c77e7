//! One cell of a table: a text, or a number with its wording for people.

use pqcha_system::printable;

use crate::units::NS_PER_US;
use crate::{Figure, Tone, significant};

/// One cell of a [`Table`](crate::Table). The default is an empty cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// What people see. It has no control characters, so it stays on its line.
    pub(super) text: String,
    pub(super) content: Content,
    pub(super) tone: Option<Tone>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Content {
    #[default]
    Text,
    /// The number in full, which CSV has in place of the text.
    Number(f64),
    /// A number belongs here, but is not known.
    MissingNumber,
}

impl Cell {
    /// Makes a cell of text. Control characters are replaced by their escapes.
    pub fn text(text: impl ToString) -> Self {
        Self { text: printable(&text.to_string()), content: Content::Text, tone: None }
    }

    /// Makes a cell of text, which is empty if there is no text.
    pub fn optional_text(text: Option<impl ToString>) -> Self {
        text.map(Self::text).unwrap_or_default()
    }

    /// Makes a cell that shows every digit of a number. Without a number it is empty.
    pub fn exact(number: impl Into<Option<f64>>) -> Self {
        Self::number(number.into(), |number| number.to_string())
    }

    /// Makes a cell that shows a number with so many decimals.
    pub fn decimals(number: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::number(number.into(), |number| format!("{number:.decimals$}"))
    }

    /// Makes a cell that shows three significant digits of a number.
    pub fn rounded(number: impl Into<Option<f64>>) -> Self {
        Self::number(number.into(), significant)
    }

    /// Makes a cell that shows people `text` for `number`.
    pub fn worded(number: f64, text: String) -> Self {
        Self::number(Some(number), |_| printable(&text))
    }

    /// Makes a cell that shows every digit of a figure's value.
    pub fn exact_figure(figure: impl Into<Option<Figure>>) -> Self {
        Self::exact(figure.into().map(|figure| figure.value))
    }

    /// Makes a cell that shows three significant digits of a figure's value.
    pub fn rounded_figure(figure: impl Into<Option<Figure>>) -> Self {
        Self::rounded(figure.into().map(|figure| figure.value))
    }

    /// Makes a cell that shows a figure of nanoseconds as microseconds, to three significant digits.
    pub fn microseconds(nanoseconds: impl Into<Option<Figure>>) -> Self {
        Self::rounded(nanoseconds.into().map(|figure| figure.value / NS_PER_US))
    }

    /// Marks the cell, as [`Tone::mark`] does a word. Only a terminal shows that.
    pub fn with_tone(self, tone: impl Into<Option<Tone>>) -> Self {
        Self { tone: tone.into(), ..self }
    }

    /// Shows people a dash if the cell is empty.
    pub fn or_dash(self) -> Self {
        if self.text.is_empty() { Self { text: "-".into(), ..self } } else { self }
    }

    fn number(number: Option<f64>, write: impl Fn(f64) -> String) -> Self {
        let content = number.map_or(Content::MissingNumber, Content::Number);
        Self { text: number.map(write).unwrap_or_default(), content, tone: None }
    }

    pub(super) fn is_numeric(&self) -> bool {
        self.content != Content::Text
    }
}
