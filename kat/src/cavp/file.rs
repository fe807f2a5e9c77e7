//! NIST's CAVP response files for SHA-3 and SHAKE: ShortMsg, LongMsg, VariableOut and Monte.

use pqcha_devices::cores::hashes::HASHES;

use super::case::{Case, Cases, Chain, Inexpressible, next_length};
use super::lines;
use super::open_length::{EarlierLengths, may_be_cut};
use crate::content::Text;
use crate::entry::Entry;
use crate::error::Problem;
use crate::limits;
use crate::numbering::RecordNumber;
use crate::text::Splitter;

fn known_key(key: &str) -> Option<&'static str> {
    ["count", "len", "msg", "md", "output", "outputlen", "seed"]
        .into_iter()
        .find(|it| it.eq_ignore_ascii_case(key))
}

/// Whether `start` is that of such a file. No other vector file has these keys.
pub(crate) fn resembles(start: &[u8]) -> bool {
    let keys = lines::keys(start, known_key);
    keys.iter().any(|key| ["md", "output", "len"].contains(key))
        && keys.iter().any(|key| ["msg", "seed"].contains(key))
}

pub(crate) fn cases(text: Text) -> Cases {
    let mut reader = Reader::default();
    Box::new(Splitter::new(text, known_key).map(move |entry| reader.case(&entry?)))
}

#[derive(Default)]
struct Reader {
    /// What the last comment has named, and what the section's first record has shown.
    named: Option<&'static str>,
    function: Option<&'static str>,
    /// The `[name = bits]` lines so far, in lower case.
    settings: Vec<(String, usize)>,
    /// In a Monte file, where the next case goes on.
    link: Option<(Vec<u8>, Chain)>,
    outputs: EarlierLengths,
}

impl Reader {
    fn setting(&self, name: &str) -> Option<usize> {
        self.settings.iter().rfind(|it| it.0.starts_with(name)).map(|it| it.1)
    }

    fn case(&mut self, entry: &Entry) -> Result<Case, Problem> {
        if entry.opens_section {
            (self.function, self.link) = (None, None);
        }
        let first_field = entry.fields.first().map_or(0, |field| field.place.0);
        entry.lines[..first_field].iter().for_each(|line| self.note(line));
        let case = self.read(entry);
        // The header of a file that was joined to this one.
        entry.lines[first_field..]
            .iter()
            .filter(|line| line.starts_with('#'))
            .for_each(|line| self.note(line));
        case
    }

    fn note(&mut self, line: &str) {
        let line = line.trim().to_ascii_lowercase();
        if let Some((name, bits)) = lines::setting(&line) {
            self.settings.retain(|it| it.0 != name);
            let bits = bits.parse().ok().filter(|_| self.settings.len() < 16);
            self.settings.extend(bits.map(|bits| (name.into(), bits)));
        } else if let Some((name, _)) =
            HASHES.into_iter().find(|(name, _)| line.replace('_', "-").contains(name))
        {
            self.named = Some(name);
        }
    }

    fn read(&mut self, entry: &Entry) -> Result<Case, Problem> {
        entry.number("count")?;
        let is_shake = entry.has("output")
            || entry.has("outputlen")
            || (!entry.has("md") && self.setting("outputlen").is_some());
        let (key, label) = if is_shake { ("output", "Output") } else { ("md", "MD") };
        let stated = match is_shake {
            true => {
                entry.number("outputlen")?.map(|bits| bits as usize).or(self.setting("outputlen"))
            }
            false => self
                .function
                .and_then(pqcha_devices::cores::hashes::hash_named)
                .and_then(|it| it.1)
                .map(|bytes| 8 * bytes)
                .or(self.setting("l").filter(|&bits| bits >= 224)),
        };
        let expected = match stated {
            Some(bits) => {
                entry.of_length(key, bits.div_ceil(8), || format!("{bits} bits are stated"))?
            }
            None => entry.up_to(key, limits::MESSAGE)?,
        };
        if stated.is_none() && expected.is_empty() {
            return Err(entry.too_short(key, "is empty".into()));
        }
        if stated.is_none() && is_shake {
            self.outputs.check_end(entry, key, expected.len())?;
        }
        self.outputs.add(expected.len());
        let mut case = Case {
            id: entry.id(),
            number: RecordNumber::stated_in(entry),
            line: Some(entry.line()),
            expected: expected.to_vec(),
            label,
            ..Case::default()
        };

        let bits = entry.number("len")?;
        (case.message, case.chain) = match (self.link.take(), bits) {
            (Some(link), None) if !entry.has("msg") => link,
            (_, None) if entry.has("seed") => (entry.hex("seed")?.to_vec(), Chain::Digests),
            (_, None)
                if entry.fields[0].key == "msg"
                    && entry.has("count")
                    && self.setting("input length").is_none() =>
            {
                let range = self
                    .setting("minimum")
                    .zip(self.setting("maximum"))
                    .map(|(a, b)| (a.div_ceil(8), b / 8));
                let range = range.filter(|(least, most)| least <= most && *most <= 1 << 13);
                let (least, most) = range.ok_or_else(|| {
                    Problem::at(
                        entry.line(),
                        "the least and the greatest output length are not stated",
                    )
                })?;
                (entry.hex("msg")?.to_vec(), Chain::Outputs { least, most, first: most })
            }
            // The empty message is printed as 00.
            (_, Some(0)) => (entry.require("msg").map(|_| Vec::new())?, Chain::Single),
            (_, Some(bits)) => (
                entry
                    .of_length("msg", bits.div_ceil(8) as usize, || {
                        format!("`Len` is {bits} bits")
                    })?
                    .to_vec(),
                Chain::Single,
            ),
            (_, None) => (entry.up_to("msg", limits::MESSAGE)?.to_vec(), Chain::Single),
        };
        self.link = match case.chain {
            Chain::Single => None,
            Chain::Outputs { least, most, .. } => Some(Chain::Outputs {
                least,
                most,
                first: next_length(&case.expected, least, most),
            }),
            chain => Some(chain),
        }
        .map(|chain| (case.expected.clone(), chain));
        if bits.unwrap_or(0) % 8 != 0 || stated.unwrap_or(0) % 8 != 0 {
            case.inexpressible = Some(Inexpressible::PartialByte);
        }
        let function = self.identify(&case, is_shake);
        let is_open_digest = entry.ends_inside("md") && self.setting("l").is_none();
        if function.is_none() && is_open_digest {
            return Err(may_be_cut(entry, "md", "is no SHA-3 digest of its message"));
        }
        case.function = function.ok_or_else(|| {
            Problem::at(entry.line(), "these are no records of SHA-3 or SHAKE").foreign()
        })?;
        if entry.ends_inside("msg") && bits.is_none() && !case.is_confirmed() {
            return Err(may_be_cut(entry, "msg", "has a length that nothing states or confirms"));
        }
        Ok(case)
    }

    /// By the first record that it fits, or if that is damaged, by the header.
    fn identify(&mut self, case: &Case, is_shake: bool) -> Option<&'static str> {
        let fitting = || {
            let fits = move |fixed: Option<usize>| {
                if is_shake { fixed.is_none() } else { fixed == Some(case.expected.len()) }
            };
            HASHES.into_iter().filter(move |it| fits(it.1)).map(|it| it.0)
        };
        let agrees = |&function: &&'static str| Case { function, ..case.clone() }.is_confirmed();
        let known = self.function.filter(|known| fitting().any(|it| it == *known));
        self.function = known
            .or_else(|| fitting().find(agrees))
            .or(self.named.filter(|named| fitting().any(|it| it == *named)));
        self.function
    }
}
