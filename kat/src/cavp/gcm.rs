//! NIST's CAVP response files for AES-256-GCM, and cases of our own.

use std::io::{self, Write};

use pqcha_devices::standard::{OPEN, SEAL};
use pqcha_software::{Gcm, Seeded};

use super::case::{Case, Cases, Question};
use super::lines;
use crate::content::Text;
use crate::entry::Entry;
use crate::error::Problem;
use crate::limits;
use crate::text::Splitter;

const TAG_BYTES: [usize; 7] = [16, 15, 14, 13, 12, 8, 4];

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
    let mut stated = Vec::new();
    Box::new(Splitter::new(text, known_key).map(move |entry| read(&entry?, &mut stated)))
}

/// `stated` has the bits of each field, from the section's lines such as `[PTlen = 128]`. A record is
/// for sealing if its plaintext stands before its ciphertext.
fn read(entry: &Entry, stated: &mut Vec<(&'static str, usize)>) -> Result<Case, Problem> {
    for line in &entry.lines {
        let setting = || {
            let (name, bits) = lines::setting(line)?;
            let key = known_key(name.to_ascii_lowercase().strip_suffix("len")?)?;
            Some((key, bits.parse().ok()?))
        };
        if let Some((key, bits)) = setting() {
            stated.retain(|it| it.0 != key);
            stated.push((key, bits));
        }
    }
    entry.number("count")?;
    let field = |key: &str| {
        let bytes = match stated.iter().find(|it| it.0 == if key == "ct" { "pt" } else { key }) {
            Some(&(_, bits)) => {
                entry.of_length(key, bits.div_ceil(8), || format!("{bits} bits are stated"))
            }
            None => entry.up_to(key, limits::MESSAGE),
        };
        bytes.map(|it| it.to_vec())
    };
    let (key, iv, aad, ct, tag) =
        (field("key")?, field("iv")?, field("aad")?, field("ct")?, field("tag")?);
    let is_refused = entry.has("fail");
    if is_refused && entry.has("pt") {
        return Err(entry.problem("pt", "stands beside `FAIL`"));
    }
    let pt = if is_refused { Vec::new() } else { field("pt")? };
    if !is_refused && pt.len() != ct.len() {
        return Err(entry.problem("ct", format!("has {} bytes; `pt` has {}", ct.len(), pt.len())));
    }
    let inexpressible = match () {
        () if key.len() != 32 => Some("its key does not have 256 bits"),
        () if stated.iter().any(|it| it.1 % 8 != 0) => Some("a length is no whole number of bytes"),
        () if iv.is_empty() || !TAG_BYTES.contains(&tag.len()) => {
            Some("GCM does not allow the length of its IV or tag")
        }
        () => None,
    };
    let call = Gcm { key: key.try_into().unwrap_or_default(), iv, aad, ..Gcm::default() };
    let first = entry.fields.iter().find(|it| ["pt", "ct"].contains(&it.key));
    let case = match first.is_some_and(|it| it.key == "pt") {
        true => case(Gcm { text: pt, ..call }, Some([ct, tag].concat())),
        false => case(Gcm { text: ct, tag: Some(tag), ..call }, (!is_refused).then_some(pt)),
    };
    Ok(Case { id: entry.position, line: Some(entry.line()), inexpressible, ..case })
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
    writeln!(out, "# AES-256-GCM")?;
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
