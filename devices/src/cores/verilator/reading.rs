//! Finds out which files Verilator reads for a design, beyond those that the manifest lists.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pqcha_system::cache::Digest;
use pqcha_system::cannot_read;
use pqcha_system::tool::Finished;
use serde::{Deserialize, Serialize};

use super::accesses::{FileAccess, accesses};
use super::ambiguity;
use super::cache::{self, scratch_folder};
use super::invoke::{blame, design_arguments, invoke};
use super::preprocessed::{Inclusion, Preprocessed};
use super::tools::Verilator;
use super::tree::Tree;
use super::unseen::{self, Doubt};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest, dotted};

/// The file of a reading in the cache.
const CACHED_READING: &str = "reading.json";

/// Verilator's options to write the elaborated tree, and to print the preprocessed text.
pub(super) const ELABORATE: &str = "--json-only";
pub(super) const PREPROCESS: &str = "-E";

/// The options by which Verilator sees the macros that a synthesis tool sees.
const SYNTHESIS_MACROS: [&str; 4] = ["-DSYNTHESIS", "-UVERILATOR", "-Uverilator", "-Uverilator3"];

/// The options by which Verilator accepts a vendor's primitives, which have no source. The first is
/// for older releases, which do not know that message by name.
pub(super) const ALLOW_PRIMITIVES: [&str; 2] = ["-Wfuture-MODMISSING", "-Wno-MODMISSING"];

/// As which tool Verilator reads the sources. `ifdef` can give each tool other files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// It reads them as itself.
    Simulation,
    /// It reads them as a synthesis tool, with the macro by which that makes itself known, if any.
    Synthesis(Option<&'static str>),
}

impl View {
    fn arguments(self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        if let Self::Synthesis(tool_macro) = self {
            arguments.extend(SYNTHESIS_MACROS.map(OsString::from));
            arguments.extend(ALLOW_PRIMITIVES.map(OsString::from));
            if let Some(name) = tool_macro {
                arguments.push(format!("-D{name}").into());
            }
        }
        arguments
    }
}

/// The files that a design reads and its manifest does not list. Paths count from the design's folder.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// The files that Verilator has found by the name of the module in them.
    pub modules: Vec<PathBuf>,
    /// The files that are included.
    pub headers: Vec<PathBuf>,
    /// The places where the design reads a file as it runs.
    pub accesses: Vec<FileAccess>,
    /// The places that may read further files, or `None` if Verilator has seen the whole design. Only
    /// then is the reading cached, since a file that was missing may appear.
    #[serde(skip)]
    pub doubts: Option<Vec<Doubt>>,
}

/// A reading in the cache. It holds while its watched files keep their contents, or stay absent.
#[derive(Serialize, Deserialize)]
struct CachedReading {
    reading: Reading,
    watched: Vec<PathBuf>,
    /// The digest of each of `watched`, or `None` for one that is absent.
    digests: Vec<Option<Digest>>,
}

/// Elaborates `design`, once for each content. It fails if the sources could mean two designs.
pub(crate) fn read(
    verilator: &Verilator,
    manifest: &Manifest,
    design: &Design,
    view: View,
) -> Result<Reading, BuildError> {
    let arguments = [view.arguments(), design_arguments(design)].concat();
    let listed = design.files.iter().map(|file| design.real(file)).collect();
    let reader = Reader { verilator, manifest, design, view, arguments, listed };
    let reading = reader.recall_or_read()?;
    ambiguity::check_data(design, &reading.accesses)?;
    Ok(reading)
}

/// Lists the files that were read, and each place where a new file would hide one of them.
pub(super) fn files_to_watch(design: &Design, reading: &Reading) -> Vec<PathBuf> {
    let mut folders: Vec<&Path> = design.search.iter().map(PathBuf::as_path).collect();
    folders.extend(reading.headers.iter().filter_map(|header| header.parent()));

    let mut watched = BTreeSet::new();
    for file in reading.modules.iter().chain(&reading.headers) {
        watched.insert(file.clone());
        for folder in &folders {
            watched.extend(design.names_of(file).map(|name| folder.join(name)));
        }
    }
    for file in &reading.modules {
        watched.extend(ambiguity::places_of_module(design, file));
    }
    watched.into_iter().collect()
}

/// Verilator, set up to read one design in one view.
struct Reader<'a> {
    verilator: &'a Verilator,
    manifest: &'a Manifest,
    design: &'a Design,
    view: View,
    /// The arguments for the view and the design.
    arguments: Vec<OsString>,
    /// The real paths of the manifest's sources.
    listed: BTreeSet<PathBuf>,
}

impl Reader<'_> {
    /// Takes the reading from the cache if it still holds, and otherwise makes and stores it.
    fn recall_or_read(&self) -> Result<Reading, BuildError> {
        let folder = &self.design.folder;
        let listed = Digest::of_files(folder, &self.design.files);
        let key = (&self.verilator.version, env!("CARGO_PKG_VERSION"), &self.arguments, listed);
        let entry = cache::open()?.lock_entry("files", &key)?;
        if let Some(cached) = entry.read_json::<CachedReading>(CACHED_READING)
            && cached.digests == Digest::of_files(folder, &cached.watched)
        {
            return Ok(cached.reading);
        }

        let reading = self.read()?;
        if reading.doubts.is_some() {
            return Ok(reading);
        }
        let watched = files_to_watch(self.design, &reading);
        let digests = Digest::of_files(folder, &watched);
        let cached = CachedReading { reading, watched, digests };
        entry.write_json(CACHED_READING, &cached)?;
        Ok(cached.reading)
    }

    fn read(&self) -> Result<Reading, BuildError> {
        let design = self.design;
        let scratch = scratch_folder()?;
        let work = scratch.path();
        if let Some(failure) = self.run(ELABORATE, &[], work)?.failure() {
            return self.read_refused(&failure, work);
        }
        let tree = Tree::read(work).map_err(|error| cannot_read(work, &error))?;

        let unlisted: Vec<_> =
            tree.files().map(dotted).filter(|file| self.is_unlisted(file)).collect();
        let printed = self.run(PREPROCESS, &unlisted, work)?.stdout;
        let text = Preprocessed::parse(&printed);
        let headers = self.headers(&text)?;
        let modules: Vec<_> = unlisted.into_iter().filter(|file| !headers.contains(file)).collect();
        ambiguity::check_definitions(design, &text)?;
        ambiguity::check_modules(design, &modules)?;
        let doubts =
            tree.missing_module().map(|name| unseen::of_missing_module(design, &text, name));
        Ok(Reading { modules, headers, accesses: accesses(&tree), doubts })
    }

    /// Reads what it can of sources that Verilator has refused with `failure`. It need not accept what
    /// is meant for a synthesis tool, and the preprocessor can still tell the headers.
    fn read_refused(&self, failure: &str, work: &Path) -> Result<Reading, BuildError> {
        let design = self.design;
        let error = blame(self.manifest, design, failure);
        if !matches!(error, BuildError::Sources(_)) {
            return Err(error);
        }
        let modules = match self.view {
            View::Simulation => Vec::new(),
            View::Synthesis(_) => {
                read(self.verilator, self.manifest, design, View::Simulation)?.modules
            }
        };
        let printed = self.run(PREPROCESS, &modules, work)?.stdout;
        let text = Preprocessed::parse(&printed);
        // A second definition may be the very reason of the refusal.
        ambiguity::check_definitions(design, &text)?;
        if self.view == View::Simulation {
            return Err(error);
        }
        let doubts = Some(unseen::of_refused_sources(design, &text, failure));
        Ok(Reading { modules, headers: self.headers(&text)?, accesses: Vec::new(), doubts })
    }

    /// Runs Verilator in `mode`, on the listed files and on `unlisted`.
    fn run(&self, mode: &str, unlisted: &[PathBuf], work: &Path) -> Result<Finished, BuildError> {
        let mut arguments = vec![OsString::from(mode)];
        arguments.extend_from_slice(&self.arguments);
        arguments.extend(unlisted.iter().map(OsString::from));
        invoke(self.verilator, self.design, &arguments, work)
    }

    /// Tells whether `file` exists, and is not among the manifest's sources. Verilator may spell one of
    /// those in another way, such as `../rtl/../rtl/top.v`.
    fn is_unlisted(&self, file: &Path) -> bool {
        let real = self.design.real(file);
        real.is_file() && !self.listed.contains(&real)
    }

    /// Lists the included files, each once.
    fn headers(&self, text: &Preprocessed) -> Result<Vec<PathBuf>, BuildError> {
        ambiguity::check_headers(self.design, &text.inclusions)?;
        let mut headers = Vec::new();
        for Inclusion { header, .. } in &text.inclusions {
            if self.is_unlisted(header) && !headers.contains(header) {
                headers.push(header.clone());
            }
        }
        Ok(headers)
    }
}
