//! The resources of an FPGA that a design takes, or that a part has.

use serde::{Deserialize, Serialize};

use crate::Figure;

/// Counts of an FPGA's resources. Each count is a [`Figure`], except in a [`PartialArea`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area<F: AreaFigure = Figure> {
    /// Look-up tables, including those that serve as memory.
    #[serde(skip_serializing_if = "is_unknown")]
    pub lut: F,
    /// Flip-flops.
    #[serde(skip_serializing_if = "is_unknown")]
    pub ff: F,
    /// DSP slices.
    #[serde(skip_serializing_if = "is_unknown")]
    pub dsp: F,
    /// Block RAM, in blocks of 36 Kib. A block of 18 Kib counts as a half.
    #[serde(skip_serializing_if = "is_unknown")]
    pub bram36: F,
    /// UltraRAM blocks, where the part has any and the tool reports them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uram: Option<Figure>,
}

/// An area of which any count may be missing, as in an HLS compiler's guess.
pub type PartialArea = Area<Option<Figure>>;

/// One count of an [`Area`]: a figure, or a figure that may be missing.
pub trait AreaFigure: Copy {
    /// Returns the figure, if it is known.
    fn known(self) -> Option<Figure>;
}

impl AreaFigure for Figure {
    fn known(self) -> Option<Figure> {
        Some(self)
    }
}

impl AreaFigure for Option<Figure> {
    fn known(self) -> Option<Figure> {
        self
    }
}

fn is_unknown(count: &impl AreaFigure) -> bool {
    count.known().is_none()
}

impl Area {
    /// The names of the [`figures`](Self::figures), as the heads of tables have them.
    pub const HEADS: [&'static str; 4] = ["LUT", "FF", "BRAM36", "DSP"];

    /// Makes an area from a paper's or a data sheet's counts, in the order of [`HEADS`](Self::HEADS).
    pub const fn published([lut, ff, bram36, dsp]: [f64; 4]) -> Self {
        Self {
            lut: Figure::published(lut),
            ff: Figure::published(ff),
            dsp: Figure::published(dsp),
            bram36: Figure::published(bram36),
            uram: None,
        }
    }

    /// Lists the counts that every part has, in the order of [`HEADS`](Self::HEADS).
    pub fn figures(&self) -> [Figure; 4] {
        [self.lut, self.ff, self.bram36, self.dsp]
    }
}

impl From<Area> for PartialArea {
    fn from(Area { lut, ff, dsp, bram36, uram }: Area) -> Self {
        Self { lut: Some(lut), ff: Some(ff), dsp: Some(dsp), bram36: Some(bram36), uram }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_a_partial_area_may_lack_a_count() {
        let stored = json!({"lut": {"value": 120.0, "source": "estimated"}});
        let partial: PartialArea = from_value(stored.clone()).unwrap();
        assert_eq!(partial.lut, Some(Figure::estimated(120.0)));
        assert_eq!(json!(partial), stored);
        assert!(from_value::<Area>(stored).is_err());
    }
}
