//! All files of a kernel: where they lie, or gathered for a copy elsewhere.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pqcha_results::CoreIdentity;
use pqcha_system::FileError;
use pqcha_system::cache::Digest;

use super::description::{Description, KernelFile};
use super::directives::ScriptFiles;
use super::flags::Flag;
use super::includes::IncludedFiles;
use super::origin::without_dots;
use crate::cores::words::path_objection;

impl KernelFile {
    /// Lists the kernel's sources, headers and directives. If one is missing, or the description is
    /// refused, it lists just the `Files`.
    pub fn input_files(&self) -> Vec<PathBuf> {
        match self.read_files(&[]) {
            Ok(files) => files.paths(),
            Err(_) => self.listed_files(),
        }
    }

    /// Describes the kernel as its files are now, wherever they lie.
    pub fn identity(&self) -> CoreIdentity {
        let digest = match self.gather(&[]) {
            Ok((description, files)) => {
                let contents: Vec<_> = files.values().map(|file| Digest::of_bytes(file)).collect();
                Digest::of_json(&(description, contents))
            }
            // A host with a card may have the description without the sources.
            Err(_) => Digest::of_json(&self.description),
        };
        let name = self.description.name.clone();
        CoreIdentity { name, digest: digest.to_string(), ..CoreIdentity::default() }
    }

    /// Finds the files that the script of `OtherDirectives` reads. A script that is missing reads
    /// none: [`gather`](Self::gather) reports that.
    pub fn script_files(&self) -> Result<ScriptFiles, FileError> {
        let Some(script) = &self.description.other_directives else {
            return Ok(ScriptFiles::default());
        };
        let script = without_dots(&self.path.with_file_name(script));
        if script.is_file() { ScriptFiles::of(&script) } else { Ok(ScriptFiles::default()) }
    }

    /// Reads every file that the kernel needs, and the files `more`, for a copy elsewhere.
    ///
    /// Returns a description and the content of each file by its path. All paths count from the
    /// deepest folder that holds every file, until [`Description::placed`] names the copy's folder.
    pub fn gather(
        &self,
        more: &[PathBuf],
    ) -> Result<(Description, BTreeMap<PathBuf, Vec<u8>>), FileError> {
        let files = self.read_files(more)?;
        let root = files.root();

        let mut description = self.description.clone();
        for file in &mut description.files {
            *file = self.path_in_copy(file, &root)?;
        }
        description.compiler_flags.clear();
        for flag in self.parsed_flags() {
            description.compiler_flags.push(match flag.path {
                Some(path) => flag.with_copied_path(&self.path_in_copy(path, &root)?),
                None => flag.name.to_owned(),
            });
        }
        if let Some(script) = &mut description.other_directives {
            *script = self.path_in_copy(script, &root)?;
        }
        Ok((description, files.into_contents(&root)))
    }

    /// Lists the `Files` where they lie. Fails for a description that a sweep would refuse.
    pub(super) fn source_files(&self) -> Result<Vec<PathBuf>, FileError> {
        self.read_files(&[])?;
        Ok(self.listed_files())
    }

    /// Lists the words of the compiler's flags, with paths that lead to where the files lie.
    pub(super) fn flags_in_place(&self) -> Vec<OsString> {
        let mut words = Vec::new();
        for flag in self.parsed_flags() {
            words.push(flag.name.into());
            if let Some(path) = flag.path {
                words.push(self.locate(path).into());
            }
        }
        words
    }

    /// Checks the description. Then reads the files that it names, the files `more`, and all that
    /// these include.
    fn read_files(&self, more: &[PathBuf]) -> Result<IncludedFiles, FileError> {
        self.check()?;
        let flags = self.parsed_flags();
        let header_folders = flags.iter().filter_map(Flag::header_folder);
        let search = header_folders.map(|folder| self.locate(folder)).collect();

        let Description { files, other_directives, .. } = &self.description;
        let listed = files.iter().chain(other_directives).chain(more).map(PathBuf::as_path);
        let forced_headers = flags.iter().filter_map(Flag::header);
        let mut included = IncludedFiles::new(self.origin, search);
        for file in listed.chain(forced_headers) {
            included.add(&self.locate(file)).map_err(|error| {
                let cause = format!("{} cannot be read: {}", error.file, error.cause);
                self.error(&file.to_string_lossy(), cause)
            })?;
        }
        Ok(included)
    }

    fn listed_files(&self) -> Vec<PathBuf> {
        self.description.files.iter().map(|file| self.locate(file)).collect()
    }

    fn parsed_flags(&self) -> Vec<Flag<'_>> {
        Flag::parse_all(self.description.flags())
    }

    /// Returns the absolute path of the file or the folder that the description calls `written`.
    fn locate(&self, written: &Path) -> PathBuf {
        let description = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        without_dots(&description.with_file_name(written))
    }

    /// Returns the path from `root` to what the description calls `written`. Fails if TaPaSCo cannot
    /// be given that path.
    fn path_in_copy(&self, written: &Path, root: &Path) -> Result<PathBuf, FileError> {
        let located = self.locate(written);
        let path = located.strip_prefix(root).unwrap_or(written);
        // The path to `root` itself is empty, which is no fault here.
        let objection = path_objection(&Path::new(".").join(path));
        self.refuse_if(objection, "the path", &written.to_string_lossy())?;
        Ok(path.to_owned())
    }
}
