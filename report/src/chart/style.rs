//! The colours, hatching, dashes and markers of all plots.
//!
//! The hues are Okabe and Ito's, which stay apart for the colour-blind. No two things in a plot differ
//! by their hue alone, so that it can be printed in grey.

/// Red, green and blue.
pub(crate) type Colour = [u8; 3];

pub(crate) const BLUE: Colour = [0, 114, 178];
pub(crate) const SKY: Colour = [86, 180, 233];
pub(crate) const GREEN: Colour = [0, 158, 115];
pub(crate) const ORANGE: Colour = [230, 159, 0];
pub(crate) const RED: Colour = [213, 94, 0];
pub(crate) const PURPLE: Colour = [204, 121, 167];
pub(crate) const GREY: Colour = [120, 120, 120];
pub(crate) const WHITE: Colour = [255, 255, 255];

/// The colour of text.
pub(crate) const INK: Colour = [30, 30, 30];

/// The colour of the lines behind the data.
pub(super) const GRID: Colour = [224, 224, 224];

/// The lines that cross a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hatching {
    None,
    Rising,
    Falling,
    Crossed,
    Upright,
}

/// How a bar is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fill {
    pub colour: Colour,
    pub hatching: Hatching,
}

impl Fill {
    pub const BLUE: Self = Self { colour: BLUE, hatching: Hatching::None };
    pub const SKY: Self = Self { colour: [140, 205, 240], hatching: Hatching::Upright };
    pub const GREEN: Self = Self { colour: [130, 215, 185], hatching: Hatching::Rising };
    pub const ORANGE: Self = Self { colour: [242, 184, 60], hatching: Hatching::None };
    pub const PURPLE: Self = Self { colour: [232, 185, 212], hatching: Hatching::Crossed };
    pub const RED: Self = Self { colour: RED, hatching: Hatching::Falling };
    pub const GREY: Self = Self { colour: [220, 220, 220], hatching: Hatching::Falling };
    pub const WHITE: Self = Self { colour: WHITE, hatching: Hatching::None };
    pub const INK: Self = Self { colour: INK, hatching: Hatching::None };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dash {
    Solid,
    Dashed,
    Dotted,
    /// Dashes and dots in turn.
    Chain,
}

impl Dash {
    /// Lists the lengths of the strokes and of the gaps between them.
    pub(super) fn pattern(self) -> &'static [f64] {
        match self {
            Self::Solid => &[],
            Self::Dashed => &[0.6, 0.3],
            Self::Dotted => &[0.14, 0.22],
            Self::Chain => &[0.8, 0.25, 0.14, 0.25],
        }
    }
}

/// The shape that stands on a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    Circle,
    Square,
    Triangle,
    Diamond,
    Wedge,
    Star,
    /// A small circle, for a cloud of points.
    Dot,
    /// A large circle, around another marker.
    Ring,
}

impl Marker {
    /// Returns the way from the centre to the farthest corner.
    pub(super) fn radius(self) -> f64 {
        match self {
            Self::Dot => 0.14,
            Self::Circle => 0.27,
            Self::Square | Self::Diamond => 0.35,
            Self::Triangle | Self::Wedge => 0.38,
            Self::Star => 0.45,
            Self::Ring => 0.62,
        }
    }

    /// Lists the corners of the marker around `(x, y)`.
    pub(super) fn corners(self, (x, y): (f64, f64)) -> Vec<(f64, f64)> {
        // The angle of the first corner is in degrees, clockwise from the top.
        let (count, first_angle) = match self {
            Self::Dot => (8, 0.0),
            Self::Circle => (16, 0.0),
            Self::Ring => (32, 0.0),
            Self::Square => (4, 45.0),
            Self::Diamond => (4, 0.0),
            Self::Triangle => (3, 0.0),
            Self::Wedge => (3, 180.0),
            Self::Star => (10, 0.0),
        };
        let corner = |index: u32| {
            let angle = (first_angle + 360.0 * f64::from(index) / f64::from(count)).to_radians();
            let is_notch = self == Self::Star && index % 2 == 1;
            let radius = if is_notch { 0.45 * self.radius() } else { self.radius() };
            (x + radius * angle.sin(), y - radius * angle.cos())
        };
        (0..count).map(corner).collect()
    }
}

/// How a series of points is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stroke {
    pub colour: Colour,
    /// The line that joins the points, if there is one.
    pub dash: Option<Dash>,
    pub marker: Option<Marker>,
    pub is_hollow: bool,
}

impl Stroke {
    pub const fn line(colour: Colour, dash: Dash) -> Self {
        Self { colour, dash: Some(dash), marker: None, is_hollow: false }
    }

    pub const fn markers(colour: Colour, marker: Marker) -> Self {
        Self { colour, dash: None, marker: Some(marker), is_hollow: false }
    }

    pub const fn joined(self, dash: Dash) -> Self {
        Self { dash: Some(dash), ..self }
    }

    pub const fn hollow(self) -> Self {
        Self { is_hollow: true, ..self }
    }
}
