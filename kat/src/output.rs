//! Output files that appear whole or not at all, and never replace an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use crate::error::{FileError, Problem};

/// A file in the making. Dropped without [`finish`](Self::finish), it leaves nothing behind.
pub struct Output {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write>>,
    /// The temporary file, and where it goes.
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Begins the file at `path`, unless that is one of `inputs`. `-` is standard output.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self, FileError> {
        let new = |writer: Box<dyn Write>, rename| Self {
            name: path.into(),
            writer: BufWriter::new(writer),
            rename,
        };
        Self::check(path, inputs)?;
        if Self::is_stdout(path) {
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
        // Through a symbolic link, it is the target that gets replaced.
        let target = Self::resolve(path);
        let folder =
            target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        fs::metadata(folder).map_err(failed)?;
        let temporary = tempfile::Builder::new()
            .prefix(".pqcha-")
            .make_in(folder, |path| File::create_new(path));
        let (file, temporary) = temporary.map_err(failed)?.into_parts();
        existing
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
    pub(crate) fn resolve(path: &Path) -> PathBuf {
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

    /// Fails if `path` is one of `inputs`, under any name.
    pub(crate) fn check(path: &Path, inputs: &[PathBuf]) -> Result<(), FileError> {
        let is_it = |input: &PathBuf| match input == Path::new("-") {
            true => Handle::stdin()
                .ok()
                .is_some_and(|stdin| Handle::from_path(path).is_ok_and(|p| p == stdin)),
            false => input.is_file() && same_file::is_same_file(input, path).unwrap_or(false),
        };
        if path.is_file() && inputs.iter().any(is_it) {
            let problem = Problem::new("is an input of this run, and is not overwritten");
            return Err(problem.hint("give the output another name").in_file(path.display()));
        }
        Ok(())
    }

    /// Runs `write` on the file, and names the file in any error.
    pub fn write(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        match write(&mut self.writer) {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.map_err(|error| cannot_write(&self.name, &error)),
        }
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.write(|out| out.flush())?;
        let Some((temporary, target)) = self.rename.take() else { return Ok(()) };
        let synced = File::open(&temporary).and_then(|file| file.sync_all());
        synced
            .and_then(|()| Ok(temporary.persist(target)?))
            .map_err(|error| cannot_write(&self.name, &error))
    }
}

/// A folder, or a name that ends like one.
pub(crate) fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> FileError {
    Problem::new(format!("cannot be written: {error}")).in_file(path.display())
}
