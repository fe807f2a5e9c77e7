//! Results that have been read from their files or folders, and the names of the designs that such results are of.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};

use crate::comparison::Comparison;
use crate::sweep::SweepResult;
use crate::{AnyDocument, CoreIdentity, Document, Provenance, ResultFile};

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

    /// Reads all results at `given`, which is a file, a sweep's folder, or a folder of results.
    pub fn open_all(given: &Path) -> Result<Vec<Self>, FileError> {
        if is_folder_of_results(given) { read_folder(given) } else { Ok(vec![Self::open(given)?]) }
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
            AnyDocument::Compare(_) => "several designs",
            _ => "no core",
        };
        name.into()
    }
}

/// Tells whether `path` is a folder in which a user keeps results. The folder of a sweep is none, since
/// it stands for the one result of that sweep.
pub fn is_folder_of_results(path: &Path) -> bool {
    // A user may well call the result of another command by the name of a sweep's.
    let is_no_sweep = |file: ResultFile| file.kind() != Some(SweepResult::KIND);
    let of_sweep = path.join(SWEEP_RESULTS);
    path.is_dir() && (!of_sweep.exists() || ResultFile::open(&of_sweep).is_ok_and(is_no_sweep))
}

/// Reads the results that lie in `folder` itself, in the order of their names. It leaves out comparisons
/// and other programs' JSON. A damaged file is an error, since its figures would be missed unseen.
fn read_folder(folder: &Path) -> Result<Vec<StoredResult>, FileError> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| cannot_read(folder, &error))? {
        let entry = entry.map_err(|error| cannot_read(folder, &error))?;
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let path = entry.path();
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        if is_json && !is_hidden && path.is_file() {
            paths.push(path);
        }
    }
    paths.sort();

    let mut results = Vec::new();
    for path in paths {
        let file = ResultFile::open(&path)?;
        if file.has("schema") && file.kind() != Some(Comparison::KIND) {
            results.push(StoredResult::open(&path)?);
        }
    }
    if results.is_empty() {
        let error = FileError::new(folder.display(), "holds no result of pqcha");
        return Err(error.advise("save one there, as in `pqcha bench -o FOLDER/bench.json`"));
    }
    Ok(results)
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
