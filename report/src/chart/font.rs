//! The typeface of all plots. It is part of the program, so a plot is the same on any machine.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

/// The width, in em, that a character gets if the typeface lacks it. Such characters are mostly square.
const MISSING_WIDTH: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weight {
    Regular,
    Bold,
}

impl Weight {
    pub const ALL: [Self; 2] = [Self::Regular, Self::Bold];

    pub fn font(self) -> &'static Font {
        static REGULAR: LazyLock<Font> =
            LazyLock::new(|| Font::new("DejaVuSansCondensed", dejavu::sans_condensed::regular()));
        static BOLD: LazyLock<Font> =
            LazyLock::new(|| Font::new("DejaVuSansCondensed-Bold", dejavu::sans_condensed::bold()));
        match self {
            Self::Regular => &REGULAR,
            Self::Bold => &BOLD,
        }
    }
}

pub(super) struct Font {
    /// The font's PostScript name.
    pub name: &'static str,
    /// The whole TrueType file.
    pub file: &'static [u8],
    pub face: Face<'static>,
    /// The widths of the ASCII characters, which are looked up far more often than all others.
    ascii_widths: Vec<f64>,
}

impl Font {
    fn new(name: &'static str, file: &'static [u8]) -> Self {
        let face = Face::parse(file, 0).expect("the built-in font should be sound");
        let mut font = Self { name, file, face, ascii_widths: Vec::new() };
        font.ascii_widths = ('\0'..='\x7f').map(|character| font.width_of(character)).collect();
        font
    }

    pub fn glyph(&self, character: char) -> Option<GlyphId> {
        self.face.glyph_index(character)
    }

    /// Converts a length in the font's own units to em.
    pub fn in_em(&self, units: impl Into<f64>) -> f64 {
        units.into() / f64::from(self.face.units_per_em())
    }

    /// Returns how far `glyph` moves the pen, in em.
    pub fn advance(&self, glyph: GlyphId) -> f64 {
        self.in_em(self.face.glyph_hor_advance(glyph).unwrap_or(0))
    }

    /// Returns the width of `character`, in em.
    pub fn width_of(&self, character: char) -> f64 {
        match self.ascii_widths.get(character as usize) {
            Some(&width) => width,
            None => self.glyph(character).map_or(MISSING_WIDTH, |glyph| self.advance(glyph)),
        }
    }
}
