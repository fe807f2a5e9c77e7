//! Refuses sources that could mean two designs. Verilator would take one without a word, and another
//! tool perhaps the other.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::FileError;

use super::accesses::FileAccess;
use super::preprocessed::{Definition, Inclusion, Preprocessed};
use crate::cores::manifest::Design;
use crate::cores::sources::Source;

const KEEP_ONE: &str =
    "remove or rename one of them, or change `sources` and `include` to leave it out";

/// Fails if a module or a package has two definitions. Verilator's warning of that is not used,
/// since a comment in a source can turn it off.
pub(super) fn check_definitions(design: &Design, text: &Preprocessed) -> Result<(), FileError> {
    let mut first_lines = HashMap::new();
    for Definition { kind, name, line } in text.definitions() {
        // Packages have names of their own (IEEE 1800-2017, 3.13).
        let is_package = kind == "package";
        let first = *first_lines.entry((is_package, name)).or_insert(line);
        // A file that is both listed and included is read twice, and means one thing.
        if first.number == line.number && design.real(first.file) == design.real(line.file) {
            continue;
        }
        let cause = format!(
            "the {kind} `{name}` is defined twice: here, and in {}:{}",
            design.shown(first.file),
            first.number
        );
        let error = FileError::new(design.shown(line.file), cause);
        return Err(error.at(line.number).advise(KEEP_ONE));
    }
    Ok(())
}

/// Lists every place where Verilator looks for the module that has the name of `file`.
pub(super) fn places_of_module(design: &Design, file: &Path) -> Vec<PathBuf> {
    let name = Path::new(file.file_name().unwrap_or_default());
    let mut places = Vec::new();
    for folder in &design.search {
        places.push(folder.join(name.with_extension("v")));
        places.push(folder.join(name.with_extension("sv")));
    }
    places
}

/// Fails if one of `modules`, which Verilator has found by their names, has a rival that differs.
pub(super) fn check_modules(design: &Design, modules: &[PathBuf]) -> Result<(), FileError> {
    for file in modules {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        for rival in places_of_module(design, file) {
            if differs(design, file, &rival) && defines_module(design, &rival, &name) {
                let rival = design.shown(&rival);
                let cause = format!("the module `{name}` is defined twice: here, and in {rival}");
                let error = FileError::new(design.shown(file), cause);
                return Err(error.advise("list the one that you mean in `sources`"));
            }
        }
    }
    Ok(())
}

fn defines_module(design: &Design, file: &Path, name: &str) -> bool {
    let Ok(source) = Source::read(&design.folder.join(file)) else { return false };
    source.modules.iter().any(|module| *module == name)
}

/// Fails if Verilator has taken a header from its search path, while another of that name lies
/// beside the file that includes it. Yosys and Vivado look there first.
pub(super) fn check_headers(design: &Design, inclusions: &[Inclusion]) -> Result<(), FileError> {
    for Inclusion { includer, header } in inclusions {
        for name in design.names_of(header) {
            let beside = includer.with_file_name(name);
            if differs(design, header, &beside) && quotes(design, includer, name) {
                let cause = format!(
                    "includes `{}`, which is {} to Verilator, but {} to Yosys and Vivado",
                    name.display(),
                    design.shown(header),
                    design.shown(&beside)
                );
                let advice = "remove or rename one of them, or include it by a longer path";
                return Err(FileError::new(design.shown(includer), cause).advise(advice));
            }
        }
    }
    Ok(())
}

/// Tells whether `name` stands in `file` between double quotes.
fn quotes(design: &Design, file: &Path, name: &Path) -> bool {
    let content = fs::read(design.folder.join(file)).unwrap_or_default();
    String::from_utf8_lossy(&content).contains(&format!("\"{}\"", name.display()))
}

/// Fails if the name of a ROM file leads to differing files from two of the design's folders. Each
/// tool searches those in an order of its own.
pub(super) fn check_data(design: &Design, accesses: &[FileAccess]) -> Result<(), FileError> {
    for access in accesses {
        for name in &access.names {
            let found = design.all_data(name);
            let Some((first, others)) = found.split_first() else { continue };
            if let Some(rival) = others.iter().find(|other| differs(design, first, other)) {
                let cause = format!(
                    "reads `{name}`, which could be {} or {}",
                    design.shown(first),
                    design.shown(rival)
                );
                let advice = "remove or rename one of them, or read it by a longer path";
                let error = FileError::new(design.shown(&access.file), cause);
                return Err(error.at(access.line).advise(advice));
            }
        }
    }
    Ok(())
}

/// Tells whether `rival` exists, and has another content than `file`.
fn differs(design: &Design, file: &Path, rival: &Path) -> bool {
    let Ok(rival_content) = fs::read(design.folder.join(rival)) else { return false };
    let is_same = fs::read(design.folder.join(file)).is_ok_and(|content| content == rival_content);
    !is_same
}
