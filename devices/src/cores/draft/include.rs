//! Finds the folders that a draft's `include` needs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cores::sources::{Source, files_below, quoted_strings};

/// The endings of headers, and the usual ones of ROM files.
const HEADER_AND_ROM_ENDINGS: [&str; 5] = [".vh", ".svh", ".dat", ".mem", ".hex"];

/// Lists the folders that `include` needs, so that every header and ROM file below `core_folder` is
/// found. It needs none if they all lie beside `sources`.
pub(super) fn header_folders(sources: &[Source], core_folder: &Path) -> BTreeSet<PathBuf> {
    let has_sources =
        |folder: &Path| sources.iter().any(|source| source.path.parent() == Some(folder));
    let files = files_below(core_folder, &HEADER_AND_ROM_ENDINGS);
    let own_folders: Vec<&Path> = files.iter().filter_map(|file| file.parent()).collect();
    if own_folders.iter().all(|folder| has_sources(folder)) {
        return BTreeSet::new();
    }

    let mut include = BTreeSet::new();
    for own_folder in own_folders {
        // A source may name a file with its folder, as in "axi/types.svh", so the one above counts too.
        for folder in own_folder.ancestors().take(2) {
            if folder.starts_with(core_folder) && !has_sources(folder) {
                include.insert(folder.to_owned());
            }
        }
    }
    include
}

/// Lists the folders below `core_folder` with a file that a string in `sources` names by its last part,
/// and that lies neither beside a source nor in a folder that is `searched`.
pub(super) fn rom_folders(
    sources: &[Source],
    searched: &[PathBuf],
    core_folder: &Path,
) -> BTreeSet<PathBuf> {
    let mut folders: BTreeSet<_> =
        sources.iter().filter_map(|source| source.path.parent()).collect();
    folders.extend(searched.iter().map(PathBuf::as_path));
    let code =
        sources.iter().flat_map(|source| source.text.lines()).filter(|line| !is_comment(line));
    let mut names = BTreeSet::new();
    for string in code.flat_map(quoted_strings) {
        let name = string.rsplit(['/', '\\']).next().unwrap_or(string);
        let is_found =
            |folder: &&Path| folder.join(string).is_file() || folder.join(name).is_file();
        if name.contains('.') && !folders.iter().any(is_found) {
            names.insert(name);
        }
    }

    let mut include = BTreeSet::new();
    let mut files = files_below(core_folder, &[""]);
    files.sort_by_key(|file| file.components().count());
    for file in files {
        // Only the least deep file of each name counts, since two would be ambiguous.
        if file.file_name().and_then(|name| name.to_str()).is_some_and(|name| names.remove(name)) {
            include.extend(file.parent().map(Path::to_owned));
        }
    }
    include
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("//") || line.starts_with("--")
}
