//! Writes one output: first to a draft, and then, if the rule allows it, to its place.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::kind::{OutputKind, Privacy, Recognition};
use super::place::{self, is_stdout, names_folder};
use super::protection::{Protection, Ruling, refusal};
use super::{ledger, secret_stdout};
use crate::draft::{DraftPath, OWNER_ONLY, SHARED, draft_of, write_whole};
use crate::error::{FileError, cannot_write};

const BUFFER_BYTES: usize = 1 << 16;

/// A file in the making. Dropped without [`finish`](Self::finish), it leaves nothing behind.
pub struct Output {
    /// The path as the user gave it.
    name: PathBuf,
    kind: OutputKind,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// The temporary file. A pipe or a terminal has none, and is written directly.
    draft: Option<Draft>,
}

/// The temporary file that an output is written to.
struct Draft {
    path: DraftPath,
    /// Where the finished file goes. Through a symbolic link, that is the link's target.
    target: PathBuf,
    protection: Protection,
    /// The file at `target` gives way only to the same bytes, and none have been compared yet.
    awaits_comparison: bool,
}

impl Output {
    /// Begins the file at `path`, if `protection` allows it. `-` is standard output.
    pub fn create(
        path: &Path,
        kind: &OutputKind,
        protection: &Protection,
    ) -> Result<Self, FileError> {
        let failed = |error| cannot_write(path, &error);
        protection.spare_inputs(path)?;
        if is_stdout(path) {
            if kind.privacy != Privacy::Public {
                secret_stdout::make_private().map_err(failed)?;
            }
            return Ok(Self::new(path, kind, Box::new(io::stdout()), None));
        }
        if names_folder(path) {
            return Err(failed(io::ErrorKind::IsADirectory.into()));
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            let stream = File::options().write(true).open(path).map_err(failed)?;
            return Ok(Self::new(path, kind, Box::new(stream), None));
        }

        let ruling = protection.rule(path, kind)?;
        let target = place::resolve(path);
        let is_public = kind.privacy == Privacy::Public;
        let mode = if is_public { SHARED } else { OWNER_ONLY };
        let (file, temporary) = draft_of(&target, mode).map_err(failed)?;
        if is_public && let Some(existing) = existing {
            file.set_permissions(existing.permissions()).map_err(failed)?;
        }
        let draft = Draft {
            path: temporary,
            target,
            protection: protection.clone(),
            awaits_comparison: ruling == Ruling::OnlyIfSame,
        };
        Ok(Self::new(path, kind, Box::new(file), Some(draft)))
    }

    fn new(
        path: &Path,
        kind: &OutputKind,
        sink: Box<dyn Write + Send>,
        draft: Option<Draft>,
    ) -> Self {
        let capacity = if kind.privacy == Privacy::Secret { 0 } else { BUFFER_BYTES };
        let writer = BufWriter::with_capacity(capacity, sink);
        Self { name: path.into(), kind: *kind, writer, draft }
    }

    /// Gives the path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.name
    }

    /// Removes the earlier output now, so that it cannot pass for this run's if this run is killed.
    pub fn remove_earlier(&self) -> Result<(), FileError> {
        let Some(draft) = &self.draft else { return Ok(()) };
        if draft.protection.rule(&self.name, &self.kind)? != Ruling::Replaceable {
            return Ok(());
        }
        if self.name.is_symlink() {
            // An empty file stays, or the next run would find the link leading nowhere.
            write_whole(&draft.target, &[])
        } else {
            fs::remove_file(&draft.target).map_err(|error| cannot_write(&self.name, &error))
        }
    }

    /// Runs `write` on the file, and names the file in any error.
    pub fn write(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        match write(&mut self.writer) {
            Ok(()) => self.refuse_early(),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && self.may_go_unread() => {
                Ok(())
            }
            Err(error) => Err(cannot_write(&self.name, &error)),
        }
    }

    /// Tells whether a closed pipe is harmless. A reader such as `head` may have seen enough, but a
    /// key or a secret that nobody got is lost.
    fn may_go_unread(&self) -> bool {
        self.kind.privacy != Privacy::Secret && !self.is_key()
    }

    fn is_key(&self) -> bool {
        matches!(self.kind.recognition, Recognition::Never)
    }

    /// Compares the first bytes that reach the disk, so that a long run is not refused only at its end.
    fn refuse_early(&mut self) -> Result<(), FileError> {
        let Some(draft) = &mut self.draft else { return Ok(()) };
        if !draft.awaits_comparison || length(&draft.path) == Some(0) {
            return Ok(());
        }
        draft.awaits_comparison = false;
        match starts_with(&draft.target, &draft.path) {
            Ok(true) => Ok(()),
            _ => Err(refusal(&self.name, &self.kind)),
        }
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<(), FileError> {
        Self::finish_all(vec![self])
    }

    /// Puts all of `outputs` in their places. If one is refused or cannot be written, none is.
    pub fn finish_all(mut outputs: Vec<Self>) -> Result<(), FileError> {
        let mut rulings = Vec::new();
        for output in &mut outputs {
            rulings.push(output.complete()?);
        }
        for (output, ruling) in outputs.into_iter().zip(rulings) {
            output.place(ruling)?;
        }
        Ok(())
    }

    /// Brings the draft to the disk, and applies the rule again: files may have come meanwhile.
    fn complete(&mut self) -> Result<Ruling, FileError> {
        self.write(|out| out.flush())?;
        let Some(draft) = &self.draft else { return Ok(Ruling::Vacant) };
        let failed = |error| cannot_write(&self.name, &error);
        let file = File::open(&*draft.path).map_err(failed)?;
        if matches!(self.kind.recognition, Recognition::ByLedger) {
            // Not every file system lets us set times, and the kernel's time nearly always serves.
            let _ = ledger::stamp(&file);
        }
        file.sync_all().map_err(failed)?;

        let ruling = draft.protection.rule(&self.name, &self.kind)?;
        if ruling == Ruling::OnlyIfSame && !have_same_content(&draft.target, &draft.path) {
            return Err(refusal(&self.name, &self.kind));
        }
        Ok(ruling)
    }

    /// Gives the completed draft its name.
    fn place(self, ruling: Ruling) -> Result<(), FileError> {
        // Of two runs that race to make one key, the second must fail.
        let must_be_first = self.is_key() && ruling == Ruling::Vacant;
        let Some(draft) = self.draft else { return Ok(()) };
        let placed = if must_be_first {
            draft.path.place_if_vacant(&draft.target)
        } else {
            draft.path.replace(&draft.target)
        };
        placed.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => refusal(&self.name, &self.kind),
            _ => cannot_write(&self.name, &error),
        })?;
        ledger::add(&draft.target, &self.kind);
        Ok(())
    }
}

fn length(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|file| file.len())
}

fn have_same_content(one: &Path, other: &Path) -> bool {
    length(one) == length(other) && starts_with(one, other).unwrap_or(false)
}

/// Tells whether the file `whole` begins with all the bytes of the file `start`.
fn starts_with(whole: &Path, start: &Path) -> io::Result<bool> {
    let mut whole = BufReader::new(File::open(whole)?);
    let mut start = BufReader::new(File::open(start)?);
    loop {
        let expected = start.fill_buf()?;
        let found = whole.fill_buf()?;
        let count = expected.len().min(found.len());
        if count == 0 || expected[..count] != found[..count] {
            return Ok(expected.is_empty());
        }
        start.consume(count);
        whole.consume(count);
    }
}
