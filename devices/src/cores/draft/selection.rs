//! Chooses the top module and the files of a draft, and writes the keys that name them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use serde_json::json;

use super::beside::Beside;
use super::copies::{FoundSources, check_copies};
use super::hierarchy::{guess_top, is_testbench, needed_sources};
use super::include::{header_folders, rom_folders};
use super::location::{Location, folder_of};
use super::part::{bare_key, quoted};
use crate::cores::manifest::{SurveyedList, is_file_list};
use crate::cores::sources::{Source, VERILOG_ENDINGS, VHDL_ENDINGS, files_below};

/// The design that a draft describes. All paths are those on the disk.
pub(super) struct Selection {
    pub top: String,
    /// The sources that the top needs, in the order of compilation.
    pub sources: Vec<Source>,
    /// The file list that the draft names in place of `sources`, if there is one.
    file_list: Option<PathBuf>,
    /// The folder that each variable of the file list stands for.
    variables: BTreeMap<String, PathBuf>,
    include: BTreeSet<PathBuf>,
    pub beside: Vec<Beside>,
    /// Whether the VHDL needs the standard of 2008.
    pub is_vhdl_2008: bool,
}

impl Selection {
    /// Finds the design at `location`. Its top is `given_top`, or else `exported_top` if there is such a
    /// module, or else a guess.
    pub fn find(
        location: &Location,
        given_top: Option<&str>,
        exported_top: Option<&str>,
    ) -> Result<Self, FileError> {
        if let Some(list) = location.file_list {
            return Self::of_list(location, list, given_top);
        }
        let endings = [VERILOG_ENDINGS, VHDL_ENDINGS].concat();
        let found = FoundSources::read(files_below(location.on_disk, &endings))?;
        if found.chosen.is_empty() {
            return Err(location
                .error("holds no Verilog or VHDL")
                .advise(why_no_sources(location)));
        }
        let (top, top_index) = choose_top(&found, given_top, exported_top, location)?;
        if let Some(selection) = Self::of_own_list(location, &top) {
            return Ok(selection);
        }

        let mut selection = Self::of_sources(top, top_index, found.chosen);
        check_copies(&selection.sources, &found.copies, location)?;
        selection.include = header_folders(&selection.sources, location.on_disk);
        let searched: Vec<_> = selection.include.iter().cloned().collect();
        selection.include.extend(rom_folders(&selection.sources, &searched, location.on_disk));
        Ok(selection)
    }

    /// Takes the sources from the file list at `list`.
    fn of_list(
        location: &Location,
        list: &Path,
        given_top: Option<&str>,
    ) -> Result<Self, FileError> {
        let surveyed = SurveyedList::read(folder_of(location.manifest), &location.for_now(list))?;
        let mut paths = surveyed.files;
        if paths.is_empty() {
            return Err(location.error("names no source"));
        }
        // A list may leave it to the simulator to find modules by their names.
        let in_folders = surveyed.folders.iter().flat_map(|folder| {
            let files = files_below(folder, &VERILOG_ENDINGS).into_iter();
            files.filter(move |file| file.parent() == Some(folder))
        });
        let listed_count = paths.len();
        let unlisted: BTreeSet<_> = in_folders.filter(|file| !paths.contains(file)).collect();
        paths.extend(unlisted);
        let sources = Source::read_all(&paths)?;

        let is_there = |name: &&str| sources.iter().any(|source| source.has_module(name));
        let own_name = list.file_stem().and_then(|name| name.to_str()).filter(is_there);
        let top = match given_top.or(own_name) {
            Some(top) => top.to_owned(),
            None => {
                guess_top(&sources[..listed_count], &[]).map_err(|cause| no_top(location, cause))?
            }
        };
        let top_index = index_of(&top, &sources, location)?;
        let mut selection = Self::of_sources(top, top_index, sources);
        selection.file_list = Some(list.into());
        selection.variables = surveyed.variables;
        selection.include = rom_folders(&selection.sources, &surveyed.folders, location.on_disk);
        Ok(selection)
    }

    /// Takes the sources from a file list in the core's folder, if one is made for `top`: it has that
    /// name, or it is the only one.
    fn of_own_list(location: &Location, top: &str) -> Option<Self> {
        let mut lists = files_below(location.on_disk, &[""]);
        lists.retain(|file| is_file_list(file));
        if lists.len() > 1 {
            lists.retain(|list| list.file_stem().is_some_and(|name| name == top));
        }
        let [list] = &lists[..] else { return None };
        let surveyed =
            SurveyedList::read(folder_of(location.manifest), &location.for_now(list)).ok()?;
        // A testbench may need a library that only its own simulator has.
        if Source::read_all(&surveyed.files).ok()?.iter().any(is_testbench) {
            return None;
        }
        Self::of_list(location, list, Some(top)).ok()
    }

    fn of_sources(top: String, top_index: usize, sources: Vec<Source>) -> Self {
        let beside = Beside::find(&sources, &top, top_index);
        let roots = beside.iter().map(|beside| beside.source).chain([top_index]).collect();
        Self {
            top,
            sources: needed_sources(sources, roots),
            file_list: None,
            variables: BTreeMap::new(),
            include: BTreeSet::new(),
            beside,
            is_vhdl_2008: false,
        }
    }

    /// Returns the source that declares the top module.
    pub fn top_source(&self) -> Option<&Source> {
        self.sources.iter().find(|source| source.has_module(&self.top))
    }

    /// Writes `sources` and the keys that go with it. `place` gives each path as they name it.
    pub fn lines(&self, place: &dyn Fn(&Path) -> PathBuf) -> Vec<String> {
        let written = |path: &Path| {
            let path: PathBuf = place(path).components().collect();
            json!(if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy() })
        };
        let mut lines = Vec::new();
        if let Some(list) = &self.file_list {
            lines.push(format!("sources = [{}]", written(list)));
        } else {
            lines.push("sources = [".into());
            lines.extend(self.sources.iter().map(|source| format!("  {},", written(&source.path))));
            lines.push("]".into());
        }
        for (name, folder) in &self.variables {
            lines.push(format!("variables.{} = {}", bare_key(name), written(folder)));
        }
        if !self.include.is_empty() {
            let folders: Vec<_> = self.include.iter().map(|folder| written(folder)).collect();
            lines.push(format!("include = {}", json!(folders)));
        }
        if self.is_vhdl_2008 {
            lines.push("vhdl.standard = 2008".into());
        }
        for Beside { module, .. } in &self.beside {
            lines.push(format!("beside.{}.module = {}", bare_key(module), quoted(module)));
        }
        lines
    }
}

/// Returns the name of the top module, and the index of its source among the chosen ones.
fn choose_top(
    found: &FoundSources,
    given_top: Option<&str>,
    exported_top: Option<&str>,
    location: &Location,
) -> Result<(String, usize), FileError> {
    let is_there = |name: &&str| found.chosen.iter().any(|source| source.has_module(name));
    let top = match given_top.or(exported_top.filter(is_there)) {
        Some(top) => top.to_owned(),
        None => guess_top(&found.chosen, &found.copies).map_err(|cause| no_top(location, cause))?,
    };
    let index = index_of(&top, &found.chosen, location)?;
    Ok((top, index))
}

fn index_of(top: &str, sources: &[Source], location: &Location) -> Result<usize, FileError> {
    let index = sources.iter().position(|source| source.has_module(top));
    index.ok_or_else(|| location.error(format!("has no module `{top}`")))
}

fn no_top(location: &Location, cause: String) -> FileError {
    location.error(cause).advise("name it with --top")
}

fn why_no_sources(location: &Location) -> &'static str {
    if location.as_given.extension().is_some_and(|ending| ending == "xo") {
        "an .xo for sw_emu has only C: build it for hw or hw_emu"
    } else {
        "pqcha looks for .v, .sv, .vhd and .vhdl files"
    }
}
