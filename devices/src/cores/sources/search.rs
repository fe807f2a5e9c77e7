//! Finds the files of one kind below a folder.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// The endings of Verilog and SystemVerilog sources. Headers are not among them.
pub(crate) const VERILOG_ENDINGS: [&str; 2] = [".v", ".sv"];

/// The endings of VHDL sources.
pub(crate) const VHDL_ENDINGS: [&str; 2] = [".vhd", ".vhdl"];

/// Tells by its ending whether `file` is VHDL.
pub(crate) fn is_vhdl(file: &Path) -> bool {
    let lower_case = file.to_string_lossy().to_ascii_lowercase();
    VHDL_ENDINGS.iter().any(|ending| lower_case.ends_with(ending))
}

/// Lists every file below `folder` whose path ends with one of `endings`, in upper or lower case.
/// The list is in the order of names. Hidden files and folders are left out.
pub(crate) fn files_below(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)).flatten() {
        let path = entry.into_path();
        let lower_case = path.to_string_lossy().to_ascii_lowercase();
        if path.is_file() && endings.iter().any(|ending| lower_case.ends_with(ending)) {
            files.push(path);
        }
    }
    files
}

/// Tells whether the walk skips `entry`. It never skips the folder at which it starts.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}
