//! The question that a diagnosis answers.

use pqcha_runtime::{Bytes, Reply, Scheme};

use crate::record::{Record, Step};

/// Who gave the answer in question.
#[derive(Clone, Copy)]
pub(super) enum Suspect<'a> {
    File,
    Pe(&'a Reply),
}

/// One wrong answer.
#[derive(Clone, Copy)]
pub(super) struct Inquiry<'a> {
    pub scheme: Scheme,
    pub record: &'a Record,
    pub step: &'a Step,
    pub suspect: Suspect<'a>,
}

impl Inquiry<'_> {
    /// Whether `reply` is the suspect's answer. Any mistake can lead to a refusal, so that proves none.
    pub fn gave(&self, reply: &Reply) -> bool {
        !matches!(reply, Reply::Refused(_))
            && match self.suspect {
                Suspect::File => self.step.mismatch(reply).is_none(),
                Suspect::Pe(answer) => answer == reply,
            }
    }

    /// The suspect's value for the output `name`.
    pub fn output(&self, name: &str) -> Option<Bytes> {
        match self.suspect {
            Suspect::File => self
                .step
                .wanted
                .iter()
                .filter(|wanted| wanted.output == name)
                .find_map(|w| w.as_output()),
            Suspect::Pe(reply) => reply.field(name).map(Bytes::from),
        }
    }

    pub fn subject(&self) -> &'static str {
        match self.suspect {
            Suspect::File => "this file",
            Suspect::Pe(_) => "this PE",
        }
    }
}
