//! Links to a design's files, from the folder where Yosys works.
//!
//! Yosys cuts its commands at spaces, and seeks ROM files where it runs. Links get round both. No
//! link can stand at a path outside that folder, so Yosys gets a copy of a source that names a ROM file
//! by such a path, with another name in its place.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use pqcha_devices::cores::DataFile;
use pqcha_devices::cores::manifest::Design;

use crate::tools::work_folder::LOG;

/// Apart from the log, the name of every file that pqcha has in the folder begins with this.
const OUR_PREFIX: &str = "pqcha.";

/// Returns the name of the link to the design's search folder `index`.
pub(super) fn folder_link(index: usize) -> String {
    format!("folder{index}")
}

/// Makes up a new name for each of `data` whose own name Yosys could not follow, even with a link.
pub(super) fn new_names(data: &[DataFile]) -> BTreeMap<String, String> {
    let mut names = BTreeMap::new();
    for (index, file) in data.iter().enumerate() {
        let path = Path::new(&file.name);
        let leaves_the_folder = path.components().any(|part| part == Component::ParentDir);
        let is_lost = if path.is_absolute() { !path.is_file() } else { leaves_the_folder };
        if is_lost || file.name.contains('\\') {
            names.insert(file.name.clone(), format!("{OUR_PREFIX}rom{index}"));
        }
    }
    names
}

/// Puts a link to each of the design's search folders into `folder`, in place of an earlier one. Each
/// of `data` and `further` gets a link under the name by which the design reads it. `texts` take the place of the
/// files at their paths.
pub(super) fn create(
    design: &Design,
    data: &[DataFile],
    further: &[DataFile],
    texts: &BTreeMap<PathBuf, Vec<u8>>,
    folder: &Path,
) -> io::Result<()> {
    let link = |target: &Path, name: &Path| {
        let link_path = folder.join(name);
        fs::create_dir_all(link_path.parent().unwrap_or(folder))?;
        if link_path.is_symlink() {
            fs::remove_file(&link_path)?;
        }
        symlink(path::absolute(design.folder.join(target))?, link_path)
    };
    for (index, search_folder) in design.search.iter().enumerate() {
        let place = folder.join(folder_link(index));
        // This removes a link itself, and never what it leads to.
        if place.symlink_metadata().is_ok() {
            fs::remove_dir_all(&place)?;
        }
        mirror(&path::absolute(design.folder.join(search_folder))?, &place, texts)?;
    }
    let new_names = new_names(data);
    for file in data.iter().chain(further) {
        let parts = Path::new(&file.name).components();
        let name: PathBuf = parts.skip_while(|part| *part == Component::CurDir).collect();
        if let Some(new_name) = new_names.get(&file.name) {
            link(&file.path, new_name.as_ref())?;
        } else if is_free(&name, folder) {
            link(&file.path, &name)?;
        }
    }
    Ok(())
}

/// Makes `original` appear at `place`, with `texts` in place of the files at their paths. It is one link
/// if it holds none of them.
fn mirror(original: &Path, place: &Path, texts: &BTreeMap<PathBuf, Vec<u8>>) -> io::Result<()> {
    let real = fs::canonicalize(original).unwrap_or_else(|_| original.to_owned());
    if let Some(text) = texts.get(&real) {
        return fs::write(place, text);
    }
    if !texts.keys().any(|file| file.starts_with(&real)) {
        return symlink(original, place);
    }
    fs::create_dir(place)?;
    for entry in fs::read_dir(&real)? {
        let entry = entry?;
        let inner_place = place.join(entry.file_name());
        // A link to a folder may lead in a circle.
        if entry.file_type()?.is_symlink() && entry.path().is_dir() {
            symlink(entry.path(), inner_place)?;
        } else {
            mirror(&entry.path(), &inner_place, texts)?;
        }
    }
    Ok(())
}

/// Tells whether a link called `name` would lie in `folder`, and take the place of none of our own
/// files. Writing to such a file would change the user's file behind the link.
fn is_free(name: &Path, folder: &Path) -> bool {
    let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
    let is_ours = name.starts_with(LOG) || name.to_string_lossy().starts_with(OUR_PREFIX);
    let passes_a_link = name.ancestors().any(|part| folder.join(part).is_symlink());
    stays_inside && !is_ours && !passes_a_link
}

/// Lists all that lies in the design's search folders, for when it is not known which files it reads.
pub(super) fn all_in_search_folders(design: &Design) -> Vec<DataFile> {
    let mut files = Vec::new();
    for folder in &design.search {
        let Ok(entries) = fs::read_dir(design.folder.join(folder)) else { continue };
        for entry in entries.flatten() {
            let name = entry.file_name();
            files.push(DataFile { path: folder.join(&name), name: name.to_string_lossy().into() });
        }
    }
    files
}

/// Returns Yosys's `message` with the design's folders in place of the links to them.
pub(super) fn with_real_paths(design: &Design, message: &str) -> String {
    let mut message = message.to_owned();
    for (index, folder) in design.search.iter().enumerate() {
        let real: PathBuf = design.folder.join(folder).components().collect();
        let link = folder_link(index);
        message = message.replace(&format!("{link}/"), &format!("{}/", real.display()));
    }
    message
}
