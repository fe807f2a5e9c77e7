//! The files that a run writes, and how a later run knows them.

use pqcha_system::{OutputKind, Privacy, Recognition, first_bytes};

pub(crate) const JUNIT: OutputKind = OutputKind {
    name: "JUnit report of `pqcha kat`",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| {
        let start = first_bytes(path, 256);
        let start = String::from_utf8_lossy(&start);
        start.starts_with("<?xml") && start.contains("<testsuites name=\"pqcha kat")
    }),
};

/// Answers hold the input's secret keys, and look just like the user's own vector files.
pub(crate) const ANSWERS: OutputKind = OutputKind {
    name: "file of answers from `pqcha kat`",
    privacy: Privacy::Private,
    recognition: Recognition::ByLedger,
};

/// A random case that has failed. It holds secret keys, and looks like any vector file.
pub(crate) const SAVED_FAILURE: OutputKind = OutputKind {
    name: "saved failure",
    privacy: Privacy::Private,
    recognition: Recognition::ByLedger,
};
