//! Looks for files that a synthesis may read where Verilator cannot follow it: in a vendor's primitive,
//! which has no source, or in sources that Verilator refuses.
//!
//! Nothing here makes a file one of the core's, since a string may as well name a key. It gives the
//! places about which the user has to be asked.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::ambiguity::places_of_module;
use super::preprocessed::Preprocessed;
use crate::cores::manifest::Design;

/// The system tasks that read a file.
const READING_TASKS: [&str; 3] = ["$readmemh", "$readmemb", "$fopen"];

/// A place that may read a file.
#[derive(Clone)]
pub(crate) struct Doubt {
    /// The source in which the place lies. It is empty for a parameter that the manifest sets.
    pub file: PathBuf,
    /// The line in that source. A parameter that the manifest sets has none.
    pub line: Option<u64>,
    /// The string or the word that stands there.
    pub spelled: String,
    /// The file that the string or the word names, if that can be told.
    pub named: Option<PathBuf>,
    /// Why Verilator cannot tell whether that file is read.
    pub reason: String,
}

/// Doubts each string that names a file, since it may be a parameter of the missing `module`, such as
/// a memory's content.
pub(super) fn of_missing_module(design: &Design, text: &Preprocessed, module: &str) -> Vec<Doubt> {
    strings_that_name_files(design, text, &format!("the module `{module}` has no source"))
}

/// Doubts each string that names a file, each task that reads one, and each word that may be a module
/// with a file of its name. `failure` is Verilator's refusal.
pub(super) fn of_refused_sources(
    design: &Design,
    text: &Preprocessed,
    failure: &str,
) -> Vec<Doubt> {
    let error = failure.lines().find(|line| line.starts_with("%Error")).unwrap_or_default();
    let reason = format!("Verilator refuses what a synthesis reads ({error})");
    let mut doubts = strings_that_name_files(design, text, &reason);
    let mut seen: HashSet<_> = text.definitions().iter().map(|defined| defined.name).collect();
    for line in &text.lines {
        for word in line.words() {
            if !seen.insert(word) {
                continue;
            }
            let places = places_of_module(design, Path::new(word));
            let named = places.into_iter().find(|file| design.folder.join(file).is_file());
            if named.is_some() || READING_TASKS.contains(&word) {
                doubts.push(Doubt {
                    file: line.file.into(),
                    line: Some(line.number),
                    spelled: word.into(),
                    named,
                    reason: reason.clone(),
                });
            }
        }
    }
    doubts
}

/// Doubts each string, in the sources or in a parameter, that is the name of an existing file.
fn strings_that_name_files(design: &Design, text: &Preprocessed, reason: &str) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut consider = |string: &str, file: &Path, line: Option<u64>| {
        if let Some(named) = design.find_data(string) {
            doubts.push(Doubt {
                file: file.into(),
                line,
                spelled: string.into(),
                named: Some(named),
                reason: reason.into(),
            });
        }
    };
    for line in &text.lines {
        for string in line.strings() {
            consider(string, line.file, Some(line.number));
        }
    }
    for (_, value) in &design.parameters {
        if let Some(string) = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            consider(string, Path::new(""), None);
        }
    }
    doubts
}
