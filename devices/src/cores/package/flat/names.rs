//! Names for the copies of a core's files, which Vivado's Tcl has to take without quoting.

use std::path::{Component, Path};

/// Returns a plain name like `name` that differs from all of `taken`, whatever their case. Where
/// `rom.hex` is taken, that is `2_rom.hex`.
pub(super) fn unused_name(name: &str, taken: &[String]) -> String {
    let plain = name.replace(|letter| !is_plain(letter), "_");
    let mut candidate = plain.clone();
    let mut number = 1;
    while taken.iter().any(|other| other.eq_ignore_ascii_case(&candidate)) {
        number += 1;
        candidate = format!("{number}_{plain}");
    }
    candidate
}

/// Tells whether `path` stays within its folder, and has only plain names.
pub(super) fn is_plain_path(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => name.to_string_lossy().chars().all(is_plain),
        Component::CurDir => true,
        Component::ParentDir | Component::RootDir | Component::Prefix(_) => false,
    })
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-".contains(letter)
}
