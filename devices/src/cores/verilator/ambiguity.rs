//! Sources that could mean two designs. Verilator would take one without a word, and another tool
//! perhaps the other.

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
    let mut firsts = HashMap::new();
    for Definition { kind, name, line } in text.definitions() {
        // Packages have names of their own (IEEE 1800-2017, 3.13).
        let first = *firsts.entry((kind == "package", name)).or_insert(line);
        // A file that is both listed and included is read twice, and means one thing.
        if first.number == line.number && design.real(first.file) == design.real(line.file) {
            continue;
        }
        let cause = format!(
            "the {kind} `{name}` is defined twice: here, and in {}:{}",
            design.shown(first.file),
            first.number
        );
        return Err(FileError::new(design.shown(line.file), cause)
            .at(line.number)
            .advise(KEEP_ONE));
    }
    Ok(())
}

/// Every place where Verilator looks for the module that it has found in `file`.
pub(super) fn rivals(design: &Design, file: &Path) -> Vec<PathBuf> {
    let name = Path::new(file.file_name().unwrap_or_default());
    let in_folder =
        |folder: &PathBuf| ["v", "sv"].map(|ending| folder.join(name.with_extension(ending)));
    design.search.iter().flat_map(in_folder).collect()
}

/// Fails if one of `modules`, which Verilator has found by their names, has a rival that differs.
pub(super) fn check_modules(design: &Design, modules: &[PathBuf]) -> Result<(), FileError> {
    for file in modules {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let defines_it_too = |rival: &PathBuf| {
            let source = Source::read(&design.folder.join(rival));
            differs(design, file, rival)
                && source.is_ok_and(|source| source.modules.iter().any(|module| *module == name))
        };
        if let Some(rival) = rivals(design, file).into_iter().find(defines_it_too) {
            let cause = format!(
                "the module `{name}` is defined twice: here, and in {}",
                design.shown(&rival)
            );
            return Err(FileError::new(design.shown(file), cause)
                .advise("list the one that you mean in `sources`"));
        }
    }
    Ok(())
}

/// Fails if Verilator has taken a header from its search path, while another of that name lies
/// beside the file that includes it. Yosys and Vivado look there first.
pub(super) fn check_headers(design: &Design, inclusions: &[Inclusion]) -> Result<(), FileError> {
    for Inclusion { includer, header } in inclusions {
        for name in design.names_of(header) {
            let beside = includer.with_file_name(name);
            let is_named_so = || {
                let text = fs::read(design.folder.join(includer)).unwrap_or_default();
                String::from_utf8_lossy(&text).contains(&format!("\"{}\"", name.display()))
            };
            if differs(design, header, &beside) && is_named_so() {
                let cause = format!(
                    "includes `{}`, which is {} to Verilator, but {} to Yosys and Vivado",
                    name.display(),
                    design.shown(header),
                    design.shown(&beside)
                );
                return Err(FileError::new(design.shown(includer), cause)
                    .advise("remove or rename one of them, or include it by a longer path"));
            }
        }
    }
    Ok(())
}

/// Fails if the name of a ROM file leads to differing files from two of the design's folders. Each
/// tool searches those in an order of its own.
pub(super) fn check_data(design: &Design, accesses: &[FileAccess]) -> Result<(), FileError> {
    for access in accesses {
        for name in &access.names {
            let found = design.all_data(name);
            if let Some(rival) =
                found.iter().skip(1).find(|rival| differs(design, &found[0], rival))
            {
                let cause = format!(
                    "reads `{name}`, which could be {} or {}",
                    design.shown(&found[0]),
                    design.shown(rival)
                );
                return Err(FileError::new(design.shown(&access.file), cause)
                    .at(access.line)
                    .advise("remove or rename one of them, or read it by a longer path"));
            }
        }
    }
    Ok(())
}

/// Whether `rival` exists, and has another content than `file`.
fn differs(design: &Design, file: &Path, rival: &Path) -> bool {
    let content = |file: &Path| fs::read(design.folder.join(file)).ok();
    content(rival).is_some_and(|rival| Some(rival) != content(file))
}
