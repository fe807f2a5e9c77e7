//! The one list of a core's files, for caches, sweeps and packages.
//!
//! Verilator tells it, once as it simulates the core and once as a synthesis tool would read it.
//! No string in a source counts by itself: a comment may name any file, such as a key.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, Privacy, cache_folder};

use crate::cores::declared;
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest, dotted};
use crate::cores::verilator::{Doubt, FileAccess, Reading, Verilator, View, read};

/// The macros by which sources tell a simulation from a synthesis.
const TOOL_MACROS: [&str; 3] = ["SYNTHESIS", "VERILATOR", "verilator"];

/// The macros by which Yosys's two front ends make themselves known.
const YOSYS_MACROS: [&str; 2] = ["__slang__", "YOSYS"];

const LIST_THEM: &str = "in the manifest, list all ROM files as `data`, or write `data = []` if there \
                         is none; list modules as `sources`";

/// Paths count from the design's folder.
pub struct CoreFiles {
    /// Its `files` end with those that Verilator has found by the names of their modules.
    pub design: Design,
    /// The files that sources include.
    pub headers: Vec<PathBuf>,
    /// Each name by which the core reads a file, once.
    pub data: Vec<DataFile>,
    /// Why a file that the core reads may be missing from `data`.
    pub gap: Option<FileError>,
}

/// A file that the core reads as it starts, such as the content of a ROM.
pub struct DataFile {
    /// As the core spells it.
    pub name: String,
    /// The file that a simulation opens for it.
    pub path: PathBuf,
}

impl CoreFiles {
    /// It needs Verilator, but for our own cores, which list all their files. It fails for a
    /// parameter that the top module lacks, and for sources that could mean two designs.
    pub fn find(manifest: &Manifest) -> Result<Self, BuildError> {
        if manifest.is_built_in() {
            return Self::listed(manifest);
        }
        Self::of(manifest, design(manifest)?)
    }

    /// Only the files that the manifest lists, which needs no tool. The parameters are checked
    /// against the text of the top module.
    pub fn listed(manifest: &Manifest) -> Result<Self, BuildError> {
        let design = design(manifest)?;
        if !design.parameters.is_empty() {
            check_parameters(manifest, &design)?;
        }
        Ok(Self::with_listed_data(design))
    }

    /// Like [`find`](Self::find), for a `design` that may lie elsewhere than `manifest` says.
    pub(crate) fn of(manifest: &Manifest, design: Design) -> Result<Self, BuildError> {
        let verilator = Verilator::find().map_err(BuildError::Tool)?;
        let read_as = |view| read(&verilator, manifest, &design, view);
        let mut readings = vec![read_as(View::Simulation)?];
        let may_differ = TOOL_MACROS.iter().any(|name| is_mentioned(name, &design, &readings));
        readings.push(if may_differ {
            read_as(View::Synthesis(None))?
        } else {
            readings[0].clone()
        });
        for name in YOSYS_MACROS {
            if is_mentioned(name, &design, &readings) {
                readings.push(read_as(View::Synthesis(Some(name)))?);
            }
        }

        let mut files = Self::with_listed_data(design);
        for reading in &readings {
            add_new(&mut files.design.files, &reading.modules);
            add_new(&mut files.headers, &reading.headers);
            for name in reading.accesses.iter().flat_map(|access| &access.names) {
                files.add_data(name);
            }
            // A listed file may be named by a path in a place that Verilator cannot see into.
            for Doubt { spelled, named, .. } in reading.doubts.iter().flatten() {
                if named.as_ref().is_some_and(|file| files.design.data.contains(file)) {
                    files.add_data(spelled);
                }
            }
        }
        // A simulation may have ways to load files that it never takes, and stops if it lacks one.
        files.gap = readings[1..].iter().find_map(|reading| files.gap_in(manifest, reading));
        Ok(files)
    }

    fn with_listed_data(design: Design) -> Self {
        let listed = |path: &PathBuf| DataFile {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            path: path.clone(),
        };
        Self {
            data: design.data.iter().map(listed).collect(),
            design,
            headers: Vec::new(),
            gap: None,
        }
    }

    fn add_data(&mut self, name: &str) {
        let is_new = self.data.iter().all(|known| known.name != name);
        if let Some(path) = self.design.find_data(name).filter(|_| is_new) {
            self.data.push(DataFile { name: name.into(), path });
        }
    }

    /// Why the list may lack a file that a synthesis reads, if it may.
    fn gap_in(&self, manifest: &Manifest, reading: &Reading) -> Option<FileError> {
        let missing = reading.accesses.iter().find_map(|access| self.missing_at(access));
        if missing.is_some() || manifest.lists_data() {
            return missing;
        }
        if let Some(access) = reading.accesses.iter().find(|access| access.is_computed) {
            let cause = "reads a file whose name is known only when the core runs";
            let error = FileError::new(self.design.shown(&access.file), cause).at(access.line);
            return Some(error.advise(LIST_THEM));
        }
        let known: Vec<_> = self.all().iter().map(|file| self.design.real(file)).collect();
        let is_known = |file: &PathBuf| known.contains(&self.design.real(file));
        let is_open = |doubt: &&Doubt| !doubt.named.as_ref().is_some_and(is_known);
        let Doubt { file, line, named, reason, .. } =
            reading.doubts.iter().flatten().find(is_open)?;
        let named = named.as_ref().map_or("a file".into(), |named| self.design.shown(named));
        let cause = format!("a synthesis may read {named}, which cannot be told because {reason}");
        let error = match line {
            Some(line) => FileError::new(self.design.shown(file), cause).at(*line),
            None => FileError::new(manifest.path().display(), cause),
        };
        Some(error.advise(LIST_THEM))
    }

    /// The error for a ROM of which no file exists.
    fn missing_at(&self, access: &FileAccess) -> Option<FileError> {
        // An empty name stands for no content.
        let is_settled = |name: &String| name.is_empty() || self.design.find_data(name).is_some();
        if access.is_optional || access.is_computed || access.names.iter().any(is_settled) {
            return None;
        }
        let name = access.names.first()?;
        let cause = format!("reads `{name}`, which is not beside the manifest or the sources");
        let error = FileError::new(self.design.shown(&access.file), cause).at(access.line);
        Some(error.advise("put it there, or name its folder as `include` in the manifest"))
    }

    /// The sources in the order of compilation, the headers, and the data; each once.
    pub fn all(&self) -> Vec<PathBuf> {
        let data = self.data.iter().map(|file| &file.path);
        let mut seen = std::collections::HashSet::new();
        let all = self.design.files.iter().chain(&self.headers).chain(data);
        all.filter(|file| seen.insert(self.design.real(file))).cloned().collect()
    }

    /// That of a package with copies of the files. Ours are published, whatever their mode.
    pub fn privacy(&self, manifest: &Manifest) -> Privacy {
        let files = self.all().into_iter().map(|file| self.design.folder.join(file));
        if manifest.is_built_in() { Privacy::Public } else { Privacy::of_copies(files) }
    }
}

/// The manifest, and the files of its core as far as they can be told. No output may replace them.
pub fn input_files(manifest: &Manifest) -> Vec<PathBuf> {
    if manifest.is_built_in() {
        return Vec::new();
    }
    let mut inputs = vec![manifest.path().to_owned()];
    let listed = || design(manifest).map(CoreFiles::with_listed_data);
    if let Ok(files) = CoreFiles::find(manifest).or_else(|_| listed()) {
        inputs.extend(files.all().iter().map(|file| files.design.folder.join(file)));
    }
    inputs
}

fn design(manifest: &Manifest) -> Result<Design, BuildError> {
    Ok(manifest.design(&cache_folder("rtl").map_err(BuildError::Tool)?)?)
}

fn text(design: &Design, file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(design.folder.join(file)).unwrap_or_default()).into_owned()
}

fn is_mentioned(word: &str, design: &Design, readings: &[Reading]) -> bool {
    let read = readings.iter().flat_map(|reading| reading.modules.iter().chain(&reading.headers));
    design.files.iter().chain(read).any(|file| text(design, file).contains(word))
}

fn add_new(known: &mut Vec<PathBuf>, files: &[PathBuf]) {
    for file in files.iter().map(|file| dotted(file)) {
        if !known.contains(&file) {
            known.push(file);
        }
    }
}

fn check_parameters(manifest: &Manifest, design: &Design) -> Result<(), BuildError> {
    let declared =
        design.files.iter().find_map(|file| declared::parameters(&text(design, file), &design.top));
    let Some(declared) = declared else {
        let cause = format!("the parameters of {} cannot be checked without Verilator", design.top);
        return Err(BuildError::Tool(cause));
    };
    match design.parameters.iter().find(|(name, _)| !declared.contains(name)) {
        Some((name, _)) => {
            let mut error = manifest.unknown_parameter(design, name);
            if error.hint.is_none() && !declared.is_empty() {
                error.hint = Some(format!("it has {}", declared.join(", ")));
            }
            Err(error.into())
        }
        None => Ok(()),
    }
}
