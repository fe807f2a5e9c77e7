//! Links to a design's files, from the folder where its synthesis works.
//!
//! Yosys cuts its commands at spaces, and seeks ROM files where it runs. Links get round both.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use pqcha_devices::cores::DataFile;
use pqcha_devices::cores::manifest::Design;

/// The link to one of the design's folders.
pub(super) fn folder_link(index: usize) -> String {
    format!("folder{index}")
}

/// Makes `folder` anew, with a link to each of the design's folders, and one to each of `data`
/// under the name by which the design reads it.
pub(super) fn link(design: &Design, data: &[DataFile], folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let link = |target: &Path, name: &Path| {
        let place = folder.join(name);
        fs::create_dir_all(place.parent().unwrap_or(folder))?;
        std::os::unix::fs::symlink(std::path::absolute(design.folder.join(target))?, place)
    };
    for (index, target) in design.search.iter().enumerate() {
        link(target, folder_link(index).as_ref())?;
    }
    for file in data {
        let name: PathBuf = Path::new(&file.name)
            .components()
            .skip_while(|part| *part == Component::CurDir)
            .collect();
        if is_free(&name, folder) {
            link(&file.path, &name)?;
        }
    }
    Ok(())
}

/// Whether a link called `name` stays in `folder`, and takes the place of none of our own files.
/// Those are written through their names.
fn is_free(name: &Path, folder: &Path) -> bool {
    let is_within = name.components().all(|part| matches!(part, Component::Normal(_)));
    let is_ours = name.starts_with(crate::tools::work_folder::LOG)
        || name.starts_with("result.json")
        || name.to_string_lossy().starts_with("pqcha.");
    is_within && !is_ours && !name.ancestors().any(|above| folder.join(above).is_symlink())
}

/// Everything that lies in the design's folders, for when it is not known which files it reads.
pub(super) fn everything_near(design: &Design) -> Vec<DataFile> {
    let mut all = Vec::new();
    for folder in &design.search {
        for entry in fs::read_dir(design.folder.join(folder)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            all.push(DataFile { path: folder.join(&name), name: name.to_string_lossy().into() });
        }
    }
    all
}

/// `message` with the folders in place of their links.
pub(super) fn unlinked(design: &Design, message: &str) -> String {
    design.search.iter().enumerate().fold(message.into(), |text: String, (index, folder)| {
        let real: PathBuf = design.folder.join(folder).components().collect();
        text.replace(&format!("{}/", folder_link(index)), &format!("{}/", real.display()))
    })
}
