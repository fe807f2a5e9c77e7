//! Openings of AES-256-GCM whose tag is wrong in one bit, or in two that can cancel.

use pqcha_software::Seeded;
use pqcha_software::algorithm::{Aim, Comparison, flipped};
use pqcha_software::functions::GcmJob;

use super::Case;
use super::gcm::Lengths;
use crate::formats::cavp::gcm::{TAG_BYTES, opening_step};

pub(super) fn cases(seed: u64) -> Vec<Case> {
    let sealing = Lengths::SHORT.draw_job(&mut Seeded::new(seed, "checks of the tag"));
    let (text, tag) = sealing.sealed();
    let case = |title: String, wrong_tag: &[u8], aim: Aim| {
        let job = GcmJob { text: text.clone(), tag: Some(wrong_tag.into()), ..sealing.clone() };
        Case { title, step: opening_step(job, None), aim }
    };

    let comparison = Comparison {
        name: "the comparison of the tag",
        value: &tag,
        parts: Vec::new(),
        lanes: 8 * tag.len(),
        is_thorough: false,
    };
    let mut cases = Vec::new();
    for alteration in comparison.alterations() {
        let title = format!("a tag that is wrong {}", alteration.description);
        cases.push(case(title, &alteration.value, alteration.aim));
    }
    // A short tag is compared under a mask, which can be wrong at either end.
    for bytes in TAG_BYTES.into_iter().filter(|&bytes| bytes < tag.len()) {
        for bit in [0, 7, 8 * bytes - 8, 8 * bytes - 1] {
            let place = format!("bit {} of byte {}", bit % 8, bit / 8);
            let title = format!("a tag of {bytes} bytes that is wrong only in {place}");
            cases.push(case(title, &flipped(&tag[..bytes], bit), Aim::default()));
        }
    }
    cases
}
