//! IP zips and Vitis's `.xo` files, which are zips too.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use pqcha_system::{FileError, cannot_read, cannot_write};
use zip::ZipArchive;

use crate::cores::sources::{VERILOG, files_below};

const MOST_BYTES: u64 = 1 << 30;

/// Unpacks `archive` into `folder`. If that gives no Verilog, so are the zips within it.
pub(super) fn unpack(archive: &Path, folder: &Path) -> Result<(), FileError> {
    let mut room = MOST_BYTES;
    unpack_one(archive, folder, &mut room)?;
    if files_below(folder, &VERILOG).is_empty() {
        for inner in files_below(folder, &[".zip"]) {
            unpack_one(&inner, &inner.with_extension(""), &mut room)?;
        }
    }
    Ok(())
}

/// Only plain files are made, and none outside `folder`.
fn unpack_one(archive: &Path, folder: &Path, room: &mut u64) -> Result<(), FileError> {
    let wrong = |cause: String| FileError::new(archive.display(), cause);
    let file = File::open(archive).map_err(|error| cannot_read(archive, &error))?;
    let mut zip = ZipArchive::new(file).map_err(|error| {
        wrong(format!("is no whole zip or .xo file: {error}"))
            .advise("for Verilog, name its folder")
    })?;
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(|error| wrong(format!("is damaged: {error}")))?;
        let name = entry
            .enclosed_name()
            .ok_or_else(|| wrong(format!("`{}` leads out of the archive", entry.name())))?;
        if !entry.is_file() {
            continue;
        }
        let path = folder.join(&name);
        let made =
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| File::create(&path));
        let mut file = made.map_err(|error| cannot_write(&path, &error))?;
        let bytes = io::copy(&mut entry.take(*room + 1), &mut file)
            .map_err(|error| wrong(format!("`{}` cannot be unpacked: {error}", name.display())))?;
        *room =
            room.checked_sub(bytes).ok_or_else(|| wrong("unpacks to more than 1 GiB".into()))?;
    }
    Ok(())
}
