//! One test of a function that belongs to no scheme, and the model that it is held against.

use pqcha_devices::Probe;
use pqcha_software::{Gcm, RingJob};
use sha3::Digest;
use shake::ExtendableOutput;

use crate::coverage::Feature;
use crate::error::Problem;
use crate::numbering::RecordNumber;

#[derive(Clone, Default)]
pub(crate) struct Case {
    pub id: u64,
    /// The number that its file states for it.
    pub number: Option<RecordNumber>,
    pub line: Option<u64>,
    pub title: Option<String>,
    /// One of [`pqcha_devices::cores::standard::names`].
    pub function: &'static str,
    pub message: Vec<u8>,
    pub question: Question,
    pub expected: Vec<u8>,
    /// The call must be refused, and has no `expected`.
    pub is_refused: bool,
    /// The file's name for the expected value.
    pub label: &'static str,
    pub chain: Chain,
    /// Why no PE can be asked this, if none can.
    pub inexpressible: Option<Inexpressible>,
    pub probe: Probe,
}

/// A case that the arguments of no PE can hold.
#[derive(Clone, Copy)]
pub(crate) enum Inexpressible {
    PartialByte,
    OtherKeySize,
    ForbiddenLength,
}

impl Inexpressible {
    pub fn reason(self) -> &'static str {
        match self {
            Self::PartialByte => "a length is no whole number of bytes",
            Self::OtherKeySize => "its key does not have 256 bits",
            Self::ForbiddenLength => "GCM does not allow the length of its IV or tag",
        }
    }

    pub fn feature(self) -> Feature {
        let name = match self {
            Self::PartialByte => "bit-oriented lengths",
            Self::OtherKeySize => "AES keys of other sizes",
            Self::ForbiddenLength => "IVs and tags of forbidden lengths",
        };
        Feature { name, has_prefix: false }
    }
}

/// What is asked of the function.
#[derive(Clone, Default)]
pub(crate) enum Question {
    /// The `message` and the `chain` say what.
    #[default]
    Hash,
    Gcm(Gcm),
    Ring(RingJob),
}

pub(crate) type Cases = Box<dyn Iterator<Item = Result<Case, Problem>>>;

/// How the calls of a case follow each other (NIST's SHA3VS, 6.2.3 and 6.3.3).
#[derive(Clone, Copy, Default)]
pub(crate) enum Chain {
    #[default]
    Single,
    /// Each of a thousand digests is the next message.
    Digests,
    /// Each of a thousand outputs gives the next message, and the next length between these bytes.
    Outputs { least: usize, most: usize, first: usize },
}

const LINKS: usize = 1000;

impl Case {
    /// The value that stands against `expected`, if `hash` takes a message and the output's length.
    pub fn answer<E>(
        &self,
        mut hash: impl FnMut(&[u8], usize) -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let (mut value, length) = (self.message.clone(), self.expected.len());
        match self.chain {
            Chain::Single => hash(&value, length),
            Chain::Digests => (0..LINKS).try_fold(value, |message, _| hash(&message, length)),
            Chain::Outputs { least, most, first: mut length } => {
                for _ in 0..LINKS {
                    value.resize(16, 0);
                    value = hash(&value, length)?;
                    length = next_length(&value, least, most);
                }
                Ok(value)
            }
        }
    }

    /// What stands for the operation in results.
    pub fn op(&self) -> &'static str {
        match &self.question {
            Question::Hash => "hash",
            Question::Gcm(Gcm { tag: None, .. }) => "seal",
            Question::Gcm(_) => "open",
            Question::Ring(_) => "run",
        }
    }

    /// `None` is a refusal, here and in what follows.
    pub fn wanted(&self) -> Option<&[u8]> {
        (!self.is_refused).then_some(&self.expected)
    }

    /// As much of an answer as the case has: a file may have only the start of a tag.
    pub fn comparable(&self, mut answer: Vec<u8>) -> Vec<u8> {
        if self.op() == "seal" {
            answer.truncate(self.expected.len());
        }
        answer
    }

    /// The name of the field in which the answer's byte `offset` lies, and its offset there.
    pub fn locate(&self, offset: usize) -> (&'static str, usize) {
        match &self.question {
            Question::Gcm(Gcm { text, tag: None, .. }) if offset >= text.len() => {
                ("Tag", offset - text.len())
            }
            _ => (self.label, offset),
        }
    }

    /// Whether the model gives the expected answer.
    pub fn is_confirmed(&self) -> bool {
        self.modelled().as_deref() == self.wanted()
    }

    pub fn modelled(&self) -> Option<Vec<u8>> {
        match &self.question {
            Question::Hash => {
                self.answer::<()>(|message, length| Ok(model(self.function, message, length))).ok()
            }
            Question::Gcm(call) => call.modelled().map(|it| self.comparable(it)),
            Question::Ring(job) => Some(job.modelled()),
        }
    }
}

pub(super) fn next_length(output: &[u8], least: usize, most: usize) -> usize {
    least
        + usize::from(output.last_chunk().map_or(0, |&bytes| u16::from_be_bytes(bytes)))
            % (most - least + 1)
}

/// RustCrypto's. `length` counts only for SHAKE.
pub(super) fn model(function: &str, message: &[u8], length: usize) -> Vec<u8> {
    fn squeeze(sponge: impl ExtendableOutput, message: &[u8], length: usize) -> Vec<u8> {
        let mut output = vec![0; length];
        sponge.chain(message).finalize_xof_into(&mut output);
        output
    }
    match function {
        "sha3-224" => sha3::Sha3_224::digest(message).to_vec(),
        "sha3-256" => sha3::Sha3_256::digest(message).to_vec(),
        "sha3-384" => sha3::Sha3_384::digest(message).to_vec(),
        "sha3-512" => sha3::Sha3_512::digest(message).to_vec(),
        "shake128" => squeeze(shake::Shake128::default(), message, length),
        _ => squeeze(shake::Shake256::default(), message, length),
    }
}
