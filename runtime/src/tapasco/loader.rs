//! Hands a shared object to the dynamic loader, which trusts the file and interprets its path.
#![allow(unsafe_code, reason = "loads a C library")]

use std::error::Error;
use std::fs::File;
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libloading::Library;

/// Loads the shared object at `path`. The error is the cause, in words.
///
/// # Safety
///
/// The object's initialisers run, and must be sound.
pub(super) unsafe fn load(path: &Path) -> Result<Library, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    if is_cut_short(&file) {
        return Err("the file is shorter than its header says; build or copy it again".into());
    }
    // The loader replaces `$LIB`, `$ORIGIN` and `$PLATFORM` in a path. It also knows a loaded object
    // by its path, so the descriptor stays open, and its number is never that of another object.
    let literal = match path.as_os_str().as_bytes().contains(&b'$') {
        true => PathBuf::from(format!("/proc/self/fd/{}", file.into_raw_fd())),
        false => path.to_owned(),
    };
    // SAFETY: the caller answers for the initialisers.
    let loaded = unsafe { Library::new(literal) };
    // The loader's own words are the source of the error.
    loaded.map_err(|error| error.source().unwrap_or(&error).to_string())
}

/// Whether `file` is a 64-bit ELF file that ends before its section headers, which come last. The
/// loader would map the missing pages, and the first access to one would raise SIGBUS.
fn is_cut_short(file: &File) -> bool {
    const SECTION_HEADERS_OFFSET: u64 = 0x28;
    let check = || -> io::Result<bool> {
        let mut magic = [0; 5];
        let mut section_headers = [0; 8];
        file.read_exact_at(&mut magic, 0)?;
        file.read_exact_at(&mut section_headers, SECTION_HEADERS_OFFSET)?;
        Ok(magic == *b"\x7fELF\x02" && file.metadata()?.len() < u64::from_ne_bytes(section_headers))
    };
    // The loader itself refuses a file without a whole header.
    check().unwrap_or(false)
}
