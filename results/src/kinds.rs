//! The table of all kinds of result, and the way to open a file of any of them.

use std::path::{Path, PathBuf};

use pqcha_system::json::Json;
use pqcha_system::{FileError, excerpt};
use serde::Deserialize;
use serde_json::Value;

use crate::indicators::{Comparable, Indicators};
use crate::{Document, Provenance, TitledTable};

/// One row of the table of kinds.
struct Kind {
    name: &'static str,
    /// The key by which a file of release 0.1.0 is recognised, since that has no `kind`.
    telltale_key: Option<&'static str>,
    read: fn(&Json) -> Result<AnyDocument, FileError>,
}

/// Makes [`AnyDocument`] and `KINDS` from rows of a variant, its type and its telltale key.
macro_rules! kinds {
    ($($variant:ident, $document:ty, $telltale_key:expr;)*) => {
        /// A result of any kind.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum AnyDocument {
            $(#[doc = concat!("A [`", stringify!($document), "`].")] $variant(Box<$document>),)*
        }

        impl AnyDocument {
            /// Returns the result's [`Document::KIND`].
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => <$document>::KIND,)*
                }
            }

            /// Returns the result's [`Document::tables`].
            pub fn tables(&self) -> Vec<TitledTable> {
                match self {
                    $(Self::$variant(document) => document.tables(),)*
                }
            }

            /// Returns the result's [`Comparable::indicators`].
            pub fn indicators(&self) -> Indicators {
                match self {
                    $(Self::$variant(document) => document.indicators(),)*
                }
            }

            /// Writes the result as [`Document::to_json`] does.
            pub fn to_json(&self, provenance: &Provenance) -> String {
                match self {
                    $(Self::$variant(document) => document.to_json(provenance),)*
                }
            }
        }

        const KINDS: &[Kind] = &[$(Kind {
            name: <$document>::KIND,
            telltale_key: $telltale_key,
            read: |json| Ok(AnyDocument::$variant(Box::new(<$document>::from_json(json)?))),
        },)*];
    };
}

// Telltale keys are tried from the top, and several results have a key `link`, so the link's row stands
// below theirs. A kind that release 0.1.0 did not have takes `None`.
kinds! {
    Bench,     crate::bench::Benchmark,     Some("results");
    Sweep,     crate::sweep::SweepResult,   Some("points");
    Kat,       crate::kat::KatResult,       Some("suites");
    Partition, crate::partition::Partition, Some("partitions");
    Hybrid,    crate::hybrid::Hybrid,       Some("hybrid");
    Link,      crate::link::LinkFile,       Some("link");
    Synth,     crate::synth::SynthResult,   Some("logic_delay_ns");
    Hls,       crate::hls::HlsResult,       Some("kernels");
    Status,    crate::status::StatusResult, Some("devices");
    CoreRun,   crate::core_run::CoreRun,    Some("outputs");
    Trace,     crate::trace::Trace,         Some("calls");
    Mutate,    crate::mutate::MutateResult, None;
    Leak,      crate::leak::LeakResult,     None;
    Compare,   crate::comparison::Comparison, None;
}

/// A JSON file that may hold a result of any kind.
#[derive(Clone, Debug)]
pub struct ResultFile {
    path: PathBuf,
    json: Json,
    /// The file's own word for its kind.
    stated_kind: Option<String>,
}

#[derive(Deserialize)]
struct Label {
    /// Another program's file may have any value here.
    #[serde(default)]
    kind: Value,
}

#[derive(Deserialize)]
struct WithProvenance {
    #[serde(default)]
    provenance: Option<Provenance>,
}

impl ResultFile {
    /// Reads the file at `path`, which must hold one JSON object.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let json = Json::read(path)?;
        let label: Label = json.parse()?;
        Ok(Self { path: path.into(), json, stated_kind: label.kind.as_str().map(String::from) })
    }

    /// Returns the [`Document::KIND`] of the result that the file seems to hold.
    pub fn kind(&self) -> Option<&'static str> {
        Some(self.row()?.name)
    }

    /// Tells whether the file's object has `key`.
    pub fn has(&self, key: &str) -> bool {
        self.json.has(key)
    }

    /// Reads the whole result. An error names the line that is at fault.
    pub fn document(&self) -> Result<AnyDocument, FileError> {
        if let Some(kind) = self.row() {
            return (kind.read)(&self.json);
        }
        match &self.stated_kind {
            Some(unknown) if self.has("schema") => {
                let cause = format!("the kind {} is unknown", excerpt(unknown));
                Err(self.json.error_at("kind", cause).advise("install a newer pqcha"))
            }
            _ => Err(FileError::new(
                self.path.display(),
                "is no result of `pqcha bench`, `partition`, `sweep`, `kat` or another command",
            )),
        }
    }

    /// Reads what the result is of. A result of release 0.1.0 does not say.
    pub fn provenance(&self) -> Result<Option<Provenance>, FileError> {
        let keys: WithProvenance = self.json.parse()?;
        Ok(keys.provenance)
    }

    fn row(&self) -> Option<&'static Kind> {
        match &self.stated_kind {
            Some(stated) => KINDS.iter().find(|kind| kind.name == stated),
            None => KINDS.iter().find(|kind| kind.telltale_key.is_some_and(|key| self.has(key))),
        }
    }
}
