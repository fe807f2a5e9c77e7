//! The files that a synthesis reads, and links to them from the folder where it works.
//!
//! Yosys cuts its commands at spaces, and seeks ROM files where it runs. Links get round both.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pqcha_cores::manifest::Design;

/// The sources, and every file that a string in them names, such as a header or a ROM's content.
pub(super) fn all(design: &Design) -> Vec<PathBuf> {
    let (mut found, mut unread) = (BTreeSet::new(), design.files.clone());
    while let Some(file) = unread.pop() {
        let Ok(real) = fs::canonicalize(design.folder.join(&file)) else { continue };
        if found.iter().any(|(known, _)| *known == real) {
            continue;
        }
        let text = fs::read(&real).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let given = design.parameters.iter().chain(&design.defines).map(|it| it.1.as_str());
        let strings = text.lines().chain(given).flat_map(|line| line.split('"').skip(1).step_by(2));
        let names = strings
            .map(Path::new)
            .flat_map(|it| [Some(it), it.file_name().map(Path::new)])
            .flatten();
        let folders = design.search.iter().map(PathBuf::as_path).chain(file.parent());
        let paths = names.flat_map(|name| folders.clone().map(move |folder| folder.join(name)));
        unread.extend(paths.filter(|path| design.folder.join(path).is_file()));
        found.insert((real, file));
    }
    found.into_iter().map(|it| it.1).collect::<BTreeSet<_>>().into_iter().collect()
}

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
