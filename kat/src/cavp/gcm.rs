//! NIST's CAVP response files for AES-256-GCM, and cases of our own.

use std::collections::HashMap;
use std::io::{self, Write};

use pqcha_devices::cores::standard::{OPEN, SEAL};
use pqcha_software::{Gcm, Seeded};

use super::case::{Case, Cases, Inexpressible, Question};
use super::lines;
use super::open_length::{EarlierLengths, may_be_cut};
use crate::content::Text;
use crate::entry::{CUT_SHORT, Entry};
use crate::error::Problem;
use crate::limits;
use crate::numbering::RecordNumber;
use crate::text::Splitter;

/// The lengths that SP 800-38D, 5.2.1.2 allows.
const TAG_BYTES: [usize; 7] = [FULL_TAG, 15, 14, 13, 12, 8, 4];

const FULL_TAG: usize = 16;

const AES_KEY_BYTES: [usize; 3] = [16, 24, 32];

/// The first line of the files that [`write_gcm`] makes. All their tags are full.
const OWN_HEADER: &str = "# AES-256-GCM";

/// The edges of words, blocks, bursts and pages.
const EDGES: [usize; 14] = [0, 1, 7, 8, 9, 15, 16, 17, 255, 256, 257, 512, 4096, 9001];

fn known_key(key: &str) -> Option<&'static str> {
    ["count", "key", "iv", "pt", "aad", "ct", "tag", "fail"]
        .into_iter()
        .find(|it| it.eq_ignore_ascii_case(key))
}

/// Whether `start` is that of such a file.
pub(crate) fn resembles(start: &[u8]) -> bool {
    let keys = lines::keys(start, known_key);
    ["key", "iv", "aad"].iter().all(|key| keys.contains(key))
}

pub(crate) fn cases(text: Text) -> Cases {
    let mut reader = Reader::default();
    Box::new(Splitter::new(text, known_key).map(move |entry| reader.read(&entry?)))
}

#[derive(Default)]
struct Reader {
    /// The bits of each field, from the section's lines such as `[PTlen = 128]`.
    stated: HashMap<&'static str, usize>,
    tags: EarlierLengths,
    has_own_header: bool,
}

impl Reader {
    /// A record is for sealing if its plaintext stands before its ciphertext.
    fn read(&mut self, entry: &Entry) -> Result<Case, Problem> {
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
        let inexpressible = if key.len() != 32 {
            Some(Inexpressible::OtherKeySize)
        } else if self.stated.values().any(|bits| bits % 8 != 0) {
            Some(Inexpressible::PartialByte)
        } else if iv.is_empty() || !TAG_BYTES.contains(&tag.len()) {
            Some(Inexpressible::ForbiddenLength)
        } else {
            None
        };
        let call = Gcm { key: key.try_into().unwrap_or_default(), iv, aad, ..Gcm::default() };
        let first_text = entry.fields.iter().find(|field| ["pt", "ct"].contains(&field.key));
        let case = if first_text.is_some_and(|field| field.key == "pt") {
            case(Gcm { text: pt, ..call }, Some([ct, tag].concat()))
        } else {
            case(Gcm { text: ct, tag: Some(tag), ..call }, (!is_refused).then_some(pt))
        };
        let case = Case {
            id: entry.position,
            number: RecordNumber::stated_in(entry),
            line: Some(entry.line()),
            inexpressible,
            ..case
        };
        self.check_last_input(entry, &case)?;
        Ok(case)
    }

    fn stated_bits(&self, key: &str) -> Option<usize> {
        self.stated.get(if key == "ct" { "pt" } else { key }).copied()
    }

    fn field(&self, entry: &Entry, key: &str) -> Result<Vec<u8>, Problem> {
        let bytes = match self.stated_bits(key) {
            Some(bits) => {
                entry.of_length(key, bits.div_ceil(8), || format!("{bits} bits are stated"))?
            }
            None => entry.up_to(key, limits::MESSAGE)?,
        };
        Ok(bytes.to_vec())
    }

    fn key(&self, entry: &Entry) -> Result<Vec<u8>, Problem> {
        let key = self.field(entry, "key")?;
        if self.stated_bits("key").is_none() && !AES_KEY_BYTES.contains(&key.len()) {
            let cause = format!("has {} bytes; an AES key has 16, 24 or 32", key.len());
            return Err(entry.too_short("key", cause));
        }
        Ok(key)
    }

    /// A short tag is compared as a prefix, so it must be plain that it was meant to be short.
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
    fn check_last_input(&self, entry: &Entry, case: &Case) -> Result<(), Problem> {
        let is_open = |key: &&str| entry.ends_inside(key) && self.stated_bits(key).is_none();
        let Some(key) = ["key", "iv", "aad", "ct"].into_iter().find(is_open) else {
            return Ok(());
        };
        let is_known_whole = match key {
            "key" => entry.size("key") == Some(32),
            "ct" => entry.has("pt"),
            _ => case.inexpressible.is_none() && !case.is_refused && case.is_confirmed(),
        };
        if is_known_whole {
            Ok(())
        } else {
            Err(may_be_cut(entry, key, "has a length that nothing states or confirms"))
        }
    }
}

/// The field and the bits of a line such as `[PTlen = 128]`.
fn stated_length(line: &str) -> Option<(&'static str, usize)> {
    let (name, bits) = lines::setting(line)?;
    let key = known_key(name.to_ascii_lowercase().strip_suffix("len")?)?;
    Some((key, bits.parse().ok()?))
}

fn case(call: Gcm, expected: Option<Vec<u8>>) -> Case {
    let (function, label) = if call.tag.is_some() { (OPEN, "PT") } else { (SEAL, "CT") };
    Case {
        function,
        label,
        is_refused: expected.is_none(),
        expected: expected.unwrap_or_default(),
        question: Question::Gcm(call),
        ..Case::default()
    }
}

/// Seeded inputs for sealing, with the model's ciphertext and tag.
fn sealed(random: &mut Seeded, [text, aad, iv]: [usize; 3]) -> (Gcm, Vec<u8>, Vec<u8>) {
    let key = random.bytes(32).try_into().unwrap_or_default();
    let (iv, aad, text) = (random.bytes(iv), random.bytes(aad), random.bytes(text));
    let call = Gcm { key, iv, aad, text, tag: None };
    let mut ct = call.modelled().unwrap_or_default();
    let tag = ct.split_off(call.text.len());
    (call, ct, tag)
}

/// The bytes of text, additional data and IV.
fn edges(index: usize) -> [usize; 3] {
    let edge = |index: usize| EDGES[index % EDGES.len()];
    let iv = if index % 3 == 2 { edge(index / 3).max(1) } else { 12 };
    [edge(index), edge(3 * index + index / EDGES.len()), iv]
}

/// Case `id` of a series. Every other one for opening has a bit flipped.
pub(super) fn generated(function: &str, random: &mut Seeded, id: u64, is_edge: bool) -> Case {
    let index = id as usize / if function == OPEN { 2 } else { 1 };
    let drawn = [random.below(2000), random.below(300), [12, 1 + random.below(80)][index % 2]];
    let lengths @ [text, aad, iv] = if is_edge { edges(index) } else { drawn };
    let (mut call, ct, mut tag) = sealed(random, lengths);
    let mut title = format!("{text} bytes, {aad} of additional data, an IV of {iv}");
    if function == OPEN {
        tag.truncate(TAG_BYTES[index % TAG_BYTES.len()]);
        call.text = ct;
        let mut parts = [
            ("tag", &mut tag),
            ("text", &mut call.text),
            ("AAD", &mut call.aad),
            ("IV", &mut call.iv),
        ];
        parts.rotate_left(index % 4);
        let last = parts.into_iter().find_map(|(name, bytes)| Some((name, bytes.last_mut()?)));
        if let Some((name, byte)) = last.filter(|_| id % 2 == 1) {
            *byte ^= 1 << random.below(8);
            title += &format!(", and a bit flipped in the {name}");
        }
        call.tag = Some(tag);
    }
    let expected = call.modelled();
    Case { id, title: Some(title), ..case(call, expected) }
}

/// A file for sealing in CAVP's format, from the reference model.
#[doc(hidden)]
pub fn write_gcm(out: &mut dyn Write, entropy: &[u8], count: usize) -> io::Result<()> {
    writeln!(out, "{OWN_HEADER}")?;
    let mut random = Seeded::new(0, &hex::encode(entropy));
    for index in 0..count {
        let (Gcm { key, iv, aad, text, .. }, ct, tag) = sealed(&mut random, edges(index));
        writeln!(out, "\nCount = {index}")?;
        let fields = [
            ("Key", &key[..]),
            ("IV", &iv),
            ("PT", &text),
            ("AAD", &aad),
            ("CT", &ct),
            ("Tag", &tag),
        ];
        fields
            .iter()
            .try_for_each(|(name, bytes)| writeln!(out, "{name} = {}", hex::encode(bytes)))?;
    }
    Ok(())
}
