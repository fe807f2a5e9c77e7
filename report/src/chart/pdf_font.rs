//! Embeds those glyphs of a font that a PDF file uses (ISO 32000-1, 9.7 to 9.10).

use std::collections::{BTreeMap, BTreeSet};

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;
use ttf_parser::GlyphId;

use super::font::Weight;

/// A PDF measures glyphs in thousandths of an em.
const UNITS_PER_EM: f64 = 1000.0;

/// The thickness of upright strokes. A descriptor must state it, but only a substitute font would use it.
const STEM_WIDTH: f32 = 80.0;

const IDENTITY: SystemInfo<'static> =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// Returns the name by which a page calls the font of this `weight`.
pub(super) fn resource_name(weight: Weight) -> Name<'static> {
    match weight {
        Weight::Regular => Name(b"Regular"),
        Weight::Bold => Name(b"Bold"),
    }
}

pub(super) struct FontSubset {
    pub weight: Weight,
    glyphs: GlyphRemapper,
    /// The number of each character's glyph in the subset.
    codes: BTreeMap<char, u16>,
}

impl FontSubset {
    pub fn new(weight: Weight, characters: impl Iterator<Item = char>) -> Self {
        let mut glyphs = GlyphRemapper::new();
        let mut codes = BTreeMap::new();
        for character in characters.collect::<BTreeSet<_>>() {
            if let Some(GlyphId(glyph)) = weight.font().glyph(character) {
                codes.insert(character, glyphs.remap(glyph));
            }
        }
        Self { weight, glyphs, codes }
    }

    /// Writes `text` as the two-byte codes of its glyphs.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let codes = text.chars().map(|character| self.codes.get(&character).copied().unwrap_or(0));
        codes.flat_map(u16::to_be_bytes).collect()
    }

    /// Writes the font's objects, and returns the one that a page refers to.
    pub fn embed(&self, pdf: &mut Pdf, next_id: &mut Ref) -> Result<Ref, subsetter::Error> {
        let font = self.weight.font();
        let [font_id, glyphs_id, descriptor_id, file_id, map_id] = [(); 5].map(|()| next_id.bump());
        let name = format!("{}+{}", self.tag(), font.name);
        let name = Name(name.as_bytes());
        pdf.type0_font(font_id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs_id)
            .to_unicode(map_id);

        let advances = self.glyphs.remapped_gids().map(|glyph| font.advance(GlyphId(glyph)));
        pdf.cid_font(glyphs_id)
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(IDENTITY)
            .font_descriptor(descriptor_id)
            .cid_to_gid_map_predefined(Name(b"Identity"))
            .widths()
            .consecutive(0, advances.map(|advance| (UNITS_PER_EM * advance) as f32));

        let scaled = |units: i16| (UNITS_PER_EM * font.in_em(units)) as f32;
        let bounds = font.face.global_bounding_box();
        let [left, bottom, right, top] =
            [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(scaled);
        pdf.font_descriptor(descriptor_id)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(scaled(font.face.ascender()))
            .descent(scaled(font.face.descender()))
            .cap_height(scaled(font.face.capital_height().unwrap_or(font.face.ascender())))
            .stem_v(STEM_WIDTH)
            .font_file2(file_id);

        let file = subsetter::subset(font.file, 0, &self.glyphs)?;
        pdf.stream(file_id, &file).pair(Name(b"Length1"), file.len() as i32);

        // This map lets a reader search and copy the text.
        let mut map = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
        for (&character, &code) in &self.codes {
            map.pair(code, character);
        }
        pdf.cmap(map_id, &map.finish());
        Ok(font_id)
    }

    /// Makes the six capital letters that tell this subset from those of other plots in one paper.
    fn tag(&self) -> String {
        let mix = |hash: u64, glyph: u16| hash.wrapping_mul(65_599).wrapping_add(glyph.into());
        let hash = self.glyphs.remapped_gids().fold(0, mix);
        (0..6).map(|place| char::from(b'A' + (hash / 26u64.pow(place) % 26) as u8)).collect()
    }
}
