//! The files of a core that is copied, and by which names its Verilog reaches them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_read};

use super::names::unused_name;
use crate::cores::files::{CoreFiles, DataFile};
use crate::cores::sources::{includes_by_macro, quoted_strings};

/// One file of a core.
pub(super) struct Original {
    /// The file's one path, whichever links lead to it.
    pub real_path: PathBuf,
    /// The name of the file's copy, which no other copy has.
    pub new_name: String,
    pub content: Vec<u8>,
    /// Whether the file is a source or a header. If not, it is data.
    pub is_verilog: bool,
}

/// All files of a core, read into memory.
pub(super) struct Originals<'a> {
    core: &'a CoreFiles,
    pub files: Vec<Original>,
}

impl<'a> Originals<'a> {
    /// Reads every file of `core`, and gives each a name for its copy.
    pub fn read(core: &'a CoreFiles) -> Result<Self, FileError> {
        let mut files = Vec::new();
        let mut taken_names = Vec::new();
        for file in core.all() {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let new_name = unused_name(&name, &taken_names);
            taken_names.push(new_name.clone());
            let path = core.design.folder.join(&file);
            files.push(Original {
                real_path: core.design.real(&file),
                new_name,
                content: fs::read(&path).map_err(|error| cannot_read(&path, &error))?,
                is_verilog: is_verilog(core, &file),
            });
        }
        Ok(Self { core, files })
    }

    /// Finds the file that `path`, which counts from the design's folder, leads to.
    pub fn find(&self, path: &Path) -> Option<&Original> {
        let real_path = self.core.design.real(path);
        self.files.iter().find(|file| file.real_path == real_path)
    }

    /// Returns the name of the copy for each string of the core that names one of its files.
    pub fn renames(&self) -> BTreeMap<String, String> {
        let mut renames = BTreeMap::new();
        for string in self.strings() {
            if let Some(file) = self.named_by(&string) {
                renames.insert(string, file.new_name.clone());
            }
        }
        renames
    }

    /// Lists the names that macros or operators may put together, each with its file. Such a name
    /// stands in no string that could be changed, so its file needs a copy under that very name.
    pub fn unchangeable_names(&self) -> Vec<(&Path, &Original)> {
        let mut names = Vec::new();
        let strings = self.strings();
        for data in &self.core.data {
            if !strings.contains(&data.name)
                && let Some(file) = self.find(&data.path)
            {
                names.push((Path::new(&data.name), file));
            }
        }
        if self.verilog_texts().any(|text| includes_by_macro(&text)) {
            for header in &self.core.headers {
                if let Some(file) = self.find(header) {
                    names.extend(self.core.design.names_of(header).map(|name| (name, file)));
                }
            }
        }
        names
    }

    /// Collects every string in the sources, the headers, the parameters and the macros.
    fn strings(&self) -> BTreeSet<String> {
        let design = &self.core.design;
        let mut strings = BTreeSet::new();
        for text in self.verilog_texts() {
            strings.extend(quoted_strings(&text).map(String::from));
        }
        for (_, value) in design.parameters.iter().chain(&design.defines) {
            strings.extend(quoted_strings(value).map(String::from));
        }
        strings
    }

    /// Finds the data file, the header or the source that the core names by `string`.
    fn named_by(&self, string: &str) -> Option<&Original> {
        let unescaped = string.replace(r"\\", r"\");
        let is_meant = |data: &&DataFile| data.name == string || data.name == unescaped;
        if let Some(data) = self.core.data.iter().find(is_meant) {
            return self.find(&data.path);
        }
        let candidates = self.core.design.find(Path::new(string));
        let first = candidates.first()?;
        if is_verilog(self.core, first) { self.find(first) } else { None }
    }

    fn verilog_texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let verilog = self.files.iter().filter(|file| file.is_verilog);
        verilog.map(|file| String::from_utf8_lossy(&file.content))
    }
}

fn is_verilog(core: &CoreFiles, file: &PathBuf) -> bool {
    core.design.files.contains(file) || core.headers.contains(file)
}
