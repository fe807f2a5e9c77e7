//! Turns the places that Yosys notes on its cells into files and lines of the user's sources.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::manifest::{Design, Manifest};

use super::links;
use super::sources::Sources;

pub(crate) struct Place {
    /// The file, from the working folder if it lies below that. For a built-in core it is the bare name.
    pub file: String,
    pub line: u32,
}

pub(crate) struct Places<'a> {
    design: &'a Design,
    /// The folder in which Yosys has run.
    folder: &'a Path,
    /// The real path of each of the core's files.
    files: HashSet<PathBuf>,
    is_built_in: bool,
}

impl<'a> Places<'a> {
    pub fn new(manifest: &Manifest, sources: &'a Sources, folder: &'a Path) -> Self {
        let design = &sources.core.design;
        let real = |file: &PathBuf| fs::canonicalize(design.folder.join(file)).ok();
        let files = sources.core.all().iter().filter_map(real).collect();
        Self { design, folder, files, is_built_in: manifest.is_built_in() }
    }

    /// Finds the first place in a `src` attribute that lies in the core, and not in Yosys's libraries.
    pub fn find(&self, attribute: &str) -> Option<Place> {
        attribute.split('|').find_map(|place| self.read(place))
    }

    /// Reads a place such as `folder0/a.sv:6.3-6.20`.
    fn read(&self, place: &str) -> Option<Place> {
        let (path, span) = place.rsplit_once(':')?;
        let line = span.split(['.', '-']).next()?.parse().ok().filter(|&line| line > 0)?;
        // Yosys may have read a copy of the file in its own folder, in place of a link.
        let candidates = [self.folder.join(path), links::with_real_paths(self.design, path).into()];
        let mut real_paths = candidates.iter().filter_map(|path| fs::canonicalize(path).ok());
        let real = real_paths.find(|path| self.files.contains(path))?;

        let base =
            if self.is_built_in { real.parent()?.into() } else { fs::canonicalize(".").ok()? };
        Some(Place { file: real.strip_prefix(base).unwrap_or(&real).display().to_string(), line })
    }
}
