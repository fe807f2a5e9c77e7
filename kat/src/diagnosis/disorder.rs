//! The ways in which a bus, a core or a testbench can mix a string up.

use pqcha_runtime::Part;

/// The widths of a word in bits, the likeliest first.
const WORDS: [usize; 6] = [64, 32, 16, 128, 256, 512];

/// Within each group, the units run from last to first.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Disorder {
    /// This is 1, 4, or the bits of some whole bytes.
    unit_bits: usize,
    group: Group,
}

#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// Each word of this many bits.
    Word(usize),
    /// The whole string.
    Whole,
    /// Each of the string's parts, such as d and z in a seed.
    Part,
}

impl Disorder {
    /// Lists them all. Where two do the same to a string, the earlier has the plainer description.
    pub fn all() -> impl Iterator<Item = Self> {
        let groups = [Group::Whole, Group::Part].into_iter().chain(WORDS.map(Group::Word));
        let with_groups =
            move |unit_bits| groups.clone().map(move |group| Self { unit_bits, group });
        let in_bytes = [1, 4].map(|unit_bits| Self { unit_bits, group: Group::Word(8) });
        let all = [8, 32, 64, 16, 128, 256, 1].into_iter().flat_map(with_groups).chain(in_bytes);
        all.filter(
            |disorder| !matches!(disorder.group, Group::Word(bits) if bits <= disorder.unit_bits),
        )
    }

    /// Mixes up `bytes`, which are made of `parts`. Doing so twice puts them back.
    pub fn apply(self, bytes: &mut [u8], parts: &[Part]) {
        match self.group {
            Group::Word(bits) => bytes.chunks_mut(bits / 8).for_each(|word| self.reverse(word)),
            Group::Whole => self.reverse(bytes),
            Group::Part => {
                for part in parts {
                    if let Some(bytes) = bytes.get_mut(part.bytes.clone()) {
                        self.reverse(bytes);
                    }
                }
            }
        }
    }

    /// Reverses the units of one group. Bytes at its end that fill no unit stay where they are.
    fn reverse(self, group: &mut [u8]) {
        let unit_bytes = self.unit_bits.div_ceil(8);
        let whole_units = group.len() - group.len() % unit_bytes;
        let group = &mut group[..whole_units];
        group.reverse();
        match self.unit_bits {
            1 => group.iter_mut().for_each(|byte| *byte = byte.reverse_bits()),
            4 => group.iter_mut().for_each(|byte| *byte = byte.rotate_left(4)),
            _ => group.chunks_mut(unit_bytes).for_each(<[u8]>::reverse),
        }
    }

    /// Returns the bytes to whose multiple a string is padded before a bus moves it.
    pub fn word_bytes(self) -> usize {
        match self.group {
            Group::Word(bits) => bits / 8,
            Group::Whole | Group::Part => 1,
        }
    }

    /// Returns the word that fits before "order".
    pub fn kind(self) -> &'static str {
        match self.unit_bits {
            1 | 4 => "bit",
            8 => "byte",
            _ => "word",
        }
    }

    /// Describes it in words that fit after "in `pk`,".
    pub fn describe(self) -> String {
        let units = match self.unit_bits {
            1 => "bits".into(),
            4 => "halves".into(),
            8 => "bytes".into(),
            bits => format!("{bits}-bit words"),
        };
        match self.group {
            Group::Word(8) => format!("the {units} of each byte are reversed"),
            Group::Word(bits) => format!("the {units} of each {bits}-bit word are reversed"),
            Group::Whole => format!("the {units} run from last to first"),
            Group::Part => format!("the {units} of each part run from last to first"),
        }
    }
}
