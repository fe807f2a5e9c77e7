//! Two kinds of plot, the [`BarChart`] and the [`LineChart`], as SVG for a screen and as PDF for a paper.
//!
//! Each has its title and its sources inside, so that they stay with it when it is copied. A chart is
//! laid out anew for each medium. The folder knows no kind of result.
//!
//! | Module | What is in it |
//! |---|---|
//! | `font`, `text` | The one typeface, the widths of texts, and the breaking of lines |
//! | `style` | Colours, hatching, dashes and markers |
//! | `drawing` | A picture as a list of paths and labels. All lengths are in em of ordinary text |
//! | `axis`, `frame`, `placement` | What both charts share, and where the names of points go |
//! | `bars`, `lines` | The layout of each chart |
//! | `svg`, `pdf`, `pdf_font` | The files |

mod axis;
mod bars;
mod drawing;
mod font;
mod frame;
mod lines;
mod pdf;
mod pdf_font;
mod placement;
pub(crate) mod style;
mod svg;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use axis::{Axis, extremes};
pub(crate) use bars::{Bar, BarChart, Row, Segment};
use drawing::{Drawing, Medium};
pub(crate) use frame::Frame;
pub(crate) use lines::{Line, LineChart, NamedPoint, Point};
pub(crate) use pdf::PdfFile;

/// A plot of either kind.
pub(crate) enum Chart {
    Bars(BarChart),
    Lines(LineChart),
}

impl From<BarChart> for Chart {
    fn from(chart: BarChart) -> Self {
        Self::Bars(chart)
    }
}

impl From<LineChart> for Chart {
    fn from(chart: LineChart) -> Self {
        Self::Lines(chart)
    }
}

impl Chart {
    pub fn frame(&self) -> &Frame {
        match self {
            Self::Bars(chart) => &chart.frame,
            Self::Lines(chart) => &chart.frame,
        }
    }

    pub fn frame_mut(&mut self) -> &mut Frame {
        match self {
            Self::Bars(chart) => &mut chart.frame,
            Self::Lines(chart) => &mut chart.frame,
        }
    }

    /// Tells whether the chart has nothing to show.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Bars(chart) => chart.is_empty(),
            Self::Lines(chart) => chart.is_empty(),
        }
    }

    /// Draws the chart at the width of the HTML page.
    pub fn to_svg(&self) -> String {
        self.draw(Medium::Screen).iter().map(svg::write).collect()
    }

    /// Draws the chart at the width of a paper's column. One that is too tall takes several pages.
    pub fn to_pdf(&self) -> Result<PdfFile, subsetter::Error> {
        pdf::write(&self.draw(Medium::Column))
    }

    /// Lays out the chart's pages. A screen has only one.
    fn draw(&self, medium: Medium) -> Vec<Drawing> {
        match self {
            Self::Bars(chart) => chart.draw(medium),
            Self::Lines(chart) => Vec::from_iter(chart.draw(medium)),
        }
    }
}
