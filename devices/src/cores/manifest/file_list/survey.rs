//! Reads a file list for which there is no manifest yet, and works out its variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_system::FileError;
use pqcha_system::settings::Spanned;

use super::words::{split_name, words};
use super::{Listed, is_file_list, read_file_list};
use crate::cores::sources::read_decoded;

/// What a file list names. All paths are absolute.
pub(crate) struct SurveyedList {
    /// The sources, in their order.
    pub files: Vec<PathBuf>,
    /// The folders for headers, modules and ROM files.
    pub folders: Vec<PathBuf>,
    /// The folder that each variable stands for, unless the environment sets it.
    pub variables: BTreeMap<String, PathBuf>,
}

impl SurveyedList {
    /// Reads `list`, whose path counts from `folder`, as a manifest in that folder would.
    pub fn read(folder: &Path, list: &Path) -> Result<Self, FileError> {
        let mut variables = BTreeMap::new();
        guess_variables(&folder.join(list), &mut variables, &mut BTreeSet::new());
        let entry = |(name, value): (&String, &PathBuf)| {
            let from_manifest = pathdiff::diff_paths(value, real(folder)).unwrap_or(value.clone());
            let text = Path::new(".").join(from_manifest).to_string_lossy().into_owned();
            (Spanned::new(0..0, name.clone()), text)
        };
        let mut listed = Listed::default();
        read_file_list(folder, list, &variables.iter().map(entry).collect(), &mut listed)?;
        let absolute =
            |paths: Vec<PathBuf>| paths.iter().map(|path| real(&folder.join(path))).collect();
        Ok(Self { files: absolute(listed.files), folders: absolute(listed.folders), variables })
    }
}

/// Gives each variable with which a path of `list` begins the nearest folder at or above the list from
/// which that path leads somewhere. It does so too in the lists that this one names, unless they have
/// been `seen`.
fn guess_variables(
    list: &Path,
    variables: &mut BTreeMap<String, PathBuf>,
    seen: &mut BTreeSet<PathBuf>,
) {
    let list = real(list);
    let Ok(text) = read_decoded(&list) else { return };
    if !seen.insert(list.clone()) {
        return;
    }
    // A source tells more than a folder, whose name may be found in many places.
    let mut words = words(&text);
    words.sort_by_key(|word| word.text.starts_with(['+', '-']));
    for word in words {
        let text = word.text.replace('"', "");
        let path = match text.split_once('$') {
            None => Some(list.with_file_name(&text)),
            Some((_, after)) => {
                let (name, rest) = split_name(after);
                let rest = rest.split('+').next().unwrap_or(rest).trim_start_matches('/');
                value_of(name, rest, &list, variables).map(|value| value.join(rest))
            }
        };
        if let Some(inner) = path.filter(|path| is_file_list(path)) {
            guess_variables(&inner, variables, seen);
        }
    }
}

/// Returns the folder that the variable `name` stands for, where `list` has `rest` after it. A new
/// guess is added to `variables`.
fn value_of(
    name: &str,
    rest: &str,
    list: &Path,
    variables: &mut BTreeMap<String, PathBuf>,
) -> Option<PathBuf> {
    if let Some(value) = env::var_os(name) {
        return Some(value.into());
    }
    if !variables.contains_key(name) && !rest.is_empty() {
        let folder = list.ancestors().skip(1).find(|folder| folder.join(rest).exists())?;
        variables.insert(name.into(), folder.into());
    }
    variables.get(name).cloned()
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}
