//! TaPaSCo installs only a static archive. This links it, once, into a shared object that can be loaded.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::{Builder, TempDir};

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
    let (mut magic, file) = (Vec::new(), File::open(library).map_err(failed)?);
    (&file).take(8).read_to_end(&mut magic).map_err(failed)?;
    if magic != b"!<arch>\n" {
        return Ok(SharedObject { path: library.clone(), _folder: None });
    }

    // The change time moves whenever the archive is rebuilt or replaced, and cannot be set back.
    let (stat, mut hasher) = (file.metadata().map_err(failed)?, DefaultHasher::new());
    (library, stat.ino(), stat.len(), stat.ctime(), stat.ctime_nsec(), symbols).hash(&mut hasher);
    let name = format!("libtapasco-{:016x}.so", hasher.finish());
    let cached = cache().map(|folder| folder.join(&name));
    if let Some(path) = cached.clone().filter(|path| path.is_file()) {
        return Ok(SharedObject { path, _folder: None });
    }

    let beside_cache = cached.and_then(|path| {
        Some((Builder::new().prefix(".link-").tempdir_in(path.parent()?).ok()?, path))
    });
    match beside_cache {
        Some((scratch, path)) => {
            link(library, symbols, &scratch.path().join(&name))?;
            fs::rename(scratch.path().join(&name), &path).map_err(failed)?;
            Ok(SharedObject { path, _folder: None })
        }
        None => {
            let folder = TempDir::new().map_err(failed)?;
            let path = folder.path().join(name);
            link(library, symbols, &path).map(|()| SharedObject { path, _folder: Some(folder) })
        }
    }
}

/// The cache folder, if there can be one. Code is loaded from it, so nobody else may write to it.
pub fn cache() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = variable("XDG_CACHE_HOME")
        .or_else(|| Some(variable("HOME")?.join(".cache")))?
        .join("pqcha");
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    (fs::metadata(&folder).ok()?.mode() & 0o022 == 0).then_some(folder)
}

fn link(archive: &Path, symbols: &[&str], output: &Path) -> Result<(), Error> {
    let compiler = env::var("CC")
        .ok()
        .filter(|compiler| !compiler.trim().is_empty())
        .unwrap_or_else(|| "cc".into());
    let mut words = compiler.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command
        .args(words)
        .args(["-shared", "-Wl,--gc-sections", "-Wl,--strip-debug", "-o"])
        .arg(output);
    // A symbol that the archive lacks is no error here: probing tells the release afterwards.
    command.args(symbols.iter().map(|symbol| format!("-Wl,-u,{symbol}")));
    command.arg(archive).args(["-lpthread", "-ldl", "-lm", "-lrt", "-lutil"]).stdin(Stdio::null());

    let why = match command.output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr)
            .lines()
            .next()
            .unwrap_or("no message")
            .to_owned(),
        Err(error) => format!("`{compiler}` does not start: {error}"),
    };
    Err(Error::Device(format!(
        "{} is an archive, and linking it failed: {why}\n  \
         it takes a C compiler (`cc`, or $CC) and an archive built for this machine",
        archive.display()
    )))
}
