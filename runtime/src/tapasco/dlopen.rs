//! Opens a shared object with `dlopen`, which hands it to the system's dynamic loader.
//!
//! The loader trusts a file's header and expands variables in its path. This file guards against both.
#![allow(unsafe_code, reason = "loads a C library")]

use std::error::Error;
use std::fs::File;
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libloading::Library;

/// The bytes with which a 64-bit ELF file starts.
const ELF64_MAGIC: [u8; 5] = *b"\x7fELF\x02";

/// The position, in a 64-bit ELF header, of the field that says where the section headers start.
const SECTION_HEADERS_FIELD: u64 = 0x28;

/// Loads the shared object at `path`. The error is the cause, in words.
///
/// # Safety
///
/// The object's initialisers run, and must be sound.
pub(super) unsafe fn load(path: &Path) -> Result<Library, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    // If the header cannot be read, the loader is left to report that.
    if is_truncated(&file).unwrap_or(false) {
        return Err("the file is shorter than its header says; build or copy it again".into());
    }
    // The loader replaces `$LIB`, `$ORIGIN` and `$PLATFORM` in a path, so a path with a `$` is given by
    // its descriptor. The loader also knows a loaded object by its path. So `into_raw_fd` leaks the
    // descriptor on purpose, so that its number never stands for another object.
    let literal_path = if path.as_os_str().as_bytes().contains(&b'$') {
        PathBuf::from(format!("/proc/self/fd/{}", file.into_raw_fd()))
    } else {
        path.to_owned()
    };
    // SAFETY: the caller promises that the initialisers are sound.
    let loaded = unsafe { Library::new(literal_path) };
    // The loader's own message is the source of libloading's error.
    loaded.map_err(|error| error.source().unwrap_or(&error).to_string())
}

/// Says whether `file` is a 64-bit ELF file that ends before its section headers, which come last. The
/// loader would map the missing pages, and the first access to one of them would raise SIGBUS.
fn is_truncated(file: &File) -> io::Result<bool> {
    let mut magic = [0; ELF64_MAGIC.len()];
    file.read_exact_at(&mut magic, 0)?;
    let mut field = [0; size_of::<u64>()];
    file.read_exact_at(&mut field, SECTION_HEADERS_FIELD)?;
    let section_headers_start = u64::from_ne_bytes(field);
    Ok(magic == ELF64_MAGIC && file.metadata()?.len() < section_headers_start)
}
