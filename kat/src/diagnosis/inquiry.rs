//! The question that a diagnosis answers.

use pqcha_runtime::{Bytes, Reply, Request, Scheme};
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
    /// Mistakes that take long to try are tried too.
    pub is_close: bool,
}

impl Inquiry<'_> {
    /// Returns the model of the scheme that was run.
    pub fn model(&self) -> &'static dyn Algorithm {
        algorithm(self.scheme)
    }

    /// Tells whether `answer` is the suspect's. Any mistake can lead to a refusal, and to an
    /// acceptance with no outputs, so those prove none.
    fn gave(&self, answer: &Answer) -> bool {
        if answer.refusal.is_some() {
            return false;
        }
        match self.suspect {
            Suspect::File => !self.step.expected.is_empty() && self.step.accepts(answer),
            Suspect::Pe(given) => given == answer,
        }
    }

    /// Tells whether `reply` is the suspect's answer. It may be the reply to a mistaken message, which
    /// the suspect need not have copied to its output.
    pub fn gave_reply(&self, reply: &Reply) -> bool {
        let signature_bytes = self.scheme.output_bytes();
        let with_true_message = match (reply, self.request) {
            (Reply::Signed { sm }, Request::Sign { message, .. }) => {
                let signature = sm.get(..signature_bytes).unwrap_or_default();
                Reply::Signed { sm: Bytes::concat(&[signature, message]) }
            }
            (Reply::Opened { .. }, Request::Verify { sm, .. }) => {
                Reply::Opened { m: sm.get(signature_bytes..).unwrap_or_default().into() }
            }
            _ => reply.clone(),
        };
        self.gave(&with_true_message.into()) || self.gave(&reply.clone().into())
    }

    /// Tells whether `model` gives the suspect's answer to `request`.
    pub fn is_explained_by(&self, model: &dyn Algorithm, request: &Request) -> bool {
        model.perform(request).is_ok_and(|reply| self.gave_reply(&reply))
    }

    /// Tells whether each of the suspect's outputs is a value that the right algorithm computes on its
    /// way. Nearly any fault makes a decapsulation give its rejection secret, so that proves none.
    pub fn gave_intermediate_value(&self) -> bool {
        let Ok((reply, trace)) = self.model().trace(self.request) else { return false };
        let is_traced = |output: Bytes| {
            trace.values().iter().any(|(name, _)| trace.byte_string(name) == Some(&output))
        };
        let outputs = reply.fields();
        !outputs.is_empty()
            && outputs.iter().all(|(name, _)| self.output(name).is_some_and(is_traced))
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
