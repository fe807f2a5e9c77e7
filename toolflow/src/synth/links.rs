//! Links to a design's files, from the folder where its synthesis works.
//!
//! Yosys cuts its commands at spaces, and seeks ROM files where it runs. Links get round both.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pqcha_cores::manifest::Design;

/// The link to one of the design's folders.
pub(super) fn folder_link(index: usize) -> String {
    format!("folder{index}")
}

/// Makes `folder` anew, with a link to each of the design's folders and to each file that is no source.
pub(super) fn link(design: &Design, files: &[PathBuf], folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let link = |target: &Path, name: &Path| {
        std::os::unix::fs::symlink(
            std::path::absolute(design.folder.join(target))?,
            folder.join(name),
        )
    };
    for (index, target) in design.search.iter().enumerate() {
        link(target, folder_link(index).as_ref())?;
    }
    // Our own files are written through their names, so none of those may become a link.
    let is_free = |name: &&Path| {
        let is_ours =
            *name == Path::new(crate::program::LOG) || name.to_string_lossy().starts_with("pqcha.");
        !is_ours && *name != Path::new("result.json") && !folder.join(name).is_symlink()
    };
    for file in files.iter().filter(|file| !design.files.contains(file)) {
        file.file_name().map(Path::new).filter(is_free).map_or(Ok(()), |name| link(file, name))?;
    }
    Ok(())
}

/// `message` with the folders in place of their links.
pub(super) fn unlinked(design: &Design, message: &str) -> String {
    design.search.iter().enumerate().fold(message.into(), |text: String, (index, folder)| {
        let real: PathBuf = design.folder.join(folder).components().collect();
        text.replace(&format!("{}/", folder_link(index)), &format!("{}/", real.display()))
    })
}
