//! Turns the paths of a run into sources of records: folders into their vector files, and ACVP
//! prompts into pairs with their results. A file's format is known by its content, never by its name.
//!
//! `file` is one source, and `pairing` matches prompts with results. This folder may use the formats,
//! and the checks and generators that make the built-in sets.

mod file;
mod pairing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pqcha_runtime::Cancel;
use pqcha_system::{FileError, is_stdout};
use walkdir::{DirEntry, WalkDir};

use crate::formats::content::Content;
use crate::formats::text;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::record::{Stated, Subject};
pub(crate) use file::{Length, Source};

/// In a folder, a file with one of these endings counts even if it cannot be read, so that damage
/// is reported. Any other counts only if it starts like a vector file.
const VECTOR_ENDINGS: [&str; 5] = ["rsp", "req", "kat", "vec", "json"];

/// All that the paths of a plan stand for.
#[derive(Default)]
pub(crate) struct Sources {
    pub sources: Vec<Source>,
    /// Every vector file, usable or not. No output may replace one.
    pub inputs: Vec<PathBuf>,
    pub errors: Vec<FileError>,
    /// Files in folders that are no vector files.
    pub ignored: Vec<PathBuf>,
}

impl Sources {
    /// Finds the sources that the paths of `plan` stand for. Without paths, they are the built-in
    /// vectors of `subjects`.
    pub fn gather(plan: &Plan, subjects: &[(Subject, Stated)]) -> Self {
        let mut all = Self::default();
        if plan.files.is_empty() {
            for (subject, stated) in subjects {
                all.sources.extend(Source::built_in(*subject, stated, plan));
            }
        }
        for path in &plan.files {
            if path.is_dir() {
                all.add_folder(path, &plan.cancel);
            } else {
                all.add_file(path, None, &plan.cancel);
            }
        }
        all.sources = pairing::pair(all.sources, &mut all.errors);
        all
    }

    fn add_folder(&mut self, folder: &Path, cancel: &Cancel) {
        let found_before = self.sources.len() + self.errors.len();
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
            match entry {
                // The shell has already made the file that this run's output goes to.
                Ok(entry) if entry.file_type().is_file() && !is_stdout(entry.path()) => {
                    self.add_file(entry.path(), Some(folder), cancel);
                }
                Ok(_) => {}
                Err(error) => self.errors.push(cannot_walk(folder, &error)),
            }
        }
        if self.sources.len() + self.errors.len() == found_before {
            let problem = Problem::new("the folder holds no vector file");
            self.errors.push(problem.in_file(folder.display()));
        }
    }

    /// Adds a file that the user has named, or one that was found in `folder`.
    fn add_file(&mut self, path: &Path, folder: Option<&Path>, cancel: &Cancel) {
        let content = Content::at(path, cancel).map(Arc::new);
        let source = content.clone().and_then(|content| Source::new(path, content, folder));
        if folder.is_some() && !is_vector_file(path, content.as_deref().ok(), &source) {
            self.ignored.push(path.into());
            return;
        }
        self.inputs.push(path.into());
        match source {
            Ok(source) => self.sources.push(source),
            Err(problem) => self.errors.push(problem.in_file(path.display())),
        }
    }
}

/// Tells whether a file that was found in a folder is meant as vectors, sound or damaged.
fn is_vector_file(
    path: &Path,
    content: Option<&Content>,
    source: &Result<Source, Problem>,
) -> bool {
    if source.as_ref().is_ok_and(Source::is_acvp) {
        return true;
    }
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let has_vector_ending = VECTOR_ENDINGS.iter().any(|known| ending == *known);
    let is_foreign = source.as_ref().is_err_and(|problem| problem.is_foreign);
    if has_vector_ending && !is_foreign {
        return true;
    }
    content.is_some_and(|content| content.resembles_vectors(text::key_of_value).unwrap_or(false))
}

/// The folder that the user named may itself be hidden, as `.` is.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn cannot_walk(folder: &Path, error: &walkdir::Error) -> FileError {
    let cause = error.io_error().map_or("its links form a loop".into(), ToString::to_string);
    let path = error.path().unwrap_or(folder);
    Problem::new(format!("cannot be read: {cause}")).in_file(path.display())
}

/// Decodes every record of `files`, which are in memory, and returns the number of records. It runs
/// none of them, so tests and fuzzers can try the readers on many inputs quickly.
pub fn decode_all(files: &[&[u8]], plan: &Plan) -> Result<usize, FileError> {
    let mut sources = Vec::new();
    for (index, &bytes) in files.iter().enumerate() {
        let name = index.to_string();
        let source = Source::new(Path::new(&name), Arc::new(Content::Memory(bytes.into())), None);
        sources.push(source.map_err(|problem| problem.in_file(name))?);
    }
    let mut count = 0;
    for source in pairing::pair(sources, &mut Vec::new()) {
        count += decode_records(&source, plan).map_err(|problem| problem.in_file(&source.name))?;
    }
    Ok(count)
}

fn decode_records(source: &Source, plan: &Plan) -> Result<usize, Problem> {
    let mut count = 0;
    for pending in source.open(plan)? {
        (pending?.build)()?;
        count += 1;
    }
    Ok(count)
}
