//! A result that has been read from its file, and the names of the designs that such results are of.

use std::path::{Path, PathBuf};

use pqcha_system::FileError;

use crate::{AnyDocument, CoreIdentity, Provenance, ResultFile};

/// The file in a sweep's folder that has its results.
pub const SWEEP_RESULTS: &str = "results.json";

/// A result of any kind, with what it is of.
#[derive(Clone, Debug)]
pub struct StoredResult {
    /// The path as the user gave it.
    pub name: String,
    /// The file that was read.
    pub path: PathBuf,
    /// What the result is of. A result of release 0.1.0 does not say.
    pub provenance: Option<Provenance>,
    /// The result itself.
    pub document: AnyDocument,
}

impl StoredResult {
    /// Reads the result at `given`. A folder stands for the results of the sweep in it.
    pub fn open(given: &Path) -> Result<Self, FileError> {
        let path = if given.is_dir() { given.join(SWEEP_RESULTS) } else { given.into() };
        let file = ResultFile::open(&path)?;
        let document = file.document()?;
        let provenance = file.provenance()?;
        Ok(Self { name: given.display().to_string(), path, provenance, document })
    }

    /// Lists the cores that the result is known to be of.
    pub fn cores(&self) -> impl Iterator<Item = &CoreIdentity> {
        self.provenance.iter().flat_map(Provenance::cores)
    }

    /// Tells whether both results are known to be of the same cores, with the same sources and
    /// parameters. That is never known of a result that names no core.
    pub fn is_of_same_design(&self, other: &Self) -> bool {
        let is_in_other = |core: &CoreIdentity| other.cores().any(|its| its.is_same_hardware(core));
        let count = self.cores().count();
        count > 0 && count == other.cores().count() && self.cores().all(is_in_other)
    }

    /// Names what the result is of, with no regard to other results. See [`design_names`].
    fn plain_design_name(&self) -> String {
        let Some(provenance) = &self.provenance else { return "unknown core".into() };
        if let Some(names) = provenance.core_names() {
            return names;
        }
        let name = match &self.document {
            AnyDocument::Kat(kat) if kat.device == "software" => "reference model",
            AnyDocument::Trace(_) => "reference model",
            AnyDocument::Kat(_)
            | AnyDocument::Bench(_)
            | AnyDocument::Hybrid(_)
            | AnyDocument::Partition(_) => "built-in PEs",
            _ => "no core",
        };
        name.into()
    }
}

/// Names the design that each of `results` is of, such as `mlkem small`.
///
/// Results of one design get one name. Where two designs would share a name, since a source has
/// changed between them, each gets the start of its digest too.
pub fn design_names(results: &[&StoredResult]) -> Vec<String> {
    let mut plain_names = Vec::new();
    for result in results {
        let first_of_design = results.iter().find(|other| other.is_of_same_design(result));
        plain_names.push(first_of_design.unwrap_or(result).plain_design_name());
    }

    let mut names = Vec::new();
    for (result, name) in results.iter().zip(&plain_names) {
        let mut others = results.iter().zip(&plain_names);
        let is_shared =
            others.any(|(other, its_name)| its_name == name && !other.is_of_same_design(result));
        let mut digests: Vec<String> = result.cores().map(CoreIdentity::short_digest).collect();
        digests.sort();
        if is_shared && !digests.is_empty() {
            names.push(format!("{name} ({})", digests.join(", ")));
        } else {
            names.push(name.clone());
        }
    }
    names
}
