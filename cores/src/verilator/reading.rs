//! Which files Verilator reads for a design, beyond those that the manifest lists.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_files::{cache_folder, cannot_read, write_whole};
use serde::{Deserialize, Serialize};

use super::ambiguity::{self, Inclusion};
use super::cache::{contents, digest, scratch_folder};
use super::invoke::{blame, design_arguments, invoke};
use super::tools::Verilator;
use super::tree::{FileAccess, Tree};
use crate::error::BuildError;
use crate::manifest::{Design, Manifest, dotted};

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
    let listed = contents(&design.folder, &design.files);
    let key = digest(&(&verilator.version, &arguments, listed, env!("CARGO_PKG_VERSION")));
    let path = cache_folder("rtl").map_err(BuildError::Tool)?.join(format!("files-{key}.json"));
    let known = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Entry>(&bytes).ok());
    if let Some(entry) = known
        && entry.contents == contents(&design.folder, &entry.watched)
    {
        return Ok(entry.reading);
    }

    let reading = Reader { verilator, manifest, design, arguments }.read(view)?;
    let watched = watched(design, &reading);
    let entry = Entry { contents: contents(&design.folder, &watched), watched, reading };
    write_whole(&path, serde_json::json!(entry).to_string().as_bytes())?;
    Ok(entry.reading)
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
    arguments: Vec<OsString>,
}

impl Reader<'_> {
    fn read(&self, view: View) -> Result<Reading, BuildError> {
        let design = self.design;
        let work = scratch_folder()?;
        let arguments = [vec!["--json-only".into()], self.arguments.clone()].concat();
        let printed = invoke(self.verilator, design, &arguments, work.path())?;
        ambiguity::check_definitions(design, &printed.stderr)?;
        let tree = match printed.failure().map(|said| blame(self.manifest, design, &said)) {
            None => Tree::read(work.path()).map_err(|error| cannot_read(work.path(), &error))?,
            // Verilator need not take what is meant for another tool. Its headers can still be told.
            Some(BuildError::Verilog(_)) if view != View::Simulation => {
                Tree { files: Vec::new(), accesses: Vec::new() }
            }
            Some(error) => return Err(error),
        };

        let is_new =
            |file: &PathBuf| !design.files.contains(file) && design.folder.join(file).is_file();
        let others: Vec<_> = tree.files.iter().map(|file| dotted(file)).filter(is_new).collect();
        let inclusions = self.inclusions(&others, work.path())?;
        let mut headers = Vec::new();
        for Inclusion { header, .. } in &inclusions {
            if is_new(header) && !headers.contains(header) {
                headers.push(header.clone());
            }
        }
        let modules: Vec<_> = others.into_iter().filter(|file| !headers.contains(file)).collect();
        ambiguity::check_modules(design, &modules)?;
        ambiguity::check_headers(design, &inclusions)?;
        Ok(Reading { modules, headers, accesses: tree.accesses })
    }

    /// Which file includes which, among the listed ones and `others`.
    ///
    /// In the preprocessor's output, `` `line 1 "a.vh" 1 `` marks the start of a file, and
    /// `` `line 7 "top.v" 2 `` the return to the one that has included it.
    fn inclusions(&self, others: &[PathBuf], work: &Path) -> Result<Vec<Inclusion>, BuildError> {
        let mut arguments = [vec!["-E".into()], self.arguments.clone()].concat();
        arguments.extend(others.iter().map(Into::into));
        let printed = invoke(self.verilator, self.design, &arguments, work)?;

        let mut inclusions = Vec::new();
        let mut open = Vec::new();
        for line in printed.stdout.lines().filter(|line| line.starts_with("`line ")) {
            match line.split('"').collect::<Vec<_>>()[..] {
                [_, file, " 1"] => open.push(dotted(Path::new(file))),
                [_, file, " 2"] => {
                    let includer = dotted(Path::new(file));
                    inclusions.extend(open.pop().map(|header| Inclusion { includer, header }));
                }
                _ => {}
            }
        }
        Ok(inclusions)
    }
}
