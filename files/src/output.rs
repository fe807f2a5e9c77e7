//! Output files that appear whole or not at all, and never replace an input.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use pqcha_runtime::Scheme;
use same_file::Handle;
use tempfile::TempPath;

use crate::error::{FileError, cannot_write};

/// Who may read an output, and whether it may replace a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Privacy {
    /// The usual mode, or that of the file that it replaces.
    Public,
    /// The usual mode, and it replaces no file.
    PublicKey,
    /// Mode 0600 from its first byte, and no copy in a buffer.
    Secret,
    /// The same, and it replaces no file.
    SecretKey,
}

impl Privacy {
    fn is_public(self) -> bool {
        matches!(self, Self::Public | Self::PublicKey)
    }

    fn is_key(self) -> bool {
        matches!(self, Self::PublicKey | Self::SecretKey)
    }
}

/// A file in the making. Dropped without [`finish`](Self::finish), it leaves nothing behind.
pub struct Output {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write>>,
    privacy: Privacy,
    /// The temporary file, and where it goes.
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Begins the file at `path`, unless that is one of `inputs`. `-` is standard output.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self, FileError> {
        Self::create_as(path, inputs, Privacy::Public)
    }

    /// Like [`create`](Self::create), for any `privacy`.
    pub fn create_as(path: &Path, inputs: &[PathBuf], privacy: Privacy) -> Result<Self, FileError> {
        let is_public = privacy.is_public();
        let new = |writer: Box<dyn Write>, rename| Self {
            name: path.into(),
            writer: BufWriter::with_capacity(if is_public { 1 << 16 } else { 0 }, writer),
            privacy,
            rename,
        };
        Self::check(path, inputs)?;
        if Self::is_stdout(path) {
            if !is_public {
                keep_stdout_private().map_err(|error| cannot_write(path, &error))?;
            }
            return Ok(new(Box::new(io::stdout()), None));
        }
        let failed = |error| cannot_write(path, &error);
        if names_folder(path) {
            return Err(failed(io::ErrorKind::IsADirectory.into()));
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A pipe or a terminal cannot be replaced.
            return Ok(new(
                Box::new(File::options().write(true).open(path).map_err(failed)?),
                None,
            ));
        }
        if privacy.is_key() && fs::symlink_metadata(path).is_ok() {
            return Err(exists(path));
        } else if existing.as_ref().is_some_and(resembles_secret_key) {
            let cause = "has the length and mode of a secret key, and is not overwritten";
            return Err(FileError::new(path.display(), cause)
                .advise("remove it first, or give the output another name"));
        }

        // Through a symbolic link, it is the target that gets replaced.
        let target = Self::resolve(path);
        let folder =
            target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        fs::metadata(folder).map_err(failed)?;
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if is_public { 0o666 } else { 0o600 },
        );
        let temporary =
            tempfile::Builder::new().prefix(".pqcha-").make_in(folder, |path| options.open(path));
        let (file, temporary) = temporary.map_err(failed)?.into_parts();
        existing
            .filter(|_| is_public)
            .map_or(Ok(()), |metadata| file.set_permissions(metadata.permissions()))
            .map_err(failed)?;
        Ok(new(Box::new(file), Some((temporary, target))))
    }

    /// Whether `path` is `-`, or any other name for where standard output goes.
    pub fn is_stdout(path: &Path) -> bool {
        let is_redirected_there =
            || Handle::stdout().is_ok_and(|out| Handle::from_path(path).is_ok_and(|it| it == out));
        ["-", "/dev/stdout"].map(Path::new).contains(&path)
            || (path.is_file() && is_redirected_there())
    }

    /// One name for the file that `path` leads to, whether or not it exists yet.
    fn resolve(path: &Path) -> PathBuf {
        let in_folder = || {
            Some(
                fs::canonicalize(std::path::absolute(path).ok()?.parent()?)
                    .ok()?
                    .join(path.file_name()?),
            )
        };
        let resolved = fs::canonicalize(path).ok().or_else(in_folder);
        if Self::is_stdout(path) { "-".into() } else { resolved.unwrap_or_else(|| path.into()) }
    }

    /// Fails if two of `paths` lead to one file.
    pub fn check_distinct<'a>(mut paths: impl Iterator<Item = &'a Path>) -> Result<(), FileError> {
        let mut seen = HashSet::new();
        paths.find(|path| !seen.insert(Self::resolve(path))).map_or(Ok(()), |path| {
            let cause = "two outputs of this run would both go here";
            Err(FileError::new(path.display(), cause).advise("give them different names"))
        })
    }

    /// Fails if `path` is one of `inputs`, under any name.
    #[doc(hidden)]
    pub fn check(path: &Path, inputs: &[PathBuf]) -> Result<(), FileError> {
        let is_it = |input: &PathBuf| match input == Path::new("-") {
            true => Handle::stdin()
                .ok()
                .is_some_and(|stdin| Handle::from_path(path).is_ok_and(|p| p == stdin)),
            false => input.is_file() && same_file::is_same_file(input, path).unwrap_or(false),
        };
        if path.is_file() && inputs.iter().any(is_it) {
            let cause = "is an input of this run, and is not overwritten";
            return Err(
                FileError::new(path.display(), cause).advise("give the output another name")
            );
        }
        Ok(())
    }

    /// Runs `write` on the file, and names the file in any error.
    pub fn write(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        match write(&mut self.writer) {
            // A reader such as `head` has seen enough. A key or secret that nobody got is lost.
            Err(error)
                if error.kind() == io::ErrorKind::BrokenPipe && self.privacy == Privacy::Public =>
            {
                Ok(())
            }
            result => result.map_err(|error| cannot_write(&self.name, &error)),
        }
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.write(|out| out.flush())?;
        let Some((temporary, target)) = self.rename.take() else { return Ok(()) };
        File::open(&temporary)
            .and_then(|file| file.sync_all())
            .map_err(|error| cannot_write(&self.name, &error))?;
        let placed = if self.privacy.is_key() {
            temporary.persist_noclobber(target)
        } else {
            temporary.persist(target)
        };
        placed.map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => exists(&self.name),
            _ => cannot_write(&self.name, &failure.error),
        })
    }
}

/// Raw, or a line of hex, and readable by its owner alone.
fn resembles_secret_key(file: &fs::Metadata) -> bool {
    let lengths = Scheme::ALL.iter().map(|scheme| scheme.secret_key_bytes() as u64);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(file) & 0o077 != 0 {
        return false;
    }
    lengths.flat_map(|bytes| [bytes, 2 * bytes + 1]).any(|length| length == file.len())
}

/// A file that the shell has made for standard output has the usual mode.
fn keep_stdout_private() -> io::Result<()> {
    #[cfg(unix)]
    {
        let stdout = Handle::stdout()?;
        if stdout.as_file().metadata()?.is_file() {
            stdout
                .as_file()
                .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
    }
    Ok(())
}

fn exists(path: &Path) -> FileError {
    FileError::new(path.display(), "exists, and a key is not written over a file")
        .advise("remove it first, or give the key another name")
}

/// A folder, or a name that ends like one.
pub fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Writes `content` to `path` in one step, and makes the folders above it.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), FileError> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    }
    let mut output = Output::create(path, &[])?;
    output.write(|out| out.write_all(content))?;
    output.finish()
}
