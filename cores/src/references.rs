//! The files that a design's strings name, such as headers and the contents of ROMs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::manifest::Design;

/// What stands between double quotes within a line.
pub(crate) fn strings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('"').skip(1).step_by(2))
}

impl Design {
    /// The file that `name` leads to from the source `from`: by its path, or else by its last part.
    pub(crate) fn resolve(&self, name: &str, from: &Path) -> Option<PathBuf> {
        let names = [Some(Path::new(name)), Path::new(name).file_name().map(Path::new)];
        let folders = from.parent().into_iter().chain(self.search.iter().map(PathBuf::as_path));
        let mut paths =
            names.into_iter().flatten().flat_map(|it| folders.clone().map(move |at| at.join(it)));
        paths.find(|path| self.folder.join(path).is_file())
    }

    /// The sources, and then every file that a string in them, a parameter or a define names.
    pub fn all_files(&self) -> Vec<PathBuf> {
        let given = self.parameters.iter().chain(&self.defines).flat_map(|it| strings(&it.1));
        let mut all = self.files.clone();
        all.extend(given.filter_map(|name| self.resolve(name, Path::new(""))));
        let (mut seen, mut at) = (BTreeSet::new(), 0);
        while let Some(file) = all.get(at).cloned() {
            let path = self.folder.join(&file);
            if !seen.insert(fs::canonicalize(&path).unwrap_or(path.clone())) {
                all.remove(at);
                continue;
            }
            let text = fs::read(path).unwrap_or_default();
            all.extend(
                strings(&String::from_utf8_lossy(&text)).filter_map(|it| self.resolve(it, &file)),
            );
            at += 1;
        }
        all
    }
}

/// The manifest, and the files of its core as far as they can be told.
pub fn input_files(manifest: &crate::manifest::Manifest) -> Vec<PathBuf> {
    let design = crate::cache_folder("rtl").ok().and_then(|cache| manifest.design(&cache).ok());
    let files = design
        .iter()
        .flat_map(|design| design.all_files().into_iter().map(|file| design.folder.join(file)));
    files.chain([manifest.path().into()]).collect()
}
