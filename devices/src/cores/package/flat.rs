//! All files of a core in one folder, with the strings that name them changed to match.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use pqcha_system::{FileError, cannot_read, write_whole};

use super::Files;
use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::{Design, Manifest, dotted};
use crate::cores::verilator::scratch_folder;

const FOLDER: &str = "src";

pub(super) struct Flat {
    pub files: Files,
    /// In the order of compilation. The other files are headers and data.
    pub sources: Vec<PathBuf>,
    /// The files that the manifest lists as `data`.
    pub data: Vec<PathBuf>,
    pub top: String,
    /// Values are Verilog text.
    pub parameters: Vec<(String, String)>,
    defines: Vec<(String, String)>,
    /// For each string that names a header or a data file, that file's name here.
    renames: BTreeMap<String, String>,
    /// The real path of the file that each of `files` is a copy of.
    originals: BTreeMap<PathBuf, PathBuf>,
}

impl Flat {
    /// It fails unless the copy is the same design.
    pub fn of(manifest: &Manifest, core: &CoreFiles) -> Result<Self, BuildError> {
        if let Some(gap) = &core.gap {
            return Err(gap.clone().into());
        }
        let flat = Self::copy(core)?;
        if !core.headers.is_empty() || !core.data.is_empty() {
            flat.check(manifest, core)?;
        }
        Ok(flat)
    }

    fn copy(core: &CoreFiles) -> Result<Self, FileError> {
        let design = &core.design;
        let all = core.all();
        let mut names = Vec::new();
        let mut texts = Vec::new();
        for file in &all {
            names.push(unused(&file.file_name().unwrap_or_default().to_string_lossy(), &names));
            let path = design.folder.join(file);
            texts.push(fs::read(&path).map_err(|error| cannot_read(&path, &error))?);
        }
        let reals: Vec<_> = all.iter().map(|file| design.real(file)).collect();
        let name_of = |file: &Path| {
            let real = design.real(file);
            reals.iter().position(|known| *known == real).map(|index| names[index].clone())
        };
        let is_verilog =
            |file: &PathBuf| design.files.contains(file) || core.headers.contains(file);

        let verilog = all.iter().zip(&texts).filter(|(file, _)| is_verilog(file));
        let verilog: Vec<_> = verilog.map(|(_, text)| String::from_utf8_lossy(text)).collect();
        let values = design.parameters.iter().chain(&design.defines).map(|(_, value)| &**value);
        let spelled: BTreeSet<_> =
            verilog.iter().map(|text| &**text).chain(values).flat_map(strings).collect();
        let file_named = |string: &str| match core.data.iter().find(|file| file.name == string) {
            Some(file) => Some(file.path.clone()),
            None => design.find(Path::new(string)).into_iter().next().filter(is_verilog),
        };
        let rename = |string: &&str| Some((string.to_string(), name_of(&file_named(string)?)?));
        let renames: BTreeMap<_, _> = spelled.iter().filter_map(rename).collect();

        // A name that macros or operators put together cannot be changed, so its file keeps it.
        let mut kept: Vec<(&Path, &Path)> = Vec::new();
        let unspelled = core.data.iter().filter(|file| !spelled.contains(file.name.as_str()));
        kept.extend(unspelled.map(|file| (Path::new(&file.name), file.path.as_path())));
        if verilog.iter().any(|text| includes_by_macro(text)) {
            for header in &core.headers {
                kept.extend(design.names_of(header).map(|name| (name, header.as_path())));
            }
        }

        let placed = |file: &PathBuf| name_of(file).map(|name| Path::new(FOLDER).join(name));
        let moved = |(name, value): &(String, String)| {
            let value = with_renames(value.as_bytes(), &renames);
            (name.clone(), String::from_utf8_lossy(&value).into_owned())
        };
        let mut flat = Self {
            files: Files::new(),
            sources: design.files.iter().filter_map(placed).collect(),
            data: design.data.iter().filter_map(placed).collect(),
            top: design.top.clone(),
            parameters: design.parameters.iter().map(moved).collect(),
            defines: design.defines.iter().map(moved).collect(),
            renames: renames.clone(),
            originals: BTreeMap::new(),
        };
        for (index, file) in all.iter().enumerate() {
            let text = &texts[index];
            let content =
                if is_verilog(file) { with_renames(text, &renames) } else { text.clone() };
            let place = Path::new(FOLDER).join(&names[index]);
            flat.originals.insert(place.clone(), reals[index].clone());
            flat.files.insert(place, content);
        }
        for (name, file) in kept.into_iter().filter(|(name, _)| is_plain_route(name)) {
            let place: PathBuf = Path::new(FOLDER).join(name).components().collect();
            let content = placed(&file.into()).and_then(|copy| flat.files.get(&copy).cloned());
            if let Some(content) = content.filter(|_| !flat.files.contains_key(&place)) {
                flat.originals.insert(place.clone(), design.real(file));
                flat.files.insert(place, content);
            }
        }
        Ok(flat)
    }

    /// Has Verilator read the copy, and fails unless that reads copies of just the core's own files.
    fn check(&self, manifest: &Manifest, core: &CoreFiles) -> Result<(), BuildError> {
        let work = scratch_folder()?;
        self.files
            .iter()
            .try_for_each(|(path, text)| write_whole(&work.path().join(path), text))?;
        let design = Design {
            folder: work.path().into(),
            top: self.top.clone(),
            files: self.sources.iter().map(|file| dotted(file)).collect(),
            data: self.data.iter().map(|file| dotted(file)).collect(),
            search: vec![dotted(Path::new(FOLDER)), ".".into()],
            defines: self.defines.clone(),
            parameters: self.parameters.clone(),
        };
        let read = match CoreFiles::of(manifest, design) {
            Ok(copy) => copy.all(),
            Err(error @ BuildError::Tool(_)) => return Err(error),
            Err(_) => Vec::new(),
        };
        let original = |file: &PathBuf| self.originals.get(file.strip_prefix(".").ok()?);
        let reached: BTreeSet<_> = read.iter().filter_map(original).collect();
        let is_lost = |file: &&PathBuf| !reached.contains(&core.design.real(file));
        let all = core.all();
        let Some(lost) = all.iter().rev().find(is_lost) else { return Ok(()) };
        let cause = "is named in a way that does not hold once the core's files are in one folder";
        Err(FileError::new(core.design.shown(lost), cause)
            .advise("name each header and ROM file by a plain string, or by a path without `..`")
            .into())
    }

    /// A string of the manifest, with the new name of a file that it names.
    pub fn renamed(&self, text: &str) -> String {
        let within =
            || String::from_utf8_lossy(&with_renames(text.as_bytes(), &self.renames)).into();
        self.renames.get(text).cloned().unwrap_or_else(within)
    }

    /// Packaged IP cannot set a macro, so each source begins with them.
    pub fn define_in_sources(&mut self) {
        let define = |(name, value): &(String, String)| {
            format!("`ifndef {name}\n`define {name} {value}\n`endif\n")
        };
        let head: String = self.defines.iter().map(define).collect();
        for (_, text) in self.files.iter_mut().filter(|(path, _)| self.sources.contains(path)) {
            text.splice(..0, head.bytes());
        }
    }

    pub fn add_source(&mut self, name: &str, text: Vec<u8>) {
        let taken = self.files.keys().filter_map(|path| path.file_name());
        let taken: Vec<_> = taken.map(|name| name.to_string_lossy().into_owned()).collect();
        let path = Path::new(FOLDER).join(unused(name, &taken));
        self.files.insert(path.clone(), text);
        self.sources.push(path);
    }
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "._-".contains(letter)
}

/// A name that no file has yet, in any case of letters, and that Vivado's Tcl takes as it is.
fn unused(name: &str, taken: &[String]) -> String {
    let plain = name.replace(|letter| !is_plain(letter), "_");
    let numbered = (2..).map(|number| format!("{number}_{plain}"));
    let mut names = [plain.clone()].into_iter().chain(numbered);
    names
        .find(|name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name)))
        .unwrap_or_default()
}

/// Whether `path` stays within its folder, and Vivado's Tcl takes it as it is.
fn is_plain_route(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => name.to_string_lossy().chars().all(is_plain),
        other => other == Component::CurDir,
    })
}

/// What stands between double quotes within a line.
fn strings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('"').skip(1).step_by(2))
}

fn includes_by_macro(text: &str) -> bool {
    text.split("`include").skip(1).any(|rest| !rest.trim_start().starts_with('"'))
}

/// Bytes that are no UTF-8, as in an old comment, stay as they are.
fn with_renames(text: &[u8], renames: &BTreeMap<String, String>) -> Vec<u8> {
    let line = |line: &[u8]| {
        let parts = line.split(|&byte| byte == b'"').enumerate().map(|(index, part)| {
            let string = std::str::from_utf8(part).ok().filter(|_| index % 2 == 1);
            string.and_then(|string| renames.get(string)).map_or(part, |name| name.as_bytes())
        });
        parts.collect::<Vec<_>>().join(&b'"')
    };
    text.split_inclusive(|&byte| byte == b'\n').flat_map(line).collect()
}
