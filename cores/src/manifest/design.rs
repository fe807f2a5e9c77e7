//! The Verilog that a manifest names.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_files::FileError;
use pqcha_files::settings::Spanned;
use toml::Value;

use super::Manifest;
use crate::built_in;
use crate::sources::{Source, VERILOG, files_below, in_order};

/// All that a tool needs to elaborate a core. Paths count from `folder`.
pub struct Design {
    pub folder: PathBuf,
    pub top: String,
    pub files: Vec<PathBuf>,
    /// Where headers and ROM files are sought.
    pub search: Vec<PathBuf>,
    /// Values are Verilog text.
    pub defines: Vec<(String, String)>,
    pub parameters: Vec<(String, String)>,
}

impl Manifest {
    /// Our own cores are unpacked into `cache`.
    pub fn design(&self, cache: &Path) -> Result<Design, FileError> {
        let (keys, beside) = (&self.keys, self.text.resolve("."));
        let folder = if self.is_built_in { built_in::unpack(cache)?.join(beside) } else { beside };
        let Some(top) = keys.top.as_ref().filter(|_| !keys.sources.is_empty()) else {
            return Err(
                self.error(None, "a simulation or a synthesis needs both `top` and `sources`")
            );
        };
        let wrong = |named: &Spanned<PathBuf>, cause: &str| {
            self.text.error(named.span(), format!("{} {cause}", named.get_ref().display()))
        };
        let is_folder = |named: &Spanned<PathBuf>| {
            let found = fs::metadata(folder.join(named.get_ref()));
            found.map(|it| it.is_dir()).map_err(|it| wrong(named, &format!("cannot be read: {it}")))
        };

        let (mut files, mut search) = (Vec::new(), Vec::new());
        for named in &keys.include {
            match is_folder(named)? {
                true => search.push(named.get_ref().clone()),
                false => return Err(wrong(named, "is no folder")),
            }
        }
        for named in &keys.sources {
            let path = named.get_ref();
            if path.extension().is_some_and(|it| it == "vhd" || it == "vhdl") {
                return Err(wrong(named, "is VHDL, which Verilator cannot read"));
            } else if !is_folder(named)? {
                files.push(path.clone());
                continue;
            }
            let found = files_below(&folder.join(path), &VERILOG);
            let sources = found.iter().map(|it| Source::read(it)).collect::<Result<Vec<_>, _>>()?;
            if sources.is_empty() {
                return Err(wrong(named, "holds no .v or .sv file"));
            }
            let relative =
                |it: Source| it.path.strip_prefix(&folder).map_or(it.path.clone(), Path::to_owned);
            files.extend(in_order(sources).into_iter().map(relative));
        }
        // With `./` in front, no name can pass for an option.
        let files =
            distinct(files.iter().map(|file| Path::new(".").join(file).components().collect()));
        let parents = files.iter().filter_map(|file| file.parent().map(Path::to_owned));
        let search = distinct(search.into_iter().chain(parents).chain([".".into()]));

        let mut parameters = self.values(&keys.parameters, literal)?;
        for (name, value) in &self.overrides {
            parameters.retain(|(other, _)| other != name);
            parameters.push((name.clone(), value.parse().map_or_else(|_| literal(value), integer)));
        }
        let defines = self.values(&keys.defines, str::to_owned)?;
        Ok(Design { folder, top: top.get_ref().clone(), files, search, defines, parameters })
    }

    fn values(
        &self,
        table: &super::keys::Table<Value>,
        text: fn(&str) -> String,
    ) -> Result<Vec<(String, String)>, FileError> {
        let value = |(name, value): (&Spanned<String>, &Value)| {
            let value = match value {
                Value::Integer(number) => integer(*number),
                Value::Boolean(flag) => u8::from(*flag).to_string(),
                Value::Float(number) => format!("{number:?}"),
                Value::String(string) => text(string),
                _ => {
                    return Err(self
                        .text
                        .error(name.span(), format!("`{name}` must be a number or a string")));
                }
            };
            Ok((name.get_ref().clone(), value))
        };
        table.iter().map(value).collect()
    }

    /// Where the manifest sets the parameter `name`.
    pub(crate) fn place_of_parameter(&self, name: &str) -> Option<std::ops::Range<usize>> {
        self.keys.parameters.keys().find(|key| key.get_ref() == name).map(Spanned::span)
    }
}

fn distinct(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    paths.filter(|path| seen.insert(path.clone())).collect()
}

/// A plain number has 32 bits in Verilog.
fn integer(number: i64) -> String {
    i32::try_from(number).map_or_else(|_| format!("64'sh{number:x}"), |number| number.to_string())
}

/// A sized number such as `8'hff` stays as it is, and anything else is a string.
fn literal(text: &str) -> String {
    match text.split_once('\'') {
        Some((width, _)) if width.chars().all(|c| c.is_ascii_digit()) => text.into(),
        _ => format!("\"{text}\""),
    }
}
