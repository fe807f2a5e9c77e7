//! The question that a diagnosis answers.

use pqcha_runtime::{Bytes, Request, Scheme};
use pqcha_software::Algorithm;
use pqcha_software::schemes::algorithm;

use crate::record::{Answer, Record, Step};

/// Who gave the answer in question.
#[derive(Clone, Copy)]
pub(super) enum Suspect<'a> {
    File,
    Pe(&'a Answer),
}

/// One wrong answer to a NIST call.
#[derive(Clone, Copy)]
pub(super) struct Inquiry<'a> {
    pub scheme: Scheme,
    pub record: &'a Record,
    pub step: &'a Step,
    /// The step's call.
    pub request: &'a Request,
    pub suspect: Suspect<'a>,
}

impl Inquiry<'_> {
    /// Returns the model of the scheme that was run.
    pub fn model(&self) -> &'static dyn Algorithm {
        algorithm(self.scheme)
    }

    /// Tells whether `answer` is the suspect's. Any mistake can lead to a refusal, so a refusal
    /// proves none.
    pub fn gave(&self, answer: &Answer) -> bool {
        if answer.refusal.is_some() {
            return false;
        }
        match self.suspect {
            Suspect::File => self.step.accepts(answer),
            Suspect::Pe(given) => given == answer,
        }
    }

    /// Tells whether `model` gives the suspect's answer to `request`.
    pub fn is_explained_by(&self, model: &dyn Algorithm, request: &Request) -> bool {
        model.perform(request).is_ok_and(|reply| self.gave(&reply.into()))
    }

    /// Tells whether the suspect has accepted the call's input.
    pub fn has_accepted(&self) -> bool {
        match self.suspect {
            Suspect::File => self.step.refusal.is_none(),
            Suspect::Pe(answer) => answer.refusal.is_none(),
        }
    }

    /// Returns the suspect's value for the output `name`.
    pub fn output(&self, name: &str) -> Option<Bytes> {
        match self.suspect {
            Suspect::File => {
                let mut values = self.step.expected.iter().filter(|value| value.output == name);
                values.find_map(|value| value.as_output())
            }
            Suspect::Pe(answer) => answer.output(name).cloned(),
        }
    }

    /// Names the suspect at the start of a sentence.
    pub fn suspect_name(&self) -> &'static str {
        match self.suspect {
            Suspect::File => "this file",
            Suspect::Pe(_) => "this PE",
        }
    }
}
