//! The files of a trace. Its values include the secret key and all that follows from it.

use std::path::Path;

use pqcha_system::{
    FileError, OutputKind, Planned, Privacy, Protection, Recognition, first_bytes, replace_set,
};

/// How each hex file starts. Its title follows, such as `kyber512 record 0, keygen rho: 32 words`.
pub(crate) const HEX_MARK: &str = "// pqcha trace: ";

/// The JSON document. One from the first release has no `kind`, so it is known by its calls.
pub(crate) const JSON: OutputKind = OutputKind {
    name: "trace",
    privacy: Privacy::Private,
    recognition: Recognition::ByContent(|path| {
        let start = first_bytes(path, 8192);
        let start = String::from_utf8_lossy(&start);
        start.starts_with("{\"schema\":") && start.contains(",\"calls\":[{\"op\":")
    }),
};

pub(crate) const HEX: OutputKind = OutputKind {
    name: "trace",
    privacy: Privacy::Private,
    recognition: Recognition::ByContent(|path| name_in_title(path).is_some()),
};

/// Returns the name that `pqcha trace` gives to the hex file at `path`, if it wrote that file.
fn name_in_title(path: &Path) -> Option<String> {
    let start = first_bytes(path, 256);
    let start = String::from_utf8_lossy(&start);
    let (title, _size) = start.strip_prefix(HEX_MARK)?.split_once(':')?;
    let (_record, call_and_value) = title.split_once(", ")?;
    let (call, value) = call_and_value.split_once(' ')?;
    Some(format!("{call}_{value}.hex"))
}

/// Writes `files` into `folder`, and removes the rest of an older trace there. A value that this
/// trace lacks, such as a later attempt, must not be loaded from another record's.
pub(crate) fn write_folder(
    folder: &Path,
    files: &[Planned],
    protection: &Protection,
) -> Result<(), FileError> {
    replace_set(folder, files, protection, name_in_title)
}
