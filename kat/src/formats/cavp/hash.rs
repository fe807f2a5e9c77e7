//! CAVP's response files for SHA-3 and SHAKE: ShortMsg, LongMsg, VariableOut and Monte.

use std::ops::RangeInclusive;

use pqcha_runtime::Bytes;
use pqcha_software::functions::{HashFunction, HashJob, Job, StandardFunction};

use super::lines;
use super::open_length::{EarlierLengths, may_be_cut};
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;
use crate::record::{Chain, Expected, Question, Step, View, next_length};

/// The `[name = bits]` lines that are kept. NIST's files have two at most.
const MOST_SETTINGS: usize = 16;

/// `[L = 224]` and above give a digest's bits. In files for SHA-2, smaller numbers give its bytes.
const LEAST_DIGEST_BITS: usize = 224;

/// The longest output of a Monte Carlo test that is run.
const LONGEST_CHAINED_OUTPUT: usize = 1 << 13;

pub(super) fn known_key(key: &str) -> Option<&'static str> {
    let keys = ["count", "len", "msg", "md", "output", "outputlen", "seed"];
    keys.into_iter().find(|known| known.eq_ignore_ascii_case(key))
}

/// Tells whether `start` is that of such a file. No other vector file has these keys.
pub(super) fn resembles(start: &[u8]) -> bool {
    let keys = lines::keys(start, known_key);
    keys.iter().any(|key| ["md", "output", "len"].contains(key))
        && keys.iter().any(|key| ["msg", "seed"].contains(key))
}

/// What is hashed in one record.
enum Input {
    Message(Vec<u8>),
    /// The start of a Monte Carlo chain of digests.
    Digests {
        seed: Vec<u8>,
    },
    /// The start of a Monte Carlo chain of SHAKE outputs, whose lengths vary.
    Outputs {
        seed: Vec<u8>,
        first_length: usize,
        lengths: RangeInclusive<usize>,
    },
}

/// One record, before its function is known.
struct Case {
    input: Input,
    expected: Bytes,
    is_shake: bool,
}

impl Case {
    /// Tells whether `function` gives outputs like the expected one.
    fn fits(&self, function: HashFunction) -> bool {
        match function.digest_bytes() {
            Some(bytes) => !self.is_shake && bytes == self.expected.len(),
            None => self.is_shake,
        }
    }

    fn step(&self, function: HashFunction) -> Step {
        let length = self.expected.len();
        let chain = |seed: &Vec<u8>, first_length, lengths| {
            Question::Chain(Chain { function, seed: seed.clone(), first_length, lengths })
        };
        let question = match &self.input {
            Input::Message(message) => {
                let job = HashJob { function, message: message.clone(), length };
                Question::Job(StandardFunction::Hash(function), Job::Hash(job))
            }
            Input::Digests { seed } => chain(seed, length, None),
            Input::Outputs { seed, first_length, lengths } => {
                chain(seed, *first_length, Some(lengths.clone()))
            }
        };
        let label = if self.is_shake { "Output" } else { "MD" };
        Step::new(question, [Expected::new(label, "out", View::Whole, self.expected.clone())])
    }

    /// Returns where the next record of a Monte Carlo file goes on.
    fn next_input(&self) -> Option<Input> {
        let seed = self.expected.to_vec();
        match &self.input {
            Input::Message(_) => None,
            Input::Digests { .. } => Some(Input::Digests { seed }),
            Input::Outputs { lengths, .. } => {
                let first_length = next_length(&seed, lengths);
                Some(Input::Outputs { seed, first_length, lengths: lengths.clone() })
            }
        }
    }
}

/// What the lines so far have said about the records that follow.
#[derive(Default)]
pub(super) struct Reader {
    /// The function that the last comment has named.
    named: Option<HashFunction>,
    /// The function that the section's first record has shown.
    function: Option<HashFunction>,
    /// The `[name = bits]` lines so far, in lower case.
    settings: Vec<(String, usize)>,
    /// In a Monte Carlo file, where the next record goes on.
    next_input: Option<Input>,
    output_lengths: EarlierLengths,
}

impl Reader {
    /// Reads the next record's call.
    pub fn step(&mut self, entry: &Entry) -> Result<Step, Problem> {
        if entry.opens_section {
            self.function = None;
            self.next_input = None;
        }
        let first_field = entry.fields.first().map_or(0, |field| field.line_index);
        let (before, rest) = entry.lines.split_at(first_field);
        for line in before {
            self.note(line);
        }
        let step = self.read(entry);
        // A comment after the fields may be the header of a file that was joined to this one.
        for line in rest.iter().filter(|line| line.starts_with('#')) {
            self.note(line);
        }
        step
    }

    /// Keeps the setting or the function's name that `line` holds, if it holds one.
    fn note(&mut self, line: &str) {
        let line = line.trim().to_ascii_lowercase();
        if let Some((name, bits)) = lines::setting(&line) {
            self.settings.retain(|(known, _)| known != name);
            if let Ok(bits) = bits.parse()
                && self.settings.len() < MOST_SETTINGS
            {
                self.settings.push((name.into(), bits));
            }
            return;
        }
        let line = line.replace('_', "-");
        let named = HashFunction::ALL.into_iter().find(|function| line.contains(function.name()));
        self.named = named.or(self.named);
    }

    /// Returns the bits of the last setting whose name starts with `start`.
    fn setting(&self, start: &str) -> Option<usize> {
        self.settings.iter().rfind(|(name, _)| name.starts_with(start)).map(|&(_, bits)| bits)
    }

    fn read(&mut self, entry: &Entry) -> Result<Step, Problem> {
        entry.number("count")?;
        let is_shake = entry.has("output")
            || entry.has("outputlen")
            || (!entry.has("md") && self.setting("outputlen").is_some());
        let output_bits = self.stated_output_bits(entry, is_shake)?;
        let expected = self.read_output(entry, is_shake, output_bits)?;
        let message_bits = entry.number("len")?;
        let case = Case { input: self.read_input(entry, message_bits)?, expected, is_shake };
        self.next_input = case.next_input();

        let Some(function) = self.identify(&case) else {
            if entry.ends_inside("md") && self.setting("l").is_none() {
                return Err(may_be_cut(entry, "md", "is no SHA-3 digest of its message"));
            }
            let cause = "these are no records of SHA-3 or SHAKE";
            return Err(Problem::at(entry.line(), cause).foreign());
        };
        let mut step = case.step(function);
        if entry.ends_inside("msg") && message_bits.is_none() && !step.is_confirmed() {
            return Err(may_be_cut(entry, "msg", "has a length that nothing states or confirms"));
        }
        if message_bits.unwrap_or(0) % 8 != 0 || output_bits.unwrap_or(0) % 8 != 0 {
            step.inexpressible = Some(lines::partial_byte());
        }
        Ok(step)
    }

    /// Returns the bits of the output, if the record, its section or its function states them.
    fn stated_output_bits(&self, entry: &Entry, is_shake: bool) -> Result<Option<usize>, Problem> {
        if is_shake {
            let in_record = entry.number("outputlen")?.map(|bits| bits as usize);
            return Ok(in_record.or(self.setting("outputlen")));
        }
        let of_function = self.function.and_then(HashFunction::digest_bytes).map(|bytes| 8 * bytes);
        Ok(of_function.or(self.setting("l").filter(|&bits| bits >= LEAST_DIGEST_BITS)))
    }

    fn read_output(
        &mut self,
        entry: &Entry,
        is_shake: bool,
        stated_bits: Option<usize>,
    ) -> Result<Bytes, Problem> {
        let key = if is_shake { "output" } else { "md" };
        let output = lines::value(entry, key, stated_bits)?;
        if stated_bits.is_none() && output.is_empty() {
            return Err(entry.too_short(key, "is empty".into()));
        }
        if stated_bits.is_none() && is_shake {
            self.output_lengths.check_end(entry, key, output.len())?;
        }
        self.output_lengths.add(output.len());
        Ok(output)
    }

    fn read_input(&mut self, entry: &Entry, message_bits: Option<u64>) -> Result<Input, Problem> {
        let continued = self.next_input.take();
        if let Some(bits) = message_bits {
            // The empty message is printed as 00.
            if bits == 0 {
                return entry.require("msg").map(|_| Input::Message(Vec::new()));
            }
            let why = || format!("`Len` is {bits} bits");
            let message = entry.of_length("msg", bits.div_ceil(8) as usize, why)?;
            return Ok(Input::Message(message.to_vec()));
        }
        if let Some(input) = continued.filter(|_| !entry.has("msg")) {
            return Ok(input);
        }
        if entry.has("seed") {
            return Ok(Input::Digests { seed: entry.hex("seed")?.to_vec() });
        }
        // SHAKE's Monte Carlo files state their one message before the first count.
        let starts_chain = entry.fields[0].key == "msg"
            && entry.has("count")
            && self.setting("input length").is_none();
        if !starts_chain {
            return Ok(Input::Message(entry.up_to("msg", limits::MESSAGE)?.to_vec()));
        }
        let Some(lengths) = self.chained_lengths() else {
            let cause = "the least and the greatest output length are not stated";
            return Err(Problem::at(entry.line(), cause));
        };
        let seed = entry.hex("msg")?.to_vec();
        Ok(Input::Outputs { seed, first_length: *lengths.end(), lengths })
    }

    /// Returns the bytes that an output of SHAKE's Monte Carlo test may have.
    fn chained_lengths(&self) -> Option<RangeInclusive<usize>> {
        let least = self.setting("minimum")?.div_ceil(8);
        let most = self.setting("maximum")? / 8;
        (least <= most && most <= LONGEST_CHAINED_OUTPUT).then_some(least..=most)
    }

    /// Finds the section's function by the first record that fits it. If that record is damaged,
    /// the header decides.
    fn identify(&mut self, case: &Case) -> Option<HashFunction> {
        let fits = |&function: &HashFunction| case.fits(function);
        let confirmed = || {
            let mut fitting = HashFunction::ALL.into_iter().filter(fits);
            fitting.find(|&function| case.step(function).is_confirmed())
        };
        self.function = self.function.filter(fits).or_else(confirmed).or(self.named.filter(fits));
        self.function
    }
}
