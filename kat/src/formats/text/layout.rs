//! What a text dialect must tell: its fields, the ways to read them, and the calls they stand for.

use pqcha_runtime::{Op, Scheme, Shape};
use pqcha_software::Algorithm;
use pqcha_software::functions::PreHash;

use crate::formats::entry::Entry;
use crate::problem::Problem;
use crate::record::Step;

/// One dialect, known by its fields.
pub(super) struct Layout {
    pub name: &'static str,
    /// The call that follows key generation in its records. It serves every scheme with that call.
    pub op: Op,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    /// The fields that a request file leaves empty. There are none if the dialect has no such file.
    pub answers: &'static [&'static str],
    /// Lists every way to read records like this one, starting from the plainest. The likeliest is first.
    pub readings: fn(&Entry, Reading) -> Vec<Reading>,
    /// Makes the calls of a record.
    pub steps: fn(&Entry, &Reading) -> Result<Vec<Step>, Problem>,
}

/// One answer to all that the fields of a file leave open.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// The parameter set and its revision.
    pub model: &'static dyn Algorithm,
    /// Signing draws randomness.
    pub is_hedged: bool,
    /// The file holds no answers, so the model gives them.
    pub is_request: bool,
    /// How the message is signed, in a dialect that leaves this open.
    pub interface: Option<Interface>,
}

/// FIPS 204's three ways to sign a message.
#[derive(Clone, Copy)]
pub(super) enum Interface {
    Raw,
    Pure,
    PreHash(PreHash),
}

impl Reading {
    /// Makes the plainest reading for `model`: a response file that signs deterministically.
    pub fn new(model: &'static dyn Algorithm) -> Self {
        Self { model, is_hedged: false, is_request: false, interface: None }
    }

    pub fn shape(&self) -> &'static Shape {
        self.model.shape()
    }

    /// Returns the scheme of the revision. For one without PEs, it is the newest of the parameter set.
    pub fn scheme(&self) -> Scheme {
        let revision = self.model.revision();
        revision.scheme.unwrap_or(revision.newest)
    }

    /// Tells whether PEs exist for the revision.
    pub fn is_supported(&self) -> bool {
        self.model.revision().scheme.is_some()
    }
}

impl Layout {
    /// Lists its required keys, and then the optional ones.
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.required.iter().chain(self.optional).copied()
    }

    /// Tells whether `entry` asks for answers instead of holding them.
    pub fn is_request(&self, entry: &Entry) -> bool {
        !self.answers.is_empty() && self.answers.iter().all(|key| entry.text(key) == Some(""))
    }

    /// Names the kind of file for the summary, with its way of signing if it has one.
    pub fn describe(&self, reading: &Reading) -> String {
        let shape = reading.shape();
        let mut words = vec![self.name];
        if self.op == Op::Sign {
            words.push(match (reading.is_hedged, shape.is_hedged) {
                (false, _) => "deterministic",
                (true, true) => "hedged",
                (true, false) => "randomised",
            });
        }
        if shape.has_contexts
            && let Some(interface) = reading.interface
        {
            words.push(match interface {
                Interface::Raw => "raw",
                Interface::Pure => "pure",
                Interface::PreHash(hash) => hash.name(),
            });
        }
        words.join(", ")
    }
}
