//! TaPaSCo installs only a static archive. This links it, once, into a shared object that can be loaded.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::{Builder, TempDir};

use super::checksum;
use crate::Error;

/// A shared object. One that is in no cache goes when this is dropped.
pub(super) struct SharedObject {
    pub path: PathBuf,
    _folder: Option<TempDir>,
}

/// `library` itself, or if it is an archive, a shared object with `symbols` from it.
pub(super) fn loadable(library: &Path, symbols: &[&str]) -> Result<SharedObject, Error> {
    let failed =
        |error: io::Error| Error::Device(format!("{} cannot be used: {error}", library.display()));
    let library = &fs::canonicalize(library).map_err(failed)?;
    let file = File::open(library).map_err(failed)?;
    let mut magic = Vec::new();
    (&file).take(8).read_to_end(&mut magic).map_err(failed)?;
    if magic != b"!<arch>\n" {
        return Ok(SharedObject { path: library.clone(), _folder: None });
    }

    // The change time moves whenever the archive is rebuilt or replaced, and cannot be set back.
    let stat = file.metadata().map_err(failed)?;
    let mut hasher = DefaultHasher::new();
    (library, stat.ino(), stat.len(), stat.ctime(), stat.ctime_nsec(), symbols).hash(&mut hasher);
    let name = format!("libtapasco-{:016x}.so", hasher.finish());
    let cache = cache();
    let cached = cache.as_ref().map(|folder| folder.join(&name));
    // The loader maps a file without looking at its length, so a cut one would end in SIGBUS.
    if let Some(path) = cached.clone().filter(|path| checksum::holds(path)) {
        return Ok(SharedObject { path, _folder: None });
    }

    let in_cache = cache.and_then(|folder| Builder::new().prefix(".link-").tempdir_in(folder).ok());
    let scratch = in_cache.map_or_else(TempDir::new, Ok).map_err(|error| {
        Error::Device(format!("there is no folder to link {} in: {error}", library.display()))
    })?;
    let linked = scratch.path().join(&name);
    link(library, symbols, &linked)?;
    if let Some(path) = cached
        && checksum::append(&linked).and_then(|()| fs::rename(&linked, &path)).is_ok()
    {
        return Ok(SharedObject { path, _folder: None });
    }
    // A cache that cannot take it only means that the next run links again.
    Ok(SharedObject { path: linked, _folder: Some(scratch) })
}

/// The cache folder, if there can be one. Code is loaded from it, so nobody else may write to it.
pub fn cache() -> Option<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = || Some(env::home_dir().filter(|home| home.is_absolute())?.join(".cache"));
    let folder = named.or_else(in_home)?.join("pqcha");
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    (fs::metadata(&folder).ok()?.mode() & 0o022 == 0).then_some(folder)
}

/// The C compiler and its first arguments. `$CC` is the path of a file, or else words, as in `ccache cc`.
fn compiler() -> (OsString, Vec<OsString>) {
    let variable = env::var_os("CC").unwrap_or_default();
    if Path::new(&variable).is_file() {
        return (variable, Vec::new());
    }
    let mut words = variable
        .as_bytes()
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .map(|word| OsStr::from_bytes(word).to_owned());
    let program = words.next().unwrap_or_else(|| "cc".into());
    (program, words.collect())
}

/// Both paths are absolute and are arguments of their own, so the compiler takes neither for an option.
fn link(archive: &Path, symbols: &[&str], output: &Path) -> Result<(), Error> {
    let (program, arguments) = compiler();
    let mut command = Command::new(&program);
    command
        .args(arguments)
        .args(["-shared", "-Wl,--gc-sections", "-Wl,--strip-debug", "-o"])
        .arg(output);
    // A symbol that the archive lacks is no error here: probing tells the release afterwards.
    command.args(symbols.iter().map(|symbol| format!("-Wl,-u,{symbol}")));
    command.arg(archive).args(["-lpthread", "-ldl", "-lm", "-lrt", "-lutil"]).stdin(Stdio::null());

    let why = match command.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => match String::from_utf8_lossy(&output.stderr).lines().next() {
            Some(line) => line.to_owned(),
            None => format!("`{}` ended with {}", program.display(), output.status),
        },
        Err(error) => format!("`{}` does not start: {error}", program.display()),
    };
    Err(Error::Device(format!(
        "{} is an archive, and linking it failed: {why}\n  \
         it takes a C compiler (`cc`, or $CC) and an archive built for this machine",
        archive.display()
    )))
}
