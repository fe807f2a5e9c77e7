//! Unpacks IP zips, and Vitis's `.xo` files, which are zips too.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use pqcha_system::{FileError, cannot_read, cannot_write};
use zip::ZipArchive;

use crate::cores::sources::{VERILOG_ENDINGS, VHDL_ENDINGS, files_below};

/// The most that one archive may unpack to, with all archives within it: 1 GiB.
const MOST_BYTES: u64 = 1 << 30;

/// Unpacks `archive` into `folder`. If that gives no sources, the zips within it are unpacked too.
pub(super) fn unpack(archive: &Path, folder: &Path) -> Result<(), FileError> {
    let mut bytes_left = MOST_BYTES;
    unpack_one(archive, folder, &mut bytes_left)?;
    if files_below(folder, &[VERILOG_ENDINGS, VHDL_ENDINGS].concat()).is_empty() {
        for inner in files_below(folder, &[".zip"]) {
            unpack_one(&inner, &inner.with_extension(""), &mut bytes_left)?;
        }
    }
    Ok(())
}

/// Unpacks one archive, and takes its size from `bytes_left`. It makes only plain files, and none
/// outside `folder`.
fn unpack_one(archive: &Path, folder: &Path, bytes_left: &mut u64) -> Result<(), FileError> {
    let refuse = |cause: String| FileError::new(archive.display(), cause);
    let file = File::open(archive).map_err(|error| cannot_read(archive, &error))?;
    let mut zip = ZipArchive::new(file).map_err(|error| {
        let advice = "for a source, name its folder or a file list";
        refuse(format!("is no whole zip or .xo file: {error}")).advise(advice)
    })?;
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(|error| refuse(format!("is damaged: {error}")))?;
        let Some(name) = entry.enclosed_name() else {
            return Err(refuse(format!("`{}` leads out of the archive", entry.name())));
        };
        if !entry.is_file() {
            continue;
        }
        let path = folder.join(&name);
        let mut file = create_with_folders(&path).map_err(|error| cannot_write(&path, &error))?;
        // One byte more than is left shows that the limit is passed, whatever size the zip claims.
        let mut content = entry.take(*bytes_left + 1);
        let bytes = io::copy(&mut content, &mut file)
            .map_err(|error| refuse(format!("`{}` cannot be unpacked: {error}", name.display())))?;
        if bytes > *bytes_left {
            return Err(refuse("unpacks to more than 1 GiB".into()));
        }
        *bytes_left -= bytes;
    }
    Ok(())
}

fn create_with_folders(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create(path)
}
