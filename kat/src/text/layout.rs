//! What a text dialect must tell: its fields, the ways to read them, and the calls they stand for.

use pqcha_runtime::{Family, Scheme};
use pqcha_software::{Model, PreHash, Revision};

use crate::entry::Entry;
use crate::error::Problem;
use crate::record::Step;

/// One dialect, known by its fields.
pub(super) struct Layout {
    pub name: &'static str,
    pub family: Family,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    /// The fields that a request file leaves empty; none if the dialect has no such file.
    pub answers: &'static [&'static str],
    /// Every way to read records like this one at the level of a scheme, the likeliest first.
    pub readings: fn(&Entry, Scheme) -> Vec<Reading>,
    pub steps: fn(&Entry, &Reading) -> Result<Vec<Step>, Problem>,
}

/// What the fields of a file leave open.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// The scheme of `revision`; for a revision without PEs, one of its family and level.
    pub scheme: Scheme,
    pub revision: Revision,
    /// Signing draws randomness.
    pub hedged: bool,
    /// The file holds no answers, so the model gives them.
    pub is_request: bool,
    /// For a dialect that leaves it open, how the message is signed.
    pub interface: Option<Interface>,
}

/// FIPS 204's three ways to sign a message.
#[derive(Clone, Copy, Debug)]
pub(super) enum Interface {
    Raw,
    Pure,
    PreHash(PreHash),
}

impl Reading {
    pub fn new(like: Scheme, revision: Revision) -> Self {
        Self {
            scheme: revision.scheme(like).unwrap_or(like),
            revision,
            hedged: false,
            is_request: false,
            interface: None,
        }
    }

    /// One for each revision of the family.
    pub fn all(like: Scheme) -> impl Iterator<Item = Self> {
        Revision::all(like.family()).into_iter().map(move |revision| Self::new(like, revision))
    }

    pub fn model(&self) -> Model {
        Model::of(self.revision)
    }

    /// Whether PEs exist for the revision.
    pub fn is_supported(&self) -> bool {
        Revision::of(self.scheme) == self.revision
    }

    /// Bytes of the public key, the secret key, and the ciphertext or signature.
    pub fn sizes(&self) -> [usize; 3] {
        let (sk, output) = self.revision.sizes(self.scheme);
        [self.scheme.public_key_bytes(), sk, output]
    }
}

impl Layout {
    /// Whether `entry` asks for answers instead of holding them.
    pub fn is_request(&self, entry: &Entry) -> bool {
        !self.answers.is_empty() && self.answers.iter().all(|key| entry.text(key) == Some(""))
    }

    /// The kind of file, for the summary.
    pub fn describe(&self, reading: &Reading) -> String {
        let signing = match (reading.hedged, reading.scheme.is_fips()) {
            (false, _) => "deterministic",
            (true, true) => "hedged",
            (true, false) => "randomised",
        };
        match (self.family, reading.interface.filter(|_| reading.scheme.is_fips())) {
            (Family::Kem, _) => self.name.to_owned(),
            (_, None) => format!("{}, {signing}", self.name),
            (_, Some(Interface::Raw)) => format!("{}, {signing}, raw", self.name),
            (_, Some(Interface::Pure)) => format!("{}, {signing}, pure", self.name),
            (_, Some(Interface::PreHash(hash))) => {
                format!("{}, {signing}, {}", self.name, hash.name())
            }
        }
    }
}
