//! CAVP's response files for AES-256-GCM.

use std::collections::HashMap;

use pqcha_runtime::Refusal;
use pqcha_software::functions::{GcmJob, Job, StandardFunction};

use super::lines;
use super::open_length::{EarlierLengths, may_be_cut};
use crate::formats::entry::{CUT_SHORT, Entry};
use crate::problem::Problem;
use crate::record::{Expected, Inexpressible, Question, Step, View};

/// The lengths that SP 800-38D, 5.2.1.2 allows.
pub(crate) const TAG_BYTES: [usize; 7] = [FULL_TAG, 15, 14, 13, 12, 8, 4];

const FULL_TAG: usize = 16;

const AES_KEY_BYTES: [usize; 3] = [16, 24, 32];

/// The first line of the files that `pqcha generate` writes. All their tags are full.
pub(crate) const OWN_HEADER: &str = "# AES-256-GCM";

const KEYS: [&str; 8] = ["count", "key", "iv", "pt", "aad", "ct", "tag", "fail"];

/// Returns `key` in lower case, if it is a field of these files.
pub(super) fn known_key(key: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key))
}

/// Tells whether `start` is the start of such a file.
pub(super) fn resembles(start: &[u8]) -> bool {
    let keys = lines::keys(start, known_key);
    ["key", "iv", "aad"].iter().all(|key| keys.contains(key))
}

/// Makes the call that seals, which must give `ciphertext` and a tag that starts with `tag`.
pub(crate) fn sealing_step(job: GcmJob, ciphertext: Vec<u8>, tag: Vec<u8>) -> Step {
    let expected = [
        Expected::new("CT", "ct", View::Whole, ciphertext.into()),
        Expected::new("Tag", "tag", View::Start, tag.into()),
    ];
    Step::new(Question::Job(StandardFunction::Seal, Job::Gcm(job)), expected)
}

/// Makes the call that opens, which must give `plaintext`, or be refused if there is none.
pub(crate) fn opening_step(job: GcmJob, plaintext: Option<Vec<u8>>) -> Step {
    let question = Question::Job(StandardFunction::Open, Job::Gcm(job));
    match plaintext {
        Some(text) => Step::new(question, [Expected::new("PT", "pt", View::Whole, text.into())]),
        None => Step::refused(question, Refusal::Tag),
    }
}

/// What the lines so far have said about the records that follow.
#[derive(Default)]
pub(super) struct Reader {
    /// The bits of each field, from the section's lines such as `[PTlen = 128]`.
    stated: HashMap<&'static str, usize>,
    tags: EarlierLengths,
    has_own_header: bool,
}

impl Reader {
    /// Makes the call of one record. It is for sealing if its plaintext stands before its ciphertext.
    pub fn step(&mut self, entry: &Entry) -> Result<Step, Problem> {
        self.stated.extend(entry.lines.iter().filter_map(|line| stated_length(line)));
        self.has_own_header |= entry.position == 0 && entry.lines[0] == OWN_HEADER;
        entry.number("count")?;
        let key = self.key(entry)?;
        let iv = self.field(entry, "iv")?;
        let aad = self.field(entry, "aad")?;
        let ct = self.field(entry, "ct")?;
        let tag = self.tag(entry)?;
        let is_refused = entry.has("fail");
        if is_refused && entry.has("pt") {
            return Err(entry.problem("pt", "stands beside `FAIL`"));
        }
        let pt = if is_refused { Vec::new() } else { self.field(entry, "pt")? };
        if !is_refused && pt.len() != ct.len() {
            let cause = format!("has {} bytes; `pt` has {}", ct.len(), pt.len());
            return Err(entry.problem("ct", cause));
        }
        let inexpressible = self.inexpressible(&key, &iv, &tag);
        let job = GcmJob { key: key.try_into().unwrap_or_default(), iv, aad, ..GcmJob::default() };
        let first_text = entry.fields.iter().find(|field| ["pt", "ct"].contains(&field.key));
        let mut step = if first_text.is_some_and(|field| field.key == "pt") {
            sealing_step(GcmJob { text: pt, ..job }, ct, tag)
        } else {
            opening_step(GcmJob { text: ct, tag: Some(tag), ..job }, (!is_refused).then_some(pt))
        };
        step.inexpressible = inexpressible;
        self.check_last_input(entry, &step)?;
        Ok(step)
    }

    /// Says why no PE can be given these inputs, if none can.
    fn inexpressible(&self, key: &[u8], iv: &[u8], tag: &[u8]) -> Option<Inexpressible> {
        if key.len() != 32 {
            Some(Inexpressible::new("AES keys of other sizes", "its key does not have 256 bits"))
        } else if self.stated.values().any(|bits| bits % 8 != 0) {
            Some(lines::partial_byte())
        } else if iv.is_empty() || !TAG_BYTES.contains(&tag.len()) {
            let reason = "GCM does not allow the length of its IV or tag";
            Some(Inexpressible::new("IVs and tags of forbidden lengths", reason))
        } else {
            None
        }
    }

    fn stated_bits(&self, key: &str) -> Option<usize> {
        self.stated.get(if key == "ct" { "pt" } else { key }).copied()
    }

    fn field(&self, entry: &Entry, key: &str) -> Result<Vec<u8>, Problem> {
        Ok(lines::value(entry, key, self.stated_bits(key))?.to_vec())
    }

    fn key(&self, entry: &Entry) -> Result<Vec<u8>, Problem> {
        let key = self.field(entry, "key")?;
        if self.stated_bits("key").is_none() && !AES_KEY_BYTES.contains(&key.len()) {
            let cause = format!("has {} bytes; an AES key has 16, 24 or 32", key.len());
            return Err(entry.too_short("key", cause));
        }
        Ok(key)
    }

    /// Reads the tag. A short tag is compared with the start of the full one, so a tag that was cut
    /// would pass. A short one is therefore taken only where the file shows that it is meant.
    fn tag(&mut self, entry: &Entry) -> Result<Vec<u8>, Problem> {
        let tag = self.field(entry, "tag")?;
        let bytes = tag.len();
        let earlier = self.tags;
        self.tags.add(bytes);
        if bytes == 0 {
            return Err(entry.too_short("tag", "is empty".into()));
        }
        if bytes == FULL_TAG || self.stated_bits("tag").is_some() {
            return Ok(tag);
        }
        if !TAG_BYTES.contains(&bytes) {
            let cause = format!("has {bytes} bytes; a GCM tag has 4, 8, or 12 to 16");
            return Err(entry.too_short("tag", cause));
        }
        // An editor adds a line end to a file that was cut, but the header still tells the length.
        let were_full = matches!(earlier, EarlierLengths::None | EarlierLengths::All(FULL_TAG));
        if self.has_own_header && were_full && entry.ends_with("tag") {
            let cause = format!("has {bytes} bytes; `pqcha generate` writes {FULL_TAG}");
            let advice =
                format!("If it is whole, put `[Taglen = {}]` before its record", 8 * bytes);
            return Err(entry.problem("tag", cause).hint(format!("{CUT_SHORT} {advice}")));
        }
        earlier.check_end(entry, "tag", bytes).map(|()| tag)
    }

    /// A forgery with a cut input is still refused, and a cut key may look like one for AES-128. So
    /// an input in which the file ends must be confirmed by a tag that fits it.
    fn check_last_input(&self, entry: &Entry, step: &Step) -> Result<(), Problem> {
        let is_open = |key: &&str| entry.ends_inside(key) && self.stated_bits(key).is_none();
        let Some(key) = ["key", "iv", "aad", "ct"].into_iter().find(is_open) else {
            return Ok(());
        };
        let is_known_whole = match key {
            "key" => entry.size("key") == Some(32),
            "ct" => entry.has("pt"),
            _ => step.inexpressible.is_none() && step.refusal.is_none() && step.is_confirmed(),
        };
        if is_known_whole {
            Ok(())
        } else {
            Err(may_be_cut(entry, key, "has a length that nothing states or confirms"))
        }
    }
}

/// Returns the field and the bits of a line such as `[PTlen = 128]`.
fn stated_length(line: &str) -> Option<(&'static str, usize)> {
    let (name, bits) = lines::setting(line)?;
    let key = known_key(name.to_ascii_lowercase().strip_suffix("len")?)?;
    Some((key, bits.parse().ok()?))
}
