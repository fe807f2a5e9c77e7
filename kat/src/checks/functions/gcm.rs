//! Generated cases for AES-256-GCM.

use pqcha_software::Seeded;
use pqcha_software::functions::{GcmJob, StandardFunction};

use super::Case;
use crate::formats::cavp::gcm::{TAG_BYTES, opening_step, sealing_step};
use crate::problem::Problem;

/// The edges of words, blocks, bursts and pages.
const EDGES: [usize; 14] = [0, 1, 7, 8, 9, 15, 16, 17, 255, 256, 257, 512, 4096, 9001];

/// The length of IV that GCM takes as it is.
const USUAL_IV_BYTES: usize = 12;

/// The bytes of a call's inputs.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    text: usize,
    aad: usize,
    iv: usize,
}

impl Lengths {
    /// A little more than a block of text, with the usual IV.
    pub const SHORT: Self = Self { text: 20, aad: 5, iv: USUAL_IV_BYTES };

    /// Returns the combination of edges with the number `index`.
    pub fn at_edges(index: usize) -> Self {
        let edge = |index: usize| EDGES[index % EDGES.len()];
        let iv = if index % 3 == 2 { edge(index / 3).max(1) } else { USUAL_IV_BYTES };
        Self { text: edge(index), aad: edge(3 * index + index / EDGES.len()), iv }
    }

    fn drawn(random: &mut Seeded, has_usual_iv: bool) -> Self {
        let text = random.below(2000);
        let aad = random.below(300);
        let other_iv = 1 + random.below(80);
        Self { text, aad, iv: if has_usual_iv { USUAL_IV_BYTES } else { other_iv } }
    }

    /// Draws the inputs for sealing.
    pub fn draw_job(self, random: &mut Seeded) -> GcmJob {
        GcmJob {
            key: random.bytes(32).try_into().unwrap_or_default(),
            iv: random.bytes(self.iv),
            aad: random.bytes(self.aad),
            text: random.bytes(self.text),
            tag: None,
        }
    }
}

/// Makes the case `id` of a series. Cases for opening come in pairs, of which the second has a bit
/// flipped.
pub(super) fn case(
    function: StandardFunction,
    random: &mut Seeded,
    id: u64,
    is_edge: bool,
) -> Result<Case, Problem> {
    let is_opening = function == StandardFunction::Open;
    let index = if is_opening { id / 2 } else { id } as usize;
    let drawn = Lengths::drawn(random, index.is_multiple_of(2));
    let lengths = if is_edge { Lengths::at_edges(index) } else { drawn };
    let Lengths { text, aad, iv } = lengths;
    let mut title = format!("{text} bytes, {aad} of additional data, an IV of {iv}");

    let mut job = lengths.draw_job(random);
    let (ciphertext, mut tag) = job.sealed();
    if !is_opening {
        return Ok(Case::new(title, sealing_step(job, ciphertext, tag)));
    }
    tag.truncate(TAG_BYTES[index % TAG_BYTES.len()]);
    job.text = ciphertext;
    if id % 2 == 1 {
        let mut inputs = [
            ("tag", &mut tag),
            ("text", &mut job.text),
            ("AAD", &mut job.aad),
            ("IV", &mut job.iv),
        ];
        inputs.rotate_left(index % 4);
        let last_byte =
            inputs.into_iter().find_map(|(name, bytes)| Some((name, bytes.last_mut()?)));
        if let Some((name, byte)) = last_byte {
            *byte ^= 1 << random.below(8);
            title += &format!(", and a bit flipped in the {name}");
        }
    }
    job.tag = Some(tag);
    let plaintext = job.opened();
    Ok(Case::new(title, opening_step(job, plaintext)))
}
