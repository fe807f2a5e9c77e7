//! The one list of a core's files, for caches, sweeps and packages. It may use the manifest and
//! Verilator.
//!
//! Verilator tells the list, once as it simulates the core and once as a synthesis tool would read
//! it. No string in a source counts by itself, since a comment may name any file, such as a key.
//!
//! | Module | Job |
//! |---|---|
//! | `readings` | Having Verilator read the core as each tool would |
//! | `gap` | Telling whether the list may lack a file |
//! | `renamed` | The core's text with other names for its data files |

mod gap;
mod readings;
mod renamed;

use std::collections::HashSet;
use std::path::PathBuf;

use pqcha_system::{FileError, Privacy};
use readings::Readings;

use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest, dotted};
use crate::cores::sources::declared_parameters;
use crate::cores::verilator;
use crate::cores::verilator::Reading;

/// Every file that a core reads. Paths count from the design's folder.
pub struct CoreFiles {
    /// The design. Its `files` end with those that Verilator has found by the names of their modules.
    pub design: Design,
    /// The files that sources include.
    pub headers: Vec<PathBuf>,
    /// The files that the core reads as it runs, once for each name by which it does.
    pub data: Vec<DataFile>,
    /// Why a file that the core reads may be missing from `data`. `None` if the list is complete.
    pub gap: Option<FileError>,
}

/// A file that the core reads as it starts, such as the content of a ROM.
pub struct DataFile {
    /// The file's name as the core spells it.
    pub name: String,
    /// The file that a simulation opens for that name.
    pub path: PathBuf,
}

impl CoreFiles {
    /// Finds the files of the core that `manifest` describes. That needs Verilator, except for our
    /// own cores, which list all their files.
    ///
    /// Fails for a parameter that the top module lacks, for a missing ROM file, and for sources that
    /// could mean two designs.
    pub fn find(manifest: &Manifest) -> Result<Self, BuildError> {
        if manifest.is_built_in() {
            return Self::listed(manifest);
        }
        Self::elaborate(manifest, verilator::prepare(manifest)?)
    }

    /// Returns only the files that the manifest lists, which needs no Verilator. The parameters are
    /// checked against the text of the top module.
    pub fn listed(manifest: &Manifest) -> Result<Self, BuildError> {
        let design = verilator::prepare(manifest)?;
        if !design.parameters.is_empty() {
            check_parameters(manifest, &design)?;
        }
        Ok(Self::from_design(design))
    }

    /// Has Verilator find the files of `design`, which may lie elsewhere than `manifest` says.
    pub(super) fn elaborate(manifest: &Manifest, design: Design) -> Result<Self, BuildError> {
        let readings = Readings::of(manifest, &design)?;
        let mut files = Self::from_design(design);
        for reading in readings.all() {
            files.add_reading(reading);
        }
        // Only a synthesis needs every file, or can leave a gap. A simulation may have ways to load
        // files that it never takes.
        for reading in &readings.syntheses {
            gap::check_roms(&files.design, reading)?;
        }
        files.gap =
            readings.syntheses.iter().find_map(|reading| gap::find(&files, manifest, reading));
        Ok(files)
    }

    /// Lists the sources in the order of compilation, then the headers, and then the data. Each file
    /// is listed once.
    pub fn all(&self) -> Vec<PathBuf> {
        let data = self.data.iter().map(|file| &file.path);
        let files = self.design.files.iter().chain(&self.headers).chain(data);
        let mut seen = HashSet::new();
        files.filter(|file| seen.insert(self.design.real(file))).cloned().collect()
    }

    /// Tells how private a package with copies of the files has to be. Our own cores are published,
    /// whatever the mode of their files.
    pub fn privacy(&self, manifest: &Manifest) -> Privacy {
        if manifest.is_built_in() {
            return Privacy::Public;
        }
        Privacy::of_copies(self.all_with_folder())
    }

    /// Lists [`all`](Self::all) files and the design's origins, by paths that count from the current
    /// folder.
    fn all_with_folder(&self) -> Vec<PathBuf> {
        self.all()
            .iter()
            .chain(&self.design.origins)
            .map(|file| self.design.folder.join(file))
            .collect()
    }

    /// Starts with the sources and the data that the manifest lists.
    fn from_design(design: Design) -> Self {
        let mut data = Vec::new();
        for path in &design.data {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            data.push(DataFile { name, path: path.clone() });
        }
        Self { design, headers: Vec::new(), data, gap: None }
    }

    /// Adds the files that Verilator has come upon in `reading`.
    fn add_reading(&mut self, reading: &Reading) {
        add_new(&mut self.design.files, &reading.modules);
        add_new(&mut self.headers, &reading.headers);
        for name in reading.accesses.iter().flat_map(|access| &access.names) {
            self.add_data(name);
        }
        // A file of the manifest's `data` may be named by a path where Verilator cannot follow it.
        for doubt in reading.doubts.iter().flatten() {
            if doubt.named.as_ref().is_some_and(|file| self.design.data.contains(file)) {
                self.add_data(&doubt.spelled);
            }
        }
    }

    /// Adds the data file that the core calls `name`, if there is one and the name is new.
    fn add_data(&mut self, name: &str) {
        if self.data.iter().any(|known| known.name == name) {
            return;
        }
        if let Some(path) = self.design.find_data(name) {
            self.data.push(DataFile { name: name.into(), path });
        }
    }
}

/// Lists the manifest and, as far as they can be told, the files of its core. No output of a
/// command may replace one of them.
pub fn input_files(manifest: &Manifest) -> Vec<PathBuf> {
    if manifest.is_built_in() {
        return Vec::new();
    }
    let mut inputs = vec![manifest.path().to_owned()];
    inputs.extend(written_files(manifest));
    inputs
}

/// Lists the files of a core as far as they can be told, without those that pqcha has generated from them.
pub(super) fn written_files(manifest: &Manifest) -> Vec<PathBuf> {
    let Ok(cache) = verilator::cache::open() else { return Vec::new() };
    let listed = || manifest.design(cache.folder()).map(CoreFiles::from_design);
    let Ok(files) = CoreFiles::find(manifest).or_else(|_| listed()) else { return Vec::new() };
    let mut paths = files.all_with_folder();
    // Our own cores are unpacked into the cache.
    if !manifest.is_built_in() {
        paths.retain(|path| !path.starts_with(cache.folder()));
    }
    paths
}

fn add_new(known: &mut Vec<PathBuf>, files: &[PathBuf]) {
    for file in files {
        let file = dotted(file);
        if !known.contains(&file) {
            known.push(file);
        }
    }
}

/// Fails unless the text of the top module declares every parameter that `design` sets.
fn check_parameters(manifest: &Manifest, design: &Design) -> Result<(), BuildError> {
    let declared_in = |file: &PathBuf| declared_parameters(&design.text_of(file), &design.top);
    let Some(declared) = design.files.iter().find_map(declared_in) else {
        let cause = format!("the parameters of {} cannot be checked without Verilator", design.top);
        return Err(BuildError::Tool(cause));
    };
    for (name, _) in &design.parameters {
        if declared.contains(name) {
            continue;
        }
        let mut error = manifest.unknown_parameter(design, name);
        if error.hint.is_none() && !declared.is_empty() {
            error.hint = Some(format!("it has {}", declared.join(", ")));
        }
        return Err(error.into());
    }
    Ok(())
}
