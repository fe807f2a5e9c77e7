//! Which files Verilator reads for a design, beyond those that the manifest lists.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{cache_folder, cannot_read, write_whole};
use serde::{Deserialize, Serialize};

use super::accesses::{FileAccess, accesses};
use super::ambiguity;
use super::cache::{contents, digest, scratch_folder};
use super::invoke::{blame, design_arguments, invoke};
use super::preprocessed::{Inclusion, Preprocessed};
use super::tools::{Printed, Verilator};
use super::tree::Tree;
use super::unseen::{self, Doubt};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest, dotted};

/// As which tool Verilator reads the sources. `ifdef` can give each tool other files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    Simulation,
    /// With any macro by which one synthesis tool makes itself known.
    Synthesis(Option<&'static str>),
}

impl View {
    fn arguments(self) -> Vec<OsString> {
        let Self::Synthesis(tool) = self else { return Vec::new() };
        let macros = ["-DSYNTHESIS", "-UVERILATOR", "-Uverilator", "-Uverilator3"];
        // A vendor's primitives have no source. Older releases do not know this message by name.
        let primitives = ["-Wfuture-MODMISSING", "-Wno-MODMISSING"];
        let fixed = macros.into_iter().chain(primitives).map(OsString::from);
        fixed.chain(tool.map(|name| format!("-D{name}").into())).collect()
    }
}

/// Paths count from the design's folder.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// Files that Verilator has found by the name of the module in them.
    pub modules: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    pub accesses: Vec<FileAccess>,
    /// `None` if Verilator has seen the whole design. Only such a reading is cached, since a file
    /// that was missing may appear.
    #[serde(skip)]
    pub doubts: Option<Vec<Doubt>>,
}

/// A reading in the cache. It holds while its watched files keep their contents, or stay absent.
#[derive(Serialize, Deserialize)]
struct Entry {
    reading: Reading,
    watched: Vec<PathBuf>,
    contents: Vec<Option<String>>,
}

/// Elaborates `design`, once for each content. It fails if the design is not clear.
pub(crate) fn read(
    verilator: &Verilator,
    manifest: &Manifest,
    design: &Design,
    view: View,
) -> Result<Reading, BuildError> {
    let arguments = [view.arguments(), design_arguments(design)].concat();
    let reading = Reader { verilator, manifest, design, view, arguments }.read_or_recall()?;
    ambiguity::check_data(design, &reading.accesses)?;
    Ok(reading)
}

/// The files that were read, and each place where a new file would hide one of them.
fn watched(design: &Design, reading: &Reading) -> Vec<PathBuf> {
    let mut watched = BTreeSet::new();
    for file in reading.modules.iter().chain(&reading.headers) {
        watched.insert(file.clone());
        let beside_headers = reading.headers.iter().filter_map(|header| header.parent());
        for folder in design.search.iter().map(PathBuf::as_path).chain(beside_headers) {
            watched.extend(design.names_of(file).map(|name| folder.join(name)));
        }
    }
    watched.extend(reading.modules.iter().flat_map(|file| ambiguity::rivals(design, file)));
    watched.into_iter().collect()
}

struct Reader<'a> {
    verilator: &'a Verilator,
    manifest: &'a Manifest,
    design: &'a Design,
    view: View,
    arguments: Vec<OsString>,
}

impl Reader<'_> {
    fn read_or_recall(&self) -> Result<Reading, BuildError> {
        let design = self.design;
        let listed = contents(&design.folder, &design.files);
        let versions = (&self.verilator.version, env!("CARGO_PKG_VERSION"));
        let name = format!("files-{}.json", digest(&(versions, &self.arguments, listed)));
        let path = cache_folder("rtl").map_err(BuildError::Tool)?.join(name);
        let known = fs::read(&path).ok();
        if let Some(entry) = known.and_then(|bytes| serde_json::from_slice::<Entry>(&bytes).ok())
            && entry.contents == contents(&design.folder, &entry.watched)
        {
            return Ok(entry.reading);
        }

        let reading = self.read()?;
        if reading.doubts.is_some() {
            return Ok(reading);
        }
        let watched = watched(design, &reading);
        let entry = Entry { contents: contents(&design.folder, &watched), watched, reading };
        write_whole(&path, serde_json::json!(entry).to_string().as_bytes())?;
        Ok(entry.reading)
    }

    fn read(&self) -> Result<Reading, BuildError> {
        let design = self.design;
        let work = scratch_folder()?;
        let work = work.path();
        if let Some(said) = self.run("--json-only", &[], work)?.failure() {
            return self.read_refused(&said, work);
        }
        let tree = Tree::read(work).map_err(|error| cannot_read(work, &error))?;

        let others: Vec<_> =
            tree.files().map(dotted).filter(|file| self.is_unlisted(file)).collect();
        let printed = self.run("-E", &others, work)?;
        let text = Preprocessed::parse(&printed.stdout);
        let headers = self.headers(&text)?;
        let modules: Vec<_> = others.into_iter().filter(|file| !headers.contains(file)).collect();
        ambiguity::check_definitions(design, &text)?;
        ambiguity::check_modules(design, &modules)?;
        let doubts =
            tree.missing_module().map(|name| unseen::of_missing_module(design, &text, name));
        Ok(Reading { modules, headers, accesses: accesses(&tree), doubts })
    }

    /// Verilator need not take what is meant for another tool. Its headers can still be told.
    fn read_refused(&self, said: &str, work: &Path) -> Result<Reading, BuildError> {
        let (manifest, design) = (self.manifest, self.design);
        let error = blame(manifest, design, said);
        if !matches!(error, BuildError::Sources(_)) {
            return Err(error);
        }
        let modules = match self.view {
            View::Simulation => Vec::new(),
            View::Synthesis(_) => read(self.verilator, manifest, design, View::Simulation)?.modules,
        };
        let printed = self.run("-E", &modules, work)?;
        let text = Preprocessed::parse(&printed.stdout);
        // A second definition may be the very reason of the refusal.
        ambiguity::check_definitions(design, &text)?;
        if self.view == View::Simulation {
            return Err(error);
        }
        let doubts = Some(unseen::of_refused_sources(design, &text, said));
        Ok(Reading { modules, headers: self.headers(&text)?, accesses: Vec::new(), doubts })
    }

    /// Runs Verilator in `mode`, on the listed files and `others`.
    fn run(&self, mode: &str, others: &[PathBuf], work: &Path) -> Result<Printed, BuildError> {
        let mut arguments = [vec![mode.into()], self.arguments.clone()].concat();
        arguments.extend(others.iter().map(Into::into));
        invoke(self.verilator, self.design, &arguments, work)
    }

    fn is_unlisted(&self, file: &PathBuf) -> bool {
        !self.design.files.contains(file) && self.design.folder.join(file).is_file()
    }

    /// The included files, each once.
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
