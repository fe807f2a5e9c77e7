//! Links libtapasco's static archive into a shared object that can be loaded.
//!
//! TaPaSCo installs only the archive. The shared object is cached, so each archive is linked once.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::cache::cache;
use super::checksum;
use crate::Error;

/// The bytes with which every static archive starts.
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";

/// A shared object on disk.
pub(super) struct SharedObject {
    pub path: PathBuf,
    /// The temporary folder of an object that could not be cached. Dropping it deletes the object.
    _folder: Option<TempDir>,
}

impl SharedObject {
    fn permanent(path: PathBuf) -> Self {
        Self { path, _folder: None }
    }
}

/// Returns a shared object for `library`. That is `library` itself, unless it is an archive: then it is
/// an object that holds the archive's `symbols`.
pub(super) fn shared_object(library: &Path, symbols: &[&str]) -> Result<SharedObject, Error> {
    let unusable =
        |error: io::Error| Error::Device(format!("{} cannot be used: {error}", library.display()));
    let path = fs::canonicalize(library).map_err(unusable)?;
    let file = File::open(&path).map_err(unusable)?;
    if !is_archive(&file).map_err(unusable)? {
        return Ok(SharedObject::permanent(path));
    }
    let metadata = file.metadata().map_err(unusable)?;
    let name = object_name(&path, &metadata, symbols);
    cached_or_linked(&path, symbols, &name)
}

fn is_archive(file: &File) -> io::Result<bool> {
    let mut magic = Vec::new();
    file.take(ARCHIVE_MAGIC.len() as u64).read_to_end(&mut magic)?;
    Ok(magic == ARCHIVE_MAGIC)
}

/// Returns a file name for the shared object that changes whenever the archive or the symbols do.
fn object_name(archive: &Path, metadata: &Metadata, symbols: &[&str]) -> String {
    let mut hasher = DefaultHasher::new();
    archive.hash(&mut hasher);
    metadata.ino().hash(&mut hasher);
    metadata.len().hash(&mut hasher);
    // The change time moves whenever the archive is rebuilt or replaced, and cannot be set back.
    metadata.ctime().hash(&mut hasher);
    metadata.ctime_nsec().hash(&mut hasher);
    symbols.hash(&mut hasher);
    format!("libtapasco-{:016x}.so", hasher.finish())
}

/// Returns the object called `name` from the cache, or else links it and tries to put it there.
fn cached_or_linked(archive: &Path, symbols: &[&str], name: &str) -> Result<SharedObject, Error> {
    let cache = cache();
    let cached = cache.as_ref().map(|folder| folder.join(name));
    // The loader maps a file without checking its length, so a truncated one would end in SIGBUS.
    if let Some(cached) = &cached
        && checksum::is_intact(cached)
    {
        return Ok(SharedObject::permanent(cached.clone()));
    }

    let scratch = scratch_folder(cache.as_deref()).map_err(|error| {
        Error::Device(format!("there is no folder to link {} in: {error}", archive.display()))
    })?;
    let linked = scratch.path().join(name);
    link(archive, symbols, &linked)?;
    if let Some(cached) = cached
        && checksum::append(&linked).is_ok()
        && fs::rename(&linked, &cached).is_ok()
    {
        return Ok(SharedObject::permanent(cached));
    }
    // If the cache cannot take the object, the only harm is that the next run links again.
    Ok(SharedObject { path: linked, _folder: Some(scratch) })
}

/// Makes a temporary folder. It lies in the cache if possible, so that one rename moves the object in.
fn scratch_folder(cache: Option<&Path>) -> io::Result<TempDir> {
    if let Some(cache) = cache
        && let Ok(folder) = tempfile::Builder::new().prefix(".link-").tempdir_in(cache)
    {
        return Ok(folder);
    }
    TempDir::new()
}

/// Returns the command of the C compiler. `$CC` is either the path of a file, or words as in `ccache cc`.
fn compiler() -> Command {
    let variable: OsString = env::var_os("CC").unwrap_or_default();
    if Path::new(&variable).is_file() {
        return Command::new(variable);
    }
    let mut words = variable
        .as_bytes()
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .map(OsStr::from_bytes);
    let program = words.next().unwrap_or(OsStr::new("cc"));
    let mut command = Command::new(program);
    command.args(words);
    command
}

/// Links `symbols` from `archive` into the shared object `output`.
///
/// Both paths are absolute and are arguments of their own, so the compiler takes neither for an option.
fn link(archive: &Path, symbols: &[&str], output: &Path) -> Result<(), Error> {
    let mut command = compiler();
    command.args(["-shared", "-Wl,--gc-sections", "-Wl,--strip-debug"]);
    command.arg("-o").arg(output);
    // A symbol that the archive lacks is no error here. The loaded object's symbols show its release.
    for symbol in symbols {
        command.arg(format!("-Wl,-u,{symbol}"));
    }
    command.arg(archive);
    command.args(["-lpthread", "-ldl", "-lm", "-lrt", "-lutil"]);

    let result = command.stdin(Stdio::null()).output();
    let program = command.get_program().display();
    let cause = match result {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => match String::from_utf8_lossy(&output.stderr).lines().next() {
            Some(line) => line.to_owned(),
            None => format!("`{program}` ended with {}", output.status),
        },
        Err(error) => format!("`{program}` does not start: {error}"),
    };
    Err(Error::Device(format!(
        "{} is an archive, and linking it failed: {cause}\n  \
         it takes a C compiler (`cc`, or $CC) and an archive built for this machine",
        archive.display()
    )))
}
