//! Files that a synthesis may read where Verilator cannot follow it: in a vendor's primitive, which
//! has no source, or in sources that Verilator refuses.
//!
//! Nothing here makes a file one of the core's, since a string may as well name a key. It gives the
//! places about which the user has to be asked.

use std::collections::HashSet;
use std::path::PathBuf;

use super::ambiguity::rivals;
use super::preprocessed::Preprocessed;
use crate::cores::manifest::Design;

/// A place that may read a file.
#[derive(Clone)]
pub(crate) struct Doubt {
    pub file: PathBuf,
    /// The manifest's own values have none.
    pub line: Option<u64>,
    /// The string or the word that stands there.
    pub spelled: String,
    /// The file that it names, if that can be told.
    pub named: Option<PathBuf>,
    /// Why Verilator cannot tell whether it is read.
    pub reason: String,
}

/// Each string that names a file. It may be a parameter of `module`, such as a memory's content.
pub(super) fn of_missing_module(design: &Design, text: &Preprocessed, module: &str) -> Vec<Doubt> {
    naming_strings(design, text, &format!("the module `{module}` has no source"))
}

/// Also each read of a file, and each word that may be a module with a file of its name.
pub(super) fn of_refused_sources(design: &Design, text: &Preprocessed, said: &str) -> Vec<Doubt> {
    let error = said.lines().find(|line| line.starts_with("%Error")).unwrap_or_default();
    let reason = format!("Verilator refuses what a synthesis reads ({error})");
    let mut doubts = naming_strings(design, text, &reason);
    let mut seen: HashSet<_> = text.definitions().iter().map(|defined| defined.name).collect();
    for line in &text.lines {
        for word in line.words().filter(|word| seen.insert(word)) {
            let mut modules = rivals(design, word.as_ref()).into_iter();
            let named = modules.find(|file| design.folder.join(file).is_file());
            if named.is_some() || ["$readmemh", "$readmemb", "$fopen"].contains(&word) {
                let (file, line) = (line.file.into(), Some(line.number));
                doubts.push(Doubt {
                    file,
                    line,
                    spelled: word.into(),
                    named,
                    reason: reason.clone(),
                });
            }
        }
    }
    doubts
}

fn naming_strings(design: &Design, text: &Preprocessed, reason: &str) -> Vec<Doubt> {
    let in_sources = text.lines.iter().flat_map(|line| {
        line.strings().map(|string| (string, line.file.to_owned(), Some(line.number)))
    });
    let in_parameters = design.parameters.iter().filter_map(|(_, value)| {
        Some((value.strip_prefix('"')?.strip_suffix('"')?, PathBuf::new(), None))
    });
    let doubt = |(string, file, line): (&str, _, _)| {
        let named = Some(design.find_data(string)?);
        Some(Doubt { file, line, spelled: string.into(), named, reason: reason.into() })
    };
    in_sources.chain(in_parameters).filter_map(doubt).collect()
}
